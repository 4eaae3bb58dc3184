"""Preprints, from Europe PMC."""

import re
from collections.abc import Iterator
from datetime import date
from typing import Any

import httpx
import msgspec

from monitor.sources.service import EXTRA, BadReplyError, Service, body_of, require_success
from pipelines.errors import InputError, ServiceError
from pipelines.paper import Paper, Unreadable
from pipelines.readers.europepmc import to_record

_PAGE = 200

# Preprints have no MeSH, so a heading is looked for in the title and abstract.
_FIELDS = {
    "TITLE_ABS": "all|all fields|tiab|title/abstract|tw|text word|mh|mesh|mesh terms|majr|mesh major topic|ot|nm",
    "TITLE": "ti|title",
    "ABSTRACT": "ab|abstract",
    "AUTH": "au|author|fau|1au|lastau",
    "AFF": "ad|affiliation",
}
_FIELD_OF_TAG = {tag: field for field, tags in _FIELDS.items() for tag in tags.split("|")}
_WORD = r'(?!(?:AND|OR|NOT)\b)[^\s()\["]+'
_TOKEN = re.compile(rf'[()]|(?:"[^"]*"|{_WORD}(?:\s+{_WORD})*)\s*\[[^\]]*\]|"[^"]*"|[^\s()"]+')


class _Results(msgspec.Struct):
    result: list[dict[str, Any]]


class _Page(msgspec.Struct, rename="camel"):
    result_list: _Results
    next_cursor_mark: str = ""


class EuropePmc:
    def __init__(self, service: Service) -> None:
        self._service = service

    @property
    def today(self) -> date | None:
        return self._service.today

    def preprints(self, query: str, first: date, last: date) -> Iterator[list[Paper | Unreadable]]:
        """Yield, page by page, the preprints that were first indexed on these days."""
        params = {
            "query": f"({query}) AND SRC:PPR AND FIRST_IDATE:[{first} TO {last}]",
            "format": "json",
            "resultType": "core",
            "pageSize": str(_PAGE),
        }
        cursor, used = "*", set()
        while True:
            used.add(cursor)
            page = self._service.ask("search", _read_page, EXTRA, params=params | {"cursorMark": cursor})
            yield [to_record(result) for result in page.result_list.result]
            if not page.result_list.result or page.next_cursor_mark in ("", cursor):
                return
            cursor = page.next_cursor_mark
            if cursor in used:
                raise ServiceError("Europe PMC's pages lead round in a circle.")


def translate(query: str) -> str:
    """Write a PubMed query in Europe PMC's language, which would silently find nothing for PubMed's field tags."""
    return _group(iter(_TOKEN.findall(query)))


def _group(tokens: Iterator[str]) -> str:
    written, previous, operator = "", "", "AND"
    for token in tokens:
        if token == ")":
            break
        if token in ("AND", "OR", "NOT"):
            operator = token
            continue
        operand = f"({_group(tokens)})" if token == "(" else _term(token)
        if previous and previous != operator:  # PubMed reads from left to right; Europe PMC binds AND first
            written = f"({written})"
        written, previous = (f"{written} {operator} {operand}", operator) if written else (operand, "")
        operator = "AND"
    return written


def _term(token: str) -> str:
    words, _, tag = (part.strip() for part in token.rstrip("]").partition("["))
    name, _, option = tag.lower().partition(":")
    field = _FIELD_OF_TAG.get(name or "all")
    if field is None or option.startswith("~"):
        raise InputError(f"[{tag}] has no equivalent in Europe PMC. Give the watch a `preprint_query` of its own.")
    words = words.strip('"')
    if name.startswith(("mh", "mesh", "majr")):
        words = words.partition("/")[0]
    return f"{field}:{words}" if re.fullmatch(r"\w+\*?", words) else f'{field}:"{words}"'


def _read_page(response: httpx.Response) -> _Page:
    require_success(response)
    try:
        return msgspec.json.decode(body_of(response), type=_Page)
    except msgspec.DecodeError as error:
        raise BadReplyError("it was cut off, or is not a list of results") from error
