"""`litwatch annotate`."""

import sys
from pathlib import Path

import click
import msgspec

from monitor.cli import main, tell
from monitor.workspace import Workspace, default_home


@main.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...", type=click.Path(exists=True, path_type=Path))
@click.option("--given-entities", is_flag=True, help="Keep the input's mentions and sentences; predict the rest.")
@click.option("--workers", type=click.IntRange(1), help="Processes to use. One per core by default.")
def annotate(files: tuple[Path, ...], given_entities: bool, workers: int | None) -> None:
    """Print entities, relations and topic scores as JSON Lines, one document a line.

    Needs no workspace, but uses the lexicons and topics of one that exists.

    \b
    litwatch annotate abstracts.jsonl > annotated.jsonl
    """
    from monitor.annotation import annotate as annotate_papers
    from monitor.files import read_papers
    from monitor.planning import find_models
    from monitor.progress import progress_bar

    workspace = Workspace(default_home())
    problems: list[str] = []
    output = sys.stdout.buffer
    papers = read_papers(workspace.settings, files, problems)
    with progress_bar("Annotating") as bar:
        for job in annotate_papers(papers, find_models(workspace), given=given_entities, workers=workers):
            if job.document:
                output.write(msgspec.json.encode(job.document) + b"\n")
            else:
                problems.append(f"{job.paper.id} failed at {job.error}")
            bar.update()
    output.flush()
    tell(problems)
    if problems:
        raise SystemExit(1)
