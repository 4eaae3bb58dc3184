"""Turns the labelled corpora into views, with an answer to each question about each pair."""

import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

from pipelines.document import Document, Entity, Span
from pipelines.relations.candidates import FAMILIES, View, document_views
from pipelines.relations.questions import QUESTIONS, SIGNS
from pipelines.text.sentences import SentenceSplitter
from pipelines.training.corpora import Row, is_development, read_corpus
from pipelines.training.relations.written import read_written

FOLDS = 5
SPLITTER = SentenceSplitter()


class Corpus(NamedTuple):
    name: str
    folder: str
    types: tuple[str, ...]  # what it labels: a pair that is not listed is a negative
    passes: float  # how often the encoder reads it
    weight: float = 1.0
    has_negatives: bool = True


# DrugProt's other types are not reported, but learning them helps the encoder to tell a substrate from a drug.
SIDE_TYPES = (
    "inhibitor",
    "activator",
    "agonist",
    "antagonist",
    "direct_regulator",
    "indirect_downregulator",
    "indirect_upregulator",
    "part_of",
)
CORPORA = (
    Corpus("whitetext_re", "neuro", ("connectivity",), 5),
    Corpus("whitetext2015_re", "neuro", ("connectivity",), 2.5, 0.7),
    Corpus("aimed", "relations", ("interaction",), 7.5),
    Corpus("bioinfer", "relations", ("interaction",), 7.5),
    Corpus("hprd50", "relations", ("interaction",), 6, 0.7),
    Corpus("iepa", "relations", ("interaction",), 3, 0.5),
    Corpus("lll", "relations", ("interaction",), 6, 0.7),
    Corpus("extri_validated", "relations", ("regulation",), 1.5),
    Corpus("extri_sign", "relations", ("regulation",), 1, 0.5, has_negatives=False),
    Corpus("genia2013", "relations", ("regulation", "interaction"), 1, 0.6),
    Corpus("pathway_curation", "relations", ("regulation", "interaction", "localization"), 1, 0.5),
    Corpus("loctext", "relations", ("localization",), 8),
    Corpus("tmkp_located_in", "relations", ("localization",), 1.4),
    Corpus("drugprot", "relations", ("production", "consumption", *SIDE_TYPES), 5.5),
    Corpus("biored", "entities", ("regulation", "interaction"), 1, 0.5),
)
WRITTEN = Corpus("written", "", tuple(row.name for rows in FAMILIES.values() for row in rows), 6)
LABELLED = {family: Corpus("labelled", "", tuple(row.name for row in rows), 5) for family, rows in FAMILIES.items()}
UNRELATED = {"regulation": 0.0, "interaction": 0.0}
EXPRESSION = re.compile(r"express|transcri|promot|mRNA|induc|repress|level|produc|[np]-?regulat", re.IGNORECASE)
OF_AMOUNT = re.compile(r"(?:egulation|expression|Transcription|Translation)$")


@dataclass(slots=True)
class Example:
    corpus: Corpus
    fold: int  # by article
    view: View
    answers: np.ndarray  # pair x question: 1, 0, or NaN where the corpus does not say
    side_answers: np.ndarray  # pair x SIDE_TYPES


def given_mentions(row: Row) -> Document:
    """A corpus record as `annotate --given-entities` sees it."""
    sentences = [(start, end) for start, end in row.get("sentences", [])]
    document = Document(
        row["id"], row["text"], sentences=sentences, entities=msgspec.convert(row["entities"], list[Entity])
    )
    SPLITTER.annotate([document])
    return document


def corpus_rows(data: Path, name: str, folder: str = "relations") -> list[Row]:
    return read_corpus(data / folder / f"{name}.train.jsonl.gz")


def fold_of(row: Row) -> int:
    return zlib.crc32(str(row.get("pmid") or row.get("pmcid") or row["id"]).encode()) // 10 % FOLDS


def is_expression(relation: Row) -> bool:
    """Event corpora also list the regulation of binding, activity and so on."""
    chain = relation.get("source_type", "")
    return not re.search("egulation|ctivation", chain) or chain.endswith(("Gene_expression", "Transcription"))


def read_examples(data: Path, labelled: list[Row]) -> list[Example]:
    rows = [(c, row) for c in CORPORA for row in corpus_rows(data, c.name, c.folder) if "relations" in row]
    rows += [(LABELLED[row["family"]], row) for row in labelled]
    rows = [(corpus, row) for corpus, row in rows if not is_development(row)]
    rows += [(WRITTEN, row) for row in read_written()]
    return [example for corpus, row in rows for example in row_examples(corpus, row)]


def row_examples(corpus: Corpus, row: Row) -> Iterator[Example]:
    labels = _Labels(corpus, row)
    for view in document_views(given_mentions(row)):
        known = [labels.answers(view, view.mentions[i], view.mentions[j]) for i, j in view.pairs]
        answers, side_answers = (
            np.array([[pair.get(question, np.nan) for question in questions] for pair in known], np.float32)
            for questions in (QUESTIONS[view.family], SIDE_TYPES)
        )
        if not np.isnan(answers).all():
            yield Example(corpus, fold_of(row), view, answers, side_answers)


class _Labels:
    def __init__(self, corpus: Corpus, row: Row) -> None:
        self.corpus, self.row = corpus, row
        spans = {e["id"]: (e["start"], e["end"]) for e in row["entities"]}
        same = {member: group for group in row.get("equivs", []) for member in group}
        self.listed: dict[frozenset[Span], list[tuple[Row, Span]]] = {}
        for relation in row["relations"]:
            for head, tail in product(*(same.get(relation[end], [relation[end]]) for end in ("head", "tail"))):
                self.listed.setdefault(frozenset((spans[head], spans[tail])), []).append((relation, spans[head]))
        self.judged = {frozenset(spans[end] for end in pair) for pair in row.get("candidates", [])}
        self.heads, self.tails = ({spans[r[end]] for r in row["relations"]} for end in ("head", "tail"))
        self.concepts = {
            frozenset((r["head_concept"], r["tail_concept"])) for r in row["relations"] if "head_concept" in r
        }
        self.responders = {spans[r["tail"]] for r in row["relations"] if r["type"].startswith("indirect_")}

    def answers(self, view: View, first: Entity, second: Entity) -> dict[str, float]:
        pair = frozenset(((first.start, first.end), (second.start, second.end)))
        listed = self.listed.get(pair, [])
        if not any(kind.name in self.corpus.types for kind in FAMILIES[view.family]):
            # Two genes whose expression one chemical changes are, nearly always, not said to act on each other.
            return UNRELATED if pair <= self.responders else {}
        if self.concepts:
            # Relations between concepts do not tell which sentence states them, only that no sentence states the rest.
            related = any(frozenset(ids) in self.concepts for ids in product(first.ids, second.ids))
            return {} if related or not (first.ids and second.ids) else UNRELATED
        if self.judged and pair not in self.judged:
            # Two regulators of one target, or two targets of one regulator, are safe to call unrelated.
            alike = pair <= self.heads - self.tails or pair <= self.tails - self.heads
            return UNRELATED if alike else {}
        known = dict.fromkeys(self.corpus.types, 0.0)
        if self.corpus.types == ("interaction",) and not EXPRESSION.search(self.row["text"], *view.sentence):
            known["regulation"] = 0.0
        if any(relation["type"] == "regulation" for relation, _ in listed):
            # Whether this is also an interaction in the broad sense, or changes expression, is known only if listed.
            known = {}
            if not any(OF_AMOUNT.search(r.get("source_type", "")) for r, _ in listed) or not EXPRESSION.search(
                self.row["text"], *view.sentence
            ):
                known["regulation"] = 0.0
        for relation, head in listed:
            name = relation["type"]
            if name not in self.corpus.types or (name == "regulation" and not is_expression(relation)):
                continue
            known[name] = max(known.get(name, 0.0), float(not relation.get("negated")))
            known[f"{name}.directed"] = float(relation.get("directed", False))
            if relation.get("directed"):
                known[f"{name}.forward"] = float(head == (first.start, first.end))
            if relation.get("sign") or "events" not in self.row:
                known |= {f"{name}.{word}": float(relation.get("sign") == sign) for word, sign in SIGNS.items()}
        return known
