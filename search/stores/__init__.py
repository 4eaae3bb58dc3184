"""The few things that a search engine must do to serve as the index."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from typing import Protocol

from search.conditions import Condition, Order
from search.rows import Row

Found = tuple[float, bytes | str]  # what a paper was ranked by, and its record


class Store(Protocol):
    """Until the first write there is no index, and every question has an empty answer."""

    def identity(self) -> str | None: ...

    def write(self, rows: Sequence[Row], deleted_ids: Sequence[str]) -> dict[str, str]:
        """Replaces and deletes papers, durably. Returns the reason for each that was refused."""

    def find(self, where: Condition, order: Order | None, offset: int, limit: int) -> tuple[int, list[Found]]:
        """The number of matching papers, and one page of them. With no order, the best match of words comes first."""

    def scan(self, where: Condition, order: Order | None) -> Iterator[Found]: ...

    def counts(self, conditions: Sequence[Condition]) -> list[int]: ...

    def tally(self, field: str, prefix: str, where: Condition, limit: int) -> list[tuple[str, int]]:
        """A field's commonest values with this prefix, each with its number of matching papers."""

    def rebuild(self) -> AbstractContextManager["Store"]:
        """An empty store, which takes this one's place if the block ends well."""

    def close(self) -> None: ...
