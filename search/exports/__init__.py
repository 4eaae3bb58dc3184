"""Writes papers, with their decisions and annotations, in formats that other tools and `litwatch` itself read."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from search.exports.annotations import write_bioc, write_json_lines, write_pubtator
from search.exports.citations import write_pmids, write_ris
from search.exports.row import Row
from search.exports.tables import write_csv, write_excel

__all__ = ["FORMATS", "Format", "Row"]


class Format(NamedTuple):
    name: str
    label: str
    media_type: str
    extension: str  # without its dot
    write: Callable[[Iterable[Row]], Iterator[bytes]]
    needs_pmid: bool = False


_EXCEL = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
FORMATS = {
    each.name: each
    for each in (
        Format("csv", "CSV", "text/csv; charset=utf-8", "csv", write_csv),
        Format("xlsx", "Excel", _EXCEL, "xlsx", write_excel),
        Format("ris", "RIS", "application/x-research-info-systems", "ris", write_ris),
        Format("pmids", "PMID list", "text/plain; charset=utf-8", "txt", write_pmids, needs_pmid=True),
        Format("jsonl", "JSON Lines", "application/jsonl", "jsonl", write_json_lines),
        Format("bioc", "BioC XML", "application/xml", "xml", write_bioc),
        Format("pubtator", "PubTator", "text/plain; charset=utf-8", "pubtator", write_pubtator),
    )
}
