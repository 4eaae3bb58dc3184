"""Compares extracted networks with curated ones: rat connections with BAMS, and E. coli enzymes with iJO1366.

python benchmarks/networks.py DATA iJO1366.xml.gz     # the model is in the cobra package, under cobra/data
"""

import csv
import gzip
import re
import tempfile
from collections.abc import Iterator
from itertools import combinations, product
from pathlib import Path

import click
from msgspec.structs import replace

from pipelines.document import Relation
from pipelines.lexicons.lexicon import Lexicon
from pipelines.paper import Paper
from pipelines.plan import Job, Models, Plan
from pipelines.readers import list_files, read_records
from pipelines.stages import analyse
from pipelines.training.corpora import is_development, read_corpus
from search.facts import sentence_number
from search.index import IndexEntry, open_index
from search.networks.build import REGION, Network, build_network
from search.networks.edge_list import ListedEdge
from search.networks.reference import Reference, read_reference
from search.query import Query

RAT = "10116"
WHITETEXT = "neuro/whitetext_ner.train.jsonl.gz"
E_COLI = re.compile(r"Escherichia coli|E\. coli")
METABOLIC = ("production", "consumption")


def papers_in(path: Path) -> Iterator[Paper]:
    records = (record for file in list_files([path]) for record in read_records(file))
    return (record for record in records if isinstance(record, Paper) and record.abstract)


def analyse_papers(papers: list[Paper]) -> list[IndexEntry]:
    jobs = analyse([Job(replace(paper, given=None), wanted=True) for paper in papers], Plan(Models.find()))
    return [IndexEntry(job.paper, job.document, {"all": "review"}) for job in jobs if job.document]


def network_of(entries: list[IndexEntry], lexicon: Lexicon, query: Query) -> Network:
    with tempfile.TemporaryDirectory() as folder:
        index = open_index(Path(folder))
        index.write(entries)
        return build_network(index, lexicon, query)


def table(path: Path) -> list[dict[str, str]]:
    with gzip.open(path, "rt", encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def bams(data: Path, lexicon: Lexicon) -> Reference:
    """As in French et al. 2012: without direction, and with each connection passed up to the enclosing regions."""
    regions = {row["id"]: row for row in table(data / "neuro/lexicons/reference/bams_swanson1998.tsv.gz")}

    def enclosing(region: str) -> Iterator[tuple[str, ...]]:
        while row := regions.get(region):
            yield row["name"], *filter(None, row["synonyms"].split("|"))
            region = row["parent"]

    connections = table(data / "neuro/connectomes/bams_swanson1998.tsv.gz")
    pairs = {pair for row in connections for pair in product(enclosing(row["source_id"]), enclosing(row["target_id"]))}
    return Reference((ListedEdge(*pair) for pair in sorted(pairs) if pair[0] != pair[1]), lexicon, directed=False)


def as_pairs(entry: IndexEntry, *, extracted: bool) -> IndexEntry:
    """The extracted connections without their direction, or else all other pairs of regions in one sentence."""
    document = entry.document
    assert document
    found = [one for one in document.relations if one.type == "connectivity"]
    if extracted:
        relations = [replace(one, directed=False, taxon=None) for one in found]
    else:
        taken = {frozenset((one.head, one.tail)) for one in found}
        places = {
            one.id: sentence_number(document.sentences, one.start) for one in document.entities if one.type == REGION
        }
        pairs = [
            (a, b) for a, b in combinations(places, 2) if places[a] == places[b] and frozenset((a, b)) not in taken
        ]
        relations = [Relation(type="connectivity", head=a, tail=b) for a, b in pairs]
    return replace(entry, document=replace(document, relations=relations))


def report(title: str, network: Network, reference: Reference) -> None:
    network.edges = [edge for edge in network.edges if edge.head != edge.tail]
    judged = [edge for edge in network.edges if reference.can_judge(edge)]
    held = sum(len(edge.evidence) for edge in judged if reference.holds(edge))
    said = sum(len(edge.evidence) for edge in judged)
    print(f"\n{title}", *reference.compare(network).lines(), f"Statements held: {held} of {said}", sep="\n")


@click.command(help=__doc__)
@click.argument("data", type=Path)
@click.argument("model", type=Path)
def benchmark(data: Path, model: Path) -> None:
    lexicon = Lexicon()
    rats = [paper for paper in papers_in(data / WHITETEXT) if re.search(r"\brats?\b", paper.text, re.IGNORECASE)]
    unseen = {row["id"] for row in read_corpus(data / WHITETEXT) if is_development(row)}
    entries, reference = analyse_papers(rats), bams(data, lexicon)
    for name, chosen in (("all", entries), ("never trained on", [one for one in entries if one.paper.id in unseen])):
        for extracted in (True, False):
            network = network_of([as_pairs(one, extracted=extracted) for one in chosen], lexicon, Query(species=RAT))
            kind = "extracted connections" if extracted else "other co-occurrences"
            report(f"BAMS, {len(chosen)} rat abstracts ({name}), {kind}", network, reference)

    papers = {paper.id: paper for paper in papers_in(data / "pubmed/bulk") if E_COLI.search(paper.text)}
    network = network_of(analyse_papers(list(papers.values())), lexicon, Query(species="Escherichia coli"))
    network.edges = [edge for edge in network.edges if edge.fact.type in METABOLIC]
    report(f"iJO1366, {len(papers)} E. coli abstracts", network, read_reference(model, lexicon))


if __name__ == "__main__":
    benchmark()
