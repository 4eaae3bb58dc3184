"""Answers the questions about the pairs of a view, by blending the linear model and the encoder."""

from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
import numpy as np

from pipelines.relations.candidates import View
from pipelines.relations.linear import LinearModel, pair_features
from pipelines.relations.questions import QUESTIONS, stated_columns

if TYPE_CHECKING:
    from pipelines.relations.encoder import Encoder

Answers = dict[str, float]  # question -> the probability of "yes"


class Calibration(msgspec.Struct):
    blends: dict[str, tuple[float, float, float]]  # question -> weights of the linear and encoder logits, and a bias
    thresholds: dict[str, float]  # relation type -> the least confidence that is reported
    gates: dict[str, float]  # family -> the linear logit that some pair must reach for the encoder to read a view


def probabilities(blends: np.ndarray, linear: np.ndarray, encoder: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-(linear * blends[..., 0] + encoder * blends[..., 1] + blends[..., 2])))


class Judge:
    """Loads each model when a view first needs it."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._linear = cache(lambda family: LinearModel.load(folder / f"{family}.npz"))
        self.calibration = msgspec.json.decode((folder / "calibration.json").read_bytes(), type=Calibration)

    @cached_property
    def _encoder(self) -> "Encoder":
        from pipelines.relations.encoder import Encoder

        return Encoder(self._folder)

    def answers(self, view: View) -> list[Answers]:
        """For each pair. Every answer is "no" where the linear model finds nothing worth the encoder's time."""
        model, questions = self._linear(view.family), QUESTIONS[view.family]
        linear = np.array([model.logits(features) for features in pair_features(view)])
        if linear[:, stated_columns(view.family)].max() < self.calibration.gates[view.family]:
            return [dict.fromkeys(questions, 0.0)] * len(view.pairs)
        blends = np.array([self.calibration.blends[question] for question in questions])
        blended = probabilities(blends, linear, self._encoder.logits(view))
        return [dict(zip(questions, row, strict=True)) for row in blended.tolist()]
