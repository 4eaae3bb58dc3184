"""Cuts a document into views: a sentence as the models read it, with the mention pairs that they judge."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise

from pipelines.document import Document, Entity, Span
from pipelines.relations.types import RELATION_TYPES, RelationType

Pair = tuple[int, int]
Sentence = tuple[Span, list[Entity]]  # with the mentions in it

# Relation types between the same entity types form a family, and share their views.
FAMILIES: dict[str, list[RelationType]] = {}
for _row in RELATION_TYPES.values():
    FAMILIES.setdefault(f"{_row.head}-{_row.tail}", []).append(_row)

GENE_LIKE = frozenset({"protein", "complex", "protein_complex", "protein_family", "gene_family"})
WORD = re.compile(r"[^\W_]+|\S")
LIST_SEPARATOR = re.compile(r"\s*(?:[,;/]\s*(?:(?:and|or)\s)?|(?:and|or|and/or)\s)\s*(?:the\s+)?")

# These keep the cost of a sentence linear in its length.
LONGEST_LIST = 12  # the middle of a longer list is not read; it shares the verdicts of the member before it
MOST_MENTIONS = 24
MOST_WORDS = 200
MARGIN = 50


@dataclass(slots=True)
class View:
    family: str
    sentence: Span
    words: list[str]  # a mention is one word, or several where mentions overlap
    offsets: list[int]  # of the words in the document
    types: list[str]  # of the innermost mention over each word, or ""
    mentions: list[Entity]
    places: list[Span]  # of the mentions in `words`
    pairs: list[Pair]  # indexes of `mentions`, the earlier first
    followers: dict[str, list[Entity]]  # mention id -> the unread members of its list


def entity_type(mention: Entity) -> str:
    return "gene" if mention.type in GENE_LIKE else mention.type


def by_sentence(document: Document) -> list[list[Entity]]:
    """The mentions inside each sentence, in order; those with the same span and type count once."""
    distinct = {(m.start, -m.end, entity_type(m)): m for m in reversed(document.entities) if m.start < m.end}
    mentions = [distinct[key] for key in sorted(distinct)]
    starts = [m.start for m in mentions]
    return [
        [m for m in mentions[bisect_left(starts, start) : bisect_left(starts, end)] if m.end <= end]
        for start, end in document.sentences
    ]


def document_views(document: Document) -> Iterator[View]:
    for sentence, mentions in zip(document.sentences, by_sentence(document), strict=True):
        yield from find_views(document.text, sentence, mentions)


def find_views(text: str, sentence: Span, mentions: list[Entity]) -> Iterator[View]:
    if len(mentions) < 2:
        return
    for family, (row, *_) in FAMILIES.items():
        own = [m for m in mentions if entity_type(m) in (row.head, row.tail)]
        if len(own) > 1 and len({entity_type(m) for m in own}) == len({row.head, row.tail}):
            yield from _family_views(text, sentence, family, own)


def _family_views(text: str, sentence: Span, family: str, mentions: list[Entity]) -> Iterator[View]:
    """One view or, of a very long sentence, overlapping ones that share no pair."""
    whole, row = read_sentence(text, sentence, family, mentions), FAMILIES[family][0]
    mentions, places = whole.mentions, whole.places
    first = done = 0
    while done < len(mentions):
        last = first + 1
        while last < min(len(mentions), first + MOST_MENTIONS) and places[last][1] - places[first][0] <= MOST_WORDS:
            last += 1
        part, spans = mentions[first:last], places[first:last]
        pairs = [
            (i, j)
            for (i, a), (j, b) in combinations(enumerate(part), 2)
            if first + j >= done and spans[i] != spans[j] and {entity_type(a), entity_type(b)} == {row.head, row.tail}
        ]
        if pairs:
            low = max(0, spans[0][0] - MARGIN)
            cut = slice(low, max(end for _, end in spans) + MARGIN)
            shifted = [(start - low, end - low) for start, end in spans]
            yield View(
                family,
                sentence,
                whole.words[cut],
                whole.offsets[cut],
                whole.types[cut],
                part,
                shifted,
                pairs,
                whole.followers,
            )
        first, done = max(first + 1, (first + last) // 2), max(done, last)


def lists(text: str, mentions: Sequence[Entity]) -> Iterator[list[Entity]]:
    """Groups mentions into runs such as "A, B and C"."""
    members = list(mentions[:1])
    for before, mention in pairwise(mentions):
        if entity_type(before) != entity_type(mention) or not LIST_SEPARATOR.fullmatch(text, before.end, mention.start):
            yield members
            members = []
        members.append(mention)
    if members:
        yield members


def read_sentence(text: str, sentence: Span, family: str, mentions: list[Entity]) -> View:
    """The whole sentence as a view, without pairs."""
    followers = {members[2].id: members[3:-1] for members in lists(text, mentions) if len(members) > LONGEST_LIST}
    unread = {m.id for members in followers.values() for m in members}
    mentions = [m for m in mentions if m.id not in unread]
    skipped = {m.end: followers[m.id][-1].end for m in mentions if m.id in followers}
    edges = sorted({*sentence, *(m.start for m in mentions), *(m.end for m in mentions)})
    covering = {}
    for mention in mentions:
        for edge in edges[bisect_left(edges, mention.start) : bisect_left(edges, mention.end)]:
            covering[edge] = entity_type(mention)
    words: list[str] = []
    offsets, types, word_at = [], [], {}
    for start, end in pairwise(edges):
        word_at[start] = len(words)
        if start in covering:
            found = [(text[start:end].strip(), start)]
        else:
            found = [(match[0], match.start()) for match in WORD.finditer(text, skipped.get(start, start), end)]
        for word, offset in found:
            words.append(word)
            offsets.append(offset)
            types.append(covering.get(start, ""))
    word_at[edges[-1]] = len(words)
    places = [(word_at[m.start], word_at[m.end]) for m in mentions]
    return View(family, sentence, words, offsets, types, mentions, places, [], followers)
