"""Which watch took which paper, and what triage made of it."""

from collections.abc import Iterable, Sequence

import msgspec

from monitor.clock import stamp
from monitor.ledger.database import IN_LIST, Database, as_json
from monitor.ledger.queues import Queue
from monitor.ledger.state import State
from pipelines.verdict import Band, Verdict

_LIVE = "(SELECT state FROM papers WHERE id = v.paper) != 'deleted'"
_DECIDED = "SELECT paper FROM decisions WHERE watch = ?1 AND label IS NOT NULL"


class Taken(msgspec.Struct):
    paper: str
    watch: str
    taken_at: str
    mailable: bool
    rank: float
    model: int | None
    verdict: Verdict | None  # None until judged


class Verdicts:
    def __init__(self, db: Database) -> None:
        self._db = db

    def take(self, paper_id: str, watches: Iterable[str], *, mail: bool, at: str | None = None) -> bool:
        """Returns whether any of the watches is new to the paper, or has it as news for the first time."""
        sql = """INSERT INTO verdicts (paper, watch, taken_at, mailable, mail_due) VALUES (?1, ?2, ?3, ?4, ?4)
                 ON CONFLICT DO UPDATE SET mailable = 1, mail_due = 1 WHERE ?4 AND NOT mailable"""
        return self._db.execute_many(sql, [(paper_id, watch, at or stamp(), mail) for watch in watches]).rowcount > 0

    def reopen(self, paper_id: str, *, mail_again: bool) -> None:
        """The text changed. A full text can lift a paper into a digest that its abstract did not reach."""
        sql = "UPDATE verdicts SET band = NULL, mail_due = mail_due OR (mailable AND ?) WHERE paper = ?"
        self._db.execute(sql, [mail_again, paper_id])

    def judge(self, paper_id: str, watch: str, verdict: Verdict, *, rank: float, model: int | None) -> None:
        self._db.execute(
            "UPDATE verdicts SET (band, probability, rank, model, detail) = (?,?,?,?,?) WHERE paper = ? AND watch = ?",
            [verdict.band, verdict.probability, rank, model, as_json(verdict), paper_id, watch],
        )

    def model_in_use(self, watch: str) -> int | None:
        return State(self._db).get(f"model/{watch}")

    def use_model(self, watch: str, version: int | None) -> None:
        """The next processing re-ranks the watch's papers, and mails none of them for that."""
        with self._db.transaction():
            State(self._db).set(f"model/{watch}", version)
            self.rejudge(watch)

    def rejudge(self, watch: str) -> None:
        Queue(self._db, "to_analyse").add(self._db.column("SELECT paper FROM verdicts WHERE watch = ?", [watch]))

    def of(self, ids: Iterable[str]) -> dict[str, dict[str, Taken]]:
        """Paper id -> watch -> verdict."""
        found: dict[str, dict[str, Taken]] = {}
        for taken in self._select(f"paper {IN_LIST}", [as_json(list(ids))]):
            found.setdefault(taken.paper, {})[taken.watch] = taken
        return found

    def undecided(self, watch: str, bands: Sequence[Band], limit: int = -1, offset: int = 0) -> list[Taken]:
        """The review queue, best first."""
        where = f"""watch = ?1 AND band IN (SELECT value FROM json_each(?2)) AND {_LIVE} AND NOT EXISTS
                    (SELECT 1 FROM decisions WHERE paper = v.paper AND watch = ?1 AND label IS NOT NULL)"""
        return self._select(f"{where} ORDER BY rank DESC LIMIT ?3 OFFSET ?4", [watch, as_json(bands), limit, offset])

    def due_for_mail(self, watch: str) -> list[Taken]:
        """News that has been judged and that no digest has weighed yet, best first."""
        where = f"watch = ? AND mail_due AND band IS NOT NULL AND {_LIVE} ORDER BY +rank DESC"
        return self._select(where, [watch])

    def weighed_for_mail(self, watch: str, ids: Iterable[str]) -> None:
        sql = f"UPDATE verdicts SET mail_due = 0 WHERE watch = ? AND paper {IN_LIST}"
        self._db.execute(sql, [watch, as_json(list(ids))])

    def counts(self, watch: str, *, undecided: bool = False) -> dict[Band | None, int]:
        """Live papers by band; None stands for those not judged yet."""
        left_out = "SELECT id FROM papers WHERE state = 'deleted'" + (f" UNION {_DECIDED}" if undecided else "")
        sql = f"SELECT band, count(*) FROM verdicts WHERE watch = ?1 AND paper NOT IN ({left_out}) GROUP BY band"
        return dict(self._db.execute(sql, [watch]).fetchall())

    def _select(self, where: str, parameters: Sequence[object]) -> list[Taken]:
        sql = f"SELECT paper, watch, taken_at, mailable, rank, model, band, detail FROM verdicts AS v WHERE {where}"
        return [
            Taken(
                paper, watch, at, bool(news), rank, model, msgspec.json.decode(detail, type=Verdict) if band else None
            )
            for paper, watch, at, news, rank, model, band, detail in self._db.execute(sql, parameters)
        ]
