"""What readers and sources yield: papers, deletions, and records that could not be read."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from pipelines.document import Block, Document, Section

Flag = Literal["retracted", "concern"]


class Passage(Struct, omit_defaults=True):
    """One paragraph, legend or table of a full text."""

    text: str
    section: Section = "other"
    heading: str = ""


class Paper(Struct, omit_defaults=True):
    id: str  # the file's own id, else the PMID, PMCID or DOI, else a digest of the text
    title: str = ""
    abstract: str = ""
    body: list[Passage] = []
    pmid: str | None = None
    pmcid: str | None = None  # with its "PMC"
    doi: str | None = None  # lower case, without a resolver's address
    version: int = 1
    origin: Literal["pubmed", "pmc", "europepmc", "file"] = "file"  # whose record format this was
    preprint: bool = False
    journal: str = ""
    volume: str = ""
    issue: str = ""
    pages: str = ""
    authors: list[str] = []  # "Last, Fore", or a group's name
    published: str = ""  # YYYY, YYYY-MM or YYYY-MM-DD
    created: str = ""  # YYYY-MM-DD, when the source made the record
    revised: str = ""  # YYYY-MM-DD
    publication_types: list[str] = []
    mesh: list[str] = []
    keywords: list[str] = []
    flags: list[Flag] = []
    notices: dict[str, Flag] = {}  # PMIDs that this paper retracts or expresses concern about
    same_as: list[str] = []  # "pmid:1" or "doi:10.1/x": its stated preprint or journal version
    labels: list[str] = []  # from the file: "relevant", "irrelevant", "unsure", or topics
    tags: list[str] = []  # from the file: the curator's own tags and note
    note: str = ""
    given: Document | None = None  # the file's own sentences and mentions, with offsets into `text`

    def passages(self) -> Iterator[Passage]:
        if self.title:
            yield Passage(self.title, "title")
        if self.abstract:
            yield Passage(self.abstract, "abstract")
        yield from self.body

    @property
    def text(self) -> str:
        return "\n".join(passage.text for passage in self.passages())

    @property
    def is_bare(self) -> bool:
        """A file only lists it, by an identifier."""
        return self.origin == "file" and not (self.title or self.abstract or self.body)

    def to_document(self) -> Document:
        blocks, start = [], 0
        for passage in self.passages():
            blocks.append(Block(start, start + len(passage.text), passage.section))
            start += len(passage.text) + 1
        return Document(self.id, self.text, blocks)


class Deletion(Struct):
    pmid: str


class Unreadable(Struct):
    """A record that is set aside, so that the rest of its file can go on."""

    id: str  # its identifier if it has one, else its place in the file
    reason: str


Record = Paper | Deletion | Unreadable
