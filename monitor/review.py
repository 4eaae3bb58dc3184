"""A curator's queue and decisions, with everything that is shown beside each paper."""

from collections.abc import Iterable, Iterator, Sequence
from textwrap import shorten

from msgspec import Struct

from monitor.indexing import entries
from monitor.ledger import Ledger
from monitor.ledger.decisions import Decision, Label
from monitor.workspace import Workspace
from pipelines.document import Document
from pipelines.errors import NotFoundError
from pipelines.paper import Flag, Paper
from pipelines.verdict import Band, Verdict

QUEUE_BANDS: tuple[Band, ...] = ("accept", "likely", "review", "unlikely")


class Listed(Struct):
    """A line of a queue."""

    id: str
    pmid: str | None
    title: str
    journal: str
    published: str
    flags: list[Flag]
    verdict: Verdict | None
    decision: Decision | None


class Card(Struct):
    """A whole paper. Verdicts and decisions are by watch."""

    paper: Paper
    document: Document | None
    verdicts: dict[str, Verdict]
    decisions: dict[str, Decision]


def headline(paper: Paper) -> str:
    """Its title or, for a record without one, its first words."""
    return paper.title or shorten(paper.abstract[:500], 90, placeholder="…") or paper.id


def _live(ledger: Ledger, ids: Iterable[str]) -> list[str]:
    return [fate.id for fate in ledger.papers.fates(ids).values() if fate.state != "deleted"]


def live_papers(ledger: Ledger, ids: Iterable[str]) -> dict[str, Paper]:
    return ledger.papers.get_many(_live(ledger, ids))


def known_id(workspace: Workspace, identifier: str) -> str:
    if paper_id := workspace.ledger.papers.find(identifier):
        return paper_id
    raise NotFoundError(f"No paper {identifier!r} in this workspace.")


def cards(workspace: Workspace, ids: Sequence[str]) -> Iterator[Card]:
    """In the order of `ids`, less those that their source has deleted."""
    ledger = workspace.ledger
    for start in range(0, len(ids), 200):
        batch = ids[start : start + 200]
        held = {entry.paper.id: entry for entry in entries(ledger, _live(ledger, batch))}
        taken, decisions = ledger.verdicts.of(batch), ledger.decisions.of(batch)
        for key in filter(held.__contains__, batch):
            verdicts = {watch: each.verdict for watch, each in taken.get(key, {}).items() if each.verdict}
            yield Card(held[key].paper, held[key].document, verdicts, decisions.get(key, {}))


def card(workspace: Workspace, identifier: str) -> Card:
    if found := next(cards(workspace, [known_id(workspace, identifier)]), None):
        return found
    raise NotFoundError(f"Paper {identifier!r} was deleted by its source.")


def listed(workspace: Workspace, watch: str, ids: Sequence[str]) -> list[Listed]:
    ledger = workspace.ledger
    papers, taken, decisions = live_papers(ledger, ids), ledger.verdicts.of(ids), ledger.decisions.of(ids)
    lines = []
    for key in ids:
        paper = papers.get(key) or Paper(key, title="Deleted by its source")
        judged = taken.get(key, {}).get(watch)
        about = paper.pmid, headline(paper), paper.journal, paper.published, paper.flags
        lines.append(Listed(key, *about, judged.verdict if judged else None, decisions.get(key, {}).get(watch)))
    return lines


def queue(workspace: Workspace, watch: str, bands: Sequence[Band] = (), limit: int = -1, offset: int = 0) -> list[str]:
    """The undecided papers, best first. Discards are left out unless asked for."""
    workspace.watch(watch)
    return [taken.paper for taken in workspace.ledger.verdicts.undecided(watch, bands or QUEUE_BANDS, limit, offset)]


def waiting(workspace: Workspace, watch: str) -> dict[Band, int]:
    """Undecided papers by band."""
    workspace.watch(watch)
    counts = workspace.ledger.verdicts.counts(watch, undecided=True)
    return {band: counts.get(band, 0) for band in (*QUEUE_BANDS, "discard")}


def left_in(counts: dict[Band, int], bands: Sequence[Band]) -> int:
    return sum(counts[band] for band in set(bands or QUEUE_BANDS))


def decided(
    workspace: Workspace, watch: str, label: Label | None, tag: str | None, limit: int = -1, offset: int = 0
) -> list[str]:
    """Newest first."""
    workspace.watch(watch)
    found = workspace.ledger.decisions.latest(watch, label=label, tag=tag or None, limit=limit, offset=offset)
    return [decision.paper for decision in found]


def accepted(workspace: Workspace, watch: str) -> list[str]:
    """What a person called relevant, and what the model accepted and nobody has overruled."""
    return decided(workspace, watch, "relevant", None) + queue(workspace, watch, ["accept"])


def decide(
    workspace: Workspace, watch: str, identifier: str, label: Label | None, tags: Sequence[str] | None, note: str | None
) -> bool:
    """Never waits for the writer lock. Returns whether anything changed."""
    workspace.watch(watch)
    if tags is not None:
        tags = list(dict.fromkeys(" ".join(tag.split()) for tag in tags if tag.strip()))
    return workspace.ledger.decisions.record(watch, known_id(workspace, identifier), label, tags=tags, note=note)
