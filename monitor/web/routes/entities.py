"""One entity, and a pair of them."""

from typing import Annotated, Any

import fastapi
from fastapi import Request, Response
from msgspec import Struct

from monitor.web.parameters import Name, PageSearch, Share, Text
from monitor.web.rendering import render
from monitor.web.routes.search import query_form
from monitor.web.routing import Api, Pages, TheWorkspace
from pipelines.errors import NotFoundError
from search import profiles
from search.profiles import Link, Suggestion

pages, api = Pages(), Api("Entities")


class Profile(Struct):
    """`best` holds, by topic, hits as /api/search gives them."""

    entity: Suggestion
    partners: list[Link]
    locations: list[Link]
    years: dict[int, int]
    best: dict[str, list[dict[str, Any]]]


@api.get("/suggest")
def suggest(
    workspace: TheWorkspace, text: Text, limit: Annotated[int, fastapi.Query(ge=1, le=50)] = 10
) -> list[Suggestion]:
    """Entities with a name, synonym or identifier that begins with `text`; indexed ones first."""
    return profiles.suggest(workspace.index, workspace.lexicon, text, limit)


@api.get("/entity")
def entity(workspace: TheWorkspace, name: Name, min_confidence: Share = 0) -> Profile:
    """An entity's partners, locations, papers by year and best sentences by topic."""
    found = profiles.entity_profile(workspace.index, workspace.lexicon, name, min_confidence)
    best = {topic: [hit.summary() for hit in hits] for topic, hits in found.best.items()}
    return Profile(found.entity, found.partners, found.locations, found.years, best)


@api.get("/pair")
def pair(workspace: TheWorkspace, a: Name, b: Name, min_confidence: Share = 0) -> list[Link]:
    """What papers state, deny or speculate of two entities. /api/search?a=&b= gives the papers."""
    return profiles.pair_profile(workspace.index, workspace.lexicon, a, b, min_confidence)


@pages.get("/entity")
def entity_page(request: Request, workspace: TheWorkspace, name: Text = "") -> Response:
    if not name.strip():
        return render(request, "lookup", name="", problem="", similar=[])
    try:
        profile = profiles.entity_profile(workspace.index, workspace.lexicon, name)
    except NotFoundError as error:
        return render(request, "lookup", 404, name=name, problem=str(error), similar=suggest(workspace, name))
    subject = profile.entity
    namesakes = [
        other
        for other in suggest(workspace, subject.name if name == subject.key else name)
        if other.key != subject.key and other.papers and other.matched.lower() in (subject.name.lower(), name.lower())
    ]
    return render(request, "entity", profile=profile, entry=workspace.lexicon.entry(subject.key), namesakes=namesakes)


@pages.get("/pair")
def pair_page(request: Request, workspace: TheWorkspace, given: Annotated[PageSearch, fastapi.Query()]) -> Response:
    query = given.checked(workspace)
    if not query.pair:
        return entity_page(request, workspace, given.a or given.b)
    facts = pair(workspace, *query.pair, query.min_confidence)
    results = workspace.index.search(query, workspace.lexicon)
    return render(request, "pair", facts=facts, results=results, **query_form(workspace, query))
