"""What a search asks of a store, in terms that Elasticsearch and the embedded index both understand."""

from collections.abc import Sequence

from msgspec import Struct


class Terms(Struct):
    """The field holds one of these values. Adds nothing to the score."""

    field: str
    values: Sequence[str]


class Phrase(Struct):
    """The field holds these tokens, one after the other. Scored by BM25."""

    field: str
    tokens: Sequence[str]
    weight: float = 1.0
    prefix: bool = False  # the last token is only the start of a word


class Range(Struct):
    field: str
    lowest: int | None = None
    highest: int | None = None


class AllOf(Struct):
    parts: Sequence["Condition"] = ()  # with none, everything matches


class AnyOf(Struct):
    parts: Sequence["Condition"] = ()  # with none, nothing matches


class Not(Struct):
    part: "Condition"


class HasUnit(Struct):
    """One sentence or statement of the paper meets the whole condition."""

    part: "Condition"


Condition = Terms | Phrase | Range | AllOf | AnyOf | Not | HasUnit


class Order(Struct):
    """Highest first, by a number of the paper, or else by that of its best unit among `units`."""

    field: str
    units: Condition | None = None
