"""Runs the transforms: inside one worker process, or on the runner that Beam's options name.

Beam's own multi-process modes listen on every network interface, so each worker gets an in-memory runner instead.
"""

import logging
from collections.abc import Sequence
from typing import TYPE_CHECKING

from pipelines.plan import Plan, Shard

if TYPE_CHECKING:
    import apache_beam as beam

IN_MEMORY = (
    "--runner=apache_beam.runners.portability.fn_api_runner.FnApiRunner",
    "--direct_running_mode=in_memory",
)

# The in-memory runner shares this process, so shards enter and leave by reference, without being encoded.
_inbox: list[Shard] = []
_outbox: list[Shard] = []


def make_pipeline(options: Sequence[str] = IN_MEMORY) -> "beam.Pipeline":
    logging.getLogger().setLevel(logging.ERROR)  # Beam warns of every cloud library that it lacks
    import apache_beam as beam
    from apache_beam.options.pipeline_options import PipelineOptions

    return beam.Pipeline(options=PipelineOptions(list(options), save_main_session=False))


def run_shard(plan: Plan, shard: Shard) -> Shard:
    _inbox.append(shard)
    with make_pipeline() as pipeline:
        import apache_beam as beam

        from pipelines.beam.transforms import Analyse

        _ = pipeline | beam.Impulse() | beam.Map(_take) | Analyse(plan) | beam.Map(_give)
    return _outbox.pop()


def _take(_: bytes) -> Shard:
    return _inbox.pop()


def _give(shard: Shard) -> None:
    _outbox.append(shard)
