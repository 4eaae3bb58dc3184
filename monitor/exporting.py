"""Gathers the papers of a search or a watch, with their decisions, for `search.exports`."""

from collections.abc import Iterator, Sequence

from monitor import review
from monitor.ledger.database import IN_LIST, as_json
from monitor.ledger.decisions import Label
from monitor.workspace import Workspace
from pipelines.verdict import Band
from search.exports import Format, Row
from search.query import Query


def search_ids(workspace: Workspace, query: Query) -> list[str]:
    """Every hit, best first."""
    return [hit.paper.id for hit in workspace.index.scan(query, workspace.lexicon)]


def watch_ids(
    workspace: Workspace, watch: str, papers: str, bands: Sequence[Band] = (), label: Label | None = None, tag: str = ""
) -> list[str]:
    """A watch's "accepted" papers, its "queue" (narrowed by band) or those "decided" (by label and tag)."""
    if papers == "accepted":
        return review.accepted(workspace, watch)
    if papers == "queue":
        return review.queue(workspace, watch, bands)
    return review.decided(workspace, watch, label, tag)


def holdable(workspace: Workspace, ids: list[str], chosen: Format) -> tuple[list[str], int]:
    """The papers that the format can hold, and how many it must leave out for want of a PMID."""
    if not chosen.needs_pmid:
        return ids, 0
    without = set(
        workspace.ledger.db.column(f"SELECT id FROM papers WHERE pmid IS NULL AND id {IN_LIST}", [as_json(ids)])
    )
    return [key for key in ids if key not in without], len(without)


def rows(workspace: Workspace, ids: Sequence[str], watch: str | None) -> Iterator[Row]:
    """Decisions belong to a watch. If none is named, a paper has those of its watch only if it has just one."""
    for card in review.cards(workspace, ids):
        watches = card.decisions.keys() | card.verdicts.keys()
        name = watch or (watches.pop() if len(watches) == 1 else "")
        row = Row(card.paper, card.document)
        if decision := card.decisions.get(name):
            row.decision, row.tags, row.note = decision.label or "", decision.tags, decision.note
        if verdict := card.verdicts.get(name):
            row.probability = verdict.probability
        yield row
