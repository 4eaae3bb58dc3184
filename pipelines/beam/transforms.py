"""Beam transforms over shards. The same ones run in a local process and on a cluster."""

from collections.abc import Iterator
from typing import Any

import apache_beam as beam
from msgspec.structs import replace

from pipelines.plan import Plan, Shard
from pipelines.stages import STAGES


class RunStage(beam.DoFn):
    def __init__(self, stage: str, plan: Plan) -> None:
        self._stage = stage
        self._plan = plan

    def process(self, shard: Shard) -> Iterator[Shard]:
        # Beam may hand an element over again, so a stage works on copies.
        jobs = [
            replace(job, verdicts=dict(job.verdicts), document=job.document and replace(job.document))
            for job in shard.jobs
        ]
        STAGES[self._stage](jobs, self._plan)
        yield replace(shard, jobs=jobs)


class Analyse(beam.PTransform):
    """Triage, then sentences, entities, relations and topic scores for what was not discarded."""

    def __init__(self, plan: Plan) -> None:
        super().__init__()
        self._plan = plan

    def expand(self, shards: Any) -> Any:
        for stage in STAGES:
            shards = shards | stage >> beam.ParDo(RunStage(stage, self._plan))
        return shards
