"""The one kind of question that both indexes answer."""

import re
from contextlib import suppress
from datetime import date
from typing import Literal, get_args

import msgspec
from msgspec import Struct

from pipelines.document import Section
from pipelines.errors import InputError, LimitError
from pipelines.relations.types import RELATION_TYPES as _RELATION_TYPES
from pipelines.topics.names import SHIPPED_TOPICS
from pipelines.verdict import Band
from search.conditions import AllOf
from search.syntax import parse

Level = Literal["sentence", "window5", "window7", "paper"]

LEVELS: tuple[str, ...] = get_args(Level)
SECTIONS: tuple[str, ...] = get_args(Section)
RELATION_TYPES = tuple(_RELATION_TYPES)

DEEPEST_HIT = 10_000
MOST_CHARACTERS = 2_000
MOST_ENTITIES = 20

_DATE = re.compile(r"(\d{4})(?:[-/.](\d\d?)(?:[-/.](\d\d?))?)?", re.ASCII)


class Query(Struct, omit_defaults=True, forbid_unknown_fields=True):
    words: str = ""
    entities: list[str] = []  # names, synonyms or identifiers; a paper must name all
    pair: tuple[str, str] | None = None
    relation: str | None = None  # only papers that state one, about the pair or an entity if given
    min_confidence: float = 0.0  # likewise, and at least this sure
    topic: str | None = None  # ranks, and filters only by `min_topic_score`
    level: Level = "sentence"
    min_topic_score: float = 0.0
    watch: str | None = None
    bands: list[Band] = []
    since: str = ""  # YYYY, YYYY-MM or YYYY-MM-DD of publication, inclusive
    until: str = ""
    journal: str = ""
    species: str | None = None
    min_share: float = 0.0  # of the paper's species mentions
    sections: list[Section] = []
    ids: list[str] | None = None
    include_discarded: bool = False
    newest_first: bool = False
    limit: int = 20
    offset: int = 0

    def to_json(self) -> str:
        return msgspec.json.encode(self).decode()

    @classmethod
    def from_json(cls, text: str | bytes) -> "Query":
        try:
            return msgspec.json.decode(text, type=cls)
        except msgspec.DecodeError as error:
            raise InputError(f"This is not a saved search: {error}.") from error

    @property
    def needs_statement(self) -> bool:
        return bool(self.relation or self.min_confidence)

    def check(self) -> None:
        """Raises InputError, with the cause, if this cannot be answered."""
        self._check_sizes()
        _check_choice("relation", [self.relation] if self.relation else [], RELATION_TYPES)
        _check_choice("level", [self.level], LEVELS)
        _check_choice("section", [*self.sections], SECTIONS)
        _check_choice("band", [*self.bands], get_args(Band))
        for name, value in (
            ("confidence", self.min_confidence),
            ("topic score", self.min_topic_score),
            ("share", self.min_share),
        ):
            if not 0 <= value <= 1:
                raise InputError(f"The least {name} must lie between 0 and 1, not {value}.")
        if self.min_topic_score and not self.topic:
            raise InputError("A least topic score needs a topic.")
        if self.min_share and not self.species:
            raise InputError("A least share needs a species.")
        if not all(name.strip() for name in (*self.entities, *(self.pair or ()))):
            raise InputError("An entity's name is empty. Give a name, a synonym or an identifier.")
        first, last = self.days()
        if first and last and first > last:
            raise InputError(f"The period from {self.since} to {self.until} ends before it begins.")
        parse(self.words, lambda _: AllOf())

    def _check_sizes(self) -> None:
        if self.limit < 0 or self.offset < 0:
            raise InputError("The limit and the offset cannot be negative.")
        if self.offset + self.limit > DEEPEST_HIT:
            raise LimitError(f"Pages end at hit {DEEPEST_HIT:,}. Narrow the search, or export it to get every hit.")
        if len(self.entities) > MOST_ENTITIES:
            raise LimitError(f"A query may name at most {MOST_ENTITIES} entities.")
        texts = (self.words, *self.entities, *(self.pair or ()), self.journal, self.species, self.watch, self.topic)
        for text in filter(None, texts):
            if len(text) > MOST_CHARACTERS:
                raise LimitError(f"A query's words, or a name in it, may have at most {MOST_CHARACTERS:,} characters.")
            if re.search("[\ud800-\udfff]", text):
                raise InputError("The query is not valid text. Check that it is sent as UTF-8.")

    def days(self) -> tuple[int | None, int | None]:
        """The first and last day of the period, as YYYYMMDD."""
        return _bound(self.since, 1, 1), _bound(self.until, 12, 31)

    def describe(self) -> str:
        parts = [
            self.words,
            *self.entities,
            self.pair and " with ".join(self.pair),
            self.relation and f"stating {self.relation}",
            self.min_confidence and f"confidence at least {self.min_confidence:g}",
            self.topic and f"on {self.topic.replace('_', ' ')}",
            self.min_topic_score and f"scoring at least {self.min_topic_score:g}",
            self.species and f"in {self.species}",
            self.min_share and f"share at least {self.min_share:.0%}",
            self.sections and f"in {' or '.join(self.sections)}",
            self.journal and f"in {self.journal}",
            self.watch and f"watch {self.watch}",
            self.bands and f"band {' or '.join(self.bands)}",
            self.since and f"since {self.since}",
            self.until and f"until {self.until}",
        ]
        return ", ".join(str(part) for part in parts if part) or "all papers"


def choice_name(typed: str) -> str:
    """A relation, section, band or level as people type it: "Localisation" is localization."""
    return re.sub(r"[\s-]+", "_", typed.strip().lower()).replace("isation", "ization")


def topic_name(typed: str) -> str:
    return choice_name(typed) if choice_name(typed) in SHIPPED_TOPICS else typed.strip()


def day_number(text: str, month: int = 1, day: int = 1) -> int:
    """A whole or partial date as YYYYMMDD, or 0. Like PubMed, it takes a bare year for the first of January."""
    found = _DATE.match(text)
    return int(found[1]) * 10_000 + int(found[2] or month) * 100 + int(found[3] or day) if found else 0


def _bound(text: str, month: int, day: int) -> int | None:
    if not text.strip():
        return None
    if found := _DATE.fullmatch(text.strip()):
        with suppress(ValueError):
            date(*(int(part or 1) for part in found.groups()))
            return day_number(found[0], month, day)
    raise InputError(f"{text!r} is not a date. Write YYYY, YYYY-MM or YYYY-MM-DD.")


def _check_choice(kind: str, given: list[str], choices: tuple[str, ...]) -> None:
    for value in given:
        if value not in choices:
            raise InputError(f"There is no {kind} {value!r}. Choose from {', '.join(choices)}.")
