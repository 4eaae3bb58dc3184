"""One way to ask an outside service: paced, retried, and given up on once it is plainly dead."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime
from email.utils import parsedate_to_datetime
from functools import cache
from typing import TypeVar

import httpx

from monitor import shutdown
from pipelines.errors import ServiceError

T = TypeVar("T")

_certificates = cache(httpx.create_ssl_context)

MAX_REPLY_BYTES = 256 * 2**20
_NO_CONNECTION = httpx.ConnectError | httpx.ConnectTimeout | httpx.ProxyError | httpx.UnsupportedProtocol


class BadReplyError(Exception):
    """A reply that cannot be used, though the next one may be fine."""


class UnusableError(ServiceError):
    """The service is there, but every reply to this request was bad."""


@dataclass(frozen=True)
class Clock:
    seconds: Callable[[], float] = time.monotonic
    sleep: Callable[[float], object] = shutdown.stopping.wait


@dataclass(frozen=True)
class Patience:
    attempts: int
    silences: int  # attempts that may end with no connection or a timeout
    first_pause: float  # seconds, doubled after each attempt
    longest_pause: float  # a service that asks for a longer one is left alone for this run
    connect: float
    read: float


ESSENTIAL = Patience(attempts=5, silences=2, first_pause=0.5, longest_pause=120, connect=5, read=30)
EXTRA = Patience(attempts=3, silences=1, first_pause=0.2, longest_pause=3, connect=2, read=10)
PROBE = Patience(attempts=1, silences=1, first_pause=0, longest_pause=3, connect=1, read=5)  # of what just failed


class RateLimiter:
    """Lets at most `per_second` requests reach a service in any one second, however long each is on its way."""

    def __init__(self, per_second: float, clock: Clock) -> None:
        burst = max(1, int(per_second))
        self._period = 1.05 * burst / per_second
        self.answered: deque[float] = deque(maxlen=burst)  # when the latest requests were
        self._clock = clock
        self._lock = threading.Lock()

    @contextmanager
    def turn(self) -> Iterator[None]:
        with self._lock:
            if len(self.answered) == self.answered.maxlen:
                waited = self._clock.seconds() - self.answered[0]  # below zero if the machine has restarted since
                self._clock.sleep(max(0, self._period - abs(waited)))
            try:
                yield
            finally:
                self.answered.append(self._clock.seconds())


class Service:
    """A service as seen during one run: what fails is remembered, so that the next request does not wait as long."""

    def __init__(
        self, name: str, base_url: str, client: httpx.Client, clock: Clock, limiter: RateLimiter | None = None
    ) -> None:
        self.today: date | None = None  # by the service's own clock
        self._name = name
        self._base_url = base_url
        self._client = client
        self._clock = clock
        self._limiter = limiter
        self._failures = 0
        self._given_up = ""

    def ask(
        self,
        path: str,
        read: Callable[[httpx.Response], T],
        patience: Patience,
        *,
        params: Mapping[str, str] | None = None,
        form: Mapping[str, str] | None = None,
    ) -> T:
        """Return what `read` makes of the first good reply. A form is sent by POST."""
        if self._given_up:
            raise ServiceError(self._given_up)
        timeout = httpx.Timeout(patience.read, connect=patience.connect)
        request = self._client.build_request(
            "POST" if form else "GET", self._base_url + path, params=params, data=form, timeout=timeout
        )
        attempts = max(1, patience.attempts // 2, patience.attempts - 2 * self._failures)
        silences = int(self._failures > 0)
        for attempt in range(1, attempts + 1):
            pause = patience.first_pause * 2 ** (attempt - 1)
            try:
                result = self._attempt(request, read)
            except (httpx.RequestError, BadReplyError, httpx.HTTPStatusError) as error:
                fault: Exception = error
            else:
                self._failures = 0
                return result
            if isinstance(fault, httpx.HTTPStatusError):
                pause = max(pause, _retry_after(fault.response))
            if pause > patience.longest_pause:
                self._given_up = f"{self._name} asks not to be called for {pause:.0f} seconds."
                break
            silent = isinstance(fault, _NO_CONNECTION | httpx.TimeoutException)
            silences += silent
            if attempt == attempts or (silent and silences >= patience.silences):
                break
            self._clock.sleep(pause)
        self._failures += 1
        raise self._failure(request.url, fault) from fault

    def _attempt(self, request: httpx.Request, read: Callable[[httpx.Response], T]) -> T:
        with self._limiter.turn() if self._limiter else nullcontext():
            shutdown.check()
            response = self._client.send(request, stream=True)
        try:
            if sent := _moment(response.headers.get("Date", "")):
                self.today = sent.date()
            if response.status_code in (408, 429) or response.is_server_error:
                response.raise_for_status()
            return read(response)
        finally:
            response.close()

    def _failure(self, url: httpx.URL, fault: Exception) -> ServiceError:
        host = url.netloc.decode()
        if isinstance(fault, _NO_CONNECTION):
            self._given_up = f"{self._name} cannot be reached at {host} ({fault}). Check the network and the address."
        elif isinstance(fault, httpx.TimeoutException) and self._failures > 1:  # one alone may be the query's fault
            self._given_up = f"{self._name} at {host} does not answer."
        if self._given_up:
            return ServiceError(self._given_up)
        if isinstance(fault, httpx.HTTPStatusError):
            return UnusableError(f"{self._name} at {host} keeps answering {status_of(fault.response)}.")
        kind = UnusableError if isinstance(fault, BadReplyError) else ServiceError
        return kind(f"{self._name} at {host} gave no usable reply ({str(fault).rstrip('.')}).")


def new_client() -> httpx.Client:
    return httpx.Client(verify=_certificates(), follow_redirects=True, headers={"User-Agent": "litwatch"})


def status_of(response: httpx.Response) -> str:
    return f"{response.status_code} {response.reason_phrase}"


def require_success(response: httpx.Response) -> None:
    if not response.is_success:
        url = response.url
        raise ServiceError(f"{url.netloc.decode()}{url.path} answered {status_of(response)}. Check the address.")


def body_of(response: httpx.Response) -> bytes:
    body = bytearray()
    for chunk in response.iter_bytes():
        body += chunk
        if len(body) > MAX_REPLY_BYTES:
            raise ServiceError(f"{response.url.host} sent a reply past the limit of {MAX_REPLY_BYTES >> 20} MB.")
    return bytes(body)


def _retry_after(response: httpx.Response) -> float:
    stated = response.headers.get("Retry-After", "")
    with suppress(ValueError):
        return float(stated)
    if until := _moment(stated):
        return (until - (_moment(response.headers.get("Date", "")) or datetime.now(UTC))).total_seconds()
    return 1 if response.status_code == 429 else 0


def _moment(header: str) -> datetime | None:
    try:
        return parsedate_to_datetime(header).replace(tzinfo=UTC)  # HTTP knows no other zone
    except ValueError:
        return None
