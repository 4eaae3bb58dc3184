"""The daily job: crawl, analyse, index, mail."""

import logging
from collections.abc import Callable
from datetime import date, datetime
from typing import TYPE_CHECKING

from msgspec import Struct

from monitor import clock, shutdown
from monitor.crawl import crawl
from monitor.lexicons import fetch_for_watches
from monitor.logs import redact
from monitor.mail import MailReport, send_news
from monitor.processing import Processed, process
from monitor.runs import Run, WatchRun, last_run, queries_of, save_run
from monitor.workspace import Workspace
from pipelines.errors import LitwatchError

if TYPE_CHECKING:
    from monitor.sources import Services

log = logging.getLogger(__name__)


class UpdateReport(Struct):
    run: Run
    processed: Processed
    mail: MailReport
    mail_folder: str | None  # where mail is saved for want of a server
    full_texts: int
    revised: int
    deleted: int

    @property
    def ok(self) -> bool:
        return self.run.ok

    def lines(self) -> list[str]:
        lines = []
        for name, watch in self.run.watches.items():
            outcome = f"failed: {watch.error}" if watch.error else f"{watch.found:,} found, {watch.new:,} new."
            lines += [f"{name}: {line}" for line in (outcome, *watch.warnings)]
        if not self.run.queries:
            lines.append("There are no watches. `litwatch init` writes four to start from.")
        if self.full_texts or self.revised or self.deleted:
            lines.append(f"Full texts {self.full_texts:,}, revisions {self.revised:,}, deletions {self.deleted:,}.")
        lines += [f"Will try again later: {name}: {reason}" for name, reason in self.run.failed_extras.items()]
        lines += self.processed.lines()
        sent = f"saved in {self.mail_folder}" if self.mail_folder and self.mail.sent else "sent"
        lines.append(f"Mail: {self.mail.sent} {sent}, {self.mail.waiting} waiting. {self.mail.error or ''}".strip())
        return lines


def update(
    workspace: Workspace,
    since: date | None = None,
    now: datetime | None = None,
    only: str | None = None,
    services: "Services | None" = None,
    before_analysis: Callable[[], object] | None = None,
) -> UpdateReport:
    """Papers that older models read are left for `process`, so that they never hold up the news."""
    with workspace.writing():
        now = now or clock.now()
        queries = queries_of(workspace.settings)
        crawled = crawl(workspace, since=since, now=now, only=only, services=services)
        watches = {
            name: WatchRun(report.found, report.new, report.error and redact(report.error), warnings=report.warnings)
            for name, report in crawled.watches.items()
        }
        run = Run(now, watches, queries, {name: redact(reason) for name, reason in crawled.failed_extras.items()})
        try:
            for line in fetch_for_watches(workspace):
                log.info(line)
        except LitwatchError as error:
            run.failed_extras["lexicons"] = redact(str(error))
        if not only:  # one watch's backlog is not the scheduled crawl
            save_run(workspace.ledger, run)
        if before_analysis:
            before_analysis()
        processed = process(workspace, outdated=0)
        folder = None if workspace.settings.mail.host else str(workspace.mail_folder)
        mail = send_mail(workspace, now)
        return UpdateReport(run, processed, mail, folder, crawled.full_texts, crawled.revised, crawled.deleted)


def send_mail(workspace: Workspace, now: datetime) -> MailReport:
    with workspace.writing(), shutdown.uninterrupted:
        shutdown.check()
        run = last_run(workspace.ledger)
        return send_news(workspace, now=now, failing=run.failing if run else {})
