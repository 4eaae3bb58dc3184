"""The SQLite file: connections, transactions and the format version."""

import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec

from pipelines.errors import SettingsError

FORMAT_VERSION = 1
SCHEMA = Path(__file__).with_name("schema")
IN_LIST = "IN (SELECT value FROM json_each(?))"


def as_json(value: Any) -> str:
    """A parameter for IN_LIST, or a JSON column's value."""
    return msgspec.json.encode(value).decode()


class Database:
    """Each thread gets a connection of its own. Outside `transaction`, a statement commits by itself."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._local = threading.local()
        try:
            version = self.value("PRAGMA user_version") or self._create()
        except sqlite3.DatabaseError as error:
            raise SettingsError(f"Cannot open {path}: {error}. If it is damaged, use `litwatch restore`.") from error
        if version > FORMAT_VERSION:
            raise SettingsError(
                f"{path.parent} has workspace format {version}, and this litwatch reads up to {FORMAT_VERSION}. "
                "Upgrade litwatch."
            )

    @property
    def connection(self) -> sqlite3.Connection:
        if not hasattr(self._local, "connection"):
            connection = sqlite3.connect(self.path, timeout=120, isolation_level=None)
            connection.row_factory = sqlite3.Row
            self._local.connection = connection
        return self._local.connection

    def execute(self, sql: str, parameters: Sequence[Any] | dict[str, Any] = ()) -> sqlite3.Cursor:
        return self.connection.execute(sql, parameters)

    def execute_many(self, sql: str, rows: Iterable[Sequence[Any]]) -> sqlite3.Cursor:
        with self.transaction():
            return self.connection.executemany(sql, rows)

    def value(self, sql: str, parameters: Sequence[Any] = ()) -> Any:
        row = self.execute(sql, parameters).fetchone()
        return row[0] if row else None

    def column(self, sql: str, parameters: Sequence[Any] = ()) -> list[Any]:
        return [row[0] for row in self.execute(sql, parameters)]

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing. An inner transaction is part of the outer one."""
        if self.connection.in_transaction:
            yield
            return
        self.execute("BEGIN IMMEDIATE")
        with self.connection:
            yield

    def _create(self) -> int:
        from filelock import FileLock

        with FileLock(self.path.with_suffix(".lock")):  # two commands may both be the first
            if not self.value("PRAGMA user_version"):
                schema = "".join(path.read_text("utf-8") for path in sorted(SCHEMA.glob("*.sql")))
                self.connection.executescript(
                    f"PRAGMA journal_mode = WAL; BEGIN; {schema} PRAGMA user_version = {FORMAT_VERSION}; COMMIT;"
                )
        return FORMAT_VERSION
