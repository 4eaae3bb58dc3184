"""What every export is made from."""

import re

from msgspec import Struct

from pipelines.document import Document, Entity, Relation
from pipelines.paper import Paper

_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_BREAKS = re.compile(r"[\x00-\x1f\x85\u2028\u2029]")


class Row(Struct):
    paper: Paper
    document: Document | None = None
    decision: str = ""  # "relevant", "irrelevant" or "unsure"
    tags: list[str] = []
    note: str = ""
    probability: float | None = None

    @property
    def entities(self) -> list[Entity]:
        return self.document.entities if self.document else []

    @property
    def relations(self) -> list[Relation]:
        return self.document.relations if self.document else []

    @property
    def url(self) -> str:
        if self.paper.pmid:
            return f"https://pubmed.ncbi.nlm.nih.gov/{self.paper.pmid}/"
        return f"https://doi.org/{self.paper.doi}" if self.paper.doi else ""


def xml_safe(text: str) -> str:
    """Each character that XML forbids becomes one space, so offsets hold."""
    return _NOT_IN_XML.sub(" ", text)


def one_line(text: str) -> str:
    """Each line break, tab or control character becomes one space, so offsets hold."""
    return _BREAKS.sub(" ", text)
