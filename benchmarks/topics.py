"""Checks the shipped topics against people's labels that training did not see.

python benchmarks/topics.py DATA_FOLDER
"""

import sys
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
from sklearn.metrics import average_precision_score, roc_auc_score

from pipelines.document import Document, Span
from pipelines.paper import Paper, Passage
from pipelines.text.sentences import SentenceSplitter
from pipelines.topics.model import Texts
from pipelines.topics.own import learn_own_topic
from pipelines.topics.scorer import TopicScorer
from pipelines.training.corpora import is_development, read_corpus
from pipelines.training.topic_corpus import CURATED, TOPICS, relation_corpora, relation_examples, sentences_of, split

Judged = list[tuple[float, bool]]
EDGES = [0.2, 0.4, 0.6, 0.8]


def scored(documents: list[Document]) -> list[Document]:
    TopicScorer().annotate(documents)
    return documents


def papers(data: Path) -> dict[str, Judged]:
    rows = [row for row in read_corpus(data / "triage/arabidopsis_topics.train.jsonl.gz") if is_development(row)]
    pairs = list(zip(rows, scored(split([row["abstract"] for row in rows])), strict=True))
    return {topic: [(document.topics[topic], topic in row["labels"]) for row, document in pairs] for topic in CURATED}


def relation_sentences(data: Path) -> dict[str, Judged]:
    judged: dict[str, Judged] = defaultdict(list)
    for path, topics in relation_corpora(data).items():
        if path.name.startswith(("extri", "tmkp", "whitetext2015", "bioinfer")):
            continue  # these hold chosen sentences, not running text
        rows = [row for row in read_corpus(path) if is_development(row)]
        documents = scored(split([row["text"] for row in rows]))
        for example, document in zip(relation_examples(rows, topics), documents, strict=True):
            for topic, stating in example.stating.items():
                judged[topic] += [(each[topic], at in stating) for at, each in enumerate(document.sentence_topics)]
    return {topic: pairs for topic, pairs in judged.items() if any(on for _, on in pairs)}


def hallmark_sentences(data: Path) -> dict[str, Judged]:
    rows = [row for part in ("train", "dev") for row in read_corpus(data / f"triage/hoc.{part}.jsonl.gz")]
    documents = scored([Document("", row["abstract"], sentences=row["sentences"]) for row in rows])
    judged = [
        (scores["cell_cycle"], any("Cell cycle" in label for label in labels))
        for row, document in zip(rows, documents, strict=True)
        for scores, labels in zip(document.sentence_topics, row["sentence_labels"], strict=True)
    ]
    return {"cell_cycle": judged}


def passages(data: Path) -> tuple[dict[str, Judged], dict[str, Judged]]:
    """Sentences, and windows of five, of full texts: on a topic if they overlap a passage that curators quoted."""
    sentences, windows = defaultdict(list), defaultdict(list)
    rows = read_corpus(data / "triage/bc4go.train.jsonl.gz")
    documents = [
        Paper("", *row["paragraphs"][:2], [*map(Passage, row["paragraphs"][2:])]).to_document() for row in rows
    ]
    SentenceSplitter().annotate(documents)
    for row, document in zip(rows, scored(documents), strict=True):
        starts = np.cumsum([0, *(len(text) + 1 for text in row["paragraphs"])])
        for topic in CURATED[:6]:
            quoted: list[Span] = [
                (starts[each["paragraph"]] + each["start"], starts[each["paragraph"]] + each["end"])
                for each in row["evidence"]
                if topic in each["labels"]
            ]
            truth = [any(start < last and first < end for first, last in quoted) for start, end in document.sentences]
            sentences[topic] += [(each[topic], on) for each, on in zip(document.sentence_topics, truth, strict=True)]
            fives = [window for window in document.window_topics if window.size == 5]
            windows[topic] += [(each.topics[topic], any(truth[each.first : each.first + 5])) for each in fives]
    return sentences, windows


def show(title: str, judged: dict[str, Judged]) -> None:
    print(f"\n{title}\n\n| topic | on topic | AP | ROC area | 0-0.2 | 0.2-0.4 | 0.4-0.6 | 0.6-0.8 | 0.8-1 |")
    print("| --- " * 9 + "|")
    precisions = []
    for topic, pairs in [*judged.items(), ("all", [pair for each in judged.values() for pair in each])]:
        scores, truth = (np.array(column) for column in zip(*pairs, strict=True))
        bins = [truth[np.digitize(scores, EDGES) == place] for place in range(len(EDGES) + 1)]
        cells = " | ".join(f"{inside.mean():.0%} of {len(inside):,}" if len(inside) else "-" for inside in bins)
        precisions.append(
            100 * (np.mean(precisions) / 100 if topic == "all" else average_precision_score(truth, scores))
        )
        print(
            f"| {topic} | {truth.sum()} | {precisions[-1]:.1f} | {100 * roc_auc_score(truth, scores):.1f} | {cells} |"
        )


def own_topics(data: Path) -> None:
    """LitCovid's topics, each learnt from 20 papers against 1,000 unlabelled ones, and tried on the rest."""
    rows = read_corpus(data / "triage/litcovid.train.jsonl.gz")
    texts = [sentences_of(document) for document in split([row["abstract"] for row in rows])]
    print("\nOwn topics\n\n| topic | share of papers | AP | seconds |\n" + "| --- " * 4 + "|")
    for name in ("Case Report", "Transmission", "Mechanism"):
        truth, start = np.array([name in row["labels"] for row in rows]), time.process_time()
        chosen = np.flatnonzero(truth)[:20]
        background = [texts[row] for row in range(1000) if row not in chosen]
        model, _ = learn_own_topic(name, [texts[row] for row in chosen], [], background)
        seconds = time.process_time() - start
        precision = average_precision_score(truth[1000:], model.score(Texts.of(texts[1000:]))[0][:, 0])
        print(f"| {name} | {truth.mean():.0%} | {100 * precision:.1f} | {seconds:.1f} |")


def clinical(data: Path) -> None:
    """Drug trials, which no plant topic should claim; they also serve for timing."""
    rows = [row for path in sorted(data.glob("triage/cohen_*")) for row in read_corpus(path)[::3] if row["abstract"]]
    documents = split([f"{row['title']}\n{row['abstract']}" for row in rows])
    start = time.process_time()
    scorer = TopicScorer()
    loaded = time.process_time()
    for first in range(0, len(documents), 200):
        scorer.annotate(documents[first : first + 200])
    each = (time.process_time() - loaded) / len(documents)
    print(f"\nLoading takes {loaded - start:.2f} s, and an abstract {1000 * each:.2f} ms.")
    plant = [name for name, table in TOPICS.items() if "presupposes" in table]
    highest = max(scores[name] for one in documents for scores in [one.topics, *one.sentence_topics] for name in plant)
    print(f"The highest plant topic score of {len(documents):,} clinical abstracts and their sentences: {highest:.3f}")


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    show("Papers: GO annotations of Arabidopsis", papers(folder))
    show("Sentences: those that state a relation", relation_sentences(folder))
    show("Sentences: Hallmarks of Cancer", hallmark_sentences(folder))
    for name, results in zip(("Sentences", "Windows of five"), passages(folder), strict=True):
        show(f"{name}: BioCreative IV GO passages", results)
    own_topics(folder)
    clinical(folder)
