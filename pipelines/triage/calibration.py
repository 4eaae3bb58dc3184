"""Turns held-out scores into log-odds that can be believed."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, log_expit

_LEAST_SHARE = 0.01


def fit_log_odds(
    scores: np.ndarray,
    relevant: np.ndarray,
    expected: np.ndarray,
    weights: np.ndarray | None = None,
    firmness: float = 1,
) -> tuple[np.ndarray, float]:
    """Platt scaling of one or more columns of scores: positive slopes and a bias, for classes of equal size.

    The slopes, per standard deviation of their column, are drawn towards `expected`, so that a handful of examples
    cannot turn the ranking upside down.
    """
    from scipy.optimize import minimize  # slow to import, and judging does not need it

    mean, spread = scores.mean(axis=0), scores.std(axis=0) + 1e-6
    standard = (scores - mean) / spread
    counts = np.ones(len(relevant)) if weights is None else weights
    found, others = counts[relevant].sum(), counts[~relevant].sum()
    targets = np.where(relevant, (found + 1) / (found + 2), 1 / (others + 2))

    def loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        odds, strayed = standard @ parameters[:-1] + parameters[-1], parameters[:-1] - expected
        errors = counts * (expit(odds) - targets)
        value = (
            -counts @ (targets * log_expit(odds) + (1 - targets) * log_expit(-odds)) + firmness * strayed @ strayed / 2
        )
        return value, np.r_[errors @ standard + firmness * strayed, errors.sum()]

    bounds = [*((slope / 5, None) for slope in expected), (None, None)]
    fitted = minimize(loss, np.r_[expected, 0.0], jac=True, bounds=bounds).x
    slopes = fitted[:-1] / spread
    return slopes, float(fitted[-1] - slopes @ mean - np.log(found / others))


@dataclass
class Bend:
    """Log-odds with a slope of their own above a knot: the surest scores are often less sure than a line would say."""

    knot: float
    slopes: np.ndarray
    bias: float

    @classmethod
    def fit(cls, log_odds: np.ndarray, relevant: np.ndarray) -> "Bend":
        knot = float(np.quantile(log_odds[relevant], 0.4))
        parts = _either_side(log_odds, knot)
        return cls(knot, *fit_log_odds(parts, relevant, parts.std(axis=0) + 1e-6, firmness=10))

    def __call__(self, log_odds: np.ndarray) -> np.ndarray:
        return _either_side(log_odds, self.knot) @ self.slopes + self.bias


def _either_side(values: np.ndarray, knot: float) -> np.ndarray:
    return np.c_[np.minimum(values, knot), np.maximum(values, knot)]


def estimate_share(stream: np.ndarray, held_out: np.ndarray, relevant: np.ndarray) -> float:
    """The share of relevant papers in a stream: where its mean score lies between those of the two classes."""
    high, low = expit(held_out[relevant]).mean(), expit(held_out[~relevant]).mean()
    return float(np.clip((expit(stream).mean() - low) / max(high - low, 1e-6), _LEAST_SHARE, 1))
