"""What a worker is told: the watches and model folders (a plan), and the papers to work on (shards of jobs)."""

import zlib
from functools import cache
from pathlib import Path

from msgspec import Struct

from pipelines.document import Document
from pipelines.paper import Deletion, Paper, Unreadable
from pipelines.triage.report import Policy
from pipelines.verdict import Verdict

SHIPPED_MODELS = Path(__file__).with_name("models")
ANALYSING_PACKAGES = ("text", "lexicons", "entities", "relations", "topics")


class WatchRules(Struct, frozen=True):
    organism_names: tuple[str, ...] = ()
    taxa: tuple[str, ...] = ()
    min_organism_share: float = 0.0
    model: int | None = None
    model_folder: str | None = None
    policy: Policy = Policy()


class Models(Struct, frozen=True):
    lexicon_folder: str | None
    topics_folder: str | None
    extraction_version: str
    topics_version: str

    @classmethod
    def find(cls, lexicon_folder: Path | None = None, topics_folder: Path | None = None) -> "Models":
        """The shipped models, with a workspace's own lexicons and topics."""
        from pipelines.lexicons.lexicon import Lexicon
        from pipelines.topics.names import topics_version

        return cls(
            str(lexicon_folder) if lexicon_folder else None,
            str(topics_folder) if topics_folder else None,
            f"{zlib.crc32(str(Lexicon(lexicon_folder).version).encode(), _shipped_checksum()):08x}",
            f"{zlib.crc32(topics_version(topics_folder).encode()):08x}",
        )

    @property
    def version(self) -> str:
        return f"{self.extraction_version}-{self.topics_version}"


class Plan(Struct):
    models: Models
    watches: dict[str, WatchRules] = {}


class Job(Struct, omit_defaults=True):
    paper: Paper
    watches: list[str] = []  # those that took it
    rejected_by: list[str] = []  # watches whose owner marked it irrelevant
    wanted: bool = False  # analyse it whatever triage says
    document: Document | None = None  # on the way in, an earlier analysis of the same text
    verdicts: dict[str, Verdict] = {}
    error: str = ""
    serial: int = 0  # for the caller, to know the job again

    @property
    def kept(self) -> bool:
        bands = (verdict.band for watch, verdict in self.verdicts.items() if watch not in self.rejected_by)
        return self.wanted or any(band != "discard" for band in bands)


class Shard(Struct, omit_defaults=True):
    """The unit of work: small enough to hold in memory and to do again."""

    name: str
    jobs: list[Job]
    deletions: list[Deletion] = []
    unreadable: list[Unreadable] = []
    last: bool = False  # of its input file


@cache
def _shipped_checksum() -> int:
    """Of the weights, and of the rules around them: an upgrade of either has papers analysed again."""
    rules = (file for package in ANALYSING_PACKAGES for file in SHIPPED_MODELS.with_name(package).rglob("*.*"))
    checksum = 0
    for file in sorted([*SHIPPED_MODELS.rglob("*.*"), *(file for file in rules if file.suffix in (".py", ".tsv"))]):
        with file.open("rb") as stream:
            while chunk := stream.read(1 << 20):
                checksum = zlib.crc32(chunk, checksum)
    return checksum
