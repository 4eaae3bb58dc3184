"""Scores annotations against a labelled file. Only what the file labels is judged."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence, Set
from typing import Any, NamedTuple

from pipelines.document import Document, Span

Row = dict[str, Any]  # a labelled document, which may have keys that the annotation format lacks
_UNJUDGED_RANKS = {"genus", "strain", "higher_taxon", "out_of_scope"}
_LINKED_TO = {"gene": "NCBIGene:", "species": "NCBITaxon:", "chemical": "MESH:", "disease": "MESH:", "location": "GO:"}


class Score(NamedTuple):
    score: float  # F1 or accuracy, in per cent
    n: int
    precision: float | None = None
    recall: float | None = None


class Result(NamedTuple):
    corpus: str
    measure: str
    system: str
    score: Score


def f1(couples: Iterable[tuple[Set[Hashable], Set[Hashable]]]) -> Score:
    hits = wanted = given = 0
    for gold, predicted in couples:
        hits, wanted, given = hits + len(gold & predicted), wanted + len(gold), given + len(predicted)
    return Score(200 * hits / max(wanted + given, 1), wanted, 100 * hits / max(given, 1), 100 * hits / max(wanted, 1))


def accuracy(outcomes: Iterable[bool]) -> Score:
    judged = list(outcomes)
    return Score(100 * sum(judged) / max(len(judged), 1), len(judged))


def labelled(row: Row, *types: str) -> list[Row]:
    return [entity for entity in row.get("entities") or () if entity["type"] in types]


def span(entity: Row) -> Span:
    return entity["start"], entity["end"]


def score_spans(rows: Sequence[Row], documents: Sequence[Document], kind: str) -> Score:
    """A species predicted on a genus, strain or higher taxon is not judged."""

    def couple(row: Row, document: Document) -> tuple[set[Span], set[Span]]:
        wanted = set(map(span, labelled(row, kind)))
        unjudged = set(map(span, labelled(row, *_UNJUDGED_RANKS))) - wanted if kind == "species" else set()
        return wanted, {(entity.start, entity.end) for entity in document.entities if entity.type == kind} - unjudged

    return f1(map(couple, rows, documents))


def score_links(rows: Sequence[Row], documents: Sequence[Document], kind: str) -> Score:
    """The distinct identifiers of each document."""

    def judged(lists: Iterable[list[str]]) -> set[str]:
        return {identifier for ids in lists for identifier in ids if identifier.startswith(_LINKED_TO.get(kind, ""))}

    return f1(
        (
            judged(e.get("ids") or [] for e in labelled(row, kind)),
            judged(e.ids for e in found.entities if e.type == kind),
        )
        for row, found in zip(rows, documents, strict=True)
    )


def score_species(rows: Sequence[Row], documents: Sequence[Document], lift: Callable[[str], str | None]) -> Score:
    """Accuracy on the labelled genes that have a species. `lift` turns a strain into its species."""
    outcomes = []
    for row, document in zip(rows, documents, strict=True):
        found = {(entity.start, entity.end): entity.taxon for entity in document.entities if entity.type == "gene"}
        wanted = {span(gene): lift(str(gene["taxon"])) for gene in labelled(row, "gene") if gene.get("taxon")}
        outcomes += [found.get(at) == taxon for at, taxon in wanted.items()]
    return accuracy(outcomes)


def score_abbreviations(rows: Sequence[Row], documents: Sequence[Document]) -> Score:
    return f1(
        (
            {(pair["short"], pair["long"].lower()) for pair in row.get("abbreviations") or ()},
            {(pair.short, pair.long.lower()) for pair in document.abbreviations},
        )
        for row, document in zip(rows, documents, strict=True)
    )


def score_pairs(
    rows: Sequence[Row],
    documents: Sequence[Document],
    types: Set[str],
    *,
    directed: bool = False,
    overlap: bool = False,
) -> Score:
    """Pairs of mentions in a relation that is not denied. With `overlap`, a mention need only touch a labelled one."""

    def couple(row: Row, document: Document) -> tuple[set[Hashable], set[Hashable]]:
        spans = {entity["id"]: span(entity) for entity in row.get("entities") or ()}
        found = {entity.id: (entity.start, entity.end) for entity in document.entities}
        if overlap:
            found = {name: _most_overlapping(at, spans.values()) for name, at in found.items()}
        wanted = [
            (r["type"], spans[r["head"]], spans[r["tail"]]) for r in row.get("relations") or () if not r.get("negated")
        ]
        given = [(r.type, found[r.head], found[r.tail]) for r in document.relations if not r.negated]
        return set(keys(wanted, row, spans)), set(keys(given, row, spans))

    def keys(statements: list[tuple[str, Span, Span]], row: Row, spans: dict[str, Span]) -> Iterator[Hashable]:
        judged = {frozenset(spans[name] for name in pair) for pair in row.get("candidates", ())}
        same = {spans[name]: spans[group[0]] for group in row.get("equivs", ()) for name in group}
        sentences = row.get("sentences") or [(0, len(row["text"]))]
        for kind, head, tail in statements:
            together = any(start <= min(*head, *tail) and max(*head, *tail) <= end for start, end in sentences)
            if kind in types and head != tail and together and (not judged or frozenset((head, tail)) in judged):
                ends = same.get(head, head), same.get(tail, tail)
                yield (kind, *ends) if directed else frozenset(ends)

    return f1(map(couple, rows, documents))


def _most_overlapping(at: Span, others: Iterable[Span]) -> Span:
    shared, best = max(((min(at[1], end) - max(at[0], start), (start, end)) for start, end in others), default=(0, at))
    return best if shared > 0 else at
