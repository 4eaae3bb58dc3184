"""Runs the tagger over labelled documents and scores it, beside the rules that it should beat."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec

from pipelines.document import Document, Entity
from pipelines.entities.features import Reading
from pipelines.entities.species import RULES, SpeciesClues
from pipelines.entities.tagger import EntityTagger
from pipelines.errors import InputError
from pipelines.evaluation import (
    Result,
    Row,
    Score,
    labelled,
    score_abbreviations,
    score_links,
    score_spans,
    score_species,
)
from pipelines.lexicons.lexicon import HUMAN
from pipelines.paper import Paper, Unreadable
from pipelines.readers import read_records
from pipelines.readers.files import open_file
from pipelines.text.sentences import SentenceSplitter

SYSTEM = "litwatch"
_FURTHER_LABELS = ("abbreviations", "relations", "candidates", "equivs")


def read_labelled(path: Path) -> list[Row]:
    """Mentions and relations come from any format that has them; abbreviations from JSON Lines."""
    rows: list[Row] = []
    for record in read_records(path):
        if isinstance(record, Unreadable):
            raise InputError(f"{path}: {record.id}: {record.reason}")
        if isinstance(record, Paper):
            given = msgspec.to_builtins(record.given or Document("", ""))
            names = {"id": record.id, "pmid": record.pmid, "pmcid": record.pmcid, "text": record.text}
            rows.append(names | {key: given[key] for key in ("entities", "sentences", "relations")})
    with open_file(path) as stream:
        is_json_lines = (first := stream.readline().strip()).startswith(b"{") and first.endswith(b"}")
        lines = [line for line in (first, *stream) if line.strip()] if is_json_lines else []
    for row, stated in zip(rows, map(msgspec.json.decode, lines), strict=True) if len(lines) == len(rows) else ():
        row |= {key: stated[key] for key in _FURTHER_LABELS if stated.get(key)}
        _check_labels(row, path)
    return rows


def _check_labels(row: Row, path: Path) -> None:
    mentions = {entity["id"] for entity in row["entities"]}
    try:
        named = [relation[end] for relation in row.get("relations", ()) for end in ("head", "tail") if relation["type"]]
        named += [name for key in ("candidates", "equivs") for group in row.get(key, ()) for name in group]
        msgspec.convert({"id": "", "text": "", "abbreviations": row.get("abbreviations", [])}, Document)
        unknown = set(named) - mentions
    except (KeyError, TypeError, msgspec.ValidationError) as error:
        raise InputError(f"{path}: {row['id']}: a relation or abbreviation is incomplete ({error}).") from error
    if unknown:
        raise InputError(f"{path}: {row['id']}: a relation names {min(map(str, unknown))}, which is no mention's id.")


class Evaluator:
    def __init__(self, tagger: EntityTagger) -> None:
        self._tagger = tagger
        self._splitter = SentenceSplitter()

    def tag(self, documents: list[Document], *, given: bool = False) -> None:
        self._splitter.annotate(documents)
        self._tagger.annotate(documents, given=given)

    def annotate(self, rows: Sequence[Row], *, given: bool) -> list[Document]:
        documents = [Document(row["id"], row["text"]) for row in rows]
        for row, document in zip(rows, documents, strict=True) if given else ():
            document.entities = [Entity(e["id"], e["type"], e["start"], e["end"]) for e in row.get("entities", ())]
            document.sentences = [(start, end) for start, end in row.get("sentences", ())]
        self.tag(documents, given=given)
        return documents

    def results(self, corpus: str, rows: Sequence[Row]) -> Iterator[Result]:
        documents = self.annotate(rows, given=False)
        for kind in self._tagger.lexicon.types:
            if mentions := [mention for row in rows for mention in labelled(row, kind)]:
                yield Result(corpus, f"{kind} spans", SYSTEM, score_spans(rows, documents, kind))
                if (links := score_links(rows, documents, kind)).n:
                    yield Result(corpus, f"{kind} links", SYSTEM, links)
                if kind == "brain_region":
                    yield Result(corpus, "regions resolved", SYSTEM, self._resolved(rows))
                if kind == "gene" and any(mention.get("taxon") for mention in mentions):
                    yield from self._species(corpus, rows)
        if any(row.get("abbreviations") for row in rows):
            yield Result(corpus, "abbreviations", SYSTEM, score_abbreviations(rows, documents))

    def _resolved(self, rows: Sequence[Row]) -> Score:
        documents = self.annotate(rows, given=True)
        found = [bool(e.ids) for document in documents for e in document.entities if e.type == "brain_region"]
        return Score(100 * sum(found) / len(found), len(found))

    def _species(self, corpus: str, rows: Sequence[Row]) -> Iterator[Result]:
        """Where a rule does not apply, it answers human."""
        lexicon, measure = self._tagger.lexicon, "species of genes"
        documents = self.annotate(rows, given=True)
        yield Result(corpus, measure, SYSTEM, score_species(rows, documents, lexicon.taxon))
        answers: list[tuple[Entity, tuple[str | None, ...]]] = []
        for document in documents:
            reading = Reading(document.text, document.sentences, lexicon)
            genes = [entity for entity in document.entities if entity.type == "gene"]
            clues = SpeciesClues(document, self._tagger.other_mentions(document, reading, given=True)[0], reading)
            answers += zip(genes, clues.by_rules(genes), strict=True)
        for number, system in enumerate([*(f"rule: {rule}" for rule in RULES), "always human"]):
            for gene, by_rule in answers:
                gene.taxon = (*by_rule, None)[number] or HUMAN
            yield Result(corpus, measure, system, score_species(rows, documents, lexicon.taxon))
