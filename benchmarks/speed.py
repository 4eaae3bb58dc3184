"""Times whole commands beside their peers, in one run and on the same cores, and prints a Markdown table.

micromamba create -y -p PEERS -c conda-forge python=3.11 pip click spacy spacy-model-en_core_web_sm
PEERS/bin/pip install pubmed_parser
python benchmarks/speed.py PEERS/bin/python UPDATE_FILE.xml.gz GENE_RICH_ABSTRACTS FULL_TEXT_FOLDER
"""

import argparse
import json
import statistics
import sys
import tempfile
from itertools import islice
from pathlib import Path

from commands import KEYWORD_WATCH, LITWATCH, Timing, timed, workspace

sys.path.insert(0, str(Path(__file__).parents[1]))

from pipelines.paper import Paper
from pipelines.readers import read_records
from tests.standin import Article, StandIn

PEER_READ = "import sys, pubmed_parser\nfor _ in pubmed_parser.parse_medline_xml(sys.argv[1]): pass"
OUR_READ = (
    "import sys, pathlib, pipelines.readers\nfor _ in pipelines.readers.read_records(pathlib.Path(sys.argv[1])): pass"
)
PEER_ANNOTATE = """import sys, json, spacy
rows = map(json.loads, open(sys.argv[1]))
for _ in spacy.load("en_core_web_sm").pipe(row["title"] + " " + row["abstract"] for row in rows): pass"""


def row(work: str, ours: Timing, peer: Timing | None = None, peer_name: str = "") -> None:
    beside = f"{peer_name}: {peer}" if peer else ""
    ratio = f"{peer.seconds / ours.seconds:.2f}x" if peer else ""
    print(f"| {work} | {ours} | {beside} | {ratio} |", flush=True)


def write_abstracts(source: Path, target: Path, count: int) -> Path:
    papers = islice((r for r in read_records(source) if isinstance(r, Paper) and r.abstract), count)
    target.write_text(
        "".join(json.dumps({"id": p.id, "title": p.title, "abstract": p.abstract}) + "\n" for p in papers)
    )
    return target


def main(peer: str, file: Path, gene_rich: Path, full_texts: Path, scratch: Path) -> None:
    print("| work | litwatch | beside | speed ratio |\n| --- | --- | --- | --- |")
    rounds = []
    for turn in range(3):  # in turns, so that a slow spell of the machine hits all alike
        homes = {cores: workspace(scratch / f"keywords-{turn}-{cores}", KEYWORD_WATCH) for cores in (1, 2)}
        readers = ((peer, PEER_READ), (sys.executable, OUR_READ))
        rounds.append(
            [timed([python, "-c", program, file], cores=1) for python, program in readers]
            + [timed([LITWATCH, "ingest", file], cores=cores, home=home) for cores, home in homes.items()]
        )
    parsing, reading, *ingesting = map(statistics.median_low, zip(*rounds, strict=True))
    row("read the file, one core", reading, parsing, "pubmed_parser")
    for cores, ingest in zip(("one core", "two cores"), ingesting, strict=True):
        row(f"`ingest` it for a keyword watch, {cores}", ingest, parsing, "pubmed_parser, parsing only")
    home = homes[2]
    row("`ingest` it again", timed([LITWATCH, "ingest", file], cores=2, home=home))

    for source, count, kind in ((file, 10, ""), (file, 1000, ""), (gene_rich, 500, "gene-rich ")):
        abstracts = write_abstracts(source, scratch / "abstracts.jsonl", count)
        ours = timed([LITWATCH, "annotate", abstracts], cores=1)
        theirs = timed([peer, "-c", PEER_ANNOTATE, abstracts], cores=1)
        row(f"`annotate` {count:,} {kind}abstracts, one core", ours, theirs, "spaCy en_core_web_sm")
    many = write_abstracts(file, scratch / "many.jsonl", 4000)
    one, two = (timed([LITWATCH, "annotate", many], cores=cores) for cores in (1, 2))
    row("`annotate` 4,000 abstracts, two cores", two, one, "one core")

    articles = sorted(full_texts.rglob("*.xml*"))[:20]
    row(f"`annotate` {len(articles)} full texts, two cores", timed([LITWATCH, "annotate", *articles], cores=2))

    for command in ("--help", "status", "search flowering", "search --pair FT CO", "why 34082697"):
        row(f"`{command}`", timed([LITWATCH, *command.split()], cores=2, home=home, times=7))
    for command in ("network", "export flowering", "lexicon show FT"):
        row(f"`{command}`", timed([LITWATCH, *command.split()], cores=2, home=home))
    row("`demo`", timed([LITWATCH, "demo", "--folder", scratch / "demo"], cores=2))
    row("`backup`", timed([LITWATCH, "backup", scratch], cores=2, home=home))
    row("`reindex`", timed([LITWATCH, "reindex"], cores=2, home=home))
    with StandIn() as standin:
        standin.add(Article(pmid=1, title="Flowering in Arabidopsis", abstract="A made-up record."))
        (home / "litwatch.toml").write_text(standin.settings_toml() + KEYWORD_WATCH)
        row("`update` with one new paper", timed([LITWATCH, "update"], cores=2, home=home))
        row("`update` with nothing new", timed([LITWATCH, "update"], cores=2, home=home, times=3))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("peer_python")
    parser.add_argument("update_file", type=Path)
    parser.add_argument("gene_rich", type=Path)
    parser.add_argument("full_texts", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        main(arguments.peer_python, arguments.update_file, arguments.gene_rich, arguments.full_texts, Path(folder))
