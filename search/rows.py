"""What the indexes hold of a paper: one row, and under it a unit for each sentence and statement.

The row decides whether a paper matches. Units answer what must be true of a single sentence, and rank by the best one.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import Any
from zlib import crc32

import msgspec
from msgspec import Struct

from pipelines.document import Document, Entity, Section
from pipelines.paper import Paper
from pipelines.verdict import Band
from search.facts import NAME, Statement, id_key, name_key, node_of, section_at, sentence_number, statements
from search.query import SECTIONS, day_number
from search.words import normalise

FORMAT = 1  # of everything in this file; an index of another format is refilled from the ledger

# Fields by kind: tokens between spaces, whole values, and numbers. Topic scores are further numbers.
PAPER_TEXTS = (*SECTIONS, "body", "entities")
PAPER_KEYWORDS = (
    *("id", "identifiers", "state", "bands", "year", "journal", "sections", "organisms"),
    *("placed", "names", "discussed", "facts", "links", "topics"),
)
PAPER_NUMBERS = ("recency",)
UNIT_TEXTS = ("words",)
UNIT_KEYWORDS = ("section", "entities", "heads", "tails", "stated")
UNIT_NUMBERS = ("confidence", "strength")

SCALE = 10_000  # scores are kept as whole numbers
DAY = 10**9  # `recency` is the day times this, plus a number that settles ties
STRENGTH = 10**8  # `strength` is a score times this, plus the day
STATED, DOUBTED, TOGETHER = 2.0, 1.0, 0.5  # the strength of a pair's evidence, before its confidence is added
SUREST, ANY_TYPE = "stated", "any"  # score_field(SUREST, type) holds the confidence of its surest statement
WINDOWS = {"window5": 5, "window7": 7}
_LEAST_SCORE = 0.05  # of a sentence or window; lower ones are not indexed, which spares many a unit
_TITLE_WEIGHT = 3

Fields = dict[str, Any]


class IndexEntry(Struct):
    paper: Paper
    document: Document | None  # None for a discarded paper, which is indexed by its words alone
    bands: dict[str, Band] = {}


class Row(Struct):
    fields: Fields
    units: list[Fields]
    record: bytes


_encode = msgspec.json.Encoder().encode
_decode = msgspec.json.Decoder(IndexEntry).decode


def read_record(record: bytes | str) -> IndexEntry:
    entry = _decode(record)
    if entry.document and not entry.document.text:
        entry.document.text = entry.paper.text
    return entry


def _record(entry: IndexEntry) -> bytes:
    paper, document = entry.paper, entry.document
    if paper.given:
        paper = msgspec.structs.replace(paper, given=None)
    if document and document.text == paper.text:
        document = msgspec.structs.replace(document, text="")
    return _encode(IndexEntry(paper, document, entry.bands))


@lru_cache(maxsize=1024)
def score_field(level: str, topic: str) -> str:
    return f"score_{level}_" + re.sub(r"[^\w]", lambda found: f"-{ord(found[0]):x}-", topic)


def joined(*parts: object) -> str:
    """Several values as one term, of which the leading ones can be searched as a prefix."""
    return "\t".join(map(str, parts))


def day_of(paper: Paper) -> int:
    return day_number(paper.published or paper.created)


def keys_of(document: Document, entity: Entity) -> list[str]:
    """Everything that a mention is found by: its identifiers, the name as written, and the preferred name."""
    return _keys(document.text[entity.start : entity.end], entity.name, tuple(entity.ids))


@lru_cache(maxsize=1 << 15)
def _keys(written: str, name: str | None, ids: tuple[str, ...]) -> list[str]:
    return list(dict.fromkeys([*map(id_key, ids), name_key(written), name_key(name or written)]))


def recency_of(paper: Paper) -> int:
    serial = int(paper.pmid) if paper.pmid and paper.pmid.isdecimal() else crc32(paper.id.encode())
    return day_of(paper) * DAY + serial % DAY


def to_row(entry: IndexEntry) -> Row:
    paper, document = entry.paper, entry.document
    recency = recency_of(paper)
    fields: Fields = {
        "id": paper.id,
        "identifiers": [value.lower() for value in (paper.pmid, paper.pmcid, paper.doi) if value],
        "state": ["analysed" if document else "discarded", *paper.flags],
        "bands": [term for watch, band in entry.bands.items() for term in (band, joined(band, watch))],
        "recency": recency,
        "year": str(recency // DAY // 10_000),
        "journal": journal_key(paper.journal),
        "title": normalise(paper.title),
        "abstract": normalise(paper.abstract),
    }
    if paper.body:
        texts = [(passage.section, normalise(passage.text)) for passage in paper.body]
        fields["body"] = " ".join(text for _, text in texts)
        for place, text in texts:
            fields[place] = f"{fields.get(place, '')} {text}"
    fields["sections"] = [section for section in SECTIONS if fields.get(section)]
    units = _add_analysis(fields, paper, document) if document else []
    return Row(fields, units, _record(entry))


@lru_cache(maxsize=1 << 14)
def journal_key(journal: str) -> str:
    return "".join(word for word in normalise(journal).split() if word not in ("the", "and"))[:200]


def _add_analysis(fields: Fields, paper: Paper, document: Document) -> list[Fields]:
    day = fields["recency"] // DAY
    sections = [section_at(document, start) for start, _ in document.sentences]
    named = _add_entities(fields, document, sections)
    scores = _add_topics(fields, document)
    units = []
    for (start, end), section, mentions, score in zip(document.sentences, sections, named, scores, strict=True):
        if score or len(mentions) > 1:  # no search ranks by any other sentence
            keys = {key for mention in mentions for key in mention}
            unit: Fields = {"section": section, "entities": list(keys), "strength": _strength(TOGETHER, day), **score}
            if score:
                unit["words"] = normalise(document.text[start:end])
            units.append(unit)
    said = statements(document)
    for statement, (heads, tails) in zip(said, ends_of(document), strict=True):
        units.append(
            {
                "section": statement.section,
                "heads": heads,
                "tails": tails,
                "stated": [statement.fact.type, ANY_TYPE] if statement.stance == "stated" else [],
                "confidence": round(statement.confidence * SCALE),
                "strength": _strength(strength_of(statement), day),
                **(scores[sentence_number(document.sentences, statement.start)] if scores else {}),
            }
        )
    stated = [statement for statement in said if statement.stance == "stated"]
    for statement in sorted(stated, key=lambda statement: statement.confidence):
        for kind in (statement.fact.type, ANY_TYPE):
            fields[score_field(SUREST, kind)] = round(statement.confidence * SCALE)
    if "retracted" not in paper.flags:
        fields["discussed"] = list({statement.fact.type for statement in said})
        fields["facts"] = list({statement.fact.key for statement in stated})
        fields["links"] = _links(said)
    fields["organisms"] = [joined(taxon, int(share * 100 + 1e-6)) for taxon, share in document.organisms.items()]
    return units


def ends_of(document: Document) -> list[tuple[list[str], list[str]]]:
    """The keys of each relation's head and tail."""
    entities = {entity.id: entity for entity in document.entities} if document.relations else {}
    return [
        (keys_of(document, entities[relation.head]), keys_of(document, entities[relation.tail]))
        for relation in document.relations
    ]


def strength_of(statement: Statement) -> float:
    return STATED + statement.confidence if statement.stance == "stated" else DOUBTED + min(statement.confidence, 0.999)


def _strength(score: float, day: int) -> int:
    return round(score * SCALE) * STRENGTH + day


def _add_entities(fields: Fields, document: Document, sections: list[Section]) -> list[list[list[str]]]:
    """Adds the paper's entities to its row, and returns the keys of each sentence's mentions."""
    named: list[list[list[str]]] = [[] for _ in document.sentences]
    mentions: list[str] = []
    placed: set[str] = set()
    names: dict[tuple[str, str], str] = {}
    for entity in document.entities if named else ():
        keys = keys_of(document, entity)
        number = sentence_number(document.sentences, entity.start)
        named[number].append(keys)
        placed.update(f"{sections[number]}\t{key}" for key in keys)
        mentions += keys * _TITLE_WEIGHT if sections[number] == "title" else keys
        for key in keys:
            if key.startswith(NAME) and (key, keys[0]) not in names:
                node = node_of(document, entity)
                taxon = entity.taxon if entity.ids and entity.type == "gene" else None
                names[key, keys[0]] = joined(key.removeprefix(NAME), node.key, node.type, taxon or "", node.name)
    fields["entities"] = " ".join(mentions)
    fields["names"] = list(names.values())
    fields["placed"] = list(placed)
    return named


def sentence_scores(document: Document) -> list[dict[str, float]]:
    return document.sentence_topics or [document.topics] * len(document.sentences)


def _window_scores(document: Document, size: int) -> list[dict[str, float]]:
    """For each sentence, the scores of the best window that holds it. An abstract has only its sentences' own."""
    windows = [window for window in document.window_topics if window.size == size]
    if not windows:
        return sentence_scores(document)
    best: list[dict[str, float]] = [{} for _ in document.sentences]
    for window in windows:
        for topic, score in window.topics.items():
            if score >= _LEAST_SCORE:
                for scores in best[window.first : window.first + window.size]:
                    if score > scores.get(topic, 0):
                        scores[topic] = score
    return best


def _add_topics(fields: Fields, document: Document) -> list[dict[str, int]]:
    """Adds the paper's best scores to its row, and returns those of each sentence."""
    sentences: list[dict[str, int]] = [{} for _ in document.sentences]
    levels = {level: _window_scores(document, size) for level, size in WINDOWS.items()}
    for level, scored in {"sentence": sentence_scores(document), **levels}.items():
        for unit, scores in zip(sentences, scored, strict=True):
            for topic, score in scores.items():
                if score >= _LEAST_SCORE:
                    field = score_field(level, topic)
                    unit[field] = round(score * SCALE)
                    fields[field] = max(unit[field], fields.get(field, 0))
    fields.update({score_field("paper", topic): round(score * SCALE) for topic, score in document.topics.items()})
    fields["topics"] = list(document.topics)
    return sentences


def _links(said: Iterable[Statement]) -> list[str]:
    """A term under each end of each fact, once per paper and stance, so that counting terms counts papers."""
    groups = defaultdict(list)
    for statement in said:
        groups[statement.fact, statement.stance].append(statement)
    links = []
    for (fact, stance), group in groups.items():
        best = max(group, key=lambda statement: statement.confidence)
        ends = (best.head.name, best.head.type, best.tail.name, best.tail.type)
        percent = round(best.confidence * SCALE) * 100 // SCALE
        links += [joined(key, fact.key, stance, percent, best.taxon or "", *ends) for key in {fact.head, fact.tail}]
    return links
