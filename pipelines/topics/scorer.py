"""Fills in the topic scores of documents."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy.special import expit

from pipelines.document import Document, Window
from pipelines.topics.names import SHIPPED_MODEL, SHIPPED_TOPICS
from pipelines.triage.terms import Terms, Vocabulary


class TopicScorer:
    def __init__(self, topics_folder: Path | None = None) -> None:
        with np.load(SHIPPED_MODEL) as arrays:
            self.vocabulary = Vocabulary(arrays["keys"], arrays["idf"])
            self.weights, self.bias = arrays["weights"].astype(np.float32), arrays["bias"]

    def _score(self, texts: list[str]) -> list[dict[str, float]]:
        scores = expit(self.vocabulary.matrix(Terms.of(texts).counted()) @ self.weights + self.bias)
        return [dict(zip(SHIPPED_TOPICS, row, strict=True)) for row in scores.round(3).tolist()]

    def annotate(self, documents: Sequence[Document]) -> None:
        papers = self._score([document.text for document in documents])
        sentences = iter(self._score([d.text[start:end] for d in documents for start, end in d.sentences]))
        for document, topics in zip(documents, papers, strict=True):
            document.topics = topics
            document.sentence_topics = [next(sentences) for _ in document.sentences]
            if any(block.section not in ("title", "abstract") for block in document.blocks):
                spans = document.sentences
                places = [(first, size) for size in (5, 7) for first in range(len(spans) - size + 1)]
                scores = self._score([document.text[spans[f][0] : spans[f + size - 1][1]] for f, size in places])
                document.window_topics = [Window(*place, score) for place, score in zip(places, scores, strict=True)]
