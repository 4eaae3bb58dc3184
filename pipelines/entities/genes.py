"""Finds the genes that a name can mean, and chooses among those of one species."""

import math
from collections import Counter
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import msgspec

from pipelines.entities.gene_names import EXTENDED, LEARNT, ORTHOLOGUE, STEPS, variants
from pipelines.entities.linking import Context
from pipelines.lexicons.entry import Entry
from pipelines.lexicons.keys import name_key
from pipelines.lexicons.lexicon import HUMAN, MOUSE, RAT, Lexicon
from pipelines.lexicons.table import Hit

_SHARING_SYMBOLS = frozenset({HUMAN, MOUSE, RAT, "9913", "9615", "9031", "9823", "7955", "8364"})
Usage = dict[str, dict[str, int]]  # a name's key -> the symbol that it meant -> in how many training articles


class Lead(NamedTuple):
    """One way from a name to a gene."""

    hit: Hit
    step: int
    spelling: str


class Option(NamedTuple):
    entry: Entry
    features: list[float]


def read_usage(path: Path) -> Usage:
    return msgspec.json.decode(path.read_bytes(), type=Usage)


def _same_case(spelling: str, entry: Entry) -> bool:
    """FabH is the protein of the bacterial gene fabH."""
    return spelling in entry.names or (
        spelling[1:3].islower() and spelling[3:4].isupper() and spelling[1:] == entry.name[1:]
    )


class GeneFinder:
    def __init__(self, lexicon: Lexicon, usage: Usage) -> None:
        self._lexicon = lexicon
        self._usage = usage
        self._fame: Counter[str] = Counter()
        for meanings in usage.values():
            self._fame.update(meanings)
        self.taxa = {taxon for table in lexicon.tables for kind, taxon in table.header.groups if kind == "gene"}
        self.leads = lru_cache(maxsize=20_000)(self._leads)
        self.evidence = lru_cache(maxsize=50_000)(self._evidence)

    def options(self, name: str, taxon: str, context: Context, others: set[str]) -> list[Option]:
        """The genes of a species that fit a name or its long form in the paper, which also names `others`."""
        spelt_out = context.long_form(name)
        by_symbol = self._genes(name, taxon)
        by_long_form = self._genes(spelt_out, taxon) if spelt_out else {}
        meanings = self._usage.get(name_key(name), {})
        found = []
        for identifier, (entry, lead) in (by_long_form | by_symbol).items():
            key = name_key(entry.name)
            features = [lead.step == step for step in STEPS] + [
                lead.hit.preferred,
                _same_case(lead.spelling, entry),
                identifier in by_symbol,
                identifier in by_long_form,
                bool(spelt_out),
                bool(by_long_form),
                1 / (len(by_symbol) or len(by_long_form)),
                min(len(name), 12) / 6,
                key != name_key(name)
                and any(
                    name_key(other) in others
                    for other in entry.names
                    if other != lead.spelling and name_key(other) != name_key(name)
                ),
                context.likeness(self._described(entry)),
                math.log1p(len(entry.synonyms)) / 2,
                math.log1p(self._fame[key]),
                math.log1p(meanings.get(key, 0)),
                math.log1p(sum(meanings.values()) - meanings.get(key, 0)),
            ]
            found.append(Option(entry, features))
        return found

    def family(self, name: str, context: Context) -> list[Entry]:
        """The family or enzyme of that name, for a mention that is no single gene."""
        hits = [lead.hit for lead in self.leads(context.long_form(name) or name).get(None, []) if lead.step < EXTENDED]
        entries = self._lexicon.entries([hit for hit in hits if hit.preferred] or hits)
        return (
            entries[:1]
            if len(entries) == 1 or len({entry.id.partition(":")[0] for entry in entries}) == len(entries)
            else []
        )

    def _leads(self, name: str) -> dict[str | None, list[Lead]]:
        found: dict[str | None, list[Lead]] = {}
        for key, step, spelling in variants(name):
            for hit in self._lexicon.hits(key):
                if hit.type == "gene":
                    found.setdefault(hit.taxon, []).append(Lead(hit, step, spelling))
        return found

    def _evidence(self, name: str, taxon: str) -> tuple[bool, bool, bool]:
        """Whether the species has a gene of that name, as its symbol, and written in just that case."""
        leads = [lead for lead in self.leads(name).get(taxon, []) if lead.step < EXTENDED]
        same_case = any(_same_case(lead.spelling, self._lexicon.unpack(lead.hit)) for lead in leads[:3])
        return bool(leads), any(lead.hit.preferred for lead in leads), same_case

    def _genes(self, name: str, taxon: str) -> dict[str, tuple[Entry, Lead]]:
        leads = self.leads(name).get(taxon, [])
        if taxon not in _SHARING_SYMBOLS:  # a plant's "PIN" is a family, whereas a vertebrate's "Akt" is mostly AKT1
            leads = [lead for lead in leads if lead.step < EXTENDED]
        else:
            symbols = [(symbol, LEARNT) for symbol in self._usage.get(name_key(name), {})]
            for relative in {HUMAN, MOUSE} - {taxon}:
                theirs = (lead.hit for lead in self.leads(name).get(relative, []) if lead.step < EXTENDED)
                symbols += [(name_key(entry.name), ORTHOLOGUE) for entry in self._lexicon.entries(theirs)]
            leads = leads + [
                Lead(hit, step, name) for symbol, step in sorted(symbols) for hit in self._with_symbol(symbol, taxon)
            ]
        found: dict[str, tuple[Entry, Lead]] = {}
        for lead in leads:
            entry = self._lexicon.unpack(lead.hit)
            found.setdefault(entry.id, (entry, lead))
        return found

    def _with_symbol(self, key: str, taxon: str) -> list[Hit]:
        hits = [hit for hit in self._lexicon.hits(key) if hit.taxon == taxon]
        return [hit for hit in hits if hit.preferred] or (hits if len(hits) == 1 else [])

    def _described(self, entry: Entry) -> Entry:
        """Of the vertebrates, only the human table has full names."""
        if entry.taxon == HUMAN or entry.taxon not in _SHARING_SYMBOLS:
            return entry
        return next(map(self._lexicon.unpack, self._with_symbol(name_key(entry.name), HUMAN)), entry)
