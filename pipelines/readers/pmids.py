"""Reads lists of PMIDs, one or several a line, each with or without a decision."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from pipelines.paper import Paper, Record, Unreadable
from pipelines.readers import fields
from pipelines.readers.decisions import agreed
from pipelines.readers.table import columns_of

_PREFIX = re.compile(r"\bpmid[:\s]+|\[(?:pmid|uid)\]|(?:^|\s)#.*|\bOR\b|[\"\ufeff]|^\s*(?:[*•-]|\d{1,4}[.)])\s", re.I)
_CELL_BREAK = re.compile(r"[,;|\t]")


def is_pmid_list(lines: Iterable[str]) -> bool:
    records = list(islice(read_pmid_list(lines), 50))
    return 2 * sum(isinstance(record, Paper) for record in records) > len(records)


def read_pmid_list(lines: Iterable[str]) -> Iterator[Record]:
    started = False
    for number, line in enumerate(lines, 1):
        line = _PREFIX.sub(" ", line).strip().strip(" \t,;|")
        if not any(map(str.isalnum, line)) or columns_of([line]):
            continue
        papers = _papers(line)
        if papers:
            started = True
            yield from papers
        elif started or number > 10 or len(line) > 120 or line[0].isdigit():  # else a title above the list
            yield Unreadable(f"line {number}", fields.not_a_pmid(line))


def _papers(line: str) -> list[Paper]:
    if not line.endswith(",0") and (paper := _paper(line)):  # that is a decision, not a decimal comma
        return [paper]
    cells = [cell.strip() for cell in _CELL_BREAK.split(line) if cell.strip()]
    if len(cells) == 1:
        cells = line.split(maxsplit=1)
    first, *rest = cells
    labels = agreed(rest)
    if labels and (paper := _paper(first)) and not any(map(fields.likely_pmid, rest)):
        paper.labels = labels
        return [paper]
    words = " ".join(cells).split()
    papers = [paper for word in words if (paper := _paper(word))]
    if len(papers) == len(words):
        is_uniform = len({bool(fields.likely_pmid(word)) for word in words if word.isdigit()}) <= 1
        return papers if is_uniform else []
    is_followed_by_remarks = fields.likely_pmid(first) and not any(map(fields.likely_pmid, words[1:]))
    return papers[:1] if is_followed_by_remarks and _CELL_BREAK.search(line) else []


def _paper(word: str) -> Paper | None:
    if pmid := fields.clean_pmid(word):
        return Paper(pmid, pmid=pmid)
    if word[:3].upper() == "PMC" and (pmcid := fields.clean_pmcid(word)):
        return Paper(pmcid, pmcid=pmcid)
    if not re.search(r"[\s,;|]", word) and (doi := fields.clean_doi(word)):
        return Paper(doi, doi=doi)
    return None
