"""`litwatch backfill`."""

from pathlib import Path

import click

from monitor.cli import main, tell
from monitor.workspace import Workspace


@main.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...", type=click.Path(exists=True, path_type=Path))
@click.option(
    "--results",
    type=click.Path(file_okay=False, path_type=Path),
    required=True,
    help="A folder that every worker can write to. Name it again to resume.",
)
@click.option("--beam", "options", multiple=True, metavar="NAME=VALUE", help="A Beam pipeline option; repeat it.")
def backfill(files: tuple[Path, ...], results: Path, options: tuple[str, ...]) -> None:
    """Ingest many large files, here or on a cluster, in a way that can resume.

    \b
    litwatch backfill /shared/baseline --results /shared/results \\
        --beam runner=PortableRunner --beam job_endpoint=flink:8099
    """
    from monitor.backfill import backfill as run_backfill

    if options and not any(option.lstrip("-").startswith("runner=") for option in options):
        raise click.UsageError("With --beam, name the runner too: --beam runner=PortableRunner.")
    report = run_backfill(Workspace.open(), files, results, [f"--{option.lstrip('-')}" for option in options])
    tell(report.lines())
    if report.problems or report.processed.index_error:
        raise SystemExit(1)
