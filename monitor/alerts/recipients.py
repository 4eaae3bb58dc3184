"""Who gets mail, about what, and how often."""

import secrets
from datetime import datetime
from typing import Literal, get_args

import msgspec

from monitor.clock import stamp
from monitor.ledger.database import Database
from monitor.settings import Address
from monitor.workspace import Workspace
from pipelines.errors import InputError, NotFoundError

Frequency = Literal["immediate", "daily", "weekly", "never"]
FREQUENCIES: tuple[str, ...] = get_args(Frequency)
LONGEST_ADDRESS = 254


class Recipient(msgspec.Struct):
    address: str
    token: str  # whoever has it may change these choices; empty until the first mail or choice
    frequency: Frequency
    watches: dict[str, bool]  # those that list the address in `notify`, and whether their mail is wanted
    alerts: dict[int, str]  # id -> name
    digest_at: str | None


def list_recipients(workspace: Workspace) -> list[Recipient]:
    notified = [address for watch in workspace.settings.watches.values() for address in watch.notify]
    known = workspace.ledger.db.column("SELECT address FROM recipients")
    addresses = {address.lower(): address for address in [*notified, *known]}
    return [get_recipient(workspace, addresses[key]) for key in sorted(addresses)]


def get_recipient(workspace: Workspace, address: str) -> Recipient:
    db = workspace.ledger.db
    row = db.execute("SELECT token, frequency, digest_at FROM recipients WHERE address = ?", [address]).fetchone()
    token, frequency, digest_at = row or ("", None, None)
    muted = db.column("SELECT watch FROM muted_watches WHERE recipient = ?", [address])
    watches = {
        name: name not in muted
        for name, watch in workspace.settings.watches.items()
        if address.lower() in map(str.lower, watch.notify)
    }
    alerts = db.execute("SELECT id, name FROM alerts JOIN subscriptions ON alert = id WHERE recipient = ?", [address])
    return Recipient(address, token, frequency or "immediate", watches, dict(alerts.fetchall()), digest_at)


def recipient_by_token(workspace: Workspace, token: str) -> Recipient:
    if address := workspace.ledger.db.value("SELECT address FROM recipients WHERE token = ?", [token]):
        return get_recipient(workspace, address)
    raise NotFoundError("This link is not known here. Copy the whole link from the end of a litwatch mail.")


def readers_of(workspace: Workspace, watch: str) -> list[str]:
    """The addresses in a watch's `notify` that have not turned it off."""
    recipients = {address.lower(): get_recipient(workspace, address) for address in workspace.watch(watch).notify}
    return [one.address for one in recipients.values() if one.watches[watch] and one.frequency != "never"]


def token_of(db: Database, address: str) -> str:
    db.execute("INSERT OR IGNORE INTO recipients (address, token) VALUES (?, ?)", [address, secrets.token_urlsafe(16)])
    return db.value("SELECT token FROM recipients WHERE address = ?", [address])


def subscribe(workspace: Workspace, address: str, *, alert: int | None = None, watch: str | None = None) -> None:
    """Adds an alert, or turns a watch that lists the address on again."""
    db = workspace.ledger.db
    with db.transaction():
        recipient = _enrolled(workspace, address)
        if recipient.frequency == "never":
            raise InputError(f"{recipient.address} has stopped all mail. Choose a frequency for that address first.")
        if alert is not None:
            require_alert(db, alert)
            db.execute("INSERT OR IGNORE INTO subscriptions VALUES (?, ?)", [recipient.address, alert])
        if watch is not None:
            if watch not in recipient.watches:
                raise InputError(f"The watch {watch!r} does not mail {recipient.address}. Add the address to `notify`.")
            db.execute("DELETE FROM muted_watches WHERE recipient = ? AND watch = ?", [recipient.address, watch])


def unsubscribe(workspace: Workspace, address: str, *, alert: int | None = None, watch: str | None = None) -> None:
    """Stops an alert's or a watch's mail or, given neither, all mail."""
    db = workspace.ledger.db
    with db.transaction():
        address = _enrolled(workspace, address).address
        if alert is not None:
            require_alert(db, alert)
            for table in ("subscriptions", "pending_news"):
                db.execute(f"DELETE FROM {table} WHERE recipient = ? AND alert = ?", [address, alert])
        if watch is not None:
            workspace.watch(watch)
            db.execute("INSERT OR IGNORE INTO muted_watches VALUES (?, ?)", [address, watch])
        if alert is None and watch is None:
            set_frequency(workspace, address, "never")


def set_frequency(workspace: Workspace, address: str, frequency: str, *, now: datetime | None = None) -> None:
    if frequency not in FREQUENCIES:
        raise InputError(f"There is no frequency {frequency!r}. Choose from {', '.join(FREQUENCIES)}.")
    db = workspace.ledger.db
    with db.transaction():
        address = _enrolled(workspace, address).address
        db.execute(
            "UPDATE recipients SET frequency = ?, digest_at = coalesce(digest_at, ?) WHERE address = ?",
            [frequency, stamp(now), address],
        )
        if frequency == "never":
            db.execute("DELETE FROM pending_news WHERE recipient = ?", [address])
            db.execute("DELETE FROM outbox WHERE recipient = ? AND sent_at IS NULL", [address])
            db.execute("DELETE FROM mailed WHERE recipient = ? AND mail NOT IN (SELECT id FROM outbox)", [address])


def require_alert(db: Database, alert: int) -> None:
    if alert not in db.column("SELECT id FROM alerts"):
        raise NotFoundError(f"There is no alert number {alert}. It may have been deleted.")


def _enrolled(workspace: Workspace, typed: str) -> Recipient:
    address = typed.strip()
    try:
        valid = len(address) <= LONGEST_ADDRESS and address.isprintable() and msgspec.convert(address, Address)
    except msgspec.ValidationError:
        valid = False
    if not valid:
        raise InputError(f"{typed[:80]!r} is not a mail address. Give one address, such as curator@example.org.")
    token_of(workspace.ledger.db, address)
    return get_recipient(workspace, address)
