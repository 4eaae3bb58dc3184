"""Turns held-out scores into log-odds that can be believed."""

import numpy as np
from scipy.special import expit, log_expit


def fit_log_odds(
    scores: np.ndarray, relevant: np.ndarray, expected: np.ndarray, firmness: float = 1.0
) -> tuple[np.ndarray, float]:
    """Platt scaling of one or more columns of scores: positive slopes and a bias, for classes of equal size.

    The slopes, per standard deviation of their column, are drawn towards `expected`, so that a handful of examples
    cannot turn the ranking upside down.
    """
    from scipy.optimize import minimize  # slow to import, and judging does not need it

    mean, spread = scores.mean(axis=0), scores.std(axis=0) + 1e-6
    standard = (scores - mean) / spread
    found, others = relevant.sum(), (~relevant).sum()
    targets = np.where(relevant, (found + 1) / (found + 2), 1 / (others + 2))

    def loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        odds, strayed = standard @ parameters[:-1] + parameters[-1], parameters[:-1] - expected
        errors = expit(odds) - targets
        value = -(targets @ log_expit(odds) + (1 - targets) @ log_expit(-odds)) + firmness * strayed @ strayed / 2
        return value, np.r_[errors @ standard + firmness * strayed, errors.sum()]

    bounds = [*((slope / 5, None) for slope in expected), (None, None)]
    fitted = minimize(loss, np.r_[expected, 0.0], jac=True, bounds=bounds).x
    slopes = fitted[:-1] / spread
    return slopes, float(fitted[-1] - slopes @ mean - np.log(found / others))


def estimate_share(log_odds: np.ndarray) -> float:
    """The likeliest share of relevant papers among undecided ones, given their log-odds for equal classes."""
    shares = np.geomspace(0.002, 0.98, 200)
    ratios = np.exp(np.clip(log_odds, -30, 30))
    return float(shares[np.argmax([np.log1p(share * (ratios - 1)).sum() for share in shares])])
