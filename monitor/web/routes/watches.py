"""Watches: the list, their settings, their crawls and their backlogs."""

from datetime import timedelta
from typing import Annotated, Any

import fastapi
import msgspec
from fastapi import Request, Response
from pydantic import Field, WithJsonSchema

from monitor import clock, review
from monitor.jobs import Job
from monitor.learning.versions import list_versions
from monitor.settings import Watch
from monitor.sources import count_hits
from monitor.status import status
from monitor.update import update
from monitor.watches import FILE_ONLY, change_watch, create_watch, fetch_backlog, remove_watch
from monitor.web.parameters import Bands, Body, Offset, Text
from monitor.web.rendering import render
from monitor.web.routes.review import PAGE, review_queue
from monitor.web.routing import Api, Pages, TheJobs, TheWorkspace
from pipelines.errors import InputError
from search.exports.row import xml_safe

pages, api = Pages(), Api("Watches")

_SCHEMA = msgspec.json.schema(Watch)["$defs"]["Watch"]
del _SCHEMA["properties"][FILE_ONLY]
WatchKeys = Annotated[dict[str, Any], WithJsonSchema(_SCHEMA)]


class NewWatch(Body):
    name: Text
    settings: WatchKeys = Field({})


class PubmedQuery(Body):
    query: str = Field(min_length=1, max_length=20_000)


class Reach(Body):
    days: int = Field(ge=0, le=100 * 366, description="How far back to fetch, by the day PubMed created a record")
    train: bool = Field(False, description="Trains on the watch's decisions before the papers are judged and mailed")


class QueryCount(msgspec.Struct):
    total: int
    last_month: int
    warnings: list[str]


@api.get("/watches")
def list_watches(workspace: TheWorkspace) -> dict[str, Watch]:
    """Every watch's settings, by name."""
    return workspace.settings.watches


@api.post("/watches", status_code=201)
def new_watch(workspace: TheWorkspace, given: NewWatch) -> Watch:
    """Adds a watch to litwatch.toml."""
    return create_watch(workspace, given.name, given.settings)


@api.get("/watches/{name}")
def get_watch(workspace: TheWorkspace, name: str) -> Watch:
    """One watch's settings."""
    return workspace.watch(name)


@api.patch("/watches/{name}")
def edit_watch(workspace: TheWorkspace, name: str, settings: Annotated[WatchKeys, fastapi.Body()]) -> Watch:
    """Sets the given keys. null restores a key's default."""
    return change_watch(workspace, name, settings)


@api.delete("/watches/{name}")
def delete_watch(workspace: TheWorkspace, name: str) -> Watch:
    """Stops a watch. Its papers, decisions and models are kept."""
    return remove_watch(workspace, name)


@api.post("/pubmed/count")
def count_in_pubmed(workspace: TheWorkspace, given: PubmedQuery) -> QueryCount:
    """How many records a query finds in PubMed, in all and in the last 30 days."""
    if xml_safe(given.query) != given.query:
        raise InputError("The query holds a control character, perhaps from pasting. Type it again.")
    today = clock.now().date()
    everything = count_hits(workspace.settings, given.query)
    recent = count_hits(workspace.settings, given.query, days=(today - timedelta(days=30), today))
    return QueryCount(everything.count, recent.count, everything.warnings)


@api.post("/crawl", status_code=202)
def crawl_now(workspace: TheWorkspace, jobs: TheJobs) -> Job:
    """Crawls, analyses and mails, as the schedule does."""
    return jobs.submit("Crawling", lambda: update(workspace))


@api.post("/watches/{name}/crawl", status_code=202)
def crawl_watch(workspace: TheWorkspace, jobs: TheJobs, name: str, reach: Reach) -> Job:
    """Fetches one watch's backlog."""
    workspace.watch(name)
    since = clock.now().date() - timedelta(days=reach.days)
    return jobs.submit(f"Fetching papers for {name}", lambda: fetch_backlog(workspace, name, since, train=reach.train))


@pages.get("/")
def home_page(request: Request, workspace: TheWorkspace) -> Response:
    return render(request, "home", state=status(workspace), watches=workspace.settings.watches)


@pages.get("/new-watch")
def new_watch_page(request: Request) -> Response:
    return render(request, "new_watch", watch=Watch())


@pages.get("/watches/{name}/settings")
def settings_page(request: Request, workspace: TheWorkspace, name: str) -> Response:
    return render(request, "settings", name=name, watch=workspace.watch(name))


@pages.get("/watches/{name}")
def backlog_page(
    request: Request, workspace: TheWorkspace, name: str, band: Bands = (), offset: Offset = 0
) -> Response:
    queue = review_queue(workspace, name, band, PAGE, offset)
    return render(
        request,
        "backlog",
        name=name,
        watch=workspace.watch(name),
        queue=queue,
        bands=band,
        left=review.left_in(queue.waiting, band),
        unfiltered=review.left_in(queue.waiting, ()),
        unjudged=workspace.ledger.verdicts.counts(name).get(None, 0),
        offset=offset,
        page=PAGE,
        model=next((version for version in list_versions(workspace, name) if version.in_use), None),
    )
