"""The `litwatch` command. Commands import what they need when they run, so that `--help` stays quick."""

import importlib
import pkgutil
from typing import Any

import click

from pipelines.errors import LitwatchError


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except LitwatchError as error:
            raise click.ClickException(str(error)) from error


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


for _module in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{_module.name}")
