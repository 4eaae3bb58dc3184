"""JSON Lines, BioC and PubTator: the text with its mentions and relations. Offsets count characters."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import date

import msgspec
from lxml import etree

from pipelines.document import Entity
from pipelines.readers.mentions import written_ids, written_type
from search.exports.row import Row, one_line, xml_safe


def write_json_lines(rows: Iterable[Row]) -> Iterator[bytes]:
    for row in rows:
        labels = [row.decision] if row.decision else []
        paper = msgspec.structs.replace(row.paper, given=None, labels=labels, tags=row.tags, note=row.note)
        record = msgspec.to_builtins(paper) | {"text": paper.text}
        if row.probability is not None:
            record["probability"] = row.probability
        if row.document:
            record |= msgspec.structs.asdict(row.document) | {"id": paper.id}
        yield msgspec.json.encode(record) + b"\n"


def write_bioc(rows: Iterable[Row]) -> Iterator[bytes]:
    yield (
        '<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE collection SYSTEM "BioC.dtd">\n'
        f"<collection><source>litwatch</source><date>{date.today():%Y%m%d}</date><key/>\n"
    ).encode()
    for row in rows:
        yield etree.tostring(_bioc_document(row), encoding="utf-8") + b"\n"
    yield b"</collection>\n"


def _add(parent: etree._Element, tag: str, text: object = None, **attributes: str) -> etree._Element:
    element = etree.SubElement(parent, tag, {name: xml_safe(value) for name, value in attributes.items()})
    element.text = None if text is None else xml_safe(str(text))
    return element


def _add_infons(parent: etree._Element, infons: Mapping[str, object]) -> None:
    for key, value in infons.items():
        if value not in (None, ""):
            _add(parent, "infon", str(value).lower() if isinstance(value, bool) else value, key=key)


def _bioc_document(row: Row) -> etree._Element:
    paper = row.paper
    document = etree.Element("document")
    _add(document, "id", paper.id)
    infons = {
        "article-id_litwatch": paper.id,
        "article-id_pmid": paper.pmid,
        "article-id_pmc": paper.pmcid,
        "article-id_doi": paper.doi,
        "journal": paper.journal,
        "authors": "; ".join(paper.authors),
        "published": paper.published,
        "flags": "; ".join(paper.flags),
        "decision": row.decision,
        "tags": "; ".join(row.tags),
        "note": row.note,
        "probability": row.probability,
    }
    _add_infons(document, infons)
    text, start = paper.text, 0
    waiting = sorted(row.entities, key=lambda entity: entity.start)[::-1]
    for passage in paper.passages():
        element = _add(document, "passage")
        _add_infons(element, {"type": passage.section, "heading": passage.heading})
        _add(element, "offset", start)
        _add(element, "text", passage.text)
        start += len(passage.text) + 1
        while waiting and waiting[-1].start < start:
            _add_annotation(element, waiting.pop(), text)
    for number, relation in enumerate(row.relations, 1):
        element = _add(document, "relation", id=f"R{number}")
        details = msgspec.structs.asdict(relation)
        nodes = {role: details.pop(role) for role in ("head", "tail", "method")}
        _add_infons(element, details)
        for role, refid in nodes.items():
            if refid:
                _add(element, "node", refid=refid, role=role)
    return document


def _add_annotation(passage: etree._Element, entity: Entity, text: str) -> None:
    element = _add(passage, "annotation", id=entity.id)
    infons = {"type": written_type(entity.type), "identifier": written_ids(entity.type, entity.ids)}
    _add_infons(element, {**infons, "taxon": entity.taxon, "confidence": entity.confidence})
    _add(element, "location", offset=str(entity.start), length=str(entity.end - entity.start))
    _add(element, "text", text[entity.start : entity.end])


def write_pubtator(rows: Iterable[Row]) -> Iterator[bytes]:
    for row in rows:
        yield "".join(f"{line}\n" for line in (*_pubtator_lines(row), "")).encode()


def _pubtator_lines(row: Row) -> Iterator[str]:
    paper = row.paper
    # Every reader takes a bare number here for a PMID.
    name = paper.pmid or (f"id-{paper.id}" if paper.id.isdigit() else one_line(paper.id).replace("|", "_"))
    shift = 0 if paper.title else 1  # the format counts a space after the title even where there is none
    text = " " * shift + one_line(paper.text)
    yield f"{name}|t|{text[: len(paper.title)]}"
    yield f"{name}|a|{text[len(paper.title) + 1 :]}"
    for entity in row.entities:
        start, end = entity.start + shift, entity.end + shift
        kind, ids = one_line(written_type(entity.type)), one_line(written_ids(entity.type, entity.ids))
        yield f"{name}\t{start}\t{end}\t{text[start:end]}\t{kind}\t{ids or '-'}"
    # The format relates identifiers, and has no way to deny or doubt.
    concepts = {entity.id: one_line(written_ids(entity.type, entity.ids[:1])) for entity in row.entities if entity.ids}
    yield from dict.fromkeys(
        f"{name}\t{relation.type}\t{concepts[relation.head]}\t{concepts[relation.tail]}"
        for relation in row.relations
        if not (relation.negated or relation.speculated) and concepts.keys() >= {relation.head, relation.tail}
    )
