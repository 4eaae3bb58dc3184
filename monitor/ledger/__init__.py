"""The ledger: the only home of anything that cannot be recomputed."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from pathlib import Path

from monitor.clock import stamp
from monitor.ledger.database import Database
from monitor.ledger.decisions import Decisions
from monitor.ledger.papers import Papers
from monitor.ledger.queues import Queue
from monitor.ledger.state import State
from monitor.ledger.store import Batch, Chooser, Stored
from monitor.ledger.struck import StruckFacts
from monitor.ledger.verdicts import Verdicts
from pipelines.paper import Record


class Ledger:
    def __init__(self, path: Path) -> None:
        self.db = Database(path)
        self.papers = Papers(self.db)
        self.verdicts = Verdicts(self.db)
        self.decisions = Decisions(self.db)
        self.struck = StruckFacts(self.db)
        self.state = State(self.db)
        self.to_analyse = Queue(self.db, "to_analyse")
        self.to_index = Queue(self.db, "to_index")

    def store(
        self,
        records: Iterable[Record],
        watches: Sequence[str] | Chooser | None,
        *,
        source: str,
        mail: bool = False,
        now: datetime | None = None,
    ) -> Stored:
        """Stores a batch, all or nothing. Doing it again changes nothing.

        `watches` take its papers, or a function names them for each paper. With an empty list a paper is analysed
        for no watch. With None a new paper is kept for its words alone, and a known one is just brought up to date.
        """
        choose = watches if callable(watches) else lambda _: watches
        records = list(records)  # a slow source must not hold the write lock
        with self.db.transaction():
            return Batch(self.db, source, stamp(now)).store(records, choose, mail)

    def claim(self, ids: Iterable[str], watch: str, *, mail: bool = False, now: datetime | None = None) -> int:
        """A watch takes papers that the ledger holds already. Returns how many are new to it."""
        with self.db.transaction():
            new = [paper_id for paper_id in ids if self.verdicts.take(paper_id, [watch], mail=mail, at=stamp(now))]
            self.to_analyse.add(new)
        return len(new)

    def queue_outdated(self, model: str, limit: int | None) -> None:
        """Queues papers that another version of the models or lexicons analysed, or failed on."""
        select = "SELECT id FROM papers WHERE state IN ('analysed', 'failed') AND model != '' AND model"
        self.db.execute(
            f"INSERT OR IGNORE INTO to_analyse (id) {select} < ?1 UNION ALL {select} > ?1 LIMIT ?2",
            [model, -1 if limit is None else limit],
        )

    def queue_failed(self) -> None:
        self.to_analyse.add(self.db.column("SELECT id FROM papers WHERE state = 'failed'"))
