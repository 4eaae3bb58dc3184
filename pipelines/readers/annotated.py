"""Makes a paper of one record in the annotation format."""

from typing import Any

from msgspec import Struct

from pipelines.document import Block, Entity, Span
from pipelines.errors import InputError
from pipelines.paper import Flag, Paper, Passage, Unreadable
from pipelines.readers import fields
from pipelines.readers.decisions import labels_in_cell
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


class Entry(Struct):
    """Other keys are ignored, and null stands for a key left out."""

    id: Name = None
    text: str | None = None
    title: str | None = None
    abstract: str | None = None
    paragraphs: list[str] | None = None
    paragraph_types: list[str] | None = None
    body: list[Passage] | None = None
    blocks: list[Block] | None = None
    sentences: list[Span] | None = None
    entities: list[_Mention] | None = None
    relations: list[Any] | None = None
    pmid: Name | float = None
    pmcid: Name = None
    doi: str | None = None
    PMID: Name | float = None  # as Zotero's CSL JSON spells them
    PMCID: Name = None
    DOI: str | None = None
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


def to_record(entry: Entry, place: str) -> Paper | Unreadable:
    paper = _citation(entry)
    _add_text(paper, entry)
    record = fields.identified(paper, place)
    mentions = [
        Entity(
            _text(m.id) or f"T{number}",
            m.type.strip().lower(),
            m.start,
            m.end,
            m.ids or [],
            m.name,
            _text(m.taxon) or None,
        )
        for number, m in enumerate(entry.entities or (), 1)
    ]
    try:
        set_given(paper, mentions, entry.sentences or [], entry.relations or ())
    except InputError as error:
        return Unreadable(record.id, str(error))
    return record


def _text(value: Name | float) -> str:
    return "" if value is None else str(value)


def _list(value: list[str] | str | None) -> list[str]:
    return fields.split_list(value) if isinstance(value, str) else value or []


def _citation(entry: Entry) -> Paper:
    stated = [entry.labels] if isinstance(entry.labels, str) else entry.labels or []
    labels = [_text(value) for value in (*stated, entry.label, entry.decision) if value not in (None, "")]
    paper = Paper(
        id=_text(entry.id),
        pmid=fields.clean_pmid(_text(entry.pmid or entry.PMID)),
        pmcid=fields.clean_pmcid(_text(entry.pmcid or entry.PMCID)),
        doi=fields.clean_doi(entry.doi or entry.DOI or ""),
        journal=entry.journal or "",
        volume=_text(entry.volume),
        issue=_text(entry.issue),
        pages=_text(entry.pages),
        published=fields.parse_date(_text(entry.published or entry.year)),
        authors=_list(entry.authors),
        mesh=_list(entry.mesh),
        keywords=_list(entry.keywords),
        preprint=bool(entry.preprint),
        flags=entry.flags or [],
        notices=entry.notices or {},
        same_as=entry.same_as or [],
        labels=list(dict.fromkeys(label for value in labels for label in labels_in_cell(value))),
        tags=_list(entry.tags),
        note=entry.note or "",
    )
    fields.set_publication_types(paper, entry.publication_types or [])
    return paper


def _add_text(paper: Paper, entry: Entry) -> None:
    paper.title, paper.abstract = entry.title or "", entry.abstract or ""
    paper.body = entry.body or []
    kinds = entry.paragraph_types or []
    for number, paragraph in enumerate(entry.paragraphs or ()):
        kind = kinds[number] if number < len(kinds) else ""
        repeats_front = paragraph in (paper.title, paper.abstract) or (
            kind == "abstract" and paragraph in paper.abstract
        )
        if paragraph and not repeats_front:
            paper.body.append(Passage(paragraph, section_named(kind)))
    if entry.text and entry.text != paper.text:
        set_text(paper, entry.text, entry.blocks or ())
