"""`litwatch evaluate`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click
import msgspec

from monitor.cli import main
from monitor.workspace import Workspace, default_home
from pipelines.errors import InputError

if TYPE_CHECKING:
    from pipelines.entities.evaluation import Evaluator
    from pipelines.evaluation import Result, Row

_ROW = "{:<22} {:<34} {:<28} {:>9} {:>6} {:>6} {:>7}"


@main.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...", type=click.Path(exists=True, path_type=Path))
@click.option("--development", is_flag=True, help="Only the one article in ten that the shipped models never saw.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a row.")
def evaluate(files: tuple[Path, ...], development: bool, as_json: bool) -> None:
    """Print precision, recall and F1 for whatever a FILE labels.

    That is mentions, identifiers, the species of genes (as accuracy), abbreviations and relations.
    It uses the lexicons of a workspace, if there is one.

    \b
    litwatch evaluate curated.jsonl
    """
    from pipelines.entities.evaluation import Evaluator, read_labelled
    from pipelines.entities.tagger import EntityTagger
    from pipelines.readers import list_files
    from pipelines.training.corpora import is_development

    evaluator = Evaluator(EntityTagger(Workspace(default_home()).lexicon_folder))
    printed = 0
    for file in list_files(files):
        everything = read_labelled(file)
        rows = [row for row in everything if not development or is_development(row)]
        corpus = file.name.partition(".jsonl")[0]
        for result in (*evaluator.results(corpus, rows), *_relations(evaluator, corpus, rows, everything)):
            if not printed and not as_json:
                click.echo(_ROW.format("file", "measure", "system", "precision", "recall", "score", "n"))
            click.echo(_as_json(result) if as_json else _as_text(result))
            printed += 1
    if not printed:
        raise InputError('Nothing is labelled there. Give a file with "entities", "relations" or "abbreviations".')


def _relations(evaluator: "Evaluator", corpus: str, rows: list["Row"], everything: list["Row"]) -> Iterator["Result"]:
    from pipelines.evaluation import Result, score_pairs
    from pipelines.relations.extractor import RelationExtractor
    from pipelines.relations.types import RELATION_TYPES
    from pipelines.training.relations.baselines import connectivity_baselines

    stated = {relation["type"] for row in rows for relation in row.get("relations", ())}
    kinds = [kind for kind in RELATION_TYPES if kind in stated]
    for given in (True, False) if kinds else ():
        documents = evaluator.annotate(rows, given=given)
        RelationExtractor().annotate(documents)
        for kind in kinds:
            measure = f"{kind} pairs, " + ("mentions given" if given else "end to end")
            yield Result(corpus, measure, "litwatch", score_pairs(rows, documents, {kind}, overlap=not given))
    if "connectivity" in kinds:
        yield from connectivity_baselines(corpus, everything, rows)


def _as_text(result: "Result") -> str:
    score = result.score
    figures = ("" if value is None else f"{value:.1f}" for value in (score.precision, score.recall, score.score))
    return _ROW.format(result.corpus, result.measure, result.system, *figures, f"{score.n:,}")


def _as_json(result: "Result") -> bytes:
    return msgspec.json.encode(result._asdict() | result.score._asdict())
