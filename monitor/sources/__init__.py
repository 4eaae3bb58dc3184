"""Clients of PubMed, PMC and Europe PMC. They know nothing of the ledger."""

from collections.abc import Iterable
from datetime import date
from functools import cache
from pathlib import Path
from typing import Self

from monitor.progress import progress_bar
from monitor.settings import Settings
from monitor.sources.bulk import BulkFiles, save
from monitor.sources.europepmc import EuropePmc
from monitor.sources.eutils import EUtilities, Fetched, api_key
from monitor.sources.pmc import Bucket
from monitor.sources.service import ESSENTIAL, EXTRA, Clock, RateLimiter, Service, new_client
from monitor.sources.windows import Hits, check_query, within
from pipelines.errors import InputError

__all__ = ["Clock", "Fetched", "Hits", "Services", "count_hits", "download", "fetch_papers", "matches_query"]

REAL_TIME = Clock()

# NCBI counts requests by caller, so the crawl and the pages share one limiter.
_shared_limiter = cache(RateLimiter)


class Services:
    """All the clients, for one run."""

    def __init__(self, settings: Settings, clock: Clock = REAL_TIME) -> None:
        self._client = new_client()
        self.limiter = _shared_limiter(settings.pubmed.requests_per_second or (10 if api_key() else 3), clock)

        def service(name: str, base_url: str, limiter: RateLimiter | None = None) -> Service:
            return Service(name, base_url.rstrip("/") + "/", self._client, clock, limiter)

        self.eutils = EUtilities(
            service("PubMed", settings.pubmed.base_url, self.limiter), settings.pubmed.email, ESSENTIAL
        )
        self.bucket = Bucket(service("PMC's cloud service", settings.pmc.bucket_url))
        self.europepmc = EuropePmc(service("Europe PMC", settings.europepmc.base_url, _shared_limiter(5, clock)))
        self.bulk = BulkFiles(service("NLM's file server", settings.bulk.base_url))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._client.close()


def count_hits(settings: Settings, query: str, *, days: tuple[date, date] | None = None) -> Hits:
    """How many records PubMed has for the query, among those created on `days` if given, with the first twenty."""
    check_query(query)
    with Services(settings) as services:
        return services.eutils.as_extra().search(within(query, "crdt", *days) if days else query, limit=20)


def matches_query(settings: Settings, query: str, pmid: str) -> bool:
    return pmid in count_hits(settings, f"({query}) AND {pmid}[uid]").pmids


def fetch_papers(settings: Settings, pmids: Iterable[str]) -> Fetched:
    wanted = list(dict.fromkeys(pmids))
    if strays := [pmid for pmid in wanted if not (pmid.isascii() and pmid.isdecimal())]:
        raise InputError(f"{strays[0]!r} is not a PMID, which is a whole number.")
    fetched = Fetched()
    with progress_bar("Fetching", len(wanted)) as bar, Services(settings) as services:
        for batch in services.eutils.fetch(wanted):
            fetched.papers += batch.papers
            fetched.unreadable += batch.unreadable
            fetched.missing += batch.missing
            bar.update(batch.size)
    return fetched


def download(url: str, path: Path) -> None:
    with new_client() as client:
        save(Service(f"The server of {path.name}", "", client, REAL_TIME), url, path, EXTRA)
