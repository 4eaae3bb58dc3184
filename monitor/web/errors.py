"""Every failure becomes a message that names its cause: JSON under /api, a page elsewhere."""

import logging
import sqlite3
from collections.abc import Mapping

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from monitor.logs import redact
from monitor.web.rendering import render
from pipelines.errors import InputError, LitwatchError, NotFoundError, ServiceError

log = logging.getLogger(__name__)

_STATUS = {InputError: 422, NotFoundError: 404, ServiceError: 503, LitwatchError: 409}


def status_of(error: LitwatchError) -> int:
    return next(status for kind, status in _STATUS.items() if isinstance(error, kind))


def error_response(request: Request, status: int, message: str, headers: Mapping[str, str] | None = None) -> Response:
    message = redact(message).encode(errors="replace").decode()  # it may quote half a surrogate pair
    if request.scope["path"].startswith("/api/"):
        return JSONResponse({"error": message}, status, headers)
    response = render(request, "error", status=status, message=message)
    response.headers.update(headers or {})
    return response


def handle_errors(app: FastAPI) -> None:
    @app.exception_handler(LitwatchError)
    async def known(request: Request, error: LitwatchError) -> Response:
        return error_response(request, status_of(error), str(error))

    @app.exception_handler(RequestValidationError)
    async def invalid(request: Request, error: RequestValidationError) -> Response:
        mistakes = [f"{'.'.join(map(str, each['loc'][1:] or each['loc']))}: {each['msg']}." for each in error.errors()]
        return error_response(request, 422, " ".join(mistakes[:5]))

    @app.exception_handler(HTTPException)
    async def refused(request: Request, error: HTTPException) -> Response:
        message = "There is nothing at this address." if error.status_code == 404 else error.detail
        return error_response(request, error.status_code, message, error.headers)

    @app.exception_handler(OSError)
    @app.exception_handler(sqlite3.OperationalError)
    async def storage(request: Request, error: Exception) -> Response:
        log.error("A request failed", exc_info=error)
        return error_response(request, 503, f"The workspace cannot be used: {error}. Is its disk full?")

    @app.exception_handler(Exception)
    async def unexpected(request: Request, error: Exception) -> Response:
        return error_response(request, 500, f"Unexpected {type(error).__name__}. The details are in litwatch's log.")
