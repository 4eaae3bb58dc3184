"""One lexicon in one memory-mapped file: a trie of keys, each key's entries, and the entries in compressed blocks."""

import hashlib
import mmap
from array import array
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import marisa_trie
import msgspec
import zstandard

from pipelines.errors import SettingsError
from pipelines.lexicons.entry import Entry
from pipelines.lexicons.keys import bag_key, name_key, stems_of
from pipelines.saving import replace_file

SUFFIX = ".lexicon"
_MAGIC = b"litwatch lexicon 1\n"
_BLOCK = 96
# A posting is an entry's number, shifted past these flags. A key with several points into a list of them.
_PREFERRED, _MORE, _FLAG_BITS = 1, 2, 2


class Header(msgspec.Struct):
    source: str
    digest: str
    count: int
    always_tagged: bool  # a lab's own names are mentions wherever they stand; others are evidence for the recogniser
    groups: list[tuple[str, str | None]]  # each (type, taxon) that occurs
    first_ids: list[str]
    sizes: list[int]


class Hit(NamedTuple):
    """What is known of an entry without unpacking it."""

    type: str
    taxon: str | None  # of a gene
    preferred: bool
    table: "Table"
    number: int


class Table:
    def __init__(self, path: Path) -> None:
        self.name = path.stem
        with path.open("rb") as file:
            if file.read(len(_MAGIC)) != _MAGIC:
                raise SettingsError(
                    f"{path} is not a lexicon that this litwatch can read. Delete it and load it again."
                )
            self.header = msgspec.json.decode(file.readline(), type=Header)
            edges = list(accumulate(map(_padded, self.header.sizes), initial=_padded(file.tell())))
            whole = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
        self._trie_bytes, postings, groups, offsets, self._blocks = (
            whole[start : start + size] for start, size in zip(edges, self.header.sizes, strict=False)
        )
        self.keys = marisa_trie.Trie().map(self._trie_bytes)
        self._postings, self._groups, self._offsets = postings.cast("I"), groups.cast("H"), offsets.cast("I")
        self._block = lru_cache(maxsize=1024)(self._unpack)

    def hits(self, key: str) -> list[Hit]:
        at = self.keys.get(key)
        if at is None:
            return []
        if self._postings[at] & _MORE:
            at = self._postings[at] >> _FLAG_BITS
        found = []
        while True:
            posting = self._postings[at]
            number = posting >> _FLAG_BITS
            kind, taxon = self.header.groups[self._groups[number]]
            found.append(Hit(kind, taxon, bool(posting & _PREFERRED), self, number))
            if not posting & _MORE:
                return found
            at += 1

    def at(self, number: int) -> Entry:
        return msgspec.json.decode(self._block(number // _BLOCK)[number % _BLOCK], type=Entry)

    def entry(self, identifier: str) -> Entry | None:
        block = bisect_right(self.header.first_ids, identifier) - 1
        opening = msgspec.json.encode([identifier])[:-1]
        for line in self._block(block) if block >= 0 else ():
            if line.startswith(opening):
                return msgspec.json.decode(line, type=Entry)
        return None

    def __iter__(self) -> Iterator[Entry]:
        return map(self.at, range(self.header.count))

    def _unpack(self, block: int) -> list[bytes]:
        return zstandard.decompress(self._blocks[self._offsets[block] : self._offsets[block + 1]]).split(b"\n")


def write_table(path: Path, entries: Iterable[Entry], source: str, *, always_tagged: bool = False) -> int:
    """Replaces `path` in one step, and returns the number of entries. Entries with one id become one."""
    by_id: dict[str, Entry] = {}
    for entry in entries:
        if by_id.setdefault(entry.id, entry) is not entry:
            by_id[entry.id].absorb(entry)
    ordered = [by_id[identifier] for identifier in sorted(by_id)]
    groups = {group: number for number, group in enumerate(dict.fromkeys(map(_group, ordered)))}
    compressor = zstandard.ZstdCompressor(level=12)
    blocks = [
        compressor.compress(b"\n".join(map(msgspec.json.encode, ordered[first : first + _BLOCK])))
        for first in range(0, len(ordered), _BLOCK)
    ]
    sections = [
        *_index(ordered),
        array("H", (groups[_group(entry)] for entry in ordered)).tobytes(),
        array("I", accumulate(map(len, blocks), initial=0)).tobytes(),
        b"".join(blocks),
    ]
    digest = hashlib.sha256(sections[-1] + bytes(always_tagged)).hexdigest()[:16]
    first_ids = [entry.id for entry in ordered[::_BLOCK]]
    header = Header(source, digest, len(ordered), always_tagged, list(groups), first_ids, list(map(len, sections)))
    parts = [_MAGIC + msgspec.json.encode(header) + b"\n", *sections]
    replace_file(path, b"".join(part.ljust(_padded(len(part)), b"\0") for part in parts))
    return len(ordered)


def _group(entry: Entry) -> tuple[str, str | None]:
    return entry.type, entry.taxon if entry.type == "gene" else None


def _index(entries: list[Entry]) -> tuple[bytes, bytes]:
    by_key = defaultdict(list)
    for number, entry in enumerate(entries):
        preferred = name_key(entry.name)
        for key in _keys(entry):
            by_key[key].append(number << _FLAG_BITS | (key == preferred))
    trie = marisa_trie.Trie(by_key, num_tries=4)
    postings = array("I", bytes(4 * len(trie)))
    for key, (*others, last) in by_key.items():
        postings[trie[key]] = len(postings) << _FLAG_BITS | _MORE if others else last
        if others:
            postings.extend([*(posting | _MORE for posting in others), last])
    return trie.tobytes(), postings.tobytes()


def _keys(entry: Entry) -> set[str]:
    keys = {name_key(name) for name in entry.names + entry.xrefs}
    if entry.type == "brain_region":
        keys.update(bag_key(stems_of(name)) for name in entry.names if not name.isupper())
    return keys - {"", "~"}


def _padded(size: int) -> int:
    return -(-size // 8) * 8
