"""What api.py and searching.py share: a real server, papers to draw questions from, and the table of times."""

import multiprocessing
import random
import statistics
import time
from contextlib import contextmanager

import httpx
import uvicorn

from monitor.daemon import listen
from monitor.jobs import Jobs
from monitor.web.app import create_app
from monitor.workspace import Workspace


def _serve(home, listener):
    app = create_app(Workspace.open(home), Jobs(), host="127.0.0.1")
    uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])


@contextmanager
def served(workspace):
    """A client of the daemon's server, without its schedule, which would read outdated papers again meanwhile."""
    print(f"{workspace.index.count():,} papers in {workspace.settings.index.url or 'the embedded index'}")
    print(f"{'':30}{'times':>6}{'median ms':>10}{'p95 ms':>10}")
    with listen("127.0.0.1", 0) as listener:
        server = multiprocessing.get_context("spawn").Process(target=_serve, args=(workspace.home, listener))
        server.start()
        try:
            with httpx.Client(base_url=f"http://127.0.0.1:{listener.getsockname()[1]}", timeout=120) as client:
                client.get("/search", params={"q": "warm"}).raise_for_status()
                yield client
        finally:
            server.kill()


def sample_documents(workspace, count, seed=0):
    papers = workspace.ledger.papers
    ids = [key for batch in papers.batches(10_000) for key in batch]
    chosen = random.Random(seed).sample(ids, min(len(ids), count))
    documents = papers.documents(papers.get_many(chosen))
    return [documents[key] for key in chosen if key in documents]


def milliseconds(work, *arguments, **options):
    start = time.perf_counter()
    work(*arguments, **options)
    return 1000 * (time.perf_counter() - start)


def report(name, times):
    slow = statistics.quantiles(times, n=20, method="inclusive")[-1]
    print(f"{name:30}{len(times):6}{statistics.median(times):10.0f}{slow:10.0f}", flush=True)


def ask(client, questions):
    """`questions` maps a name to a path and the parameters of each request."""

    def get(path, parameters):
        client.get(path, params=parameters).raise_for_status()

    for name, (path, each) in questions.items():
        report(name, [milliseconds(get, path, parameters) for parameters in each])
