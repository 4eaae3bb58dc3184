"""Writes to Elasticsearch from Beam's workers, for which Beam has no Python connector."""

from collections.abc import Callable, Iterator

import apache_beam as beam
from msgspec.structs import replace

from pipelines.plan import Job, Shard
from search.index import Index, IndexEntry


class _WriteShard(beam.DoFn):
    def __init__(self, connect: Callable[[], Index]) -> None:
        self._connect = connect
        self._written = beam.metrics.Metrics.counter("litwatch", "indexed")

    def setup(self) -> None:
        self._index = self._connect()

    def process(self, shard: Shard) -> Iterator[Shard]:
        entries = [
            IndexEntry(job.paper, job.document, {watch: verdict.band for watch, verdict in job.verdicts.items()})
            for job in shard.jobs
            if not job.error
        ]
        refused = self._index.write(entries)
        self._written.inc(len(entries) - len(refused))
        yield replace(shard, jobs=[_set_aside(job, refused.get(job.paper.id)) for job in shard.jobs])

    def teardown(self) -> None:
        self._index.close()


def _set_aside(job: Job, reason: str | None) -> Job:
    return replace(job, document=None, error=f"the index refused it: {reason}") if reason else job


class WriteToElasticsearch(beam.PTransform):
    """Indexes each shard's papers and passes the shard on, with the error of any paper that was refused.

    Writes are keyed by paper, so a runner may repeat a shard. Each worker calls `connect` for itself, so that no
    password enters the job's graph.
    """

    def __init__(self, connect: Callable[[], Index]) -> None:
        super().__init__()
        self._connect = connect

    def expand(self, shards: beam.PCollection) -> beam.PCollection:
        return shards | "Write" >> beam.ParDo(_WriteShard(self._connect))
