"""Puts each alert to the papers that came as news."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
from msgspec.structs import replace

from monitor.alerts.items import Finding, NewFact
from monitor.alerts.saved import Alert, list_alerts
from monitor.clock import stamp
from monitor.indexing import entries, index_is_current
from monitor.ledger.database import IN_LIST, Database, as_json
from monitor.planning import find_models
from monitor.workspace import Workspace
from pipelines.errors import LitwatchError, ServiceError
from search.facts import statements
from search.networks.build import Edge, build_network

BATCH = 500


def match_alerts(workspace: Workspace, now: datetime) -> list[str]:
    """Returns why any alert could not be answered. Its papers then wait, as do those not indexed yet."""
    db, errors = workspace.ledger.db, []
    ready = """SELECT paper FROM to_match JOIN papers ON papers.id = paper WHERE alert = ? AND state != 'waiting'
               AND paper NOT IN (SELECT id FROM to_index) AND paper NOT IN (SELECT id FROM to_analyse)"""
    for alert in list_alerts(workspace) if db.value("SELECT 1 FROM to_match") else []:
        if not (ids := db.column(ready, [alert.id])):
            continue
        try:
            if not index_is_current(workspace):
                raise ServiceError("The index has yet to be rebuilt.")
            findings = (_new_facts if alert.kind == "facts" else _search_hits)(workspace, alert, ids)
        except LitwatchError as error:
            errors.append(f"The alert {alert.name!r} waits: {error}")
            continue
        with db.transaction():
            # An alert that was deleted meanwhile has nothing left to match.
            if db.execute(
                f"DELETE FROM to_match WHERE alert = ? AND paper {IN_LIST}", [alert.id, as_json(ids)]
            ).rowcount:
                for paper, finding in findings.items():
                    _record(db, alert, paper, finding, now)
    return errors


def _record(db: Database, alert: Alert, paper: str, finding: Finding, now: datetime) -> None:
    if stored := db.value("SELECT finding FROM alert_hits WHERE paper = ? AND alert = ?", [paper, alert.id]):
        # The paper has come back with its full text, which matters only if that holds further facts.
        earlier = msgspec.json.decode(stored, type=Finding).facts
        if not (further := [fact for fact in finding.facts if all(fact.key != told.key for told in earlier)]):
            return
        finding.facts = earlier + further
    db.execute("REPLACE INTO alert_hits VALUES (?, ?, ?, ?)", [alert.id, paper, stamp(now), as_json(finding)])
    db.execute(
        """INSERT OR IGNORE INTO pending_news (recipient, paper, alert) SELECT recipient, ?, alert
           FROM subscriptions JOIN recipients ON address = recipient WHERE alert = ? AND frequency != 'never'""",
        [paper, alert.id],
    )


def _search_hits(workspace: Workspace, alert: Alert, ids: list[str]) -> dict[str, Finding]:
    found = []
    for batch in _batches(ids):
        for hit in workspace.index.scan(replace(alert.query, ids=batch), workspace.lexicon):
            best = next((evidence for evidence in hit.evidence if evidence.section != "title"), None)
            found.append((hit.score, hit.paper.id, Finding(best.pieces() if best else [])))
    return {paper: finding for _, paper, finding in sorted(found, key=lambda hit: -hit[0])}


def _new_facts(workspace: Workspace, alert: Alert, ids: list[str]) -> dict[str, Finding]:
    """A fact is new if no indexed paper besides these states it."""
    _require_one_reading(workspace)
    index, lexicon = workspace.index, workspace.lexicon
    edges = [
        edge for batch in _batches(ids) for edge in build_network(index, lexicon, replace(alert.query, ids=batch)).edges
    ]
    if edges and alert.reference:
        edges = _beyond_reference(workspace, alert, edges)
    if not edges:
        return {}
    earlier = Counter(index.papers_stating(key for edge in edges for key in _keys_implying(edge)))
    earlier.subtract(_stated_in(workspace, ids))
    stated = {(paper, edge.fact.key) for edge in edges for paper in edge.papers}
    findings: dict[str, Finding] = defaultdict(Finding)
    for edge in sorted(edges, key=lambda edge: -edge.confidence):
        own, *fuller = _keys_implying(edge)
        if all(earlier[key] <= 0 for key in (own, *fuller)):
            claim = edge.fact.wording(edge.head, edge.tail)
            for paper, surest in {said.paper: said for said in reversed(edge.evidence)}.items():
                if not any((paper, key) in stated for key in fuller):
                    findings[paper].facts.append(NewFact(own, claim, surest.confidence, surest.sentence))
    return findings


def _require_one_reading(workspace: Workspace) -> None:
    """Other models or lexicons give an old fact another key, or miss it, and it would then pass for new."""
    ledger = workspace.ledger
    outdated = "SELECT 1 FROM papers WHERE state = 'analysed' AND model != ?"
    if ledger.to_index or ledger.db.value(outdated, [find_models(workspace).version]):
        raise ServiceError("Earlier papers have yet to be read again with the current models and lexicons.")


def _keys_implying(edge: Edge) -> list[str]:
    return [form.key for form in (edge.fact, *edge.fact.fuller_forms(physical=edge.physical))]


def _stated_in(workspace: Workspace, ids: list[str]) -> Iterator[str]:
    """The key of each fact, once for every paper that the index counts for it."""
    for batch in _batches(ids):
        for entry in entries(workspace.ledger, batch):
            if entry.document and "retracted" not in entry.paper.flags:
                yield from {said.fact.key for said in statements(entry.document) if said.stance == "stated"}


def _beyond_reference(workspace: Workspace, alert: Alert, edges: list[Edge]) -> list[Edge]:
    """The list is read anew each time, so that its names are resolved by today's lexicons."""
    from search.networks.reference import read_reference

    with TemporaryDirectory() as folder:
        path = Path(folder, alert.reference)
        path.write_bytes(workspace.ledger.db.value("SELECT reference_data FROM alerts WHERE id = ?", [alert.id]) or b"")
        reference = read_reference(path, workspace.lexicon)
    return [edge for edge in edges if not reference.holds(edge)]


def _batches(ids: list[str]) -> list[list[str]]:
    return [ids[start : start + BATCH] for start in range(0, len(ids), BATCH)]
