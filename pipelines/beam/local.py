"""Runs the transforms inside one worker process.

Beam's own multi-process modes listen on every network interface, so each worker gets an in-memory runner instead.
"""

import logging
from typing import TYPE_CHECKING

from pipelines.plan import Plan, Shard

if TYPE_CHECKING:
    import apache_beam as beam

# The runner shares this process, so shards enter and leave by reference, without being encoded.
_inbox: list[Shard] = []
_outbox: list[Shard] = []


def in_memory_pipeline() -> "beam.Pipeline":
    logging.getLogger().setLevel(logging.ERROR)  # Beam warns of every cloud library that it lacks
    import apache_beam as beam
    from apache_beam.options.pipeline_options import PipelineOptions
    from apache_beam.runners.portability.fn_api_runner import FnApiRunner

    return beam.Pipeline(FnApiRunner(), PipelineOptions([], direct_running_mode="in_memory", save_main_session=False))


def run_shard(plan: Plan, shard: Shard) -> Shard:
    _inbox.append(shard)
    with in_memory_pipeline() as pipeline:
        import apache_beam as beam

        from pipelines.beam.transforms import Analyse

        _ = pipeline | beam.Impulse() | beam.Map(_take) | Analyse(plan) | beam.Map(_give)
    return _outbox.pop()


def _take(_: bytes) -> Shard:
    return _inbox.pop()


def _give(shard: Shard) -> None:
    _outbox.append(shard)
