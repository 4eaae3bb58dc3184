"""Reads MEDLINE text, which PubMed saves as .nbib or .txt."""

import re
import textwrap
from collections.abc import Iterator
from typing import Any

from Bio import Medline

from pipelines.errors import InputError
from pipelines.paper import Paper, Record
from pipelines.readers import fields
from pipelines.readers.markup import strip_markup

_RECORD_START = re.compile(r"^\ufeff?(?=PMID-)|\n\n(?=OWN - )", re.MULTILINE)
_WRAP = re.compile(r"(?<!\n)(?:\n++[ \t]+|\n(?![A-Z][A-Z ]{3}-|\n|\Z))")
_FIELD = re.compile(r"^[A-Z][A-Z ]{3}- .*\S", re.MULTILINE)
_LINKS = {
    "RIN": "retraction in",
    "ROF": "retraction of",
    "RRI": "retracted and republished in",
    "RRF": "retracted and republished from",
    "ECI": "expression of concern in",
    "ECF": "expression of concern for",
    "UIN": "update in",
    "UOF": "update of",
}


def read_medline(text: str) -> Iterator[Record]:
    entries = _RECORD_START.split(text)[1:] or _RECORD_START.split(textwrap.dedent(text))[1:]
    if not entries:
        raise InputError('no line of the MEDLINE text begins with "PMID-"')
    for number, entry in enumerate(entries, 1):
        # PubMed ends every journal record with its source.
        if (
            number == len(entries)
            and "\nOWN - " in entry
            and not (entry.endswith("\n") or "\nSO  - " in entry or "\nBTI - " in entry)
        ):
            raise InputError(f'it is cut off: record {number} has no "SO  -" line')
        # Biopython would take each line of a wrapped link or keyword for an item of its own.
        lines = _FIELD.findall(_WRAP.sub(" ", entry))
        for record in Medline.parse(lines):
            yield fields.identified(_paper(record, lines), f"record {number}")


def _one(record: dict[str, Any], *keys: str) -> str:
    value = next((record[key] for key in keys if key in record), "")
    return strip_markup(value if isinstance(value, str) else value[0])


def _paper(record: dict[str, Any], lines: list[str]) -> Paper:
    identifiers = " ".join(line for line in lines if line.startswith(("AID", "LID")))
    doi = re.search(r"(\S+) \[doi\]", identifiers)
    author_keys = ("FAU " if "FAU" in record else "AU  ", "CN  ")
    paper = Paper(
        id="",
        origin="pubmed" if "PMID" in record else "file",
        pmid=fields.clean_pmid(_one(record, "PMID")),
        pmcid=fields.clean_pmcid(_one(record, "PMC")),
        doi=fields.clean_doi(doi[1]) if doi else None,
        title=_one(record, "TI", "TT", "BTI"),
        abstract=_one(record, "AB", "OAB"),
        journal=_one(record, "JT", "TA", "BTI"),
        volume=_one(record, "VI"),
        issue=_one(record, "IP"),
        pages=_one(record, "PG"),
        authors=[line[6:] for line in lines if line.startswith(author_keys)],
        published=fields.parse_date(_one(record, "DP")),
        created=fields.parse_date(_one(record, "CRDT", "DA")),
        revised=fields.parse_date(_one(record, "LR")),
        mesh=[heading.partition("/")[0].lstrip("*") for heading in record.get("MH", ())],
        keywords=[keyword.lstrip("*") for keyword in record.get("OT", ())],
    )
    fields.set_publication_types(paper, record.get("PT", []))
    for line in lines:
        if kind := _LINKS.get(line[:4].rstrip()):
            pmid = re.search(r"PMID: (\d+)", line)
            fields.add_link(paper, kind, pmid[1] if pmid else None, line[6:])
    return paper
