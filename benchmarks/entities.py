"""Scores and times the entity models, on articles that they were not trained on.

python benchmarks/entities.py DATA
"""

import gzip
import re
import time
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import msgspec
from threadpoolctl import threadpool_limits

from pipelines.document import Document
from pipelines.entities.evaluation import SYSTEM, Evaluator
from pipelines.entities.tagger import MODEL_FOLDER, EntityTagger
from pipelines.evaluation import Result, Score, accuracy, score_abbreviations, score_spans
from pipelines.lexicons.loading import load_file
from pipelines.lexicons.providers import AGI_LOCUS, cells
from pipelines.paper import Paper
from pipelines.readers import read_records
from pipelines.runtime import collect_garbage_seldom
from pipelines.training.corpora import Row
from pipelines.training.entities.labels import corpus_rows

MEASURES = {
    "neuro/whitetext_ner": ("brain_region spans", "regions resolved"),
    "entities/nlmgene": ("gene spans", "gene links", "species of genes"),
    "entities/tmvar3": ("gene spans", "gene links"),
    "entities/gnormplus": ("gene spans", "gene links"),
    "entities/biored": ("gene spans", "gene links"),
    "entities/species_assignment": ("species of genes",),
    "entities/s800_revised": ("species spans", "species links"),
    "entities/bc5cdr": ("chemical spans", "chemical links", "disease spans", "disease links"),
    "relations/loctext": ("location spans", "location links"),
    "entities/ab3p": ("abbreviations",),
}
ORDINARY = "pubmed/bulk/2021/updatefiles/pubmed21n1298.xml.gz"


def results(data: Path, model: Path) -> Iterator[Result]:
    evaluator = Evaluator(EntityTagger(model_folder=model))
    for corpus, measures in MEASURES.items():
        rows = corpus_rows(data, f"{corpus}.*", development=True)
        yield from (result for result in evaluator.results(Path(corpus).name, rows) if result.measure in measures)
    yield from _other_tools(data)
    yield Result("arabidopsis_topics", "loci that TAIR cites", SYSTEM, _tair_loci(data, model))


def _other_tools(data: Path) -> Iterator[Result]:
    """Their published output on the same articles."""

    def output(corpus: str, tool: str) -> tuple[list[Row], list[Document]]:
        rows = corpus_rows(data, f"entities/{corpus}.*", development=True)
        found = {
            row["id"]: row for row in corpus_rows(data, f"entities/tool_output/{corpus}_{tool}.*", development=True)
        }
        return rows, [msgspec.convert(found[row["id"]] | {"text": row["text"]}, Document) for row in rows]

    for tool in ("PubTator", "HunFlair2"):
        yield Result("tmvar3", "gene spans", tool, score_spans(*output("tmvar3", tool.lower()), "gene"))
    yield Result("ab3p", "abbreviations", "Ab3P", score_abbreviations(*output("ab3p", "ab3p")))


def _tair_loci(data: Path, model: Path) -> Score:
    """With TAIR's aliases loaded: of the loci that TAIR cites an abstract for, those with a symbol in it."""
    aliases = data / "lexicons" / "official" / "gene_aliases_20180330.txt.gz"
    symbols, cited = _grouped(aliases, 0, 1), _grouped(aliases.with_name("Locus_Published_20180330.txt.gz"), 2, 0)
    rows = corpus_rows(data, "triage/arabidopsis_topics.*", development=True)
    documents = [Document(row["pmid"], row["abstract"]) for row in rows]
    with TemporaryDirectory() as folder:
        load_file(aliases, Path(folder), name="tair", source=aliases.name)
        Evaluator(EntityTagger(Path(folder), model)).tag(documents)
    return accuracy(
        any(f"AGI:{locus}" in entity.ids for entity in document.entities)
        for document in documents
        for locus in map(str.upper, cited[document.id])
        if any(re.search(rf"(?<!\w){re.escape(symbol)}(?!\w)", document.text) for symbol in symbols[locus])
    )


def _grouped(path: Path, key: int, value: int) -> dict[str, set[str]]:
    groups = defaultdict(set)
    with gzip.open(path, "rt", encoding="utf-8", errors="replace") as lines:
        for row in map(cells, lines):
            if AGI_LOCUS.fullmatch(row[0]) and row[value]:
                groups[row[key].upper()].add(row[value])
    return groups


def milliseconds_per_abstract(data: Path, model: Path) -> float:
    """Processor time for sentences and entities in the first 3,000 abstracts, with the loading of the models."""
    papers = (record for record in read_records(data / ORDINARY) if isinstance(record, Paper) and record.abstract)
    documents = [paper.to_document() for paper in islice(papers, 3000)]
    start = time.process_time()
    Evaluator(EntityTagger(model_folder=model)).tag(documents)
    return 1000 * (time.process_time() - start) / len(documents)


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--model", type=click.Path(exists=True, file_okay=False, path_type=Path), default=MODEL_FOLDER)
def main(data: Path, model: Path) -> None:
    threadpool_limits(1)
    collect_garbage_seldom()
    click.echo(f"An ordinary abstract takes {milliseconds_per_abstract(data, model):.1f} ms.", err=True)
    click.echo("corpus\tmeasure\tsystem\tscore\tprecision\trecall\tn")
    for *labels, score in results(data, model):
        figures = ("" if value is None else f"{value:.1f}" for value in (score.score, score.precision, score.recall))
        click.echo("\t".join(map(str, (*labels, *figures, score.n))))


if __name__ == "__main__":
    main()
