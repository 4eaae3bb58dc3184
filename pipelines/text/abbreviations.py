"""Finds where a text defines a short form, as in "FLOWERING LOCUS T (FT)".

The long form is the run of words out of which the short form is most cheaply spelt: initials cost nothing; letters from
within a word, skipped words, another order and a letter left unexplained cost ever more.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from pipelines.document import Span
from pipelines.text.tokens import FUNCTION_WORDS

_ASIDE = re.compile(r"\(((?:[^()\n]|\([^()\n]{1,12}\)){1,120})\)|\[([^\[\]\n]{1,120})\]")
_ITEM = re.compile(r"[^\s,;:].*?(?=\s*(?:[,:] |;|$))")
_CLAUSE_EDGE = re.compile(r"[.?!] (?=[A-Z])|[;:] |\n")
_PIECE = re.compile(r"[^\W\d_]+|\d+")
_NOT_SHORT = re.compile(
    r"[=<>%±]|^(?:[ivx]+|I[IV]+|[\d\W]+[a-z]{0,3}"
    r"|(?:see|[Ff]igs?|[Tt]able|[Gg]roup|exons?|e\.g|i\.e|EC \d+)\b.*|[a-z]+ [a-z]+.*)$|^\d+ "
)
_BRACKET = re.compile(r"[()\[\]]")
_NOT_LONG = re.compile(r"^\(\S+\)[ ,]|(?:-|\b(?:and|of|or|the|in))$|%")
_PREFIX = re.compile(r"(?:(?:\d+'?|[A-Za-z]|alpha|beta|gamma|delta|[α-ω]|cis|trans|all|non|\([^()]+\))[,-])+|\w+", re.I)
# Words that lend a short form a letter they do not have.
_STANDS_FOR = {
    "one": "1", "first": "1", "two": "2", "second": "2", "three": "3", "third": "3", "four": "4", "sodium": "na",
    "potassium": "k", "iron": "fe", "lead": "pb", "mercury": "hg", "silver": "ag", "gold": "au", "current": "i",
    "serotonin": "5ht", "oxygen": "o2", "dioxide": "o2", "estradiol": "e2", "oestradiol": "e2", "thyroxine": "t4",
    "triiodothyronine": "t3", "glutathione": "gsh", "progesterone": "p4", "nitrous": "n2", "hydrogen": "h2",
    "peroxide": "o2", "ozone": "o3", "ammonia": "nh3", "methane": "ch4", "cross": "x", "trisphosphate": "p3",
    "ii": "2", "iii": "3", "iv": "4", "fifth": "5", "five": "5", "copper": "cu", "tungsten": "w", "tin": "sn",
}  # fmt: skip
_INTRACELLULAR = re.compile(r"(?:[Ii]ntracellular|[Cc]yto(?:solic|plasmic)) (?:free )?$")
_REACH = 160
_DEAREST, _HOPELESS = 4.6, 99.0


class Definition(NamedTuple):
    short: Span
    long: Span


def find_definitions(text: str) -> list[Definition]:
    return list(_definitions(text, 0, len(text)))


def _definitions(text: str, start: int, end: int) -> Iterator[Definition]:
    for aside in _ASIDE.finditer(text, start, end):
        left, right = aside.start() + 1, aside.end() - 1
        items = [item.span() for item in _ITEM.finditer(text, left, right)]
        if items and (found := _define(text, aside.start(), items)):
            yield found
        yield from _definitions(text, left, right)


def _define(text: str, bracket: int, items: list[Span]) -> Definition | None:
    clause = _CLAUSE_EDGE.split(text[max(0, bracket - _REACH) : bracket])[-1]
    before = bracket - len(clause), bracket - len(clause) + len(clause.rstrip())
    word = before[1] - len(clause.rstrip().rpartition(" ")[2]), before[1]
    inside, last_word = text[slice(*items[0])], text[slice(*word)]
    if len(items) > 1 and inside.startswith("EC "):
        return _paired(text, items[1], before)
    if len(inside) == 1 and before[1] == bracket:  # "protein(s)"
        return None
    return (
        _paired(text, items[0], before)
        or (_paired(text, word, items[0], whole=True) if last_word[1:] != last_word[1:].lower() else None)
        or (_paired(text, items[1], items[0], whole=True) if len(items) > 1 and inside[:4].islower() else None)
    )


def _paired(text: str, short: Span, within: Span, *, whole: bool = False) -> Definition | None:
    name = text[slice(*short)]
    start = _long_form_start(name, text[slice(*within)]) if _is_short(name) else None
    if start is None or (whole and start):
        return None
    return Definition(short, (within[0] + start, within[1]))


def _is_short(text: str) -> bool:
    return (
        0 < len(text) <= 16
        and text.count(" ") <= 2
        and 0 < sum(map(str.isalnum, text)) <= 12
        and text not in FUNCTION_WORDS
        and not _NOT_SHORT.search(text)
    )


def _long_form_start(short: str, before: str) -> int | None:
    letters = "".join(filter(str.isalnum, short)).lower()
    pieces = list(_PIECE.finditer(before))[-(len(letters) + 6) :]
    words = [piece.group().lower() for piece in pieces]
    cost, first = _align(letters, words, _DEAREST + 0.1)
    is_wordlike = short.isalpha() and short[1:].islower() and (len(short) > 4 or short.islower())
    if cost > 1 and not is_wordlike and 1 < len(letters) < 10:
        near = words[-len(letters) - 2 :]
        initials = {name[0] for word in near for name in (word, _STANDS_FOR.get(word, word))}
        for penalty, respelt in _respellings(letters):
            if penalty < cost and respelt[0] in initials:
                other, its_first = _align(respelt, near, min(cost - penalty, 1.6))
                if other <= 1.5 and other + penalty < cost:
                    cost, first = other + penalty, its_first + len(words) - len(near)
    if cost > (0 if len(letters) == 1 else 1.5 if is_wordlike else min(1.0 + 0.9 * len(letters), _DEAREST)):
        return None
    start = pieces[first].start()
    word = before.rfind(" ", 0, start) + 1
    start = word if _PREFIX.fullmatch(before, word, start) else start  # the locants of "1,2-dimethylhydrazine"
    if before[word:start] + "".join(_BRACKET.findall(before, start)[:1]) in ("()", "[]"):  # "[3H]thymidine"
        start = word
    if short.endswith("]i") and (inside := _INTRACELLULAR.search(before, 0, start)):  # "[Ca2+]i"
        start = inside.start()
    long = before[start:]
    is_balanced = all(long.count(a) == long.count(b) and long.find(a) <= long.find(b) for a, b in ("()", "[]"))
    is_phrase = not _NOT_LONG.search(long) and short not in long.split()
    return start if is_balanced and is_phrase and len(long) > len(short) + 1 else None


def _respellings(letters: str) -> Iterator[tuple[float, str]]:
    """In another order, as for "gamma-interferon (IFN-gamma)", or less a letter, as for "cyclophosphamide (CTX)"."""
    for cut in range(1, len(letters)):
        yield 1.3, letters[cut:] + letters[:cut]
    for at in range(1, len(letters)) if len(letters) > 2 else ():
        yield 1.5, letters[: at - 1] + letters[at] + letters[at - 1] + letters[at + 1 :]
        yield 1.5 if letters[at] in "sx0123456789" else 2.4, letters[:at] + letters[at + 1 :]


def _align(letters: str, words: list[str], bound: float) -> tuple[float, int]:
    """The cost and first word of the cheapest way to spell `letters`, in order, out of the last of `words`."""
    best = _HOPELESS, 0
    left = {len(letters): 0.0}  # the cost so far, by the number of letters still to spell
    for number in range(len(words) - 1, -1, -1):
        word = words[number]
        skip = 0.3 if word in FUNCTION_WORDS or len(word) == 1 or word.isdigit() else 0.9
        skip += 0.5 * (number == len(words) - 1)
        ahead = {count: cost + skip for count, cost in left.items()}
        for count, cost in left.items():
            for begin, spelling in _spellings(letters[:count], word):
                if begin:
                    ahead[begin] = min(ahead.get(begin, _HOPELESS), cost + spelling)
                elif cost + spelling < best[0]:
                    best = cost + spelling, number
        if not (left := {count: cost for count, cost in ahead.items() if cost < min(best[0], bound)}):
            break
    return best


@lru_cache(maxsize=20_000)
def _spellings(letters: str, word: str) -> list[tuple[int, float]]:
    """Where the part of `letters` that a word can supply may begin, and at what cost."""
    found = []
    if (symbol := _STANDS_FOR.get(word)) and letters.endswith(symbol):
        found.append((len(letters) - len(symbol), 0.1))
    at = len(word)
    for begin in range(len(letters) - 1, -1, -1):
        if (at := word.rfind(letters[begin], 0, at)) < 0:
            break
        part = letters[begin:]
        if word.startswith(part):
            cost = 0.0 if len(part) == 1 or part == word else 0.35
        elif part[0] == word[0]:
            cost = 0.0 if part[1:] == "s" == word[-1] else 0.4 + 0.1 * len(part)
        else:
            cost = 1.4 if begin else 2.8
        found.append((begin, cost + 2.5 * (not begin and word in FUNCTION_WORDS)))
    return found
