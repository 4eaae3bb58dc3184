import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm
from sklearn.metrics import average_precision_score

from pipelines.triage.calibration import estimate_share, fit_log_odds
from pipelines.triage.report import Policy
from pipelines.triage.terms import Vocabulary
from pipelines.triage.thresholds import Trial, relevant_needed_to_discard

GAP = 3  # between the classes' normal scores


def draw(found, others, seed=0):
    relevant = np.arange(found + others) < found
    return (np.random.default_rng(seed).normal(size=len(relevant)) + GAP * (relevant - 0.5)) * GAP, relevant


def trial(found, others, share, seed=0):
    log_odds, relevant = draw(found, others, seed)
    return Trial([], relevant, {"abstract": log_odds}, True, share)


def share_below(probability, share, relevant):
    log_odds = np.log(probability / (1 - probability) * (1 - share) / share)
    return norm.cdf(log_odds / GAP - GAP * (relevant - 0.5))


@pytest.mark.parametrize("found", [170, 400])
def test_discard_keeps_its_promise_on_small_samples(found):
    cuts = [trial(found, 100, 0.1, seed).thresholds(Policy()).discard for seed in range(200)]
    missed = share_below(np.array(cuts), 0.1, True)
    assert 0.003 < missed.mean() <= 0.011
    assert np.mean(missed > 0.02) <= 0.08


@pytest.mark.parametrize("max_missed", [0.01, 0.05])
def test_says_truly_how_many_examples_discarding_takes(max_missed):
    needed, policy = relevant_needed_to_discard(max_missed), Policy(max_missed=max_missed)
    assert trial(needed - 1, 100, 0.1).thresholds(policy).discard == 0
    assert trial(needed, 100, 0.1).thresholds(policy).discard > 0


def test_accept_stays_precise_in_a_stream_poorer_than_the_decisions():
    cut = trial(2000, 2000, 0.1).thresholds(Policy()).accept
    found, wasted = 0.1 * (1 - share_below(cut, 0.1, True)), 0.9 * (1 - share_below(cut, 0.1, False))
    assert found / (found + wasted) >= 0.88
    assert found > 0.03


def test_accept_stays_precise_before_the_stream_is_measured():
    cut = trial(2000, 2000, 0.5).thresholds(Policy()).accept
    found, wasted = 0.05 * (1 - share_below(cut, 0.5, True)), 0.95 * (1 - share_below(cut, 0.5, False))
    assert found / (found + wasted) >= 0.85


def test_the_streams_share_is_measured():
    assert estimate_share(draw(100, 1900)[0], *draw(500, 500, seed=1)) == pytest.approx(0.05, abs=0.015)


def test_calibration_recovers_true_odds_and_never_inverts():
    log_odds, relevant = draw(500, 4000)
    slopes, bias = fit_log_odds(log_odds[:, None] / 7 + 2, relevant, np.ones(1))
    assert (slopes[0], bias + 2 * slopes[0]) == pytest.approx((7, 0), abs=0.7)
    assert fit_log_odds(-log_odds[:, None], relevant, np.ones(1))[0][0] > 0


def test_average_precision_is_the_usual_one():
    log_odds, relevant = draw(30, 270)
    held_out = trial(30, 270, 0.1).held_out(log_odds.round())
    assert held_out.average_precision == pytest.approx(average_precision_score(relevant, log_odds.round()))


@given(st.lists(st.floats(0, 1), min_size=3, max_size=3).map(sorted), st.lists(st.booleans(), min_size=3, max_size=3))
def test_fixed_thresholds_stand_and_the_others_keep_their_order(values, fixed):
    given = [value if is_fixed else None for value, is_fixed in zip(values, fixed, strict=True)]
    limits = trial(200, 200, 0.3).thresholds(Policy((), 0.01, 0.9, *given))
    chosen = [limits.discard, limits.likely, limits.accept]
    assert chosen == sorted(chosen)
    assert all(wanted in (None, got) for wanted, got in zip(given, chosen, strict=True))


KEYS = st.lists(st.integers(0, 40) | st.integers(2**32 - 40, 2**32 - 1) | st.integers(0, 2**32 - 1))


@given(KEYS, KEYS)
def test_vocabulary_finds_exactly_its_keys(known, asked):
    known = sorted(set(known))
    vocabulary = Vocabulary(np.array(known, np.uint32), np.ones(len(known)))
    found = vocabulary.columns(np.array(asked + known, np.uint32)).tolist()
    assert found == [known.index(key) if key in known else -1 for key in asked + known]
