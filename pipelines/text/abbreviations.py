"""Finds where a text defines a short form, as in "FLOWERING LOCUS T (FT)".

Ways of spelling the short form out of the words before it are tried from the strictest to the loosest,
after Sohn et al. 2008 (Ab3P).
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from pipelines.document import Span
from pipelines.text.tokens import FUNCTION_WORDS

_ASIDE = re.compile(r"\(((?:[^()\n]|\([^()\n]{1,12}\)){1,120})\)|\[([^\[\]\n]{1,120})\]")
_FIRST_ITEM = re.compile(r"\s*(.*?)\s*(?:[;,:] |;|$)")
_CLAUSE_EDGE = re.compile(r"[.?!] (?=[A-Z])|[;:] |\n")
_PIECE = re.compile(r"[^\W\d_]+|\d+")
_NOT_SHORT = re.compile(r"[=<>%±]|^(?:[ivx]+|[a-z]|[\d\W]+[a-z]{0,3}|see .*|[Ff]igs?\b.*|e\.g\..*|i\.e\..*)$|^\d+ ")
_REACH = 160


class Definition(NamedTuple):
    short: Span
    long: Span


def find_definitions(text: str) -> list[Definition]:
    return list(_definitions(text, 0, len(text)))


def _definitions(text: str, start: int, end: int) -> Iterator[Definition]:
    for aside in _ASIDE.finditer(text, start, end):
        left, right = aside.start() + 1, aside.end() - 1
        item = _FIRST_ITEM.match(text, left, right)
        if item and (found := _define(text, aside.start(), item.span(1))):
            yield found
        yield from _definitions(text, left, right)


def _define(text: str, bracket: int, inner: Span) -> Definition | None:
    first = max(0, bracket - _REACH)
    before = _CLAUSE_EDGE.split(text[first:bracket])[-1]
    first = bracket - len(before)
    before = before.rstrip()
    last = first + len(before)
    inside = text[slice(*inner)]
    if not before:
        return None
    if _is_short(inside) and (last < bracket or len(inside) > 1):
        start = _long_form_start(inside, before)
        if start is not None:
            return Definition(inner, (first + start, last))
    word = before.split()[-1]
    if " " in inside and _is_short(word) and word[1:] != word[1:].lower() and _long_form_start(word, inside) == 0:
        return Definition((last - len(word), last), inner)
    return None


def _is_short(text: str) -> bool:
    return (
        0 < len(text) <= 14
        and text.count(" ") <= 1
        and (text[0].isalnum() or text[0] in "([")
        and sum(map(str.isalnum, text)) <= 10
        and not _NOT_SHORT.search(text)
        and text not in FUNCTION_WORDS
    )


def _long_form_start(short: str, before: str) -> int | None:
    pieces = list(_PIECE.finditer(before))[-(len(short) + 6) :]
    words = [piece.group().lower() for piece in pieces]
    letters = "".join(filter(str.isalnum, short)).lower()
    first = _align(letters, words, strict=short.isalpha() and short[1:].islower() and len(short) > 4)
    if first is None and short != short.lower():
        first = _align_loosely(letters, words)
    if first is None:
        return None
    start = _word_start(before, pieces[first].start())
    long = before[start:]
    balanced = long.count("(") == long.count(")") and long.count("[") == long.count("]")
    if not balanced or len(long) <= len(short) + 1 or short in long.split():
        return None
    return start


def _word_start(text: str, start: int) -> int:
    """Takes in the locants of a chemical name, as in "1,2-dimethylhydrazine (DMH)"."""
    word = text.rfind(" ", 0, start) + 1
    prefix = text[word:start]
    return word if re.fullmatch(r"(?:(?:\d+'?|[A-Za-z]|\([^()]+\))[,-])+|\(|\[|\w+", prefix) else start


def _align(letters: str, words: list[str], *, strict: bool = False) -> int | None:
    """The first word of the cheapest way to spell `letters`, in order, out of the last of `words`."""

    @cache
    def cheapest(count: int, last: int) -> tuple[float, int]:
        """The cost and first word of spelling the first `count` letters with words that end at `last`."""
        if last < 0:
            return 99.0, 0
        word = words[last]
        best = 99.0, 0
        for begin in range(count - 1, -1, -1):
            cost = _spelling_cost(letters[begin:count], word, opens=begin == 0)
            if cost is not None:
                rest, first = cheapest(begin, last - 1) if begin else (0.0, last)
                if not begin and word in FUNCTION_WORDS:
                    rest += 2.5
                best = min(best, (cost + rest, first))
        rest, first = cheapest(count, last - 1)
        skip = 0.3 if word in FUNCTION_WORDS or len(word) == 1 or word.isdigit() else 1.2
        return min(best, (rest + skip + (0.5 if last == len(words) - 1 else 0), first))

    cost, first = cheapest(len(letters), len(words) - 1)
    allowed = 1.5 if strict else min(0.6 + 0.9 * len(letters), 4.6)
    return first if cost <= allowed and (len(letters) > 1 or cost == 0) else None


def _spelling_cost(letters: str, word: str, *, opens: bool) -> float | None:
    if word.startswith(letters):
        return 0.0 if len(letters) == 1 or letters == word else 0.35
    if letters[0] not in word:
        return None
    rest = iter(word)
    if not all(letter in rest for letter in letters):
        return None
    if letters[0] != word[0]:
        return 2.6 if opens else 1.4
    return 0.0 if letters[1:] == "s" == word[-1] else 0.4 + 0.1 * len(letters)


def _align_loosely(letters: str, words: list[str]) -> int | None:
    """Initials in another order ("cyclooxygenase type 2"), or with a plural that the long form lacks."""
    if len(letters) < 3:
        return None
    content = [number for number, word in enumerate(words) if word not in FUNCTION_WORDS][-len(letters) :]
    if sorted(words[number][0] for number in content) == sorted(letters):
        return content[0]
    return _align(letters[:-1], words, strict=True) if letters[-1] == "s" or letters[-1].isdigit() else None
