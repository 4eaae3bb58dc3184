"""Reads a list of edges as labs keep it: a table with or without a header, or SIF."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Literal, NamedTuple

from pipelines.errors import InputError
from pipelines.readers.cells import unguard
from pipelines.readers.table import HEADER_ROWS, split_rows
from search.networks.sbml import Names
from search.query import RELATION_TYPES
from search.words import normalise

Sign = Literal["+", "-"] | None
Row = list[str]

_NODE = "(?:gene|protein|node|region|interactor|entity)"
_ENDS = {
    "head": f"source|from|head|regulator|tf|transcriptionfactor|enzyme|bait|origin|presynaptic|a|{_NODE}[a1]",
    "tail": f"target|to|tail|metabolite|prey|location|destination|postsynaptic|b|{_NODE}[b2]",
}
_ABOUT = "(?:id|ids|identifier|name|symbol|gene|genesymbol|region|node)?"
_COLUMNS = {
    **{role: re.compile(f"(?:ids?)?(?:{names}){_ABOUT}") for role, names in _ENDS.items()},
    "type": re.compile("type|relation|relationtype|interaction|interactiontype|predicate"),
    "sign": re.compile("sign|effect|mode"),
    "directed": re.compile("directed"),
}
_SIGNS: dict[str, Sign] = {
    **dict.fromkeys(("+", "1", "+1", "positive", "up", "activation", "activates", "activator", "induces"), "+"),
    **dict.fromkeys(("-", "−", "-1", "negative", "down", "repression", "represses", "repressor"), "-"),
    **dict.fromkeys(("inhibition", "inhibits"), "-"),
}
_TYPES = {
    **{name: name for name in RELATION_TYPES},
    **dict.fromkeys(("pp", "binds", "binding", "interacts", "interacts with", "physical"), "interaction"),
    **dict.fromkeys(("pd", "regulates", *(word for word in _SIGNS if len(word) > 4)), "regulation"),
    **dict.fromkeys(("projects to", "projection", "connection"), "connectivity"),
    "localisation": "localization",
    "produces": "production",
    "consumes": "consumption",
}
_HOW = "Give it a header row with the columns source and target"


class ListedEdge(NamedTuple):
    head: Names
    tail: Names
    type: str | None = None  # None when the list does not say
    sign: Sign = None
    directed: bool = True
    also_head: Names = ()  # names that mean the head in this edge alone, such as an enzyme's activity


def text_rows(text: str) -> list[Row]:
    """Split on the separator that gives a header, or else on the first that most lines hold."""
    head = "\n".join(text.split("\n", 2 * HEADER_ROWS)[:-1]) if text.count("\n") > 2 * HEADER_ROWS else text
    lines = [line for line in head.split("\n") if line.strip() and not line.startswith("#")]
    with_header = (sign for sign in "\t,;|" if any(map(_columns, islice(split_rows(head, sign), HEADER_ROWS))))
    common = (sign for sign in "\t;,|" if 2 * sum(sign in line for line in lines) > len(lines))
    if separator := next(with_header, None) or next(common, None):
        return list(split_rows(text, separator, strict=True))
    return [line.split() for line in text.split("\n")]


def _columns(row: Row) -> dict[str, list[int]]:
    """Where each role stands, if the row is a header. An end may have a name and an identifier."""
    keys = [re.sub(r"\(.*\)|[\W_]", "", cell.lower()) for cell in row]
    found = {role: [n for n, key in enumerate(keys) if pattern.fullmatch(key)] for role, pattern in _COLUMNS.items()}
    for role in _ENDS:  # "gene" is the other end in both "gene, location" and "regulator, gene"
        found[role] = found[role] or [n for n, key in enumerate(keys) if key in ("gene", "protein")][:1]
        # a name makes a better label than an identifier
        found[role].sort(key=lambda place: keys[place].endswith("id"))
    return found if found["head"] and found["tail"] and found["head"] != found["tail"] else {}


def read_edges(rows: list[Row]) -> Iterator[ListedEdge]:
    rows = [[unguard(cell.strip()) for cell in row] for row in rows]
    start = next((number for number, row in enumerate(rows[:HEADER_ROWS], 1) if _columns(row)), 0)
    header = rows[start - 1] if start else None
    body = [(number, row) for number, row in enumerate(rows[start:], start + 1) if any(row) and row != header]
    body = [(number, row) for number, row in body if not row[0].startswith("#")]
    yield from _under_header(body, header) if header else _without_header(body)


def _under_header(body: list[tuple[int, Row]], header: Row) -> Iterator[ListedEdge]:
    columns = _columns(header)
    for number, row in body:
        if any(row[len(header) :]):
            raise InputError(f"row {number} has more cells than the header. Quote cells that hold a separator")
        cells = {role: tuple(row[n] for n in places if n < len(row) and row[n]) for role, places in columns.items()}
        if not (cells["head"] and cells["tail"]):
            raise InputError(f"row {number} lacks a source or a target. Fill it in, or remove the row")
        kind, sign, directed = ("".join(cells[role][:1]).lower() for role in ("type", "sign", "directed"))
        yield _edge(cells["head"], cells["tail"], kind, sign, directed not in ("false", "no", "0"))


def _without_header(body: list[tuple[int, Row]]) -> Iterator[ListedEdge]:
    """Two columns, or SIF: a source, a type and any number of targets."""
    rows = [cells for _, row in body if len(cells := [cell for cell in row if cell]) > 1]  # SIF also lists lone nodes
    if all(len(row) == 2 for row in rows) and len(rows) == len(body):
        yield from (ListedEdge((head,), (tail,)) for head, tail in rows)
    elif rows and all(len(row) > 2 and _words(row[1]) in _TYPES for row in rows):
        yield from (_edge((head,), (tail,), kind) for head, kind, *tails in rows for tail in tails)
    else:
        raise InputError(f"it is neither two columns of names nor SIF with known types of relation. {_HOW}")


def _words(text: str) -> str:
    return " ".join(normalise(text).split())


def _edge(head: Names, tail: Names, kind: str, sign: str = "", directed: bool = True) -> ListedEdge:
    known = _TYPES.get(_words(kind))
    return ListedEdge(
        head,
        tail,
        known,
        _SIGNS.get(sign) or _SIGNS.get(_words(sign)) or _SIGNS.get(_words(kind)),
        directed and known != "interaction",
    )
