"""The template environment. Everything that a template prints is escaped."""

from typing import Any

from fastapi import Request
from fastapi.responses import HTMLResponse
from jinja2 import Environment, PackageLoader, StrictUndefined

from monitor.review import headline
from monitor.web import links, wording
from pipelines.lexicons.entry import ENTITY_TYPES
from search.evidence import in_paragraph, pieces
from search.exports import FORMATS
from search.facts import node_of
from search.query import DEEPEST_HIT, RELATION_TYPES, SECTIONS

_templates = Environment(
    loader=PackageLoader("monitor.web"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.globals |= {
    "links": links,
    "in_paragraph": in_paragraph,
    "pieces": pieces,
    "worth_quoting": wording.worth_quoting,
    "worth_showing": wording.worth_showing,
    "quotation": wording.quotation,
    "node_of": node_of,
    "EXPORT_FORMATS": {name: each.label for name, each in FORMATS.items()},
    "DEEPEST_HIT": DEEPEST_HIT,
    "ENTITY_TYPES": ENTITY_TYPES,
    "FLAG_NAMES": wording.FLAG_NAMES,
    "RELATION_TYPES": RELATION_TYPES,
    "SECTIONS": SECTIONS,
}
_templates.filters |= {
    "authors": wording.authors,
    "counted": wording.counted,
    "headline": headline,
    "percent": wording.percent,
    "short_species": wording.short_species,
    "spoken": wording.spoken,
    "when": wording.when,
    "with_code": wording.with_code,
    "number": "{:,}".format,
}


def render(request: Request, template: str, /, status: int = 200, **values: Any) -> HTMLResponse:
    followed = request.query_params.getlist("job") if status == 200 else []
    jobs = [job for job in reversed(request.app.state.jobs.recent()) if job.id in followed]
    page = _templates.get_template(f"{template}.html").render(request=request, status=status, followed=jobs, **values)
    return HTMLResponse(page.encode(errors="replace"), status)
