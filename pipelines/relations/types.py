"""The relation types. A new one is a row here, and training data."""

from typing import NamedTuple


class RelationType(NamedTuple):
    name: str
    head: str  # entity types
    tail: str
    directed: bool
    verb: str  # reads as "HEAD verb TAIL"
    signed: bool = False
    opposite: str = ""  # a type that is seldom stated of the same pair


RELATION_TYPES = {
    row.name: row
    for row in (
        RelationType("connectivity", "brain_region", "brain_region", True, "projects to"),
        RelationType("interaction", "gene", "gene", False, "interacts with"),
        RelationType("regulation", "gene", "gene", True, "regulates", signed=True),
        RelationType("localization", "gene", "location", True, "localises to"),
        RelationType("production", "gene", "chemical", True, "produces", opposite="consumption"),
        RelationType("consumption", "gene", "chemical", True, "consumes", opposite="production"),
    )
}
