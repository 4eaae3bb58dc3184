"""Works off the ledger's queue: shards go to Beam workers, and their results to the ledger and the index."""

from collections import Counter, deque
from collections.abc import Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial

import msgspec

from monitor import shutdown
from monitor.indexing import ensure_index, index_batch, sync_index
from monitor.ledger.database import as_json
from monitor.ledger.papers import PaperState
from monitor.outcomes import make_jobs, record_outcomes
from monitor.planning import make_plan
from monitor.progress import progress_bar
from monitor.workspace import Workspace
from pipelines.beam.running import run_shard
from pipelines.errors import LitwatchError, ServiceError
from pipelines.paper import Paper
from pipelines.plan import Job, Plan, Shard
from pipelines.stages import job_batches
from pipelines.workers import Workers

SMALLEST_SHARD, LARGEST_SHARD = 100, 600  # papers; each Beam run has a fixed cost
WORTH_A_RUN = 8  # papers, for an idle worker while more are still coming
SHARD_CHARACTERS = 1_200_000
INDEX_EVERY = 3000  # papers


class Processed(msgspec.Struct):
    analysed: int = 0
    discarded: int = 0
    failed: int = 0
    index_error: str | None = None

    def add(self, changed: Counter[PaperState]) -> None:
        self.analysed += changed["analysed"]
        self.discarded += changed["discarded"]
        self.failed += changed["failed"]

    def lines(self) -> list[str]:
        lines = [f"Analysed {self.analysed:,}, discarded by triage {self.discarded:,}, failed {self.failed:,}."]
        if self.index_error:
            lines.append(f"{self.index_error} The papers wait in the ledger, and the next run indexes them.")
        return lines


def process(workspace: Workspace, outdated: int | None = None) -> Processed:
    """Analyses and indexes what is queued, then up to `outdated` papers (all, by default) that older models read."""
    with processor(workspace) as running:
        return running.finish(outdated)


@contextmanager
def processor(workspace: Workspace, *, indexing: bool = True) -> Iterator["Processor"]:
    with workspace.writing():
        plan = make_plan(workspace)
        _rejudge_changed_watches(workspace, plan)
        with (
            ThreadPoolExecutor(1) as indexer,
            Workers(partial(run_shard, plan), workspace.settings.analysis.workers) as workers,
        ):
            yield Processor(workspace, plan, workers, indexer if indexing else None)


class Processor:
    def __init__(self, workspace: Workspace, plan: Plan, workers: Workers[Shard], indexer: Executor | None) -> None:
        self.plan = plan
        self._workspace = workspace
        self._ledger = workspace.ledger
        self._workers = workers
        self._indexer = indexer
        self._index_write: Future[int] | None = None
        self._ready: deque[Shard] = deque()
        self._last_serial = 0
        self._done = Processed()

    def advance(self) -> None:
        """Keeps the workers busy while the caller is still storing records. Does not wait."""
        self._step(more_coming=True)

    def finish(self, outdated: int | None = None) -> Processed:
        self._drain()
        self._ledger.queue_outdated(self.plan.models.version, outdated)
        self._drain()
        if self._indexer:
            with self._index_may_fail():
                self._await_index()
                sync_index(self._workspace)
                self._done.index_error = None
        return self._done

    def _drain(self) -> None:
        with progress_bar("Analysing", len(self._ledger.to_analyse)) as bar:
            while self._ready or self._workers.busy or self._ledger.to_analyse.peek(1, self._last_serial):
                bar.update(self._step(more_coming=False))

    def _step(self, *, more_coming: bool) -> int:
        shutdown.check()
        finished = self._workers.collect(0 if more_coming else 0.25)
        for shard, result in finished:
            if result is None and len(shard.jobs) > 1:  # halve it until the paper that kills workers is alone
                half = len(shard.jobs) // 2
                self._ready += [Shard(shard.name, shard.jobs[:half]), Shard(shard.name, shard.jobs[half:])]
        while self._workers.busy < self._workers.count and (self._ready or self._prepare(self._fewest(more_coming))):
            self._workers.submit(self._ready.popleft())
        done = 0
        for shard, result in finished:
            if result or len(shard.jobs) == 1:
                done += self._record(result or self._retry_alone(shard))
        with self._index_may_fail():
            self._index_meanwhile()
        return done

    def _fewest(self, more_coming: bool) -> int:
        """How many papers must wait for a shard to be made. A few are done sooner without starting another worker."""
        if not self._workers.started:
            return 1
        if self._workers.busy < self._workers.started:
            return WORTH_A_RUN if more_coming else 1
        return LARGEST_SHARD if more_coming else SMALLEST_SHARD

    def _prepare(self, at_least: int) -> bool:
        queue = self._ledger.to_analyse
        while not self._ready:
            # Shards shrink towards the end, so that the workers finish together.
            waiting = queue.peek(2 * LARGEST_SHARD * self._workers.count, self._last_serial)
            if len(waiting) < at_least:
                return False
            ids = list(waiting)[: max(len(waiting) // (2 * self._workers.count), SMALLEST_SHARD)]
            self._last_serial = waiting[ids[-1]]
            jobs = make_jobs(self._ledger, ids, self.plan)
            for job in jobs:
                job.serial = waiting.pop(job.paper.id)
            queue.finish(waiting[key] for key in ids if key in waiting)  # deleted meanwhile
            self._ready += (Shard("queue", batch) for batch in job_batches(jobs, SHARD_CHARACTERS))
        return True

    def _record(self, result: Shard) -> int:
        with self._ledger.db.transaction():
            current = self._ledger.to_analyse.finish(job.serial for job in result.jobs)
            jobs = [job for job in result.jobs if job.paper.id in current]
            self._done.add(record_outcomes(self._ledger, jobs, self.plan))
        return len(result.jobs)

    def _retry_alone(self, shard: Shard) -> Shard:
        """The paper is blamed only if a fresh worker survives a harmless one and dies of this one again."""
        with Workers(partial(run_shard, self.plan), 1) as worker:
            worker.submit(Shard("trial", [Job(Paper("trial", "A harmless title."), wanted=True)]))
            if worker.collect(None)[0][1] is None:
                raise LitwatchError("Analysis workers die as they start. Each needs about 1 GB of free memory.")
            worker.submit(shard)
            result = worker.collect(None)[0][1]
        failed = msgspec.structs.replace(shard.jobs[0], document=None, error="it crashed the worker that read it")
        return result or Shard(shard.name, [failed])

    def _index_meanwhile(self) -> None:
        """In a thread, since most of a write is waiting for the index, and the workers need feeding."""
        if not self._indexer or self._done.index_error or (self._index_write and not self._index_write.done()):
            return
        self._await_index()
        if len(self._ledger.to_index) >= INDEX_EVERY:
            ensure_index(self._workspace)
            self._index_write = self._indexer.submit(index_batch, self._ledger, self._workspace.index)

    def _await_index(self) -> None:
        write, self._index_write = self._index_write, None
        if write:
            write.result()

    @contextmanager
    def _index_may_fail(self) -> Iterator[None]:
        try:
            yield
        except ServiceError as error:
            self._done.index_error = str(error)


def _rejudge_changed_watches(workspace: Workspace, plan: Plan) -> None:
    """A watch that was away counts as changed, since nothing judged its papers meanwhile."""
    ledger = workspace.ledger
    last = ledger.state.get("rules") or {}
    current = dict.fromkeys(last) | {
        name: as_json([rules.policy, rules.taxa, rules.min_organism_share]) for name, rules in plan.watches.items()
    }
    if current != last:
        with ledger.db.transaction():
            ledger.state.set("rules", current)
            for name in plan.watches.keys() & last.keys():
                if current[name] != last[name]:
                    ledger.verdicts.rejudge(name)
