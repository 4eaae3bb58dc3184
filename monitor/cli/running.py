"""Commands that bring papers in."""

from datetime import datetime
from pathlib import Path

import click

from monitor.cli import main, tell
from monitor.logs import start_logging
from monitor.settings.file import write_starter
from monitor.workspace import Workspace

port_option = click.option("--port", type=click.IntRange(1, 65535), help="Port of the pages, instead of web.port.")


@main.command()
def init() -> None:
    """Write a commented litwatch.toml with four starter watches.

    \b
    LITWATCH_HOME=~/my-lab litwatch init
    """
    file = Workspace.open().settings_file
    tell([f"Wrote {file}. Edit it, or just `litwatch run`." if write_starter(file) else f"Kept the existing {file}."])


@main.command()
@port_option
@click.option("--host", help="Address to listen on, instead of web.host. Any but loopback needs a password.")
def run(port: int | None, host: str | None) -> None:
    """Catch up, then crawl on schedule, mail and serve the pages.

    \b
    litwatch run --port 8080
    """
    from monitor.daemon import run_daemon

    start_logging(timestamps=True)
    workspace = Workspace.open()
    if write_starter(workspace.settings_file):
        tell([f"Wrote {workspace.settings_file} with four starter watches."])
    workspace.web_options = {"port": port, "host": host}
    run_daemon(workspace)


@main.command()
@click.option("--since", type=click.DateTime(["%Y-%m-%d", "%Y/%m/%d"]), metavar="YYYY-MM-DD", help="Go back this far.")
def update(since: datetime | None) -> None:
    """Crawl, analyse and mail once. Fails unless every watch's papers were fetched.

    \b
    litwatch update --since 2026-12-01
    """
    from monitor import clock
    from monitor.learning.schedule import retrain_if_due
    from monitor.processing import process
    from monitor.update import send_mail
    from monitor.update import update as run_update

    workspace = Workspace.open()
    report = run_update(workspace, since.date() if since else None)
    tell(report.lines())
    retrain_if_due(workspace)
    if not report.processed.index_error and (again := process(workspace).analysed):
        tell([f"Analysed {again:,} earlier papers with the current models and lexicons."])
        send_mail(workspace, clock.now())  # new-fact alerts have waited for this
    if not report.ok:
        raise SystemExit(1)


@main.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...", type=click.Path(exists=True, path_type=Path))
@click.option("--watch", help="Give every record to this watch, whatever its keywords.")
def ingest(files: tuple[Path, ...], watch: str | None) -> None:
    """Analyse and index files and folders. Sends no mail.

    \b
    litwatch ingest pubmed26n1335.xml.gz zotero.ris pdfs/
    """
    from monitor.intake import ingest as ingest_files

    report = ingest_files(Workspace.open(), files, watch)
    tell(report.lines())
    if report.problems or report.processed.index_error:
        raise SystemExit(1)


@main.command()
@click.option("--serve", is_flag=True, help="Afterwards, serve the demo's pages until Ctrl-C.")
@port_option
@click.option("--folder", type=click.Path(file_okay=False, path_type=Path), help="Where to make its workspace.")
def demo(serve: bool, port: int | None, folder: Path | None) -> None:
    """Show the whole product on made-up papers, offline, in a workspace of its own.

    \b
    litwatch demo --serve
    """
    from monitor.demo import fresh_workspace, tour

    workspace = fresh_workspace(folder)
    workspace.web_options = {"port": port}
    for line in tour(workspace):
        click.echo(line)
    if serve:
        from monitor.daemon import run_daemon

        run_daemon(workspace)
    tell(["`litwatch demo --serve` shows the same in your browser."])
