"""Why a paper is a hit: its best sentences, with the matches marked. The same for both indexes."""

import re
from collections import defaultdict
from itertools import accumulate, pairwise
from typing import Any, Literal

from msgspec import Struct

from pipelines.document import Document, Section, Span
from pipelines.errors import InputError
from pipelines.paper import Paper
from search.facts import Statement, section_at, sentence_number, statements
from search.plan import Plan
from search.rows import WINDOWS, IndexEntry, ends_of, keys_of, sentence_scores, strength_of
from search.words import NormalisedText, pattern_of

Match = Literal["stated", "doubted", "sentence", "paper"]
_SHOWN = 3
# A discarded paper was never split into sentences, and loading the real splitter takes seconds.
_ROUGH_SENTENCE = re.compile(r"\S.*?(?:(?<=[.?!])(?= +[A-Z])|$)", re.MULTILINE)


class Evidence(Struct):
    text: str
    start: int  # in the paper's text
    end: int
    section: Section
    marks: list[Span] = []  # in `text`; sorted and disjoint
    statements: list[Statement] = []
    topic_score: float | None = None

    def pieces(self) -> list[tuple[str, bool]]:
        return pieces(self.text, self.marks)

    def summary(self) -> dict[str, Any]:
        relations = [
            {
                "type": said.fact.type,
                "head": said.head,
                "tail": said.tail,
                "directed": said.fact.directed,
                "sign": said.fact.sign,
                "stance": said.stance,
                "confidence": round(said.confidence, 3),
                "taxon": said.taxon,
                "model": said.model,
            }
            for said in self.statements
        ]
        place = {"start": self.start, "end": self.end, "section": self.section}
        return {
            "text": self.text,
            **place,
            "marks": self.marks,
            "relations": relations,
            "topic_score": self.topic_score,
        }


class Hit(Struct):
    entry: IndexEntry
    score: float
    evidence: list[Evidence]
    match: Match | None = None  # how closely the paper ties a pair
    title_marks: list[Span] = []

    @property
    def paper(self) -> Paper:
        return self.entry.paper

    @property
    def document(self) -> Document | None:
        return self.entry.document

    def summary(self) -> dict[str, Any]:
        paper = self.paper
        return {
            "id": paper.id,
            "pmid": paper.pmid,
            "title": paper.title,
            "score": self.score,
            "evidence": [evidence.summary() for evidence in self.evidence],
            "match": self.match,
            "pmcid": paper.pmcid,
            "doi": paper.doi,
            "journal": paper.journal,
            "published": paper.published,
            "flags": paper.flags,
            "bands": self.entry.bands,
        }


class Results(Struct):
    total: int
    hits: list[Hit]


def pieces(text: str, marks: list[Span]) -> list[tuple[str, bool]]:
    """The text in parts, each with whether it is marked. The marks are sorted, and may overlap."""
    cuts = accumulate([0, *(edge for mark in marks for edge in mark), len(text)], max)
    return [(text[start:end], number % 2 == 1) for number, (start, end) in enumerate(pairwise(cuts)) if start < end]


def in_paragraph(entry: IndexEntry, start: int, end: int) -> Evidence:
    """The paragraph that holds a sentence, with the sentence as its one mark."""
    document = entry.document or entry.paper.to_document()
    if not 0 <= start < end <= len(document.text):
        raise InputError(f"Paper {entry.paper.id} has no text from {start} to {end}. It may have been revised.")
    first = document.text.rfind("\n", 0, start) + 1
    last = document.text.find("\n", end)
    return _cut(document, first, len(document.text) if last < 0 else last, [(start, end)])


def _cut(document: Document, start: int, end: int, spans: list[Span]) -> Evidence:
    marks: list[Span] = []
    for left, right in sorted((max(left, start) - start, min(right, end) - start) for left, right in spans):
        if marks and left <= marks[-1][1]:
            marks[-1] = (marks[-1][0], max(right, marks[-1][1]))
        elif left < right:
            marks.append((left, right))
    return Evidence(document.text[start:end], start, end, section_at(document, start), marks)


class _Sentence:
    """What one sentence holds of the query."""

    def __init__(self) -> None:
        self.spans: list[Span] = []
        self.terms: set[int] = set()
        self.entities: set[int] = set()  # places in the pair, and then in the other entities
        self.statements: list[Statement] = []


class Explainer:
    """Finds the evidence for one query in any number of papers."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._query = plan.query
        wanted = [*plan.pair, *plan.entities]
        self._keys = [set(entity.keys) for entity in wanted]
        self._any_key = set[str]().union(*self._keys)
        self._words = [pattern_of(term.spellings, prefix=term.prefix) for term in plan.terms]
        self._untagged = {
            place: pattern_of(entity.term.spellings, prefix=False) for place, entity in enumerate(wanted) if entity.term
        }

    def hit(self, entry: IndexEntry, score: float) -> Hit:
        document = entry.document or entry.paper.to_document()
        if not document.sentences:
            spans = [found.span() for found in _ROUGH_SENTENCE.finditer(document.text)]
            document = Document(document.id, document.text, document.blocks, sentences=spans, topics=document.topics)
        held = self._held(document) if document.sentences else {}
        chosen = self._allowed(document, held)
        match = self._match([held[number] for number in chosen]) if self._plan.pair else None
        if self._query.topic:
            evidence = self._on_topic(document, held, self._query.topic)
        else:
            evidence = [self._evidence(document, held, number, number) for number in self._best(held, chosen)]
        title_end = len(entry.paper.title)
        in_title = sorted(span for sentence in held.values() for span in sentence.spans if span[1] <= title_end)
        return Hit(entry, score, evidence, match, in_title)

    def _held(self, document: Document) -> dict[int, _Sentence]:
        held: dict[int, _Sentence] = defaultdict(_Sentence)

        def mark(span: Span) -> _Sentence:
            sentence = held[sentence_number(document.sentences, span[0])]
            sentence.spans.append(span)
            return sentence

        if self._words or self._untagged:
            text = NormalisedText(document.text)
            for place, pattern in enumerate(self._words):
                for span in text.find(pattern):
                    mark(span).terms.add(place)
            for place, pattern in self._untagged.items():
                for span in text.find(pattern):
                    mark(span).entities.add(place)
        for entity in document.entities if self._keys else ():
            if not self._any_key.isdisjoint(keys := keys_of(document, entity)):
                places = (place for place, wanted in enumerate(self._keys) if not wanted.isdisjoint(keys))
                mark((entity.start, entity.end)).entities.update(places)
        if document.relations and (self._keys or self._query.needs_statement):
            spans = {entity.id: (entity.start, entity.end) for entity in document.entities}
            for relation, said, ends in zip(document.relations, statements(document), ends_of(document), strict=True):
                if self.wants(said, *ends):
                    sentence = held[sentence_number(document.sentences, said.start)]
                    sentence.statements.append(said)
                    if self._plan.pair or self._query.needs_statement:
                        sentence.spans += [spans[relation.head], spans[relation.tail]]
        return held

    def wants(self, said: Statement, heads: list[str], tails: list[str], *, any_stance: bool = False) -> bool:
        """Whether the query is about this statement."""
        query = self._query
        if query.needs_statement and said.stance != "stated" and not any_stance:
            return False
        if round(said.confidence, 4) < query.min_confidence or query.relation not in (None, "", said.fact.type):
            return False
        if query.sections and said.section not in query.sections:
            return False
        if self._plan.pair:
            first, second = self._keys[:2]
            return any(a.intersection(heads) and b.intersection(tails) for a, b in ((first, second), (second, first)))
        return not self._keys or not self._any_key.isdisjoint(heads + tails)

    def _allowed(self, document: Document, numbers: Any) -> list[int]:
        sections = self._query.sections
        return [n for n in numbers if not sections or section_at(document, document.sentences[n][0]) in sections]

    def _match(self, sentences: list[_Sentence]) -> Match:
        if stances := {said.stance for sentence in sentences for said in sentence.statements}:
            return "stated" if "stated" in stances else "doubted"
        return "sentence" if any(sentence.entities >= {0, 1} for sentence in sentences) else "paper"

    def _best(self, held: dict[int, _Sentence], numbers: list[int]) -> list[int]:
        """The fullest sentence first; after it, those that show something new go ahead of the rest."""
        relating = self._plan.pair or self._query.needs_statement

        def worth(number: int) -> tuple[float, ...]:
            sentence = held[number]
            strength = max(map(strength_of, sentence.statements), default=0.0)
            new = len(sentence.terms - terms) + len(sentence.entities - entities)
            return strength if relating else 0, new, len(sentence.terms) + len(sentence.entities), strength, -number

        terms: set[int] = set()
        entities: set[int] = set()
        left, best = set(numbers), list[int]()
        while left and len(best) < _SHOWN:
            best.append(number := max(left, key=worth))
            left.remove(number)
            terms |= held[number].terms
            entities |= held[number].entities
        return best

    def _is_about(self, sentence: _Sentence) -> bool:
        if self._query.needs_statement:
            return bool(sentence.statements)
        if self._plan.pair:
            return bool(sentence.statements) or sentence.entities >= {0, 1}
        return bool(sentence.entities if self._keys else sentence.terms)

    def _on_topic(self, document: Document, held: dict[int, _Sentence], topic: str) -> list[Evidence]:
        about = [number for number, sentence in held.items() if self._is_about(sentence)]
        numbers = self._allowed(document, about) or self._allowed(document, held or range(len(document.sentences)))
        size = WINDOWS.get(self._query.level)
        windows = [window for window in document.window_topics if window.size == size]
        if windows:
            wanted = set(numbers)
            runs = [(w.topics.get(topic, 0.0), w.first, w.first + w.size - 1) for w in windows]
            runs = [run for run in runs if not wanted.isdisjoint(range(run[1], run[2] + 1))]
        else:
            scores = sentence_scores(document)
            runs = [(scores[number].get(topic, 0.0), number, number) for number in numbers]
        evidence: list[Evidence] = []
        for score, first, last in sorted(runs, key=lambda run: (-run[0], run[1])):
            if evidence and (len(evidence) == _SHOWN or score < (evidence[0].topic_score or 0) / 2):
                break
            found = self._evidence(document, held, first, last)
            if all(found.start >= other.end or found.end <= other.start for other in evidence):
                found.topic_score = round(score, 4)
                evidence.append(found)
        return evidence

    def _evidence(self, document: Document, held: dict[int, _Sentence], first: int, last: int) -> Evidence:
        last = min(last, len(document.sentences) - 1)
        said = [statement for n in range(first, last + 1) if n in held for statement in held[n].statements]
        end = max([document.sentences[last][1], *(statement.end for statement in said)])
        reach = range(first, sentence_number(document.sentences, end - 1) + 1)
        spans = [span for number in reach if number in held for span in held[number].spans]
        evidence = _cut(document, document.sentences[first][0], end, spans)
        evidence.statements = sorted(said, key=strength_of, reverse=True)
        return evidence
