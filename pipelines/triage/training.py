"""Fits a triage model, with its thresholds and its report, to a curator's decisions."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit

from pipelines.errors import InputError
from pipelines.paper import Paper
from pipelines.triage.calibration import estimate_share
from pipelines.triage.evidence import Batch, Reading, read_paper
from pipelines.triage.explain import suggest_keywords
from pipelines.triage.keywords import KeywordMatcher
from pipelines.triage.model import TriageModel
from pipelines.triage.ranker import Ranker
from pipelines.triage.report import ENOUGH_STREAM, Policy, Report, Thresholds
from pipelines.triage.thresholds import USUAL_SHARE, HeldOut, Trial, relevant_needed_to_discard
from pipelines.triage.vectors import shipped_vectors

FEWEST_RELEVANT = 3
ENOUGH_REJECTIONS = 20  # with fewer, undecided papers stand in for them
_BACKGROUND, _LEAST_BACKGROUND = 1500, 100


class Examples:
    """The papers to learn from: relevant ones, irrelevant ones and, where those are few, background."""

    def __init__(self, relevant: Sequence[Paper], irrelevant: Sequence[Paper], stream: Sequence[Paper] = ()) -> None:
        if len(relevant) < FEWEST_RELEVANT:
            raise InputError(
                f"Training needs at least {FEWEST_RELEVANT} relevant papers, and there are {len(relevant)}. "
                "Mark more in review, or take them in with `litwatch label`."
            )
        self.stream = stream
        self.found, self.rejected = len(relevant), len(irrelevant)
        self.has_rejections = self.rejected >= ENOUGH_REJECTIONS
        self.share = self.found / (self.found + self.rejected) if self.has_rejections else USUAL_SHARE
        decided = {paper.id for paper in (*relevant, *irrelevant)}
        background = [] if self.has_rejections else [paper for paper in stream if paper.id not in decided][:_BACKGROUND]
        self.background = len(background)
        if not self.has_rejections and self.background < _LEAST_BACKGROUND:
            texts = shipped_vectors().made_up_texts(_LEAST_BACKGROUND - self.background, 200)
            background += [Paper(f"made-up {number}", abstract=text) for number, text in enumerate(texts)]
        self.papers = [*relevant, *irrelevant, *background]
        self.relevant = np.arange(len(self.papers)) < self.found
        self.weights = np.ones(len(self.papers))
        if background:  # together it counts as much as the rejections that are lacking
            self.weights[-len(background) :] = min(1, (ENOUGH_REJECTIONS - self.rejected) / len(background))


def train(examples: Examples, policy: Policy) -> tuple[TriageModel, Report]:
    vectors, matcher = shipped_vectors(), KeywordMatcher(policy.keywords)
    rankers, held_out = _fit_rankers(examples, matcher)
    ids = [paper.id for paper in examples.papers]
    trial = Trial(ids, examples.relevant, held_out, examples.has_rejections, examples.share)
    model = TriageModel(list(policy.keywords), rankers, vectors, trial, Thresholds(0, 0, None))
    if examples.has_rejections and len(examples.stream) >= ENOUGH_STREAM:
        # Past decisions are often richer in relevant papers than the stream is.
        measured = estimate_share(_as_if_unseen(model, examples.stream), trial.fullest, trial.relevant)
        trial.stream_share, trial.stream_is_measured = min(examples.share, measured), True
    model.thresholds, best = trial.thresholds(policy), trial.held_out(trial.fullest)

    real = examples.papers[: examples.found + examples.rejected + examples.background]
    # Of mixed examples, words that only full texts have would pass for signs of whichever class has more of them.
    texts = [paper.text if "full text" in rankers else f"{paper.title}\n{paper.abstract}" for paper in real]
    found, others = _spread(texts[: examples.found]), _spread(texts[examples.found :])
    return model, Report(
        policy=policy,
        relevant=examples.found,
        irrelevant=examples.rejected,
        background=examples.background,
        stream_share=trial.stream_share,
        average_precision=best.average_precision,
        readings={reading: trial.held_out(each).average_precision for reading, each in held_out.items()},
        thresholds=model.thresholds,
        bands=best.bands(model.thresholds),
        costs=best.costs(),
        calibration=best.calibration(),
        suggested_keywords=suggest_keywords(found, others, matcher, vectors) if others else [],
        warnings=_warnings(examples, policy, model),
    )


def compare(old: TriageModel, new: TriageModel, examples: Examples) -> tuple[float, float]:
    """The average precision of two models on the new one's examples, each paper scored as if it were unseen."""
    before, after = (new.trial.held_out(_as_if_unseen(model, examples.papers)) for model in (old, new))
    return before.average_precision, after.average_precision


def _as_if_unseen(model: TriageModel, papers: Sequence[Paper]) -> np.ndarray:
    log_odds = dict(zip(model.trial.ids, model.trial.fullest, strict=True))
    unseen = [paper for paper in papers if paper.id not in log_odds]
    log_odds.update(zip((paper.id for paper in unseen), model.log_odds(unseen), strict=True))
    return np.array([log_odds[paper.id] for paper in papers])


def _fit_rankers(
    examples: Examples, matcher: KeywordMatcher
) -> tuple[dict[Reading, Ranker], dict[Reading, np.ndarray]]:
    """A ranker for each reading that has the examples for one, and all papers' held-out log-odds with that reading."""
    papers, relevant = examples.papers, examples.relevant
    available: dict[Reading, list[bool]] = {
        "abstract": [True] * len(papers),
        "indexed": [bool(paper.mesh) for paper in papers],
        "full text": [bool(paper.body) for paper in papers],
    }
    rankers, held_out, log_odds = {}, {}, np.zeros(len(papers))
    for reading, have in available.items():
        # Learning only from the papers that have it keeps "has a full text" from passing for a sign of relevance.
        rows = np.flatnonzero(have)
        if reading != "abstract" and min(relevant[rows].sum(), (~relevant[rows]).sum()) < 5:
            continue
        evidence = [read_paper(papers[row], reading, matcher) for row in rows]
        ranker, scores = Ranker.fit(Batch(evidence), relevant[rows], examples.weights[rows], shipped_vectors())
        most = min(np.mean(have, where=relevant), np.mean(have, where=~relevant)) >= 0.6
        before, after = (HeldOut(expit(each), relevant[rows], 0.2) for each in (log_odds[rows], scores))
        if most or after.average_precision > before.average_precision:
            applies = np.array([reading != "full text" or bool(each.paragraphs) for each in evidence])
            log_odds[rows[applies]] = scores[applies]
            rankers[reading], held_out[reading] = ranker, log_odds.copy()
    return rankers, held_out


def _spread(texts: Sequence[str], characters: int = 3_000_000) -> Sequence[str]:
    """An even sample of about so many characters."""
    return texts[:: 1 + sum(map(len, texts)) // characters]


def _warnings(examples: Examples, policy: Policy, model: TriageModel) -> list[str]:
    warnings = []
    if not examples.has_rejections:
        warnings.append(
            f"With fewer than {ENOUGH_REJECTIONS} irrelevant papers the model only ranks: "
            "its probabilities and these figures are rough."
        )
        if examples.background < _LEAST_BACKGROUND:
            warnings.append(
                "The watch has few undecided papers, so general biomedical vocabulary served as background, "
                "which flatters these figures. Train again after `litwatch update`."
            )
        return warnings
    if not model.thresholds.discard and policy.discard_below is None and policy.max_missed:
        warnings.append(
            f"Nothing is discarded yet: to keep misses within {100 * policy.max_missed:g}% takes "
            f"{relevant_needed_to_discard(policy.max_missed):,} relevant examples. A higher `max_missed` takes fewer."
        )
    if model.thresholds.accept is None:
        warnings.append(
            f"Nothing is accepted yet: no threshold is surely {policy.accept_precision:.0%} precise. "
            "Mail lists the best of `likely`."
        )
    if len(examples.stream) < ENOUGH_STREAM and examples.share > 0.3:
        warnings.append(
            "The stream is taken to be as rich in relevant papers as the decisions. "
            f"Once the watch has taken {ENOUGH_STREAM} papers, it is trained again to measure that."
        )
    return warnings
