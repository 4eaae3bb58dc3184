"""Fills in a document's relations and events."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise, product
from pathlib import Path

from msgspec import structs

from pipelines.document import Document, Relation
from pipelines.relations.candidates import FAMILIES, Pair, Sentence, View, by_sentence, entity_type, find_views
from pipelines.relations.context import add_context
from pipelines.relations.cues import Wording
from pipelines.relations.events import find_events
from pipelines.relations.judge import Answers, Judge
from pipelines.relations.neighbours import ANAPHOR_PRECISION, anaphor_views, traced_connections
from pipelines.relations.questions import SIGNS
from pipelines.relations.signs import sign_after_loss
from pipelines.relations.types import RelationType

MODEL_FOLDER = Path(__file__).parents[1] / "models" / "relations"
DENIAL_THRESHOLD = 0.5  # a wrong denial would put a right edge in conflict
BOTH_THRESHOLD = 0.75  # for a type whose opposite is likelier


class RelationExtractor:
    def __init__(self, folder: Path = MODEL_FOLDER) -> None:
        self._judge = Judge(folder)

    def annotate(self, documents: Sequence[Document]) -> None:
        """Needs sentences and entities. A document's result does not depend on the others."""
        for document in documents:
            mentions = by_sentence(document)
            document.relations = list(
                self._statements(document.text, list(zip(document.sentences, mentions, strict=True)))
            )
            add_context(document, mentions)
            document.events = list(find_events(document, mentions))

    def _statements(self, text: str, sentences: list[Sentence]) -> Iterator[Relation]:
        for span, mentions in sentences:
            for view in find_views(text, span, mentions):
                yield from self._relations(view)
        for previous, current in pairwise(sentences):
            if previous[1] and current[1]:
                yield from traced_connections(text, previous, current)
                for relation in (r for view in anaphor_views(text, previous, current) for r in self._relations(view)):
                    confidence = round(relation.confidence * ANAPHOR_PRECISION, 3)
                    yield structs.replace(relation, cross_sentence=True, confidence=confidence)

    def _relations(self, view: View) -> Iterator[Relation]:
        wording, thresholds = Wording(view), self._judge.calibration.thresholds
        # The corpora leave denied statements out, so those are found in the sentence with its denials removed.
        answers_if = cache(lambda denied: self._judge.answers(wording.affirmed() if denied else view))
        for number, pair in enumerate(view.pairs):
            extent = wording.extent(pair)
            if _are_one(view, pair) and not wording.is_reflexive(extent):
                continue
            denied = wording.is_denied(extent)
            answers = answers_if(denied)[number]
            for row in FAMILIES[view.family]:
                threshold = DENIAL_THRESHOLD if denied else thresholds[row.name]
                if answers[row.name] >= max(threshold, min(answers.get(row.opposite, 0), BOTH_THRESHOLD)):
                    yield from _describe(row, wording, pair, answers, denied)


def _are_one(view: View, pair: Pair) -> bool:
    """Whether both mentions name the same thing. Parts of a brain region may share its identifier."""
    first, second = (view.mentions[index] for index in pair)
    names = {" ".join(view.words[slice(*view.places[index])]).lower() for index in pair}
    same_gene = first.type == "gene" and first.ids and first.ids == second.ids
    return entity_type(first) == entity_type(second) and (len(names) == 1 or bool(same_gene))


def _describe(row: RelationType, wording: Wording, pair: Pair, answers: Answers, denied: bool) -> Iterator[Relation]:
    head, tail = (wording.view.mentions[index] for index in pair)
    extent = wording.extent(pair)
    directed = row.directed and not (answers.get(f"{row.name}.directed", 1) < 0.5 and wording.is_reciprocal(extent))
    forward = entity_type(head) == row.head and not (directed and answers.get(f"{row.name}.forward", 1) < 0.5)
    if not forward:
        head, tail = tail, head
    sign = None
    if row.signed:
        if wording.is_promoter(extent[0] if forward else extent[1] - 1):
            return  # a promoter is regulated, and regulates no other gene
        likeliest = max(SIGNS, key=lambda word: answers[f"{row.name}.{word}"])
        sign = sign_after_loss(wording, extent, forward) or SIGNS[likeliest]
    speculated, physical = wording.is_speculated(extent), row.name == "interaction" and wording.is_physical(extent)
    for source, target in product(*([end, *wording.view.followers.get(end.id, [])] for end in (head, tail))):
        yield Relation(
            type=row.name,
            head=source.id,
            tail=target.id,
            directed=directed,
            sign=sign,
            negated=denied,
            speculated=speculated,
            confidence=round(answers[row.name], 3),
            physical=physical,
        )
