"""A set of topics' linear scorers, for sentences, windows of sentences and papers."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain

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
    emphasis: np.ndarray  # how much each sentence counts in its paper's summary

    @classmethod
    def of(cls, papers: Sequence[Sequence[str]], emphasis: Sequence[np.ndarray] = ()) -> "Texts":
        """Without `emphasis`, each paper is an abstract."""
        sizes = [len(sentences) for sentences in papers]
        owners = np.repeat(np.arange(len(papers)), sizes)
        weights = np.concatenate(emphasis or [abstract_emphasis(size) for size in sizes])
        words = Terms.of(chain.from_iterable(papers))
        terms = words + words.pairs()
        kept = weights[terms.rows] > 0
        summaries = Terms(terms.keys[kept], owners[terms.rows[kept]], len(papers)).counted(weights[terms.rows[kept]])
        return cls(terms.counted(), summaries, owners, weights)


@lru_cache(maxsize=64)
def abstract_emphasis(size: int) -> np.ndarray:
    """An abstract opens with what was known, and ends with what the paper adds."""
    return np.linspace(0.75, 1.25, size) * np.minimum(0.4 + 0.3 * np.arange(size), 1) if size > 3 else np.ones(size)


@dataclass
class TopicModel:
    names: list[str]
    vocabulary: Vocabulary
    sentence: Heads
    focused: Heads  # of summaries, leaning on the terms that go with a topic
    broad: Heads  # of summaries, with all terms alike
    paper: Blend  # of the two above and `pool`
    window: Blend  # of `pool`
    # A topic may presuppose another, as flowering does plants: it then scores no higher than that allows.
    presupposes: dict[str, str]

    def score(self, texts: Texts) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The probabilities of papers and of sentences, and for each paper the factor that both must be scaled by."""
        sentences = expit(self.sentence(self.vocabulary.matrix(texts.sentences)))
        summaries = self.vocabulary.matrix(texts.summaries)
        papers = self.paper([self.focused(summaries), self.broad(summaries), *pool(sentences, texts)])
        factors = np.ones_like(papers)
        for name, presupposed in self.presupposes.items():
            factors[:, self.names.index(name)] = np.minimum(1, 4 * papers[:, self.names.index(presupposed)]) ** 2
        return papers, sentences, factors

    def score_windows(self, sentences: np.ndarray, size: int) -> np.ndarray:
        """The probabilities of every run of so many sentences, by its first."""
        runs = np.lib.stride_tricks.sliding_window_view(sentences, size, axis=0)
        return self.window([_log_odds(runs.max(axis=2)), _log_odds(runs.mean(axis=2))])


def pool(sentences: np.ndarray, texts: Texts) -> list[np.ndarray]:
    """The log-odds of the best sentence of each paper's summary, and of the mean of its sentences."""
    best, mean = np.zeros((2, texts.summaries.size, sentences.shape[1]))
    present, starts = np.unique(texts.papers, return_index=True)
    if len(present):
        emphasis = texts.emphasis[:, None]
        best[present] = np.maximum.reduceat(sentences * np.minimum(emphasis, 1), starts)
        mean[present] = np.add.reduceat(sentences * emphasis, starts) / np.add.reduceat(emphasis + 1e-9, starts)
    return [_log_odds(best), _log_odds(mean)]


def _log_odds(probabilities: np.ndarray) -> np.ndarray:
    return logit(np.clip(probabilities, 1e-4, 1 - 1e-3))
