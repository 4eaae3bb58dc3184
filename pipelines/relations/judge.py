"""Answers the questions about the pairs of a view, by blending the linear model and the encoder."""

from pathlib import Path

import numpy as np

from pipelines.relations.candidates import View
from pipelines.relations.linear import LinearModel, pair_features
from pipelines.relations.questions import QUESTIONS


class Judge:
    def __init__(self, folder: Path) -> None:
        self._linear = {family: LinearModel.load(folder / f"{family}.npz") for family in QUESTIONS}

    def answers(self, view: View) -> list[dict[str, float]]:
        model = self._linear[view.family]
        logits = np.array([model.logits(features) for features in pair_features(view)])
        return [dict(zip(QUESTIONS[view.family], row, strict=True)) for row in (1 / (1 + np.exp(-logits))).tolist()]

    def threshold(self, relation_type: str) -> float:
        return 0.3


import msgspec


class Calibration(msgspec.Struct):
    blends: dict[str, tuple[float, float, float]]  # question -> weights of the linear and encoder logits, and a bias
    thresholds: dict[str, float]  # relation type -> the least confidence that is reported
    gates: dict[str, float]  # family -> the linear logit that some pair must reach for the encoder to read a view


def probabilities(blends: np.ndarray, linear: np.ndarray, encoder: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-(linear * blends[..., 0] + encoder * blends[..., 1] + blends[..., 2])))
