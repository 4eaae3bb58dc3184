"""`litwatch run`: serves the pages, and in the background crawls, analyses, retrains and mails."""

import logging
import os
import signal
import socket
import sqlite3
import time
from collections.abc import Callable
from datetime import UTC

import uvicorn
from apscheduler.executors.pool import ThreadPoolExecutor
from apscheduler.schedulers.background import BackgroundScheduler

from monitor import clock, shutdown
from monitor.jobs import Jobs
from monitor.learning.schedule import retrain_if_due
from monitor.planning import find_models
from monitor.processing import process
from monitor.runs import last_run, next_run
from monitor.update import send_mail, update
from monitor.web.app import create_app
from monitor.workspace import Workspace
from pipelines.errors import LitwatchError, SettingsError

log = logging.getLogger(__name__)

OUTDATED_PER_TURN = 5000  # so that a long reanalysis leaves room for the crawl
PAUSE_AFTER_FAILURE = 60  # seconds
MAIL_GRACE = 20  # seconds


def run_daemon(workspace: Workspace) -> None:
    """Ends the process on SIGTERM or Ctrl-C."""
    web = workspace.settings.web
    with workspace.without_other_daemon():
        app = create_app(workspace, Jobs(), host=web.host)
        listener = listen(web.host, web.port)
        log.info("Workspace %s. The pages are at %s/", workspace.home, web.url)
        scheduler = _schedule(workspace)
        config = uvicorn.Config(
            app, log_config=None, access_log=False, server_header=False, timeout_graceful_shutdown=3
        )
        for stop in (signal.SIGINT, signal.SIGTERM):  # uvicorn raises the signal again once it has ended
            signal.signal(stop, lambda *_: shutdown.stopping.set())
        scheduler.start()
        uvicorn.Server(config).run([listener])
        shutdown.stopping.set()
        scheduler.shutdown(wait=False)
        shutdown.uninterrupted.acquire(timeout=MAIL_GRACE)
        log.info("Stopped. Unfinished work goes on at the next start.")
        shutdown.leave()


def listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else error
        raise SettingsError(f"Cannot listen on {host} port {port}: {reason}. Try `--port {port + 1}`.") from error
    # asyncio sets this only on sockets of its own, and without it each answer on a kept connection waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _schedule(workspace: Workspace) -> BackgroundScheduler:
    # Each duty asks the ledger whether it is due, so a late start, a restart or a clock change loses none.
    scheduler = BackgroundScheduler(
        executors={"default": ThreadPoolExecutor(1)},
        job_defaults={"coalesce": True, "misfire_grace_time": None},
        timezone=UTC,
    )
    for duty, seconds in ((_crawl, 10), (_work_off_queues, 3), (retrain_if_due, 60), (_mail, 180)):
        scheduler.add_job(_guarded(duty, workspace), "interval", seconds=seconds, next_run_time=clock.now())
    return scheduler


def _guarded(duty: Callable[[Workspace], object], workspace: Workspace) -> Callable[[], None]:
    resume_at = 0.0

    def run() -> None:
        nonlocal resume_at
        if time.monotonic() < resume_at:
            return
        try:
            duty(workspace)
        except shutdown.Stopped:
            pass
        except Exception as error:
            foreseen = isinstance(error, LitwatchError | OSError | sqlite3.OperationalError)
            log.error("%s Trying again in a minute.", error, exc_info=not foreseen)
            resume_at = time.monotonic() + PAUSE_AFTER_FAILURE

    return run


def _crawl(workspace: Workspace) -> None:
    now = clock.now()
    if next_run(workspace.settings, last_run(workspace.ledger), now) > now:
        return
    report = update(workspace)
    for line in report.lines():
        log.log(logging.INFO if report.ok else logging.WARNING, "%s", line)
    due = next_run(workspace.settings, report.run, clock.now()).astimezone()
    log.info("%s at %s.", "Next crawl" if report.ok else "The pages stay up. Trying again", f"{due:%Y-%m-%d %H:%M}")


def _work_off_queues(workspace: Workspace) -> None:
    ledger = workspace.ledger
    if not ledger.to_analyse:
        ledger.queue_outdated(find_models(workspace).version, OUTDATED_PER_TURN)
    if ledger.to_analyse or ledger.to_index or workspace.index.identity() is None:
        processed = process(workspace, outdated=0)
        if processed.index_error:
            raise LitwatchError(processed.index_error)
        if processed.analysed or processed.failed:
            log.info("%s", *processed.lines())


def _mail(workspace: Workspace) -> None:
    report = send_mail(workspace, clock.now())
    if report.sent or report.error:
        log.info("Mail: %s sent, %s waiting. %s", report.sent, report.waiting, report.error or "")
