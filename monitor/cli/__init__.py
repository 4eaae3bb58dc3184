"""The `litwatch` command. Commands import what they need when they run, so that `--help` stays quick."""

import importlib
import pkgutil
import sqlite3
from collections.abc import Iterable
from typing import Any

import click

from monitor import shutdown
from monitor.logs import redact, start_logging
from pipelines.errors import LitwatchError
from pipelines.runtime import collect_garbage_seldom


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        collect_garbage_seldom()
        start_logging()
        try:
            with shutdown.on_signals():
                return super().invoke(ctx)
        except shutdown.Stopped:
            raise click.ClickException("Stopped. Nothing is lost: run the command again to go on.") from None
        except BrokenPipeError:  # click ends quietly
            raise
        except (LitwatchError, OSError) as error:
            raise click.ClickException(redact(str(error))) from error
        except sqlite3.OperationalError as error:
            raise click.ClickException(f"The ledger cannot be used: {error}. What it held is safe.") from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="litwatch")
def main() -> None:
    """Read the new biomedical literature for a curator or a lab.

    \b
    litwatch demo                  see it all on made-up papers, offline
    litwatch run                   crawl, analyse, mail and serve the pages
    litwatch search --pair FT CO   ask what was found

    The workspace is $LITWATCH_HOME, else your platform's data folder.
    """


def tell(lines: Iterable[str]) -> None:
    """Summaries go to standard error, so that standard output holds data alone."""
    for line in lines:
        click.echo(redact(line), err=True)


for _module in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{_module.name}")
