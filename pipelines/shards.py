"""Finished shards on shared storage: a result file each, and a manifest that is written last."""

import uuid
import zlib
from pathlib import Path

import msgspec
import zstandard

from pipelines.plan import Plan, Shard
from pipelines.saving import replace_file


class Manifest(msgspec.Struct):
    shard: str
    id: str  # another each time the shard is done
    records: int
    last: bool
    plan: Plan
    index: str | None  # the identity of the index that its papers were written to, if any


class ShardFolder:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @staticmethod
    def name(file: Path, number: int) -> str:
        """The same for every run over the same file, and another if the file is replaced."""
        with file.open("rb") as stream:
            head = stream.read(1 << 16)
        return f"{file.name}-{file.stat().st_size}-{zlib.crc32(head):08x}/{number:05}"

    def is_finished(self, name: str) -> bool:
        return (self.folder / f"{name}.json").exists()

    def manifests(self, file: Path) -> list[Manifest]:
        """The file's finished shards, in order, up to the first that is missing."""
        found: list[Manifest] = []
        while self.is_finished(name := self.name(file, len(found))):
            found.append(msgspec.json.decode((self.folder / f"{name}.json").read_bytes(), type=Manifest))
        return found

    def is_complete(self, file: Path) -> bool:
        return any(manifest.last for manifest in self.manifests(file))

    def save(self, shard: Shard, plan: Plan, index: str | None) -> None:
        records = len(shard.jobs) + len(shard.deletions) + len(shard.unreadable)
        manifest = Manifest(shard.name, uuid.uuid4().hex, records, shard.last, plan, index)
        replace_file(self.folder / f"{shard.name}.zst", zstandard.compress(msgspec.json.encode(shard)))
        replace_file(self.folder / f"{shard.name}.json", msgspec.json.encode(manifest))

    def load(self, name: str) -> Shard:
        return msgspec.json.decode(zstandard.decompress((self.folder / f"{name}.zst").read_bytes()), type=Shard)
