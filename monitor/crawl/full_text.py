"""Full texts from PMC: for papers that the watches took, and as a source of its own."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from sqlite3 import Row

from msgspec.structs import replace

from monitor.crawl.cursor import Cursor
from monitor.crawl.records import Awaited
from monitor.crawl.run import Run
from monitor.ledger.database import IN_LIST, as_json
from monitor.progress import progress_bar
from monitor.sources import Fetched, Services
from monitor.sources.eutils import PMC_BATCH
from monitor.sources.service import EXTRA, PROBE, Patience
from pipelines.errors import ServiceError
from pipelines.paper import Paper

_CONNECTIONS = 8
_BUCKET_FAILURES = 3  # in one run, after which the rest is asked of E-utilities
_RETRIES_PER_RUN = 500
_NEWS_YEARS = 2  # PMC also releases journals' back issues
_NO_ANSWER = "PMC did not answer"
_OPEN = "(open_access[Filter] OR author_manuscript[Filter])"

_WANTED = f"""SELECT f.pmcid, f.paper, p.pmid, f.first_day, f.failed_on
              FROM full_texts AS f JOIN papers AS p ON p.id = f.paper
              WHERE p.state != 'deleted' AND NOT p.has_body AND EXISTS
              (SELECT 1 FROM verdicts WHERE paper = f.paper AND watch {IN_LIST})"""


def full_texts(run: Run) -> None:
    """All of the new papers' bodies, and a bounded number of those that were asked for in vain before."""
    db = run.ledger.db
    readers = as_json([name for name, watch in run.watches.items() if watch.full_text])
    fresh = db.execute(f"{_WANTED} AND f.first_day = f.due", [readers]).fetchall()
    sql = f"{_WANTED} AND f.first_day != f.due AND f.due <= ? ORDER BY f.due LIMIT ?"
    wanted = {row["pmcid"]: row for row in [*fresh, *db.execute(sql, [readers, run.day, _RETRIES_PER_RUN])]}
    patience = PROBE if all(row["failed_on"] == run.day for row in wanted.values()) else EXTRA
    try:
        for batch in _articles(run.services, list(wanted), "Reading full texts", patience):
            with db.transaction():
                for pmcid, outcome in _outcomes(batch).items():
                    _record(run, wanted.pop(pmcid), outcome)
    except ServiceError:
        db.execute(
            f"UPDATE full_texts SET failed_on = ?, outcome = ? WHERE pmcid {IN_LIST}",
            [run.day, _NO_ANSWER, as_json(list(wanted))],
        )
        raise


def _outcomes(batch: Fetched) -> dict[str | None, Paper | str]:
    """By PMCID: the article with its body, or why there is none."""
    outcomes: dict[str | None, Paper | str] = {}
    for pmcid in batch.missing:
        outcomes[pmcid] = _NO_ANSWER if pmcid in batch.failed else "PMC does not have it yet"
    for record in batch.unreadable:
        outcomes[record.id] = f"PMC's copy cannot be read: {record.reason}"
    for paper in batch.papers:
        outcomes[paper.pmcid] = paper if paper.body else "abstract only: PMC does not open its body"
    return outcomes


def _record(run: Run, wanted: Row, outcome: Paper | str) -> None:
    if isinstance(outcome, Paper):
        run.ledger.db.execute("DELETE FROM full_texts WHERE paper = ?", [wanted["paper"]])
        run.ledger.store([replace(outcome, pmid=wanted["pmid"])], None, source="PMC", now=run.now)
        run.report.full_texts += 1
    else:
        sql = "UPDATE full_texts SET due = ?, outcome = ? WHERE paper = ?"
        run.ledger.db.execute(sql, [run.next_look(wanted["first_day"], 1), outcome, wanted["paper"]])


def pmc_papers(run: Run, watch: str) -> None:
    """Articles newly released in PMC that match the watch's query anywhere in their text."""
    query, eutils = run.watches[watch].query, run.services.eutils.as_extra()
    cursor = Cursor(run, f"pmc/{watch}", query, run.since)
    for last_day, hits in eutils.slices(f"({query}) AND {_OPEN}", "pmcrdat", *cursor.days, db="pmc"):
        run.report.watches[watch].found += hits.count
        _take(run, watch, [f"PMC{number}" for number in hits.pmids])
        cursor.advance(last_day, eutils.today)
    awaited = Awaited(run, "PMC", watch)
    _take(run, watch, awaited.missed_today() + awaited.due())


def _take(run: Run, watch: str, pmcids: Sequence[str]) -> None:
    ledger, awaited = run.ledger, Awaited(run, "PMC", watch)
    sql = f"""SELECT substr(alias, 7) FROM aliases AS a JOIN verdicts AS v ON v.paper = a.paper AND v.watch = ?
              WHERE alias {IN_LIST}"""
    taken = set(ledger.db.column(sql, [watch, as_json([f"pmcid:{pmcid}" for pmcid in pmcids])]))
    awaited.arrived(taken)
    oldest = str(run.today.year - _NEWS_YEARS)
    for batch in _articles(run.services, [pmcid for pmcid in pmcids if pmcid not in taken], f"Searching PMC, {watch}"):
        with ledger.db.transaction():
            for paper in batch.papers:
                ledger.store([paper], [watch], source="PMC", mail=(paper.published or oldest) >= oldest, now=run.now)
            awaited.add(batch)
            awaited.arrived(paper.pmcid for paper in batch.papers)
            ledger.db.execute_many(  # due at once, so that PubMed's fuller record follows
                "INSERT OR IGNORE INTO fetched (pmid, first_day, last_day, due) VALUES (?1, ?2, '', ?2)",
                [(paper.pmid, run.day) for paper in batch.papers if paper.pmid],
            )


def _articles(
    services: Services, pmcids: Sequence[str], description: str, patience: Patience = EXTRA
) -> Iterator[Fetched]:
    """From the bucket, and from E-utilities whatever the bucket lacks or fails on."""
    failures: list[ServiceError] = []

    def from_bucket(pmcid: str) -> Paper | None:
        try:
            article = services.bucket.article(pmcid, patience) if len(failures) < _BUCKET_FAILURES else None
        except ServiceError as error:
            failures.append(error)
            return None
        return replace(article, pmcid=pmcid) if article and article.body else None

    left = []
    with progress_bar(description, len(pmcids)) as bar, ThreadPoolExecutor(_CONNECTIONS) as pool:
        for start in range(0, len(pmcids), 2 * PMC_BATCH):
            part = pmcids[start : start + 2 * PMC_BATCH]
            articles = dict(zip(part, pool.map(from_bucket, part), strict=True))
            left += [pmcid for pmcid, article in articles.items() if not article]
            batch = Fetched(papers=[article for article in articles.values() if article])
            bar.update(batch.size)
            yield batch
        for batch in services.eutils.as_extra(patience).fetch_pmc(left):
            bar.update(batch.size)
            yield batch
