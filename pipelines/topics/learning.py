"""Learns topics from labels that are mostly per paper, by multiple-instance learning.

A paper on a topic has at least one sentence on it, and a paper off it has none. Models of whole papers point to those
sentences first; a model of sentences then chooses again. Every choice is made by a model that has not seen the paper.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import expit, log_expit, logit

from pipelines.topics.model import Blend, Heads, Texts, TopicModel, pool
from pipelines.triage.calibration import fit_log_odds
from pipelines.triage.linear import association, deal_folds
from pipelines.triage.terms import Vocabulary
from pipelines.triage.vectors import shipped_vectors

_FOLDS = 4


@dataclass
class Labels:
    """Arrays of examples by topics. A weight of zero says that nothing is known."""

    on_topic: np.ndarray
    weights: np.ndarray


@dataclass
class _Fitted:
    weights: np.ndarray
    bias: np.ndarray
    held_out: np.ndarray


def topic_vocabulary(texts: Texts, min_papers: int, limit: int) -> Vocabulary:
    """The papers' commonest terms, and every word that has a vector: its synonyms may be among the examples."""
    own, general = Vocabulary.fit(texts.summaries, min_papers, limit), shipped_vectors().vocabulary
    keys = np.union1d(own.keys, general.keys)
    return Vocabulary(keys, np.where(general.columns(keys) >= 0, general.weigh(keys), own.weigh(keys)))


def learn_topics(
    names: Sequence[str],
    texts: Texts,
    vocabulary: Vocabulary,
    papers: Labels,
    sentences: Labels,
    least_share: float = 0.0,
) -> tuple[TopicModel, np.ndarray]:
    """The model, and each paper's held-out probabilities. Topics are taken to be no rarer than `least_share`."""
    folds = deal_folds(papers.on_topic[:, 0], _FOLDS)
    meanings = _meanings(vocabulary)
    weighted, present = vocabulary.matrix(texts.summaries), vocabulary.presence(texts.summaries)
    by_weight = _cross_fit(weighted, papers, folds, meanings, strength=3.0, focus=0.0)
    by_presence = _cross_fit(present, papers, folds, meanings[:, :0], strength=0.015, focus=0.7)

    matrix, own_folds = vocabulary.matrix(texts.sentences), folds[texts.papers]
    guess = matrix @ by_weight.weights
    for _ in range(2):
        chosen = _choose_sentences(guess, texts.papers, papers, sentences, by_weight.held_out)
        sentence = _cross_fit(matrix, chosen, own_folds, meanings, strength=4.0, focus=0.0)
        guess = sentence.held_out
    scaling = _fit_blend([guess], chosen, least_share / 3)
    pooled = pool(scaling([guess]), texts.papers, len(folds))
    signals = [by_weight.held_out, by_presence.held_out, *pooled]
    model = TopicModel(
        names=list(names),
        vocabulary=vocabulary,
        sentence=Heads.rounded(sentence.weights * scaling.slopes[0], sentence.bias * scaling.slopes[0] + scaling.bias),
        by_weight=Heads.rounded(by_weight.weights, by_weight.bias),
        by_presence=Heads.rounded(by_presence.weights, by_presence.bias),
        paper=_fit_blend(signals, papers, least_share),
        window=_fit_blend(pooled, papers, least_share),
        presupposes={},
    )
    return model, model.paper(signals)


def _choose_sentences(
    guess: np.ndarray, owners: np.ndarray, papers: Labels, known: Labels, doubt: np.ndarray
) -> Labels:
    """Labels for the sentences that have none, from their papers' labels and from how they scored so far."""
    starts = np.flatnonzero(np.diff(owners, prepend=-1))
    sizes = np.diff(starts, append=len(owners))
    best = np.repeat(np.maximum.reduceat(guess, starts), sizes, axis=0)
    mean = np.repeat(np.add.reduceat(guess, starts) / sizes[:, None], sizes, axis=0)
    on_topic, weights = papers.on_topic[owners], papers.weights[owners]
    # The best of a paper's sentences is on its topic, and its worse half is not; the rest is left open.
    witness = on_topic & (guess >= best - 0.2 * (best - mean))
    # A curator may have read past the abstract, or left a topic out: labels that the text belies count for little.
    belief = expit(2 * np.where(on_topic, 1, -1) * doubt[owners] + 1)
    weights = weights * belief * np.where(on_topic, np.where(witness, 1, 0.3 * (guess < np.minimum(mean, 0))), 1)
    stated = known.weights > 0
    return Labels(
        np.where(stated, known.on_topic, witness), np.where(stated, known.weights, weights).astype(np.float32)
    )


def _meanings(vocabulary: Vocabulary) -> np.ndarray:
    """Word vectors by term. Weights are drawn towards a linear function of them, so that synonyms weigh alike."""
    vectors = shipped_vectors()
    columns = vectors.vocabulary.columns(vocabulary.keys)
    centre = np.average(vectors.table, axis=0, weights=np.exp(-vectors.vocabulary.weights) * vectors.vocabulary.weights)
    return ((vectors.table - centre)[columns] * (columns >= 0)[:, None] * 0.6).astype(np.float32)


def _cross_fit(
    matrix: csr_array, labels: Labels, folds: np.ndarray, meanings: np.ndarray, strength: float, focus: float
) -> _Fitted:
    """The mean of the folds' models. With `focus`, terms that go with a topic may get larger weights."""
    held_out, fits = np.empty(labels.weights.shape, np.float32), []
    for fold in range(_FOLDS):
        seen = (folds != fold) & labels.weights.any(axis=1)
        part, on_topic, weights = matrix[seen], labels.on_topic[seen], labels.weights[seen]
        scales = np.ones((matrix.shape[1], weights.shape[1]), np.float32)
        for topic, sure in enumerate((weights == weights.max(axis=0)).T if focus else ()):
            both = sure if 0 < on_topic[sure, topic].mean() < 1 else weights[:, topic] > 0
            scales[:, topic] = np.abs(10 * association(part[both], on_topic[both, topic])) ** focus
        fits.append(_fit_logistic(part, Labels(on_topic, weights * strength), scales, meanings))
        held_out[folds == fold] = matrix[folds == fold] @ fits[-1][0] + fits[-1][1]
    all_weights, biases = zip(*fits, strict=True)
    return _Fitted(np.mean(all_weights, axis=0), np.mean(biases, axis=0), held_out)


def _fit_logistic(
    matrix: csr_array, labels: Labels, scales: np.ndarray, meanings: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """All topics in one pass over the matrix, each with its two classes counting alike."""
    found, others = ((labels.weights * side).sum(axis=0) + 1e-9 for side in (labels.on_topic, ~labels.on_topic))
    counts = (labels.weights * np.where(labels.on_topic, others / found, 1) * (found / others) ** 0.25).astype(
        np.float32
    )
    signs = np.where(labels.on_topic, 1, -1).astype(np.float32)
    terms, topics = scales.shape
    used = np.flatnonzero(meanings.any(axis=1))
    table = meanings[used]

    def unpack(parameters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        own, shared, bias = np.split(parameters.astype(np.float32).reshape(-1, topics), [terms, -1])
        weights = own * scales
        weights[used] += table @ shared
        return weights, bias[0]

    def loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        weights, bias = unpack(parameters)
        fit = log_expit(signs * (matrix @ weights + bias))
        errors = counts * signs * np.expm1(fit)
        by_term = matrix.T @ errors
        gradient = np.vstack([by_term * scales, table.T @ by_term[used], errors.sum(axis=0)]).ravel().astype(float)
        gradient[:-topics] += parameters[:-topics]
        return parameters[:-topics] @ parameters[:-topics] / 2 - np.sum(counts * fit, dtype=float), gradient

    start = np.zeros((terms + meanings.shape[1] + 1) * topics)
    return unpack(minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 50, "maxcor": 5}).x)


def _fit_blend(signals: list[np.ndarray], labels: Labels, least_share: float) -> Blend:
    slopes, biases = [], []
    for topic, (on_topic, weights) in enumerate(zip(labels.on_topic.T, labels.weights.T, strict=True)):
        known = weights > 0
        scores = np.column_stack([signal[known, topic] for signal in signals])
        slope, bias = fit_log_odds(scores, on_topic[known], np.full(len(signals), 1.2 / len(signals)), weights[known])
        slopes.append(slope)
        biases.append(bias + logit(max(least_share, np.average(on_topic, weights=weights))))
    return Blend(np.transpose(slopes), np.array(biases))
