"""Lets API routes return the library's own msgspec types, and describes those types in OpenAPI."""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any, ClassVar

import msgspec
from fastapi import APIRouter, Depends, FastAPI, Request, Response
from fastapi.responses import HTMLResponse

from monitor.jobs import Jobs
from monitor.workspace import Workspace


async def _workspace(request: Request) -> Workspace:
    return request.app.state.workspace


async def _jobs(request: Request) -> Jobs:
    return request.app.state.jobs


TheWorkspace = Annotated[Workspace, Depends(_workspace)]
TheJobs = Annotated[Jobs, Depends(_jobs)]


class Error(msgspec.Struct):
    """Names the cause and, where there is one, the fix."""

    error: str


class Pages(APIRouter):
    def __init__(self) -> None:
        super().__init__(include_in_schema=False, default_response_class=HTMLResponse)


class Api(APIRouter):
    _components: ClassVar[dict[str, Any]] = {}

    def __init__(self, subject: str) -> None:
        super().__init__(prefix="/api", tags=[subject], generate_unique_id_function=lambda route: route.name)

    @classmethod
    def json_of(cls, kind: Any) -> dict[str, Any]:
        """OpenAPI's `content` for a msgspec type."""
        (schema,), components = msgspec.json.schema_components([kind], ref_template="#/components/schemas/{name}")
        for name, component in components.items():
            if cls._components.setdefault(name, component) != component:
                raise TypeError(f"Two different types in the API are named {name}.")
        return {"application/json": {"schema": schema}}

    def add_api_route(self, path: str, endpoint: Callable[..., Any], **options: Any) -> None:
        returned, status = inspect.signature(endpoint).return_annotation, options.get("status_code") or 200
        responses = {"4XX": {"description": "Refused", "content": self.json_of(Error)}}
        if returned is Response:
            responses[str(status)] = {"description": "A file", "content": {"*/*": {}}}
        else:
            responses[str(status)] = {"description": "Done", "content": self.json_of(returned)}
            endpoint = _encoding(endpoint, status)
        options |= {"responses": responses, "response_model": None, "response_class": Response}
        super().add_api_route(path, endpoint, **options)

    @classmethod
    def describe(cls, app: FastAPI) -> None:
        """Adds the msgspec types to the app's OpenAPI document."""
        generate = app.openapi

        def openapi() -> dict[str, Any]:
            document = generate()
            document["components"]["schemas"] |= cls._components
            return document

        app.openapi = openapi  # type: ignore[method-assign]


def _encoding(endpoint: Callable[..., Any], status: int) -> Callable[..., Response]:
    @functools.wraps(endpoint)
    def encoded(**arguments: Any) -> Response:
        return Response(msgspec.json.encode(endpoint(**arguments)), status, media_type="application/json")

    return encoded
