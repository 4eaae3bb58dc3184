"""All sentences here are made up."""

import json

import pytest

from pipelines.paper import Paper
from pipelines.text.sentences import SentenceSplitter
from pipelines.topics.names import topics_version
from pipelines.topics.scorer import TopicScorer

COLD = """Freezing tolerance increased after cold acclimation.
The mutant was sensitive to chilling stress.
Low temperature induced the cold-responsive genes.
Plants survived frost better after a week in the cold.
Cold stress damaged the membranes of the seedlings.
Chilling at low temperature reduced growth.
"""
PLAIN = "The patients were followed for two years and the results were compared."


def annotated(workspace, abstract):
    document = Paper("1", abstract=abstract).to_document()
    SentenceSplitter().annotate([document])
    TopicScorer(workspace.topics_folder).annotate([document])
    return document


def test_learns_from_sentences_and_scores_what_is_indexed(workspace, litwatch, made_up, tmp_path):
    workspace.settings_file.write_text("[watch.all]\n")
    wanted = Paper("cold", "Made up", f"{PLAIN} Winter cold hardened the trees against freezing.")
    litwatch("ingest", made_up.file([*made_up.papers(12, False), wanted]))
    (tmp_path / "cold.txt").write_text(COLD)
    before = topics_version(workspace.topics_folder)
    assert "6 sentences" in litwatch("topic", "add", "cold_stress", tmp_path / "cold.txt").stderr
    assert json.loads(litwatch("search", "--topic", "cold_stress", "--json").stdout.splitlines()[0])["id"] == "cold"
    off, on = (scores["cold_stress"] for scores in annotated(workspace, wanted.abstract).sentence_topics)
    assert on > 0.5 > 0.1 > off
    assert litwatch("topic", "list").stdout.split()[-1] == "cold_stress"

    litwatch("topic", "remove", "cold_stress")
    assert topics_version(workspace.topics_folder) == before


def test_learns_from_papers_which_sentences_are_on_the_topic(workspace, litwatch, made_up):
    papers = made_up.papers(12, True) + made_up.papers(30, False)
    for paper in papers:
        paper.abstract += " " + " ".join(made_up.sentence() for _ in range(4))
    assert "12 papers, against 30" in litwatch("topic", "add", "bolting", made_up.file(papers)).stderr
    document = annotated(workspace, f"{made_up.papers(1, True)[0].abstract} {made_up.sentence()}")
    scores = [each["bolting"] for each in document.sentence_topics]
    assert max(scores) > 0.5 > 0.2 > scores[-1]
    assert document.topics["bolting"] > 0.5 > annotated(workspace, PLAIN).topics["bolting"]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [("flowering", COLD, "built-in"), ("../up", COLD, "cannot name"), ("cold", "Just one sentence.", "at least 4")],
)
def test_refuses_what_cannot_be_a_topic(workspace, litwatch, tmp_path, name, text, message):
    (tmp_path / "examples.txt").write_text(text)
    assert message in litwatch("topic", "add", name, tmp_path / "examples.txt", exit_code=1).stderr
    assert not workspace.topics_folder.exists()
    assert "own topics" in litwatch("topic", "remove", name, exit_code=1).stderr


def test_refuses_more_topics_than_the_index_holds(workspace, litwatch, tmp_path):
    workspace.topics_folder.mkdir()
    for number in range(50):
        (workspace.topics_folder / f"own{number}.model").touch()
    (tmp_path / "cold.txt").write_text(COLD)
    assert "at most 50" in litwatch("topic", "add", "cold", tmp_path / "cold.txt", exit_code=1).stderr
