"""Networks, as a picture and as files."""

from collections import Counter
from typing import Annotated, Any

import fastapi
from fastapi import Request, Response
from pydantic import Field

from monitor.web.files import download
from monitor.web.parameters import Filters, Text, one_of
from monitor.web.rendering import render
from monitor.web.routes.search import query_form
from monitor.web.routing import Api, Pages, TheWorkspace
from monitor.workspace import Workspace
from search.facts import adds_nothing
from search.networks.build import Edge, Network, build_network
from search.networks.formats import FORMATS
from search.profiles import species_name

pages, api = Pages(), Api("Networks")

NetworkFormat: Any = one_of(FORMATS)
EDGES_DRAWN = (30, 60, 150)
PAPERS_DRAWN = 2_000
LABELS = {
    "tsv": "Edge table (TSV)",
    "sif": "SIF, for Cytoscape",
    "graphml": "GraphML",
    "json": "JSON",
    "matrix": "Connectivity matrix",
    "heatmap": "Heat map (SVG)",
    "mitab": "PSI-MITAB",
    "reactions": "Reaction table",
    "sbml": "SBML",
}


class NetworkFilters(Filters):
    min_papers: int = Field(1, ge=1, le=10**6, description="Leaves out edges that fewer papers state")
    roll_up: list[Text] = Field([], max_length=100, description='Brain regions to roll their parts up to, or "major"')


class PictureFilters(NetworkFilters, extra="ignore"):
    drawn: int = Field(EDGES_DRAWN[0], ge=1, le=EDGES_DRAWN[-1])


Given = Annotated[NetworkFilters, fastapi.Query()]


@api.get("/network")
def network(workspace: TheWorkspace, given: Given) -> Network:
    """The facts of the papers that match, joined into edges, each with its sentences."""
    return _build(workspace, given, most_papers=None)


def _build(workspace: Workspace, given: NetworkFilters, most_papers: int | None) -> Network:
    options: dict[str, Any] = {"min_papers": given.min_papers, "roll_up": given.roll_up, "most_papers": most_papers}
    return build_network(workspace.index, workspace.lexicon, given.checked(workspace), **options)


@api.get("/network/{format}")
def export_network(workspace: TheWorkspace, format: NetworkFormat, given: Given) -> Response:
    """The same network as a file."""
    chosen = FORMATS[format]
    content = chosen.write(network(workspace, given))
    return download(workspace, [content], f"litwatch-network{chosen.suffix}", chosen.media_type)


def _degrees(edges: list[Edge]) -> Counter[str]:
    return Counter(node.key for edge in edges for node in (edge.head, edge.tail))


def _most_telling(edges: list[Edge]) -> list[Edge]:
    """By their number of papers. Among equals, those between well-linked nodes make the more connected picture."""
    degrees, stating = _degrees(edges), {edge.fact: len(edge.papers) for edge in edges}

    def order(edge: Edge) -> tuple[bool, int, int]:
        return edge.head.key == edge.tail.key, -len(edge.papers), -degrees[edge.head.key] * degrees[edge.tail.key]

    return sorted((edge for edge in edges if not adds_nothing(edge.fact, stating, physical=edge.physical)), key=order)


@pages.get("/network")
def network_page(
    request: Request, workspace: TheWorkspace, given: Annotated[PictureFilters, fastapi.Query()]
) -> Response:
    from monitor.web.drawing import draw

    whole = _build(workspace, given, PAPERS_DRAWN)
    drawn = Network(_most_telling(whole.edges)[: given.drawn])
    return render(
        request,
        "network",
        network=whole,
        nodes=drawn.nodes,
        degrees=_degrees(drawn.edges),
        edges=drawn.edges,
        picture=draw([(edge.head.key, edge.tail.key) for edge in drawn.edges]) if drawn.edges else None,
        species={taxon: species_name(taxon, workspace.lexicon) for edge in drawn.edges for taxon in edge.taxa},
        given=given,
        most_papers=PAPERS_DRAWN,
        sizes=[str(size) for size in EDGES_DRAWN],
        formats={name: LABELS.get(name, name) for name in FORMATS},
        **query_form(workspace, given.query()),
    )
