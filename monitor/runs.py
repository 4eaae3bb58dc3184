"""What the last crawl did, and when the next is due. Both outlive a restart."""

from datetime import datetime, timedelta

from msgspec import Struct

from monitor.ledger import Ledger
from monitor.settings import Settings

FIRST_RETRY = timedelta(minutes=2)
LONGEST_RETRY = timedelta(hours=1)


class WatchRun(Struct):
    found: int
    new: int
    error: str | None = None
    failing_since: datetime | None = None
    last_success: datetime | None = None
    warnings: list[str] = []


class Run(Struct):
    started: datetime
    watches: dict[str, WatchRun]
    queries: dict[str, str]
    failed_extras: dict[str, str] = {}
    failures_in_a_row: int = 0

    @property
    def ok(self) -> bool:
        return not self.failing

    @property
    def failing(self) -> dict[str, tuple[datetime, str]]:
        return {name: (run.failing_since or self.started, run.error) for name, run in self.watches.items() if run.error}


def last_run(ledger: Ledger) -> Run | None:
    return ledger.state.get("run/last", Run)


def save_run(ledger: Ledger, run: Run) -> None:
    """Carries on from the run before: since when each watch has failed, and when it last did not."""
    last = last_run(ledger) or Run(run.started, {}, {})
    for name, watch in run.watches.items():
        before = last.watches.get(name) or WatchRun(0, 0)
        watch.failing_since = (before.failing_since or run.started) if watch.error else None
        watch.last_success = before.last_success if watch.error else run.started
    run.failures_in_a_row = 0 if run.ok else last.failures_in_a_row + 1
    ledger.state.set("run/last", run)


def queries_of(settings: Settings) -> dict[str, str]:
    return {name: watch.query for name, watch in settings.watches.items()}


def next_run(settings: Settings, last: Run | None, now: datetime) -> datetime:
    if last is None or last.started > now or not queries_of(settings).items() <= last.queries.items():
        return now  # the first run, a clock that was set back, or a new query
    schedule = settings.schedule
    if schedule.interval < timedelta(days=1):
        due = last.started + schedule.interval
    else:
        # Counted in local days, so that a clock change neither skips a run nor repeats one.
        day = (last.started + schedule.interval - timedelta(days=1)).astimezone().date()
        times = (datetime.combine(day + timedelta(days=n), schedule.time_of_day).astimezone() for n in (0, 1))
        due = next(moment for moment in times if moment > last.started)
    if not last.ok:
        due = min(due, last.started + min(FIRST_RETRY * 2 ** min(last.failures_in_a_row - 1, 10), LONGEST_RETRY))
    return max(due, now)
