from datetime import UTC, datetime, time, timedelta

import pytest

from monitor.crawl import crawl
from monitor.sources import Services
from tests.standin.clock import SkippingClock


class Crawler:
    """Crawls the stand-in into a real ledger, on the stand-in's day and without waiting."""

    def __init__(self, workspace, standin):
        self.workspace, self.standin, self.ledger = workspace, standin, workspace.ledger
        self.time = SkippingClock()
        self.configure()

    def configure(self, watches='[watch.roots]\nquery = "root"', **options):
        self.workspace.settings_file.write_text(self.standin.settings_toml(**options) + watches + "\n")

    def services(self):
        return Services(self.workspace.settings, self.time.clock)

    def wait(self, days):
        self.standin.today += timedelta(days)

    def ago(self, days):
        return self.standin.today - timedelta(days)

    def run(self, since=None, clock_error=0):
        now = datetime.combine(self.standin.today + timedelta(clock_error), time(6), UTC)
        with self.services() as services:
            return crawl(self.workspace, since=since, now=now, services=services)

    def taken(self, watch="roots", condition="1"):
        sql = f"""SELECT coalesce(p.pmid, p.id) FROM verdicts JOIN papers AS p ON p.id = paper
                  WHERE watch = ? AND state != 'deleted' AND {condition}"""
        return {int(name) if name.isdigit() else name for name in self.ledger.db.column(sql, [watch])}

    def news(self, watch="roots"):
        return self.taken(watch, "mailable")

    def paper(self, identifier):
        return self.ledger.papers.get(self.ledger.papers.find(str(identifier)))


@pytest.fixture
def crawler(workspace, standin):
    return Crawler(workspace, standin)
