"""Adds and removes a lab's own topics, and scores what is already indexed."""

import re
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from monitor.files import read_papers
from monitor.processing import process
from monitor.workspace import Workspace
from pipelines.errors import InputError, LimitError, NotFoundError
from pipelines.paper import Paper
from pipelines.text.sentences import SentenceSplitter
from pipelines.topics.names import SHIPPED_TOPICS, own_topic_file, topic_names
from pipelines.topics.own import ENOUGH_BACKGROUND, Sentences, learn_own_topic
from pipelines.triage.storage import write_model

_NAME = re.compile(r"[a-z][a-z0-9_]{0,39}")
_BACKGROUND = 1500
MOST_OWN_TOPICS = 50  # with the built-in ones, what the embedded index has room for


class TopicReport(Struct):
    name: str
    sentences: int
    papers: int
    counterexamples: int
    background: int
    average_precision: float
    scoring: list[str]  # what became of the indexed papers

    def lines(self) -> list[str]:
        lines = [
            f"Learnt {self.name} from {self.sentences:,} sentences and {self.papers:,} papers, against "
            f"{self.counterexamples:,} counterexamples and {self.background:,} of the workspace's papers."
        ]
        if self.background + self.counterexamples < ENOUGH_BACKGROUND:
            lines.append("Those are few, so its scores are rough. Add it again once the workspace holds more papers.")
        else:
            lines.append(f"Cross-validated average precision at finding the examples: {self.average_precision:.0%}.")
        return lines + self.scoring


def add_topic(workspace: Workspace, name: str, paths: Sequence[Path], sentences: bool = False) -> TopicReport:
    """Replaces an own topic of that name. With `sentences`, every sentence of the files is an example by itself.

    A record is an example if it is labelled relevant or with the topic's name, or if nothing says otherwise.
    """
    if name in SHIPPED_TOPICS:
        raise InputError(f"{name!r} is a built-in topic. Choose another name.")
    if not _NAME.fullmatch(name):
        raise InputError(
            f"{name!r} cannot name a topic. Use up to 40 lower-case letters, digits and _, as in cold_stress."
        )
    if len({*topic_names(workspace.topics_folder), name}) > len(SHIPPED_TOPICS) + MOST_OWN_TOPICS:
        raise LimitError(f"A workspace holds at most {MOST_OWN_TOPICS} own topics. Remove one first.")
    problems: list[str] = []
    papers = [paper for paper in read_papers(workspace.settings, paths, problems) if paper.text]
    if problems:
        raise InputError("\n".join(problems))

    wanted, splitter = {"relevant", name}, SentenceSplitter()
    papers = [paper for paper in papers if paper.labels != ["unsure"]]
    by_topic = any(name in _labels(paper) for paper in papers)
    on = [bool(wanted & _labels(paper)) or not (paper.labels or by_topic) for paper in papers]
    found = [paper for paper, is_on in zip(papers, on, strict=True) if is_on]
    # One text cannot be enough as a paper, so it must be a list of sentences.
    examples = _split(found, splitter, whole=sentences or len(found) == 1)
    if sentences or len(found) == 1:
        examples = [[sentence] for example in examples for sentence in example]
    counterexamples = _split([paper for paper, is_on in zip(papers, on, strict=True) if not is_on], splitter)
    given = {paper.id for paper in papers} | {paper.text for paper in papers}
    held = [paper for paper in workspace.ledger.papers.sample(_BACKGROUND) if given.isdisjoint([paper.id, paper.text])]
    background = _split([paper for paper in held if paper.abstract], splitter)

    model, precision = learn_own_topic(name, examples, counterexamples, background)
    with workspace.writing():
        write_model(own_topic_file(workspace.topics_folder, name), model)
        scoring = process(workspace).lines()
    alone = sum(len(example) == 1 for example in examples)
    return TopicReport(name, alone, len(examples) - alone, len(counterexamples), len(background), precision, scoring)


def remove_topic(workspace: Workspace, name: str) -> None:
    own = topic_names(workspace.topics_folder)[len(SHIPPED_TOPICS) :]
    if name not in own:
        raise NotFoundError(f"{name!r} is not one of the lab's own topics, which are: {', '.join(own) or 'none'}.")
    with workspace.writing():
        own_topic_file(workspace.topics_folder, name).unlink()
        process(workspace)


def _labels(paper: Paper) -> set[str]:
    return {re.sub(r"\W+", "_", label.lower()) for label in paper.labels}


def _split(papers: Sequence[Paper], splitter: SentenceSplitter, whole: bool = False) -> list[Sentences]:
    """The sentences of each paper's title and abstract or, if it has no abstract or `whole` is set, of all of it."""
    documents = [
        (paper if whole or not paper.abstract else Paper(paper.id, paper.title, paper.abstract)).to_document()
        for paper in papers
    ]
    splitter.annotate(documents)
    return [[each.text[start:end] for start, end in each.sentences] for each in documents if each.sentences]
