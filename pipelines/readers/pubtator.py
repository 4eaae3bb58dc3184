"""Reads PubTator text: a title line, an abstract line, and a line for each mention and relation."""

import re
from collections.abc import Iterator
from itertools import product

from pipelines.document import Entity
from pipelines.errors import InputError
from pipelines.paper import Paper, Record, Unreadable
from pipelines.readers import fields, mentions
from pipelines.readers.passages import set_given

TITLE_LINE = re.compile(r"^(?=[^|\t\n]+\|t\|)", re.MULTILINE)
_ABSTRACT_LINE = re.compile(r"[^|\t]+\|a\|(.*)")
_MENTION_LINE = re.compile(r"[^\t]+\t(\d+)\t(\d+)\t([^\t]*)\t([^\t]+)(?:\t([^\t]*))?")
_RELATION_LINE = re.compile(r"[^\t]+\t([^\t\d][^\t]*)\t([^\t]+)\t([^\t]+)")


def read_pubtator(text: str) -> Iterator[Record]:
    for entry in TITLE_LINE.split(text)[1:]:
        first, *lines = entry.split("\n")
        identifier, _, title = first.split("|", 2)
        paper = Paper(identifier, title, pmid=fields.likely_pmid(identifier), pmcid=fields.find_pmcid(identifier))
        paper.abstract = next((match[1] for line in lines if (match := _ABSTRACT_LINE.match(line))), "")
        entities = _entities(paper, lines)
        try:
            set_given(paper, entities, [], _relations(entities, lines))
        except InputError as error:
            yield Unreadable(identifier, str(error))
        else:
            yield fields.identified(paper, identifier)


def _entities(paper: Paper, lines: list[str]) -> list[Entity]:
    text = paper.text
    shift = 0 if paper.title else 1  # PubTator counts a space after the title even where there is none
    entities = []
    for number, match in enumerate(filter(None, map(_MENTION_LINE.match, lines)), 1):
        start, end = mentions.locate(text, max(0, int(match[1]) - shift), int(match[2]) - shift, match[3])
        type = mentions.entity_type(match[4])
        entities.append(Entity(f"T{number}", type, start, end, mentions.entity_ids(type, match[5] or "")))
    return entities


def _relations(entities: list[Entity], lines: list[str]) -> Iterator[dict[str, str]]:
    """The format relates identifiers, so each relation goes to their two closest mentions."""
    for match in filter(None, map(_RELATION_LINE.match, lines)):
        heads, tails = (
            [entity for entity in entities if set(mentions.entity_ids(entity.type, written)) & set(entity.ids)]
            for written in (match[2], match[3])
        )
        if pairs := [(head, tail) for head, tail in product(heads, tails) if head is not tail]:
            head, tail = min(pairs, key=lambda pair: abs(pair[0].start - pair[1].start))
            yield {"type": match[1], "head": head.id, "tail": tail.id}
