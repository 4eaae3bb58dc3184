"""Long work, done in order in one background thread and polled by id."""

import logging
import queue
import secrets
import sqlite3
import threading
from collections.abc import Callable
from typing import Any, Literal

from msgspec import Struct

from monitor import shutdown
from monitor.clock import stamp
from monitor.logs import redact
from pipelines.errors import LimitError, LitwatchError, NotFoundError

log = logging.getLogger(__name__)

MAX_WAITING = 100
KEPT_FINISHED = 50


class Job(Struct):
    id: str
    title: str
    submitted_at: str
    state: Literal["queued", "running", "done", "failed"] = "queued"
    finished_at: str | None = None
    progress: str | None = None  # for people, while it runs
    result: Any = None
    error: str | None = None


class Jobs:
    def __init__(self) -> None:
        self._jobs: dict[str, Job] = {}
        self._lock = threading.Lock()
        self._waiting: queue.SimpleQueue[tuple[Job, Callable[[], Any]] | None] = queue.SimpleQueue()
        self._closed = False
        self._thread = threading.Thread(target=self._work, name="jobs", daemon=True)
        self._thread.start()

    def submit(self, title: str, function: Callable[[], Any]) -> Job:
        with self._lock:
            if self._waiting.qsize() >= MAX_WAITING:
                raise LimitError(f"{MAX_WAITING} jobs are waiting already, which is the limit. Try again later.")
            for old in [job for job in self._jobs.values() if job.finished_at][:-KEPT_FINISHED]:
                del self._jobs[old.id]
            job = Job(secrets.token_hex(8), title, stamp())
            self._jobs[job.id] = job
            self._waiting.put((job, function))
        return job

    def get(self, job_id: str) -> Job:
        if job := self._jobs.get(job_id):
            return job
        raise NotFoundError(f"No job {job_id!r}. The last {KEPT_FINISHED} are remembered, until litwatch restarts.")

    def recent(self) -> list[Job]:
        """Newest first."""
        with self._lock:
            return list(reversed(self._jobs.values()))

    def close(self, timeout: float = 5) -> None:
        """Starts no further job. One that outlasts `timeout` ends with the process: its writes are safe to repeat."""
        self._closed = True
        self._waiting.put(None)
        self._thread.join(timeout)

    def _work(self) -> None:
        while (waiting := self._waiting.get()) and not self._closed:
            _run(*waiting)


def _run(job: Job, function: Callable[[], Any]) -> None:
    job.state = "running"
    try:
        job.result = function()
    except (LitwatchError, OSError, sqlite3.OperationalError) as error:
        log.warning("%s failed: %s", job.title, error)
        job.error = redact(str(error))
    except shutdown.Stopped:
        job.error = "litwatch was stopped."
    except Exception as error:
        log.exception("%s failed", job.title)
        job.error = f"Unexpected {type(error).__name__}. The details are in litwatch's log."
    job.finished_at = stamp()
    job.state = "done" if job.error is None else "failed"
