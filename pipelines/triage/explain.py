"""Says why a paper scored as it did, and which keywords set a watch's relevant papers apart."""

import re
from collections.abc import Sequence
from itertools import chain

import numpy as np

from pipelines.triage.evidence import Evidence
from pipelines.triage.keywords import KeywordMatcher
from pipelines.triage.linear import association
from pipelines.triage.ranker import Ranker
from pipelines.triage.terms import Terms, Vocabulary, split_words
from pipelines.triage.vectors import WordVectors

# Triage comes before the sentence splitter, and must stay far cheaper than it.
_SENTENCE_END = re.compile(r"[.?!](?<!\b[A-Z]\.)(?<!\bal\.)(?<!\bvs\.)(?<!\be\.g\.)(?<!\bi\.e\.);? +(?=[A-Z])")
_COMMON_IDF = 2.9  # words in over a seventh of all abstracts explain nothing
_STRONGEST_WORDS = 6
_LONGEST_SENTENCE = 600


def explain(
    evidence: Sequence[Evidence], in_favour: Sequence[bool], ranker: Ranker, vectors: WordVectors
) -> list[tuple[list[str], str]]:
    """Each paper's strongest words and sentence: for it if `in_favour`, else against it."""
    by_paper = [_sentences([each.summary, *each.paragraphs]) for each in evidence]
    sentences = list(chain.from_iterable(by_paper))
    split = [split_words(sentence) for sentence in sentences]
    words, terms = list(chain.from_iterable(split)), Terms.of_words(split)
    sentence_starts = np.cumsum([0, *map(len, by_paper)])
    word_starts = np.searchsorted(terms.rows, sentence_starts)

    weights = ranker.reasons.weigh(terms.keys)
    weights *= np.repeat(np.where(in_favour, 1, -1), np.diff(word_starts)) * (vectors.idf(terms.keys) > _COMMON_IDF)
    lengths = np.bincount(terms.rows, minlength=terms.size)
    strengths = np.bincount(terms.rows, weights, terms.size) / np.sqrt(lengths + 10)

    explanations = []
    for paper, own in enumerate(by_paper):
        start, end = word_starts[paper : paper + 2]
        _, first, counts = np.unique(terms.keys[start:end], return_index=True, return_counts=True)
        totals = weights[start + first] * (1 + np.log(counts))
        best = np.argsort(-totals)[: 2 * _STRONGEST_WORDS]
        strongest = [words[place].decode() for place in (start + first[best[totals[best] > 0]]).tolist()]
        sentence = own[np.argmax(strengths[sentence_starts[paper] : sentence_starts[paper + 1]])] if own else ""
        explanations.append(([*filter(_is_telling, strongest)][:_STRONGEST_WORDS], sentence[:_LONGEST_SENTENCE]))
    return explanations


def suggest_keywords(
    relevant: Sequence[str], irrelevant: Sequence[str], matcher: KeywordMatcher, vectors: WordVectors, limit: int = 10
) -> list[str]:
    """Words and pairs of words that mark the relevant texts, and that the watch's keywords do not cover."""
    split = [split_words(text) for text in chain(relevant, irrelevant)]
    words = Terms.of_words(split)
    spellings, pairs = list(chain.from_iterable(split[: len(relevant)])), words.pairs()
    specific = vectors.idf(words.keys) > _COMMON_IDF + 0.6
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


def _sentences(texts: Sequence[str]) -> list[str]:
    marked = _SENTENCE_END.sub(lambda end: end[0][0] + "\n", "\n".join(texts))
    return [sentence for sentence in marked.split("\n") if sentence]
