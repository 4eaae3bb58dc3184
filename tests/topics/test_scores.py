"""All sentences here are made up."""

import pytest

from pipelines.paper import Paper, Passage
from pipelines.text.sentences import SentenceSplitter
from pipelines.topics.names import SHIPPED_TOPICS
from pipelines.topics.scorer import TopicScorer

ON_TOPIC = {
    "gene_regulation": "ABC1 binds the promoter of XYZ2 and represses its transcription.",
    "protein_interaction": "ABC1 interacted with XYZ2 in yeast two-hybrid and pull-down assays.",
    "subcellular_location": "The ABC1-GFP fusion protein localized to the Golgi and the plasma membrane.",
    "cell_cycle": "Cells lacking ABC1 arrested at the G2/M transition and never entered mitosis.",
    "flowering": "Arabidopsis abc1 mutants flowered late in long days, and the floral transition was delayed.",
    "leaf_development": "Leaves of abc1 plants were narrow and curled, with abaxial fate in the leaf primordia.",
    "root_development": "Auxin no longer induced lateral roots in abc1 seedlings, whose primary root was short.",
    "seed_development": "Seeds of abc1 plants had a shrunken endosperm and failed to germinate.",
    "connectivity": "The lateral amygdala receives a dense projection from the auditory thalamus.",
    "metabolism": "In E. coli, AbcA catalyzes the conversion of pyruvate to acetyl-CoA.",
}
PLAIN = "Samples were collected in the morning and stored until use."
CLINICAL = [
    "Root development of immature teeth continued after root canal treatment. Root length increased in most patients.",
    "Nerve root growth was assessed after dorsal root injury. Aortic root development was normal in these children.",
    "Patients with hay fever were enrolled before the flowering season. The drug delayed the onset of symptoms.",
    "Tumour seeding followed biopsy. Embryo development after in vitro fertilisation was normal in these women.",
]


@pytest.fixture(scope="module")
def score():
    splitter, scorer = SentenceSplitter(), TopicScorer()

    def run(*papers):
        documents = [paper.to_document() for paper in papers]
        splitter.annotate(documents)
        scorer.annotate(documents)
        return documents

    return run


@pytest.mark.parametrize("topic", SHIPPED_TOPICS)
def test_the_sentence_on_a_topic_scores_and_its_neighbours_do_not(score, topic):
    document, plain = score(Paper("1", abstract=f"{PLAIN} {ON_TOPIC[topic]} {PLAIN}"), Paper("2", abstract=PLAIN))
    before, on, _ = document.sentence_topics
    assert max(on, key=on.get) == topic
    assert on[topic] > 0.6
    assert max(before.values()) < 0.1
    assert document.topics[topic] > 3 * plain.topics[topic]
    assert list(document.topics) == list(SHIPPED_TOPICS)
    assert document.window_topics == []


@pytest.mark.parametrize("text", CLINICAL)
def test_clinical_text_is_no_plant_topic(score, text):
    (document,) = score(Paper("1", abstract=text))
    for scores in (document.topics, *document.sentence_topics):
        assert max(scores[topic] for topic in SHIPPED_TOPICS[4:8]) < 0.1


def test_windows_slide_over_a_full_text_and_lift_the_paper(score):
    body = [Passage(" ".join([PLAIN] * 8)), Passage(" ".join([ON_TOPIC["cell_cycle"]] * 3)), Passage(f"{PLAIN} " * 8)]
    full, short = score(Paper("1", "Made up", PLAIN, body), Paper("2", "Made up", PLAIN))
    for size in (5, 7):
        windows = [window for window in full.window_topics if window.size == size]
        assert [window.first for window in windows] == list(range(21 - size + 1))
        best = max(windows, key=lambda window: window.topics["cell_cycle"])
        assert best.first <= 10 < 13 <= best.first + size
        assert windows[0].topics["cell_cycle"] < 0.05
    assert full.topics["cell_cycle"] > 0.5 > 0.05 > short.topics["cell_cycle"]


def test_scores_do_not_depend_on_the_batch_and_empty_papers_score_nothing(score):
    paper = Paper("1", abstract=ON_TOPIC["flowering"])
    empty, among, _ = score(Paper("0"), paper, Paper("2", abstract="?"))
    (alone,) = score(paper)
    assert among == alone
    assert set(empty.topics.values()) == {0}
    assert score() == []
