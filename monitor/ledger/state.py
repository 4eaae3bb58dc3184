"""Small named values, such as cursors and the last run's summary."""

from typing import Any

import msgspec

from monitor.ledger.database import Database, as_json


class State:
    def __init__(self, db: Database) -> None:
        self._db = db

    def get(self, key: str, kind: Any = Any) -> Any:
        """The value, decoded as `kind`, or None."""
        value = self._db.value("SELECT value FROM state WHERE key = ?", [key])
        return None if value is None else msgspec.json.decode(value, type=kind)

    def set(self, key: str, value: Any) -> None:
        if value is None:
            self._db.execute("DELETE FROM state WHERE key = ?", [key])
        else:
            self._db.execute("REPLACE INTO state VALUES (?, ?)", [key, as_json(value)])
