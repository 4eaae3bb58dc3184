"""A set of topics' linear scorers, for sentences, windows of sentences and papers."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit, logit

from pipelines.triage.terms import Counts, Terms, Vocabulary

_LEVELS = 120  # weights are rounded to so many steps either side of zero, which makes the file a fifth the size


@dataclass
class Heads:
    """One linear scorer for each topic."""

    codes: np.ndarray  # terms by topics
    steps: np.ndarray
    bias: np.ndarray

    @classmethod
    def rounded(cls, weights: np.ndarray, bias: np.ndarray) -> "Heads":
        steps = (np.abs(weights).max(axis=0) / _LEVELS + 1e-12).astype(np.float32)
        return cls(np.round(weights / steps).astype(np.int8), steps, bias.astype(np.float32))

    @cached_property
    def _weights(self) -> np.ndarray:
        return self.codes * self.steps

    def __call__(self, matrix: csr_array) -> np.ndarray:
        return matrix @ self._weights + self.bias


@dataclass
class Blend:
    """Turns several signals of each topic into its probability."""

    slopes: np.ndarray  # signals by topics
    bias: np.ndarray

    def __call__(self, signals: list[np.ndarray]) -> np.ndarray:
        return expit(sum(signal * slope for signal, slope in zip(signals, self.slopes, strict=True)) + self.bias)


@dataclass
class Texts:
    """The terms of some papers' sentences, and of their summaries: title and abstract, or else the whole."""

    sentences: Counts
    summaries: Counts
    papers: np.ndarray  # of each sentence
    in_summary: np.ndarray

    @classmethod
    def of(cls, sentences: list[str], papers: np.ndarray, in_summary: np.ndarray, size: int) -> "Texts":
        words = Terms.of(sentences)
        terms = words + words.pairs()
        kept = in_summary[terms.rows]
        summaries = Terms(terms.keys[kept], papers[terms.rows[kept]], size)
        return cls(terms.counted(), summaries.counted(), papers, in_summary)

    @classmethod
    def of_summaries(cls, papers: list[list[str]]) -> "Texts":
        owners = np.repeat(np.arange(len(papers)), [len(sentences) for sentences in papers])
        return cls.of(
            [each for sentences in papers for each in sentences], owners, np.ones(len(owners), bool), len(papers)
        )


@dataclass
class TopicModel:
    names: list[str]
    vocabulary: Vocabulary
    sentence: Heads
    by_weight: Heads  # of summaries, on TF-IDF
    by_presence: Heads
    paper: Blend  # of the two above and `pool`
    window: Blend  # of `pool`
    # A topic may presuppose another, as flowering does plants: it then scores no higher than that allows.
    presupposes: dict[str, str]

    def score(self, texts: Texts) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The probabilities of papers and of sentences, and for each paper the factor that both must be scaled by."""
        sentences = expit(self.sentence(self.vocabulary.matrix(texts.sentences)))
        summaries = texts.summaries
        signals = [
            self.by_weight(self.vocabulary.matrix(summaries)),
            self.by_presence(self.vocabulary.presence(summaries)),
        ]
        papers = self.paper(
            [*signals, *pool(sentences[texts.in_summary], texts.papers[texts.in_summary], summaries.size)]
        )
        factors = np.ones_like(papers)
        for name, presupposed in self.presupposes.items():
            factors[:, self.names.index(name)] = np.minimum(1, 4 * papers[:, self.names.index(presupposed)])
        return papers, sentences, factors

    def score_windows(self, sentences: np.ndarray, size: int) -> np.ndarray:
        """The probabilities of every run of so many sentences, by its first."""
        runs = np.lib.stride_tricks.sliding_window_view(sentences, size, axis=0)
        return self.window([_log_odds(runs.max(axis=2)), _log_odds(runs.mean(axis=2))])


def pool(sentences: np.ndarray, papers: np.ndarray, size: int) -> list[np.ndarray]:
    """The log-odds of each paper's best sentence, and of its sentences' mean. `papers` must rise."""
    best, mean = np.zeros((2, size, sentences.shape[1]))
    present, starts, counts = np.unique(papers, return_index=True, return_counts=True)
    if len(present):
        best[present] = np.maximum.reduceat(sentences, starts)
        mean[present] = np.add.reduceat(sentences, starts) / counts[:, None]
    return [_log_odds(best), _log_odds(mean)]


def _log_odds(probabilities: np.ndarray) -> np.ndarray:
    return logit(np.clip(probabilities, 1e-4, 1 - 1e-3))
