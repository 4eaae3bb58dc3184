"""Cuts streams into pieces that fit in memory."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TypeVar

from pipelines.errors import InputError
from pipelines.paper import Paper, Record

Item = TypeVar("Item")
RECORD_BATCH = 1_500_000  # characters: about a thousand abstracts, or thirty full texts


def batches(items: Iterable[Item], weigh: Callable[[Item], int], limit: int) -> Iterator[list[Item]]:
    batch, weight = [], 0
    try:
        for item in items:
            batch.append(item)
            weight += weigh(item)
            if weight >= limit:
                yield batch
                batch, weight = [], 0
    except InputError:
        if batch:
            yield batch  # what came before a fault in a file is whole
        raise
    if batch:
        yield batch


def read_batches(file: Path) -> Iterator[list[Record]]:
    from pipelines.readers import read_records

    return batches(read_records(file), size_of, RECORD_BATCH)


def size_of(record: Record) -> int:
    """Characters of text, and some for the citation."""
    if not isinstance(record, Paper):
        return 200
    return 200 + len(record.title) + len(record.abstract) + sum(len(passage.text) for passage in record.body)
