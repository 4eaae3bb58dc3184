"""Fits the linear scorers of every topic and fold together."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from pipelines.topics.descent import minimise_columns
from pipelines.triage.linear import association

FOLDS = 4
_STEPS = 22
_BIAS_SCALE = 0.3  # about that of the terms' columns, which helps the descent


@dataclass
class Labels:
    """Arrays of examples by topics. A weight of zero says that nothing is known."""

    on_topic: np.ndarray
    weights: np.ndarray


@dataclass
class Fitted:
    weights: np.ndarray  # terms by topics: the mean of the folds' models
    bias: np.ndarray
    held_out: np.ndarray


def cross_fit(
    matrix: csr_array,
    labels: Labels,
    folds: np.ndarray,
    strength: float,
    focus: float = 0.0,
    meanings: np.ndarray | None = None,
    squared: bool = False,
) -> Fitted:
    """Logistic regression in which a topic's two classes count alike or, if `squared`, plain ridge regression.

    With `focus`, terms that go with a topic may get larger weights. With `meanings`, a vector for each term, weights
    are drawn towards a linear function of those, so that synonyms weigh alike.
    """
    terms, topics = matrix.shape[1], labels.weights.shape[1]
    seen = folds[:, None] != np.arange(FOLDS)
    counts = strength * labels.weights
    if not squared:
        found, others = ((counts * side).sum(axis=0) + 1e-9 for side in (labels.on_topic, ~labels.on_topic))
        counts = counts * np.where(labels.on_topic, others / found, 1)
    counts = (seen[:, :, None] * counts[:, None].astype(np.float32)).reshape(len(folds), -1)
    signs = np.tile(np.where(labels.on_topic, 1, -1).astype(np.float32), FOLDS)
    scales = np.hstack([_focus(matrix, labels, rows) ** focus for rows in seen.T]) if focus else np.float32(1)
    table = np.zeros((terms, 0), np.float32) if meanings is None else meanings
    centre = matrix.mean(axis=0).astype(np.float32)

    def unpack(parameters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        weights = parameters[:terms] * scales + table @ parameters[terms:-1]
        return weights, _BIAS_SCALE * parameters[-1] - centre @ weights

    def loss(parameters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        weights, bias = unpack(parameters)
        margins = signs * (matrix @ weights + bias)
        if squared:
            costs, slopes = (1 - margins) ** 2 / 2, margins - 1
        else:
            odds = np.exp(-np.maximum(margins, -80))
            costs, slopes = np.log1p(odds), -odds / (1 + odds)
        errors = counts * signs * slopes
        total = errors.sum(axis=0)
        by_term = matrix.T @ errors - np.outer(centre, total)
        gradient = np.vstack([by_term * scales, table.T @ by_term, _BIAS_SCALE * total])
        gradient[:-1] += parameters[:-1]
        return np.einsum("ij,ij->j", counts, costs) + (parameters[:-1] ** 2).sum(axis=0) / 2, gradient

    start = np.zeros((terms + table.shape[1] + 1, FOLDS * topics), np.float32)
    weights, bias = unpack(minimise_columns(loss, start, _STEPS))
    held_out = (matrix @ weights + bias).reshape(-1, FOLDS, topics)[np.arange(len(folds)), folds]
    return Fitted(weights.reshape(terms, FOLDS, topics).mean(axis=1), bias.reshape(FOLDS, -1).mean(axis=0), held_out)


def _focus(matrix: csr_array, labels: Labels, seen: np.ndarray) -> np.ndarray:
    """How strongly each term goes with each topic, by the surest labels that have both classes."""
    columns = []
    for on_topic, weights in zip(labels.on_topic.T, labels.weights.T, strict=True):
        sure = seen & (weights == weights.max())
        rows = sure if 0 < on_topic[sure].sum() < sure.sum() else seen & (weights > 0)
        columns.append(np.abs(10 * association(matrix[rows], on_topic[rows])))
    return np.column_stack(columns).astype(np.float32)
