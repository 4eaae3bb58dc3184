"""How the pages put values into words."""

import re
from datetime import datetime

from markupsafe import Markup, escape

from monitor.clock import now
from pipelines.document import Document
from pipelines.paper import Paper
from pipelines.relations.types import RELATION_TYPES
from search.evidence import Evidence
from search.facts import Fact, node_of

_SIGNED = {"+": "activates", "-": "represses"}


def verb(fact: Fact) -> str:
    kind = RELATION_TYPES[fact.type]
    if kind.directed and not fact.directed:
        return "is connected with"
    return _SIGNED[fact.sign] if fact.sign and kind.signed else kind.verb


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def percent(share: float | None) -> str:
    """Never rounds to "none" or "all" what is not."""
    if share is None:
        return "–"
    if 0 < share < 0.001:
        return "<0.1%"
    if 0.999 < share < 1:
        return ">99.9%"
    return f"{share:.1%}" if 0 < share < 0.1 or 0.99 < share < 1 else f"{share:.0%}"


def spoken(name: str) -> str:
    return name.replace("_", " ").capitalize()


def with_code(message: str) -> Markup:
    """Messages are shared with the command line, where `backticks` mark a command or a setting."""
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(message))))


def when(moment: str | datetime | None) -> str:
    if not moment:
        return "never"
    local = (datetime.fromisoformat(moment) if isinstance(moment, str) else moment).astimezone()
    days = (local.date() - now().astimezone().date()).days
    day = {-1: "yesterday", 0: "today", 1: "tomorrow"}.get(days, f"{local.day} {local:%b %Y}")
    return f"{day}, {local:%H:%M}"


def authors(paper: Paper) -> str:
    names = [author.partition(",")[0] for author in paper.authors]
    return f"{names[0]} et al." if len(names) > 2 else " and ".join(names)


def quotation(paper: Paper, document: Document | None, evidence: Evidence) -> str:
    """Three cells for a curation sheet: the paper, the identifiers of what was searched for, and the sentence."""
    named = (
        [each for each in document.entities if each.ids and evidence.start <= each.start < evidence.end]
        if document
        else []
    )
    marks = [(evidence.start + start, evidence.start + end) for start, end in evidence.marks]
    marked = [each for each in named if any(start < each.end and each.start < end for start, end in marks)]
    identifiers = dict.fromkeys(
        f"{each.ids[0]} ({node_of(document, each).name})" for each in marked or named if document
    )
    cells = f"PMID:{paper.pmid}" if paper.pmid else f"ID:{paper.id}", "; ".join(identifiers), f"“{evidence.text}”"
    return "\t".join(" ".join(cell.split()) for cell in cells)
