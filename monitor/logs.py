"""Plain logs on standard error, with no secret in them."""

import logging
from urllib.parse import quote

import click

from monitor.settings import SECRETS, secret


def redact(text: str) -> str:
    for value in filter(None, map(secret, SECRETS)):
        text = text.replace(value, "***").replace(quote(value, safe=""), "***")
    return text


class _Handler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        click.echo(redact(self.format(record)), err=True)


_handler = _Handler()


def start_logging(*, timestamps: bool = False) -> None:
    layout = "%(asctime)s %(levelname)s %(message)s" if timestamps else "%(message)s"
    _handler.setFormatter(logging.Formatter(layout, "%Y-%m-%d %H:%M:%S"))
    logging.getLogger().addHandler(_handler)
    logging.getLogger("monitor").setLevel(logging.INFO)
    for library in ("apscheduler", "elastic_transport"):  # their failures reach users as errors of our own
        logging.getLogger(library).setLevel(logging.ERROR)
