"""Gives each gene mention a species, and then that species' identifier."""

from pathlib import Path

import numpy as np

from pipelines.document import Document
from pipelines.entities.gene_names import BACTERIAL_SYMBOL, members
from pipelines.entities.genes import GeneFinder, read_usage
from pipelines.entities.linking import Context, identify
from pipelines.entities.ranker import Ranker
from pipelines.entities.species import SpeciesClues, species_features
from pipelines.lexicons.entry import Entry
from pipelines.lexicons.keys import name_key
from pipelines.lexicons.lexicon import MAMMALS, Lexicon

_WATCH_PRIOR = 1.5  # log-odds in favour of a watch's organisms
_MISFIT = 8.0  # and against a mammal, for a name in bacterial style


class GeneLinker:
    def __init__(self, folder: Path, lexicon: Lexicon) -> None:
        self._finder = GeneFinder(lexicon, read_usage(folder / "gene_usage.json"))
        self._species = Ranker(folder / "species.npz")
        self._genes = Ranker(folder / "genes.npz")

    def link(self, document: Document, context: Context, clues: SpeciesClues) -> None:
        genes = [entity for entity in document.entities if entity.type == "gene"]
        if not genes:
            return
        taxa, features = species_features(genes, clues, context, self._finder, document.expected_taxa)
        scores = self._species.scores(features) + [_WATCH_PRIOR * (taxon in document.expected_taxa) for taxon in taxa]
        if clues.counts.keys() - MAMMALS:
            scores -= _MISFIT * np.array([self._misfits(context.name(gene), taxa) for gene in genes])
        keys = {name_key(context.symbol(context.name(gene))) for gene in genes}
        chosen: dict[tuple[str, str], list[Entry]] = {}
        for gene, best in zip(genes, scores.argmax(1).tolist(), strict=True):
            name, taxon = context.symbol(context.name(gene)), taxa[best]
            if (name, taxon) not in chosen:
                chosen[name, taxon] = self._choose(name, taxon, context, keys)
            gene.taxon, gene.name = taxon or None, context.long_form(name)
            identify(gene, chosen[name, taxon])

    def _misfits(self, name: str, taxa: list[str]) -> list[bool]:
        """In a paper on patients with H. pylori, "cagA" is the bacterium's, although a human gene has that alias."""
        is_bacterial = BACTERIAL_SYMBOL.fullmatch(name) is not None
        return [is_bacterial and taxon in MAMMALS and not any(self._finder.evidence(name, taxon)[1:]) for taxon in taxa]

    def _choose(self, name: str, taxon: str, context: Context, keys: set[str]) -> list[Entry]:
        found = {}
        for member in members(name):
            if options := self._finder.options(member, taxon, context, keys):
                scores = self._genes.scores([option.features for option in options])
                odds = np.exp(scores)
                if odds.max() > 0.5 * (1 + odds.sum() - odds.max()):
                    entry = options[scores.argmax()].entry
                    found[entry.id] = entry
        return list(found.values()) or self._finder.family(name, context)
