"""A watch's new papers in PubMed."""

from collections.abc import Sequence
from datetime import timedelta

from monitor.crawl.cursor import Cursor
from monitor.crawl.records import Awaited, store_fetched
from monitor.crawl.run import Run
from monitor.ledger.database import IN_LIST, as_json
from monitor.progress import progress_bar
from monitor.sources.eutils import EUtilities, Fetched
from monitor.sources.windows import check_query, within
from pipelines.errors import ServiceError

_LOOK_BACK = timedelta(days=60)


def new_papers(run: Run, watch: str) -> None:
    """Searches by creation date, since a paper's entry date can be set back by years."""
    query, report, eutils = run.watches[watch].query, run.report.watches[watch], run.services.eutils
    check_query(query)
    cursor = Cursor(run, f"pubmed/{watch}", query, run.since)
    awaited = Awaited(run, "PubMed", watch)
    owed, overdue = set(awaited.missed_today()), awaited.overdue()
    for last_day, hits in eutils.slices(query, "crdt", *cursor.days):
        report.found += hits.count
        report.warnings += [warning for warning in hits.warnings if warning not in report.warnings]
        owed.difference_update(hits.pmids)
        _take(run, eutils, watch, [pmid for pmid in hits.pmids if pmid not in overdue])
        cursor.advance(last_day, eutils.today)
    _take(run, eutils, watch, sorted(owed))
    if missing := awaited.missed_today():
        raise ServiceError(
            f"PubMed lists {len(missing):,} of the papers but did not deliver them (PMID {', '.join(missing[:5])}"
            f"{', ...' if missing[5:] else ''}). They will be asked for again."
        )


def awaited_papers(run: Run, watch: str) -> None:
    awaited = Awaited(run, "PubMed", watch)
    due = awaited.due()
    awaited.add(Fetched(missing=due))  # today's turn is used even if it ends in an error
    _take(run, run.services.eutils.as_extra(), watch, due)


def late_matches(run: Run, watch: str) -> None:
    """Once a day: papers that reached PubMed's search index weeks late, or match only since MeSH terms were added."""
    query, eutils = run.watches[watch].query, run.services.eutils.as_extra()
    created = Cursor(run, f"pubmed/{watch}", query).position
    cursor = Cursor(run, f"late/{watch}", query)
    if cursor.is_new:
        cursor.advance(run.today, eutils.today)
    elif cursor.position.through != run.today:
        first = max(created.first, min(created.through, run.today) - _LOOK_BACK)
        for _, hits in eutils.slices(query, "crdt", first, cursor.days[1]):
            _take(run, eutils, watch, hits.pmids)
        for last_day, hits in eutils.slices(within(query, "crdt", created.first, cursor.days[1]), "lr", *cursor.days):
            _take(run, eutils, watch, hits.pmids)
            cursor.advance(last_day, eutils.today)


def _take(run: Run, eutils: EUtilities, watch: str, pmids: Sequence[str]) -> None:
    ledger, awaited = run.ledger, Awaited(run, "PubMed", watch)
    held = ledger.papers.by_pmid(ledger.db.column(f"SELECT pmid FROM fetched WHERE pmid {IN_LIST}", [as_json(pmids)]))
    with ledger.db.transaction():
        ledger.claim(held.values(), watch, mail=True, now=run.now)
        awaited.arrived(held)
    wanted = [pmid for pmid in pmids if pmid not in held]
    with progress_bar(f"Fetching {watch}", len(wanted)) as bar:
        for batch in eutils.fetch(wanted):
            store_fetched(run, batch.papers, watch)
            awaited.arrived(paper.pmid for paper in batch.papers)
            awaited.add(batch)
            bar.update(batch.size)
