"""One generation of the embedded index on disk: its schemas, and how papers are written to it."""

import threading
from collections.abc import Sequence
from hashlib import blake2b
from pathlib import Path

import msgspec
import tantivy

from pipelines.errors import LimitError
from pipelines.saving import replace_file
from search import rows as layout
from search.rows import Fields, Row
from search.stores.snapshot import Snapshot, Table

# A Tantivy schema is fixed and labs add topics, so each topic and level takes the next of these spare columns.
_COLUMNS = [f"score{number}" for number in range(256)]
_MOST_TOPICS = 60  # at four levels each, which leaves some columns for the relation types
_WRITER_MEMORY = 120_000_000


def _schema(texts: Sequence[str], keywords: Sequence[str], numbers: Sequence[str]) -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    for name in texts:
        builder.add_text_field(
            name, tokenizer_name="whitespace", index_option="freq" if name == "entities" else "position"
        )
    for name in keywords:
        builder.add_text_field(name, tokenizer_name="raw", index_option="basic")
    for name in (*numbers, *_COLUMNS):
        builder.add_integer_field(name, fast=True)
    builder.add_integer_field("serial", indexed=True, fast=True)  # joins a paper and its units
    builder.add_bytes_field("record", stored=True)
    return builder.build()


def _serial(paper_id: str) -> int:
    return int.from_bytes(blake2b(paper_id.encode(), digest_size=8).digest()) >> 1


class Generation:
    def __init__(self, folder: Path, *, create: bool = False) -> None:
        self.folder = folder
        if create:
            for name, schema in (
                ("papers", _schema(layout.PAPER_TEXTS, layout.PAPER_KEYWORDS, layout.PAPER_NUMBERS)),
                ("units", _schema(layout.UNIT_TEXTS, layout.UNIT_KEYWORDS, layout.UNIT_NUMBERS)),
            ):
                (folder / name).mkdir(parents=True)
                tantivy.Index(schema, str(folder / name))
            replace_file(folder / "scores.json", b"[]")
        self._papers, self._units = (tantivy.Index.open(str(folder / name)) for name in ("papers", "units"))
        for index in (self._papers, self._units):
            index.config_reader("manual")
        self._reloading = threading.Lock()
        self._latest: tuple[object, Snapshot] | None = None

    @staticmethod
    def exists(folder: Path) -> bool:
        return all((folder / name).exists() for name in ("papers/meta.json", "units/meta.json", "scores.json"))

    def _columns(self) -> dict[str, str]:
        return dict(zip(msgspec.json.decode((self.folder / "scores.json").read_bytes()), _COLUMNS, strict=False))

    def snapshot(self) -> Snapshot:
        """What the last commit of any process holds."""
        with self._reloading:
            commit = [(self.folder / name / "meta.json").read_bytes() for name in ("papers", "units")]
            if self._latest is None or self._latest[0] != commit:
                self._papers.reload()
                self._units.reload()
                columns = self._columns()
                self._latest = commit, Snapshot(Table(self._papers, columns), Table(self._units, columns))
            return self._latest[1]

    def write(self, rows: Sequence[Row], deleted_ids: Sequence[str]) -> None:
        """Units go first. If the papers then fail to follow, the write has failed, and repeating it mends both."""
        columns = self._assign_columns(rows)
        serials = [_serial(row.fields["id"]) for row in rows]
        replaced = [*serials, *map(_serial, deleted_ids)]
        before = self.snapshot()
        units = [(serial, unit, None) for serial, row in zip(serials, rows, strict=True) for unit in row.units]
        _replace(self._units, before.units.among(replaced), units, columns)
        papers = [(serial, row.fields, row.record) for serial, row in zip(serials, rows, strict=True)]
        _replace(self._papers, before.papers.among(replaced), papers, columns)

    def _assign_columns(self, rows: Sequence[Row]) -> dict[str, str]:
        known = self._columns()
        new = sorted({name for row in rows for name in row.fields if name.startswith("score_")} - known.keys())
        if len(known) + len(new) > len(_COLUMNS):
            raise LimitError(
                f"The embedded index holds at most {_MOST_TOPICS} topics. Remove one and run `litwatch reindex`."
            )
        if new:
            replace_file(self.folder / "scores.json", msgspec.json.encode([*known, *new]))
        return self._columns()


def _replace(
    index: tantivy.Index,
    old: tantivy.Query,
    new: Sequence[tuple[int, Fields, bytes | None]],
    columns: dict[str, str],
) -> None:
    has_old = bool(index.searcher().search(old, 1, count=False).hits)
    if not (has_old or new):
        return
    # One thread keeps up with Python, and each further one makes a segment that has to be merged later.
    writer = index.writer(_WRITER_MEMORY, 1)
    try:
        writer.garbage_collect_files()  # a commit that was cut off leaves files whose names the next one needs
        if has_old:
            writer.delete_documents_by_query(old)
        for serial, fields, record in new:
            writer.add_document(_document(serial, fields, record, columns))
        writer.commit()
    finally:
        writer.wait_merging_threads()  # also frees Tantivy's lock


def _document(serial: int, fields: Fields, record: bytes | None, columns: dict[str, str]) -> tantivy.Document:
    document = tantivy.Document()
    document.add_integer("serial", serial)
    if record:
        document.add_bytes("record", record)
    for name, value in fields.items():
        if type(value) is str:
            document.add_text(name, value)
        elif type(value) is int:
            document.add_integer(columns.get(name, name), value)
        else:
            for item in value:
                document.add_text(name, item)
    return document
