"""Says why a paper scored as it did, and which keywords set a watch's relevant papers apart."""

from collections.abc import Sequence
from functools import cache
from itertools import chain

import numpy as np

from pipelines.triage.evidence import Batch
from pipelines.triage.keywords import KeywordMatcher
from pipelines.triage.linear import association
from pipelines.triage.ranker import COMMON_IDF, Ranker
from pipelines.triage.terms import Terms, Vocabulary, damped, split_words
from pipelines.triage.vectors import WordVectors

_STRONGEST_WORDS = 6
_LONGEST_SENTENCE = 600


def explain(batch: Batch, in_favour: Sequence[bool], ranker: Ranker) -> list[tuple[list[str], str]]:
    """Each paper's strongest words and sentence: for it if `in_favour`, else against it."""
    terms, owners = batch.sentence_words, batch.owners
    weights = ranker.reasons.weigh(terms.keys) * np.where(in_favour, 1, -1)[batch.running_words.rows]
    starts = np.searchsorted(terms.rows, np.arange(terms.size + 1))
    strengths = np.bincount(terms.rows, weights, terms.size) / np.sqrt(np.diff(starts) + 10)
    best = {int(owners[row]): batch.sentences[row][:_LONGEST_SENTENCE] for row in _leading(strengths, owners, 1)}

    places = np.flatnonzero(weights > 0)
    papers = owners[terms.rows[places]]
    _, first, counts = np.unique(papers << 32 | terms.keys[places], return_index=True, return_counts=True)
    places = places[first][_leading(weights[places[first]] * damped(counts), papers[first], _STRONGEST_WORDS + 3)]
    rows, words_of = terms.rows[places], cache(split_words)
    strongest: list[list[str]] = [[] for _ in batch.evidence]
    for paper, row, place in np.c_[owners[rows], rows, places - starts[rows]].tolist():
        own = strongest[paper]
        if len(own) < _STRONGEST_WORDS and _is_telling(word := words_of(batch.sentences[row])[place].decode()):
            own.append(word)
    return [(own, best.get(paper, "")) for paper, own in enumerate(strongest)]


def _leading(values: np.ndarray, groups: np.ndarray, count: int) -> np.ndarray:
    """The places of each group's largest values, largest first. `groups` must rise."""
    order = np.lexsort((-values, groups))
    return order[np.arange(len(groups)) - np.searchsorted(groups, groups) < count]


def suggest_keywords(
    relevant: Sequence[str], irrelevant: Sequence[str], matcher: KeywordMatcher, vectors: WordVectors, limit: int = 10
) -> list[str]:
    """Words and pairs of words that mark the relevant texts, and that the watch's keywords do not cover."""
    split = [split_words(text) for text in chain(relevant, irrelevant)]
    words = Terms.of_words(split)
    spellings, pairs = list(chain.from_iterable(split[: len(relevant)])), words.pairs()
    specific = vectors.idf(words.keys) > COMMON_IDF + 0.6
    pair_starts = np.flatnonzero(words.rows[:-1] == words.rows[1:])
    specific_pairs = specific[pair_starts] & specific[pair_starts + 1]
    terms = words + pairs
    usable = np.r_[specific, specific_pairs]
    starts = np.r_[np.arange(len(specific)), pair_starts]

    counts = Terms(terms.keys[usable], terms.rows[usable], terms.size).counted()
    vocabulary = Vocabulary.fit(counts, 3)
    strengths = association(vocabulary.matrix(counts), np.arange(terms.size) < len(relevant))
    chosen: list[str] = []
    for column in np.argsort(-strengths)[: 4 * limit]:
        if strengths[column] * np.sqrt(terms.size) < 3 or len(chosen) == limit:  # no more than chance would give
            break
        place = np.argmax(usable & (terms.keys == vocabulary.keys[column]))
        phrase = b" ".join(spellings[starts[place] : starts[place] + 1 + (place >= len(specific))]).decode()
        if _is_telling(phrase) and not matcher.matches(phrase) and not KeywordMatcher(chosen).matches(phrase):
            chosen.append(phrase)
    return chosen


def _is_telling(phrase: str) -> bool:
    return len(phrase) > 1 and not phrase.replace(" ", "").isdigit()
