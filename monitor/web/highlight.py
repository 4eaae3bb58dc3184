"""Cuts a text into runs, so that entities, keywords and a chosen sentence can be lit where they overlap."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from msgspec import Struct

from pipelines.document import Document, Entity, Section, Span
from pipelines.paper import Paper


class Run(Struct):
    text: str
    entity: Entity | None
    marked: bool
    key_sentence: bool


class LitPassage(Struct):
    section: Section
    heading: str
    runs: list[Run]


def light_paper(
    paper: Paper, document: Document | None, marks: Sequence[Span] = (), sentence: str = ""
) -> list[LitPassage]:
    text = paper.text
    place = text.find(sentence) if sentence else -1
    key_sentence = [(place, place + len(sentence))] if place >= 0 else []
    entities = document.entities if document else []
    return [
        LitPassage(
            block.section, passage.heading, list(_runs(text, block.start, block.end, entities, marks, key_sentence))
        )
        for passage, block in zip(paper.passages(), paper.to_document().blocks, strict=True)
    ]


def _runs(
    text: str, start: int, end: int, entities: Iterable[Entity], marks: Iterable[Span], key_sentence: list[Span]
) -> Iterator[Run]:
    # Of nested mentions the longest is shown.
    inside = sorted((each for each in entities if start <= each.start < end), key=lambda each: each.start - each.end)
    marks = [mark for mark in marks if mark[0] < end and mark[1] > start]
    spans = [*((each.start, each.end) for each in inside), *marks, *key_sentence]
    cuts = sorted({start, end, *(cut for span in spans for cut in span if start < cut < end)})
    for left, right in pairwise(cuts):
        entity = next((each for each in inside if each.start <= left < each.end), None)
        yield Run(text[left:right], entity, _covered(left, marks), _covered(left, key_sentence))


def _covered(place: int, spans: Iterable[Span]) -> bool:
    return any(start <= place < end for start, end in spans)
