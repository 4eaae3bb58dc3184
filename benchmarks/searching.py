"""Times every kind of search, through the API and from the shell, in an index of any size.

    python benchmarks/searching.py grow WORKSPACE --times 10
    python benchmarks/searching.py measure WORKSPACE

`grow` adds renumbered copies of the workspace's papers to its index, so give it a copy of the workspace.
It carries on where it stopped.
"""

import os
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import click
import msgspec
from msgspec.structs import replace
from serving import ask, milliseconds, report, sample_documents, served

from monitor.indexing import entries
from monitor.progress import progress_bar
from monitor.workspace import Workspace
from pipelines.topics.names import SHIPPED_TOPICS
from search.facts import node_of, statements
from search.rows import Row, recency_of, to_row

ROWS_A_WRITE = 18_000


@click.group(help=__doc__)
def benchmark():
    pass


def renumbered(entry, row, copy):
    key = f"{entry.paper.id}~{copy}"
    paper = replace(entry.paper, id=key, pmid=None, given=None)
    document = entry.document and replace(entry.document, id=key, text="")
    own = {"id": key, "identifiers": [], "recency": recency_of(paper)}
    return Row(row.fields | own, row.units, msgspec.json.encode(replace(entry, paper=paper, document=document)))


@benchmark.command()
@click.argument("home", metavar="WORKSPACE", type=Path)
@click.option("--times", default=10, type=click.IntRange(2))
def grow(home, times):
    workspace = Workspace.open(home)
    index, ledger = workspace.index, workspace.ledger
    batches = list(ledger.papers.batches(ROWS_A_WRITE // (times - 1)))
    with ThreadPoolExecutor(1) as writer:  # the next rows are made while the index takes these
        writing = writer.submit(int)
        for ids in progress_bar("Copying", unit="batches", items=batches):
            held = entries(ledger, ids)
            if held and not index.get(f"{held[-1].paper.id}~{times - 1}"):
                originals = [(entry, to_row(entry)) for entry in held]
                rows = [renumbered(*original, copy) for copy in range(1, times) for original in originals]
                writing.result()
                writing = writer.submit(index.store.write, rows, [])
        writing.result()
    print(f"{index.count():,} papers")


def questions(documents, count):
    """Words, names and pairs are drawn as often as papers use them, so the commonest, and slowest, come up most."""
    draw = random.Random(0).choice
    starts = [document.text.split()[:12] for document in documents]
    titles = [words for start in starts if len(words := [word.lower() for word in start if word.isalpha()]) > 3]
    names = [node_of(document, entity).name for document in documents for entity in document.entities]
    said = [statement for document in documents for statement in statements(document)]

    def pair():
        statement = draw(said)
        return {"a": statement.head.name, "b": statement.tail.name}

    def word():
        return {"q": max(draw(titles), key=len)}

    def topic():
        return {"topic": draw(SHIPPED_TOPICS)}

    searches = {
        "two words": lambda: {"q": '"{1}" "{2}"'.format(*draw(titles))},
        "phrase": lambda: {"q": '"{} {} {}"'.format(*draw(titles))},
        "AND, OR, NOT": lambda: {"q": '("{}" OR "{}") AND "{}" NOT mice'.format(*draw(titles))},
        "word with filters": lambda: word() | {"species": "9606", "min_share": 0.5, "since": "2015"},
        "entity": lambda: {"entity": draw(names)},
        "pair": pair,
        "pair, least confidence": lambda: pair() | {"min_confidence": 0.7},
        "relation": lambda: {"relation": draw(said).fact.type},
        "topic": topic,
        "entity by topic": lambda: {"entity": draw(names)} | topic(),
        "word by topic": lambda: word() | topic(),
    }
    asked = {name: ("/api/search", [make() for _ in range(count)]) for name, make in searches.items()}
    return asked | {
        "autocomplete": ("/api/suggest", [{"text": draw(names)[: draw((2, 3, 4, 6))]} for _ in range(count)])
    }


@benchmark.command()
@click.argument("home", metavar="WORKSPACE", type=Path)
@click.option("--count", default=40, help="Questions of each kind.")
def measure(home, count):
    workspace = Workspace.open(home)
    asked = questions(sample_documents(workspace, 2_000), count)
    with served(workspace) as client:
        ask(client, asked)
    options = {"env": os.environ | {"LITWATCH_HOME": str(home)}, "capture_output": True, "check": True}
    for arguments in (["flowering"], ["--pair", "FT", "CO"]):
        command = [Path(sys.executable).with_name("litwatch"), "search", *arguments]
        report(
            " ".join(["litwatch search", *arguments]),
            [milliseconds(subprocess.run, command, **options) for _ in range(8)],
        )


if __name__ == "__main__":
    benchmark()
