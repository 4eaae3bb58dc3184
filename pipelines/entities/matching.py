"""Finds every stretch of a text that is a name in the lexicon."""

from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from pipelines.lexicons.keys import name_key
from pipelines.lexicons.lexicon import Lexicon
from pipelines.text.tokens import FUNCTION_WORDS, Tokens

_LONGEST_KEY = 64
_WALL = "|"  # in no key, so no match crosses it
_word_key = lru_cache(maxsize=100_000)(name_key)


class Match(NamedTuple):
    first: int
    last: int  # tokens, both included
    key: str


def phrase_matches(tokens: Tokens, lexicon: Lexicon) -> list[Match]:
    """Names of two tokens or more, in the singular or with a plural s. They may overlap."""
    words, gaps = tokens.words, [*tokens.gaps, ""]
    keys = list(map(_word_key, words))
    for number in [number for number, key in enumerate(keys) if not key]:
        word = words[number]
        if gaps[number] if word in "([" else gaps[number + 1] and word in ",;:.?!":
            keys[number] = "" if word == "." and len(words[number - 1]) == 1 else _WALL
    edges = list(accumulate(map(len, keys), initial=0))
    joined = "".join(keys)
    starts = [n for n, key in enumerate(keys) if key and key != _WALL and words[n] not in FUNCTION_WORDS]
    ending = {edges[n + 1] - 1: n for n in starts if words[n][-1] == "s"} | {edges[n + 1]: n for n in starts}
    found = []
    for first in starts:
        start, own = edges[first], len(keys[first])
        for table in lexicon.tables_starting(keys[first]):
            for key in reversed(table.keys.prefixes(joined[start : start + _LONGEST_KEY])):
                if len(key) <= own:
                    break
                if (last := ending.get(start + len(key))) is not None:
                    found.append(Match(first, last, key))
    return found


def word_key(word: str, lexicon: Lexicon) -> str | None:
    """The key under which the lexicon knows one token, if it does."""
    key = _word_key(word)
    if lexicon.hits(key):
        return key
    return key[:-1] if len(word) > 3 and word[-1] == "s" and lexicon.hits(key[:-1]) else None
