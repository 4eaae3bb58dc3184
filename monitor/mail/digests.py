"""One digest for each recipient, of all their watches and alerts."""

from collections import defaultdict
from datetime import datetime, time, timedelta

from msgspec import Struct

from monitor.alerts.items import Item, alert_items, watch_items
from monitor.alerts.recipients import Recipient, get_recipient, readers_of, token_of
from monitor.clock import stamp
from monitor.ledger.database import IN_LIST, as_json
from monitor.ledger.verdicts import Taken
from monitor.mail.letters import write_letter
from monitor.mail.outbox import Letter, Outbox
from monitor.web.links import watch_path
from monitor.web.wording import counted
from monitor.workspace import Workspace
from pipelines.verdict import SAMPLED_DISCARD

# The kinds of section in the order of a digest, with the most papers that each lists.
MOST_LISTED = {"accept": 500, "alert": 500, "likely": 20, "review": 50, "unlikely": 5, "unjudged": 20}
LARGEST_HTML = 90_000  # bytes; Gmail hides what comes after 102 kB, as encoded for sending
FEWEST_IN_FULL = 10  # of each section


class Section(Struct):
    kind: str
    name: str  # of the watch or alert
    path: str  # of the page that has all its papers
    items: list[Item]
    ids: list[str]  # all its papers, listed or not
    unlisted: int = 0


def collect_news(workspace: Workspace) -> None:
    """Hands each watch's news to its readers' next digests, and to the alerts."""
    ledger = workspace.ledger
    for watch in workspace.settings.watches:
        if not (news := ledger.verdicts.due_for_mail(watch)):
            continue
        ids = [taken.paper for taken in news]
        kept = [taken.paper for taken in news if taken.verdict and taken.verdict.band != "discard"]
        with ledger.db.transaction():
            ledger.db.execute_many(
                "INSERT OR IGNORE INTO pending_news (recipient, paper, watch) VALUES (?, ?, ?)",
                [(address, paper, watch) for address in readers_of(workspace, watch) for paper in kept],
            )
            ledger.db.execute(
                "INSERT OR IGNORE INTO to_match SELECT alerts.id, value FROM alerts, json_each(?)", [as_json(ids)]
            )
            ledger.verdicts.weighed_for_mail(watch, ids)


def queue_digests(workspace: Workspace, now: datetime) -> int:
    db, queued = workspace.ledger.db, 0
    for address in db.column("SELECT DISTINCT recipient FROM pending_news"):
        recipient = get_recipient(workspace, address)
        if is_due(recipient, now, workspace.settings.schedule.time_of_day):
            with db.transaction():
                queued += _queue_digest(workspace, recipient, now)
    return queued


def is_due(recipient: Recipient, now: datetime, day_starts: time) -> bool:
    """Days start at the crawl's local time of day, and weeks on Monday. Each has at most one digest."""
    if recipient.frequency == "immediate" or not recipient.digest_at:
        return True

    def period(moment: datetime) -> int:
        clock = moment.astimezone().replace(tzinfo=None)
        day = (clock - timedelta(hours=day_starts.hour, minutes=day_starts.minute)).toordinal()
        return day if recipient.frequency == "daily" else (day - 1) // 7

    return period(now) != period(datetime.fromisoformat(recipient.digest_at))


def _queue_digest(workspace: Workspace, recipient: Recipient, now: datetime) -> bool:
    db, address = workspace.ledger.db, recipient.address
    rows = db.execute(
        """DELETE FROM pending_news AS news WHERE recipient = ? AND NOT EXISTS
           (SELECT 1 FROM verdicts WHERE paper = news.paper AND watch = news.watch AND band IS NULL)
           RETURNING paper, watch, alert""",  # a revised paper waits to be judged again
        [address],
    ).fetchall()
    sql = f"SELECT paper FROM mailed WHERE recipient = ? AND paper {IN_LIST}"
    mailed = set(db.column(sql, [address, as_json([row["paper"] for row in rows])]))
    news: dict[str | int, list[str]] = defaultdict(list)
    for paper, watch, alert in rows:
        if paper not in mailed:
            news[watch or alert].append(paper)

    sections = []
    for watch, wanted in recipient.watches.items():
        if wanted and news[watch]:
            sections += _watch_sections(workspace, watch, news[watch])
    for alert, name in recipient.alerts.items():
        items = alert_items(workspace.ledger, alert, news[alert])
        sections.append(Section("alert", name, f"/alerts/{alert}", items, [item.paper.id for item in items]))
    if not (sections := _list_each_once(sections)):
        return False

    letter = _fitting_letter(workspace, address, sections)
    papers = [item.paper for section in sections for item in section.items]
    told = [(paper.id, about) for paper in papers for about in ("paper", *paper.flags)]
    Outbox(db).add(address, letter, told, now)
    db.execute("UPDATE recipients SET digest_at = ? WHERE token = ?", [stamp(now), token_of(db, address)])
    return True


def _fitting_letter(workspace: Workspace, address: str, sections: list[Section]) -> Letter:
    """To fit, the HTML gives a section's later papers one line each. Only then are the longest sections cut."""
    in_full = max(len(section.items) for section in sections)
    while True:
        _count_unlisted(sections)
        letter = write_letter(workspace, address, _subject(sections), "digest", sections=sections, in_full=in_full)
        fitting = LARGEST_HTML / len(letter.html.encode())
        longest = max(sections, key=lambda section: len(section.items))
        if fitting >= 1 or len(longest.items) <= 1:
            return letter
        if in_full > FEWEST_IN_FULL:
            in_full = max(int(in_full * min(fitting, 0.75)), FEWEST_IN_FULL)
        else:
            del longest.items[int(len(longest.items) * max(fitting, 0.5)) :]


def _count_unlisted(sections: list[Section]) -> None:
    listed = {item.paper.id for section in sections for item in section.items}
    for section in sections:
        section.unlisted = len(set(section.ids) - listed)


def _watch_sections(workspace: Workspace, watch: str, ids: list[str]) -> list[Section]:
    ledger = workspace.ledger
    fates, decisions = ledger.papers.fates(ids), ledger.decisions.of(ids)
    trained = ledger.verdicts.model_in_use(watch) is not None
    bands: dict[str, list[Taken]] = defaultdict(list)
    for paper, verdicts in ledger.verdicts.of(ids).items():
        taken, decision = verdicts[watch], decisions.get(paper, {}).get(watch)
        rejected = decision and decision.label == "irrelevant"
        verdict = taken.verdict
        if not verdict or verdict.reason == SAMPLED_DISCARD or fates[paper].state == "deleted" or rejected:
            continue
        if verdict.band in MOST_LISTED:
            bands["unjudged" if trained and verdict.band == "review" else verdict.band].append(taken)
    if bands.keys() & {"accept", "likely", "review"}:  # else unlikely papers stand in: a model never means silence
        bands.pop("unlikely", None)
    sections = []
    for band, found in bands.items():
        found.sort(key=lambda taken: (-taken.rank, taken.paper))
        items = watch_items(workspace, watch, found[: MOST_LISTED[band]])
        sections.append(Section(band, watch, watch_path(watch, "review"), items, [taken.paper for taken in found]))
    return sections


def _list_each_once(sections: list[Section]) -> list[Section]:
    """A paper stays in the first section that lists it, and names the others there."""
    sections.sort(key=lambda section: list(MOST_LISTED).index(section.kind))
    listed: dict[str, Item] = {}
    for section in sections:
        own = []
        for item in section.items[: MOST_LISTED[section.kind]]:
            first = listed.setdefault(item.paper.id, item)
            if first is item:
                own.append(item)
            else:
                first.also.append(section.name)
                if not first.watch:
                    first.watch, first.probability = item.watch, item.probability
                first.facts += [fact for fact in item.facts if fact not in first.facts]
        section.items = own
    _count_unlisted(sections)
    return [section for section in sections if section.items or section.unlisted]


def _subject(sections: list[Section]) -> str:
    shared = [name for section in sections for item in section.items for name in item.also]
    names = list(dict.fromkeys([*(section.name for section in sections), *shared]))
    sources = ", ".join(names[:3]) + (f" and {len(names) - 3} more" if len(names) > 3 else "")
    listed = sum(len(section.items) for section in sections)
    total = len({paper for section in sections for paper in section.ids})
    papers = counted(total, "new paper") if listed == total else f"The best {listed} of {total:,} new papers"
    return f"{papers}: {sources}"
