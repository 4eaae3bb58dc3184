"""The HTTP server: routes, outages, faults and a log of requests."""

import contextlib
import random
import threading
import time
from collections import defaultdict, deque
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import format_datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from tests.standin import services
from tests.standin.faults import FAULTS, Reply
from tests.standin.world import World

_ROUTES = {
    "/entrez/eutils/esearch.fcgi": "esearch",
    "/entrez/eutils/efetch.fcgi": "efetch",
    "/bucket/": "bucket",
    "/europepmc/search": "europepmc",
    "/": "bulk",
}


@dataclass
class Request:
    service: str
    method: str
    path: str
    params: dict[str, str]
    at: float


class StandIn(World):
    """Services are named esearch and efetch (together: eutils), bucket, europepmc and bulk."""

    def __init__(self, seed=0):
        super().__init__()
        self.down = set()  # services that hang up on everyone
        self.withheld = set()  # ids that esearch lists and efetch leaves out
        self.poisoned = set()  # ids that make efetch fail
        self.europepmc_page = 1000
        self.fault_rate = 0.0
        self.faults_served = 0
        self.requests = []
        self._planned = defaultdict(deque)
        self._random = random.Random(seed)
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.standin = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self._server.shutdown()
        self._server.server_close()

    def settings_toml(self, *, follow=False):
        return (
            f'[pubmed]\nbase_url = "{self.url}/entrez/eutils/"\nrequests_per_second = 1000\n'
            f'[pmc]\nbucket_url = "{self.url}/bucket/"\n'
            f'[europepmc]\nbase_url = "{self.url}/europepmc/"\n'
            f'[bulk]\nbase_url = "{self.url}/pubmed/"\nfollow = {str(follow).lower()}\n'
        )

    def fail(self, service, fault, times=1):
        """Spoil the service's next replies: by the name of a fault, with a given `Reply`, or (None) not at all."""
        self._planned[service].extend([fault] * times)

    def recover(self):
        self.down, self.fault_rate = set(), 0.0
        self._planned.clear()

    def asked(self, service):
        return [request.params for request in self.requests if request.service == service]

    def answer(self, method, path, params):
        service = next(name for prefix, name in _ROUTES.items() if path.startswith(prefix))
        self.requests.append(Request(service, method, path, params, time.monotonic()))
        if service in self.down or ("eutils" in self.down and service in ("esearch", "efetch")):
            return None
        reply = Reply(self.files[path]) if path in self.files else getattr(services, service)(self, path, params)
        fault = None
        if self._planned[service]:
            fault = self._planned[service].popleft()
        elif self._random.random() < self.fault_rate:
            fault = self._random.choice(list(FAULTS))
        if fault is None:
            return reply
        self.faults_served += 1
        return fault if isinstance(fault, Reply) else FAULTS[fault](reply, params)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        address = urlsplit(self.path)
        form = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        reply = self.server.standin.answer(self.command, address.path, dict(parse_qsl(f"{address.query}&{form}")))
        self.close_connection = reply is None or reply.hang_up_at is not None
        if reply is not None:
            self.send_response(reply.status)
            for name, value in {"Content-Length": str(len(reply.body)), **reply.headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(reply.body[: reply.hang_up_at])

    do_POST = do_GET

    def handle(self):
        with contextlib.suppress(ConnectionError):  # tests kill their clients
            super().handle()

    def date_time_string(self, timestamp=None):
        today = self.server.standin.today
        return format_datetime(datetime(today.year, today.month, today.day, 12, tzinfo=UTC), usegmt=True)

    def log_message(self, *args):
        pass
