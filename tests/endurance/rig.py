"""A workspace wired to the stand-in and a real mail server, and what can be seen of it from outside."""

import re
import select
import socket
import socketserver
import threading
import uuid
from collections import Counter
from contextlib import contextmanager, suppress
from unittest.mock import patch
from urllib.parse import urlsplit

from elasticsearch import Elasticsearch

from monitor.workspace import Workspace
from search.query import Query
from tests.standin import Article

READERS = {"ana@example.org": ("root", "leaf"), "bo@example.org": ("leaf",)}
WATCHES = """
[lexicons]
fetch = false
[watch.roots]
query = "root"
notify = ["ana@example.org"]
preprints = true
[watch.leaves]
query = "leaf"
notify = ["ana@example.org", "bo@example.org"]
"""
BODY = ["In this made-up body, CONSTANS binds COP1 in Arabidopsis thaliana."]


def made_up(number, subject, **fields):
    """Its mark, such as MU17, shows in mail and in the index which work is meant."""
    abstract = "In this made-up Arabidopsis thaliana study, PHYB interacts with PIF3."
    return Article(number, f"MU{number}: made-up {subject} study", abstract, **fields)


def open_workspace(home, standin, smtp, more=""):
    home.mkdir(parents=True, exist_ok=True)
    (home / "litwatch.toml").write_text(standin.settings_toml() + smtp.settings_toml() + more + WATCHES)
    return Workspace.open(home)


def told(messages):
    """How many of the messages tell each (reader, "paper" or "retraction", mark)."""
    counts = Counter()
    for message in messages:
        kind = "retraction" if "retracted" in message["Subject"] else "paper"
        marks = set(re.findall(r"MU\d+", message.get_body("plain").get_content()))
        counts.update((str(message["To"]), kind, mark) for mark in marks)
    return counts


def indexed(workspace):
    hits = workspace.index.scan(Query(words="study", include_discarded=True), workspace.lexicon)
    return sorted((hit.entry for hit in hits), key=lambda entry: entry.paper.id)


class _InProcess:
    count = started = 1

    def __init__(self, function, count=None):
        self._function, self._done = function, []

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        pass

    @property
    def busy(self):
        return len(self._done)

    def submit(self, task):
        self._done.append((task, self._function(task)))

    def collect(self, timeout):
        done, self._done = self._done, []
        return done


def models_kept_loaded():
    """The real analysis, but in this process, so that hundreds of updates do not each start a worker."""
    return patch("monitor.processing.Workers", _InProcess)


class Relay(socketserver.ThreadingTCPServer):
    """Stands before a server, so that it can have an outage without being stopped."""

    daemon_threads = True

    def __init__(self, url):
        super().__init__(("127.0.0.1", 0), None)
        self.down = False
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self._target = urlsplit(url)

    def finish_request(self, client, address):
        with socket.create_connection((self._target.hostname, self._target.port)) as server, suppress(OSError):
            other = {client: server, server: client}
            for side in other:
                side.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while True:
                side = select.select(other, [], [])[0][0]
                if not (data := side.recv(65536)) or self.down:
                    return
                other[side].sendall(data)


@contextmanager
def relayed_index(url):
    """Yields the relay, and the settings of a new index behind it."""
    name = f"litwatch-endurance-{uuid.uuid4().hex[:8]}"
    with Relay(url) as relay, Elasticsearch(url) as client:
        threading.Thread(target=relay.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield relay, f'[index]\nurl = "{relay.url}"\nname = "{name}"\n'
        finally:
            relay.shutdown()
            for index in client.indices.get_alias(index=f"{name}*"):
                client.indices.delete(index=index)
