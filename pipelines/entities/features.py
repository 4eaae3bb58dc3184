"""What the recogniser is told about a text besides its words: lexicon matches, abbreviations and spacing."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from pipelines.document import Span
from pipelines.entities.gene_names import undecorated
from pipelines.entities.matching import Match, phrase_matches, word_key
from pipelines.lexicons.entry import ENTITY_TYPES
from pipelines.lexicons.keys import name_key
from pipelines.lexicons.lexicon import ARABIDOPSIS, E_COLI, HUMAN, MOUSE, Lexicon
from pipelines.text.abbreviations import Definition, find_definitions
from pipelines.text.tokens import Tokens

_CLASSES = [*ENTITY_TYPES, "family"]  # a gene entry without a species is a family or an enzyme
# Of a word: for each class, whether it is a name and whether a preferred one; then the rest.
WORD_FLAGS = 2 * len(_CLASSES) + 10
# Of a token: for each class, whether it begins, continues or ends a name of several tokens; then the rest.
PHRASE_FLAGS = 3 * len(_CLASSES)
_JOINED, _OPENS_SENTENCE, _DEFINED_HERE, _SHORT_FORM, _LONG_FIRST, _LONG_REST, _ONE_GENE = range(
    PHRASE_FLAGS, PHRASE_FLAGS + 7
)
TOKEN_FLAGS = _ONE_GENE + 1
_OTHER_MODELS = ("4932", "4896", "7227", "6239")  # the yeasts, the fly and the worm
_GENE_NOUNS = {"gene", "genes", "protein", "locus", "mRNA"}
_NUMBER = re.compile(r"\d+[A-Za-z]?$")

Stretch = tuple[int, int]  # first and last token


class ShortForm(NamedTuple):
    long: Stretch
    defined_at: Stretch
    uses: list[Stretch]  # with the defining one


class Reading:
    """A text, tokenised and looked up."""

    def __init__(self, text: str, sentences: Sequence[Span], lexicon: Lexicon) -> None:
        self.tokens = Tokens(text)
        self.matches: list[Match] = phrase_matches(self.tokens, lexicon)
        self.definitions: list[Definition] = find_definitions(text)
        self.sentence_starts = [bisect_left(self.tokens.starts, start) for start, _ in sentences]
        self.short_forms = self._short_forms()

    def stretch(self, start: int, end: int) -> Stretch:
        """The tokens that a span of characters touches."""
        return bisect_right(self.tokens.ends, start), bisect_left(self.tokens.starts, end) - 1

    def span(self, first: int, last: int) -> Span:
        return self.tokens.starts[first], self.tokens.ends[last]

    def name(self, first: int, last: int) -> str:
        return self.tokens.text[self.tokens.starts[first] : self.tokens.ends[last]]

    def occurrences(self, first: int, last: int) -> list[Stretch]:
        """Everywhere that the same tokens stand."""
        words = self.tokens.words
        wanted = words[first : last + 1]
        places = self.places[wanted[0]]
        return [(at, at + last - first) for at in places if first == last or words[at : at + len(wanted)] == wanted]

    @cached_property
    def places(self) -> dict[str, list[int]]:
        places = defaultdict(list)
        for number, word in enumerate(self.tokens.words):
            places[word].append(number)
        return places

    def _short_forms(self) -> list[ShortForm]:
        found: dict[str, ShortForm] = {}
        for short, long in self.definitions:
            name, at = self.tokens.text[slice(*short)], self.stretch(*short)
            if name not in found:
                first, last = self.stretch(*long)
                noun = self.tokens.words[last]
                if first < last and noun in _GENE_NOUNS and noun[0] not in name.rstrip("s0123456789-")[-1:].lower():
                    last -= 1  # "the ferrochelatase gene (FECH)"
                found[name] = ShortForm((first, last), at, self.occurrences(*at))
        return list(found.values())


class Features:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._classes = lru_cache(maxsize=50_000)(self._classes_of)

    def of_word(self, word: str) -> list[int]:
        key = word_key(word, self._lexicon)
        is_plain = word.isalpha() and word[1:].islower()
        if key is None and is_plain:
            return []
        hits = self._lexicon.hits(key) if key else []
        named, preferred = {hit.taxon for hit in hits}, {hit.taxon for hit in hits if hit.preferred}
        further = (
            word[-1] == "s" and key and key[-1] != "s",
            len(named) > 2,
            HUMAN in named,
            HUMAN in preferred and word.isupper(),
            MOUSE in preferred and word.istitle(),
            ARABIDOPSIS in named and not is_plain,
            E_COLI in named and word[1:3].islower() and word[3:4].isupper(),
            not preferred.isdisjoint(_OTHER_MODELS) and not (is_plain and word.islower()),
            not is_plain and self._is_gene(undecorated(word)),
            not is_plain and self._is_gene(_NUMBER.sub("", undecorated(word) or word) + "1"),
        )
        flags = [2 * kind + is_preferred for kind, is_preferred in self._classes(key)] if key else []
        return flags + [flag for flag, holds in enumerate(further, 2 * len(_CLASSES)) if holds]

    def of_tokens(self, reading: Reading) -> np.ndarray:
        flags = np.zeros((len(reading.tokens), TOKEN_FLAGS), np.float32)
        flags[:, _JOINED] = [not gap for gap in reading.tokens.gaps]
        flags[[start for start in reading.sentence_starts if start < len(flags)], _OPENS_SENTENCE] = 1
        for first, last, key in reading.matches:
            for kind in {kind for kind, _ in self._classes(key)}:
                flags[first, 3 * kind] = flags[last, 3 * kind + 2] = 1
                flags[first + 1 : last, 3 * kind + 1] = 1
        for short, long in reading.definitions:
            first, last = reading.stretch(*short)
            flags[first : last + 1, _DEFINED_HERE] = 1
            first, last = reading.stretch(*long)
            flags[first, _LONG_FIRST] = flags[first + 1 : last + 1, _LONG_REST] = 1
        for form in reading.short_forms:
            for first, last in form.uses:
                flags[first : last + 1, _SHORT_FORM] = 1
            for first, last in (form.long, *form.uses) if names_one_gene(form, reading, self._lexicon) else ():
                flags[first : last + 1, _ONE_GENE] = 1
        return flags

    def _is_gene(self, name: str | None) -> bool:
        return bool(name and len(name) > 2 and any(hit.taxon for hit in self._lexicon.hits(name_key(name))))

    def _classes_of(self, key: str) -> set[tuple[int, bool]]:
        return {
            (_CLASSES.index("family" if hit.type == "gene" and not hit.taxon else hit.type), hit.preferred)
            for hit in self._lexicon.hits(key)
            if hit.type in ENTITY_TYPES
        }


def names_one_gene(form: ShortForm, reading: Reading, lexicon: Lexicon) -> bool:
    """Whether the lexicon has the long and the short form as names of the same gene."""
    long, short = (
        {hit[3:] for hit in lexicon.hits(name_key(reading.name(*at))) if hit.taxon}
        for at in (form.long, form.defined_at)
    )
    return not long.isdisjoint(short)


def antecedents(reading: Reading) -> np.ndarray:
    """For each token of a short form, the last token of its long form; for any other token, itself."""
    pointers = np.arange(len(reading.tokens))
    for form in reading.short_forms:
        for first, last in form.uses:
            pointers[first : last + 1] = form.long[1]
    return pointers
