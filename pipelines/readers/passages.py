"""Lays a text out as a paper's title, abstract and body, without moving any character."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

import msgspec

from pipelines.document import Block, Document, Entity, Relation, Section, Span
from pipelines.errors import InputError
from pipelines.paper import Paper, Passage

LONGEST_TITLE = 1000
LONGEST_ABSTRACT = 8000
REFERENCE_HEADINGS = ("references", "literature cited", "bibliography")
_SECTION_WORDS: list[tuple[Section, re.Pattern[str]]] = [
    ("legend", re.compile(r"^fig|legend|caption")),
    ("table", re.compile(r"^table")),
    ("results", re.compile(r"\bresults?\b|^findings|^observations")),
    ("methods", re.compile(r"method|^materials?\b|^experimental(?: procedures?| section| details| design|$)")),
    ("discussion", re.compile(r"discuss|^conclu|\bconclusions?\b")),
    ("introduction", re.compile(r"^intro|^background")),
]


def section_named(heading: str) -> Section:
    """The kind of section that a heading, or a format's name for a passage, stands for."""
    words = heading.lower().lstrip("0123456789.|) ")
    return next((section for section, pattern in _SECTION_WORDS if pattern.search(words)), "other")


def set_text(paper: Paper, text: str, blocks: Sequence[Block] = ()) -> None:
    """Afterwards `paper.text == text`. Blocks are used if they cover it, with a line break between each two."""
    if blocks:
        set_passages(paper, [Passage(text[block.start : block.end], block.section) for block in blocks])
        if paper.text == text:
            return
    title, _, rest = text.partition("\n")
    if not title.strip() or not rest or len(title) > LONGEST_TITLE:
        title, rest = "", text
    paper.title, paper.abstract, paper.body = title, rest, []
    if len(rest) > LONGEST_ABSTRACT and "\n" in rest:
        paper.abstract, paper.body = "", [Passage(line) for line in rest.split("\n")]


def set_passages(paper: Paper, passages: list[Passage]) -> None:
    """Afterwards `paper.text` is the passages' texts, a line each."""
    paper.title = paper.abstract = ""
    paper.body = list(passages)
    if paper.body and paper.body[0].section == "title" and paper.body[0].text:
        paper.title = paper.body.pop(0).text
    abstract = []
    while paper.body and paper.body[0].section == "abstract" and paper.body[0].text:
        abstract.append(paper.body.pop(0).text)
    paper.abstract = "\n".join(abstract)


def set_given(paper: Paper, entities: list[Entity], sentences: list[Span], relations: Iterable[Any] = ()) -> None:
    """`relations` are in the annotation format. Any that is not, or does not join two of the mentions, is left out."""
    if not entities and not sentences:
        return
    length = len(paper.text)
    for start, end in [*sentences, *((entity.start, entity.end) for entity in entities)]:
        if not 0 <= start <= end <= length:
            raise InputError(f"the offsets {start}-{end} lie outside the text, which has {length} characters")
    paper.given = Document(paper.id, paper.text, sentences=sentences, entities=entities)
    mentions = {entity.id for entity in entities}
    for details in relations:
        with suppress(msgspec.ValidationError):
            relation = msgspec.convert(details, Relation, strict=False)
            if mentions >= {relation.head, relation.tail}:
                paper.given.relations.append(relation)
