"""Times the API and the review desk of a workspace, over HTTP and in Chromium.

    python benchmarks/api.py WORKSPACE WATCH [--while-ingesting FILE]

The questions are drawn from the workspace's own papers, and each is asked once. Use a copy of the workspace:
the review makes decisions, and --while-ingesting adds the file's papers.
"""

import argparse
import multiprocessing
import os
import random
import re
import shutil
import socket
import statistics
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import httpx
import uvicorn
from playwright.sync_api import sync_playwright

from monitor.jobs import Jobs
from monitor.web.app import create_app
from monitor.web.links import watch_path
from monitor.workspace import Workspace
from search.facts import statements

# From the key going down to the frame that shows the next paper, with the decision saved in between.
TIME_ONE_DECISION = """() => new Promise((resolve) => {
  const start = performance.now();
  new MutationObserver(() => requestAnimationFrame(() => resolve(performance.now() - start)))
    .observe(document.getElementById("reading"), { childList: true });
  document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "u", bubbles: true }));
})"""


def serve(home, listener):
    """The daemon's server without its schedule, which would read outdated papers again meanwhile."""
    app = create_app(Workspace.open(home), Jobs(), host="127.0.0.1")
    uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])


def questions(workspace, count):
    chance, papers = random.Random(0), workspace.ledger.papers
    ids = [key for batch in papers.batches(10_000) for key in batch]
    documents = list(papers.documents(papers.get_many(chance.sample(ids, min(len(ids), 20 * count)))).values())
    words = [found for document in documents if len(found := re.findall(r"[a-z]{5,}", document.text)) > 2]
    facts = [chance.choice(found) for document in documents if (found := statements(document))][:count]
    names = [document.text[one.start : one.end] for document in documents for one in document.entities[:1]][:count]

    def searches():
        return [{"q": " ".join(chance.sample(found, chance.randint(1, 3)))} for found in chance.sample(words, count)]

    return {
        "search": ("/api/search", searches()),
        "pair search": ("/api/search", [{"a": said.head.name, "b": said.tail.name} for said in facts]),
        "autocomplete": ("/api/suggest", [{"text": name[: chance.randint(2, 6)]} for name in names]),
        "search page": ("/search", searches()),
        "entity page": ("/entity", [{"name": said.head.key} for said in facts[: count // 4]]),
        "network page of an entity": ("/network", [{"entity": said.head.key} for said in facts[: count // 4]]),
    }


def timed(client, path, parameters):
    start = time.perf_counter()
    client.get(path, params=parameters).raise_for_status()
    return 1000 * (time.perf_counter() - start)


def time_review(address, count):
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(address)
        return [page.evaluate(TIME_ONE_DECISION) for _ in range(count)]


def report(name, times):
    print(f"{name:28}{len(times):6}{statistics.median(times):10.1f}{statistics.quantiles(times, n=20)[-1]:10.1f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("workspace", type=Path)
    parser.add_argument("watch", help="one with at least 61 undecided papers")
    parser.add_argument("--count", type=int, default=200, help="questions of each kind")
    parser.add_argument("--while-ingesting", type=Path, metavar="FILE", help="a crawl's work, without its network")
    options = parser.parse_args()
    workspace = Workspace.open(options.workspace)
    asked = questions(workspace, options.count)
    pages = {"review page": watch_path(options.watch, "review"), "backlog page": watch_path(options.watch)}
    asked |= {name: (path, [{}] * 20) for name, path in {**pages, "status page": "/status"}.items()}
    print(f"{workspace.index.count():,} papers in {workspace.settings.index.url or 'the embedded index'}")

    with ExitStack() as stack:
        listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        site = f"http://127.0.0.1:{listener.getsockname()[1]}"
        multiprocessing.get_context("spawn").Process(target=serve, args=(workspace.home, listener), daemon=True).start()
        client = stack.enter_context(httpx.Client(base_url=site, timeout=120))
        timed(client, "/search", {"q": "warm"})
        ingest = None
        if options.while_ingesting:
            command = [sys.executable, "-m", "monitor", "ingest", "--watch", options.watch, options.while_ingesting]
            environment = os.environ | {"LITWATCH_HOME": str(workspace.home)}
            ingest = stack.enter_context(subprocess.Popen(command, env=environment))
            stack.callback(ingest.terminate)
            time.sleep(8)  # until its workers have loaded their models
        print(f"{'':28}{'times':>6}{'median ms':>10}{'p95 ms':>10}")
        report("next paper in review", time_review(site + pages["review page"], 60))
        for name, (path, each) in asked.items():
            report(name, [timed(client, path, parameters) for parameters in each])
        if ingest and ingest.poll() is not None:
            sys.exit("The ingest ended before the measurements did. Give a larger file.")


if __name__ == "__main__":
    main()
