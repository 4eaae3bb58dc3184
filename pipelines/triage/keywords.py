"""Finds a watch's keywords in text, in any letter case and inflection."""

import os.path
import re
from collections.abc import Iterable

from pipelines.document import Span
from pipelines.triage.lemmas import inflections

_GAP = r"[\s\-\u2010-\u2015\u2212]"
_WORD = re.compile(r"[^\W\d_]+\*?|\d+\*?|[^\s\-\u2010-\u2015\u2212]")


class KeywordMatcher:
    """Matches whole words. A hyphen, a space and no gap are alike, and a final * stands for any ending."""

    def __init__(self, keywords: Iterable[str]) -> None:
        self._patterns = [
            (keyword, *_compile(words))
            for keyword in dict.fromkeys(keywords)
            if (words := _WORD.findall(_lower(keyword)))
        ]

    def __len__(self) -> int:
        return len(self._patterns)

    def find(self, text: str) -> list[str]:
        """The keywords that the text holds, as the watch spells them."""
        text = _lower(text)
        return [keyword for keyword, stem, pattern in self._patterns if stem in text and pattern.search(text)]

    def matches(self, text: str) -> bool:
        text = _lower(text)
        return any(stem in text and pattern.search(text) for _, stem, pattern in self._patterns)

    def spans(self, text: str) -> list[Span]:
        """Where the keywords stand, in order, with overlapping matches joined."""
        text = _lower(text)
        spans: list[Span] = []
        for start, end in sorted(hit.span() for _, _, pattern in self._patterns for hit in pattern.finditer(text)):
            if spans and start < spans[-1][1]:
                spans[-1] = (spans[-1][0], max(end, spans[-1][1]))
            else:
                spans.append((start, end))
        return spans


def _lower(text: str) -> str:
    # The dotted capital I is the one letter that grows when lowered, which would shift offsets.
    return text.replace("İ", "I").lower()


def _compile(words: list[str]) -> tuple[str, re.Pattern[str]]:
    """A pattern for the words, and the longest string that every match holds, which is quicker to look for."""
    stems: list[str] = []
    parts: list[str] = []
    for word in words:
        if len(word) > 1 and word.endswith("*"):
            stem, endings = word[:-1], r"\w*"
        else:
            forms = inflections(word)
            stem = os.path.commonprefix(list(forms))  # noqa: RUF071 (of words, not paths)
            endings = "(?:" + "|".join(sorted(re.escape(form[len(stem) :]) for form in forms)) + ")"
        # The left edge is checked after the stem, since `re` is quick only when a pattern opens with a literal.
        edge = "" if parts else rf"(?<![^\W_]{re.escape(stem)})"
        stems.append(stem)
        parts.append(re.escape(stem) + edge + endings)
    return max(stems, key=len), re.compile(f"{_GAP}*".join(parts) + r"(?![^\W_])")
