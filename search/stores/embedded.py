"""The embedded index: Tantivy, in a folder. Any number of processes read while one writes.

current           names the generation in use, and is replaced in one step by a rebuild
GENERATION/
    papers/       a document per paper
    units/        a document per sentence and statement; apart, so that they do not skew the papers' BM25
    scores.json   the topic scores' names, in the order of the columns that hold them
"""

import os
import shutil
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from pipelines.errors import ServiceError
from pipelines.saving import replace_file
from search.conditions import Condition, Order
from search.rows import FORMAT, Row
from search.stores import Found
from search.stores.generation import Generation
from search.stores.snapshot import Snapshot


class EmbeddedStore:
    def __init__(self, folder: Path, pointer: str = "current") -> None:
        self._folder = folder
        self._pointer = folder / pointer
        self._generation: Generation | None = None
        self._opening = threading.Lock()

    def identity(self) -> str | None:
        try:
            name = self._pointer.read_text()
        except FileNotFoundError:
            return None
        return name if name.startswith(f"v{FORMAT}-") and Generation.exists(self._folder / name) else None

    def _current(self) -> Generation | None:
        with self._opening:
            name = self.identity()
            if name is None:
                self._generation = None
            elif self._generation is None or self._generation.folder.name != name:
                self._generation = Generation(self._folder / name)
            return self._generation

    def _snapshot(self) -> Snapshot | None:
        while True:
            name = self.identity()
            try:
                with self._errors():
                    generation = self._current()
                    return generation.snapshot() if generation else None
            except ServiceError:
                if self.identity() == name:  # else a rebuild has just removed that generation
                    raise

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except (ValueError, OSError) as error:  # Tantivy raises ValueError for everything
            raise ServiceError(
                f"The index in {self._folder} failed: {error}. If the disk is not full, run `litwatch reindex`."
            ) from error

    @contextmanager
    def _locked(self, name: str) -> Iterator[None]:
        from filelock import FileLock  # slow to import, and searches do not need it

        self._folder.mkdir(parents=True, exist_ok=True)
        with FileLock(self._folder / f"{name}.lock"):
            yield

    def _create(self) -> Generation:
        name = f"v{FORMAT}-{os.urandom(8).hex()}"
        generation = Generation(self._folder / name, create=True)
        replace_file(self._pointer, name.encode())
        return generation

    def write(self, rows: Sequence[Row], deleted_ids: Sequence[str]) -> dict[str, str]:
        with self._errors(), self._locked(self._pointer.name):
            (self._current() or self._create()).write(rows, deleted_ids)
        return {}

    def find(self, where: Condition, order: Order | None, offset: int, limit: int) -> tuple[int, list[Found]]:
        if not (snapshot := self._snapshot()):
            return 0, []
        with self._errors():
            total, ranked = snapshot.rank(where, order, offset + limit)
            return total, [(score, snapshot.record(address)) for score, address in ranked[offset:]]

    def scan(self, where: Condition, order: Order | None) -> Iterator[Found]:
        if snapshot := self._snapshot():
            with self._errors():
                for score, address in snapshot.rank(where, order, snapshot.count(where))[1]:
                    yield score, snapshot.record(address)

    def counts(self, conditions: Sequence[Condition]) -> list[int]:
        snapshot = self._snapshot()
        with self._errors():
            return [snapshot.count(condition) if snapshot else 0 for condition in conditions]

    def tally(self, field: str, prefix: str, where: Condition, limit: int) -> list[tuple[str, int]]:
        snapshot = self._snapshot()
        with self._errors():
            return snapshot.tally(field, prefix, where, limit) if snapshot else []

    @contextmanager
    def rebuild(self) -> Iterator["EmbeddedStore"]:
        fresh = EmbeddedStore(self._folder, "next")
        with self._locked("rebuild"):
            try:
                with self._errors(), self._locked(self._pointer.name):
                    self._sweep()
                    fresh._create()
                yield fresh
                with self._errors(), self._locked(self._pointer.name):
                    replace_file(self._pointer, fresh._pointer.read_bytes())
            finally:
                with self._locked(self._pointer.name):
                    self._sweep()

    def _sweep(self) -> None:
        """Removes every generation but the one in use, such as what a killed rebuild left."""
        (self._folder / "next").unlink(missing_ok=True)
        in_use = self.identity()
        for path in self._folder.glob("v[0-9]*-*/"):
            if path.name != in_use:
                shutil.rmtree(path, ignore_errors=True)

    def close(self) -> None:
        self._generation = None
