"""Trains the shipped topics: python -m pipelines.training.topic_model DATA_FOLDER"""

import sys
from pathlib import Path

import numpy as np

from pipelines.topics.learning import learn_topics, topic_vocabulary
from pipelines.topics.model import Texts, TopicModel
from pipelines.topics.names import SHIPPED_MODEL
from pipelines.training.topic_corpus import (
    CURATED,
    NAMES,
    TOPICS,
    Example,
    annotated_sentences,
    find_seeds,
    gather,
    label,
)
from pipelines.triage.storage import write_model
from pipelines.triage.thresholds import HeldOut

_TERMS = 80_000


def train(examples: list[Example], seeds: np.ndarray) -> TopicModel:
    texts = Texts.of([example.sentences for example in examples])
    papers, sentences = label(examples, seeds)
    vocabulary = topic_vocabulary(texts, 6, _TERMS)
    model, held_out = learn_topics(NAMES, texts, vocabulary, papers, sentences, annotated_sentences(examples))
    model.presupposes = {name: table["presupposes"] for name, table in TOPICS.items() if "presupposes" in table}

    curated = np.array([example.curated is not None for example in examples])
    precisions = [
        HeldOut(scores, truth, truth.mean()).average_precision
        for scores, truth in zip(held_out[curated].T[: len(CURATED)], papers.on_topic[curated].T, strict=False)
    ]
    print(
        f"Cross-validated average precision on the curated papers: {np.mean(precisions):.1%}", np.round(precisions, 2)
    )
    return model


if __name__ == "__main__":
    gathered = gather(Path(sys.argv[1]))
    found = find_seeds([sentence for example in gathered for sentence in example.sentences])
    write_model(SHIPPED_MODEL, train(gathered, found), level=19)
    print(f"Wrote {SHIPPED_MODEL} from {len(gathered):,} papers")
