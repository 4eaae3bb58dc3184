"""The parts of training that need no PyTorch."""

import numpy as np

from pipelines.relations.candidates import MOST_MENTIONS, document_views
from pipelines.relations.extractor import MODEL_FOLDER
from pipelines.relations.linear import LinearModel, pair_features
from pipelines.relations.pieces import Speller
from pipelines.relations.questions import QUESTIONS
from pipelines.training.relations.baselines import connectivity_baselines
from pipelines.training.relations.examples import WRITTEN, Corpus, given_mentions, row_examples
from pipelines.training.relations.linear import train_linear
from pipelines.training.relations.written import parse_written, read_written


def answers(corpus, row):
    (example,) = row_examples(corpus, row)
    return {
        pair: {question: value for question, value in zip(QUESTIONS["gene-gene"], values, strict=True) if value >= 0}
        for pair, values in zip(example.view.pairs, example.answers, strict=True)
    }


def test_pairs_that_a_corpus_did_not_judge_are_not_negatives():
    row = parse_written("[g A1] is repressed by [g B2] near [g C3]. :: down 2>1") | {"candidates": [["T2", "T1"]]}
    found = answers(Corpus("made-up", "", ("regulation",), 1), row)
    assert (found[0, 1]["regulation"], found[0, 1]["regulation.forward"], found[0, 1]["regulation.down"]) == (1, 0, 1)
    assert found[0, 2] == found[1, 2] == {}


def test_relations_between_concepts_only_tell_which_pairs_are_unrelated():
    row = parse_written("[g A1] represses [g B2] near [g C3]. :: interacts 1>2")
    for mention, identifier in zip(row["entities"], "abc", strict=True):
        mention["ids"] = [identifier]
    row["relations"][0] |= {"head_concept": "a", "tail_concept": "b"}
    found = answers(Corpus("made-up", "", ("regulation", "interaction"), 1), row)
    assert (found[0, 1], found[0, 2]) == ({}, {"interaction": 0, "regulation": 0})


def test_a_saved_linear_model_has_learnt_its_sentences(tmp_path):
    examples = [e for row in read_written() for e in row_examples(WRITTEN, row) if e.view.family == "gene-chemical"]
    train_linear(examples)[0].save(tmp_path / "model.npz")
    model = LinearModel.load(tmp_path / "model.npz")
    logits = np.array([model.logits(features) for example in examples for features in pair_features(example.view)])
    assert np.mean((logits > 0) == np.concatenate([example.answers for example in examples])) > 0.9


def test_a_crowded_sentence_is_cut_into_views_that_judge_each_near_pair_once():
    document = given_mentions(parse_written(" with ".join(f"[g G{number}]" for number in range(200))))
    views = list(document_views(document))
    pairs = [(view.mentions[i].id, view.mentions[j].id) for view in views for i, j in view.pairs]
    assert len(pairs) == len(set(pairs)) < 200 * MOST_MENTIONS
    assert {(f"T{number}", f"T{number + 9}") for number in range(1, 192)} <= set(pairs)


def test_words_are_spelt_with_the_longest_pieces():
    speller = Speller(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "bind", "b", "##s", "##ing", "-"])
    assert list(speller.pieces("Bíndings-§")) == [4, 7, 6, 8, 1]


def test_the_models_stay_small():
    assert sum(path.stat().st_size for path in MODEL_FOLDER.iterdir()) < 22e6


def test_baselines_are_scored_and_a_tiny_file_gets_only_the_rules():
    rows = [
        parse_written("The [b pons] projects to the [b vermis]. :: projects 1>2"),
        parse_written("The [b pons] and the [b vermis] were stained. ::"),
    ]
    found = {result.system: result.score.precision for result in connectivity_baselines("made-up", rows, rows)}
    assert found == {"co-occurrence": 50, "keyword rule": 100}
