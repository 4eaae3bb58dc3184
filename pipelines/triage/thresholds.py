"""Sets the bands' thresholds from held-out probabilities, and measures what they cost."""

import math
from dataclasses import dataclass
from typing import get_args

import numpy as np
from scipy.special import bdtr, betaincinv, expit, logit

from pipelines.triage.evidence import Reading
from pipelines.triage.report import BandFigures, CalibrationBin, Cost, Policy, Thresholds
from pipelines.verdict import Band

USUAL_SHARE = 0.05  # of relevant papers, in a stream of which nothing is known
_DOUBT = 0.05
_LEAST_LIKELY_SHARE = 0.05
_HIGHEST_DISCARD = 0.2  # however cleanly the examples part, a paper with a fair chance is not thrown away


class HeldOut:
    """Probabilities of decided papers, weighted to stand for a stream with the given share of relevant ones."""

    def __init__(self, probabilities: np.ndarray, relevant: np.ndarray, stream_share: float) -> None:
        self.probabilities, self.relevant, self.stream_share = probabilities, relevant, stream_share
        self.weights = np.where(relevant, stream_share / relevant.sum(), (1 - stream_share) / (~relevant).sum())
        order = np.argsort(-probabilities)
        last_of_ties = np.flatnonzero(np.diff(probabilities[order], append=-1))
        # All that follows is by falling threshold, of the papers at or above it.
        self.cuts = probabilities[order][last_of_ties]
        self.hits = np.cumsum(relevant[order])[last_of_ties]
        self.false_alarms = last_of_ties + 1 - self.hits
        self.read = np.minimum(np.cumsum(self.weights[order])[last_of_ties], 1)
        self.recall = self.hits / relevant.sum()
        self.precision = np.minimum(self.recall * stream_share / self.read, 1)

    @property
    def average_precision(self) -> float:
        return float(np.diff(self.recall, prepend=0) @ self.precision)

    def discard_threshold(self, max_missed: float) -> float:
        """Misses at most `max_missed` on average and, with 95% confidence, at most twice that.

        Both are bounds on an order statistic: they assume nothing of the scores, and hold for any sample size.
        """
        lowest = np.sort(self.probabilities[self.relevant])
        below = np.arange(len(lowest))
        on_average = (below + 1) / (len(lowest) + 1) <= max_missed
        surely = bdtr(below, len(lowest), min(2 * max_missed, 1)) <= _DOUBT
        return float(lowest[on_average & surely].max(initial=0))

    def accept_threshold(self, precision: float, poorest: float) -> float | None:
        """The lowest at which the band is precise enough with 95% confidence, and each of its papers likely enough.

        The second keeps the promise when the stream's mix of clear and doubtful papers changes. The band must also
        look precise enough in the `poorest` stream that may come.
        """
        limit = betaincinv(np.maximum(self.hits, 1e-9), self.false_alarms + 1, _DOUBT)
        found, wasted = limit * self.weights[self.relevant][0], (1 - limit) * self.weights[~self.relevant][0]
        surely = found >= precision * (found + wasted)
        found, wasted = poorest * self.recall, (1 - poorest) * self.false_alarms / (~self.relevant).sum()
        good = self.cuts[surely & (found >= precision * (found + wasted)) & (self.cuts >= precision)]
        return float(good[-1]) if len(good) else None

    def likely_threshold(self) -> float:
        """Where F2 is best, since a miss costs more than a wasted look; but never so high that no mail is left."""
        best = self.cuts[np.argmax(self.recall / (4 * self.stream_share + self.read))]
        return float(min(max(best, self.stream_share), self.cuts[np.argmax(self.read >= _LEAST_LIKELY_SHARE)], 0.5))

    def bands(self, thresholds: Thresholds) -> list[BandFigures]:
        bands = np.array([thresholds.band(probability) for probability in self.probabilities.tolist()])
        figures = []
        for band in get_args(Band)[:4]:
            share, recall = float(self.weights[bands == band].sum()), float(np.mean(bands[self.relevant] == band))
            figures.append(BandFigures(band, share, recall, recall * self.stream_share / share if share else None))
        return figures

    def costs(self) -> list[Cost]:
        # Only a threshold at a relevant paper is worth having; of those, one for each half per cent of recall,
        # and ten times as many at the end, where `discard` lies.
        grid = np.floor(self.recall * np.where(self.recall > 0.97, 2000, 200) + 1e-9)
        steps = np.flatnonzero(np.diff(grid, prepend=0))[::-1]
        columns = np.c_[self.cuts, 1 - self.read, np.round(1 - self.recall, 9), self.precision]
        return [Cost(*row) for row in columns[steps].tolist()]

    def calibration(self) -> list[CalibrationBin]:
        places = np.digitize(self.probabilities, [0.05, 0.15, 0.3, 0.5, 0.7, 0.85, 0.95])
        bins = []
        for inside in (places == place for place in np.unique(places)):
            means = np.average([self.probabilities[inside], self.relevant[inside]], 1, self.weights[inside])
            bins.append(CalibrationBin(float(means[0]), float(means[1]), int(inside.sum())))
        return bins


@dataclass
class Trial:
    """How a model scored its examples in cross-validation. Thresholds for any policy follow from it."""

    ids: list[str]
    relevant: np.ndarray
    log_odds: dict[Reading, np.ndarray]  # by the most that is known of a paper; the fullest reading comes last
    has_rejections: bool
    stream_share: float
    stream_is_measured: bool = False  # if not, `stream_share` is that of the decisions

    @property
    def fullest(self) -> np.ndarray:
        return list(self.log_odds.values())[-1]

    def probabilities(self, log_odds: np.ndarray) -> np.ndarray:
        return expit(log_odds + logit(self.stream_share))

    def held_out(self, log_odds: np.ndarray) -> HeldOut:
        return HeldOut(self.probabilities(log_odds), self.relevant, self.stream_share)

    def thresholds(self, policy: Policy) -> Thresholds:
        """Safe however much is known of a paper."""
        readings = [self.held_out(log_odds) for log_odds in self.log_odds.values()]
        discard, accept = 0.0, None
        if self.has_rejections:
            discard = min(_HIGHEST_DISCARD, *(each.discard_threshold(policy.max_missed) for each in readings))
            poorest = self.stream_share if self.stream_is_measured else min(self.stream_share, USUAL_SHARE)
            accepts = [each.accept_threshold(policy.accept_precision, poorest) for each in readings]
            if accepts[-1] is not None:
                accept = max(policy.accept_precision if each is None else each for each in accepts)
        return _with_fixed(policy, discard, min(each.likely_threshold() for each in readings), accept)


def _with_fixed(policy: Policy, discard: float, likely: float, accept: float | None) -> Thresholds:
    """What the curator fixed stands, and what was learnt gives way to it."""
    if policy.accept_above is not None:
        accept = policy.accept_above
    elif accept is not None:
        accept = max(accept, policy.likely_above or 0, policy.discard_below or 0)
    if policy.likely_above is not None:
        likely = policy.likely_above
    else:
        likely = max(min(likely, 1 if accept is None else accept), policy.discard_below or 0)
    return Thresholds(min(discard, likely) if policy.discard_below is None else policy.discard_below, likely, accept)


def relevant_needed_to_discard(max_missed: float) -> int:
    return math.ceil(math.log(_DOUBT) / math.log(1 - min(2 * max_missed, 0.99)))
