"""What becomes of the papers that we hold: revisions, retractions, expressions of concern and deletions."""

from collections.abc import Sequence
from datetime import date, timedelta

from monitor.crawl.cursor import Cursor, days_to_search, is_due, mark_done
from monitor.crawl.records import store_deletions, store_fetched
from monitor.crawl.run import Run
from monitor.ledger.database import IN_LIST, as_json

_FLAGGED = 'hasretractionin OR hasexpressionofconcernin OR "retracted publication"[pt]'
_RECHECKS_PER_RUN = 2000
_MISSES_UNTIL_DELETED = 5
_DELETIONS_PER_RUN = 200
_OLDEST = date(1900, 1, 1)


def revisions(run: Run) -> None:
    """One search by revision date, for what the watches match and for whatever was flagged in all of PubMed."""
    eutils = run.services.eutils.as_extra()
    cursor = Cursor(run, "revisions", _FLAGGED)
    if cursor.is_new or not run.ledger.db.value("SELECT 1 FROM papers WHERE pmid IS NOT NULL LIMIT 1"):
        cursor.advance(run.today, eutils.today)
        return
    query = " OR ".join([*(f"({query})" for query in run.working_queries().values()), _FLAGGED])
    # The overlap is short, since every hit is fetched again; the rechecks find what it misses.
    first, last = days_to_search(
        cursor.position, run.today, timedelta(1 if cursor.position.through == run.today else 3)
    )
    for last_day, hits in eutils.slices(query, "lr", first, last):
        _refresh(run, _maybe_outdated(run, hits.pmids, first.isoformat()))
        cursor.advance(last_day, eutils.today)


def earlier_flags(run: Run) -> None:
    """Once a week: a paper from a file may have been retracted long before it came, and few files say so."""
    if not is_due(run, "flags", timedelta(days=7)):
        return
    ledger = run.ledger
    if ledger.db.value("SELECT 1 FROM papers WHERE state != 'deleted' AND pmid NOT IN (SELECT pmid FROM fetched)"):
        flagged = set(ledger.db.column("SELECT paper FROM flags"))
        for _, hits in run.services.eutils.as_extra().slices(_FLAGGED, "crdt", _OLDEST, run.today):
            _refresh(run, [pmid for pmid, paper in ledger.papers.by_pmid(hits.pmids).items() if paper not in flagged])
    mark_done(run, "flags")


def rechecks(run: Run) -> None:
    """Finds what the search for revisions cannot: a PMCID added in silence, a paper that no longer matches."""
    db = run.ledger.db
    due = db.column("SELECT pmid FROM fetched WHERE due <= ? ORDER BY due LIMIT ?", [run.day, _RECHECKS_PER_RUN])
    missing = _refresh(run, due)
    tomorrow = (run.today + timedelta(1)).isoformat()
    db.execute(f"UPDATE fetched SET misses = misses + 1, due = ? WHERE pmid {IN_LIST}", [tomorrow, as_json(missing)])
    sql = f"SELECT pmid FROM fetched WHERE pmid {IN_LIST} AND misses >= ? LIMIT ?"
    if gone := db.column(sql, [as_json(missing), _MISSES_UNTIL_DELETED, _DELETIONS_PER_RUN]):
        # A search must agree, or some days of empty replies would bury every paper.
        listed = run.services.eutils.as_extra().search(" OR ".join(f"{pmid}[uid]" for pmid in gone))
        if len(listed.pmids) == listed.count:
            store_deletions(run, [pmid for pmid in gone if pmid not in listed.pmids])


def deletions(run: Run) -> None:
    """Once a day, from NLM's list. A record can come back, so PubMed must also no longer have it."""
    if not is_due(run, "deletions", timedelta(days=1)):
        return
    live = """SELECT pmid FROM papers WHERE pmid IS NOT NULL AND state != 'deleted'
              UNION ALL SELECT id FROM awaited WHERE source = 'PubMed'"""
    if run.ledger.db.value(live):
        listed = set(run.services.bulk.deleted_pmids())
        store_deletions(run, _refresh(run, sorted({pmid for (pmid,) in run.ledger.db.execute(live) if pmid in listed})))
    mark_done(run, "deletions")


def _maybe_outdated(run: Run, pmids: Sequence[str], revised_since: str) -> list[str]:
    """Our copy is surely outdated if it is older than the days searched. If it may be, once a day is enough."""
    held = run.ledger.papers.by_pmid(pmid for pmid in pmids if pmid not in run.fetched)
    sql = f"SELECT pmid FROM fetched WHERE last_day = ? AND pmid {IN_LIST}"
    fetched_today = run.ledger.db.column(sql, [run.day, as_json(list(held))])
    copies = run.ledger.papers.get_many(held[pmid] for pmid in fetched_today)
    current = {
        pmid
        for pmid in fetched_today
        if (copy := copies.get(held[pmid])) and (copy.revised >= revised_since or copy.pmid != pmid)
    }
    return sorted(held.keys() - current)


def _refresh(run: Run, pmids: Sequence[str]) -> list[str]:
    """Fetches the records again, and returns the PMIDs that PubMed does not have."""
    missing = []
    for batch in run.services.eutils.as_extra().fetch(pmids):
        run.report.revised += store_fetched(run, batch.papers).revised
        missing += [pmid for pmid in batch.missing if pmid not in batch.failed]
    return missing
