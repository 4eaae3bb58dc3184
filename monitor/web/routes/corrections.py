"""Struck facts and blocked names. Each is saved at once, and a job then brings the index up to date."""

from fastapi import Request, Response
from pydantic import Field

from monitor import corrections, lexicons
from monitor.corrections import Struck
from monitor.indexing import sync_index
from monitor.jobs import Job, Jobs
from monitor.web.parameters import Body, Limit, Name, Text
from monitor.web.rendering import render
from monitor.web.routing import Api, Pages, TheJobs, TheWorkspace
from monitor.web.wording import counted
from monitor.workspace import Workspace
from pipelines.lexicons.lexicon import blocked_names

pages, api = Pages(), Api("Corrections")

LISTED = 200


class FalseFact(Body):
    fact: Text = Field(description="type|head|link|tail, where link is > or ~ and then the sign, if any")
    paper: Text | None = Field(None, description="null strikes it from every paper that holds it now")


class FalseName(Body):
    name: str = Field(min_length=1, max_length=200)


def _indexing(workspace: Workspace, jobs: Jobs, title: str, outcome: str) -> Job:
    def run() -> str:
        sync_index(workspace)
        return outcome

    return jobs.submit(title, run)


@api.get("/struck")
def list_struck(workspace: TheWorkspace, limit: Limit = LISTED) -> list[Struck]:
    """Facts that were struck, newest first."""
    return corrections.struck_facts(workspace, limit)


@api.post("/struck", status_code=202)
def strike(workspace: TheWorkspace, jobs: TheJobs, given: FalseFact) -> Job:
    """Takes a false fact out of searches, networks and exports, whatever later models find."""
    papers = counted(len(corrections.strike(workspace, given.fact, given.paper)), "paper")
    return _indexing(workspace, jobs, "Striking a fact", f"Struck from {papers}. Corrections, below, can restore it.")


@api.delete("/struck", status_code=202)
def restore(workspace: TheWorkspace, jobs: TheJobs, fact: Name, paper: Name) -> Job:
    """Puts a struck fact back."""
    corrections.restore(workspace, fact, paper)
    return _indexing(workspace, jobs, "Restoring a fact", "It counts again.")


@api.get("/blocked")
def list_blocked(workspace: TheWorkspace) -> list[str]:
    """Names that are never read as an entity."""
    return blocked_names(workspace.lexicon_folder)


@api.post("/blocked", status_code=202)
def block(workspace: TheWorkspace, jobs: TheJobs, given: FalseName) -> Job:
    """Stops a name being read as an entity. The job reads the papers that hold it again."""
    lexicons.block(workspace, given.name)
    return jobs.submit(f"Blocking {given.name}", lambda: corrections.read_again(workspace, given.name))


@api.delete("/blocked", status_code=202)
def unblock(workspace: TheWorkspace, jobs: TheJobs, name: Name) -> Job:
    """Lets a blocked name be read again."""
    lexicons.unblock(workspace, name)
    return jobs.submit(f"Unblocking {name}", lambda: corrections.read_again(workspace, name))


@pages.get("/corrections")
def corrections_page(request: Request, workspace: TheWorkspace, name: Text = "") -> Response:
    return render(request, "corrections", struck=list_struck(workspace), blocked=list_blocked(workspace), name=name)
