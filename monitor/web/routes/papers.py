"""One paper: its text and facts, what became of it, and adding one that was missed."""

from typing import Annotated

from fastapi import Request, Response
from pydantic import Field

from monitor import review
from monitor.intake import add_papers
from monitor.jobs import Job
from monitor.review import Card
from monitor.web.parameters import MAX_PAGE, Body, Name, Text
from monitor.web.rendering import render
from monitor.web.routes.review import reading
from monitor.web.routing import Api, Pages, TheJobs, TheWorkspace
from monitor.web.wording import counted
from monitor.why import Story, why
from pipelines.errors import NotFoundError
from search.facts import statements

pages, api = Pages(), Api("Papers")


class Pmids(Body):
    pmids: list[Annotated[str, Field(pattern=r"^[1-9][0-9]{0,8}$")]] = Field(min_length=1, max_length=MAX_PAGE)


@api.get("/papers/{paper:path}")
def get_paper(workspace: TheWorkspace, paper: str) -> Card:
    """A paper by id, PMID, PMCID or DOI, with its analysis, verdicts and decisions."""
    return review.card(workspace, paper)


@api.get("/why")
def explain(workspace: TheWorkspace, id: Name) -> Story:
    """What became of a paper, step by step, and which step dropped it."""
    return why(workspace, id.strip())


@api.post("/watches/{name}/papers", status_code=202)
def add_missed_papers(workspace: TheWorkspace, jobs: TheJobs, name: str, given: Pmids) -> Job:
    """Gives papers to a watch as relevant, whatever its query and model say."""

    def add() -> str:
        pmids = list(dict.fromkeys(given.pmids))
        missing = add_papers(workspace, name, pmids)
        added = f"Added {counted(len(pmids) - len(missing), 'paper')} as relevant."
        if missing:
            raise NotFoundError(f"{added} PubMed does not have {', '.join(missing)}.")
        return added

    workspace.watch(name)
    return jobs.submit(f"Adding to {name}", add)


@pages.get("/papers/{paper:path}")
def paper_page(request: Request, workspace: TheWorkspace, paper: str, watch: str = "") -> Response:
    card = review.card(workspace, paper)
    watches = [name for name in workspace.settings.watches if name in card.verdicts or name in card.decisions]
    facts = sorted(statements(card.document), key=lambda said: -said.confidence) if card.document else []
    shown = reading(workspace, card, watch or next(iter(watches), None))
    return render(request, "paper", watches=watches, facts=facts, **shown)


@pages.get("/why")
def why_page(request: Request, workspace: TheWorkspace, id: Text = "") -> Response:
    story = explain(workspace, id) if id.strip() else None
    kept = {step.watch for step in story.steps if step.step == "decision" and step.passed} if story else set()
    watches = [name for name in workspace.settings.watches if name not in kept]
    return render(request, "why", id=id, story=story, watches=watches)
