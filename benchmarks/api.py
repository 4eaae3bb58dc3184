"""Times the API, the pages and the review desk of a workspace, over HTTP and in Chromium.

    python benchmarks/api.py WORKSPACE WATCH [--while-ingesting FILE]

The questions are drawn from the workspace's own papers, and each is asked once. Use a copy of the workspace:
the review makes decisions, and --while-ingesting adds the file's papers.
"""

import argparse
import os
import random
import re
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager, nullcontext
from pathlib import Path

from playwright.sync_api import sync_playwright
from serving import ask, report, sample_documents, served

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


def questions(workspace, watch, count, seed):
    chance, documents = random.Random(seed), sample_documents(workspace, 20 * count, seed)
    words = [found for document in documents if len(found := re.findall(r"[a-z]{5,}", document.text)) > 2]
    facts = [chance.choice(found) for document in documents if (found := statements(document))][:count]
    names = [document.text[one.start : one.end] for document in documents for one in document.entities[:1]][:count]
    pairs = [{"a": said.head.name, "b": said.tail.name} for said in facts]
    few = count // 8

    def searches(number):
        return [{"q": " ".join(chance.sample(found, chance.randint(1, 3)))} for found in chance.sample(words, number)]

    return {
        "search": ("/api/search", searches(count)),
        "pair search": ("/api/search", pairs),
        "autocomplete": ("/api/suggest", [{"text": name[: chance.randint(2, 6)]} for name in names]),
        "search page": ("/search", searches(few)),
        "pair page": ("/pair", pairs[:few]),
        "entity page": ("/entity", [{"name": said.head.key} for said in facts[:few]]),
        "network page of an entity": ("/network", [{"entity": said.head.key} for said in facts[:few]]),
        "network page, unfiltered": ("/network", [{}] * 3),
        "review page": (watch_path(watch, "review"), [{}] * 10),
        "backlog page": (watch_path(watch), [{}] * 10),
        "status page": ("/status", [{}] * 10),
    }


def time_review(address, count):
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(address)
        return [page.evaluate(TIME_ONE_DECISION) for _ in range(count)]


@contextmanager
def ingesting(workspace, watch, file):
    command = [sys.executable, "-m", "monitor", "ingest", "--watch", watch, file]
    with subprocess.Popen(command, env=os.environ | {"LITWATCH_HOME": str(workspace.home)}) as ingest:
        try:
            time.sleep(8)  # until its workers have loaded their models
            yield
            if ingest.poll() is not None:
                sys.exit("The ingest ended before the measurements did. Give a larger file.")
        finally:
            ingest.terminate()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("workspace", type=Path)
    parser.add_argument("watch", help="one with at least 61 undecided papers")
    parser.add_argument("--count", type=int, default=200, help="searches of each kind")
    parser.add_argument("--seed", type=int, default=0, help="change it for a second run: Elasticsearch caches answers")
    parser.add_argument("--while-ingesting", type=Path, metavar="FILE", help="a crawl's work, without its network")
    options = parser.parse_args()
    workspace, watch, file = Workspace.open(options.workspace), options.watch, options.while_ingesting
    asked = questions(workspace, watch, options.count, options.seed)
    with served(workspace) as client, ingesting(workspace, watch, file) if file else nullcontext():
        report("next paper in review", time_review(f"{client.base_url}{watch_path(watch, 'review')}", 60))
        ask(client, asked)


if __name__ == "__main__":
    main()
