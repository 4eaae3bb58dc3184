"""Mail waits in the ledger until a server has accepted it."""

from collections.abc import Iterable
from datetime import datetime, timedelta

import msgspec
from msgspec import Struct

from monitor.clock import stamp
from monitor.ledger.database import IN_LIST, Database, as_json

# A server that said no this often is asked just once an hour, so that it does not lock the account.
QUICK_RETRIES = 3
SLOW_RETRY = timedelta(hours=1)


class Letter(Struct):
    message_id: str
    subject: str
    text: str
    html: str
    unsubscribe_url: str


class Mail(Struct):
    id: int
    recipient: str
    queued_at: str
    letter: Letter


class MailStatus(Struct):
    sent: int
    waiting: int
    last_sent_at: str | None
    error: str | None  # why the waiting mail has not gone


class Mailing(Struct):
    recipient: str
    about: str  # "paper", "retracted" or "concern"
    queued_at: str
    sent_at: str | None


class Outbox:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, recipient: str, letter: Letter, told: Iterable[tuple[str, str]], now: datetime) -> None:
        """Queues a letter, and records with it each (paper, about) that it tells of."""
        with self._db.transaction():
            mail_id = self._db.execute(
                "INSERT INTO outbox (message_id, recipient, queued_at, letter) VALUES (?, ?, ?, ?)",
                [letter.message_id, recipient, stamp(now), as_json(letter)],
            ).lastrowid
            rows = [(paper, recipient, about, mail_id) for paper, about in told]
            self._db.execute_many("INSERT OR IGNORE INTO mailed VALUES (?, ?, ?, ?)", rows)

    def due(self, now: datetime) -> list[int]:
        sql = """SELECT id FROM outbox WHERE sent_at IS NULL AND recipient NOT IN (SELECT recipient FROM outbox
                 WHERE sent_at IS NULL AND refusals >= ? AND tried_at > ? AND tried_at <= ?) ORDER BY id"""
        return self._db.column(sql, [QUICK_RETRIES, stamp(now - SLOW_RETRY), stamp(now)])

    def get(self, mail_id: int) -> Mail | None:
        """None if its recipient has just stopped all mail."""
        sql = "SELECT id, recipient, queued_at, letter FROM outbox WHERE id = ?"
        row = self._db.execute(sql, [mail_id]).fetchone()
        return row and Mail(**{**row, "letter": msgspec.json.decode(row["letter"], type=Letter)})

    def mark_sent(self, mail_id: int, now: datetime) -> None:
        sql = "UPDATE outbox SET sent_at = ?, error = NULL, letter = NULL WHERE id = ?"
        self._db.execute(sql, [stamp(now), mail_id])

    def mark_failed(self, ids: list[int], error: str, now: datetime, *, refused: bool) -> None:
        self._db.execute(
            f"""UPDATE outbox SET error = ?1, tried_at = ?2, refusals = iif(?3, refusals + 1, 0)
                WHERE sent_at IS NULL AND id {IN_LIST}""",
            [error, stamp(now), refused, as_json(ids)],
        )

    def status(self) -> MailStatus:
        counts = self._db.execute("SELECT count(sent_at), count(*) - count(sent_at), max(sent_at) FROM outbox")
        sent, waiting, last_sent_at = counts.fetchone()
        error = self._db.value("SELECT error FROM outbox WHERE sent_at IS NULL ORDER BY tried_at DESC, id LIMIT 1")
        return MailStatus(sent, waiting, last_sent_at, error)

    def history(self, paper_id: str) -> list[Mailing]:
        sql = """SELECT mailed.recipient, about, queued_at, sent_at FROM mailed JOIN outbox ON outbox.id = mail
                 WHERE paper = ? ORDER BY mail, about"""
        return [Mailing(*row) for row in self._db.execute(sql, [paper_id])]
