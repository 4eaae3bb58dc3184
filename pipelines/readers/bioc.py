"""Reads BioC, as XML or JSON, with its sentences, mentions and relations."""

from collections.abc import Iterator
from typing import Any, BinaryIO

from lxml.etree import _Element
from msgspec import Struct

from pipelines.document import Entity, Section, Span
from pipelines.errors import InputError
from pipelines.paper import Paper, Passage, Record, Unreadable
from pipelines.readers import fields, mentions, safe_xml
from pipelines.readers.decisions import labels_in_cell
from pipelines.readers.passages import section_named, set_given, set_passages

ROOTS = ("collection",)


class _Location(Struct):
    offset: int
    length: int


class _Annotation(Struct):
    id: str | int = ""
    infons: dict[str, Any] = {}
    text: str | None = None
    locations: list[_Location] = []


class _Node(Struct):
    refid: str | int = ""
    role: str | None = None


class _Relation(Struct):
    infons: dict[str, Any] = {}
    nodes: list[_Node] = []


class _Passage(Struct):
    """A passage or one of its sentences."""

    offset: int = 0
    infons: dict[str, Any] = {}
    text: str | None = None
    sentences: list["_Passage"] = []
    annotations: list[_Annotation] = []
    relations: list[_Relation] = []


class BiocDocument(Struct):
    id: str | int = ""
    infons: dict[str, Any] = {}
    passages: list[_Passage] = []
    relations: list[_Relation] = []


def read_bioc_xml(stream: BinaryIO) -> Iterator[Record]:
    for number, element in enumerate(safe_xml.elements(stream, ("document",), ROOTS, "BioC"), 1):
        identifier = element.findtext("id", "").strip()
        try:
            passages = [_passage(passage) for passage in element.iterfind("passage")]
        except ValueError as error:
            yield Unreadable(identifier or f"document {number}", f"an offset is not a number: {error}")
        else:
            relations = [_relation(relation) for relation in element.iter("relation")]
            yield to_record(BiocDocument(identifier, _infons(element), passages, relations), f"document {number}")


def _infons(element: _Element) -> dict[str, Any]:
    return {infon.get("key"): infon.text or "" for infon in element.iterfind("infon")}


def _relation(element: _Element) -> _Relation:
    nodes = [_Node(node.get("refid", ""), node.get("role")) for node in element.iterfind("node")]
    return _Relation(_infons(element), nodes)


def _passage(element: _Element) -> _Passage:
    annotations = [
        _Annotation(
            annotation.get("id", ""),
            _infons(annotation),
            annotation.findtext("text"),
            [_Location(int(at.get("offset", "")), int(at.get("length", ""))) for at in annotation.iterfind("location")],
        )
        for annotation in element.iterfind("annotation")
    ]
    sentences = [_passage(sentence) for sentence in element.iterfind("sentence")]
    return _Passage(
        int(element.findtext("offset", "0")), _infons(element), element.findtext("text"), sentences, annotations
    )


def to_record(document: BiocDocument, place: str) -> Paper | Unreadable:
    paper = _citation(document)
    passages: list[Passage] = []
    entities: list[Entity] = []
    sentences: list[Span] = []
    start = 0
    for passage in document.passages:
        kinds = [str(passage.infons.get(key) or "").lower() for key in ("type", "section_type")]
        text, spans = _text_and_sentences(passage)
        if not text or "ref" in kinds or "review_info" in kinds:
            continue
        passages.append(Passage(text, _section(kinds, is_first=not passages), str(passage.infons.get("heading", ""))))
        sentences += [(start + first, start + last) for first, last in spans]
        for annotation in (a for part in (passage, *passage.sentences) for a in part.annotations if a.locations):
            entities.append(_entity(annotation, text, passage.offset, start))
        start += len(text) + 1
    set_passages(paper, passages)
    parts = [part for passage in document.passages for part in (passage, *passage.sentences)]
    relations = [*document.relations, *(relation for part in parts for relation in part.relations)]
    if len({entity.id for entity in entities} - {""}) < len(entities):
        for number, entity in enumerate(entities, 1):
            entity.id = f"T{number}"
        relations = []  # they cannot tell these mentions apart
    record = fields.identified(paper, place)
    try:
        set_given(paper, entities, sentences, map(_details, relations))
    except InputError as error:
        return Unreadable(record.id, str(error))
    return record


def _details(relation: _Relation) -> dict[str, Any]:
    """In the annotation format. Two nodes with other roles than ours are taken in their order."""
    refids = [str(node.refid) for node in relation.nodes]
    in_order = {"head": refids[0], "tail": refids[1]} if len(refids) == 2 else {}
    by_role = {node.role: str(node.refid) for node in relation.nodes if node.role}
    return {"type": relation.infons.get("relation")} | relation.infons | in_order | by_role


def _citation(document: BiocDocument) -> Paper:
    front = document.passages[0].infons if document.passages else {}
    infons = {key: str(value or "") for key, value in (front | document.infons).items()}
    identifier = str(document.id)
    pmcid = fields.clean_pmcid(infons.get("article-id_pmc", "")) or fields.find_pmcid(identifier)
    # A numeric id is the PMID, unless the document states its identifiers apart.
    own_pmid = identifier if not any(key.startswith("article-id_") for key in infons) else ""
    paper = Paper(
        id=pmcid if pmcid == f"PMC{identifier}" and "article-id_pmid" not in document.infons else identifier,
        pmid=fields.clean_pmid(infons.get("article-id_pmid", "")) or fields.likely_pmid(own_pmid),
        pmcid=pmcid,
        doi=fields.clean_doi(infons.get("article-id_doi", "")),
        journal=infons.get("journal", "").partition(";")[0],
        authors=fields.split_authors(infons.get("authors", "")),
        published=fields.parse_date(infons.get("published") or infons.get("year", "")),
        labels=labels_in_cell(infons.get("decision") or infons.get("relevant", "")),
        tags=fields.split_list(infons.get("tags", "")),
        note=infons.get("note", ""),
    )
    for flag in fields.split_list(infons.get("flags", "")):
        fields.add_named_flag(paper, flag)
    return paper


def _text_and_sentences(passage: _Passage) -> tuple[str, list[Span]]:
    text, spans = passage.text or "", []
    for sentence in passage.sentences:
        words, start = sentence.text or "", sentence.offset - passage.offset
        if passage.text:
            spans.append(mentions.locate(text, start, start + len(words), words))
        else:
            text += " " * min(max(start - len(text), 0), 100)
            spans.append((len(text), len(text) + len(words)))
            text += words
    return text, spans


def _section(kinds: list[str], *, is_first: bool) -> Section:
    if is_first and {"title", "front"} & set(kinds):
        return "title"
    if "abstract" in kinds:
        return "abstract"
    return next((section for kind in kinds if (section := section_named(kind)) != "other"), "other")


def _entity(annotation: _Annotation, text: str, text_offset: int, text_start: int) -> Entity:
    start = min(location.offset for location in annotation.locations) - text_offset
    end = max(location.offset + location.length for location in annotation.locations) - text_offset
    if len(annotation.locations) == 1:
        start, end = mentions.locate(text, start, end, annotation.text or "")
    infons = {key.lower(): str(value or "") for key, value in annotation.infons.items()}
    type = mentions.entity_type(infons.get("type", ""))
    written = next(
        (infons[key] for key in ("identifier", "ncbi gene", "ncbi gene identifier", "mesh") if key in infons), ""
    )
    ids = mentions.entity_ids(type, written)
    return Entity(str(annotation.id), type, text_start + start, text_start + end, ids, taxon=infons.get("taxon"))
