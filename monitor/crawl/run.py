"""What the steps of one crawl share, and what they report."""

from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta

from msgspec import Struct

from monitor.ledger import Ledger
from monitor.settings import Watch
from monitor.sources import Services


class WatchReport(Struct):
    found: int = 0
    new: int = 0
    error: str | None = None
    warnings: list[str] = []


class CrawlReport(Struct):
    watches: dict[str, WatchReport] = {}
    failed_extras: dict[str, str] = {}
    full_texts: int = 0
    revised: int = 0
    deleted: int = 0

    @property
    def ok(self) -> bool:
        """Whether every watch's papers were fetched."""
        return not any(watch.error for watch in self.watches.values())


@dataclass
class Run:
    ledger: Ledger
    services: Services
    watches: dict[str, Watch]
    now: datetime
    since: date | None = None
    report: CrawlReport = field(default_factory=CrawlReport)
    fetched: set[str] = field(default_factory=set)  # PMIDs, so that no step asks for one again

    @property
    def today(self) -> date:
        return self.now.astimezone(UTC).date()

    @property
    def day(self) -> str:
        return self.today.isoformat()

    def working_queries(self) -> dict[str, str]:
        """The queries that PubMed has answered in this run, by watch."""
        return {name: w.query for name, w in self.watches.items() if w.query and not self.report.watches[name].error}

    def next_look(self, first_day: str, at_least: int) -> str:
        """Ever more rarely, but monthly for the two years in which embargoes end."""
        age = (self.today - date.fromisoformat(first_day)).days
        days = max(at_least, min(age // 2, 30)) if age < 730 else 365
        return (self.today + timedelta(days)).isoformat()
