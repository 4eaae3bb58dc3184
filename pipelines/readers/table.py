"""Reads rows of papers under a header, from CSV, TSV or a sheet."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import islice

from pipelines.errors import InputError
from pipelines.paper import Paper, Passage, Record, Unreadable
from pipelines.readers import fields, limits
from pipelines.readers.cells import unguard
from pipelines.readers.decisions import labels_in_cell, labels_in_note
from pipelines.readers.markup import strip_markup, tidy
from pipelines.readers.passages import set_text

HEADER_ROWS = 50  # how far down the header may stand
NO_HEADER = "no row names a PMID, DOI, title, abstract or text column; add a header row"
_SEPARATORS = "\t,;|"
# Where a table has several names of one field, the earliest here wins.
_NAMES = {
    "id": "id, record id",
    "pmid": "pmid, pmids, pubmed id, pubmed ids, pubmed, medline pmid, pubmed identifier, pubmed link, pubmed url",
    "pmcid": "pmcid, pmc",
    "doi": "doi, di, doi link",
    "title": "title, article title, primary title, document title, paper title, ti",
    "abstract": "abstract, abstract note, abstract text, notes abstract, ab",
    "text": "text, full text",
    "authors": "authors, author, author names, first authors, au",
    "journal": "journal, journal/book, publication title, source title, journal name, journal title, secondary title",
    "volume": "volume",
    "issue": "issue",
    "pages": "pages",
    "date": "published, publication date, date",
    "year": "year, publication year, published year, py",
    "keywords": "keywords, author keywords, automatic tags",
    "mesh": "mesh, mesh terms",
    "flags": "flags",
    "url": "url, link",
    "tags": "tags, manual tags",
    "note": "note, notes, comment, comments",
    "extra": "extra",
    "decision": "decision, asreview label, final included, label included, included label, included final, included, "
    "included flag, include, relevant, is relevant, relevance, label, labels, final decision, screening decision, "
    "verdict, accepted, curatable, class, label abstract screening, topics, topic",
    "exclusion": "excluded, exclude, irrelevant, rejected",
}
_CONTENT = {"pmid", "pmcid", "doi", "title", "abstract", "text"}
_OPPOSITE = {"relevant": "irrelevant", "irrelevant": "relevant"}

Row = list[str]
Columns = dict[str, int]


def _key(name: str) -> str:
    return re.sub(r"\(.*\)|[\W_]", "", name.lower())


_COLUMNS = {_key(name): (field, rank) for field, names in _NAMES.items() for rank, name in enumerate(names.split(", "))}


def columns_of(row: Row) -> Columns:
    """Where each field stands, if the row is a header."""
    named = [(*_COLUMNS[key], n) for n, cell in enumerate(row) if len(cell) < 60 and (key := _key(cell)) in _COLUMNS]
    columns = {field: position for field, _, position in sorted(named, reverse=True)}
    return columns if columns.keys() & _CONTENT else {}


def find_header(rows: Iterable[Row]) -> tuple[int, Columns]:
    """The row that names most fields, since a title above it may itself read "Title"."""
    headers = [(number, columns_of(row)) for number, row in enumerate(islice(rows, HEADER_ROWS))]
    return max(headers, key=lambda header: len(header[1]), default=(0, {}))


def split_rows(text: str, separator: str, *, strict: bool = False) -> Iterator[Row]:
    csv.field_size_limit(limits.RECORD_BYTES)
    # Tab-separated files are often written without quoting, and then a quote is only a character.
    is_quoted = separator != "\t" or not re.search(r'(?:^|\t)"(?:[^"\t]|"")*+(?:"[^\t\n]|\t[^"]*\Z|\Z)', text, re.M)
    rows = csv.reader(
        io.StringIO(text),
        delimiter=separator,
        quoting=csv.QUOTE_MINIMAL if is_quoted else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=strict,
    )
    start = 1
    try:
        for row in rows:
            yield row
            start = rows.line_num + 1
    except csv.Error as error:
        raise InputError(f"the row from line {start} is cut off or has a stray quotation mark ({error})") from error


def find_separator(head: str) -> str | None:
    """The separator under which the text has a header, if there is one."""
    headers = {separator: find_header(split_rows(head, separator)) for separator in _SEPARATORS}
    separator = max(headers, key=lambda candidate: len(headers[candidate][1]))
    number, columns = headers[separator]
    if len(columns) != 1:
        return separator if columns else None
    # One known word may be chance, or a heading in prose, so the rows below must look the part too.
    header, *rows = islice(filter(any, islice(split_rows(head, separator), number, None)), 20)
    if len(header) > 1:
        return separator if 2 * sum(len(row) == len(header) for row in rows) >= len(rows) else None
    is_prose = number > 0 or re.search(r"^(?:Abstract|ABSTRACT):?$", head, re.MULTILINE)
    return None if is_prose or not columns.keys() & {"title", "abstract", "text"} else separator


def looks_like_table(head: str) -> bool:
    for separator in _SEPARATORS:
        rows = [row for row in islice(split_rows(head, separator), 20) if any(row)]
        if len(rows) > 1 and len(rows[0]) > 1 and all(len(row) == len(rows[0]) for row in rows):
            starts_like_prose = separator in ",;" and f"{separator} " in head.lstrip().partition("\n")[0]
            if not starts_like_prose:
                return True
    return False


def read_rows(rows: Iterator[Row], place: str = "row") -> Iterator[Record]:
    top: list[Row] = []
    failure = None
    try:
        top += islice(rows, HEADER_ROWS)
    except InputError as error:
        failure = error
    header_number, columns = find_header(top)
    if not columns:
        raise failure or InputError(NO_HEADER)
    header = top[header_number]
    for part, first in ((top[header_number + 1 :], header_number + 2), (rows, len(top) + 1)):
        for number, row in enumerate(part, first):
            if row != header and any(map(str.strip, row)):
                yield _record(row, columns, len(header), f"{place} {number}")
    if failure:
        raise failure


def _record(row: Row, columns: Columns, width: int, place: str) -> Paper | Unreadable:
    if any(map(str.strip, row[width:])):
        return Unreadable(
            place, f"the row has {len(row)} cells and the header {width}; quote cells that hold a separator"
        )
    cells = dict.fromkeys(_NAMES, "")
    for field, position in columns.items():
        cell = row[position].strip() if position < len(row) else ""
        if field in ("note", "tags", "id") or not fields.is_missing(cell):
            cells[field] = unguard(cell)
    pmid = fields.clean_pmid(cells["pmid"])
    if not pmid and cells["pmid"] not in ("", "0"):
        return Unreadable(place, fields.not_a_pmid(cells["pmid"]))
    date, year = fields.parse_date(cells["date"]), fields.parse_date(cells["year"])
    url = cells["url"] if "/" in cells["url"] else ""
    paper = Paper(
        id=cells["id"],
        pmid=pmid or fields.clean_pmid(url) or _noted_pmid(cells["extra"]),
        pmcid=fields.clean_pmcid(cells["pmcid"]),
        doi=fields.clean_doi(cells["doi"] or (url if "doi.org/" in url else "")),
        title=strip_markup(cells["title"]),
        abstract=strip_markup(cells["abstract"]),
        authors=fields.split_authors(cells["authors"]),
        journal=tidy(cells["journal"]),
        volume=cells["volume"],
        issue=cells["issue"],
        pages=cells["pages"],
        published=date if date.startswith(year) else year,
        keywords=fields.split_list(cells["keywords"]),
        mesh=fields.split_list(cells["mesh"]),
        tags=fields.split_list(cells["tags"]),
    )
    paper.preprint = fields.is_preprint_server(paper.journal)
    for flag in fields.split_list(cells["flags"]):
        fields.add_named_flag(paper, flag)
    if cells["text"] and not paper.abstract:
        set_text(paper, "\n".join(filter(None, (paper.title, cells["text"]))))
    elif len(cells["text"]) > len(paper.abstract):
        lines = map(tidy, cells["text"].replace(cells["abstract"], "", 1).split("\n"))
        paper.body = [Passage(line) for line in lines if line not in paper.title]
    excluded = [_OPPOSITE.get(label, label) for label in labels_in_cell(cells["exclusion"])]
    paper.labels = labels_in_cell(cells["decision"]) or excluded
    if paper.labels or not (noted := labels_in_note(cells["note"])):
        paper.note = cells["note"]
    else:
        paper.labels = noted
    return fields.identified(paper, place)


def _noted_pmid(extra: str) -> str | None:
    match = re.search(r"\bPMID: *(\d+)", extra)
    return match and match[1]
