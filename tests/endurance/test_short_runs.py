"""Short versions of year.py and kills.py."""

import random

import pytest

from tests.endurance import kills, year


def test_a_fortnight_of_faults_and_outages_loses_and_repeats_nothing(tmp_path, elasticsearch_url):
    problems, tally = year.simulate(tmp_path, elasticsearch_url, days=14, seed=1)
    assert problems == []
    assert all(tally[event] for event in ("faults", "revisions", "deletions", "retractions", "days of outage: index"))


@pytest.fixture(scope="module")
def trials(tmp_path_factory):
    with kills.trials_in(tmp_path_factory.mktemp("kills")) as prepared:
        yield prepared


@pytest.mark.parametrize(("stage", "repeats"), [("crawl", 0), ("mail accepted", 1)])
def test_the_run_after_a_kill_ends_in_the_same_state(trials, tmp_path, stage, repeats):
    assert trials.kill(tmp_path / "home", stage, random.Random(1)) == (True, [])
    assert trials.repeats == repeats


def test_the_run_after_a_failed_write_ends_in_the_same_state(trials, tmp_path):
    assert trials.starve(tmp_path / "home", 100_000, small_disk=None) == (True, [])
