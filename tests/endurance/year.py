"""A seeded year of daily updates, with faults and outages. Nothing may be lost, or indexed or mailed twice.

python -m tests.endurance.year --elasticsearch http://127.0.0.1:9200
"""

import argparse
import random
import re
import sys
import tempfile
from collections import Counter
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from itertools import count
from pathlib import Path
from zoneinfo import ZoneInfo

from monitor.sources import Services
from monitor.update import update
from tests.endurance import rig
from tests.fixtures.smtp import MailServer
from tests.standin import Preprint, StandIn
from tests.standin.clock import SkippingClock

ZONE = ZoneInfo("Europe/Berlin")  # half past two does not exist on one night, and comes twice on another
OUTAGES = ("eutils", "bucket", "europepmc", "bulk", "index", "mail", "litwatch", "clock ahead", "clock behind")


class Year:
    def __init__(self, workspace, standin, smtp, relay, seed):
        self.workspace, self.standin, self.smtp, self.relay = workspace, standin, smtp, relay
        self.random = random.Random(seed)
        self.numbers = count(1)
        self.time = SkippingClock()
        self.tally = Counter()
        self.subjects = {}  # mark -> what its title is about
        self.retracted, self.deleted = set(), set()
        self.planned = []  # (day, event)
        self.told = Counter()
        self._read = 0

    def live(self, days):
        self.standin.fault_rate = 1 / 7
        outages = self._plan_outages(days)
        for day in range(days):
            self._publish()
            self._change()
            self._update({name for name, during in outages if day in during})
            self.standin.today += timedelta(1)
        # What is retried monthly needs its turn, even if a clock that ran ahead put it off.
        self.standin.fault_rate = 0
        self.standin.today += timedelta(75)
        self._update(set())

    def problems(self):
        yield from self._index_problems()
        due = {
            (reader, kind, mark)
            for reader, subjects in rig.READERS.items()
            for mark, subject in self.subjects.items()
            for kind in ("paper", "retraction")
            if any(word in subject for word in subjects) and (kind == "paper" or mark in self.retracted)
        }
        yield from (f"never mailed: {what}" for what in due - self.told.keys() if what[2] not in self.deleted)
        yield from (f"mailed {times} times: {what}" for what, times in self.told.items() if times > (what in due))

    def _index_problems(self):
        expected = {_mark(p.title): (p.title, [], []) for p in self.standin.preprints.values()}
        for article in self.standin.articles.values():
            if self.subjects.get(mark := _mark(article.title), "other") != "other":
                expected[mark] = (article.title, article.body, ["retracted"] * (mark in self.retracted))
        entries = rig.indexed(self.workspace)
        found = {_mark(e.paper.title): (e.paper.title, [p.text for p in e.paper.body], e.paper.flags) for e in entries}
        self.tally["papers in the index"] = len(entries)
        if not len(entries) == len(found) == self.workspace.index.count():
            yield f"{self.workspace.index.count()} papers are indexed for {len(found)} works"
        for mark in expected.keys() | found.keys():
            if expected.get(mark) != found.get(mark):
                yield f"{mark} should be indexed as {expected.get(mark)}, but is {found.get(mark)}"
        yield from (f"{entry.paper.id} was not analysed" for entry in entries if not entry.document)

    def _plan_outages(self, days):
        starts = [(name, self.random.randrange(days)) for name in OUTAGES for _ in range(1 + days // 100)]
        return [(name, range(start, start + self.random.randint(1, min(5, days // 4)))) for name, start in starts]

    def _publish(self):
        chance, today = self.random.random, self.standin.today
        for _ in range(self.random.randint(0, 7)):
            number, subject = next(self.numbers), self.random.choice(["root", "leaf", "root and leaf", "other"])
            article = rig.made_up(number, subject, created=today - timedelta(self.random.choice([0, 0, 1, 2])))
            if chance() < 0.05:
                article.entered = today - timedelta(800)
            if chance() < 0.3:
                article.pmcid, article.body = f"PMC{number}", rig.BODY * (chance() < 0.6)
            self.subjects[f"MU{number}"] = subject
            self.standin.add(article)
        if chance() < 0.3:
            journal = rig.made_up(next(self.numbers), "root")
            preprint = Preprint(journal.pmid, f"{journal.title} (preprint)", journal.abstract, created=today)
            self.subjects[_mark(journal.title)] = "root"
            self.standin.add_preprint(preprint)
            self.tally["preprints"] += 1
            if chance() < 0.5:
                self._later(10, lambda: self.standin.add_preprint(replace(preprint, published_as=journal.pmid)))
                self._later(40, lambda: self.standin.add(journal))

    def _later(self, days, event):
        self.planned.append((self.standin.today + timedelta(days), event))

    def _change(self):
        standin = self.standin
        for event in [event for day, event in self.planned if day == standin.today]:
            event()
        for event in self.random.choices(["revisions", "late bodies", "deletions", "retractions"], [2, 1, 1, 1], k=2):
            candidates = [
                article
                for article in standin.articles.values()
                if (mark := _mark(article.title)) in self.subjects
                and mark not in self.retracted
                and article.pmid not in standin.preprints
                and (event != "late bodies" or not article.body)
                and (event != "retractions" or self._everyone_has(mark))
            ]
            if not candidates:
                continue
            article = self.random.choice(candidates)
            self.tally[event] += 1
            if event == "revisions":
                standin.revise(article.pmid, title=f"{article.title}, revised")
            elif event == "late bodies":  # PubMed's record shows no sign of it
                standin.revise(article.pmid, pmcid=f"PMC{article.pmid}", body=rig.BODY, revised=article.revised)
            elif event == "deletions":
                standin.delete(article.pmid)
                self.deleted.add(_mark(article.title))
            else:
                standin.retract(article.pmid, next(self.numbers))
                self.retracted.add(_mark(article.title))

    def _everyone_has(self, mark):
        readers = [reader for reader, words in rig.READERS.items() if any(w in self.subjects[mark] for w in words)]
        return readers and all((reader, "paper", mark) in self.told for reader in readers)

    def _update(self, outages):
        self.tally.update(f"days of outage: {name}" for name in outages)
        if "litwatch" in outages:
            return
        self.standin.down, self.relay.down = outages, "index" in outages
        (self.smtp.stop if "mail" in outages else self.smtp.start)()
        error = timedelta(40) * (("clock ahead" in outages) - ("clock behind" in outages))
        now = datetime.combine(self.standin.today + error, time(2, 30), ZONE)
        with Services(self.workspace.settings, self.time.clock) as services:
            report = update(self.workspace, now=now, services=services)
        self.tally["updates" if report.ok else "failed updates"] += 1
        self.told += rig.told(self.smtp.messages[self._read :])
        self._read = len(self.smtp.messages)


def _mark(title):
    return re.match(r"\w+", title)[0]


def simulate(folder, elasticsearch_url, days, seed):
    """Returns what went wrong, and what happened."""
    with (
        StandIn(seed) as standin,
        MailServer() as smtp,
        rig.relayed_index(elasticsearch_url) as (relay, index_settings),
        rig.models_kept_loaded(),
    ):
        standin.today = date(2027, 3, 22)
        year = Year(rig.open_workspace(folder, standin, smtp, index_settings), standin, smtp, relay, seed)
        year.live(days)
        problems = sorted(year.problems())
        year.tally.update(requests=len(standin.requests), faults=standin.faults_served, mails=len(smtp.messages))
        return problems, year.tally


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--elasticsearch", required=True)
    parser.add_argument("--days", type=int, default=365)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        problems, tally = simulate(Path(folder), options.elasticsearch, options.days, options.seed)
    print(*(f"{number:6,} {what}" for what, number in sorted(tally.items())), *problems, sep="\n")
    print(f"{len(problems)} problems")
    sys.exit(bool(problems))


if __name__ == "__main__":
    main()
