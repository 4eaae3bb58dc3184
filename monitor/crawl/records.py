"""Stores what a search found, and remembers what it still owes."""

from collections.abc import Iterable, Sequence

from monitor.crawl.run import Run
from monitor.ledger.database import IN_LIST, as_json
from monitor.ledger.store import Stored
from monitor.sources import Fetched
from pipelines.paper import Deletion, Paper, Unreadable

RECHECK_DAYS = 7


def store_fetched(run: Run, papers: list[Paper], watch: str | None = None) -> Stored:
    """Stores PubMed records: as news for a watch, or as revisions."""
    db, pmids = run.ledger.db, [paper.pmid for paper in papers if paper.pmid]
    with db.transaction():
        stored = run.ledger.store(papers, [watch] if watch else None, source="PubMed", mail=bool(watch), now=run.now)
        firsts = dict(db.execute(f"SELECT pmid, first_day FROM fetched WHERE pmid {IN_LIST}", [as_json(pmids)]))
        rows = [(pmid, firsts.get(pmid, run.day)) for pmid in pmids]
        db.execute_many(
            "REPLACE INTO fetched (pmid, first_day, last_day, due) VALUES (?, ?, ?, ?)",
            [(pmid, first, run.day, run.next_look(first, RECHECK_DAYS)) for pmid, first in rows],
        )
        want_full_text(run, zip(stored.ids, papers, strict=True))
    run.fetched.update(pmids)
    return stored


def want_full_text(run: Run, papers: Iterable[tuple[str, Paper]]) -> None:
    run.ledger.db.execute_many(
        """INSERT OR IGNORE INTO full_texts (paper, pmcid, first_day, due)
           SELECT id, ?2, ?3, ?3 FROM papers WHERE id = ?1 AND NOT has_body""",
        [(paper_id, paper.pmcid, run.day) for paper_id, paper in papers if paper.pmcid],
    )


def store_deletions(run: Run, pmids: Sequence[str]) -> None:
    with run.ledger.db.transaction():
        run.report.deleted += run.ledger.store(map(Deletion, pmids), None, source="PubMed", now=run.now).deleted
        run.ledger.db.execute(f"DELETE FROM fetched WHERE pmid {IN_LIST}", [as_json(pmids)])
        run.ledger.db.execute(f"DELETE FROM awaited WHERE id {IN_LIST}", [as_json(pmids)])


def count_news(run: Run, watch: str) -> int:
    return run.ledger.db.value("SELECT count(*) FROM verdicts WHERE watch = ? AND mailable", [watch])


class Awaited:
    """A hit without a usable record is kept here, so that it is neither lost nor holds back its cursor."""

    def __init__(self, run: Run, source: str, watch: str) -> None:
        self._run = run
        self._source = source
        self._key = [source, watch]

    def due(self) -> list[str]:
        """After its first day a record is asked for daily, until it comes or is deleted."""
        return self._ids("last_day != ?3")

    def overdue(self) -> set[str]:
        return set(self._ids("first_day < ?3"))

    def missed_today(self) -> list[str]:
        return self._ids("first_day = ?3 AND id NOT IN (SELECT id FROM unreadable)")

    def arrived(self, ids: Iterable[str | None]) -> None:
        sql = f"DELETE FROM awaited WHERE source = ? AND watch = ? AND id {IN_LIST}"
        self._run.ledger.db.execute(sql, [*self._key, as_json(list(ids))])

    def add(self, batch: Fetched) -> None:
        """Keeps what the batch lacks. From its second day such a paper is shown among the failed ones."""
        run, db = self._run, self._run.ledger.db
        overdue = self.overdue().intersection(batch.missing)
        undelivered = [Unreadable(uid, "a search lists it, but its record is not delivered") for uid in overdue]
        with db.transaction():
            run.ledger.store([*batch.unreadable, *undelivered], None, source=self._source, now=run.now)
            db.execute_many(
                "INSERT INTO awaited VALUES (?1, ?2, ?3, ?4, ?4) ON CONFLICT DO UPDATE SET last_day = ?4",
                [(*self._key, uid, run.day) for uid in [*batch.missing, *(record.id for record in batch.unreadable)]],
            )

    def _ids(self, condition: str) -> list[str]:
        """In the condition, ?3 is today."""
        sql = f"SELECT id FROM awaited WHERE source = ?1 AND watch = ?2 AND {condition} ORDER BY id"
        return self._run.ledger.db.column(sql, [*self._key, self._run.day])
