"""Mail that does not wait for a digest: retractions, and crawls that keep failing."""

from collections import defaultdict
from datetime import datetime, timedelta

from monitor.alerts.items import Item
from monitor.alerts.recipients import get_recipient, readers_of
from monitor.clock import stamp
from monitor.mail.letters import write_letter
from monitor.mail.outbox import Outbox
from monitor.web.wording import counted
from monitor.workspace import Workspace

# A daily crawl's third failure comes two days after its first, give or take jitter and a clock change.
OUTAGE_WORTH_MAIL = timedelta(days=2) - timedelta(minutes=70)


def queue_retractions(workspace: Workspace, now: datetime) -> int:
    """Tells of each retraction or expression of concern once, whoever was sent the paper or accepted it."""
    ledger = workspace.ledger
    untold = _untold_flags(workspace)
    for address, reasons in untold.items():
        papers = ledger.papers.get_many(reasons).values()
        retracted = sum("retracted" in paper.flags for paper in papers)
        doubted = len(papers) - retracted
        parts = [retracted and f"{counted(retracted, 'paper')} retracted"]
        parts += [doubted and f"Expression of concern about {counted(doubted, 'paper')}"]
        subject = "; ".join(part for part in parts if part)
        items = [Item(paper) for paper in papers]
        with ledger.db.transaction():
            letter = write_letter(workspace, address, subject, "retractions", items=items, reasons=reasons)
            Outbox(ledger.db).add(address, letter, [(paper.id, flag) for paper in papers for flag in paper.flags], now)
    return len(untold)


def queue_outage_warnings(workspace: Workspace, failing: dict[str, tuple[datetime, str]], now: datetime) -> int:
    """Tells a watch's readers and the admins once for each outage, so that it is not taken for a quiet spell."""
    db, settings = workspace.ledger.db, workspace.settings
    admins = [address for address in settings.mail.admin if get_recipient(workspace, address).frequency != "never"]
    long_failing = [
        watch for watch, (since, _) in failing.items() if now - since >= OUTAGE_WORTH_MAIL and watch in settings.watches
    ]
    if not long_failing:
        return 0
    untold: dict[str, list[str]] = defaultdict(list)
    spellings: dict[str, str] = {}
    with db.transaction():
        for watch in long_failing:
            for address in [*readers_of(workspace, watch), *admins]:
                row = [address, watch, stamp(failing[watch][0])]
                if db.execute("INSERT OR IGNORE INTO mailed_outages VALUES (?, ?, ?)", row).rowcount:
                    untold[spellings.setdefault(address.lower(), address)].append(watch)
        for address, watches in untold.items():
            outages = [(watch, failing[watch][0].astimezone(), failing[watch][1]) for watch in watches]
            what = watches[0] if len(watches) == 1 else f"{len(watches)} watches"
            letter = write_letter(workspace, address, f"The crawl keeps failing: {what}", "outage", outages=outages)
            Outbox(db).add(address, letter, [], now)
    return len(untold)


def _untold_flags(workspace: Workspace) -> dict[str, dict[str, str]]:
    """Address -> flagged paper -> why it concerns them."""
    db = workspace.ledger.db
    sent = db.execute(
        """SELECT mailed.recipient, flags.paper, flag, 'It was sent to you on ' || substr(queued_at, 1, 10) || '.'
           FROM flags CROSS JOIN mailed ON mailed.paper = flags.paper AND about = 'paper' JOIN outbox ON id = mail"""
    )
    concerned = [tuple(row) for row in sent]
    accepted = db.execute(
        "SELECT watch, paper, flag FROM flags CROSS JOIN decisions USING (paper) WHERE label = 'relevant'"
    ).fetchall()
    readers = {watch: readers_of(workspace, watch) for watch in workspace.settings.watches} if accepted else {}
    for watch, paper, flag in accepted:
        concerned += [
            (address, paper, flag, f"It is marked relevant in {watch}.") for address in readers.get(watch, [])
        ]

    untold: dict[str, dict[str, str]] = defaultdict(dict)
    spellings: dict[str, str] = {}
    told = "SELECT 1 FROM mailed WHERE paper = ? AND recipient = ? AND about IN (?, 'retracted')"
    for address, paper, flag, reason in concerned:
        if not db.value(told, [paper, address, flag]) and get_recipient(workspace, address).frequency != "never":
            untold[spellings.setdefault(address.lower(), address)][paper] = reason
    return untold
