"""The files that a network is written as."""

import csv
import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import msgspec
from lxml import etree
from lxml.builder import ElementMaker

from pipelines.errors import InputError
from pipelines.readers.cells import guard
from search.networks.build import Edge, Network
from search.networks.labels import one_line, unique_names
from search.networks.matrix import connectivity_matrix, heat_map
from search.networks.mitab import write_mitab
from search.networks.sbml import write_sbml

_GRAPHML = "http://graphml.graphdrawing.org/xmlns"


class Format(NamedTuple):
    suffix: str
    media_type: str
    write: Callable[[Network], bytes]


def tab_separated(rows: Iterable[Sequence[object]]) -> bytes:
    """A table in which a spreadsheet keeps text as text."""
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    writer.writerows([guard(one_line(cell)) if isinstance(cell, str) else cell for cell in row] for row in rows)
    return text.getvalue().encode()


def _details(edge: Edge, network: Network) -> dict[str, str | int | float | bool]:
    def cited(papers: list[str]) -> str:
        return "|".join(network.sources[paper].pmid or paper for paper in papers)

    best = edge.evidence[0]
    return {
        "type": edge.fact.type,
        "directed": edge.fact.directed,
        "sign": {"+": "positive", "-": "negative", None: ""}[edge.fact.sign],
        "papers": len(edge.papers),
        "confidence": round(edge.confidence, 3),
        "first": edge.first,
        "latest": edge.latest,
        "taxa": "|".join(edge.taxa),
        "physical": edge.physical,
        "stated_by": cited(edge.papers),
        "denied_by": cited(edge.denied_by),
        "opposed_by": cited(edge.opposed_by),
        "evidence": one_line(best.sentence),
        "evidence_from": cited([best.paper]),
    }


_DETAIL_TYPES = {
    "type": "string",
    "directed": "boolean",
    "sign": "string",
    "papers": "int",
    "confidence": "double",
    **dict.fromkeys(("first", "latest", "taxa"), "string"),
    "physical": "boolean",
    **dict.fromkeys(("stated_by", "denied_by", "opposed_by", "evidence", "evidence_from"), "string"),
}


def _edge_rows(network: Network) -> Iterator[Sequence[object]]:
    yield "source", "target", "source_id", "target_id", *_DETAIL_TYPES
    for edge in network.edges:
        yield edge.head.name, edge.tail.name, edge.head.key, edge.tail.key, *_details(edge, network).values()


def _reaction_rows(network: Network) -> Iterator[Sequence[object]]:
    yield "enzyme", "enzyme_id", "substrates", "products", "papers"
    for reaction in network.reactions:
        sides = ("|".join(edge.tail.name for edge in side) for side in (reaction.substrates, reaction.products))
        papers = {paper for edge in reaction.substrates + reaction.products for paper in edge.papers}
        yield reaction.enzyme.name, reaction.enzyme.key, *sides, len(papers)


def _matrix_rows(network: Network) -> Iterator[Sequence[object]]:
    names, cells = connectivity_matrix(network)
    yield "source \\ target", *names
    for row, name in enumerate(names):
        yield name, *(cells.get((row, column), 0) for column in range(len(names)))


def _write_sif(network: Network) -> bytes:
    names = unique_names(network.nodes.values())
    lines = []
    for edge in network.edges:
        kind = {"+": "activation", "-": "repression", None: edge.fact.type}[edge.fact.sign]
        lines.append(f"{names[edge.head.key]}\t{kind}\t{names[edge.tail.key]}\n")
    return "".join(dict.fromkeys(lines)).encode()


def _write_graphml(network: Network) -> bytes:
    """Every edge is drawn as directed, since many readers refuse a mixed graph; its `directed` tells the truth."""
    tag = ElementMaker(namespace=_GRAPHML, nsmap={None: _GRAPHML})
    keys = [("node", "name", "string"), ("node", "entity_type", "string")]
    keys += [("edge", name, kind) for name, kind in _DETAIL_TYPES.items()]
    graph = tag.graph(edgedefault="directed")
    for node in network.nodes.values():
        details = (tag.data(one_line(node.name), key="name"), tag.data(one_line(node.type), key="entity_type"))
        graph.append(tag.node(*details, id=one_line(node.key)))
    for number, edge in enumerate(network.edges):
        element = tag.edge(id=f"e{number}", source=one_line(edge.head.key), target=one_line(edge.tail.key))
        for name, value in _details(edge, network).items():
            element.append(tag.data(str(value).lower() if isinstance(value, bool) else one_line(str(value)), key=name))
        graph.append(element)
    declared = (tag.key({"id": name, "for": owner, "attr.name": name, "attr.type": kind}) for owner, name, kind in keys)
    return etree.tostring(tag.graphml(*declared, graph), xml_declaration=True, encoding="UTF-8", pretty_print=True)


_TSV = "text/tab-separated-values; charset=utf-8"
FORMATS = {
    "tsv": Format(".tsv", _TSV, lambda network: tab_separated(_edge_rows(network))),
    "sif": Format(".sif", "text/plain; charset=utf-8", _write_sif),
    "graphml": Format(".graphml", "application/graphml+xml", _write_graphml),
    "json": Format(".json", "application/json", lambda network: msgspec.json.encode(network) + b"\n"),
    "matrix": Format(".tsv", _TSV, lambda network: tab_separated(_matrix_rows(network))),
    "heatmap": Format(".svg", "image/svg+xml", heat_map),
    "mitab": Format(".mitab", _TSV, write_mitab),
    "reactions": Format(".tsv", _TSV, lambda network: tab_separated(_reaction_rows(network))),
    "sbml": Format(".sbml", "application/sbml+xml", write_sbml),
}


def format_named(name: str) -> Format:
    if name.lower() not in FORMATS:
        raise InputError(f"There is no network format {name!r}. Choose from {', '.join(FORMATS)}.")
    return FORMATS[name.lower()]


def render(network: Network, name: str) -> bytes:
    return format_named(name).write(network)
