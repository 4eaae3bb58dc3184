"""Every hit of a search over a range of days, although NCBI hands out only the first 9,999."""

import re
from collections.abc import Callable, Iterator
from datetime import date, timedelta

from msgspec import Struct

from pipelines.errors import InputError, ServiceError

CAP = 9999
# Tried in turn on a day that is too big, should a range of ids not divide it.
_DIVIDERS = ("hasabstract", "medline[sb]", "patients", "cells", "study", "results", "analysis", "using", "effect")
_LISTINGS = 3


class Hits(Struct):
    count: int
    pmids: list[str]  # PMC's own numbers, in a search of PMC
    warnings: list[str] = []
    translation: str = ""


Search = Callable[[str, int], Hits]  # of a term, from an offset


def check_query(query: str) -> None:
    """An open quote or bracket would swallow the dates that are added to the query."""
    unquoted = re.sub(r'"[^"]*"', "", query)
    if '"' in unquoted:
        raise InputError('The query has a quotation mark (") that is not closed.')
    for opening, closing in ("()", "[]"):
        if unquoted.count(opening) != unquoted.count(closing):
            raise InputError(f"The query's brackets {opening} and {closing} do not pair up.")


def within(query: str, field: str, first: date, last: date) -> str:
    return f"({query}) AND {first:%Y/%m/%d}:{last:%Y/%m/%d}[{field}]"


def slices(search: Search, query: str, field: str, first: date, last: date) -> Iterator[tuple[date, Hits]]:
    """Yield the hits of consecutive ranges that cover the days, oldest first, each with its last day."""
    term = within(query, field, first, last)
    hits = search(term, 0)
    if hits.count > CAP and first < last:
        middle = first + (last - first) // 2
        yield from slices(search, query, field, first, middle)
        yield from slices(search, query, field, middle + timedelta(1), last)
        return
    hits = _complete(search, term, hits)
    if len(hits.pmids) < hits.count:
        yield first - timedelta(1), hits  # worth storing, though no day of the range is done
        raise ServiceError(f"PubMed counts {hits.count:,} hits but listed only {len(hits.pmids):,} of them.")
    yield last, hits


def _complete(search: Search, term: str, hits: Hits) -> Hits:
    for listing in range(_LISTINGS):
        if listing:
            hits = search(term, 0)
        pmids = _divided(search, term, hits) if hits.count > CAP else _paged(search, term, hits)
        if len(pmids) >= hits.count:
            break
    return Hits(max(hits.count, len(pmids)), sorted(pmids, key=int), hits.warnings, hits.translation)


def _paged(search: Search, term: str, hits: Hits) -> set[str]:
    listed = set(hits.pmids)
    while len(listed) < hits.count and (unseen := set(search(term, len(listed)).pmids) - listed):
        listed |= unseen
    return listed


def _divided(search: Search, term: str, hits: Hits) -> set[str]:
    """A clause and its negation leave nothing out, whatever PubMed makes of the clause."""
    numbers = sorted(map(int, hits.pmids)) or [1]
    for clause in (f"1:{numbers[len(numbers) // 2]}[uid]", *_DIVIDERS):
        inside, outside = f"{term} AND {clause}", f"{term} NOT {clause}"
        part = search(inside, 0)
        if 0 < part.count < hits.count and (rest := search(outside, 0)).count < hits.count:
            return {*_complete(search, inside, part).pmids, *_complete(search, outside, rest).pmids}
    raise ServiceError(
        f"One day has {hits.count:,} hits, PubMed lists at most {CAP:,}, and the day could not be divided. "
        "Narrow the query, or set `follow = true` under [bulk]."
    )
