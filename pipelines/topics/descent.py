"""L-BFGS for many independent problems at once, a column each.

They share every pass over the data and stay in single precision, which is several times quicker than SciPy's routine.
"""

from collections import deque
from collections.abc import Callable

import numpy as np

Loss = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]  # each column's value, and its gradient
_REMEMBERED = 4


def minimise_columns(loss: Loss, point: np.ndarray, steps: int) -> np.ndarray:
    """The losses must be convex. A column whose step goes uphill stays, and tries a shorter one next."""
    value, gradient = loss(point)
    scale = 1 / (np.sqrt(_dot(gradient, gradient)) + 1e-9)
    history: deque[tuple[np.ndarray, np.ndarray, np.ndarray]] = deque(maxlen=_REMEMBERED)
    stride = np.ones_like(scale)
    for _ in range(steps):
        direction, shares = gradient.copy(), []
        for moved, turned, inverse in reversed(history):
            shares.append(inverse * _dot(moved, direction))
            direction -= shares[-1] * turned
        direction *= scale
        for (moved, turned, inverse), share in zip(history, reversed(shares), strict=True):
            direction += (share - inverse * _dot(turned, direction)) * moved
        moved = direction * -stride
        new_value, new_gradient = loss(point + moved)
        turned = new_gradient - gradient
        curvature = np.maximum(_dot(moved, turned), 0)
        history.append((moved, turned, (curvature > 1e-9) / (curvature + 1e-9)))
        scale = np.where(curvature > 1e-9, curvature / (_dot(turned, turned) + 1e-9), scale)
        better = new_value <= value
        point, gradient = point + moved * better, gradient + turned * better
        value, stride = np.minimum(value, new_value), np.where(better, 1, stride / 2)
    return point


def _dot(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->j", left, right)
