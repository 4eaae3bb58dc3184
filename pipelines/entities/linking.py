"""Gives identifiers to mentions of every type but genes."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache

from msgspec.structs import replace

from pipelines.document import Abbreviation, Document, Entity
from pipelines.entities.features import Reading
from pipelines.entities.regions import resolve_region
from pipelines.lexicons.entry import Entry
from pipelines.lexicons.keys import americanised, name_key, singulars, words_of
from pipelines.lexicons.lexicon import Lexicon
from pipelines.text.tokens import FUNCTION_WORDS

_CROSS_REFERENCES = ("AGI:", "UniProt:", "RefSeq:", "MESH:")
_SHORT_BINOMIAL = re.compile(r"([A-Z][a-z]{0,3})\.? ?((?<=[. ])[a-z]{3,})\b")
_CHARGE = re.compile(r"\((\d?[+-])\)$")  # ChEBI writes "NAD(+)"
_ONE_ISOMER = ("(+)-", "(-)-")  # its key is that of the plain name
_SYMBOL = 5  # under this length a name's letter case matters: "CO" is not "Co"


class Context:
    """What the rest of a paper says about a name."""

    def __init__(self, document: Document) -> None:
        self.text = document.text
        self._long_forms = {pair.short: pair.long for pair in reversed(document.abbreviations)}
        self._short_forms = {name_key(pair.long): pair.short for pair in reversed(document.abbreviations)}

    def name(self, entity: Entity) -> str:
        return self.text[entity.start : entity.end]

    def symbol(self, name: str) -> str:
        """The short form of a name, if the paper gives it one."""
        return self._short_forms.get(name_key(name), name)

    def long_form(self, name: str) -> str | None:
        forms = self._long_forms
        return forms.get(name) or forms.get(name.removesuffix("s")) or forms.get(name + "s")

    @cached_property
    def words(self) -> set[str]:
        return set(self.text.lower().replace("-", " ").replace(",", " ").replace(".", " ").split()) - FUNCTION_WORDS

    def likeness(self, entry: Entry) -> float:
        """The largest share of one of the entry's longer names that the paper uses."""
        return max((len(words & self.words) / len(words) for words in _long_names(tuple(entry.names))), default=0.0)


def read_context(document: Document, reading: Reading) -> Context:
    """Also fills in the document's abbreviations."""
    text = document.text
    pairs = dict.fromkeys((text[slice(*short)], text[slice(*long)]) for short, long in reading.definitions)
    document.abbreviations = [Abbreviation(*pair) for pair in pairs]
    return Context(document)


@lru_cache(maxsize=10_000)
def _long_names(names: tuple[str, ...]) -> list[frozenset[str]]:
    bags = (
        frozenset(word for word in words_of(name) if len(word) > 2) - FUNCTION_WORDS for name in names if " " in name
    )
    return [bag for bag in bags if len(bag) > 1]


def identify(entity: Entity, entries: list[Entry]) -> None:
    """Several entries are the members of a list, as in "Smad1/5"."""
    if entries:
        entity.name = entries[0].name
        references = [xref for entry in entries for xref in entry.xrefs if xref.startswith(_CROSS_REFERENCES)]
        entity.ids = [entry.id for entry in entries] + (references if entity.type != "brain_region" else [])


class Linker:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._candidates = lru_cache(maxsize=20_000)(self._candidates_for)
        self._regions = lru_cache(maxsize=5_000)(lambda name: resolve_region(name, lexicon))

    def link(self, mentions: list[Entity], context: Context) -> None:
        chosen: dict[tuple[str, str], list[Entry]] = {}
        for mention in mentions:
            name = context.name(mention)
            long = context.long_form(name)
            if (name, mention.type) not in chosen:
                chosen[name, mention.type] = self._choose(name, long, mention.type, context)
            entries = chosen[name, mention.type]
            mention.name = long
            identify(mention, entries)
            if mention.type == "species" and entries:
                mention.taxon = entries[0].taxon

    def _choose(self, name: str, long: str | None, kind: str, context: Context) -> list[Entry]:
        if kind == "brain_region":
            return self._regions(long or name)
        full = long or name
        candidates = (self._spelt_out(full, context) if kind == "species" else []) or self._candidates(full, kind)
        if not candidates:
            return self._broader(full, kind, context)[:1]
        if len(candidates) == 1:
            return candidates
        fitting = [
            e for e in candidates if context.likeness(e) == 1 or e.name.lower() in context.words - {full.lower()}
        ]
        as_written = [e for e in candidates if any(full == _CHARGE.sub(r"\1", name) for name in e.names)]
        if len(as_written) == 1 and not fitting and not full.isalpha():
            return as_written
        return (fitting or (candidates if len(full) >= _SYMBOL or full.islower() else []))[:1]

    def _candidates_for(self, name: str, kind: str) -> list[Entry]:
        """The best matches, with the plainly named entry first, then the one that most sources agree on."""
        for key in _keys(name):
            hits = [hit for hit in self._lexicon.hits(key) if hit.type == kind]
            preferred = self._lexicon.entries(hit for hit in hits if hit.preferred)
            entries = [e for e in preferred if not e.name.startswith(_ONE_ISOMER)] or self._lexicon.entries(hits)
            if len(name) < _SYMBOL and not name.islower():
                spellings = {
                    name,
                    name.removesuffix("s"),
                    *([name.lower()] if name.istitle() and len(name) > 2 else []),
                }
                entries = (
                    [entry for entry in entries if not spellings.isdisjoint(entry.names)] if name.isalpha() else entries
                )
            if entries:
                best, *others = sorted(
                    entries, key=lambda e: ({name, name.lower()}.isdisjoint(e.names), not e.xrefs, -len(e.synonyms))
                )
                if kind == "chemical" and not best.xrefs:  # ChEBI tells apart the forms that MeSH has as one
                    best = replace(best, xrefs=next((other.xrefs for other in others if other.xrefs), []))
                return [best, *others]
        return []

    def _spelt_out(self, name: str, context: Context) -> list[Entry]:
        """Finds the genus of "B. subtilis" in the paper."""
        if not (short := _SHORT_BINOMIAL.fullmatch(name)):
            return []
        genera = dict.fromkeys(re.findall(rf"{short[1]}[a-z]{{3,}}", context.text))
        return self._first_known((f"{genus} {short[2]}" for genus in genera), "species")

    def _broader(self, name: str, kind: str, context: Context) -> list[Entry]:
        """The species of a strain, or the disease or organism that is left when qualifiers are dropped."""
        words = name.split()
        if (
            kind not in ("species", "disease")
            or len(words) < 3
            or (kind == "species" and re.search("virus|phage", name))
        ):
            return []
        shorter = [" ".join(words[cut:]) for cut in range(1, len(words) - 1)]
        if kind == "species":
            binomial = " ".join(words[:2])
            return self._spelt_out(binomial, context) or self._first_known([binomial, *shorter], kind)
        return [] if {"and", "or"} & set(words) else self._first_known(shorter, kind)

    def _first_known(self, names: Iterable[str], kind: str) -> list[Entry]:
        return next(filter(None, (self._candidates(name, kind) for name in names)), [])


def _keys(name: str) -> Iterator[str]:
    key = name_key(name)
    for spelling in dict.fromkeys([key, americanised(key)]):
        yield spelling
        yield from singulars(spelling)
        if len(spelling) >= _SYMBOL:
            yield spelling + "s"
