"""Learns topics from labels that are mostly per paper, by multiple-instance learning.

A paper on a topic has at least one sentence on it, and a paper off it has none. Models of whole papers point to those
sentences first; a model of sentences then chooses again. Every choice is made by a model that has not seen the paper.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit, logit

from pipelines.topics.fitting import FOLDS, Labels, cross_fit
from pipelines.topics.model import Blend, Heads, Texts, TopicModel, pool
from pipelines.triage.calibration import fit_log_odds
from pipelines.triage.linear import deal_folds
from pipelines.triage.terms import Vocabulary
from pipelines.triage.vectors import shipped_vectors

# The parts of the two models of summaries, the best sentence and the mean one. Few examples need the word vectors.
_PAPER_BLEND, _BLEND_FOR_FEW, _FEW = (0.2, 1, 0.2, 0.25), (0.5, 0.5, 0.3, 1), 100
_WINDOW_BLEND = (0.4, 0.6)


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
    annotated: Labels | None = None,
    least_share: float = 0.0,
) -> tuple[TopicModel, np.ndarray]:
    """The model, and each paper's held-out probabilities. Topics are taken to be no rarer than `least_share`.

    `annotated` holds people's labels of sentences in running text, which then set the scale of sentence scores.
    """
    folds = deal_folds(papers.on_topic[:, 0], FOLDS)
    summaries = vocabulary.matrix(texts.summaries)
    focused = cross_fit(summaries, papers, folds, strength=1.5, focus=0.4)
    broad = cross_fit(summaries, papers, folds, strength=0.5, squared=True)

    matrix, meanings = vocabulary.matrix(texts.sentences), _meanings(vocabulary)
    guess = matrix @ focused.weights + focused.bias
    for _ in range(2):
        chosen = _choose_sentences(guess, texts.papers, papers, sentences, focused.held_out)
        sentence = cross_fit(matrix, chosen, folds[texts.papers], strength=1.5, meanings=meanings)
        guess = sentence.held_out
    scaling = _fit_blend([guess], [1], chosen, least_share / 3)
    if annotated:
        scaling = _temper(scaling, guess, annotated)
    pooled = pool(scaling([guess]), texts)
    signals = [focused.held_out, broad.held_out, *pooled]
    few = papers.on_topic.sum(axis=0).min() < _FEW
    model = TopicModel(
        names=list(names),
        vocabulary=vocabulary,
        sentence=Heads.rounded(sentence.weights * scaling.slopes[0], sentence.bias * scaling.slopes[0] + scaling.bias),
        focused=Heads.rounded(focused.weights, focused.bias),
        broad=Heads.rounded(broad.weights, broad.bias),
        paper=_fit_blend(signals, _BLEND_FOR_FEW if few else _PAPER_BLEND, papers, least_share),
        window=_fit_blend(pooled, _WINDOW_BLEND, papers, least_share),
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


def _temper(scaling: Blend, scores: np.ndarray, annotated: Labels) -> Blend:
    """A model agrees with the labels that it chose far better than with people. One correction serves all topics."""
    known = annotated.weights > 0
    log_odds, on_topic = (scores * scaling.slopes + scaling.bias)[known], annotated.on_topic[known]
    slope, bias = fit_log_odds(log_odds[:, None], on_topic, np.ones(1))
    return Blend(scaling.slopes * slope, scaling.bias * slope + bias + logit(on_topic.mean()))


def _meanings(vocabulary: Vocabulary) -> np.ndarray:
    """Word vectors by term. Weights are drawn towards a linear function of them, so that synonyms weigh alike."""
    vectors = shipped_vectors()
    columns = vectors.vocabulary.columns(vocabulary.keys)
    centre = np.average(vectors.table, axis=0, weights=np.exp(-vectors.vocabulary.weights) * vectors.vocabulary.weights)
    return ((vectors.table - centre)[columns] * (columns >= 0)[:, None] * 0.6).astype(np.float32)


def _fit_blend(signals: list[np.ndarray], expected: Sequence[float], labels: Labels, least_share: float) -> Blend:
    """`expected` are the signals' parts in the blend; the labels set only its steepness and its level."""
    slopes, biases = [], []
    for topic, (on_topic, weights) in enumerate(zip(labels.on_topic.T, labels.weights.T, strict=True)):
        known = weights > 0
        scores = np.column_stack([signal[known, topic] for signal in signals])
        parts = np.array(expected) / (scores.std(axis=0) + 1e-6)
        slope, bias = fit_log_odds((scores @ parts)[:, None], on_topic[known], np.array([1.2]), weights[known])
        slopes.append(slope * parts)
        biases.append(bias + logit(max(least_share, np.average(on_topic, weights=weights))))
    return Blend(np.transpose(slopes), np.array(biases))
