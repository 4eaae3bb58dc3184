"""The review queue and past decisions."""

from typing import Annotated, Any

from fastapi import Request, Response
from msgspec import Struct
from pydantic import Field

from monitor import review
from monitor.ledger.decisions import Label
from monitor.review import Card, Listed
from monitor.web.highlight import light_paper
from monitor.web.parameters import Bands, Body, Limit, Name, Offset, Text
from monitor.web.rendering import render
from monitor.web.routing import Api, Pages, TheWorkspace
from monitor.workspace import Workspace
from pipelines.errors import NotFoundError
from pipelines.triage.keywords import KeywordMatcher
from pipelines.verdict import Band

pages, api = Pages(), Api("Review")

SITTING = 100
PAGE = 50


class NewDecision(Body):
    paper: Text = Field(description="Its id, PMID, PMCID or DOI")
    label: Label | None = Field(description="null puts the paper back in the queue")
    tags: list[Annotated[str, Field(max_length=100)]] | None = Field(None, max_length=50, description="null keeps them")
    note: str | None = Field(None, max_length=20_000, description="null keeps it")


class Undo(Body):
    paper: Text | None = Field(None, description="null stands for the paper that was decided last")


class Saved(Struct):
    changed: bool
    paper: Listed


class Queue(Struct):
    waiting: dict[Band, int]
    papers: list[Listed]


@api.get("/watches/{name}/queue")
def review_queue(
    workspace: TheWorkspace, name: str, band: Bands = (), limit: Limit = PAGE, offset: Offset = 0
) -> Queue:
    """The undecided papers, best first. Discards come only with band=discard."""
    ids = review.queue(workspace, name, band, limit, offset)
    return Queue(review.waiting(workspace, name), review.listed(workspace, name, ids))


@api.get("/watches/{name}/decisions")
def list_decisions(
    workspace: TheWorkspace,
    name: str,
    label: Label | None = None,
    tag: str = "",
    limit: Limit = PAGE,
    offset: Offset = 0,
) -> list[Listed]:
    """Past decisions, newest first."""
    return review.listed(workspace, name, review.decided(workspace, name, label, tag, limit, offset))


@api.post("/watches/{name}/decisions")
def decide(workspace: TheWorkspace, name: str, decision: NewDecision) -> Saved:
    """Records or changes a decision, its tags and its note."""
    changed = review.decide(workspace, name, decision.paper, decision.label, decision.tags, decision.note)
    return Saved(changed, *review.listed(workspace, name, [review.known_id(workspace, decision.paper)]))


@api.post("/watches/{name}/undo")
def undo(workspace: TheWorkspace, name: str, which: Undo) -> Saved:
    """Takes back the last change made in review."""
    workspace.watch(name)
    paper_id = workspace.ledger.decisions.undo(name, which.paper and review.known_id(workspace, which.paper))
    if not paper_id:
        raise NotFoundError("There is nothing to undo.")
    return Saved(True, *review.listed(workspace, name, [paper_id]))


def reading(workspace: Workspace, card: Card, watch: str | None) -> dict[str, Any]:
    """What the templates need to show a paper as a watch sees it."""
    verdict = card.verdicts.get(watch or "")
    keywords = KeywordMatcher(workspace.watch(watch).keywords).spans(card.paper.text) if watch else []
    passages = light_paper(card.paper, card.document, keywords, verdict.sentence if verdict else "")
    return {"card": card, "verdict": verdict, "passages": passages, "name": watch}


@pages.get("/watches/{name}/review")
def review_page(request: Request, workspace: TheWorkspace, name: str, band: Bands = (), paper: str = "") -> Response:
    ids = review.queue(workspace, name, band, SITTING)
    current = review.known_id(workspace, paper) if paper else next(iter(ids), None)
    if current and current not in ids:
        ids.insert(0, current)
    return render(
        request,
        "review",
        **reading(workspace, review.card(workspace, current), name) if current else {"card": None, "name": name},
        lines=review.listed(workspace, name, ids),
        left=review.left_in(review.waiting(workspace, name), band),
        bands=band,
        tags=workspace.ledger.decisions.tags(name),
    )


@pages.get("/watches/{name}/card")
def card_fragment(request: Request, workspace: TheWorkspace, name: str, paper: Name) -> Response:
    return render(request, "parts/card", **reading(workspace, review.card(workspace, paper), name))


@pages.get("/watches/{name}/decisions")
def decisions_page(
    request: Request, workspace: TheWorkspace, name: str, label: Label | None = None, tag: str = "", offset: Offset = 0
) -> Response:
    lines = list_decisions(workspace, name, label, tag, PAGE + 1, offset)
    decisions = workspace.ledger.decisions
    return render(
        request,
        "decisions",
        name=name,
        lines=lines[:PAGE],
        more=len(lines) > PAGE,
        page=PAGE,
        offset=offset,
        label=label,
        tag=tag,
        tags=decisions.tags(name),
        counts=decisions.counts(name),
    )
