"""Search, and exports of any search or queue."""

from typing import Annotated, Any, Literal

import fastapi
from fastapi import Request, Response
from msgspec import Struct
from msgspec.structs import replace

from monitor import exporting
from monitor.ledger.decisions import Label
from monitor.web.errors import status_of
from monitor.web.files import download
from monitor.web.parameters import Bands, Filters, PageSearch, Search, one_of
from monitor.web.rendering import render
from monitor.web.routing import Api, Pages, TheWorkspace
from monitor.workspace import Workspace
from pipelines.errors import LitwatchError
from pipelines.topics.names import topic_names
from search.exports import FORMATS
from search.facts import NAME
from search.query import Query

pages, api = Pages(), Api("Search")

ExportFormat: Any = one_of(FORMATS)


class Found(Struct):
    """Each hit is a line of `litwatch search --json`: id, pmid, title, score, evidence and more."""

    total: int
    hits: list[dict[str, Any]]


@api.get("/search")
def search(workspace: TheWorkspace, given: Annotated[Search, fastapi.Query()]) -> Found:
    """Papers by words, entity, pair, relation or topic, each with its evidence sentences."""
    results = workspace.index.search(given.checked(workspace), workspace.lexicon)
    return Found(results.total, [hit.summary() for hit in results.hits])


@api.get("/watches/{name}/search")
def search_watch(workspace: TheWorkspace, name: str, given: Annotated[Search, fastapi.Query()]) -> Found:
    """The same search within one watch. Without `q` it looks for the watch's own keywords."""
    phrases = (keyword.replace('"', " ") for keyword in workspace.watch(name).keywords)
    words = given.q or " OR ".join(f'"{phrase[:-1]}"*' if phrase.endswith("*") else f'"{phrase}"' for phrase in phrases)
    return search(workspace, given.model_copy(update={"watch": name, "q": words}))


@api.get("/export/{format}")
def export_search(
    workspace: TheWorkspace, format: ExportFormat, given: Annotated[Filters, fastapi.Query()]
) -> Response:
    """Every hit of a search, as a file."""
    query = given.checked(workspace)
    return _export(workspace, exporting.search_ids(workspace, query), query.watch, format, "search")


@api.get("/watches/{name}/export/{format}")
def export_watch(
    workspace: TheWorkspace,
    name: str,
    format: ExportFormat,
    papers: Literal["accepted", "queue", "decided"] = "accepted",
    band: Bands = (),
    label: Label | None = None,
    tag: str = "",
) -> Response:
    """A watch's accepted papers, its queue (narrowed by band) or its decisions (by label and tag), as a file."""
    ids = exporting.watch_ids(workspace, name, papers, band, label, tag)
    return _export(workspace, ids, name, format, f"{name}-{papers}")


def _export(workspace: Workspace, ids: list[str], watch: str | None, format: str, stem: str) -> Response:
    chosen = FORMATS[format]
    ids, left_out = exporting.holdable(workspace, ids, chosen)
    if left_out:  # a download has no other way to tell its reader
        stem += f"-leaving-out-{left_out}-without-PMID"
    chunks = chosen.write(exporting.rows(workspace, ids, watch))
    return download(workspace, chunks, f"litwatch-{stem}.{chosen.extension}", chosen.media_type)


def query_form(workspace: Workspace, query: Query) -> dict[str, Any]:
    """What a page needs to show a query, with names in place of identifiers."""
    names = {}
    for key in (*query.entities, *(query.pair or ())):
        entry = workspace.lexicon.entry(key)
        names[key] = entry.name if entry else key.removeprefix(NAME)
    pair = query.pair and (names[query.pair[0]], names[query.pair[1]])
    return {
        "query": query,
        "names": names,
        "description": replace(query, entities=[names[key] for key in query.entities], pair=pair).describe(),
        "watches": list(workspace.settings.watches),
        "topics": topic_names(workspace.topics_folder),
    }


@pages.get("/search")
def search_page(request: Request, workspace: TheWorkspace, given: Annotated[PageSearch, fastapi.Query()]) -> Response:
    results, status, problem = None, 200, ""
    try:
        results = workspace.index.search(given.checked(workspace), workspace.lexicon)
    except LitwatchError as error:  # the form stays, so that it can be put right
        status, problem = status_of(error), str(error)
    return render(request, "search", status, results=results, problem=problem, **query_form(workspace, given.query()))
