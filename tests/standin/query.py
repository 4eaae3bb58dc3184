"""Enough of PubMed's and Europe PMC's query languages: words, phrases, stems, Boolean operators, fields, ranges."""

import re
from datetime import date
from itertools import takewhile

_TOKEN = re.compile(r'[()]|\w+:\[[^\]]*\]|(?:\w+:)?"[^"]*"(?:\[[^\]]*\])?|[^\s()\[]+(?:\[[^\]]*\])?')
_DATE_FIELDS = {"crdt": "created", "lr": "revised", "edat": "entered", "pmcrdat": "released", "first_idate": "created"}


def parse(query, text_of):
    """Return a test of one record. As in PubMed, operators bind from left to right."""
    return _group(iter(_TOKEN.findall(query)), text_of)


def _group(tokens, text_of):
    test, operator = None, "AND"
    for token in takewhile(lambda token: token != ")", tokens):
        if token in ("AND", "OR", "NOT"):
            operator = token
            continue
        operand = _group(tokens, text_of) if token == "(" else _term(token, text_of)
        test = _join(test, operator, operand) if test else operand
        operator = "AND"
    return test or (lambda record: False)


def _join(left, operator, right):
    # The right side goes first, since that is where the cheap date ranges stand.
    if operator == "OR":
        return lambda record: right(record) or left(record)
    wanted = operator == "AND"
    return lambda record: bool(right(record)) == wanted and left(record)


def _term(token, text_of):
    if prefixed := re.fullmatch(r"([A-Z_]+):(.+)", token):
        field, value = prefixed[1].lower(), prefixed[2].strip("[]").replace(" TO ", ":")
    else:
        value, _, field = token.lower().rstrip("]").partition("[")
    value = value.strip('"').lower()
    low, _, high = value.partition(":")
    if field in _DATE_FIELDS:
        first, last = (date.fromisoformat(day.replace("/", "-")) for day in (low, high or low))
        return lambda record: first <= (getattr(record, _DATE_FIELDS[field]) or record.created) <= last
    if field in ("uid", "pmid"):
        return lambda record: int(low) <= record.pmid <= int(high or low)
    if field == "filter":
        return lambda record: bool(record.body)
    if field in ("src", "sb"):
        return lambda record: True
    if field == "pt":
        return lambda record: value in map(str.lower, record.types)
    if value in ("hasretractionin", "hasexpressionofconcernin"):
        return lambda record: value.removeprefix("has") in map(str.lower, record.links)
    words = re.compile(r"\b" + re.escape(value.rstrip("*")) + ("" if value.endswith("*") else r"\b"), re.IGNORECASE)
    if field in ("mh", "mesh", "mesh terms"):
        return lambda record: words.search(" ".join(record.mesh))
    if field in ("ti", "title"):
        return lambda record: words.search(record.title)
    return lambda record: words.search(text_of(record))
