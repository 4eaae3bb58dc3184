"""A worker function that takes its process down, as a crash in a native library would."""

import os

from pipelines.verdict import Verdict


def run_shard(plan, shard):
    for job in shard.jobs:
        if job.paper.id == "poison":
            os._exit(1)
        job.verdicts = dict.fromkeys(job.watches, Verdict("review"))
        job.document = job.paper.to_document()
        job.document.model = plan.models.version
    return shard
