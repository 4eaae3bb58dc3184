"""Commands that report on a workspace and look after it."""

from pathlib import Path

import click
import msgspec

from monitor.cli import main, tell
from monitor.workspace import Workspace, default_home

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")


@main.command()
@json_option
def status(as_json: bool) -> None:
    """Show papers, index, crawl, mail and each watch.

    \b
    litwatch status --json
    """
    from monitor.status import status as read_status

    found = read_status(Workspace.open())
    click.echo(msgspec.json.encode(found) if as_json else "\n".join(found.lines()))


@main.command()
@click.argument("paper")
@json_option
def why(paper: str, as_json: bool) -> None:
    """Tell what became of a PAPER (PMID, PMCID or DOI), or why it never came.

    \b
    litwatch why 34082697
    """
    from monitor.why import why as tell_story

    story = tell_story(Workspace.open(), paper)
    click.echo(msgspec.json.encode(story) if as_json else "\n".join(story.lines()))


@main.command()
@click.option("--retry-failed", is_flag=True, help="Also give failed papers another try.")
def reindex(retry_failed: bool) -> None:
    """Rebuild the index from the ledger, after analysing again what older models read.

    Searches go on in the old index until the new one is whole.

    \b
    litwatch reindex
    """
    from monitor.indexing import reindex as rebuild
    from monitor.processing import processor

    workspace = Workspace.open()
    if retry_failed:
        workspace.ledger.queue_failed()
    with processor(workspace, indexing=False) as running:
        tell(running.finish().lines())
        tell([f"Indexed {rebuild(workspace):,} papers."])


@main.command()
@click.argument("target", metavar="[FILE]", type=click.Path(), default=".")
def backup(target: str) -> None:
    """Save settings, ledger, models and lexicons in one FILE. Safe while the daemon runs.

    \b
    litwatch backup /backups/litwatch.zip
    """
    from monitor import clock
    from monitor.backup import back_up

    file = Path(target)
    if file.is_dir() or target.endswith("/"):
        file /= f"litwatch-{clock.now():%Y-%m-%d-%H%M%S}.zip"
    file.parent.mkdir(parents=True, exist_ok=True)
    back_up(Workspace.open(), file)
    click.echo(file)


@main.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--replace", is_flag=True, help="Move what the workspace holds now into a folder, and restore over it.")
def restore(file: Path, replace: bool) -> None:
    """Bring a workspace back from a backup FILE, and rebuild its index.

    \b
    litwatch restore /backups/litwatch.zip
    """
    from monitor.backup import restore as restore_backup
    from monitor.indexing import reindex as rebuild
    from pipelines.errors import ServiceError

    if aside := restore_backup(file, default_home(), replace=replace):
        tell([f"What was there before is in {aside}."])
    try:
        tell([f"Restored, and indexed {rebuild(Workspace.open()):,} papers."])
    except ServiceError as error:
        tell([f"Restored, but not indexed: {error} Run `litwatch reindex` when it is back."])
