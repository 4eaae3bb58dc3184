"""`litwatch export`."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from monitor.cli import main
from monitor.cli.search import query_options

if TYPE_CHECKING:
    from monitor.ledger.decisions import Label
    from monitor.workspace import Workspace
    from search.exports import Format, Row
    from search.query import Query


@main.command()
@query_options
@click.option(
    "--papers",
    type=click.Choice(["accepted", "queue", "decided"]),
    help="The watch's accepted papers, its undecided queue, or all that was decided.",
)
@click.option("--decision", type=click.Choice(["relevant", "irrelevant", "unsure"]), help="Only papers so decided.")
@click.option("--tag", default="", metavar="TAG", help="Only decided papers with this tag.")
@click.option("--limit", type=click.IntRange(1), metavar="N", help="Only the first N papers.")
@click.option(
    "--format",
    "format_name",
    metavar="NAME",
    help="csv, xlsx, ris, pmids, jsonl, bioc or pubtator. Default: by the file's extension, else csv.",
)
@click.option("-o", "--output", type=click.Path(dir_okay=False, path_type=Path), help="Default: standard output.")
def export(
    query: "Query",
    papers: str | None,
    decision: "Label | None",
    tag: str,
    limit: int | None,
    format_name: str | None,
    output: Path | None,
) -> None:
    """Write the papers of a search or a watch to a file.

    \b
    litwatch export --watch flowering --papers accepted -o accepted.xlsx
    litwatch export --watch flowering --papers decided -o decisions.ris
    litwatch export --pair FT CO --format pubtator
    """
    from monitor import exporting
    from monitor.progress import progress_bar
    from monitor.workspace import Workspace

    chosen = _format(format_name, output)
    if chosen.name == "xlsx" and not output and sys.stdout.isatty():
        raise click.UsageError("An Excel workbook needs a file: add -o papers.xlsx.")
    workspace = Workspace.open()
    ids, left_out = exporting.holdable(workspace, _ids(workspace, query, papers, decision, tag)[:limit], chosen)
    written = 0

    def counted() -> Iterator["Row"]:
        nonlocal written
        with progress_bar("Exporting", len(ids)) as bar:
            for row in exporting.rows(workspace, ids, query.watch):
                yield row
                written += 1
                bar.update()

    _save(chosen.write(counted()), output)
    remark = f" Left out {left_out:,} without a PMID." if left_out else ""
    click.echo(f"Exported {written:,} paper{'s' * (written != 1)}.{remark}", err=True)


def _format(name: str | None, output: Path | None) -> "Format":
    from search.exports import FORMATS

    if name:
        chosen = FORMATS.get(name.lower())
    else:
        extension = (output.suffix if output else "").lower().lstrip(".") or "csv"
        chosen = next((each for each in FORMATS.values() if each.extension == extension), None)
    if chosen is None:
        raise click.UsageError(f"No format is known as {name or extension!r}. --format takes {', '.join(FORMATS)}.")
    return chosen


def _ids(workspace: "Workspace", query: "Query", papers: str | None, decision: "Label | None", tag: str) -> list[str]:
    from monitor import exporting
    from search.query import Query

    if decision or tag:
        if papers not in (None, "decided"):
            raise click.UsageError("--decision and --tag go with --papers decided.")
        papers = "decided"
    if query.watch:
        workspace.watch(query.watch)
    if not papers:
        return exporting.search_ids(workspace, query)
    if not query.watch:
        raise click.UsageError(f"Say whose papers: --watch {' or '.join(workspace.settings.watches) or 'NAME'}.")
    ids = exporting.watch_ids(workspace, query.watch, papers, query.bands, decision, tag)
    if query == Query(watch=query.watch, bands=query.bands if papers == "queue" else []):
        return ids
    query.include_discarded = True  # the watch's list says which papers count
    listed = set(ids)
    return [key for key in exporting.search_ids(workspace, query) if key in listed]


def _save(chunks: Iterator[bytes], output: Path | None) -> None:
    """A failed export leaves an earlier file of that name as it was."""
    if output is None:
        sys.stdout.buffer.writelines(chunks)
        return
    is_stream = output.exists() and not output.is_file()
    draft = output if is_stream else output.with_name(f".{output.name}.part")
    try:
        with draft.open("wb") as file:
            file.writelines(chunks)
        if not is_stream:
            draft.replace(output)
    except OSError as error:
        raise click.FileError(str(output), error.strerror) from error
    finally:
        if not is_stream:
            draft.unlink(missing_ok=True)
