"""NCBI's E-utilities: searches of PubMed and PMC, and their records by id."""

import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date
from functools import partial
from typing import BinaryIO, Literal, TypeVar

import httpx
from lxml import etree
from msgspec import Struct

from monitor.settings import secret
from monitor.sources import windows
from monitor.sources.service import (
    ESSENTIAL,
    EXTRA,
    PROBE,
    BadReplyError,
    Patience,
    Service,
    UnusableError,
    body_of,
    require_success,
)
from monitor.sources.windows import Hits
from pipelines.errors import InputError, ServiceError
from pipelines.paper import Paper, Record, Unreadable
from pipelines.readers.jats import read_jats
from pipelines.readers.pubmed import read_pubmed

T = TypeVar("T")
Database = Literal["pubmed", "pmc"]

PUBMED_BATCH = 200
PMC_BATCH = 20
_ROUNDS = 3  # times that a record is asked for before it counts as missing

_ERROR = re.compile(rb'<e[A-Z]\w+Result>\s*<ERROR>(.*?)</ERROR>|^\s*\{.*?"(?:error|ERROR)":\s*"([^"]*)"', re.DOTALL)
_OUR_MISTAKE = re.compile(r"is empty|empty term|out of range|cannot be larger|invalid|syntax", re.IGNORECASE)
_WARNINGS = {
    "PhraseNotFound": "PubMed does not know {}.",
    "QuotedPhraseNotFound": "PubMed does not know the phrase {}.",
    "FieldNotFound": "PubMed has no field [{}].",
    "PhraseIgnored": "PubMed ignored {}.",
}


class Fetched(Struct):
    papers: list[Paper] = []
    unreadable: list[Unreadable] = []
    missing: list[str] = []
    failed: list[str] = []  # those of `missing` that were met with an error, and so may well exist

    @property
    def size(self) -> int:
        return len(self.papers) + len(self.unreadable) + len(self.missing)


def api_key() -> str:
    return secret("NCBI_API_KEY") or ""


class EUtilities:
    def __init__(self, service: Service, email: str | None, patience: Patience) -> None:
        self._service = service
        self._email = email
        self._patience = patience

    @property
    def today(self) -> date | None:
        return self._service.today

    def as_extra(self, patience: Patience = EXTRA) -> "EUtilities":
        """The same service and rate limit, for work that must not hold up the run."""
        return EUtilities(self._service, self._email, patience)

    def search(self, term: str, start: int = 0, *, limit: int = windows.CAP, db: Database = "pubmed") -> Hits:
        page = {"retstart": str(start), "retmax": str(min(limit, windows.CAP - start))}
        return self._ask("esearch.fcgi", {"db": db, "term": term, **page}, _read_hits)

    def slices(
        self, query: str, field: str, first: date, last: date, db: Database = "pubmed"
    ) -> Iterator[tuple[date, Hits]]:
        return windows.slices(partial(self.search, db=db), query, field, first, last)

    def fetch(self, pmids: Sequence[str]) -> Iterator[Fetched]:
        """Yield the PubMed records batch by batch."""
        for start in range(0, len(pmids), PUBMED_BATCH):
            yield self._fetch_batch(pmids[start : start + PUBMED_BATCH], self._pubmed_records, lambda paper: paper.pmid)

    def fetch_pmc(self, pmcids: Sequence[str]) -> Iterator[Fetched]:
        for start in range(0, len(pmcids), PMC_BATCH):
            yield self._fetch_batch(pmcids[start : start + PMC_BATCH], self._pmc_records, lambda paper: paper.pmcid)

    def _pubmed_records(self, pmids: Sequence[str]) -> list[Record]:
        form = {"db": "pubmed", "id": ",".join(pmids), "retmode": "xml"}
        return self._ask("efetch.fcgi", form, partial(read_whole, read_pubmed))

    def _pmc_records(self, pmcids: Sequence[str]) -> list[Record]:
        form = {"db": "pmc", "id": ",".join(pmcid.removeprefix("PMC") for pmcid in pmcids), "retmode": "xml"}
        return self._ask("efetch.fcgi", form, partial(read_whole, read_jats))

    def _fetch_batch(
        self, ids: Sequence[str], ask: Callable[[Sequence[str]], list[Record]], id_of: Callable[[Paper], str | None]
    ) -> Fetched:
        fetched = Fetched(missing=list(ids))
        for again in range(_ROUNDS):
            if not (wanted := [uid for uid in fetched.missing if uid not in fetched.failed]):
                break
            try:
                records, failed = (ask(wanted), []) if self._patience is PROBE else _around_spoilers(wanted, ask)
            except ServiceError:
                if not again:
                    raise
                records, failed = [], wanted  # what came before is kept
            papers = [record for record in records if isinstance(record, Paper) and id_of(record) in wanted]
            unreadable = [record for record in records if isinstance(record, Unreadable) and record.id in wanted]
            received = {*map(id_of, papers), *(record.id for record in unreadable)}
            fetched.papers += papers
            fetched.unreadable += unreadable
            fetched.failed += failed
            fetched.missing = [uid for uid in fetched.missing if uid not in received]
            if not received and self._patience is not ESSENTIAL:
                break
        return fetched

    def _ask(self, utility: str, form: dict[str, str], read: Callable[[bytes], T]) -> T:
        caller = {"tool": "litwatch", "email": self._email, "api_key": api_key()}
        form = form | {name: value for name, value in caller.items() if value}
        return self._service.ask(utility, lambda response: read(_checked(response)), self._patience, form=form)


def read_whole(reader: Callable[[BinaryIO], Iterable[Record]], body: bytes) -> list[Record]:
    try:
        return list(reader(io.BytesIO(body)))
    except InputError as error:
        raise BadReplyError(str(error)) from error


def parse_xml(body: bytes, root: str) -> etree._Element:
    try:
        element = etree.fromstring(body, etree.XMLParser(resolve_entities=False))
    except etree.XMLSyntaxError as error:
        raise BadReplyError("it was cut off, or is not XML") from error
    if etree.QName(element).localname != root:
        raise BadReplyError("it is a web page, or some other document")
    return element


def _around_spoilers(ids: list[str], ask: Callable[[Sequence[str]], list[Record]]) -> tuple[list[Record], list[str]]:
    """Halves a batch that keeps failing, so that broken records, whose ids it also returns, hold back no others."""
    records: list[Record] = []
    spoilers, parts, witnesses = [], [ids], [ids[0], ids[-1]]
    while parts:
        part = parts.pop()
        try:
            records += ask(part)
        except UnusableError:
            if len(ids) == 1:
                raise
            _require_one(witnesses, ask)
            if len(part) == 1:
                spoilers += part
            else:
                parts += [part[len(part) // 2 :], part[: len(part) // 2]]
    return records, spoilers


def _require_one(ids: list[str], ask: Callable[[Sequence[str]], list[Record]]) -> None:
    """If none of these comes even alone, it is the service that is broken. Those that fail are dropped."""
    while True:
        try:
            ask(ids[:1])
            return
        except UnusableError:
            del ids[0]
            if not ids:
                raise


def _checked(response: httpx.Response) -> bytes:
    """NCBI reports failures with status 200, and passing faults with status 400."""
    body = body_of(response)
    if error := _ERROR.search(body[:2000]):
        message = " ".join((error[1] or error[2] or b"").decode(errors="replace").split())
        if api_key():
            message = message.replace(api_key(), "...")
        if "api key" in message.lower():
            raise ServiceError(f"PubMed refused the key in NCBI_API_KEY ({message}). Correct it, or unset it.")
        if _OUR_MISTAKE.search(message):
            raise ServiceError(f"PubMed refused the request: {message}")
        raise BadReplyError(message)
    if response.status_code == 400:
        raise BadReplyError("400 Bad Request")
    require_success(response)
    return body


def _read_hits(body: bytes) -> Hits:
    result = parse_xml(body, "eSearchResult")
    count = result.findtext("Count", "").strip()
    pmids = [(element.text or "").strip() for element in result.iterfind("IdList/Id")]
    if result.find("ERROR") is not None or not all(map(str.isdecimal, [count, *pmids])):
        raise BadReplyError("the search failed")
    notes = result.xpath("ErrorList/*|WarningList/*")
    warnings = [_WARNINGS[note.tag].format(note.text) for note in notes if note.tag in _WARNINGS]
    return Hits(int(count), pmids, warnings, result.findtext("QueryTranslation", ""))
