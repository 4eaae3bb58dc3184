import json

import pytest
from lxml import etree
from msgspec.structs import replace

from monitor.learning import schedule
from monitor.learning.audit import measured_misses
from monitor.learning.plots import KINDS, plot
from monitor.learning.training import train_watch
from monitor.learning.versions import list_versions, version_folder
from monitor.processing import process
from pipelines.paper import Passage
from pipelines.triage.evidence import Evidence
from pipelines.triage.model import TriageModel
from tests.fixtures.decided import ON_TOPIC


@pytest.fixture
def watch(workspace, litwatch, made_up):
    workspace.settings_file.write_text("[watch.w]\nmax_missed = 0.1\n")
    litwatch("label", "w", made_up.file(made_up.papers(30, True) + made_up.papers(40, False)))
    return workspace


@pytest.fixture
def in_process(monkeypatch):
    monkeypatch.setattr(schedule, "train_apart", train_watch)


def classify(litwatch, file):
    return [json.loads(line) for line in litwatch("classify", "w", file).stdout.splitlines()]


def in_use(workspace):
    return workspace.ledger.verdicts.model_in_use("w")


def test_label_train_classify_and_roll_back(watch, litwatch, made_up):
    file = made_up.file(made_up.papers(1, True) + made_up.papers(1, False))
    assert classify(litwatch, file)[0] == {"id": "m71", "probability": None, "band": "review"}
    assert "Learnt from 30 relevant and 40 irrelevant" in litwatch("train", "w").stdout
    first = classify(litwatch, file)
    assert [line["band"] for line in first] == ["accept", "discard"]
    assert len(list(version_folder(watch, "w", 1).glob("*.svg"))) == 3
    assert "no earlier" in litwatch("rollback", "w", exit_code=1).stderr

    litwatch("label", "w", made_up.file(made_up.papers(9, True), "more.jsonl"))
    litwatch("train", "w")
    assert classify(litwatch, file) != first
    litwatch("rollback", "w")
    assert classify(litwatch, file) == first
    assert litwatch("models", "w").stdout.splitlines()[2].startswith("*       1")
    assert "It has: 1, 2" in litwatch("rollback", "w", "--to", 7, exit_code=1).stderr


def test_retrains_only_when_enough_is_new(watch, litwatch, made_up):
    assert [version.number for version in schedule.retrain_if_due(watch)] == [1]
    litwatch("label", "w", made_up.file(made_up.papers(24, True)))
    assert schedule.retrain_if_due(watch) == []
    litwatch("label", "w", made_up.file(made_up.papers(1, False)))
    assert [version.in_use for version in schedule.retrain_if_due(watch)] == [True]
    litwatch("rollback", "w")
    assert schedule.retrain_if_due(watch) == []
    assert in_use(watch) == 1


def test_retrains_once_when_there_is_a_stream_to_measure(watch, litwatch, made_up, in_process):
    litwatch("train", "w")
    watch.ledger.store(made_up.papers(10, True) + made_up.papers(189, False), ["w"], source="test")
    assert schedule.retrain_if_due(watch) == []
    watch.ledger.store(made_up.papers(1, False), ["w"], source="test")
    (version,) = schedule.retrain_if_due(watch)
    assert version.in_use
    assert version.report.stream_share == pytest.approx(0.05, abs=0.03)
    assert schedule.retrain_if_due(watch) == []


def test_a_worse_model_is_not_adopted(watch, litwatch, made_up, in_process, monkeypatch):
    litwatch("train", "w")
    litwatch("label", "w", made_up.file(made_up.papers(30, True)))
    monkeypatch.setattr("pipelines.triage.training.read_paper", blinded)
    (version,) = schedule.retrain_if_due(watch)
    assert (version.number, version.adopted, in_use(watch)) == (2, False, 1)
    assert "Not adopted" in litwatch("models", "w").stdout
    assert schedule.retrain_if_due(watch) == []


def blinded(paper, reading, matcher):
    return Evidence("", " ".join(paper.abstract.split()[:2]))


def test_changed_thresholds_apply_without_a_manual_step(watch, litwatch, made_up, in_process):
    litwatch("train", "w")
    papers = made_up.papers(1, True) + made_up.papers(1, False)
    keys = watch.ledger.store(papers, ["w"], source="test").ids
    process(watch)
    watch.settings_file.write_text("[watch.w]\ndiscard_below = 0\naccept_above = 1\n")
    assert [line["band"] for line in classify(litwatch, made_up.file(papers))] == ["likely", "unlikely"]
    process(watch)
    assert [watch.ledger.verdicts.of(keys)[key]["w"].verdict.band for key in keys] == ["likely", "unlikely"]
    assert schedule.retrain_if_due(watch) == []


def test_changed_keywords_retrain_the_watch(watch, litwatch, in_process):
    litwatch("train", "w")
    watch.settings_file.write_text('[watch.w]\nkeywords = ["florigen"]\n')
    (version,) = schedule.retrain_if_due(watch)
    assert (version.in_use, version.report.policy.keywords) == (True, ("florigen",))


def test_retraining_reranks_but_changes_no_decision_and_mails_no_old_paper(watch, litwatch, made_up):
    ledger = watch.ledger
    news = ledger.store(made_up.papers(1, True) + made_up.papers(1, False), ["w"], source="test", mail=True).ids
    process(watch)
    ledger.verdicts.weighed_for_mail("w", news)
    decisions = ledger.decisions.latest("w")
    litwatch("train", "w")
    process(watch)
    assert [ledger.verdicts.of([paper])[paper]["w"].verdict.band for paper in news] == ["accept", "discard"]
    assert ledger.decisions.latest("w") == decisions
    assert ledger.verdicts.due_for_mail("w") == []


def test_a_discarded_abstract_is_judged_again_when_its_full_text_comes(watch, litwatch, made_up):
    watch.settings_file.write_text('[watch.w]\nmax_missed = 0.1\nkeywords = ["florigen"]\n')
    litwatch("train", "w")
    (paper,) = made_up.papers(1, False, pmid="7")
    verdicts = []
    for record in (paper, replace(paper, body=[Passage(f"{ON_TOPIC} {ON_TOPIC}", "methods")])):
        (key,) = watch.ledger.store([record], ["w"], source="test").ids
        process(watch)
        verdicts.append(watch.ledger.verdicts.of([key])[key]["w"].verdict)
    assert verdicts[0].band == "discard" != verdicts[1].band
    assert verdicts[1].keywords == ["florigen"]


def test_misses_found_in_the_sample_still_count_after_retraining(watch, litwatch, made_up):
    ledger, papers = watch.ledger, made_up.papers(300, False)
    ledger.store(papers, ["w"], source="test")

    def judge_with(number):
        for paper, verdict in zip(
            papers, TriageModel.load(version_folder(watch, "w", number)).judge(papers), strict=True
        ):
            ledger.verdicts.judge(paper.id, "w", verdict, rank=verdict.probability, model=number)

    judge_with(train_watch(watch, "w").number)
    sample = [taken.paper for taken in ledger.verdicts.undecided("w", ["review"])]
    assert measured_misses(watch, "w").missed is None
    for paper in sample:
        ledger.decisions.record("w", paper, "relevant" if paper == sample[0] else "irrelevant")
    judge_with(train_watch(watch, "w").number)
    misses = measured_misses(watch, "w")
    assert (misses.decided, misses.relevant) == (len(sample), 1)
    assert misses.discarded / len(sample) < misses.most_lost < misses.discarded


@pytest.mark.parametrize("kind", KINDS)
def test_plots_are_well_formed_and_names_stay_text(watch, kind):
    train_watch(watch, "w")
    report = list_versions(watch, "w")[0].report
    drawing = etree.fromstring(plot(kind, {"<b>&": report, "older": replace(report, costs=report.costs[::2])}))
    assert {"<b>&", "older"} <= set(drawing.itertext())
