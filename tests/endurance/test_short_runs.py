"""Short versions of year.py and kills.py."""

import random

import pytest

from pipelines.paper import Paper
from search.index import IndexEntry, open_index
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


def test_an_index_commit_that_was_cut_off_can_be_repeated(tmp_path):
    open_index(tmp_path).write([IndexEntry(Paper(name, "Made up"), None, {}) for name in "abc"])
    before = {file: file.read_bytes() for file in tmp_path.rglob("meta.json")}
    open_index(tmp_path).write([], ["b"])
    for file, content in before.items():  # a commit's last step
        file.write_bytes(content)
    open_index(tmp_path).write([], ["b"])
    assert open_index(tmp_path).count() == 2
