"""Where a pipeline over files begins and ends: workers read their own input and save their own results."""

from collections.abc import Iterator
from pathlib import Path

import apache_beam as beam

from pipelines.batches import read_batches
from pipelines.errors import InputError
from pipelines.paper import Deletion, Paper, Record, Unreadable
from pipelines.plan import Job, Plan, Shard
from pipelines.selection import Selector
from pipelines.shards import ShardFolder


class ReadShards(beam.DoFn):
    """A file's name in, its shards out, but for those that an earlier run finished."""

    def __init__(self, plan: Plan, results: ShardFolder) -> None:
        self._plan = plan
        self._results = results

    def setup(self) -> None:
        self._select = Selector(self._plan.watches)

    def process(self, path: str) -> Iterator[Shard]:
        for number, (records, last) in enumerate(_with_end(Path(path))):
            name = self._results.name(Path(path), number)
            if not self._results.is_finished(name):
                yield Shard(
                    name,
                    [self._job(record) for record in records if isinstance(record, Paper)],
                    [record for record in records if isinstance(record, Deletion)],
                    [record for record in records if isinstance(record, Unreadable)],
                    last,
                )

    def _job(self, paper: Paper) -> Job:
        paper.given, paper.labels = None, []
        watches = self._select(paper)
        return Job(paper, watches or [], wanted=watches == [])


class SaveShard(beam.DoFn):
    def __init__(self, plan: Plan, results: ShardFolder, index: str | None) -> None:
        self._plan = plan
        self._results = results
        self._index = index
        self._saved = beam.metrics.Metrics.counter("litwatch", "shards")

    def process(self, shard: Shard) -> None:
        self._results.save(shard, self._plan, self._index)
        self._saved.inc()


def _with_end(file: Path) -> Iterator[tuple[list[Record], bool]]:
    """Each batch of records, and whether it is the last. A fault ends its own file, not the whole job."""
    try:
        for records in read_batches(file):
            if any(isinstance(record, Paper) and record.is_bare for record in records):
                raise InputError(f"{file}: it lists papers without their text. `litwatch ingest` fetches those.")
            yield records, False
        yield [], True
    except InputError as error:
        yield [Unreadable(file.name, str(error))], True
