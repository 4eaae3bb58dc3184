"""Reads the words of a query: phrases in quotes, AND, OR, NOT, parentheses and a trailing *."""

import re
from collections.abc import Callable

from msgspec import Struct

from pipelines.errors import InputError, LimitError
from search.conditions import AllOf, AnyOf, Condition, Not
from search.words import normalise, spellings

MOST_TERMS = 100
MOST_NESTING = 20
_SHORTEST_PREFIX = 3

# A word keeps the brackets inside it, as in poly(A) and PI(4,5)P2.
_LEXEME = re.compile(r'["“”][^"“”]*["“”]\*?|(?:AND|OR|NOT)(?=\()|[()]|[^\s()"“”]+(?:\([^\s()"“”]*\)[^\s()"“”]*)*')
_PUBMED_TAG = re.compile(r"\[(?:tiab|ti|ab|tw|mh|majr|au|ta|dp|pt|title|title/abstract|mesh|mesh terms|author)\]", re.I)
_OPERATORS = ("AND", "OR", "NOT")


class Term(Struct):
    """A word or phrase of the query."""

    typed: str
    spellings: list[tuple[str, ...]]
    prefix: bool


def parse(words: str, condition_of: Callable[[Term], Condition]) -> tuple[Condition, list[Term]]:
    """The condition, and the terms that a paper is wanted to hold (so not those under NOT)."""
    if tag := _PUBMED_TAG.search(words):
        raise InputError(f"{tag[0]} is a PubMed field tag. Leave it out, and use the section, journal or date filter.")
    lexemes = _lexemes(words)
    if not lexemes:
        return AnyOf(), []
    parser = _Parser(lexemes, condition_of)
    return parser.either(depth=0, wanted=True), parser.wanted


def _lexemes(words: str) -> list[str]:
    """The words, phrases, operators and paired brackets. Other punctuation, such as a lone quote, is dropped."""
    kept: list[str] = []
    opened: list[int] = []
    for lexeme in _LEXEME.findall(words):
        if lexeme == "(":
            opened.append(len(kept))
            kept.append(lexeme)
        elif lexeme == ")" and opened:
            if opened.pop() == len(kept) - 1:
                kept.pop()
            else:
                kept.append(lexeme)
        elif normalise(lexeme).strip():
            kept.append(lexeme)
    for position in reversed(opened):
        del kept[position]
    for position in range(1, len(kept) - 1):
        joins = kept[position - 1] not in (*_OPERATORS, "(") and kept[position + 1] not in ("AND", "OR", ")")
        if joins and kept[position] in ("and", "or"):
            kept[position] = kept[position].upper()
    if sum(lexeme not in (*_OPERATORS, "(", ")") for lexeme in kept) > MOST_TERMS:
        raise LimitError(f"A query may have at most {MOST_TERMS} words and phrases. Split it into several.")
    return kept


class _Parser:
    def __init__(self, lexemes: list[str], condition_of: Callable[[Term], Condition]) -> None:
        self._ahead = ["", *reversed(lexemes)]
        self._condition_of = condition_of
        self.wanted: list[Term] = []

    def _take(self, lexeme: str) -> bool:
        return self._ahead[-1] == lexeme and bool(self._ahead.pop())

    def either(self, depth: int, wanted: bool) -> Condition:
        parts = [self._both(depth, wanted)]
        while self._take("OR"):
            parts.append(self._both(depth, wanted))
        return AnyOf(parts) if len(parts) > 1 else parts[0]

    def _both(self, depth: int, wanted: bool) -> Condition:
        parts = [self._one(depth, wanted)]
        while self._ahead[-1] not in ("", ")", "OR"):
            self._take("AND")
            parts.append(self._one(depth, wanted))
        return AllOf(parts) if len(parts) > 1 else parts[0]

    def _one(self, depth: int, wanted: bool) -> Condition:
        if depth > MOST_NESTING:
            raise LimitError(f"A query may nest parentheses and NOT at most {MOST_NESTING} deep.")
        if self._take("NOT"):
            return Not(self._one(depth + 1, not wanted))
        if self._take("("):
            inner = self.either(depth + 1, wanted)
            self._take(")")
            return inner
        if self._ahead[-1] in ("", ")", "AND", "OR"):
            raise InputError('AND, OR or NOT lacks a word beside it. To find the word itself, quote it: "OR".')
        term = term_of(self._ahead.pop())
        if wanted:
            self.wanted.append(term)
        return self._condition_of(term)


def term_of(lexeme: str) -> Term:
    typed = lexeme.strip('"“”')
    tokens = normalise(typed).split()
    prefix = typed.endswith("*")
    if prefix and len("".join(tokens)) < _SHORTEST_PREFIX:
        raise InputError(f"{typed} would match too many words. Give at least {_SHORTEST_PREFIX} letters before the *.")
    return Term(typed, spellings(tokens, prefix=prefix), prefix)
