"""Turns a query into a condition, an order, and what to mark in the hits. Names are resolved here."""

from collections.abc import Callable
from math import ceil
from typing import TYPE_CHECKING, get_args

from msgspec import Struct

from pipelines.errors import InputError
from pipelines.verdict import Band
from search.conditions import AllOf, AnyOf, Condition, HasUnit, Order, Phrase, Range, Terms
from search.facts import NAME, id_key, name_key
from search.query import Query
from search.rows import ANY_TYPE, DAY, SCALE, STATED, STRENGTH, SUREST, joined, journal_key, score_field
from search.syntax import Term, parse, term_of
from search.words import normalise

if TYPE_CHECKING:
    from pipelines.lexicons.lexicon import Lexicon

_FIELD_WEIGHTS = {"title": 2.0, "abstract": 1.0, "body": 0.5}
_OTHER_SPELLING = 0.6  # a rare spelling has a high IDF, which says nothing about the paper
_UNTAGGED = 0.2
_MOST_KEYS = 40


class Wanted(Struct):
    """An entity of the query."""

    keys: list[str]
    term: Term | None = None  # a name that no lexicon knows is also looked for as words


class Plan(Struct):
    query: Query
    where: Condition
    order: Order | None
    terms: list[Term]
    entities: list[Wanted]
    pair: list[Wanted]

    def score(self, ranked_by: float) -> float:
        if self.order is None:
            return round(ranked_by, 4)
        if self.order.field == "recency":
            return 0.0
        if self.order.field == _surest(self.query):
            return round(STATED + ranked_by / SCALE, 4)
        return (ranked_by // STRENGTH if self.order.field == "strength" else ranked_by) / SCALE


def look_up(name: str, lexicon: "Lexicon") -> Wanted:
    name = name.strip()
    if name.startswith(NAME):
        return Wanted([name_key(name.removeprefix(NAME))])
    found = lexicon.lookup(name)[:_MOST_KEYS]
    keys = [id_key(entry.id) for entry in found]
    if ":" in name and not any(map(str.isspace, name)):
        keys.append(id_key(name))
    if not any(entry.id.lower() == name.lower() for entry in found):
        keys.append(name_key(name))
    known = found or ":" in name or name_key(name).removeprefix(NAME) in lexicon.blocked
    term = term_of(name.rstrip("*")) if not known and normalise(name).strip() else None
    return Wanted(list(dict.fromkeys(keys)), term)


def make_plan(query: Query, lexicon: "Lexicon", resolve: Callable[[str], Wanted]) -> Plan:
    query.check()
    entities = [resolve(name) for name in query.entities]
    pair = [resolve(name) for name in query.pair or ()]
    parts = [*_filters(query, lexicon), *(_naming(wanted, query) for wanted in (*entities, *pair))]
    terms: list[Term] = []
    if query.words.strip():
        words, terms = parse(query.words, lambda term: _holding(term, query))
        parts.append(words)
    plan = Plan(query, AllOf(parts), None, terms, entities, pair)
    if query.needs_statement:
        surest = Range(_surest(query), round(query.min_confidence * SCALE))
        parts.append(HasUnit(_statement(plan)) if _narrows_statements(plan) else surest)
    plan.order = _order(plan)
    if query.topic and query.min_topic_score:
        least = Range(score_field(query.level, query.topic), round(query.min_topic_score * SCALE))
        units = _topic_units(plan)
        parts.append(least)
        if units:
            parts.append(HasUnit(AllOf([units, least])))
    return plan


def _filters(query: Query, lexicon: "Lexicon") -> list[Condition]:
    parts: list[Condition] = []
    with_discards = query.include_discarded or "discard" in query.bands
    if not with_discards:
        parts.append(Terms("state", ["analysed"]))
    if query.watch:
        bands = query.bands or [band for band in get_args(Band) if with_discards or band != "discard"]
        parts.append(Terms("bands", [joined(band, query.watch) for band in bands]))
    elif query.bands:
        parts.append(Terms("bands", query.bands))
    first, last = query.days()
    if first or last:
        parts.append(Range("recency", (first or 1) * DAY, (last + 1) * DAY - 1 if last else None))
    if query.journal.strip():
        parts.append(Terms("journal", [journal_key(query.journal.strip())]))
    if query.species:
        percents = range(ceil(query.min_share * 100 - 1e-6), 101)
        taxon = taxon_of(query.species, lexicon)
        parts.append(Terms("organisms", [joined(taxon, percent) for percent in percents]))
    if query.sections:
        parts.append(Terms("sections", query.sections))
    if query.ids is not None:
        parts.append(Terms("id", query.ids))
    return parts


def taxon_of(species: str, lexicon: "Lexicon") -> str:
    taxon = lexicon.taxon(species)
    if taxon is None:
        raise InputError(f"No species is known as {species!r}. Give its Latin name or its NCBI Taxonomy number.")
    return taxon


def _spelt(term: Term, weights: dict[str, float]) -> list[Condition]:
    return [
        Phrase(field, tokens, weight * (_OTHER_SPELLING if number else 1), term.prefix)
        for field, weight in weights.items()
        for number, tokens in enumerate(term.spellings)
    ]


def _holding(term: Term, query: Query, weight: float = 1.0) -> Condition:
    weights = dict.fromkeys(map(str, query.sections), 1.0) or _FIELD_WEIGHTS
    parts = _spelt(term, {field: weight * own for field, own in weights.items()})
    typed = term.typed.lower()
    if typed.startswith(("10.", "pmc")) or (typed.isdecimal() and len(typed) > 4):
        parts.append(Terms("identifiers", [typed]))
    return AnyOf(parts)


def _naming(wanted: Wanted, query: Query) -> Condition:
    named: Condition = AnyOf([Phrase("entities", [key]) for key in wanted.keys])
    if query.sections:
        named = AllOf([named, Terms("placed", [joined(place, key) for place in query.sections for key in wanted.keys])])
    return AnyOf([named, _holding(wanted.term, query, _UNTAGGED)]) if wanted.term else named


def _surest(query: Query) -> str:
    return score_field(SUREST, query.relation or ANY_TYPE)


def _narrows_statements(plan: Plan) -> bool:
    """If not, the paper's own row can answer, which is much quicker when there are very many statements."""
    return bool(plan.pair or plan.entities or plan.query.sections)


def _in_sections(query: Query) -> list[Condition]:
    return [Terms("section", query.sections)] if query.sections else []


def _statement(plan: Plan) -> Condition:
    """The units that are statements of the kind asked for."""
    query, parts = plan.query, _in_sections(plan.query)
    if plan.pair:
        ways = (plan.pair, plan.pair[::-1])
        parts.append(AnyOf([AllOf([Terms("heads", head.keys), Terms("tails", tail.keys)]) for head, tail in ways]))
    elif plan.entities:
        keys = [key for wanted in plan.entities for key in wanted.keys]
        parts.append(AnyOf([Terms("heads", keys), Terms("tails", keys)]))
    if query.needs_statement:
        parts.append(Terms("stated", [query.relation or ANY_TYPE]))
    if query.min_confidence:
        parts.append(Range("confidence", round(query.min_confidence * SCALE)))
    return AllOf(parts)


def _relating(plan: Plan) -> Condition:
    if plan.query.needs_statement:
        return _statement(plan)
    together = AllOf([*_in_sections(plan.query), *(Terms("entities", wanted.keys) for wanted in plan.pair)])
    return AnyOf([_statement(plan), together])


def _topic_units(plan: Plan) -> Condition | None:
    """The sentences whose topic score counts: those about what was asked. None if that is all of them."""
    if plan.query.level == "paper":
        return None
    if plan.pair or plan.query.needs_statement:
        return _relating(plan)
    about: list[Condition] = [Terms("entities", wanted.keys) for wanted in plan.entities]
    for term in [wanted.term for wanted in plan.entities if wanted.term] if about else plan.terms:
        about += _spelt(term, {"words": 1.0})
    parts = _in_sections(plan.query) + ([AnyOf(about)] if about else [])
    return AllOf(parts) if parts else None


def _order(plan: Plan) -> Order | None:
    query = plan.query
    if query.newest_first:
        return Order("recency")
    if query.topic:
        return Order(score_field(query.level, query.topic), _topic_units(plan))
    if query.needs_statement and not _narrows_statements(plan):
        return Order(_surest(query))
    if plan.pair or query.needs_statement:
        return Order("strength", _relating(plan))
    return None if plan.terms or plan.entities else Order("recency")
