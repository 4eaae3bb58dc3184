"""Reads RIS as EndNote, Zotero, Mendeley, Ovid, Embase, Scopus, Web of Science, Rayyan and ASReview write it."""

import re
from collections import defaultdict
from collections.abc import Iterator

from pipelines.errors import InputError
from pipelines.paper import Paper, Record
from pipelines.readers import fields
from pipelines.readers.decisions import labels_in_note
from pipelines.readers.markup import strip_markup, tidy

RECORD_START = re.compile(r"^\ufeff?[ \t]*TY {1,2}- ?\w", re.MULTILINE)
_FIELD = re.compile(r"\ufeff?[ \t]*([A-Z][A-Z0-9])(?: -|\s\s[-–—])(?:\s(.*))?")
_OWN_NOTE = re.compile(r"litwatch (id|decision|tag|note|flag): (.*)", re.DOTALL)
_PUBMED = re.compile(r"pubmed|nlm|(?:ovid )?medline", re.IGNORECASE)

Fields = defaultdict[str, list[str]]


def read_ris(text: str) -> Iterator[Record]:
    record: Fields | None = None
    tag, start = "", 0
    for number, line in enumerate(text.split("\n"), 1):
        field = _FIELD.fullmatch(line)
        if field:
            tag = field[1]
            if tag in ("TY", "ER") and record:
                yield fields.identified(_paper(record), f"line {start}")
                record = None
            if tag not in ("ER", "EF"):
                if record is None:
                    record, start = defaultdict(list), number
                record[tag].append((field[2] or "").strip())
        elif record and line.strip():
            record[tag][-1] += "\n" + line.strip()
    if record:
        raise InputError(f'it is cut off: the record from line {start} has no "ER  -" line')


def _first(record: Fields, *tags: str) -> str:
    return next((tidy(value) for tag in tags for value in record[tag] if value), "")


def _lines(values: list[str]) -> list[str]:
    return [line for value in values for line in value.split("\n") if line]


def _paper(record: Fields) -> Paper:
    notes = "\n".join(note for note in (*record["N1"], *record["M2"][:1]) if not _OWN_NOTE.match(note))
    dates = [fields.parse_date(_first(record, tag)) for tag in ("PY", "Y1", "DA")]
    year = next(filter(None, dates), "")[:4]
    paper = Paper(
        id="",
        title=strip_markup(_first(record, "TI", "T1", "CT", "BT")),
        abstract=strip_markup(" ".join(record["AB"]).strip() or " ".join(record["N2"])),
        pmid=_pmid(record, notes),
        pmcid=fields.find_pmcid(" ".join((*record["C2"], *re.findall(r"^PMCID:.*", notes, re.MULTILINE)))),
        doi=fields.clean_doi(_first(record, "DO", "DI")) or _linked_doi(record),
        journal=_first(record, "JF", "T2", "JO", "JA", "J2"),
        volume=_first(record, "VL"),
        issue=_first(record, "IS"),
        pages="-".join(filter(None, (_first(record, "SP"), _first(record, "EP")))),
        authors=[name.rstrip(",") for name in _lines(record["AU"] or record["A1"])],
        published=max((date for date in dates if date.startswith(year)), key=len),
        keywords=_lines(record["KW"]),
        labels=labels_in_note(notes),
    )
    paper.preprint = fields.is_preprint_server(paper.journal) or _first(record, "M3").lower() == "preprint"
    for note in filter(None, map(_OWN_NOTE.match, record["N1"])):
        _add_own_note(paper, *note.groups())
    return paper


def _add_own_note(paper: Paper, name: str, value: str) -> None:
    if name == "id":
        paper.id = value
    elif name == "decision":
        paper.labels = paper.labels or [value]
    elif name == "tag":
        paper.tags.append(value)
    elif name == "flag":
        fields.add_named_flag(paper, value)
    else:
        paper.note = f"{paper.note}\n{value}".strip()


def _pmid(record: Fields, notes: str) -> str | None:
    """Each database keeps the PMID in a field where others keep numbers of their own."""
    database = _first(record, "DB")
    origin = " ".join((database, *record["UR"])).lower()
    candidates = [*record["PM"], *re.findall(r"^(?:PMID|PubMed ID):? *(\d+)", notes, re.MULTILINE | re.IGNORECASE)]
    candidates += [value for value in (*_lines(record["UR"]), *record["L2"], *record["AN"]) if not value.isdigit()]
    if _PUBMED.match(database) or _PUBMED.match(_first(record, "DP")):
        candidates += record["AN"]
    if database.lower().startswith("ovid medline"):
        candidates += record["ID"]
    if "scopus" in origin:
        candidates += record["C2"]
    if "embase" in origin:
        candidates += record["C5"]
    return next(filter(None, map(fields.clean_pmid, candidates)), None)


def _linked_doi(record: Fields) -> str | None:
    links = (link for link in _lines(record["UR"] + record["L2"] + record["L3"]) if "doi.org/" in link)
    return fields.clean_doi(next(links, ""))
