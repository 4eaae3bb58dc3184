"""Writes to Elasticsearch from Beam's workers, for which Beam has no Python connector."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import apache_beam as beam

from search.index import IndexEntry, open_index


class _WriteBatch(beam.DoFn):
    def __init__(self, connection: dict[str, Any]) -> None:
        self._connection = connection
        self._written = beam.metrics.Metrics.counter("litwatch", "indexed")

    def setup(self) -> None:
        self._index = open_index(Path(), **self._connection)

    def process(self, batch: list[IndexEntry]) -> Iterator[tuple[str, str]]:
        refused = self._index.write(batch)
        self._written.inc(len(batch) - len(refused))
        yield from refused.items()

    def teardown(self) -> None:
        self._index.close()


class WriteToElasticsearch(beam.PTransform):
    """Takes batches of IndexEntry, and passes on (paper id, reason) for each paper that was refused.

    Writes are keyed by paper, so a runner may repeat a batch. Its arguments are those of `open_index`.
    """

    def __init__(self, *, url: str, **options: Any) -> None:
        super().__init__()
        self._connection = {"url": url, **options}

    def expand(self, batches: beam.PCollection) -> beam.PCollection:
        return batches | "Write" >> beam.ParDo(_WriteBatch(self._connection))
