"""Reads the annotation format: JSON Lines, or the same records in one JSON array."""

from collections.abc import Iterator
from typing import BinaryIO

import msgspec
from msgspec import Struct

from pipelines.document import Block, Entity, Span
from pipelines.errors import InputError, LimitError
from pipelines.paper import Flag, Paper, Passage, Record, Unreadable
from pipelines.readers import fields, limits
from pipelines.readers.decisions import label_of
from pipelines.readers.passages import section_named, set_given, set_text

Name = str | int | None


class _Mention(Struct):
    type: str
    start: int
    end: int
    id: Name = None
    ids: list[str] | None = None
    name: str | None = None
    taxon: Name = None


class _Line(Struct):
    """Other keys are ignored, and null stands for a key left out."""

    id: Name = None
    text: str | None = None
    title: str | None = None
    abstract: str | None = None
    paragraphs: list[str] | None = None
    paragraph_types: list[str] | None = None
    body: list[Passage] | str | None = None
    blocks: list[Block] | None = None
    sentences: list[Span] | None = None
    entities: list[_Mention] | None = None
    pmid: Name | float = None
    pmcid: Name = None
    doi: str | None = None
    journal: str | None = None
    volume: Name = None
    issue: Name = None
    pages: Name = None
    published: Name = None
    year: Name | float = None
    authors: list[str] | str | None = None
    publication_types: list[str] | None = None
    mesh: list[str] | str | None = None
    keywords: list[str] | str | None = None
    preprint: bool | None = None
    flags: list[Flag] | None = None
    notices: dict[str, Flag] | None = None
    same_as: list[str] | None = None
    labels: list[str | int] | str | None = None
    label: Name | bool = None
    decision: Name | bool = None
    tags: list[str] | str | None = None
    note: str | None = None


_decode = msgspec.json.Decoder(_Line, strict=False).decode


def read_json_lines(stream: BinaryIO) -> Iterator[Record]:
    for number, line in enumerate(iter(lambda: stream.readline(limits.RECORD_BYTES + 1), b""), 1):
        limits.check_record_size(len(line))
        if line.isspace():
            continue
        record = to_record(line, f"line {number}")
        if isinstance(record, Unreadable) and not line.endswith(b"\n") and "truncated" in record.reason:
            raise InputError(f"it is cut off in line {number}")
        yield record


def to_record(content: bytes | msgspec.Raw, place: str) -> Paper | Unreadable:
    try:
        line = _decode(content)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        return Unreadable(place, f"not a record in the annotation format: {error}")
    except RecursionError:
        return Unreadable(place, str(too_deep()))
    paper = _citation(line)
    _add_text(paper, line)
    record = fields.identified(paper, place)
    mentions = [
        Entity(_text(m.id) or f"T{number}", m.type, m.start, m.end, m.ids or [], m.name, _text(m.taxon) or None)
        for number, m in enumerate(line.entities or (), 1)
    ]
    try:
        set_given(paper, mentions, line.sentences or [])
    except InputError as error:
        return Unreadable(record.id, str(error))
    return record


def too_deep() -> LimitError:
    return LimitError(f"the JSON is nested deeper than the limit of {limits.JSON_DEPTH} levels")


def _text(value: Name | float) -> str:
    return "" if value is None else str(value)


def _list(value: list[str] | str | None) -> list[str]:
    return fields.split_list(value) if isinstance(value, str) else value or []


def _citation(line: _Line) -> Paper:
    stated = [line.labels] if isinstance(line.labels, str) else line.labels or []
    labels = [_text(value) for value in (*stated, line.label, line.decision) if value not in (None, "")]
    paper = Paper(
        id=_text(line.id),
        pmid=fields.clean_pmid(_text(line.pmid)),
        pmcid=fields.clean_pmcid(_text(line.pmcid)),
        doi=fields.clean_doi(line.doi or ""),
        journal=line.journal or "",
        volume=_text(line.volume),
        issue=_text(line.issue),
        pages=_text(line.pages),
        published=fields.parse_date(_text(line.published or line.year)),
        authors=_list(line.authors),
        mesh=_list(line.mesh),
        keywords=_list(line.keywords),
        preprint=bool(line.preprint),
        flags=line.flags or [],
        notices=line.notices or {},
        same_as=line.same_as or [],
        labels=list(dict.fromkeys(label_of(label) or label for label in labels)),
        tags=_list(line.tags),
        note=line.note or "",
    )
    fields.set_publication_types(paper, line.publication_types or [])
    return paper


def _add_text(paper: Paper, line: _Line) -> None:
    paper.title, paper.abstract = line.title or "", line.abstract or ""
    paper.body = [Passage(line.body)] if isinstance(line.body, str) else line.body or []
    kinds = line.paragraph_types or []
    for number, paragraph in enumerate(line.paragraphs or ()):
        kind = kinds[number] if number < len(kinds) else ""
        repeats_front = paragraph in (paper.title, paper.abstract) or (
            kind == "abstract" and paragraph in paper.abstract
        )
        if paragraph and not repeats_front:
            paper.body.append(Passage(paragraph, section_named(kind)))
    if line.text and line.text != paper.text:
        set_text(paper, line.text, line.blocks or ())
