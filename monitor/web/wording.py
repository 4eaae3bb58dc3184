"""How the pages put values into words."""

import re
from datetime import datetime

from markupsafe import Markup, escape

from monitor.clock import now
from pipelines.document import Document
from pipelines.paper import Paper
from search.evidence import Evidence, Hit
from search.facts import Fact, Statement, node_of

FLAG_NAMES = {"retracted": "Retracted", "concern": "Expression of concern"}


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


def short_species(name: str) -> str:
    return re.sub(r"^([A-Z])[a-z]+ (?=[a-z]+$)", r"\1. ", name)


def worth_quoting(hit: Hit) -> list[Evidence]:
    """For a pair, what ties it best. A title is marked where it stands, so it is repeated only for what it states."""
    if hit.match in ("stated", "doubted"):
        return [each for each in hit.evidence if each.statements] or hit.evidence
    if hit.match == "sentence":
        return hit.evidence[:1]
    return [each for each in hit.evidence if each.section != "title" or each.statements or each.topic_score is not None]


def worth_showing(found: list[Statement]) -> list[Statement]:
    """The first statement of each fact, unless another in its sentence says the same and more."""
    held = {(said.fact, said.stance, said.start) for said in found}
    shown: dict[Fact, Statement] = {}
    for said in found:
        if all((form, said.stance, said.start) not in held for form in said.fact.fuller_forms(physical=said.physical)):
            shown.setdefault(said.fact, said)
    return list(shown.values())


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
