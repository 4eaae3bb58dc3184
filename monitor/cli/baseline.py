import click

from monitor.cli import main


@main.command()
@click.option("--last", type=click.IntRange(1), metavar="N", help="Only the newest N baseline files, of 30,000 papers.")
@click.option("--keep-all", is_flag=True, help="Also keep the papers that no watch takes, to be found by their words.")
def baseline(last: int | None, keep_all: bool) -> None:
    """Fill in the past from PubMed's baseline and update files.

    Watches take papers by their keywords and organisms. No mail is sent. All files together are over 50 GB to
    download, one at a time; stop whenever you like, and the same command goes on from there.

    \b
    litwatch baseline --last 50
    """
    from monitor.crawl.baseline import load_baseline
    from monitor.sources import Services
    from monitor.workspace import Workspace

    workspace = Workspace.open()
    with Services(workspace.settings) as services:
        for loaded in load_baseline(workspace, services, last=last, keep_all=keep_all):
            summary = " ".join([loaded.stored.line(), *loaded.processed.lines()])
            click.echo(f"{loaded.file.name} ({loaded.files_left:,} to go): {summary}", err=True)
    click.echo("All files are loaded.", err=True)
