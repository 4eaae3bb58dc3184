"""Fits the blend, thresholds and gates on sentences that neither model had seen."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize

from pipelines.relations.judge import Calibration, probabilities
from pipelines.relations.questions import QUESTIONS, stated_columns
from pipelines.relations.types import RELATION_TYPES
from pipelines.training.relations.examples import Example

EVEN_BLEND = np.array([0.5, 0.5, 0.0])
PULL = 10.0  # towards the even blend, for questions with few answers
# The encoder is measured before its training ends, which understates it, so the two weights are also held together.
EVENNESS = 300.0
GATE_LOSS = 0.015  # the share of right statements that a gate may cost
HIGHEST_GATE = -2.0  # leaves room for wording that the corpora lack
# Made-up sentences, and labels derived from events or concepts, do not tell how often a statement is right.
INDIRECT = ("written", "genia2013", "pathway_curation", "biored")
# Over a third of localisations span sentences and are mostly missed, which makes each one within reach worth more.
THRESHOLD_SCALES = {"localization": 0.6}


def calibrate(examples: Sequence[Example], linear: Sequence[np.ndarray], encoder: Sequence[np.ndarray]) -> Calibration:
    calibration = Calibration({}, {}, {})
    for family, questions in QUESTIONS.items():
        own = [index for index, example in enumerate(examples) if example.view.family == family]
        own = [index for index in own if examples[index].corpus.name not in INDIRECT]
        sizes = [len(examples[index].answers) for index in own]
        answers = np.concatenate([examples[index].answers for index in own])
        first, second = (np.concatenate([logits[index] for index in own]) for logits in (linear, encoder))
        weights = np.repeat(_weights([examples[index] for index in own]), sizes)
        has_negatives = np.repeat([examples[index].corpus.has_negatives for index in own], sizes)
        view_logits = np.repeat([linear[index][:, stated_columns(family)].max() for index in own], sizes)
        gates = []
        for column, question in enumerate(questions):
            known = ~np.isnan(answers[:, column]) & (has_negatives | (question not in RELATION_TYPES))
            truth, logits = answers[known, column], (first[known, column], second[known, column])
            blend = _fit_blend(truth, weights[known], *logits)
            calibration.blends[question] = tuple(blend.round(3).tolist())
            if question in RELATION_TYPES:
                confidence = probabilities(blend, *logits)
                threshold = _threshold(truth, weights[known], confidence) * THRESHOLD_SCALES.get(question, 1)
                calibration.thresholds[question] = round(threshold, 2)
                gates.append(np.quantile(view_logits[known][(confidence >= threshold) & (truth == 1)], GATE_LOSS))
        calibration.gates[family] = round(float(min(*gates, HIGHEST_GATE)), 2)
    return calibration


def _weights(examples: Sequence[Example]) -> list[float]:
    """A corpus counts by the square root of its size, so that the largest does not set the scale for all."""
    sizes = Counter(example.corpus.name for example in examples)
    largest = max(sizes.values())
    return [example.corpus.weight * (largest / sizes[example.corpus.name]) ** 0.5 for example in examples]


def _fit_blend(truth: np.ndarray, weights: np.ndarray, linear: np.ndarray, encoder: np.ndarray) -> np.ndarray:
    inputs = np.stack([linear, encoder, np.ones_like(linear)], axis=1).astype(float)

    def loss(blend: np.ndarray) -> float:
        surprise = np.logaddexp(0, (1 - 2 * truth) * (inputs @ blend))
        prior = PULL * ((blend - EVEN_BLEND)[:2] ** 2).sum() + EVENNESS * (blend[0] - blend[1]) ** 2 + blend[2] ** 2
        return weights @ surprise + prior

    return minimize(loss, EVEN_BLEND).x


def _threshold(truth: np.ndarray, weights: np.ndarray, confidence: np.ndarray) -> float:
    """For calibrated scores, F1 peaks at half its best value: steadier than the peak of a small sample."""
    order = np.argsort(-confidence)
    hits, given = np.cumsum((truth * weights)[order]), np.cumsum(weights[order])
    return float((hits / (given + hits[-1])).max())
