"""Decides which species each gene mention belongs to."""

import math
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from typing import NamedTuple

import numpy as np

from pipelines.document import Document, Entity
from pipelines.entities.features import Reading
from pipelines.entities.gene_names import members, species_prefix
from pipelines.entities.genes import GeneFinder
from pipelines.entities.linking import Context
from pipelines.entities.mentions import REAGENT
from pipelines.lexicons.keys import name_key
from pipelines.lexicons.lexicon import ARABIDOPSIS, E_COLI, HUMAN, MOUSE, RAT
from pipelines.lexicons.tables import own_table

UNLISTED = ""  # stands for an organism that the paper names and the lexicon lacks
RULES = ("previous word", "previous word, spread", "sentence", "sentence, spread")
_USUAL = (HUMAN, MOUSE, RAT, ARABIDOPSIS, E_COLI, "4932", "7227", "6239")
_MOST_NAMED = 8
_NEAR = 20  # characters


_HINTS = {
    word: (row["taxon"], row["strength"]) for row in own_table("species_hints") for word in row["words"].split("|")
}


class SpeciesWord(NamedTuple):
    start: int
    end: int
    taxon: str


class SpeciesClues:
    """The words of a paper that point to an organism."""

    def __init__(self, document: Document, mentions: list[Entity], reading: Reading) -> None:
        self._text = document.text
        self._sentence_starts = [start for start, _ in document.sentences]
        self.hints: Counter[tuple[str, str]] = Counter()
        self.words = _species_words(document.text, mentions)
        for number in [number for number, word in enumerate(reading.tokens.words) if word in _HINTS]:
            taxon, strength = _HINTS[reading.tokens.words[number]]
            self.hints[taxon, strength] += 1
            if strength == "people":
                self.words.append(SpeciesWord(*reading.span(number, number), taxon))
        self.words.sort()
        self.counts = Counter(word.taxon for word in self.words)
        self._starts = [word.start for word in self.words]

    def shares(self) -> dict[str, float]:
        return {taxon: round(count / len(self.words), 4) for taxon, count in self.counts.most_common() if taxon}

    def sentence(self, offset: int) -> int:
        return bisect_right(self._sentence_starts, offset)

    def around(self, gene: Entity) -> tuple[SpeciesWord | None, SpeciesWord | None]:
        """The last species word that starts before or with the mention, and the next one."""
        at = bisect_left(self._starts, gene.start + 1)
        return self.words[at - 1] if at else None, self.words[at] if at < len(self.words) else None

    def by_rules(self, genes: list[Entity]) -> list[tuple[str | None, ...]]:
        """Each mention's species by the four rules of Wang and Grover 2008, in the order of RULES."""
        adjacent, in_sentence = [], []
        for gene in genes:
            before, after = self.around(gene)
            touches = before and not self._text[before.end : gene.start].strip(" -()")
            adjacent.append(before.taxon if before and touches else None)
            near = (word for word in (before, after) if word and self.sentence(word.start) == self.sentence(gene.start))
            in_sentence.append(next((word.taxon for word in near), None))
        names = [self._text[gene.start : gene.end] for gene in genes]
        return list(zip(adjacent, _spread(names, adjacent), in_sentence, _spread(names, in_sentence), strict=True))


def _species_words(text: str, entities: list[Entity]) -> list[SpeciesWord]:
    """Counts a genus for its species that the paper names."""
    mentions = [entity for entity in entities if entity.type == "species" and not REAGENT.match(text, entity.start)]
    of_genus = {e.name.split()[0]: e.taxon for e in reversed(mentions) if e.taxon and e.name and " " in e.name}
    words = []
    for mention in mentions:
        binomial = " " in (name := text[mention.start : mention.end]) and name[0].isupper()
        if (taxon := of_genus.get(mention.name or name, mention.taxon)) or binomial:
            words.append(SpeciesWord(mention.start, mention.end, taxon or UNLISTED))
    return words


def _spread(names: list[str], taxa: list[str | None]) -> list[str | None]:
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    for name, taxon in zip(names, taxa, strict=True):
        if taxon is not None:
            votes[name][taxon] += 1
    usual = {name: counts.most_common(1)[0][0] for name, counts in votes.items()}
    return [usual.get(name) if taxon is None else taxon for name, taxon in zip(names, taxa, strict=True)]


def species_features(
    genes: list[Entity], clues: SpeciesClues, context: Context, finder: GeneFinder, expected: list[str]
) -> tuple[list[str], np.ndarray]:
    """The candidate species, and an array of mentions by species by features."""
    names = [context.name(gene) for gene in genes]
    distinct = list(dict.fromkeys(names))
    prefixes = {name: species_prefix(name) for name in distinct}
    named = [taxon for taxon, _ in clues.counts.most_common(_MOST_NAMED)]
    taxa = list(dict.fromkeys([*named, *expected, *filter(None, prefixes.values()), *_USUAL]))
    column = {taxon: number for number, taxon in enumerate(taxa)}

    pointed = [
        (*rules, prefixes[name], *_neighbours(gene, clues))
        for gene, name, rules in zip(genes, names, clues.by_rules(genes), strict=True)
    ]
    columns = np.array([[column.get(taxon, -1) if taxon is not None else -1 for taxon in row] for row in pointed])
    local = (columns[:, None, :] == np.arange(len(taxa))[None, :, None]).astype(np.float32)
    elsewhere = (columns[:, None, :] >= 0) - local

    known = np.array([[_evidence(name, taxon, context, finder) for taxon in taxa] for name in distinct], np.float32)
    exclusive = known / np.maximum(known.sum(1, keepdims=True), 1)
    row_of = {name: row for row, name in enumerate(distinct)}
    rows = [row_of[name] for name in names]

    group_of: dict[str, int] = {}
    groups = [group_of.setdefault(name_key(context.long_form(name) or name), len(group_of)) for name in names]
    same_name = np.zeros((len(group_of), *local.shape[1:]), np.float32)
    np.add.at(same_name, groups, local)
    same_name /= np.bincount(groups)[:, None, None]

    paper = np.hstack(
        [[_in_paper(taxon, clues, finder) for taxon in taxa], known.mean(0), exclusive.mean(0), local.mean(0)]
    )
    style = np.array([_style(name) for name in distinct])[rows, None, :]
    shape = len(genes), len(taxa)
    parts = [local, elsewhere, same_name[groups], known[rows], exclusive[rows], paper[None], style]
    return taxa, np.concatenate([np.broadcast_to(part, (*shape, part.shape[2])) for part in parts], 2, dtype=np.float32)


def _neighbours(gene: Entity, clues: SpeciesClues) -> tuple[str | None, ...]:
    before, after = clues.around(gene)
    return (
        before.taxon if before else None,
        after.taxon if after else None,
        before.taxon if before and gene.start - before.end < _NEAR else None,
        after.taxon if after and after.start - gene.end < _NEAR else None,
    )


def _evidence(name: str, taxon: str, context: Context, finder: GeneFinder) -> tuple[bool, bool, bool]:
    return finder.evidence(members(context.symbol(name))[0], taxon)


def _in_paper(taxon: str, clues: SpeciesClues, finder: GeneFinder) -> list[float]:
    count, words = clues.counts[taxon], clues.words
    return [
        count > 0,
        math.log1p(count),
        count / max(len(words), 1),
        not words,
        bool(words) and words[0].taxon == taxon,
        bool(words) and words[-1].taxon == taxon,
        any(word.taxon == taxon and clues.sentence(word.start) <= 1 for word in words[:5]),
        *(math.log1p(clues.hints[taxon, strength]) for strength in ("people", "cells", "setting")),
        taxon in finder.taxa,
        taxon == HUMAN,
        taxon == MOUSE,
        taxon == RAT,
        taxon in (E_COLI, "4932"),  # often only the host in which a gene was expressed
    ]


def _style(name: str) -> list[bool]:
    return [name.isupper(), name[0].isupper() and name[1:].islower(), name.islower(), " " in name]
