"""Reads a lab's own table of names, from CSV, TSV or a sheet."""

import re
from collections.abc import Iterator
from itertools import islice

from pipelines.errors import InputError
from pipelines.lexicons.entry import Entry
from pipelines.lexicons.keys import name_key, words_of
from pipelines.lexicons.lexicon import ARABIDOPSIS, Lexicon
from pipelines.lexicons.providers import AGI_LOCUS
from pipelines.readers.cells import unguard
from pipelines.readers.table import HEADER_ROWS, split_rows

Row = list[str]
_HEADINGS = {
    "name": "name, names, symbol, gene symbol, gene name, preferred name, term, label",
    "synonyms": "synonyms, synonym, aliases, alias, other names, abbreviation, abbreviations, full name, full names",
    "id": "id, identifier, accession, locus",
    "type": "type, entity type, kind",
    "taxon": "taxon, organism, species, tax id, taxon id",
    "parents": "parent, parents, part of",
    "xrefs": "xrefs, xref, cross references",
}
_FIELD = {name_key(heading): field for field, headings in _HEADINGS.items() for heading in headings.split(", ")}
_LIST = re.compile(r"\s*[|;\n]\s*|,\s+")
_DATE = re.compile(r"\d{4}-\d\d-\d\d( 00:00:00)?|\d\d?-(Mar|Sep|Oct|Dec)")


def text_rows(text: str) -> list[Row]:
    """Split at the separator under which most headings show. Without a heading, each line is a name."""
    head = text[:20_000]
    found = {separator: _header(list(islice(split_rows(head, separator), HEADER_ROWS)))[1] for separator in "\t,;|"}
    separator = max(found, key=lambda candidate: len(found[candidate]))
    return list(split_rows(text, separator if len(found[separator]) else "\t", strict=True))


def read_lab_table(rows: list[Row], kind: str | None, taxon: str | None, lexicon: Lexicon) -> Iterator[Entry]:
    at, columns = _header(rows[:HEADER_ROWS])
    if not columns and any(any(row[1:]) or re.search(r";|,\D", row[0]) for row in rows if row):
        raise InputError('no row has the heading "name". Add a header row, such as: name, synonyms, id, type')
    width = len(rows[at]) if columns else 1
    for number, row in enumerate(rows[at + 1 :], at + 2):
        if any(cell.strip() for cell in row[width:]):
            raise InputError(f"row {number} has more cells than the header. Separate synonyms with | or quote the cell")
        values: dict[str, list[str]] = {field: [] for field in _HEADINGS}
        for column, cell in enumerate(row):
            if (field := (columns or {0: "name"}).get(column)) and (cell := unguard(cell.strip())):
                values[field] += filter(None, _LIST.split(cell)) if field.endswith("s") else [" ".join(cell.split())]
        if name_key("".join(row)) and any(values.values()) and _header([row])[1] != (columns or None):
            try:
                yield _entry(values, kind, taxon, lexicon)
            except InputError as error:
                raise InputError(f"row {number} {error}") from error


def type_name(written: str) -> str:
    return "_".join(words_of(written))


def _header(rows: list[Row]) -> tuple[int, dict[int, str]]:
    named = [
        {column: _FIELD[key] for column, cell in enumerate(row) if (key := name_key(cell)) in _FIELD} for row in rows
    ]
    headers = [(number, columns) for number, columns in enumerate(named) if "name" in columns.values()]
    return max(headers, key=lambda header: len(header[1]), default=(-1, {}))


def _entry(values: dict[str, list[str]], kind: str | None, taxon: str | None, lexicon: Lexicon) -> Entry:
    if not values["name"] or not name_key(values["name"][0]):
        raise InputError("has no name")
    name, *synonyms = values["name"] + values["synonyms"]
    if date := next(filter(_DATE.fullmatch, [name, *synonyms]), None):
        raise InputError(f"has the date {date} for a name. Format the column as text and type the name again")
    if not (kind := type_name(values["type"][0]) if values["type"] else kind):
        raise InputError('has no type. Add a "type" column, or give one with --type')
    if values["taxon"] and not (taxon := lexicon.taxon(values["taxon"][0].removesuffix(".0"))):
        raise InputError(f"names an unknown organism, {values['taxon'][0]!r}. Use its NCBI Taxonomy number")
    taxon = taxon if kind == "gene" else None
    own = values["id"][0] if values["id"] else ""
    if kind == "gene" and AGI_LOCUS.fullmatch(own):
        own, taxon = f"AGI:{own.upper()}", ARABIDOPSIS
    known = [e for e in lexicon.lookup(own or name) if e.type == kind and taxon in (None, e.taxon)]
    if len(known) == 1 and (own or name_key(known[0].name) == name_key(name)):
        return Entry(known[0].id, kind, name, known[0].taxon, synonyms, values["parents"], values["xrefs"])
    identifier = own if ":" in own else f"{kind}:{own or name_key(name)}" + (f".{taxon}" if taxon and not own else "")
    parents = [
        parent if ":" in parent else f"{kind}:{parent if own else name_key(parent)}" for parent in values["parents"]
    ]
    return Entry(identifier, kind, name, taxon, synonyms, parents, values["xrefs"])
