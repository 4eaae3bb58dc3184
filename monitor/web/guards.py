"""What a request must pass before any route sees it: its Host, its origin, the login and the size limits."""

import base64
import ipaddress
import re
import secrets
import socket
import time
from collections import deque
from contextlib import suppress
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from monitor.settings import WebSettings, secret
from monitor.web.errors import error_response
from pipelines.errors import SettingsError

MAX_UPLOAD_MB = 200
MAX_BODY_MB = 10
MAX_ADDRESS = 32_000
MAX_WRONG_PASSWORDS = 10  # from one client in a minute
WITHOUT_LOGIN = re.compile(r"/healthz\Z|/static/|/unsubscribe/")
SAFE_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


def _as_address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    with suppress(ValueError):
        return ipaddress.ip_address(host)
    return None


def is_loopback(host: str) -> bool:
    address = _as_address(host)
    return address.is_loopback if address else host.lower() == "localhost"


def _split(url: str) -> tuple[str, str]:
    """The host's name, and the name with its port. Both are empty if `url` is malformed."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return "", ""
    return parts.hostname or "", parts.netloc.lower()


class Policy:
    def __init__(self, settings: WebSettings, host: str) -> None:
        self._username, self._password = settings.username, secret("LITWATCH_WEB_PASSWORD")
        self._exposed = not is_loopback(host)
        if self._exposed and not self._password:
            raise SettingsError(
                f"litwatch will not serve on {host or 'all addresses'} without a login. "
                "Set LITWATCH_WEB_PASSWORD, or serve on 127.0.0.1."
            )
        public_name, self._public_site = _split(settings.url)
        self._names = {public_name, host.lower(), *([socket.gethostname().lower()] if self._exposed else [])}
        self._wrong_passwords: deque[tuple[float, str, int]] = deque(maxlen=10_000)

    def check(self, request: Request) -> None:
        name, site = _split(f"//{request.headers.get('host', '')}")
        # A hostile page can point a name of its own at this machine, but never a bare address.
        if not name or not (name in self._names or is_loopback(name) or (self._exposed and _as_address(name))):
            raise HTTPException(403, "litwatch is not served under this Host. If it should be, set web.public_url.")
        if self._from_another_site(request, site):
            raise HTTPException(403, "Requests from another site's page are refused.")
        if len(request.scope["path"]) + len(request.scope["query_string"]) > MAX_ADDRESS:
            raise HTTPException(414, f"The address is longer than the limit of {MAX_ADDRESS:,} characters.")
        if self._password and not WITHOUT_LOGIN.match(request.scope["path"]):
            self._check_login(request)

    def _from_another_site(self, request: Request, site: str) -> bool:
        headers, reading = request.headers, request.method == "GET"
        source = headers.get("origin") or (None if reading else headers.get("referer"))
        if source and _split(source)[1] not in (site, self._public_site):
            return True
        followed_link = reading and headers.get("sec-fetch-dest") == "document"  # as from a digest in webmail
        return headers.get("sec-fetch-site", "none") not in ("none", "same-origin") and not followed_link

    def _check_login(self, request: Request) -> None:
        client, now = request.client.host if request.client else "", time.monotonic()
        while self._wrong_passwords and self._wrong_passwords[0][0] < now - 60:
            self._wrong_passwords.popleft()
        # Behind a proxy all are one client, so a feed reader that repeats an old password counts just once.
        if len({tried for _, who, tried in self._wrong_passwords if who == client}) >= MAX_WRONG_PASSWORDS:
            message = f"The limit is {MAX_WRONG_PASSWORDS} wrong passwords a minute. Wait, then try again."
            raise HTTPException(429, message, {"Retry-After": "60"})
        scheme, _, given = request.headers.get("authorization", "").partition(" ")
        expected = base64.b64encode(f"{self._username}:{self._password}".encode())
        if scheme.lower() == "basic" and secrets.compare_digest(given.encode(), expected):
            return
        if given:
            self._wrong_passwords.append((now, client, hash(given)))
        challenge = {"WWW-Authenticate": 'Basic realm="litwatch", charset="UTF-8"'}
        raise HTTPException(401, "Log in with web.username and LITWATCH_WEB_PASSWORD.", challenge)


def _limit_body(request: Request, receive: Receive) -> Receive:
    """Refuses a declared size at once, and counts the bytes of a body that declares none."""
    upload = request.headers.get("content-type", "").startswith("multipart/") and request.url.path.startswith("/api/")
    what, megabytes = ("upload", MAX_UPLOAD_MB) if upload else ("request", MAX_BODY_MB)
    received = 0

    def check(size: int) -> None:
        if size > megabytes * 1_000_000:
            raise HTTPException(413, f"The {what} is larger than the limit of {megabytes} MB. Send it in parts.")

    async def counting() -> Message:
        nonlocal received
        message = await receive()
        received += len(message.get("body", b""))
        check(received)
        return message

    check(int(request.headers.get("content-length", 0)))
    return counting


class Guard:
    def __init__(self, app: ASGIApp, policy: Policy) -> None:
        self._app, self._policy = app, policy

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_safely(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(SAFE_HEADERS)
            await send(message)

        if scope["method"] == "HEAD":  # the server leaves the body out
            scope = {**scope, "method": "GET"}
        request, app = Request(scope), self._app
        try:
            self._policy.check(request)
            receive = _limit_body(request, receive)
        except HTTPException as refusal:
            app = error_response(request, refusal.status_code, refusal.detail, refusal.headers)
        return await app(scope, receive, send_safely)
