"""Loads many files through one Beam pipeline, on this machine or on a cluster. Sends no mail.

Records never pass through this process on the way: the ledger takes the finished shards in afterwards.
"""

import zlib
from collections import Counter
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from monitor.indexing import sync_index
from monitor.intake import IngestReport
from monitor.ledger import Ledger
from monitor.ledger.papers import PaperState
from monitor.ledger.store import Stored
from monitor.outcomes import make_jobs, record_outcomes
from monitor.planning import make_plan
from monitor.processing import process
from monitor.progress import progress_bar
from monitor.workspace import Workspace, connect_index
from pipelines.beam.running import make_pipeline
from pipelines.paper import Record
from pipelines.plan import Job, Plan, Shard
from pipelines.readers import list_files
from pipelines.selection import Selector
from pipelines.shards import ShardFolder
from pipelines.workers import Workers

if TYPE_CHECKING:
    import apache_beam as beam


class Backfill:
    """The pipeline. It holds no secret, since a cluster shows it to all its users."""

    def __init__(self, workspace: Workspace, results: ShardFolder) -> None:
        index = workspace.settings.index
        self.plan, self.results = make_plan(workspace), results
        self.connect = partial(connect_index, workspace.home, index, workspace.index_name)
        self.identity = workspace.index.identity() if index.url else None

    def build(self, pipeline: "beam.Pipeline", files: list[str]) -> None:
        import apache_beam as beam

        from pipelines.beam.files import ReadShards, SaveShard
        from pipelines.beam.transforms import Analyse
        from search.sink import WriteToElasticsearch

        shards = (
            pipeline
            | "Files" >> beam.Create(files)
            | "Read" >> beam.ParDo(ReadShards(self.plan, self.results))
            | Analyse(self.plan)
        )
        if self.identity:  # the embedded index has one writer, so the ledger fills it afterwards
            shards |= WriteToElasticsearch(self.connect)
        _ = shards | "Save" >> beam.ParDo(SaveShard(self.plan, self.results, self.identity))

    def run_here(self, file: str) -> bool:
        with make_pipeline() as pipeline:
            self.build(pipeline, [file])
        return True

    def run_with(self, options: Sequence[str], files: list[str]) -> None:
        with make_pipeline(options) as pipeline:
            self.build(pipeline, files)


def backfill(workspace: Workspace, paths: Sequence[Path], folder: Path, options: Sequence[str]) -> IngestReport:
    """Goes on where an interrupted run with the same `folder` stopped. `options` are Beam's."""
    report, results = IngestReport(), ShardFolder(folder.absolute())
    files = [file.absolute() for file in list_files(paths)]
    sync_index(workspace)
    job = Backfill(workspace, results)
    if to_do := [str(file) for file in files if not results.is_complete(file)]:
        if options:
            job.run_with(options, to_do)
        else:
            with Workers(job.run_here, workspace.settings.analysis.workers) as workers:
                for _ in progress_bar("Analysing", len(to_do), "files", workers.map(to_do)):
                    pass
    with workspace.writing():
        changed = _take_in_files(workspace, results, files, report)
        report.processed = process(workspace, outdated=0)
    report.processed.add(changed)
    return report


def _take_in_files(
    workspace: Workspace, results: ShardFolder, files: list[Path], report: IngestReport
) -> Counter[PaperState]:
    ledger, plan, identity = workspace.ledger, make_plan(workspace), workspace.index.identity()
    choice, select = _choice(plan), Selector(plan.watches)
    changed: Counter[PaperState] = Counter()
    for file in progress_bar("Taking in", len(files), "files", files):
        for manifest in results.manifests(file):
            key, done = f"backfill/{manifest.shard}", [manifest.id, choice]
            if ledger.state.get(key) == done and not manifest.last:  # the last tells of a fault in its file
                report.stored.unchanged += manifest.records
                continue
            shard = results.load(manifest.shard)
            as_chosen = _choice(manifest.plan) == choice
            takers = [_takers_of(job) if as_chosen else select(job.paper) for job in shard.jobs]
            indexed = as_chosen and manifest.index == identity
            with ledger.db.transaction():
                report.stored.add(_take_in(ledger, shard, takers, manifest.plan, plan, indexed, changed))
                ledger.state.set(key, done)
            report.untaken += takers.count(None)
            report.problems += [record.reason for record in shard.unreadable if shard.last]
        if results.is_complete(file):
            report.files += 1
        else:
            report.problems.append(f"{file.name} is not finished. Run the same command again to go on.")
    return changed


def _choice(plan: Plan) -> int:
    """Changes when the watches would take other papers."""
    rules = sorted((name, each.policy.keywords, each.organism_names) for name, each in plan.watches.items())
    return zlib.crc32(repr(rules).encode())


def _takers_of(job: Job) -> list[str] | None:
    return job.watches if job.watches or job.wanted else None


def _take_in(
    ledger: Ledger,
    shard: Shard,
    takers: list[list[str] | None],
    followed: Plan,
    plan: Plan,
    indexed: bool,
    changed: Counter[PaperState],
) -> Stored:
    """Workers know no ledger. Where it knows better (a revision, a decision), the paper stays in its queues."""
    papers = [job.paper for job in shard.jobs]
    known = ledger.papers.fates(paper.id for paper in papers)
    by_paper = dict(zip(map(id, papers), takers, strict=True))
    records: list[Record] = [*papers, *shard.deletions, *shard.unreadable]
    stored = ledger.store(records, lambda paper: by_paper[id(paper)], source=shard.name)
    held = {job.paper.id: job for job in make_jobs(ledger, stored.ids, followed)}

    analysed, settled, plain, doubtful = {}, [], [], []
    for job, key in zip(shard.jobs, stored.ids, strict=True):
        ours = held.get(key)
        is_taken = _takers_of(job) is not None and by_paper[id(job.paper)] is not None
        if ours and is_taken and not ours.document and ours.paper.text == job.paper.text:
            analysed[key] = replace(job, paper=ours.paper)
            same_task = (sorted(ours.watches), ours.wanted, ours.rejected_by) == (sorted(job.watches), job.wanted, [])
            if same_task and followed == plan:
                settled.append(key)
        if ours and ours.paper == job.paper and key not in known and indexed:
            plain.append(key)
        else:
            doubtful += [job.paper.id, key]
    changed += record_outcomes(ledger, list(analysed.values()), followed)
    ledger.to_analyse.add(analysed)
    ledger.to_analyse.remove(settled)
    ledger.to_index.remove(plain)
    ledger.to_index.add(doubtful)
    return stored
