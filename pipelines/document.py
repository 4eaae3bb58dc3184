"""The annotation format: a text and what was found in it. Offsets count characters of `text`."""

from typing import Literal

from msgspec import Struct

Span = tuple[int, int]
Section = Literal["title", "abstract", "introduction", "methods", "results", "discussion", "legend", "table", "other"]


class Block(Struct):
    """A title, abstract, paragraph, legend or table. No sentence crosses its edges."""

    start: int
    end: int
    section: Section


class Abbreviation(Struct):
    short: str
    long: str


class Entity(Struct, omit_defaults=True):
    id: str
    type: str
    start: int
    end: int
    ids: list[str] = []  # the first is the one that facts are joined by
    name: str | None = None  # the preferred name of ids[0]; without ids, the long form of an abbreviation
    taxon: str | None = None
    confidence: float | None = None


class Relation(Struct, kw_only=True):
    type: str
    head: str  # Entity.id of the source region, regulator, protein or enzyme
    tail: str
    directed: bool = False
    sign: Literal["+", "-"] | None = None
    negated: bool = False
    speculated: bool = False
    confidence: float = 1.0
    physical: bool = False
    method: str | None = None  # Entity.id of the detection method
    taxon: str | None = None
    cross_sentence: bool = False


class Event(Struct, omit_defaults=True):
    """A metabolic event. Its arguments are values of Entity.id."""

    type: Literal["production", "consumption", "reaction"]
    trigger: Span
    substrates: list[str] = []
    products: list[str] = []
    enzymes: list[str] = []  # those said to catalyse it
    negated: bool = False
    speculated: bool = False
    confidence: float = 1.0


class Window(Struct):
    """Topic scores of `size` consecutive sentences of a full text, from sentence number `first`."""

    first: int
    size: int
    topics: dict[str, float]


class Document(Struct):
    id: str
    text: str
    blocks: list[Block] = []
    expected_taxa: list[str] = []  # the organisms of the watches that took the paper: a prior for genes' species
    sentences: list[Span] = []
    abbreviations: list[Abbreviation] = []
    entities: list[Entity] = []
    organisms: dict[str, float] = {}  # taxon -> its share of the species mentions
    relations: list[Relation] = []
    events: list[Event] = []
    topics: dict[str, float] = {}
    sentence_topics: list[dict[str, float]] = []
    window_topics: list[Window] = []
    model: str = ""  # the version of the models and lexicons behind all of the above
