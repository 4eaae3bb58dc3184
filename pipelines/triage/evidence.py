"""The three ways to read a paper, and which of its text each one weighs."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from pipelines.paper import Paper
from pipelines.triage.keywords import KeywordMatcher
from pipelines.triage.terms import Counts, Terms

# New records have neither MeSH headings nor a full text, so each gets a ranker of its own beside the abstract's.
Reading = Literal["abstract", "indexed", "full text"]
_OPENING = 2500  # characters of a full text that stand in for a missing abstract
# Triage comes before the sentence splitter, and must stay far cheaper than it.
_SENTENCE_END = re.compile(r"[.?!](?<!\b[A-Z]\.)(?<!\bal\.)(?<!\bvs\.)(?<!\be\.g\.)(?<!\bi\.e\.);? +(?=[A-Z])")


@dataclass
class Evidence:
    title: str
    abstract: str
    headings: Sequence[str] = ()
    paragraphs: Sequence[str] = ()
    is_chosen: bool = False  # whether the paragraphs were picked, as by keywords; if not, they are the whole body

    @property
    def summary(self) -> str:
        return f"{self.title}\n{self.abstract}"

    @property
    def text(self) -> str:
        return "\n".join([self.summary, *self.paragraphs]) if self.is_chosen else self.summary

    def with_only(self, places: Sequence[int]) -> "Evidence":
        return Evidence(self.title, self.abstract, (), [self.paragraphs[place] for place in places], is_chosen=True)


def read_paper(paper: Paper, reading: Reading, matcher: KeywordMatcher) -> Evidence:
    abstract = paper.abstract or "\n".join(passage.text for passage in paper.body[:20])[:_OPENING]
    if reading == "full text":
        paragraphs = [passage.text for passage in paper.body if not matcher or matcher.matches(passage.text)]
        return Evidence(paper.title, abstract, paragraphs=paragraphs, is_chosen=bool(matcher))
    return Evidence(paper.title, abstract, headings=paper.mesh if reading == "indexed" else ())


class Batch:
    """The terms of some papers' evidence, worked out once for all the models that need them."""

    def __init__(self, evidence: Sequence[Evidence]) -> None:
        self.evidence = evidence
        by_paper = [_sentences(each.text) for each in evidence]
        self.sentences = [sentence for own in by_paper for sentence in own]
        self.owners = np.repeat(np.arange(len(evidence)), [len(own) for own in by_paper])
        self.sentence_words = Terms.of(self.sentences)
        self.running_words = Terms(self.sentence_words.keys, self.owners[self.sentence_words.rows], len(evidence))
        self.words = self.running_words.counted()
        self.title = Terms.of(each.title for each in evidence).counted()
        whole = Terms.of_words([heading.lower().encode() for heading in each.headings] for each in evidence)
        self.headings = (Terms.of(" ".join(each.headings) for each in evidence) + whole.marked(1)).counted()

    @cached_property
    def phrases(self) -> Counts:
        return (self.running_words + self.running_words.pairs()).counted()

    @cached_property
    def paragraphs(self) -> tuple[Counts, np.ndarray]:
        """The words of every summary and paragraph, and the number of the paper of each."""
        words = Terms.of(text for each in self.evidence for text in (each.summary, *each.paragraphs))
        sizes = [1 + len(each.paragraphs) for each in self.evidence]
        return words.counted(), np.repeat(np.arange(len(sizes)), sizes)


def _sentences(text: str) -> list[str]:
    return [sentence for sentence in _SENTENCE_END.sub(lambda end: end[0][0] + "\n", text).split("\n") if sentence]
