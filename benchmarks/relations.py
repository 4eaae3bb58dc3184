"""Scores the relation models on articles that they were not trained on.

python benchmarks/relations.py DATA
"""

import time
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import click

from pipelines.document import Document, Relation, Span
from pipelines.entities.tagger import EntityTagger
from pipelines.evaluation import Result, accuracy, score_pairs, span
from pipelines.paper import Paper
from pipelines.readers import read_records
from pipelines.relations.candidates import GENE_LIKE
from pipelines.relations.extractor import MODEL_FOLDER, RelationExtractor
from pipelines.training.corpora import Row, is_development
from pipelines.training.relations.baselines import connectivity_baselines
from pipelines.training.relations.examples import CORPORA, SPLITTER, corpus_rows, given_mentions, is_expression

# Corpus, relation types, and whether head and tail must be the right way round.
BENCHMARKS = (
    ("whitetext_re", {"connectivity"}, False),
    ("aimed", {"interaction"}, False),
    ("bioinfer", {"interaction"}, False),
    ("extri_validated", {"regulation"}, True),
    ("loctext", {"localization"}, True),
    ("tmkp_located_in", {"localization"}, True),
    ("drugprot", {"production", "consumption"}, True),
)
SURE = 0.9
ORDINARY = "pubmed/bulk/2021/updatefiles/pubmed21n1298.xml.gz"


def results(data: Path, extractor: RelationExtractor) -> Iterator[Result]:
    corpora = {corpus.name: corpus for corpus in CORPORA}

    def development(name: str) -> list[Row]:
        return [row for row in corpus_rows(data, name, corpora[name].folder) if is_development(row)]

    def extract(rows: list[Row]) -> list[Document]:
        documents = [given_mentions(row) for row in rows]
        extractor.annotate(documents)
        return documents

    for name, types, directed in BENCHMARKS:
        rows = development(name)
        documents, measure = extract(rows), f"{'/'.join(sorted(types))} {'edges' if directed else 'pairs'}"
        yield Result(name, measure, "litwatch", score_pairs(rows, documents, types, directed=directed))
        if name == "whitetext_re":
            found = [(gold, relation, head) for gold, relation, head in _found(rows, documents) if gold.get("directed")]
            yield Result(name, "direction", "litwatch", accuracy(r.directed and head for _, r, head in found))
        for document in documents:
            document.relations = [relation for relation in document.relations if relation.confidence > SURE]
        yield Result(
            name, f"{measure} above {SURE}", "litwatch", score_pairs(rows, documents, types, directed=directed)
        )

    rows = development("extri_sign")
    signs = accuracy(gold.get("sign") == relation.sign for gold, relation, _ in _found(rows, extract(rows)))
    yield Result("extri_sign", "sign", "litwatch", signs)

    for name, rows in _untrained_regulation(data):
        yield Result(
            name, "regulation edges", "litwatch", score_pairs(rows, extract(rows), {"regulation"}, directed=True)
        )

    rows = development("whitetext_re")
    documents = _tagged([Document(row["id"], row["text"]) for row in rows])
    extractor.annotate(documents)
    yield Result(
        "whitetext_re",
        "connectivity end to end",
        "litwatch",
        score_pairs(rows, documents, {"connectivity"}, overlap=True),
    )

    yield from connectivity_baselines("whitetext_re", corpus_rows(data, "whitetext_re", "neuro"), rows)


def _tagged(documents: list[Document]) -> list[Document]:
    SPLITTER.annotate(documents)
    EntityTagger().annotate(documents)
    return documents


def milliseconds_per_abstract(data: Path, model: Path) -> float:
    """Processor time, with the loading of the models."""
    papers = (record for record in read_records(data / ORDINARY) if isinstance(record, Paper) and record.abstract)
    documents = _tagged([paper.to_document() for paper in islice(papers, 0, None, 15)])
    start = time.process_time()
    RelationExtractor(model).annotate(documents)
    return 1000 * (time.process_time() - start) / len(documents)


def _found(rows: Sequence[Row], documents: Sequence[Document]) -> Iterator[tuple[Row, Relation, bool]]:
    """Each labelled relation that was found, with what was found and whether it has the same head."""
    for row, document in zip(rows, documents, strict=True):
        spans: dict[str, Span] = {entity["id"]: span(entity) for entity in row["entities"]}
        found = {(r.type, frozenset((spans[r.head], spans[r.tail]))): r for r in document.relations if not r.negated}
        for gold in row["relations"]:
            if relation := found.get((gold["type"], frozenset((spans[gold["head"]], spans[gold["tail"]])))):
                yield gold, relation, spans[relation.head] == spans[gold["head"]]


def _between_genes(row: Row) -> Row:
    """Most of SeeDev's regulators are tissues, stages and genotypes."""
    genes = {entity["id"] for entity in row["entities"] if entity["type"] in {"gene", *GENE_LIKE}}
    return row | {"relations": [r for r in row["relations"] if {r["head"], r["tail"]} <= genes]}


def _untrained_regulation(data: Path) -> Iterator[tuple[str, list[Row]]]:
    """Whole corpora. GENIA's full texts are left out, since the 2013 edition, which is trained on, shares them."""
    seedev = corpus_rows(data, "seedev")
    yield "seedev", seedev
    yield "seedev, between genes", list(map(_between_genes, seedev))
    abstracts = [row for row in corpus_rows(data, "genia2011") if not row.get("pmcid")]
    yield "genia2011", [row | {"relations": list(filter(is_expression, row["relations"]))} for row in abstracts]


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--model", type=click.Path(exists=True, file_okay=False, path_type=Path), default=MODEL_FOLDER)
def main(data: Path, model: Path) -> None:
    click.echo("corpus\tmeasure\tsystem\tscore\tprecision\trecall\tn")
    for *labels, score in results(data, RelationExtractor(model)):
        figures = ("" if value is None else f"{value:.1f}" for value in (score.score, score.precision, score.recall))
        click.echo("\t".join(map(str, (*labels, *figures, score.n))))
    click.echo(f"An ordinary abstract takes {milliseconds_per_abstract(data, model):.1f} ms.", err=True)


if __name__ == "__main__":
    main()
