"""Renders a letter, as text and as HTML, from a pair of templates."""

import re
import textwrap
import uuid
from functools import cache
from typing import TYPE_CHECKING, Any

from monitor.alerts.recipients import token_of
from monitor.mail.outbox import Letter
from monitor.workspace import Workspace

if TYPE_CHECKING:
    from jinja2 import Environment

LINE_WIDTH = 76
MOST_CLAIMS = 5  # sentences with new facts for one paper; a full text can have dozens


def write_letter(workspace: Workspace, recipient: str, subject: str, template: str, **context: Any) -> Letter:
    site = workspace.settings.web.url
    unsubscribe_url = f"{site}/unsubscribe/{token_of(workspace.ledger.db, recipient)}"
    context |= {"site": site, "recipient": recipient, "subject": subject, "unsubscribe_url": unsubscribe_url}
    text, html = (_templates().get_template(f"{template}.{kind}").render(context) for kind in ("txt", "html"))
    domain = re.search(r"@([A-Za-z0-9.-]+)>?\s*$", workspace.settings.mail.sender)
    message_id = f"<{uuid.uuid4().hex}@{domain[1] if domain else 'localhost'}>"
    return Letter(message_id, f"[litwatch] {subject}", text, html, unsubscribe_url)


def _wrap(text: str, indent: str = "", first: str | None = None) -> str:
    return textwrap.fill(
        " ".join(text.split()),
        LINE_WIDTH,
        initial_indent=indent if first is None else first,
        subsequent_indent=indent,
        break_long_words=False,
        break_on_hyphens=False,
    )


@cache
def _templates() -> "Environment":
    from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

    environment = Environment(
        loader=PackageLoader("monitor.mail"),
        autoescape=select_autoescape(),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["wrap"] = _wrap
    environment.globals["most_claims"] = MOST_CLAIMS
    return environment
