"""Gathers what the shipped topics learn from: curators' labels where there are any, and seed phrases elsewhere."""

import random
import tomllib
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from pipelines.document import Document
from pipelines.text.sentences import SentenceSplitter
from pipelines.topics.fitting import Labels
from pipelines.training.corpora import Row, is_development, read_corpus
from pipelines.training.topic_vectors import read_abstracts
from pipelines.triage.keywords import KeywordMatcher

TOPICS = tomllib.loads(Path(__file__).with_name("topics.toml").read_text("utf-8"))
NAMES = list(TOPICS)
CURATED = NAMES[:8]  # those that GO annotations label
PLANT = NAMES.index("plant")
# Abstracts without topic labels: how many to take, and whether they are on plants (None: some are).
UNLABELLED = {
    "triage/arabidopsis_unlabelled.train.jsonl.gz": (2500, True),
    "pubmed/europepmc/plants-mesh.train.jsonl.gz": (1200, True),
    "pubmed/bulk/2021/updatefiles/pubmed21n1298.xml.gz": (5000, None),
    "pubmed/bulk/2020/baseline/pubmed20n0014.xml.gz": (1500, None),
    "triage/bc6pm.train.jsonl.gz": (1000, None),
    "entities/nlmgene.train.jsonl.gz": (400, None),
    "entities/bc5cdr.train.jsonl.gz": (400, False),
    "neuro/whitetext_ner.train.jsonl.gz": (400, False),
}
_MOST_PER_CORPUS = 1500
_DECOYS = 1500
_WEAK = 0.2  # the weight of a paper's label that only seeds vouch for


@dataclass
class Example:
    sentences: list[str]
    on_plants: bool | None = None
    curated: list[str] | None = None  # its topics by GO annotations
    stating: dict[str, set[int]] = field(default_factory=dict)  # topic -> the sentences with a relation of its kind
    is_decoy: bool = False


def split(texts: list[str]) -> list[Document]:
    documents = [Document("", text) for text in texts]
    SentenceSplitter().annotate(documents)
    return documents


def sentences_of(document: Document) -> list[str]:
    return [document.text[start:end] for start, end in document.sentences]


def relation_corpora(data: Path) -> dict[Path, dict[str, str]]:
    """Each corpus, with the topic of each of its relation types."""
    corpora: dict[Path, dict[str, str]] = {}
    for topic, table in TOPICS.items():
        for kind, names in table.get("relations", {}).items():
            for name in names:
                corpora.setdefault(next(data.glob(f"*/{name}.train.jsonl.gz")), {})[kind] = topic
    return corpora


def relation_examples(rows: list[Row], topics: dict[str, str]) -> list[Example]:
    examples = []
    for row, document in zip(rows, split([row["text"] for row in rows]), strict=True):
        starts = [start for start, _ in document.sentences]
        place = {each["id"]: int(np.searchsorted(starts, each["start"], "right")) - 1 for each in row["entities"]}
        stating: dict[str, set[int]] = {topic: set() for topic in topics.values()}
        for relation in row["relations"]:
            if relation["type"] in topics and place[relation["head"]] == place[relation["tail"]]:
                stating[topics[relation["type"]]].add(place[relation["head"]])
        examples.append(Example(sentences_of(document), stating=stating))
    return examples


def gather(data: Path) -> list[Example]:
    curated = read_corpus(data / "triage/arabidopsis_topics.train.jsonl.gz")
    rows = [row for row in curated if not is_development(row)]
    documents = split([row["abstract"] for row in rows])
    examples = [Example(sentences_of(each), True, row["labels"]) for row, each in zip(rows, documents, strict=True)]
    taken = {row["pmid"] for row in curated}
    for path, topics in relation_corpora(data).items():
        rows = [row for row in read_corpus(path) if not is_development(row)]
        rows.sort(key=lambda row: not any(relation["type"] in topics for relation in row["relations"]))
        examples += relation_examples(rows[:_MOST_PER_CORPUS], topics)
        taken |= {row["pmid"] for row in rows if "pmid" in row}
    for name, (count, on_plants) in UNLABELLED.items():
        texts = [paper.text for paper in read_abstracts(data / name) if paper.pmid not in taken]
        chosen = np.random.default_rng(0).permutation(len(texts))[:count]
        examples += [Example(sentences_of(each), on_plants) for each in split([texts[row] for row in chosen])]
    examples = [example for example in examples if example.sentences]
    return examples + decoys(examples)


def decoys(examples: list[Example]) -> list[Example]:
    """Excerpts of papers that are not on plants, with phrases put in that only sound as if they were."""
    chance, phrases = random.Random(0), TOPICS["plant"]["decoys"]
    others = [example for example in examples if example.on_plants is False]
    made = []
    for example in chance.choices(others, k=_DECOYS):
        own = chance.sample(phrases, 2)
        excerpt = chance.choices(example.sentences, k=chance.randint(1, 4))
        sentences = [" ".join([chance.choice(own), *each.split()[: chance.randint(6, 30)]]) for each in excerpt]
        made.append(Example(sentences, on_plants=False, is_decoy=True))
    return made


def find_seeds(sentences: list[str]) -> np.ndarray:
    columns = []
    for table in TOPICS.values():
        alone, first, second = (KeywordMatcher(table.get(key, ())).matches for key in ("any", "both", "and"))
        columns.append([alone(sentence) or (first(sentence) and second(sentence)) for sentence in sentences])
    return np.transpose(columns)


def label(examples: list[Example], seeds: np.ndarray) -> tuple[Labels, Labels]:
    """The labels of the papers, and of those of their sentences of which something is known."""
    papers = Labels(np.zeros((len(examples), len(NAMES)), bool), np.zeros((len(examples), len(NAMES)), np.float32))
    sentences = Labels(seeds.copy(), np.zeros(seeds.shape, np.float32))
    needs_plants = np.array(["presupposes" in table for table in TOPICS.values()])
    ends = np.cumsum([len(example.sentences) for example in examples])
    for example, on_topic, weights, end in zip(examples, papers.on_topic, papers.weights, ends, strict=True):
        rows = slice(end - len(example.sentences), end)
        marked, sentence_weights = sentences.on_topic[rows], sentences.weights[rows]
        if example.is_decoy:
            marked[:], weights[PLANT], sentence_weights[:, PLANT] = False, _WEAK, 1
            continue
        plant_seeds = marked[:, PLANT].sum()
        if example.on_plants is False or (example.on_plants is None and not plant_seeds):
            marked[:, needs_plants] = marked[:, PLANT] = False
        hits, is_abstract = marked.sum(axis=0), len(marked) > 3
        on_topic[:] = hits >= 3
        weights[:] = _WEAK * (on_topic | (hits == 0)) * is_abstract
        if example.on_plants:
            # Seeds would teach another sense of these topics than curators have, on just the papers that they label.
            weights[: len(CURATED)] = 0
            on_topic[PLANT], weights[PLANT] = True, _WEAK
        if example.curated is not None:
            on_topic[: len(CURATED)], weights[: len(CURATED)] = [name in example.curated for name in CURATED], 1

        # A seed is the surer the more its paper agrees, and where a paper has none, no sentence is on the topic.
        sentence_weights[:] = np.where(marked, np.where(on_topic | (hits > 1), 1, 0.5), 0.5 * (hits == 0) * ~on_topic)
        sentence_weights += 0.15 * (~marked & (hits > 0) & ~on_topic)
        for name, numbers in example.stating.items():
            topic = NAMES.index(name)
            marked[list(numbers), topic], sentence_weights[list(numbers), topic] = True, 0.7
            if numbers:
                on_topic[topic], weights[topic] = True, _WEAK * is_abstract
    return papers, sentences


def annotated_sentences(examples: list[Example]) -> Labels:
    """Which sentences state a relation, in the running text that people annotated throughout."""
    ends = np.cumsum([len(example.sentences) for example in examples])
    labels = Labels(np.zeros((ends[-1], len(NAMES)), bool), np.zeros((ends[-1], len(NAMES)), np.float32))
    for example, end in zip(examples, ends, strict=True):
        start = end - len(example.sentences)
        for name, numbers in example.stating.items() if len(example.sentences) > 5 else ():
            labels.weights[start:end, NAMES.index(name)] = 1
            labels.on_topic[[start + number for number in numbers], NAMES.index(name)] = True
    return labels
