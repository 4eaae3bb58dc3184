"""Trains a lab's own topic from example sentences or papers."""

from collections.abc import Sequence
from itertools import cycle

import numpy as np

from pipelines.errors import InputError
from pipelines.topics.fitting import Labels
from pipelines.topics.learning import learn_topics, topic_vocabulary
from pipelines.topics.model import Texts, TopicModel
from pipelines.triage.terms import Terms, Vocabulary
from pipelines.triage.thresholds import HeldOut
from pipelines.triage.vectors import shipped_vectors

Sentences = list[str]
FEWEST_EXAMPLES = 4
ENOUGH_BACKGROUND = 200  # papers; what is lacking is made up of general vocabulary
_LEAST_SHARE = 0.05
_BACKGROUND_WEIGHT = 0.5  # some of it is on the topic


def learn_own_topic(
    name: str, examples: Sequence[Sentences], counterexamples: Sequence[Sentences], background: Sequence[Sentences]
) -> tuple[TopicModel, float]:
    """The model, and its cross-validated average precision. An example is a paper, or a sentence by itself."""
    if len(examples) < FEWEST_EXAMPLES:
        raise InputError(
            f"A topic needs at least {FEWEST_EXAMPLES} example sentences or papers, and there are {len(examples)}."
        )
    lacking = max(0, ENOUGH_BACKGROUND - len(background) - sum(len(each) > 1 for each in counterexamples))
    made_up = [_cut(text.split(), 25) for text in shipped_vectors().made_up_texts(lacking, 200)]
    others = [*background, *made_up]

    # A sentence by itself is set among sentences off the topic, so that papers are not told apart by their length.
    settings = cycle([each for each in (*others, *counterexamples) if len(each) > 1] or [[]])
    stated = [*examples, *counterexamples]
    papers = [[*each, *next(settings)[:5]] if len(each) == 1 else each for each in stated] + others
    texts = Texts.of(papers)
    on_topic = np.arange(len(papers)) < len(examples)
    weights = np.where(np.arange(len(papers)) < len(stated), 1, _BACKGROUND_WEIGHT).astype(np.float32)
    alone = np.array([len(each) == 1 for each in stated] + [False] * len(others))[texts.papers]
    first = np.diff(texts.papers, prepend=-1) > 0
    known = Labels((on_topic[texts.papers] & first)[:, None], (alone * np.where(first, 1, 0.3)).astype("f4")[:, None])

    vocabulary = topic_vocabulary(texts, 2, 40_000)
    if lacking:  # made-up text has no word order, so any ordinary pair of words would pass for a sign of the topic
        words = Terms.of(sentence for paper in papers for sentence in paper).keys
        kept = np.isin(vocabulary.keys, np.r_[words, shipped_vectors().vocabulary.keys])
        vocabulary = Vocabulary(vocabulary.keys[kept], vocabulary.weights[kept])
    labels = Labels(on_topic[:, None], weights[:, None])
    model, held_out = learn_topics([name], texts, vocabulary, labels, known, least_share=_LEAST_SHARE)
    return model, HeldOut(held_out[:, 0], on_topic, on_topic.mean()).average_precision


def _cut(words: list[str], length: int) -> Sentences:
    return [" ".join(words[start : start + length]) for start in range(0, len(words), length)]
