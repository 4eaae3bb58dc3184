"""The addresses of the pages. Mail and feeds use them too, so this imports nothing of the server."""

from typing import Any, Literal
from urllib.parse import quote, urlencode

from search.query import Query

# Query's fields whose parameter has another name
PARAMETERS = {"words": "q", "entities": "entity", "bands": "band", "sections": "section"}


def with_parameters(path: str, **parameters: Any) -> str:
    given = {name: value for name, value in parameters.items() if value}
    return f"{path}?{urlencode(given, doseq=True)}" if given else path


def query_parameters(query: Query) -> dict[str, Any]:
    """Those that differ from the defaults, less the place in the list of hits."""
    default = Query()
    parameters = {
        PARAMETERS.get(field, field): getattr(query, field)
        for field in query.__struct_fields__
        if field not in ("limit", "offset") and getattr(query, field) != getattr(default, field)
    }
    if pair := parameters.pop("pair", None):
        parameters["a"], parameters["b"] = pair
    return parameters


def search_path(query: Query, path: str = "/search", **changes: Any) -> str:
    return with_parameters(path, **query_parameters(query) | changes)


def paper_path(paper_id: str, watch: str | None = None) -> str:
    return with_parameters(f"/papers/{quote(paper_id, safe='')}", watch=watch)


def watch_path(name: str, page: str = "", **parameters: Any) -> str:
    return with_parameters(f"/watches/{quote(name, safe='')}/{page}".rstrip("/"), **parameters)


def entity_path(key: str) -> str:
    return with_parameters("/entity", name=key)


def pair_path(a: str, b: str) -> str:
    return with_parameters("/pair", a=a, b=b)


def feed_path(kind: Literal["watch", "alert"], name: str | int) -> str:
    return f"/feeds/{kind}/{quote(str(name), safe='')}.atom"
