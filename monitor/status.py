"""The state of a workspace at a glance."""

from datetime import datetime

from msgspec import Struct

from monitor import clock
from monitor.logs import redact
from monitor.mail.outbox import MailStatus, Outbox
from monitor.runs import WatchRun, last_run, next_run
from monitor.workspace import Workspace
from pipelines.errors import ServiceError


class WatchStatus(Struct):
    papers: int
    bands: dict[str, int]
    accepted: int  # marked relevant, or in `accept` and not decided
    waiting: int  # for a person: undecided, and neither accepted nor discarded
    decisions: dict[str, int]
    model: int | None
    last_crawl: WatchRun | None


class Status(Struct):
    workspace: str
    papers: int
    indexed: int | None  # None while the index is down
    failed: int  # papers that the pipeline failed on, and records that could not be read
    analysed: int
    discarded: int
    waiting: int  # for analysis
    deleted: int
    index: str
    index_error: str | None
    last_crawl: datetime | None
    next_crawl: datetime
    failed_extras: dict[str, str]
    failures: list[tuple[str, str]]  # the first few, with their reasons
    mail: MailStatus
    watches: dict[str, WatchStatus]

    def lines(self) -> list[str]:
        indexed = self.index_error if self.indexed is None else f"{self.indexed:,} papers"
        lines = [
            f"Workspace  {self.workspace}",
            f"Papers     {self.papers:,}: {self.analysed:,} analysed, {self.discarded:,} discarded, "
            f"{self.waiting:,} waiting, {self.failed:,} failed; {self.deleted:,} deleted",
            f"Index      {self.index}: {indexed}",
            f"Crawl      last: {_local(self.last_crawl)}; next: {_local(self.next_crawl)} (by `litwatch run`)",
            f"Mail       {self.mail.sent:,} sent, {self.mail.waiting:,} waiting {self.mail.error or ''}".rstrip(),
        ]
        if self.watches:
            width = max(map(len, [*self.watches, "Watch"]))
            lines += ["", f"{'Watch':{width}}   papers  accepted  to review  decided  model  last crawl"]
            for name, watch in self.watches.items():
                run = watch.last_crawl
                crawl = "never" if run is None else f"FAILED: {run.error}" if run.error else f"{run.new:,} new"
                lines.append(
                    f"{name:{width}} {watch.papers:8,} {watch.accepted:9,} {watch.waiting:10,} "
                    f"{sum(watch.decisions.values()):8,}  {watch.model or 'none':5}  {crawl}"
                )
        problems = [*self.failed_extras.items(), *self.failures[:5]]
        return lines + [""] * bool(problems) + [f"Failed: {name}: {reason}" for name, reason in problems]


def status(workspace: Workspace) -> Status:
    ledger, settings = workspace.ledger, workspace.settings
    counts, run = ledger.papers.counts(), last_run(ledger)
    try:
        indexed, index_error = workspace.index.count(), None
    except ServiceError as error:
        indexed, index_error = None, redact(str(error))
    return Status(
        workspace=str(workspace.home),
        papers=sum(counts.values()) - counts.get("deleted", 0),
        indexed=indexed,
        failed=counts.get("failed", 0) + ledger.papers.count_unreadable(),
        analysed=counts.get("analysed", 0),
        discarded=counts.get("discarded", 0),
        waiting=counts.get("waiting", 0),
        deleted=counts.get("deleted", 0),
        index=settings.index.url or "embedded",
        index_error=index_error,
        last_crawl=run.started if run else None,
        next_crawl=next_run(settings, run, clock.now()),
        failed_extras=run.failed_extras if run else {},
        failures=ledger.papers.failures(50),
        mail=Outbox(ledger.db).status(),
        watches={name: _watch(workspace, name, run.watches.get(name) if run else None) for name in settings.watches},
    )


def _watch(workspace: Workspace, name: str, run: WatchRun | None) -> WatchStatus:
    verdicts, decisions = workspace.ledger.verdicts, workspace.ledger.decisions.counts(name)
    bands, undecided = verdicts.counts(name), verdicts.counts(name, undecided=True)
    return WatchStatus(
        papers=sum(bands.values()),
        bands={band: count for band, count in bands.items() if band},
        accepted=decisions.get("relevant", 0) + undecided.get("accept", 0),
        waiting=sum(count for band, count in undecided.items() if band in ("likely", "unlikely", "review")),
        decisions={str(label): count for label, count in decisions.items()},
        model=verdicts.model_in_use(name),
        last_crawl=run,
    )


def _local(moment: datetime | None) -> str:
    return f"{moment.astimezone():%Y-%m-%d %H:%M}" if moment else "never"
