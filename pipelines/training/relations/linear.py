"""Fits the linear model of a family."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from pipelines.relations.linear import LinearModel, pair_features
from pipelines.training.relations.examples import FOLDS, Example

REGULARISATION = 0.1
SMALLEST_WEIGHT = 0.01


def fit_weights(matrix: sparse.csr_matrix, answers: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """One logistic regression for each column of `answers`, on the rows where it is known."""
    columns = np.zeros((matrix.shape[1], answers.shape[1]), np.float32)
    for column, truth in enumerate(answers.T):
        known = ~np.isnan(truth)
        if len(set(truth[known])) == 1:
            columns[0, column] = 10 * (2 * truth[known][0] - 1)
            continue
        model = LogisticRegression(C=REGULARISATION, solver="liblinear", dual=True, fit_intercept=False, tol=0.1)
        columns[:, column] = model.set_params(random_state=0).fit(matrix[known], truth[known], weights[known]).coef_[0]
    return columns


def feature_matrix(pairs: Sequence[set[str]]) -> tuple[list[str], sparse.csr_matrix]:
    """The features seen more than once, the commonest first, and which pairs have them."""
    counts = Counter(feature for features in pairs for feature in features)
    names = sorted((name for name, count in counts.items() if count > 1), key=lambda name: (-counts[name], name))
    index = {name: column for column, name in enumerate(names)}
    rows = [sorted(index[name] for name in features if name in index) for features in pairs]
    pointers = np.cumsum([0, *map(len, rows)])
    return names, sparse.csr_matrix((np.ones(pointers[-1]), np.concatenate(rows), pointers), (len(rows), len(names)))


def train_linear(examples: Sequence[Example]) -> tuple[LinearModel, list[np.ndarray]]:
    """The model, and each example's logits from a model that did not see its article."""
    names, matrix = feature_matrix([features for example in examples for features in pair_features(example.view)])
    sizes = [len(example.answers) for example in examples]
    answers = np.concatenate([example.answers for example in examples])
    weights = np.repeat([example.corpus.weight for example in examples], sizes)
    folds = np.repeat([example.fold for example in examples], sizes)
    unseen = np.zeros_like(answers)
    for fold in range(FOLDS):
        rest = folds != fold
        unseen[~rest] = matrix[~rest] @ fit_weights(matrix[rest], answers[rest], weights[rest])
    columns = fit_weights(matrix, answers, weights)
    columns[abs(columns) < SMALLEST_WEIGHT] = 0
    kept = np.flatnonzero(columns.any(axis=1))
    model = LinearModel([names[row] for row in kept], np.round(columns[kept] * 128) / 128)
    return model, np.split(unseen, np.cumsum(sizes)[:-1])
