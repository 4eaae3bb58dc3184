"""Papers, their analyses and their fates."""

import threading
from collections.abc import Iterable, Iterator
from typing import Literal, TypeVar

import msgspec
import zstandard
from msgspec.structs import replace

from monitor.ledger.database import IN_LIST, Database, as_json
from monitor.ledger.identity import aliases_for
from pipelines.document import Document
from pipelines.errors import NotFoundError
from pipelines.paper import Paper

PaperState = Literal["waiting", "analysed", "discarded", "failed", "deleted"]
_Stored = TypeVar("_Stored", Paper, Document)


class Fate(msgspec.Struct):
    id: str
    state: PaperState
    reason: str
    model: str
    added_at: str
    has_body: bool


class _Codec(threading.local):
    """Making these costs more than using them, and two threads must not share one."""

    def __init__(self) -> None:
        self.compress = zstandard.ZstdCompressor(level=1).compress
        self.decompress = zstandard.ZstdDecompressor().decompress


_codec = _Codec()


def pack(value: Paper | Document) -> bytes:
    return _codec.compress(msgspec.json.encode(value))


def unpack(data: bytes, kind: type[_Stored]) -> _Stored:
    return msgspec.json.decode(_codec.decompress(data), type=kind)


class Papers:
    def __init__(self, db: Database) -> None:
        self._db = db

    def find(self, identifier: str) -> str | None:
        """The id of the paper with this id, PMID, PMCID or DOI, or with it in an earlier version."""
        pmid, *others = (
            self._db.value("SELECT paper FROM aliases WHERE alias = ?", [alias]) for alias in aliases_for(identifier)
        )
        own = self._db.value("SELECT id FROM papers WHERE id = ?", [identifier])
        return next(filter(None, [pmid, own, *others]), None)

    def by_pmid(self, pmids: Iterable[str]) -> dict[str, str]:
        """PMID -> paper id, for those that the ledger knows (deleted ones too)."""
        sql = f"SELECT substr(alias, 6), paper FROM aliases WHERE alias {IN_LIST}"
        return dict(self._db.execute(sql, [as_json([f"pmid:{pmid}" for pmid in pmids])]).fetchall())

    def get(self, paper_id: str) -> Paper:
        if paper := self.get_many([paper_id]).get(paper_id):
            return paper
        raise NotFoundError(f"No paper {paper_id} in this workspace.")

    def get_many(self, ids: Iterable[str]) -> dict[str, Paper]:
        rows = self._db.execute(f"SELECT paper, data FROM records WHERE paper {IN_LIST}", [as_json(list(ids))])
        return {paper_id: unpack(data, Paper) for paper_id, data in rows}

    def documents(self, papers: dict[str, Paper]) -> dict[str, Document]:
        """The analyses of those of `papers` that have one, struck facts included."""
        rows = self._db.execute(f"SELECT paper, data FROM documents WHERE paper {IN_LIST}", [as_json(list(papers))])
        return {key: replace(unpack(data, Document), id=key, text=papers[key].text) for key, data in rows}

    def fates(self, ids: Iterable[str]) -> dict[str, Fate]:
        sql = f"SELECT id, state, reason, model, added_at, has_body FROM papers WHERE id {IN_LIST}"
        return {row[0]: Fate(*row) for row in self._db.execute(sql, [as_json(list(ids))])}

    def set_fate(self, paper_id: str, state: PaperState, reason: str = "", model: str = "") -> None:
        sql = "UPDATE papers SET state = ?, reason = ?, model = ? WHERE id = ?"
        self._db.execute(sql, [state, reason, model, paper_id])

    def set_document(self, paper_id: str, document: Document | None) -> None:
        if document is None:
            self._db.execute("DELETE FROM documents WHERE paper = ?", [paper_id])
        else:  # the text is the record's, and is kept there alone
            self._db.execute("REPLACE INTO documents VALUES (?, ?)", [paper_id, pack(replace(document, text=""))])

    def counts(self) -> dict[PaperState, int]:
        return dict(self._db.execute("SELECT state, count(*) FROM papers GROUP BY state").fetchall())

    def batches(self, size: int) -> Iterator[list[str]]:
        """The ids of all papers, deleted ones too."""
        last = ""
        while ids := self._db.column("SELECT id FROM papers WHERE id > ? ORDER BY id LIMIT ?", [last, size]):
            yield ids
            last = ids[-1]

    def sample(self, limit: int) -> list[Paper]:
        """The papers that came last: background for a watch that has few decisions."""
        rows = self._db.execute("SELECT data FROM records ORDER BY rowid DESC LIMIT ?", [limit])
        return [unpack(data, Paper) for (data,) in rows]

    def failures(self, limit: int) -> list[tuple[str, str]]:
        """(id, reason) of failed papers and of records that could not be read."""
        sql = """SELECT id, reason FROM papers WHERE state = 'failed'
                 UNION ALL SELECT id, reason || ' (in ' || source || ')' FROM unreadable LIMIT ?"""
        return [tuple(row) for row in self._db.execute(sql, [limit])]

    def count_unreadable(self) -> int:
        return self._db.value("SELECT count(*) FROM unreadable")

    def why_unreadable(self, record_id: str) -> str | None:
        return self._db.value("SELECT reason || ' (in ' || source || ')' FROM unreadable WHERE id = ?", [record_id])
