"""Fills in the topic scores of documents."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from pipelines.document import Document, Window
from pipelines.topics.model import Texts, TopicModel, abstract_emphasis
from pipelines.topics.names import SHIPPED_MODEL, own_topic_files, topic_names
from pipelines.triage.storage import read_model

WINDOW_SIZES = (5, 7)
_TITLE = 1.25
_TELLING_SHARE = 0.05  # a full text scores as its best windows do: one chance remark among hundreds is not a topic


class TopicScorer:
    def __init__(self, topics_folder: Path | None = None) -> None:
        self._names = topic_names(topics_folder)
        self._models = [read_model(path, TopicModel) for path in (SHIPPED_MODEL, *own_topic_files(topics_folder))]
        known = [name for model in self._models for name in model.names]
        self._shown = [len(known) - 1 - known[::-1].index(name) for name in self._names]

    def annotate(self, documents: Sequence[Document]) -> None:
        if not documents:
            return
        texts = Texts.of(
            [[document.text[start:end] for start, end in document.sentences] for document in documents],
            [_emphasis(document) for document in documents],
        )
        by_model = [model.score(texts) for model in self._models]
        papers, sentences, factors = (np.hstack(parts)[:, self._shown] for parts in zip(*by_model, strict=True))
        end = 0
        for document, paper, factor in zip(documents, papers, factors, strict=True):
            start, end = end, end + len(document.sentences)
            document.sentence_topics = self._named(sentences[start:end] * factor)
            document.window_topics = []
            if any(block.section not in ("title", "abstract") for block in document.blocks):
                for size in (size for size in WINDOW_SIZES if size <= end - start):
                    parts = [
                        model.score_windows(own[start:end], size)
                        for model, (_, own, _) in zip(self._models, by_model, strict=True)
                    ]
                    windows = np.hstack(parts)[:, self._shown]
                    named = self._named(windows * factor)
                    document.window_topics += [Window(first, size, scores) for first, scores in enumerate(named)]
                    best = np.sort(windows, axis=0)[-math.ceil(_TELLING_SHARE * len(windows)) :]
                    paper = np.maximum(paper, best.mean(axis=0))
            (document.topics,) = self._named((paper * factor * (end > start))[None])

    def _named(self, scores: np.ndarray) -> list[dict[str, float]]:
        return [dict(zip(self._names, row, strict=True)) for row in scores.astype(float).round(3).tolist()]


def _emphasis(document: Document) -> np.ndarray:
    """Of each sentence in the paper's summary. The body stands in for a missing abstract."""
    starts, ends = [start for start, _ in document.sentences], {block.section: block.end for block in document.blocks}
    title = bisect_left(starts, ends.get("title", 0))
    summary = bisect_left(starts, ends.get("abstract", len(document.text)))
    return np.concatenate([np.full(title, _TITLE), abstract_emphasis(summary - title), np.zeros(len(starts) - summary)])
