"""Papers that wait for the pipeline or for the index."""

from collections.abc import Iterable
from typing import Literal

from monitor.ledger.database import IN_LIST, Database, as_json


class Queue:
    def __init__(self, db: Database, table: Literal["to_analyse", "to_index"]) -> None:
        self._db = db
        self._table = table

    def __len__(self) -> int:
        return self._db.value(f"SELECT count(*) FROM {self._table}")

    def __contains__(self, paper_id: str) -> bool:
        return bool(self._db.value(f"SELECT 1 FROM {self._table} WHERE id = ?", [paper_id]))

    def add(self, ids: Iterable[str]) -> None:
        self._db.execute(f"REPLACE INTO {self._table} (id) SELECT value FROM json_each(?)", [as_json(list(ids))])

    def remove(self, ids: Iterable[str]) -> None:
        self._db.execute(f"DELETE FROM {self._table} WHERE id {IN_LIST}", [as_json(list(ids))])

    def peek(self, limit: int, after: int = 0) -> dict[str, int]:
        """Paper id -> serial, oldest first."""
        sql = f"SELECT id, serial FROM {self._table} WHERE serial > ? ORDER BY serial LIMIT ?"
        return dict(self._db.execute(sql, [after, limit]).fetchall())

    def finish(self, serials: Iterable[int]) -> set[str]:
        """Returns the ids that had not changed since they were peeked at."""
        sql = f"DELETE FROM {self._table} WHERE serial {IN_LIST} RETURNING id"
        return set(self._db.column(sql, [as_json(list(serials))]))

    def last_serial(self) -> int:
        return self._db.value(f"SELECT max(serial) FROM {self._table}") or 0

    def finish_through(self, serial: int) -> None:
        self._db.execute(f"DELETE FROM {self._table} WHERE serial <= ?", [serial])
