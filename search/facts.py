"""A document's relations as facts that keep their key across papers and reanalysis."""

from bisect import bisect_right
from collections.abc import Container, Mapping
from typing import Literal

import msgspec
from msgspec import Struct

from pipelines.document import Document, Entity, Relation, Section, Span
from pipelines.errors import InputError
from pipelines.lexicons import keys
from pipelines.relations.types import RELATION_TYPES

Stance = Literal["stated", "denied", "speculated"]
Sign = Literal["+", "-"] | None
NAME = "name:"  # starts the key of an entity without an identifier
_SIGNED_VERBS = {"+": "activates", "-": "represses"}


class Node(Struct, frozen=True):
    key: str
    name: str
    type: str


class Fact(Struct, frozen=True):
    type: str
    head: str  # Node.key; the lesser of the two when there is no direction
    tail: str
    directed: bool = False
    sign: Sign = None

    @property
    def key(self) -> str:
        """Ledgers store this, so its form must never change."""
        return "|".join((self.type, self.head, (">" if self.directed else "~") + (self.sign or ""), self.tail))

    @property
    def verb(self) -> str:
        kind = RELATION_TYPES[self.type]
        if kind.directed and not self.directed:
            return "is connected with" if self.type == "connectivity" else f"is linked by {self.type} with"
        return _SIGNED_VERBS[self.sign] if self.sign and kind.signed else kind.verb

    def wording(self, head: Node, tail: Node) -> str:
        return f"{head.name} {self.verb} {tail.name}"

    def fuller_forms(self, *, physical: bool = False) -> list["Fact"]:
        """The facts that say this and more. That A activates B implies that it regulates B.

        It also implies that they interact, in the broad sense; but not that they bind, which is `physical`.
        """
        kinds = [self.type, "regulation"] if self.type == "interaction" and not physical else [self.type]
        ways = [(self.head, self.tail, self.directed)]
        if not self.directed:
            ways += [(self.head, self.tail, True), (self.tail, self.head, True)]
        signs: list[Sign] = [self.sign] if self.sign else [None, "+", "-"]
        forms = (Fact(kind, *way, sign) for kind in kinds for way in ways for sign in signs)
        return [form for form in dict.fromkeys(forms) if form != self]

    @classmethod
    def from_key(cls, key: str) -> "Fact":
        match key.split("|"):
            case [kind, head, ">" | ">+" | ">-" | "~" | "~+" | "~-" as link, tail]:
                return cls(kind, head, tail, link[0] == ">", "+" if "+" in link else "-" if "-" in link else None)
        raise InputError(f"{key!r} is not the key of a fact, such as regulation|NCBIGene:831441|>+|NCBIGene:842859.")


class Statement(Struct):
    """One place where a paper states, denies or speculates on a fact."""

    fact: Fact
    head: Node
    tail: Node
    stance: Stance
    confidence: float
    taxon: str | None
    end_taxa: tuple[str | None, str | None]  # of the head and the tail, which differ for a host and its pathogen
    physical: bool
    method: Node | None
    cross_sentence: bool
    paper: str
    start: int
    end: int
    sentence: str
    marks: list[Span]  # the two mentions, in `sentence`
    section: Section
    model: str


def adds_nothing(fact: Fact, papers: Mapping[Fact, int], *, physical: bool = False) -> bool:
    """Whether fuller facts, in as many papers, say the same."""
    return 0 < papers[fact] <= sum(papers.get(form, 0) for form in fact.fuller_forms(physical=physical))


def name_key(name: str) -> str:
    return id_key(NAME + keys.name_key(name))


def id_key(identifier: str) -> str:
    """An identifier as one token. A lab's own may hold spaces or bars."""
    return "_".join(identifier.replace("|", " ").split())[:200]


def node_of(document: Document, entity: Entity) -> Node:
    name = " ".join((entity.name or document.text[entity.start : entity.end]).split())[:200]
    return Node(id_key(entity.ids[0]) if entity.ids else name_key(name), name, entity.type)


def without_facts(document: Document, struck: Container[str]) -> Document:
    """The document less every relation that states, denies or speculates on one of these facts."""
    both = zip(document.relations, statements(document), strict=True)
    return msgspec.structs.replace(document, relations=[found for found, said in both if said.fact.key not in struck])


def statements(document: Document) -> list[Statement]:
    """One for each relation, in their order."""
    entities = {entity.id: entity for entity in document.entities} if document.relations else {}
    return [_statement(document, relation, entities) for relation in document.relations]


def _statement(document: Document, relation: Relation, entities: dict[str, Entity]) -> Statement:
    mentions = entities[relation.head], entities[relation.tail]
    head, tail = (node_of(document, mention) for mention in mentions)
    if not relation.directed and tail.key < head.key:
        head, tail, mentions = tail, head, mentions[::-1]
    spans = [_sentence_of(document, mention) for mention in mentions]
    start, end = min(span[0] for span in spans), max(span[1] for span in spans)
    return Statement(
        fact=Fact(relation.type, head.key, tail.key, relation.directed, relation.sign),
        head=head,
        tail=tail,
        stance="denied" if relation.negated else "speculated" if relation.speculated else "stated",
        confidence=relation.confidence,
        taxon=relation.taxon,
        end_taxa=(mentions[0].taxon, mentions[1].taxon),
        physical=relation.physical,
        method=node_of(document, entities[relation.method]) if relation.method else None,
        cross_sentence=relation.cross_sentence,
        paper=document.id,
        start=start,
        end=end,
        sentence=document.text[start:end],
        marks=sorted((mention.start - start, mention.end - start) for mention in mentions),
        section=section_at(document, start),
        model=document.model,
    )


def sentence_number(sentences: list[Span], position: int) -> int:
    return max(0, bisect_right(sentences, (position, 1 << 62)) - 1)


def section_at(document: Document, position: int) -> Section:
    index = bisect_right(document.blocks, position, key=lambda block: block.start) - 1
    return document.blocks[index].section if index >= 0 else "abstract"


def _sentence_of(document: Document, entity: Entity) -> Span:
    if not document.sentences:
        return entity.start, entity.end
    start, end = document.sentences[sentence_number(document.sentences, entity.start)]
    return min(start, entity.start), max(end, entity.end)
