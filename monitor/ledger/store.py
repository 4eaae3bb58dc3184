"""Takes records into the ledger: new papers, revisions, other versions, deletions and notices."""

from collections.abc import Callable, Iterable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from monitor.ledger.database import IN_LIST, Database, as_json
from monitor.ledger.identity import aliases_of, combine, is_same_paper, spare_id
from monitor.ledger.papers import Papers, pack
from monitor.ledger.queues import Queue
from monitor.ledger.verdicts import Verdicts
from pipelines.paper import Deletion, Flag, Paper, Record, Unreadable

UNTAKEN = "no watch took it: it lacks their keywords or organisms"
_COUNTS = ("new", "revised", "unchanged", "deleted", "unreadable")
Chooser = Callable[[Paper], Sequence[str] | None]


class Stored(Struct):
    """Every record is counted once, under one of the numbers."""

    new: int = 0
    revised: int = 0
    unchanged: int = 0
    deleted: int = 0
    unreadable: int = 0
    ids: list[str] = []  # the ledger's id of each Paper among the records, in their order

    def add(self, other: "Stored") -> None:
        for name in _COUNTS:
            setattr(self, name, getattr(self, name) + getattr(other, name))

    def line(self) -> str:
        counts = {name: getattr(self, name) for name in _COUNTS}
        return f"{sum(counts.values()):,} records: {', '.join(f'{n:,} {name}' for name, n in counts.items())}."


class Batch:
    """One call of `Ledger.store`, inside its transaction."""

    def __init__(self, db: Database, source: str, at: str) -> None:
        self._db = db
        self._papers = Papers(db)
        self._verdicts = Verdicts(db)
        self._source = source
        self._at = at
        self._latest_revision = ""
        self._to_analyse: list[str] = []
        self._to_index: list[str] = []
        self._moved: dict[str, str] = {}
        self._stored = Stored()

    def store(self, records: Iterable[Record], choose: Chooser, mail: bool) -> Stored:
        for record in records:
            if isinstance(record, Paper):
                self._put(record, choose(record), mail)
            elif isinstance(record, Deletion):
                self._delete(record.pmid)
            else:
                self._set_aside(record)
        stored = self._stored
        stored.ids = [self._current(paper_id) for paper_id in stored.ids]
        if self._papers.count_unreadable():
            self._db.execute(f"DELETE FROM unreadable WHERE id {IN_LIST}", [as_json(stored.ids)])
        Queue(self._db, "to_analyse").add(map(self._current, self._to_analyse))
        Queue(self._db, "to_index").add(self._to_index)
        return stored

    def _put(self, record: Paper, watches: Sequence[str] | None, mail: bool) -> None:
        self._latest_revision = max(self._latest_revision, record.revised)
        if record.labels or record.given:
            record = replace(record, labels=[], given=None)
        aliases = aliases_of(record)
        if not record.pmid:
            aliases += [f"id:{record.id}", f"id:{spare_id(record)}"]
        if held := self._held(record, aliases):
            paper = self._revise(held, record, watches is not None)
        else:
            paper = self._add(record, watches is not None)
        self._db.execute_many("INSERT OR IGNORE INTO aliases VALUES (?, ?)", [(a, paper.id) for a in aliases])
        if watches and self._verdicts.take(paper.id, watches, mail=mail, at=self._at):
            self._to_analyse.append(paper.id)
        for pmid, flag in record.notices.items():
            self._notice(pmid, flag)
        self._stored.ids.append(paper.id)

    def _held(self, record: Paper, aliases: list[str]) -> list[Paper]:
        """The papers in the ledger that this record is. It may show that several are one."""
        known = dict(self._db.execute(f"SELECT alias, paper FROM aliases WHERE alias {IN_LIST}", [as_json(aliases)]))
        if not known:
            return []
        records = self._papers.get_many(known.values())
        held: dict[str, Paper] = {}
        for alias in filter(known.__contains__, aliases):
            # The tombstone of a paper that never came has no record.
            paper = records.get(known[alias]) or Paper(known[alias], pmid=alias.partition(":")[2])
            if paper.id not in held and is_same_paper(paper, record, alias):
                held[paper.id] = paper
                record = replace(record, pmid=record.pmid or paper.pmid)
        return list(held.values())

    def _add(self, record: Paper, wanted: bool) -> Paper:
        paper = self._flagged(replace(record, id=self._free_id(record)))
        state, reason = ("waiting", "") if wanted else ("discarded", UNTAKEN)
        self._db.execute(
            "INSERT INTO papers (id, pmid, state, reason, has_body, added_at) VALUES (?, ?, ?, ?, ?, ?)",
            [paper.id, paper.pmid, state, reason, bool(paper.body), self._at],
        )
        self._write(paper)
        (self._to_analyse if wanted else self._to_index).append(paper.id)
        self._stored.new += 1
        return paper

    def _revise(self, held: list[Paper], record: Paper, wanted: bool) -> Paper:
        first = paper = held[0]
        for other in [*held[1:], record]:
            paper = combine(paper, other)
        paper = self._flagged(replace(paper, id=first.id))
        if paper.pmid and paper.pmid != first.pmid:  # it goes by the PMID of its best version
            paper.id = next((other.id for other in held if other.pmid == paper.pmid), None) or self._free_id(paper)
        for other in sorted(held, key=lambda other: other.id != first.id):
            if other.id != paper.id:
                self._move(other.id, paper.id)

        state, reason, deleted_as_of = self._db.execute(
            "SELECT state, reason, deleted_as_of FROM papers WHERE id = ?", [paper.id]
        ).fetchone()
        restored = state == "deleted" and (record.revised > deleted_as_of or paper.pmid != first.pmid)
        changed = held != [paper] or restored
        if changed:
            self._db.execute(
                "UPDATE papers SET pmid = ?, has_body = ? WHERE id = ?", [paper.pmid, bool(paper.body), paper.id]
            )
            self._write(paper)
            self._to_index.append(paper.id)
        if state != "deleted" or restored:
            reworded = changed and any(other.text != paper.text for other in held)
            untaken = reason == UNTAKEN and len(held) == 1
            if restored or (wanted if untaken else reworded):
                self._start_over(paper, gained_body=bool(paper.body and not first.body))
        self._stored.revised += changed
        self._stored.unchanged += not changed
        return paper

    def _start_over(self, paper: Paper, gained_body: bool) -> None:
        self._papers.set_document(paper.id, None)
        self._papers.set_fate(paper.id, "waiting")
        self._verdicts.reopen(paper.id, mail_again=gained_body)
        self._to_analyse.append(paper.id)

    def _write(self, paper: Paper) -> None:
        self._db.execute("REPLACE INTO records VALUES (?, ?)", [paper.id, pack(paper)])
        for flag in paper.flags:
            self._db.execute("INSERT OR IGNORE INTO flags VALUES (?, ?, ?)", [paper.id, flag, self._at])

    def _free_id(self, paper: Paper) -> str:
        wanted = paper.pmid or paper.id
        taken = self._db.value("SELECT 1 FROM papers WHERE id = ?", [wanted])
        return spare_id(replace(paper, id=wanted)) if taken else wanted

    def _move(self, old: str, new: str) -> None:
        """Everything that is kept about `old` now belongs to `new`."""
        tables = self._db.column("""SELECT t.name FROM sqlite_schema AS t, pragma_table_info(t.name) AS c
                                    WHERE t.type = 'table' AND c.name = 'paper'""")
        for table, column in [("papers", "id"), *((table, "paper") for table in tables)]:
            self._db.execute(f"UPDATE OR IGNORE {table} SET {column} = ? WHERE {column} = ?", [new, old])
            self._db.execute(f"DELETE FROM {table} WHERE {column} = ?", [old])
        self._db.execute("INSERT OR IGNORE INTO aliases VALUES (?, ?)", [f"id:{old}", new])
        self._db.execute("DELETE FROM to_analyse WHERE id = ?", [old])
        self._moved[old] = new
        self._moved.pop(new, None)
        self._to_index.append(old)
        self._to_analyse.append(new)

    def _current(self, paper_id: str) -> str:
        while paper_id in self._moved:
            paper_id = self._moved[paper_id]
        return paper_id

    def _flagged(self, paper: Paper) -> Paper:
        noticed = self._db.column("SELECT flag FROM notices WHERE pmid = ?", [paper.pmid])
        paper.flags, paper.same_as = sorted({*paper.flags, *noticed}), sorted(paper.same_as)
        return paper

    def _notice(self, pmid: str, flag: Flag) -> None:
        if not self._db.execute("INSERT OR IGNORE INTO notices VALUES (?, ?)", [pmid, flag]).rowcount:
            return
        for paper in self._papers.get_many(self._papers.by_pmid([pmid]).values()).values():
            self._write(self._flagged(paper))
            self._to_index.append(paper.id)

    def _delete(self, pmid: str) -> None:
        # A deletion has no date of its own, but the records that came with it do.
        as_of = dated = self._latest_revision or self._at[:10]
        paper_id = self._papers.by_pmid([pmid]).get(pmid)
        if paper_id is None:
            paper_id = self._free_id(Paper(pmid))
            self._db.execute(
                "INSERT INTO papers (id, pmid, state, added_at) VALUES (?, ?, 'waiting', ?)", [paper_id, pmid, self._at]
            )
            self._db.execute("INSERT INTO aliases VALUES (?, ?)", [f"pmid:{pmid}", paper_id])
        elif held := self._papers.get_many([paper_id]).get(paper_id):
            as_of = max(as_of, held.revised)
        # Where the PMID was only the preprint's, the journal version stays. So does a paper that has come back
        # since this same deletion.
        buried = self._db.execute(
            """UPDATE papers SET state = 'deleted', reason = 'PubMed deleted it', deleted_as_of = ?
               WHERE id = ? AND pmid = ? AND state != 'deleted' AND coalesce(deleted_as_of, '') < ?""",
            [as_of, paper_id, pmid, dated],
        ).rowcount
        if buried:
            self._papers.set_document(paper_id, None)
            Queue(self._db, "to_analyse").remove([paper_id])  # a worker's late result must not bring it back
            self._to_index.append(paper_id)
        self._stored.deleted += buried
        self._stored.unchanged += not buried

    def _set_aside(self, record: Unreadable) -> None:
        row = [self._source, record.id, record.reason, self._at]
        self._db.execute("INSERT OR IGNORE INTO unreadable VALUES (?, ?, ?, ?)", row)
        self._stored.unreadable += 1
