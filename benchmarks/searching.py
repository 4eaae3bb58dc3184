"""Times searches in a large index that is made by renumbering real, analysed papers.

python benchmarks/searching.py fill DATA FOLDER --papers 60000 [--url http://127.0.0.1:9200]
python benchmarks/searching.py measure FOLDER [--url http://127.0.0.1:9200]

`fill` carries on where it stopped, so a second call can grow the index. The Elasticsearch index is litwatch-benchmark.
"""

import os
import random
import resource
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path

import click
import msgspec
from fastapi.testclient import TestClient
from msgspec.structs import replace

from monitor.jobs import Jobs
from monitor.web.app import create_app
from monitor.workspace import Workspace
from pipelines.paper import Paper
from pipelines.topics.names import SHIPPED_TOPICS
from search.evidence import Results
from search.facts import node_of, statements
from search.profiles import entity_profile, pair_profile
from search.query import Query
from search.rows import IndexEntry, Row, recency_of, to_row

SAMPLE = {
    "pubmed/bulk/2021/updatefiles/pubmed21n1298.xml.gz": 2_400,
    "triage/arabidopsis_unlabelled.train.jsonl.gz": 1_200,
    "neuro/whitetext_ner.train.jsonl.gz": 380,
    "pubmed/jats": 20,
}
BATCH = 5_000
ROUNDS = 40
url_option = click.option("--url", help="Elasticsearch's address. Default: the embedded index.")


def analyse_papers(papers: list[Paper]) -> list[IndexEntry]:
    from pipelines.plan import Job, Models, Plan
    from pipelines.stages import analyse

    jobs = analyse([Job(replace(paper, given=None), wanted=True) for paper in papers], Plan(Models.find()))
    return [IndexEntry(job.paper, job.document, {"all": "review"}) for job in jobs if job.document]


def papers_in(path: Path) -> Iterator[Paper]:
    from pipelines.readers import list_files, read_records

    files = [file for file in list_files([path]) if file.name != "index.tsv"]
    return (record for file in files for record in read_records(file) if isinstance(record, Paper) and record.abstract)


def read_sample(folder: Path) -> list[IndexEntry]:
    return msgspec.json.decode((folder / "sample.json").read_bytes(), type=list[IndexEntry])


def open_workspace(folder: Path, url: str | None) -> Workspace:
    home = folder / ("elasticsearch" if url else "embedded")
    home.mkdir(parents=True, exist_ok=True)
    (home / "litwatch.toml").write_text(f'[index]\nurl = "{url}"\nname = "litwatch-benchmark"\n' if url else "")
    return Workspace.open(home)


def renumbered(entry: IndexEntry, row: Row, number: int) -> Row:
    pmid = str(number + 1)
    paper = replace(entry.paper, id=pmid, pmid=pmid, published=f"{2000 + number % 26}-{1 + number % 12:02}")
    document = entry.document and replace(entry.document, id=pmid, text="")
    own = {"id": pmid, "identifiers": [pmid], "recency": recency_of(paper), "year": paper.published[:4]}
    return Row(row.fields | own, row.units, msgspec.json.encode(IndexEntry(paper, document, entry.bands)))


@click.group(help=__doc__)
def benchmark() -> None:
    pass


@benchmark.command()
@click.argument("data", type=Path)
@click.argument("folder", type=Path)
@click.option("--papers", default=60_000)
@url_option
def fill(data: Path, folder: Path, papers: int, url: str | None) -> None:
    index = open_workspace(folder, url).index
    if not (folder / "sample.json").exists():
        chosen = [paper for name, count in SAMPLE.items() for paper in islice(papers_in(data / name), count)]
        (folder / "sample.json").write_bytes(msgspec.json.encode(analyse_papers(chosen)))
    sample = read_sample(folder)
    rows = [to_row(entry) for entry in sample]
    began, before = time.perf_counter(), index.count()
    for first in range(before, papers, BATCH):
        numbers = range(first, min(first + BATCH, papers))
        index.store.write([renumbered(sample[n % len(rows)], rows[n % len(rows)], n) for n in numbers], [])
        if numbers.stop % 60_000 == 0 or numbers.stop == papers:
            rate = (numbers.stop - before) / (time.perf_counter() - began)
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
            print(f"{numbers.stop:>9,} papers {rate:>7,.0f} a second, peak {peak:,} MB", flush=True)
            began, before = time.perf_counter(), numbers.stop


def questions(workspace: Workspace, sample: list[IndexEntry]) -> dict[str, Callable[[], object]]:
    """Words, names and pairs are drawn as often as papers use them, so the commonest, and slowest, come up most."""
    index, lexicon, draw = workspace.index, workspace.lexicon, random.Random(0).choice
    documents = [entry.document for entry in sample if entry.document]
    titles = [words for entry in sample if len(words := [w for w in entry.paper.title.split() if w.isalpha()]) > 3]
    names = [node_of(document, entity).name for document in documents for entity in document.entities]
    said = [statement for document in documents for statement in statements(document)]

    def search(*words: str, **options: object) -> Results:
        results = index.search(Query(*words, **options), lexicon)  # type: ignore[arg-type]
        msgspec.json.encode([hit.summary() for hit in results.hits])
        return results

    def pair() -> tuple[str, str]:
        statement = draw(said)
        return statement.head.name, statement.tail.name

    client = TestClient(create_app(workspace, Jobs(), host="127.0.0.1"), "http://127.0.0.1")

    def api(path: str, **parameters: str) -> None:
        client.get(f"/api/{path}", params=parameters).raise_for_status()

    return {
        "API: two words": lambda: api("search", q=" ".join(draw(titles)[1:3]).lower()),
        "API: pair": lambda: api("search", **dict(zip("ab", pair(), strict=True))),
        "API: autocomplete": lambda: api("suggest", text=draw(names)[: draw((2, 3, 4, 6))]),
        "phrase": lambda: search('"{} {} {}"'.format(*draw(titles))),
        "AND, OR, NOT": lambda: search("({} OR {}) AND {} NOT mice".format(*draw(titles))),
        "entity": lambda: search(entities=[draw(names)]),
        "pair, least confidence": lambda: search(pair=pair(), min_confidence=0.7),
        "relation": lambda: search(relation=draw(said).fact.type),
        "relation, least confidence": lambda: search(relation=draw(said).fact.type, min_confidence=0.8),
        "topic": lambda: search(topic=draw(SHIPPED_TOPICS)),
        "entity by topic": lambda: search(entities=[draw(names)], topic=draw(SHIPPED_TOPICS)),
        "word by topic": lambda: search(max(draw(titles), key=len), topic=draw(SHIPPED_TOPICS)),
        "word with filters": lambda: search(max(draw(titles), key=len), species="3702", min_share=0.5, since="2015"),
        "pair's facts": lambda: pair_profile(index, lexicon, *pair()),
        "entity's page": lambda: entity_profile(index, lexicon, draw(said).head.key),
    }


def report(name: str, work: Callable[[], object], rounds: int) -> None:
    work()
    times = []
    for _ in range(rounds):
        began = time.perf_counter()
        work()
        times.append(1000 * (time.perf_counter() - began))
    slow = statistics.quantiles(times, n=20, method="inclusive")[-1]
    print(f"{name:<44} {statistics.median(times):>7.0f} {slow:>7.0f}", flush=True)


@benchmark.command()
@click.argument("folder", type=Path)
@url_option
def measure(folder: Path, url: str | None) -> None:
    workspace = open_workspace(folder, url)
    print(f"{f'{workspace.index.count():,} papers, in ms':<44} {'median':>7} {'p95':>7}")
    asked = questions(workspace, read_sample(folder))  # keeps names and titles, and lets the sample go
    for name, question in asked.items():
        report(name, question, ROUNDS)
    environment = {**os.environ, "LITWATCH_HOME": str(workspace.home)}
    for arguments in (["flowering"], ["--pair", "FT", "CO"]):
        command = [str(Path(sys.executable).with_name("litwatch")), "search", *arguments]
        run = partial(subprocess.run, command, env=environment, capture_output=True, check=True)
        report(" ".join(["litwatch search", *arguments]), run, 8)


if __name__ == "__main__":
    benchmark()
