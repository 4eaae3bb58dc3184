"""What a word is. Text is normalised here, once, so that both indexes agree and only split on spaces."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise, product

from pipelines.document import Span

_GREEK = {letter: unicodedata.name(letter).split()[-1].lower() for letter in "αβγδεζηθικμνξοπρστυφχψω"} | {
    "λ": "lambda"
}
_LOWER_OR_SPACE = bytes(
    byte if byte > 127 else ord(chr(byte).lower() if chr(byte).isalnum() else " ") for byte in range(256)
)
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
# Where writers may or may not put a hyphen: IL2, TNFalpha, kappaB.
_JOINT = re.compile(r"(?<=[a-z]{2})(?=\d)|(?<=\w)(?=(?:alpha|beta|gamma|delta|epsilon|kappa)\w?$)|(?<=kappa)(?=b)")
_MOST_PARTS = 4
_PREFIXES = {"co", "non", "anti", "pre", "post", "up", "down", "over", "sub"}
# Other words of three letters are mostly symbols, whose "plural" is another symbol: FAS is not several FAs.
_SHORT_NOUNS = {"rat", "cat", "dog", "pig", "cow", "bee", "egg", "eye", "ion", "bud", "pod", "rna", "snp", "qtl"}


@lru_cache(maxsize=8192)
def _fold(character: str) -> str:
    if not (character.isalnum() or unicodedata.combining(character)):
        return " "
    parts = unicodedata.normalize("NFKD", character).casefold()
    return "".join(f" {_GREEK[part]} " if part in _GREEK else part for part in parts if part.isalnum())


def normalise(text: str) -> str:
    """Lower case, without accents, with Greek letters spelt out and spaces for punctuation."""
    if not text.isascii():
        text = _NOT_ASCII.sub(lambda found: _fold(found[0]), text)
    return text.encode().translate(_LOWER_OR_SPACE).decode()


def _is_noun(word: str) -> bool:
    return len(word) > 3 or word in _SHORT_NOUNS


def _numbers(word: str) -> list[str]:
    """The word and its other grammatical number. A wrong guess is a word that no paper has."""
    if len(word) < 3 or not word.isalpha():
        return [word]
    if word.endswith("ies") and len(word) > 4:
        return [word, word[:-3] + "y"]
    if word.endswith(("sses", "xes", "ches", "shes")):
        return [word, word[:-2]]
    if word.endswith(("ss", "x", "ch", "sh", "us")):
        return [word, word + "es"]
    if word.endswith("s"):
        return [word, word[:-1]] if _is_noun(word[:-1]) and not word.endswith("is") else [word]
    if word.endswith("y") and word[-2] not in "aeiou":
        return [word, word[:-1] + "ies"]
    return [word, word + "s"] if _is_noun(word) else [word]


def spellings(tokens: list[str], *, prefix: bool = False) -> list[tuple[str, ...]]:
    """The ways in which papers write these tokens, the given one first: IL-2 and IL2, neuron and neurons."""
    found = [tuple(tokens)]
    parts = [part for token in tokens for part in _JOINT.split(token)]
    if len(parts) <= _MOST_PARTS:
        gaps = [("", " ") if _may_join(left, right) else (" ",) for left, right in pairwise(parts)]
        for chosen in product(*gaps):
            found.append(tuple("".join(gap + part for gap, part in zip(("", *chosen), parts, strict=True)).split()))
    if not prefix:
        found = [(*spelling[:-1], last) for spelling in found for last in _numbers(spelling[-1])]
    return list(dict.fromkeys(found))


def _may_join(left: str, right: str) -> bool:
    if left[-1].isdigit() and right[0].isdigit():
        return False
    return right[0].isdigit() or left in _PREFIXES or not {left, right}.isdisjoint(_GREEK.values())


class NormalisedText:
    """A text that can be searched as the index sees it, with the answers in the offsets of the original."""

    def __init__(self, text: str) -> None:
        self._normalised = normalise(text)
        self._starts: list[int] = []  # in the normalised text, of each character that changed its length
        self._changes: list[tuple[int, int]] = []  # its place in the original, and its new length
        growth = 0
        for found in () if text.isascii() else _NOT_ASCII.finditer(text):
            if (length := len(_fold(found[0]))) != 1:
                self._starts.append(found.start() + growth)
                self._changes.append((found.start(), length))
                growth += length - 1

    def _original(self, position: int) -> int:
        index = bisect_right(self._starts, position) - 1
        if index < 0:
            return position
        place, length = self._changes[index]
        return place + max(0, position - self._starts[index] - length + 1)

    def find(self, pattern: re.Pattern[str]) -> Iterator[Span]:
        for found in pattern.finditer(self._normalised):
            yield self._original(found.start()), self._original(found.end() - 1) + 1


def pattern_of(alternatives: list[tuple[str, ...]], *, prefix: bool) -> re.Pattern[str]:
    # Each look-behind follows its first token, so that the search can skip to a literal.
    written = (" +".join((f"{first}(?<![^ ]{first})", *rest)) for first, *rest in alternatives)
    return re.compile(f"(?:{'|'.join(written)}){'[^ ]*' if prefix else '(?![^ ])'}")
