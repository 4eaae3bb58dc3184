"""The questions behind the pages: completing a name, all that is known of an entity, and of a pair."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import TYPE_CHECKING

from msgspec import Struct

from pipelines.errors import NotFoundError
from pipelines.lexicons.entry import Entry
from search.conditions import AllOf, Phrase, Range
from search.evidence import Hit
from search.facts import NAME, Fact, Node, adds_nothing, id_key, name_key
from search.index import MOST_TOPICS, Index
from search.query import Query
from search.rows import SCALE, joined, score_field

if TYPE_CHECKING:
    from pipelines.lexicons.lexicon import Lexicon

_CANDIDATES = 30  # at most, from the index and from the lexicon each
_SPARE = 5  # several names may stand for one entity
_MOST_LINKS = 60_000
_MOST_YEARS = 500
_BEST_SENTENCES = 3
_ON_TOPIC = 0.5


class Suggestion(Struct):
    key: str
    name: str
    type: str
    taxon: str | None = None  # of a gene
    species: str = ""
    matched: str = ""  # the name or synonym that the typed text begins
    papers: int = 0


class Link(Struct):
    """One fact, over all papers but those retracted. The counts are of distinct papers."""

    fact: Fact
    head: Node
    tail: Node
    papers: int = 0  # that state it
    denied: int = 0
    speculated: int = 0
    confidence: float = 0.0  # of its surest statement
    species: list[str] = []  # the commonest first


class EntityProfile(Struct):
    entity: Suggestion
    papers: int
    partners: list[Link]
    locations: list[Link]
    years: dict[int, int]
    best: dict[str, list[Hit]]  # by topic, for the topics that its sentences are on


def suggest(index: Index, lexicon: "Lexicon", text: str, limit: int = 10) -> list[Suggestion]:
    """Entities with a name, synonym or identifier that begins with `text`.

    Those in the index come first: the ones so named exactly, and then by their number of papers.
    """
    Query(entities=[text.strip() or "-"]).check()
    start = name_key(text).removeprefix(NAME)
    if not start:
        return []
    found: dict[str, Suggestion] = {}
    exact: set[str] = set()
    weighed = min(limit + _SPARE, _CANDIDATES)  # each costs Elasticsearch a search
    for entry in [*(named := lexicon.lookup(text)[:_CANDIDATES]), *lexicon.complete(text, min(limit, weighed))]:
        found.setdefault(id_key(entry.id), _from_entry(entry, start))
    exact.update(id_key(entry.id) for entry in named)
    meant: dict[str, Suggestion] = {}  # what each name most often stands for
    for name, node, taxon in index.names(start, weighed):
        usual = meant.get(name)
        if usual and not _is_bare(usual) and node.key == NAME + name:  # the same, where it was not identified
            if not name_key(usual.matched).startswith(NAME + start):
                usual.matched = node.name
            continue
        suggestion = Suggestion(node.key, node.name, node.type, taxon, matched=node.name)
        meant.setdefault(name, found.setdefault(node.key, suggestion))
        if name == start:
            exact.add(node.key)
    counts = index.store.counts([Phrase("entities", [key]) for key in found])
    for suggestion, papers in zip(found.values(), counts, strict=True):
        suggestion.papers = papers
    # A bare name counts every mention so written, identified or not, so it must not outrank what it stands for.
    ranked = sorted(found.values(), key=lambda one: (not one.papers, one.key not in exact, _is_bare(one), -one.papers))
    for suggestion in ranked[:limit]:
        suggestion.species = species_name(suggestion.taxon, lexicon)
    return ranked[:limit]


def _is_bare(suggestion: Suggestion) -> bool:
    return suggestion.key.startswith(NAME)


def _from_entry(entry: Entry, start: str = "") -> Suggestion:
    names = (name for name in (*entry.names, *entry.xrefs) if name_key(name).startswith(NAME + start))
    taxon = entry.taxon if entry.type == "gene" else None
    return Suggestion(id_key(entry.id), entry.name, entry.type, taxon, matched=next(names, entry.name))


def species_name(taxon: str | None, lexicon: "Lexicon") -> str:
    if not taxon:
        return ""
    entry = lexicon.entry(f"NCBITaxon:{taxon}")
    return entry.name if entry else f"taxon {taxon}"


def _identify(index: Index, lexicon: "Lexicon", text: str) -> Suggestion:
    """The entity with this key, or else the one of this name that most papers are about."""
    text = text.strip()
    if entry := lexicon.entry(text):
        return _from_entry(entry)
    if text.startswith(NAME):
        for _, node, _ in index.names(joined(name_key(text.removeprefix(NAME)).removeprefix(NAME), text), 1):
            return Suggestion(node.key, node.name, node.type)
        text = text.removeprefix(NAME)
    keys = set(index.resolve(text, lexicon).keys)
    for suggestion in suggest(index, lexicon, text, 2 * _CANDIDATES):
        if suggestion.key in keys or name_key(suggestion.name) in keys:
            return suggestion
    raise NotFoundError(f"No lexicon and no indexed paper names {text!r}. Try it as words in a search.")


def entity_profile(index: Index, lexicon: "Lexicon", entity: str, min_confidence: float = 0) -> EntityProfile:
    Query(entities=[entity], min_confidence=min_confidence).check()
    subject = _identify(index, lexicon, entity)
    subject.species = species_name(subject.taxon, lexicon)
    dated = index.store.tally("year", "", Phrase("entities", [subject.key]), _MOST_YEARS)
    subject.papers = sum(papers for _, papers in dated)
    links = _links(_link_terms(index, [subject.key]), lexicon, min_confidence)
    return EntityProfile(
        entity=subject,
        papers=subject.papers,
        partners=[link for link in links if link.fact.type != "localization" or link.head.key != subject.key],
        locations=[link for link in links if link.fact.type == "localization" and link.head.key == subject.key],
        years={int(year): papers for year, papers in sorted(dated) if year != "0"},
        best=_best_by_topic(index, lexicon, subject.key),
    )


def _best_by_topic(index: Index, lexicon: "Lexicon", key: str) -> dict[str, list[Hit]]:
    named = Phrase("entities", [key])
    topics = [topic for topic, _ in index.store.tally("topics", "", named, MOST_TOPICS)]
    on_topic = [AllOf([named, Range(score_field("sentence", topic), round(_ON_TOPIC * SCALE))]) for topic in topics]
    best = {}
    for topic, papers in zip(topics, index.store.counts(on_topic), strict=True):
        query = Query(entities=[key], topic=topic, limit=_BEST_SENTENCES)
        if papers and (hits := [hit for hit in index.search(query, lexicon).hits if hit.score >= _ON_TOPIC]):
            best[topic] = hits
    return dict(sorted(best.items(), key=lambda item: -item[1][0].score))


def pair_profile(index: Index, lexicon: "Lexicon", a: str, b: str, min_confidence: float = 0) -> list[Link]:
    """What papers state, deny or speculate of two entities, in either direction."""
    Query(pair=(a, b), min_confidence=min_confidence).check()
    first, second = (_node_keys(index, lexicon, name) for name in (a, b))
    terms = []
    for term, papers in _link_terms(index, first):
        key, fact_key, _ = term.split("\t", 2)
        fact = Fact.from_key(fact_key)
        other = fact.tail if key == fact.head else fact.head
        if other in second and not (other in first and key in second and other < key):  # else listed under both
            terms.append((term, papers))
    return _links(terms, lexicon, min_confidence)


def _node_keys(index: Index, lexicon: "Lexicon", name: str) -> set[str]:
    """The ends of facts that a search for this name finds: its entries, and whatever papers mean by it."""
    keys = set(index.resolve(name, lexicon).keys)
    for key in [key for key in keys if key.startswith(NAME)]:
        keys.update(node.key for _, node, _ in index.names(joined(key.removeprefix(NAME), ""), _CANDIDATES))
    return keys


def _link_terms(index: Index, keys: Iterable[str]) -> list[tuple[str, int]]:
    keys = sorted(keys)
    counts = index.store.counts([Phrase("entities", [key]) for key in keys])
    present = [key for key, papers in zip(keys, counts, strict=True) if papers]
    return [term for key in present for term in index.store.tally("links", joined(key, ""), AllOf(), _MOST_LINKS)]


def _links(terms: list[tuple[str, int]], lexicon: "Lexicon", min_confidence: float) -> list[Link]:
    links: dict[str, Link] = {}
    taxa: dict[str, Counter[str]] = defaultdict(Counter)
    for term, papers in terms:
        _, key, stance, percent, taxon, head_name, head_type, tail_name, tail_type = term.split("\t")
        confidence = int(percent) / 100
        if confidence < min_confidence:
            continue
        if key not in links:
            fact = Fact.from_key(key)
            links[key] = Link(fact, Node(fact.head, head_name, head_type), Node(fact.tail, tail_name, tail_type))
        link = links[key]
        if stance == "stated":
            link.papers += papers
            link.confidence = max(link.confidence, confidence)
        elif stance == "denied":
            link.denied += papers
        else:
            link.speculated += papers
        if taxon:
            taxa[key][taxon] += papers
    for key, counted in taxa.items():
        links[key].species = [species_name(taxon, lexicon) for taxon, _ in counted.most_common()]
    stating = {link.fact: link.papers for link in links.values()}

    def order(link: Link) -> tuple[object, ...]:
        return (
            not link.papers,
            adds_nothing(link.fact, stating),
            -link.papers,
            -link.confidence,
            -link.denied,
            link.fact.key,
        )

    return sorted(links.values(), key=order)
