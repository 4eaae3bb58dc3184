"""Alerts: searches that are put to every new paper."""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal, get_args

from msgspec import Struct
from msgspec.structs import replace

from monitor.alerts.recipients import require_alert, subscribe
from monitor.clock import stamp
from monitor.workspace import Workspace
from pipelines.errors import InputError, NotFoundError
from search.query import Query

Kind = Literal["search", "facts"]
LONGEST_NAME = 80
LEAST_TOPIC_SCORE = 0.5
LEAST_FACT_CONFIDENCE = 0.5


class Alert(Struct):
    id: int
    name: str
    kind: Kind
    query: Query
    reference: str  # the file name of the lab's reference list, or ""
    created_at: str
    recipients: list[str]
    hits: int

    def describe(self) -> str:
        if self.kind == "search":
            return self.query.describe()
        return f"new facts: {self.query.describe()}" + (f"; not in {self.reference}" if self.reference else "")


def create_alert(
    workspace: Workspace,
    name: str,
    query: Query,
    *,
    kind: Kind = "search",
    recipients: Iterable[str] = (),
    reference: Path | None = None,
) -> Alert:
    """The alert tells of papers that are crawled from now on. The reference list is copied into the ledger."""
    name = " ".join(name.split())
    if not 0 < len(name) <= LONGEST_NAME or not name.isprintable():
        raise InputError(f"An alert needs a name of 1 to {LONGEST_NAME} printable characters.")
    query = _standing_query(workspace, query, kind)
    if reference:
        if kind != "facts":
            raise InputError("A reference list is for new-fact alerts only.")
        from search.networks.reference import read_reference

        read_reference(reference, workspace.lexicon)
    stored_reference = [reference.name, reference.read_bytes()] if reference else ["", None]
    db = workspace.ledger.db
    with db.transaction():
        if db.value("SELECT 1 FROM alerts WHERE name = ?", [name]):
            raise InputError(f"There is already an alert named {name!r}. Choose another name, or delete that one.")
        db.execute(
            "INSERT INTO alerts (name, kind, query, created_at, reference, reference_data) VALUES (?, ?, ?, ?, ?, ?)",
            [name, kind, query.to_json(), stamp(), *stored_reference],
        )
        alert_id = alert_named(workspace, name).id
        for address in recipients:
            subscribe(workspace, address, alert=alert_id)
    return get_alert(workspace, alert_id)


def list_alerts(workspace: Workspace) -> list[Alert]:
    db = workspace.ledger.db
    rows = db.execute("""SELECT id, name, kind, query, reference, created_at,
                         (SELECT count(*) FROM alert_hits WHERE alert = id) AS hits FROM alerts ORDER BY name""")
    subscribers = """SELECT address FROM subscriptions JOIN recipients ON address = recipient
                     WHERE alert = ? AND frequency != 'never' ORDER BY address"""
    return [
        Alert(**{**row, "query": Query.from_json(row["query"])}, recipients=db.column(subscribers, [row["id"]]))
        for row in rows.fetchall()
    ]


def get_alert(workspace: Workspace, alert_id: int) -> Alert:
    require_alert(workspace.ledger.db, alert_id)
    return next(alert for alert in list_alerts(workspace) if alert.id == alert_id)


def alert_named(workspace: Workspace, name: str) -> Alert:
    if alert_id := workspace.ledger.db.value("SELECT id FROM alerts WHERE name = ?", [" ".join(name.split())]):
        return get_alert(workspace, alert_id)
    alerts = list_alerts(workspace)
    known = f"The alerts are: {', '.join(alert.name for alert in alerts)}." if alerts else "There are none yet."
    raise NotFoundError(f"No alert named {name!r}. {known}")


def delete_alert(workspace: Workspace, alert_id: int) -> None:
    db = workspace.ledger.db
    with db.transaction():
        require_alert(db, alert_id)
        db.execute("DELETE FROM alerts WHERE id = ?", [alert_id])
        for table in ("subscriptions", "to_match", "alert_hits", "pending_news"):
            db.execute(f"DELETE FROM {table} WHERE alert = ?", [alert_id])


def _standing_query(workspace: Workspace, query: Query, kind: Kind) -> Query:
    if kind not in get_args(Kind):
        raise InputError(f"There is no kind of alert {kind!r}. Choose from {', '.join(get_args(Kind))}.")
    query.check()
    query = replace(query, ids=None, limit=Query().limit, offset=0, newest_first=False)
    if query.topic and not query.min_topic_score:  # in a search a topic only ranks, and so would let every paper in
        query = replace(query, min_topic_score=LEAST_TOPIC_SCORE)
    if kind == "facts" and not query.min_confidence:  # a wrong fact is always new
        query = replace(query, min_confidence=LEAST_FACT_CONFIDENCE)
    if kind == "search" and query.describe() == Query().describe():
        raise InputError("This search would match every paper. Give words, an entity, a pair or a topic.")
    if query.watch:
        workspace.watch(query.watch)
    if query.species:
        from search.plan import taxon_of

        taxon_of(query.species, workspace.lexicon)
    if query.topic:
        from pipelines.topics.names import topic_names

        if query.topic not in (topics := topic_names(workspace.topics_folder)):
            raise InputError(f"There is no topic {query.topic!r}. Choose from {', '.join(topics)}.")
    return query
