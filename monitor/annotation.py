"""Analysis without a ledger: papers in, the annotation format out."""

import threading
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from functools import partial
from itertools import chain, islice

from msgspec.structs import replace

from pipelines.document import Document
from pipelines.errors import LitwatchError
from pipelines.paper import Paper
from pipelines.plan import Job, Models, Plan
from pipelines.runtime import available_cores, use_one_core
from pipelines.stages import analyse, job_batches
from pipelines.workers import Workers

CRASHED = "A worker died while annotating. Each needs about 1 GB of free memory."
KEEP_WARM_SECONDS = 120


def annotate(papers: Iterable[Paper], models: Models, *, given: bool, workers: int | None = None) -> Iterator[Job]:
    """Finished jobs in the order of `papers`, each with its document or its error."""
    work = job_batches(_jobs(papers, given))
    first = list(islice(work, 2))
    if len(first) < 2 or (workers or available_cores()) == 1:  # starting a process would cost more than it saves
        use_one_core()
        for batch in chain(first, work):
            yield from analyse(batch, Plan(models))
        return
    with Workers(partial(analyse, plan=Plan(models)), workers) as pool:
        for done in pool.map(chain(first, work)):
            if done is None:
                raise LitwatchError(CRASHED)
            yield from done


class Annotator:
    """For the daemon: models live in a process of their own, which ends when it has been idle for a while."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._exit = ExitStack()
        self._worker: Workers[tuple[list[Job], Plan]] | None = None
        self._timer = threading.Timer(0, self.close)

    def __call__(self, papers: Iterable[Paper], models: Models, *, given: bool = False) -> list[Document]:
        with self._lock:
            self._timer.cancel()
            self._worker = self._worker or self._exit.enter_context(Workers(_analyse_task, 1))
            [jobs] = self._worker.map([(list(_jobs(papers, given)), Plan(models))])
            self._timer = threading.Timer(KEEP_WARM_SECONDS, self.close)
            self._timer.daemon = True
            self._timer.start()
        if jobs is None:
            raise LitwatchError(CRASHED)
        for job in jobs:
            if job.error:
                raise LitwatchError(f"{job.paper.id} failed at {job.error}")
        return [job.document for job in jobs]

    def close(self) -> None:
        with self._lock:
            self._exit.close()
            self._worker = None


def _jobs(papers: Iterable[Paper], given: bool) -> Iterator[Job]:
    for paper in papers:
        mentions = (paper.given or Document(paper.id, "")) if given else None
        yield Job(replace(paper, given=mentions), wanted=True)


def _analyse_task(task: tuple[list[Job], Plan]) -> list[Job]:
    return analyse(*task)
