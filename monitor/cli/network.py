"""`litwatch network`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from monitor.cli import main
from monitor.cli.search import query_options
from pipelines.errors import InputError

if TYPE_CHECKING:
    from search.query import Query

_FORMATS = ("tsv", "sif", "graphml", "json", "matrix", "heatmap", "mitab", "reactions", "sbml")
_BY_SUFFIX = {".svg": "heatmap", ".xml": "sbml", ".txt": "tsv"}


@main.command()
@query_options
@click.option("--type", "kind", metavar="TYPE", help="The same as --relation.")
@click.option("--min-papers", type=click.IntRange(1), default=1, metavar="N", help="Only edges that N papers state.")
@click.option(
    "--roll-up",
    multiple=True,
    metavar="REGION",
    help="Merge a brain region's parts into it. Repeatable; 'major' stands for fifteen major divisions.",
)
@click.option(
    "--format",
    "format_name",
    type=click.Choice(_FORMATS, case_sensitive=False),
    help="Default: by the output's suffix, else tsv.",
)
@click.option("-o", "--output", type=click.Path(dir_okay=False, path_type=Path), help="Default: standard output.")
@click.option(
    "--compare",
    "reference_file",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    metavar="REFERENCE",
    help="An edge list or an SBML model. Reports precision and recall, and writes only the edges that it lacks.",
)
@click.option("--undirected", is_flag=True, help="Compare without regard to direction.")
def network(
    query: "Query",
    kind: str | None,
    min_papers: int,
    roll_up: tuple[str, ...],
    format_name: str | None,
    output: Path | None,
    reference_file: Path | None,
    undirected: bool,
) -> None:
    """Join the facts of all matching papers into a network.

    \b
    litwatch network --type regulation --species Arabidopsis --min-papers 2 -o flowering.graphml
    litwatch network --type connectivity --roll-up major -o brain.svg
    litwatch network --species "E. coli" --compare iJO1366.xml.gz > to-do.tsv
    """
    from monitor.workspace import Workspace
    from search.networks.build import build_network
    from search.networks.formats import render
    from search.networks.reference import read_reference
    from search.query import choice_name

    format_name = format_name or _format_of(output)
    workspace = Workspace.open()
    if query.watch:
        workspace.watch(query.watch)
    query.relation = choice_name(kind) if kind else query.relation
    reference = reference_file and read_reference(reference_file, workspace.lexicon, directed=not undirected)
    found = build_network(workspace.index, workspace.lexicon, query, min_papers=min_papers, roll_up=roll_up)
    conflicts = sum(bool(edge.denied_by or edge.opposed_by) for edge in found.edges)
    counts = f"Edges: {len(found.edges):,}. Nodes: {len(found.nodes):,}. Papers: {len(found.sources):,}."
    click.echo(f"{counts} Edges in conflict: {conflicts:,}.", err=True)
    if reference:
        comparison = reference.compare(found)
        found.edges = comparison.missing
        click.echo("\n".join([*comparison.lines(), f"Edges that the reference lacks: {len(found.edges):,}."]), err=True)
    content = render(found, format_name)
    if output is None:
        click.echo(content, nl=False)
        return
    try:
        output.write_bytes(content)
    except OSError as error:
        raise InputError(f"{output} cannot be written: {error.strerror}.") from error


def _format_of(output: Path | None) -> str:
    suffix = output.suffix.lower() if output else ""
    name = _BY_SUFFIX.get(suffix, suffix[1:] or "tsv")
    if name not in _FORMATS:
        raise InputError(f"The suffix {suffix} names no network format. Add --format, one of {', '.join(_FORMATS)}.")
    return name
