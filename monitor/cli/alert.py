"""`litwatch alert`: saved searches, and who is mailed how often."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from monitor.cli import main
from monitor.cli.search import query_options

if TYPE_CHECKING:
    from search.query import Query

_ALERT = click.option("--alert", "alert_name", metavar="NAME", help="This alert.")
_WATCH = click.option("--watch", metavar="NAME", help="This watch, which lists the address in `notify`.")


@main.group()
def alert() -> None:
    """Save searches as alerts, and choose who is mailed how often.

    \b
    litwatch alert add "FT and CO" --pair FT CO --notify me@example.org
    litwatch alert frequency me@example.org weekly
    """


@alert.command()
@click.argument("name")
@query_options
@click.option("--notify", multiple=True, metavar="ADDRESS", help="Who is mailed. Repeatable.")
@click.option("--new-facts", is_flag=True, help="Only relations that no earlier paper in the workspace states.")
@click.option(
    "--reference",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Relations that the lab knows (TSV, CSV, SIF or SBML). Implies --new-facts.",
)
def add(name: str, query: "Query", notify: tuple[str, ...], new_facts: bool, reference: Path | None) -> None:
    """Put a search to every paper that is crawled from now on.

    \b
    litwatch alert add cold "vernali* OR cold" --notify me@example.org
    litwatch alert add "new on FLC" --entity FLC --new-facts --reference known.tsv
    """
    from monitor.alerts.saved import create_alert
    from monitor.web.links import feed_path
    from monitor.workspace import Workspace

    workspace = Workspace.open()
    saved = create_alert(
        workspace,
        name,
        query,
        kind="facts" if new_facts or reference else "search",
        recipients=notify,
        reference=reference,
    )
    click.echo(f"Saved {saved.name!r}: {saved.describe()}.", err=True)
    click.echo(f"Mail: {', '.join(saved.recipients) or 'nobody yet; see `litwatch alert subscribe`'}", err=True)
    click.echo(f"Feed: {workspace.settings.web.url}{feed_path('alert', saved.id)}", err=True)


@alert.command("list")
def list_() -> None:
    """Show the alerts, and what each recipient gets.

    \b
    litwatch alert list
    """
    from monitor.alerts.recipients import list_recipients
    from monitor.alerts.saved import list_alerts
    from monitor.web.wording import counted
    from monitor.workspace import Workspace

    workspace = Workspace.open()
    alerts = list_alerts(workspace)
    if not alerts:
        click.echo("There are no alerts. `litwatch alert add` saves one.", err=True)
    for saved in alerts:
        click.echo(f"{saved.name}: {saved.describe()} ({counted(saved.hits, 'paper')} so far)")
    for recipient in list_recipients(workspace):
        sources = [f"watch {name}" + ("" if wanted else " (off)") for name, wanted in recipient.watches.items()]
        sources += [f"alert {name}" for name in recipient.alerts.values()]
        click.echo(f"{recipient.address}, {recipient.frequency}: {', '.join(sources) or 'nothing'}")


@alert.command()
@click.argument("name")
def remove(name: str) -> None:
    """Delete an alert, with its feed and subscriptions.

    \b
    litwatch alert remove cold
    """
    from monitor.alerts.saved import alert_named, delete_alert
    from monitor.workspace import Workspace

    workspace = Workspace.open()
    delete_alert(workspace, alert_named(workspace, name).id)
    click.echo(f"Deleted {name!r}.", err=True)


@alert.command()
@click.argument("address")
@_ALERT
@_WATCH
def subscribe(address: str, alert_name: str | None, watch: str | None) -> None:
    """Mail an alert to an address, or turn a watch's mail on again.

    \b
    litwatch alert subscribe me@example.org --alert cold
    """
    if not alert_name and not watch:
        raise click.UsageError("Give --alert NAME or --watch NAME.")
    _set_subscription(address, alert_name, watch, wanted=True)


@alert.command()
@click.argument("address")
@_ALERT
@_WATCH
def unsubscribe(address: str, alert_name: str | None, watch: str | None) -> None:
    """Stop the mail of one alert or watch or, given neither, all mail to an address.

    \b
    litwatch alert unsubscribe me@example.org --watch flowering
    """
    _set_subscription(address, alert_name, watch, wanted=False)


def _set_subscription(address: str, alert_name: str | None, watch: str | None, *, wanted: bool) -> None:
    from monitor.alerts import recipients, saved
    from monitor.workspace import Workspace

    workspace = Workspace.open()
    alert_id = None if alert_name is None else saved.alert_named(workspace, alert_name).id
    (recipients.subscribe if wanted else recipients.unsubscribe)(workspace, address, alert=alert_id, watch=watch)
    click.echo(f"{address} is {'subscribed' if wanted else 'unsubscribed'}.", err=True)


@alert.command()
@click.argument("address")
@click.argument("frequency")
def frequency(address: str, frequency: str) -> None:
    """Choose how often an address gets its digest: immediate, daily, weekly or never.

    \b
    litwatch alert frequency me@example.org weekly
    """
    from monitor.alerts.recipients import set_frequency
    from monitor.workspace import Workspace

    set_frequency(Workspace.open(), address, frequency.lower())
    click.echo(f"{address} now gets mail: {frequency.lower()}.", err=True)
