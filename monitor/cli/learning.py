"""`litwatch label`, `train`, `classify`, `models` and `rollback`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click
import msgspec

from monitor.cli import main, tell
from monitor.workspace import Workspace

if TYPE_CHECKING:
    from monitor.ledger.decisions import Label

_FILES = click.argument(
    "files", nargs=-1, required=True, metavar="FILE...", type=click.Path(exists=True, path_type=Path)
)
_RERANKED = "The daemon, or the next `litwatch update`, re-ranks the watch's papers with it."


@main.command()
@click.argument("watch")
@_FILES
@click.option("--relevant", is_flag=True, help="Records that state no decision are relevant.")
@click.option("--irrelevant", is_flag=True, help="Records that state no decision are irrelevant.")
def label(watch: str, files: tuple[Path, ...], relevant: bool, irrelevant: bool) -> None:
    """Take in past decisions, with their papers, for a watch to learn from.

    Reads PMID lists, CSV, TSV, Excel, RIS, MEDLINE, JSON Lines and NeuroMorpho.Org's Positive_N.json files.

    \b
    litwatch label flowering screened.xlsx
    litwatch label flowering --relevant pmids.txt
    """
    from monitor.learning.labels import import_labels

    if relevant and irrelevant:
        raise click.UsageError("Give --relevant or --irrelevant, and run the command again for the other files.")
    default: Label | None = "relevant" if relevant else "irrelevant" if irrelevant else None
    report = import_labels(Workspace.open(), watch, files, default)
    tell(report.lines())
    if report.problems or not (report.relevant or report.irrelevant or report.unsure or report.contradictions):
        raise SystemExit(1)


@main.command()
@click.argument("watch")
@click.option("--json", "as_json", is_flag=True, help="Print the version and its figures as JSON.")
def train(watch: str, as_json: bool) -> None:
    """Fit a new model version to a watch's decisions, and say what it costs and saves.

    \b
    litwatch train flowering
    """
    from monitor.learning.training import train_watch
    from monitor.learning.versions import version_folder

    workspace = Workspace.open()
    version = train_watch(workspace, watch)
    click.echo(msgspec.json.encode(version) if as_json else "\n".join(version.report.lines()))
    tell([f"Version {version.number} is in use. {version.note}", _RERANKED])
    tell([f"Plots: {version_folder(workspace, watch, version.number) / '*.svg'}"])


@main.command()
@click.argument("watch")
@_FILES
def classify(watch: str, files: tuple[Path, ...]) -> None:
    """Print each record's probability, band and reasons as JSON Lines. Stores nothing.

    \b
    litwatch classify flowering candidates.ris > verdicts.jsonl
    """
    from monitor.files import read_papers
    from monitor.learning import classifying
    from monitor.progress import progress_bar

    workspace = Workspace.open()
    problems: list[str] = []
    output = sys.stdout.buffer
    with progress_bar("Classifying") as bar:
        for paper, verdict in classifying.classify(workspace, watch, read_papers(workspace.settings, files, problems)):
            line = {"id": paper.id, "probability": verdict.probability} | msgspec.to_builtins(verdict)
            output.write(msgspec.json.encode(line) + b"\n")
            bar.update()
    output.flush()
    tell(problems)
    if problems:
        raise SystemExit(1)


@main.command()
@click.argument("watch")
def models(watch: str) -> None:
    """List a watch's model versions, and the misses measured in use.

    \b
    litwatch models flowering
    """
    from monitor.learning.audit import measured_misses
    from monitor.learning.versions import list_versions

    workspace = Workspace.open()
    versions = list_versions(workspace, watch)
    if not versions:
        tell([f"{watch} has no model yet. Give it decisions with `litwatch label`, then run `litwatch train`."])
        return
    click.echo("  version  trained     relevant  irrelevant  average precision  discards")
    for version in versions:
        report = version.report
        click.echo(
            f"{'*' if version.in_use else ' '} {version.number:>7}  {version.created[:10]} {report.relevant:>9,} "
            f"{report.irrelevant:>11,} {report.average_precision:>18.1%} {report.bands[-1].share:>9.1%}"
            + ("" if version.adopted or version.in_use else f"  Not adopted. {version.note}")
        )
    click.echo(f"* in use. {measured_misses(workspace, watch).line()}")


@main.command()
@click.argument("watch")
@click.option("--to", "number", type=int, metavar="VERSION", help="Any version that `litwatch models` lists.")
def rollback(watch: str, number: int | None) -> None:
    """Go back to the model version that a watch used before.

    \b
    litwatch rollback flowering
    litwatch rollback flowering --to 3
    """
    from monitor.learning.versions import roll_back, use_version

    workspace = Workspace.open()
    version = roll_back(workspace, watch) if number is None else use_version(workspace, watch, number)
    tell([f"Version {version.number} is in use.", _RERANKED])
