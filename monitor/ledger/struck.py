"""Facts that a person marked as false. They are kept by key, so that they outlive reanalysis."""

from collections.abc import Iterable

from monitor.clock import stamp
from monitor.ledger.database import IN_LIST, Database, as_json
from monitor.ledger.queues import Queue


class StruckFacts:
    def __init__(self, db: Database) -> None:
        self._db = db

    def set(self, paper_id: str, fact: str, *, struck: bool) -> None:
        with self._db.transaction():
            if struck:
                self._db.execute("INSERT OR IGNORE INTO struck_facts VALUES (?, ?, ?)", [paper_id, fact, stamp()])
            else:
                self._db.execute("DELETE FROM struck_facts WHERE paper = ? AND fact = ?", [paper_id, fact])
            Queue(self._db, "to_index").add([paper_id])

    def of(self, ids: Iterable[str]) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        sql = f"SELECT paper, fact FROM struck_facts WHERE paper {IN_LIST}"
        for paper_id, fact in self._db.execute(sql, [as_json(list(ids))]):
            found.setdefault(paper_id, []).append(fact)
        return found

    def latest(self, limit: int) -> list[tuple[str, str, str]]:
        """(paper id, fact, when), newest first."""
        rows = self._db.execute("SELECT paper, fact, at FROM struck_facts ORDER BY rowid DESC LIMIT ?", [limit])
        return [tuple(row) for row in rows]
