"""A small network that says which of a few options is right, from a row of features for each."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np


class Ranker:
    def __init__(self, path: Path) -> None:
        with np.load(path) as stored:
            self._hidden, self._bias, self._output, self._direct = (
                stored[name] for name in ("hidden", "bias", "output", "direct")
            )

    def scores(self, rows: Sequence[Sequence[float]] | np.ndarray) -> np.ndarray:
        """Log-odds. An option that scores under zero is worse than choosing none, where that is allowed."""
        features = np.asarray(rows, np.float32)
        return np.tanh(features @ self._hidden + self._bias) @ self._output + features @ self._direct
