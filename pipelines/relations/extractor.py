"""Fills in a document's relations and events."""

import hashlib
from collections.abc import Iterator, Sequence
from itertools import pairwise, product
from pathlib import Path

from msgspec import structs

from pipelines.document import Document, Relation
from pipelines.relations.candidates import FAMILIES, Pair, View, by_sentence, entity_type, find_views
from pipelines.relations.context import add_context
from pipelines.relations.cues import Wording
from pipelines.relations.events import find_events
from pipelines.relations.judge import Judge
from pipelines.relations.neighbours import ANAPHOR_PRECISION, Sentence, anaphor_views, traced_connections
from pipelines.relations.questions import SIGNS
from pipelines.relations.types import RelationType

MODEL_FOLDER = Path(__file__).parents[1] / "models" / "relations"


class RelationExtractor:
    def __init__(self, folder: Path = MODEL_FOLDER) -> None:
        self._judge = Judge(folder)
        self.version = hashlib.sha256(b"".join(path.read_bytes() for path in sorted(folder.iterdir()))).hexdigest()[:8]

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
        wording = Wording(view)
        as_written = self._judge.answers(view)
        # The corpora leave denied statements out, so those are found in the sentence with its denials removed.
        as_affirmed = self._judge.answers(wording.affirmed()) if wording.denials else as_written
        for pair, written, affirmed in zip(view.pairs, as_written, as_affirmed, strict=True):
            denied = wording.is_denied(wording.extent(pair))
            answers = affirmed if denied else written
            for row in FAMILIES[view.family]:
                if answers[row.name] >= self._judge.threshold(row.name):
                    yield from _describe(row, wording, pair, answers, denied)


def _describe(
    row: RelationType, wording: Wording, pair: Pair, answers: dict[str, float], denied: bool
) -> Iterator[Relation]:
    head, tail = (wording.view.mentions[index] for index in pair)
    extent = wording.extent(pair)
    directed = row.directed and not (answers.get(f"{row.name}.directed", 1) < 0.5 and wording.is_reciprocal(extent))
    if entity_type(head) != row.head or (directed and answers.get(f"{row.name}.forward", 1) < 0.5):
        head, tail = tail, head
    sign = SIGNS[max(SIGNS, key=lambda word: answers[f"{row.name}.{word}"])] if row.signed else None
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
