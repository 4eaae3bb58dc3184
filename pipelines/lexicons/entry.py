"""What a lexicon holds, and the kinds of thing that litwatch finds."""

from typing import NamedTuple

from msgspec import Struct


class Entry(Struct, array_like=True):
    id: str
    type: str
    name: str
    taxon: str | None = None  # of a gene, its species; of an organism, the species that it is or belongs to
    synonyms: list[str] = []
    parents: list[str] = []
    xrefs: list[str] = []

    @property
    def names(self) -> list[str]:
        return [self.name, *self.synonyms]

    def absorb(self, other: "Entry") -> None:
        """Takes over the names and links of another entry for the same thing."""
        self.synonyms = [name for name in dict.fromkeys(self.synonyms + other.names) if name != self.name]
        self.parents = list(dict.fromkeys(self.parents + other.parents))
        self.xrefs = [xref for xref in dict.fromkeys([*self.xrefs, other.id, *other.xrefs]) if xref != self.id]


class EntityType(NamedTuple):
    label: str
    plural: str
    colour: str


ENTITY_TYPES = {
    "gene": EntityType("Gene", "Genes and proteins", "#0072b2"),
    "species": EntityType("Species", "Species", "#009e73"),
    "brain_region": EntityType("Brain region", "Brain regions", "#cc79a7"),
    "chemical": EntityType("Chemical", "Chemicals", "#e69f00"),
    "disease": EntityType("Disease", "Diseases", "#d55e00"),
    "location": EntityType("Location", "Subcellular locations", "#56b4e9"),
    "method": EntityType("Method", "Methods", "#7f7f7f"),
}
