import numpy as np
import pytest
from msgspec.structs import replace

from pipelines.errors import InputError, SettingsError
from pipelines.paper import Paper, Passage
from pipelines.triage import kernel, storage
from pipelines.triage.evidence import Batch, Evidence
from pipelines.triage.model import TriageModel
from pipelines.triage.report import Policy
from pipelines.triage.training import Examples, train
from pipelines.triage.trees import Trees
from pipelines.verdict import ONLY_A_TITLE, SAMPLED_DISCARD
from tests.fixtures.decided import ON_TOPIC, MadeUp

TRACED = "Neurons were traced with Neurolucida."
NOT_TRACED = "Current traces were filtered offline."


@pytest.fixture(scope="module")
def trained():
    made_up = MadeUp(None)
    return train(Examples(made_up.papers(200, True), made_up.papers(240, False)), Policy(("photoperiod",)))


def probabilities(model, papers):
    return [verdict.probability for verdict in model.judge(papers)]


def test_bands_and_reasons(trained, made_up):
    telling = "Vernalization released the floral repressor."
    good = Paper("1", "Made up", f"We measured samples. {telling} Photoperiods and florigen differ between groups.")
    accepted, discarded = trained[0].judge([good, *made_up.papers(1, False)], sample_discards=False)
    assert (accepted.band, discarded.band) == ("accept", "discard")
    assert accepted.keywords == ["photoperiod"]
    assert accepted.sentence == telling
    assert "vernalization" in accepted.words
    assert discarded.words
    assert not set(discarded.words) & set(ON_TOPIC.split())


def test_a_verdict_does_not_depend_on_the_batch(trained, made_up):
    papers = made_up.papers(35, True) + made_up.papers(35, False)
    together = trained[0].judge(papers)
    assert together == [trained[0].judge([paper])[0] for paper in papers] == trained[0].judge(papers[::-1])[::-1]


def test_suggests_keywords_that_the_watch_lacks(trained):
    assert set(trained[1].suggested_keywords[:6]) < set(ON_TOPIC.split()) - {"photoperiod"}


def test_samples_discards_for_review_always_alike(trained, made_up):
    papers = made_up.papers(1000, False)
    sampled, again = (
        {paper.id for paper, verdict in zip(each, trained[0].judge(each), strict=True) if verdict.band == "review"}
        for each in (papers, papers[::-1])
    )
    assert sampled == again
    assert 8 <= len(sampled) <= 35
    assert trained[0].judge([paper for paper in papers if paper.id in sampled])[0].reason == SAMPLED_DISCARD


def test_never_discards_on_a_title_and_bears_empty_input(trained):
    title, *odd = trained[0].judge(
        [Paper("1", "Insulin, glucose and metformin"), Paper("2"), Paper("3", "?", "…\ud800")]
    )
    assert (title.band, title.reason) == ("unlikely", ONLY_A_TITLE)
    assert all(0 < verdict.probability < 1 for verdict in odd)
    assert trained[0].judge([]) == []
    assert trained[0].judge([Paper("4")])[0].band != "discard"


def test_a_full_text_can_only_raise_a_paper_for_a_model_of_abstracts(trained, made_up):
    bad, good = *made_up.papers(1, False), *made_up.papers(1, True)
    raised = replace(bad, body=[Passage(f"{ON_TOPIC} {ON_TOPIC}")])
    diluted = replace(good, body=[Passage(f"Photoperiod aside: {bad.abstract}")] * 9)
    before, after = probabilities(trained[0], [bad, good]), probabilities(trained[0], [raised, diluted])
    assert after[0] > 5 * before[0]
    assert after[1] == pytest.approx(before[1])


def test_saved_model_judges_alike_and_a_later_format_is_refused(trained, made_up, tmp_path, monkeypatch):
    papers = made_up.papers(3, True) + made_up.papers(3, False)
    trained[0].save(tmp_path)
    assert TriageModel.load(tmp_path).judge(papers) == trained[0].judge(papers)
    monkeypatch.setattr(storage, "FORMAT", 0)
    with pytest.raises(SettingsError, match="Upgrade"):
        TriageModel.load(tmp_path)


@pytest.mark.parametrize("stream_size", [0, 150])
def test_starts_from_five_papers_and_discards_nothing(made_up, stream_size):
    model, report = train(Examples(made_up.papers(5, True), [], made_up.papers(stream_size, False)), Policy())
    good, bad = made_up.papers(20, True), made_up.papers(40, False)
    assert min(probabilities(model, good)) > max(probabilities(model, bad))
    assert {verdict.band for verdict in model.judge(good + bad)} <= {"likely", "unlikely"}
    assert model.judge(good)[0].band == "likely"
    assert report.background == stream_size


def test_too_few_examples_are_refused(made_up):
    with pytest.raises(InputError, match="at least 3 relevant"):
        Examples(made_up.papers(2, True), made_up.papers(50, False))


@pytest.mark.parametrize("keywords", [("tracing",), ()])
def test_finds_the_deciding_line_in_methods(made_up, keywords):
    examples = Examples(made_up.papers(25, True, methods=TRACED), made_up.papers(25, False, methods=NOT_TRACED))
    model, report = train(examples, Policy(keywords))
    good, bad = model.judge(made_up.papers(1, True, methods=TRACED) + made_up.papers(1, False, methods=NOT_TRACED))
    assert good.probability > 0.8 > 0.2 > bad.probability
    assert (good.sentence, good.keywords) == (TRACED, list(keywords))
    assert report.readings["full text"] > 0.95 > 0.8 > report.readings["abstract"]
    if keywords:
        (silent,) = made_up.papers(1, True, methods="Neurolucida was used.")
        assert probabilities(model, [silent]) == probabilities(model, [replace(silent, body=[])])


def test_headings_that_only_one_class_has_are_no_evidence(made_up):
    model, _ = train(Examples(made_up.papers(30, True, mesh=["Humans"]), made_up.papers(30, False)), Policy())
    (paper,) = made_up.papers(1, True)
    assert probabilities(model, [paper]) == probabilities(model, [replace(paper, mesh=["Humans"])])


def test_headings_count_where_both_classes_have_them(made_up):
    sides = (made_up.papers(30, False, mesh=[heading, "Humans"]) for heading in ("Placebos", "Rats"))
    model, _ = train(Examples(*sides), Policy())
    (paper,) = made_up.papers(1, False)
    trial, unindexed, rats = probabilities(model, [replace(paper, mesh=mesh) for mesh in (["Placebos"], [], ["Rats"])])
    assert trial > unindexed > rats


def test_random_labels_do_not_look_learnable_when_examples_are_thinned_out(made_up, monkeypatch):
    monkeypatch.setattr(kernel, "MAX_EXAMPLES", 200)
    model, report = train(Examples(made_up.papers(150, False), made_up.papers(450, False)), Policy())
    assert len(model.rankers["abstract"].kernel.weights) == 200
    assert report.average_precision < 0.33
    assert report.thresholds.accept is None
    assert report.bands[1].share > 0.04


def test_trees_learn_which_words_must_come_together(made_up):
    pairs = [("GFP", "Golgi"), ("peptide", "stroma"), ("GFP", "stroma"), ("peptide", "Golgi"), ("", ""), ("", "")] * 100
    batch = Batch([Evidence("", f"{first} {made_up.sentence()} {second}") for first, second in pairs])
    relevant = np.arange(len(pairs)) % 6 < 2
    trees, held_out = Trees.fit(batch, relevant)
    for scores in (held_out, trees.score(batch)):
        assert scores[relevant].min() > scores[~relevant].max()


def test_allows_for_a_stream_poorer_than_the_decisions(made_up):
    stream = made_up.papers(20, True) + made_up.papers(380, False)
    _, report = train(Examples(made_up.papers(50, True), made_up.papers(50, False), stream), Policy())
    assert report.stream_share == pytest.approx(0.05, abs=0.025)
