"""Fits the two rankers for genes: which species a mention belongs to, and which of its genes it names."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
import torch

from pipelines.document import Document, Entity
from pipelines.entities.features import Reading
from pipelines.entities.gene_names import members
from pipelines.entities.genes import GeneFinder, Usage
from pipelines.entities.linking import Context, Linker, read_context
from pipelines.entities.mentions import MentionFinder
from pipelines.entities.species import SpeciesClues, species_features
from pipelines.lexicons.keys import name_key
from pipelines.lexicons.lexicon import ARABIDOPSIS, E_COLI, MAMMALS, Lexicon
from pipelines.text.sentences import SentenceSplitter
from pipelines.training.corpora import Row
from pipelines.training.entities.labels import corpus_rows

LINKED_CORPORA = ("species_assignment", "nlmgene", "gnormplus", "biored", "tmvar3")
_FOLDS = 10
_OTHER_ORGANISMS = {
    "Arabidopsis": 250,
    "Escherichia coli": 150,
    "Bacillus|Pseudomonas|Streptomyces|Staphylococcus": 100,
    r"\b(?:[Rr]ice|[Mm]aize|[Tt]omato|[Ww]heat)\b": 150,
}


class Question(NamedTuple):
    options: np.ndarray
    right: np.ndarray  # which options are; if none is, choosing none is right
    weight: float


class Paper(NamedTuple):
    document: Document
    context: Context
    clues: SpeciesClues


class _Reader:
    def __init__(self, folder: Path) -> None:
        self.lexicon = Lexicon()
        self._splitter, self._linker = SentenceSplitter(), Linker(self.lexicon)
        self._mentions = MentionFinder(folder, self.lexicon)

    def __call__(self, text: str, genes: list[Entity] | None = None) -> Paper:
        document = Document("", text)
        self._splitter.annotate([document])
        reading = Reading(text, document.sentences, self.lexicon)
        found = self._mentions.find(reading)
        others = [entity for entity in found if entity.type != "gene"]
        document.entities = [entity for entity in found if entity.type == "gene"] if genes is None else genes
        context = read_context(document, reading)
        self._linker.link(others, context)
        return Paper(document, context, SpeciesClues(document, others, reading))


def fit_gene_rankers(data: Path, texts: list[str], folder: Path) -> None:
    """Needs the recogniser in `folder`, since the rankers learn from the species words that it finds."""
    read = _Reader(folder)
    rows = {row["pmid"]: row for name in reversed(LINKED_CORPORA) for row in corpus_rows(data, f"entities/{name}.*")}
    papers = [read(row["text"], list(_genes(row, read.lexicon))) for row in rows.values()]
    papers = [paper for paper in papers if paper.document.entities]
    finder = GeneFinder(read.lexicon, {})
    about_species = [question for paper in papers for question in _species_questions(paper, finder, 1.0)]
    about_species += [q for paper in _other_organisms(texts, read) for q in _species_questions(paper, finder, 0.3)]
    _fit(about_species, folder / "species.npz", may_abstain=False)
    about_genes = []
    for fold in range(_FOLDS):  # a paper's own labels must not count as earlier usage
        finder = GeneFinder(read.lexicon, _usage([p for n, p in enumerate(papers) if n % _FOLDS != fold], read.lexicon))
        about_genes += [question for paper in papers[fold::_FOLDS] for question in _gene_questions(paper, finder)]
    _fit(about_genes, folder / "genes.npz", may_abstain=True)
    (folder / "gene_usage.json").write_bytes(msgspec.json.encode(_usage(papers, read.lexicon), order="sorted"))


def _genes(row: Row, lexicon: Lexicon) -> Iterator[Entity]:
    for gene in row["entities"]:
        if gene["type"] == "gene":
            taxon = gene.get("taxon") and lexicon.taxon(gene["taxon"])
            yield Entity(gene["id"], "gene", gene["start"], gene["end"], gene.get("ids", []), taxon=taxon)


def _usage(papers: list[Paper], lexicon: Lexicon) -> Usage:
    usage: dict[str, Counter[str]] = defaultdict(Counter)
    for document, context, _ in papers:
        named = ((context.name(gene), lexicon.entry(gene.ids[0])) for gene in document.entities if len(gene.ids) == 1)
        for key, symbol in {(name_key(name), name_key(entry.name)) for name, entry in named if entry}:
            usage[key][symbol] += 1
    return {key: dict(counts) for key, counts in usage.items()}


def _other_organisms(texts: list[str], read: _Reader) -> Iterator[Paper]:
    """The corpora are about mammals. Here the genes of a paper that names just one other organism are that one's.

    Some are read again with the organism unnamed, to teach the weight of the lexicon and of words such as "seedling".
    """
    chance = random.Random(0)
    for pattern, wanted in _OTHER_ORGANISMS.items():
        matching = [text for text in texts if len(text) < 3000 and re.search(pattern, text[:400])]
        for text in chance.sample(matching, min(len(matching), 2 * wanted)):
            paper = read(text)
            taxon, *others = list(paper.clues.counts) or [""]
            if not taxon or others or taxon in MAMMALS or not paper.document.entities:
                continue
            versions = [paper]
            if taxon in (ARABIDOPSIS, E_COLI) and chance.random() < 0.3:
                for word in reversed(paper.clues.words):
                    text = text[: word.start] + text[word.end :]
                versions.append(read(text))
            for version in versions:
                for gene in version.document.entities:
                    gene.taxon = taxon
                yield version


def _species_questions(paper: Paper, finder: GeneFinder, weight: float) -> Iterator[Question]:
    if genes := paper.document.entities:
        taxa, features = species_features(genes, paper.clues, paper.context, finder, [])
        for gene, options in zip(genes, features, strict=True):
            if gene.taxon in taxa:
                yield Question(options, np.array(taxa) == gene.taxon, weight / len(genes) ** 0.5)


def _gene_questions(paper: Paper, finder: GeneFinder) -> Iterator[Question]:
    context = paper.context
    genes = {(context.symbol(context.name(gene)), gene.taxon): gene for gene in paper.document.entities if gene.taxon}
    keys = {name_key(name) for name, _ in genes}
    for (name, taxon), gene in genes.items():
        for member in members(name):
            if options := finder.options(member, str(taxon), paper.context, keys):
                right = np.array([option.entry.id in gene.ids for option in options])
                yield Question(np.array([option.features for option in options], np.float32), right, 1.0)


def _fit(questions: list[Question], path: Path, *, may_abstain: bool, hidden: int = 16, steps: int = 150) -> None:
    torch.manual_seed(0)
    features = torch.from_numpy(np.concatenate([question.options for question in questions]))
    right = torch.from_numpy(np.concatenate([question.right for question in questions]))
    owner = torch.arange(len(questions)).repeat_interleave(torch.tensor([len(q.right) for q in questions]))
    weights = torch.tensor([question.weight for question in questions])
    unanswered = torch.tensor([not question.right.any() for question in questions]).float()
    width = features.shape[1]
    shapes = {"hidden": (width, hidden), "bias": (hidden,), "output": (hidden,), "direct": (width,)}
    model = {name: (0.1 * torch.randn(shape)).requires_grad_() for name, shape in shapes.items()}
    optimiser = torch.optim.LBFGS(model.values(), max_iter=steps, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        scores = torch.tanh(features @ model["hidden"] + model["bias"]) @ model["output"] + features @ model["direct"]
        odds = scores.clamp(-30, 30).exp()
        total = torch.full_like(weights, float(may_abstain)).index_add(0, owner, odds)
        chosen = unanswered.index_add(0, owner, odds * right)
        penalty = 0.5 * model["direct"].square().sum() + 3 * (
            model["hidden"].square().sum() + model["output"].square().sum()
        )
        value = ((weights * (total / chosen).log()).sum() + penalty) / weights.sum()
        value.backward()
        return value

    optimiser.step(loss)
    np.savez(path, **{name: values.detach().numpy() for name, values in model.items()})
