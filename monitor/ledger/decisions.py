"""What people decided. Nothing but a person ever changes it."""

from collections.abc import Iterable, Sequence
from typing import Literal

import msgspec

from monitor.clock import stamp
from monitor.ledger.database import IN_LIST, Database, as_json
from monitor.ledger.queues import Queue
from monitor.ledger.verdicts import Verdicts

Label = Literal["relevant", "irrelevant", "unsure"]


class Decision(msgspec.Struct):
    id: int  # grows with time
    watch: str
    paper: str
    label: Label | None
    tags: list[str]
    note: str
    source: str  # "review", or the name of a file
    at: str


class Decisions:
    def __init__(self, db: Database) -> None:
        self._db = db

    def record(
        self,
        watch: str,
        paper_id: str,
        label: Label | None,
        *,
        tags: Sequence[str] | None = None,
        note: str | None = None,
        source: str = "review",
    ) -> bool:
        """Tags and note stay as they were unless given. Returns whether anything changed."""
        with self._db.transaction():
            last = self.of([paper_id]).get(paper_id, {}).get(watch)
            before = (last.label, last.tags, last.note) if last else (None, [], "")
            after = (label, before[1] if tags is None else list(tags), before[2] if note is None else note)
            if after == before:
                return False
            self._db.execute(
                "INSERT INTO decision_log (watch, paper, label, tags, note, source, at) VALUES (?, ?, ?, ?, ?, ?, ?)",
                [watch, paper_id, label, as_json(after[1]), after[2], source, stamp()],
            )
            if Verdicts(self._db).take(paper_id, [watch], mail=False):
                Queue(self._db, "to_analyse").add([paper_id])
            elif label == "relevant" or before[0] == "irrelevant" != label:
                self._reconsider(paper_id)
        return True

    def undo(self, watch: str, paper_id: str | None = None) -> str | None:
        """Takes back the last decision made in review, on one paper or any, and returns its paper's id."""
        sql = """DELETE FROM decision_log WHERE id = (SELECT max(id) FROM decision_log
                 WHERE watch = ?1 AND source = 'review' AND paper = coalesce(?2, paper)) RETURNING paper"""
        with self._db.transaction():
            undone = next(iter(self._db.column(sql, [watch, paper_id])), None)
            if undone:
                self._reconsider(undone)
        return undone

    def tags(self, watch: str) -> list[str]:
        """Most used first."""
        sql = """SELECT value FROM decisions, json_each(tags) WHERE watch = ? AND tags != '[]'
                 GROUP BY value ORDER BY count(*) DESC, value"""
        return self._db.column(sql, [watch])

    def of(self, ids: Iterable[str]) -> dict[str, dict[str, Decision]]:
        """Paper id -> watch -> its current decision."""
        found: dict[str, dict[str, Decision]] = {}
        for decision in self._select(f"paper {IN_LIST}", [as_json(list(ids))]):
            found.setdefault(decision.paper, {})[decision.watch] = decision
        return found

    def latest(
        self, watch: str, *, label: Label | None = None, tag: str | None = None, limit: int = -1, offset: int = 0
    ) -> list[Decision]:
        """The watch's current decisions, newest first."""
        where = """watch = ?1 AND (?2 IS NULL OR label = ?2) AND (label IS NOT NULL OR tags != '[]' OR note != '')
                   AND (?3 IS NULL OR ?3 IN (SELECT value FROM json_each(tags))) ORDER BY id DESC LIMIT ?4 OFFSET ?5"""
        return self._select(where, [watch, label, tag, limit, offset])

    def counts(self, watch: str, after: int = 0) -> dict[Label, int]:
        """Current decisions by label, of those whose id is above `after`."""
        sql = "SELECT label, count(*) FROM decisions WHERE watch = ? AND id > ? AND label IS NOT NULL GROUP BY label"
        return dict(self._db.execute(sql, [watch, after]).fetchall())

    def _reconsider(self, paper_id: str) -> None:
        if self._db.value("SELECT state FROM papers WHERE id = ?", [paper_id]) != "analysed":
            Queue(self._db, "to_analyse").add([paper_id])

    def _select(self, where: str, parameters: Sequence[object]) -> list[Decision]:
        rows = self._db.execute(f"SELECT * FROM decisions WHERE {where}", parameters)
        return [Decision(**{**row, "tags": msgspec.json.decode(row["tags"])}) for row in rows]
