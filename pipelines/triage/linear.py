"""Logistic regressions that favour terms which go with relevance: for whole papers, and for the telling paragraph."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from pipelines.triage.evidence import Batch
from pipelines.triage.terms import Vocabulary

FOLDS = 5
Fit = Callable[[np.ndarray], tuple[np.ndarray, float]]  # which papers to learn from -> weights and bias


@dataclass
class LinearModel:
    vocabulary: Vocabulary
    weights: np.ndarray
    bias: float

    def score_papers(self, batch: Batch) -> np.ndarray:
        return self.vocabulary.presence(batch.phrases) @ self.weights + self.bias

    def score_paragraphs(self, batch: Batch) -> list[np.ndarray]:
        """For each paper, the score of its summary and then of each paragraph."""
        words, papers = batch.paragraphs
        return np.split(self.vocabulary.matrix(words) @ self.weights + self.bias, np.flatnonzero(np.diff(papers)) + 1)


def fit_paper_model(batch: Batch, relevant: np.ndarray, weights: np.ndarray) -> tuple[LinearModel, np.ndarray]:
    """The model, and each paper's score by a model that has not seen it."""
    vocabulary = Vocabulary.fit(batch.phrases, 2 if len(relevant) > 50 else 1)
    matrix = vocabulary.presence(batch.phrases)

    def fit(seen: np.ndarray) -> tuple[np.ndarray, float]:
        return fit_on_presence(matrix[seen], relevant[seen], weights[seen])

    return _cross_fit(vocabulary, relevant, fit, lambda weights: matrix @ weights)


def fit_paragraph_model(batch: Batch, relevant: np.ndarray) -> tuple[LinearModel, np.ndarray]:
    """Multiple-instance learning: a paper is as relevant as its best paragraph, and which that is must be learnt."""
    words, papers = batch.paragraphs
    vocabulary = Vocabulary.fit(words, 3 if words.size > 500 else 1, 60_000)
    matrix = vocabulary.matrix(words)
    by_paper = csr_array((np.ones(len(papers), np.float32), (papers, np.arange(len(papers))))) @ matrix

    def fit(seen: np.ndarray) -> tuple[np.ndarray, float]:
        cues = np.maximum(association(by_paper[seen], relevant[seen]), 0) ** 2
        cues /= cues.max() + 1e-9
        weights, bias = cues**2, 0.0
        for _ in range(2):
            order = np.lexsort((-(matrix @ weights), papers))
            place = np.arange(len(papers)) - np.searchsorted(papers, papers)
            rows = order[seen[papers] & (place < np.where(relevant[papers], 2, 6))]
            weights, bias = fit_logistic(matrix[rows], relevant[papers[rows]], np.ones(len(rows)), cues, 30)
        return weights, bias

    return _cross_fit(vocabulary, relevant, fit, lambda weights: _best(matrix @ weights, papers))


def fit_on_presence(matrix: csr_array, relevant: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, float]:
    return fit_logistic(matrix, relevant, weights, np.abs(10 * association(matrix, relevant)) ** 0.7, 0.015)


def association(matrix: csr_array, relevant: np.ndarray) -> np.ndarray:
    """How well each term's presence correlates with relevance, shrunk for rare terms."""
    overall = _texts_with(matrix) / len(relevant)
    spread = np.sqrt((overall * (1 - overall) + 2 / len(relevant)) * relevant.var() + 1e-9)
    return (_texts_with(matrix[relevant]) / len(relevant) - overall * relevant.mean()) / spread


def fit_logistic(
    matrix: csr_array, relevant: np.ndarray, weights: np.ndarray, scales: np.ndarray, strength: float
) -> tuple[np.ndarray, float]:
    """With both classes counting alike. A term with a large scale may get a large weight."""
    from sklearn.linear_model import LogisticRegression  # takes most of a second, and judging does not need it

    totals = np.where(relevant, weights[relevant].sum(), weights[~relevant].sum())
    scaled = csr_array((matrix.data * scales[matrix.indices], *_int32(matrix.indices, matrix.indptr)), matrix.shape)
    model = LogisticRegression(C=strength, solver="liblinear", tol=1e-3)
    model.fit(scaled, relevant, weights / totals * len(weights) / 2)
    return (model.coef_[0] * scales).astype(np.float32), float(model.intercept_[0])


def deal_folds(relevant: np.ndarray, count: int = FOLDS) -> np.ndarray:
    """A fold for each example, with both classes dealt out evenly."""
    folds = np.empty(len(relevant), int)
    folds[np.lexsort((np.random.default_rng(0).random(len(relevant)), relevant))] = np.arange(len(relevant)) % count
    return folds


def _cross_fit(
    vocabulary: Vocabulary, relevant: np.ndarray, fit: Fit, score: Callable[[np.ndarray], np.ndarray]
) -> tuple[LinearModel, np.ndarray]:
    # The mean of the folds' models scores on the scale that the thresholds were set on; a refit would not.
    folds, scores = deal_folds(relevant), np.empty(len(relevant))
    fits = [fit(folds != fold) for fold in range(FOLDS)]
    for fold, (weights, bias) in enumerate(fits):
        scores[folds == fold] = score(weights)[folds == fold] + bias
    all_weights, biases = zip(*fits, strict=True)
    return LinearModel(vocabulary, np.mean(all_weights, axis=0), float(np.mean(biases))), scores


def _best(scores: np.ndarray, papers: np.ndarray) -> np.ndarray:
    return np.maximum.reduceat(scores, np.flatnonzero(np.diff(papers, prepend=-1)))


def _texts_with(matrix: csr_array) -> np.ndarray:
    return np.bincount(matrix.indices, minlength=matrix.shape[1])


def _int32(*arrays: np.ndarray) -> list[np.ndarray]:
    return [array.astype(np.int32, copy=False) for array in arrays]
