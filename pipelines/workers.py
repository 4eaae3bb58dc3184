"""One process per core, reached through pipes alone: no port is opened."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from multiprocessing.connection import Connection
from typing import Any, Generic, Self, TypeVar

from pipelines.runtime import available_cores, collect_garbage_seldom, use_one_core

Task = TypeVar("Task")
_CONTEXT = multiprocessing.get_context("spawn")


class Workers(Generic[Task]):
    """Runs a function on tasks. A process starts only when there is work for it, and ends with its parent."""

    def __init__(self, function: Callable[[Task], Any], count: int | None = None) -> None:
        self.count = count or available_cores()
        self._function = function
        self._idle: list[ProcessPoolExecutor] = []  # a pool each, so that a crash points to one task
        self._busy: dict[Future[Any], tuple[Task, ProcessPoolExecutor]] = {}
        self._lifeline, self._held_end = _CONTEXT.Pipe(duplex=False)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._held_end.close()
        for pool in [*self._idle, *(pool for _, pool in self._busy.values())]:
            pool.shutdown(cancel_futures=True)
        self._lifeline.close()

    @property
    def busy(self) -> int:
        return len(self._busy)

    @property
    def started(self) -> int:
        return len(self._busy) + len(self._idle)

    def submit(self, task: Task) -> None:
        pool = self._idle.pop() if self._idle else ProcessPoolExecutor(1, _CONTEXT, _start, (self._lifeline,))
        try:
            self._busy[pool.submit(self._function, task)] = task, pool
        except BrokenProcessPool:  # it was killed while idle
            self.submit(task)

    def collect(self, timeout: float | None) -> list[tuple[Task, Any]]:
        """Finished tasks with their results, or with None where the process died."""
        finished = []
        for future in wait(self._busy, timeout, FIRST_COMPLETED).done:
            task, pool = self._busy.pop(future)
            self._idle.append(pool)
            try:
                finished.append((task, future.result()))
            except BrokenProcessPool:
                finished.append((task, None))
        return finished

    def map(self, tasks: Iterable[Task]) -> Iterator[Any]:
        """The results in the order of the tasks, with few of either in memory."""
        order: deque[Task] = deque()
        results: dict[int, Any] = {}

        def take_finished() -> Iterator[Any]:
            while order and id(order[0]) in results:
                yield results.pop(id(order.popleft()))

        for task in tasks:
            if self.busy == self.count:
                results |= {id(done): result for done, result in self.collect(None)}
            self.submit(task)
            order.append(task)
            yield from take_finished()
        while order:
            results |= {id(done): result for done, result in self.collect(None)}
            yield from take_finished()


def _start(lifeline: Connection) -> None:
    use_one_core()
    collect_garbage_seldom()
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def leave_with_parent() -> None:
        lifeline.poll(None)
        os._exit(0)

    threading.Thread(target=leave_with_parent, daemon=True).start()
