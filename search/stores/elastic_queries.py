"""Rows and conditions in Elasticsearch's terms. Only what every build of the server has is used."""

from typing import Any

from search import rows as layout
from search.conditions import AllOf, AnyOf, Condition, HasUnit, Not, Order, Phrase, Range, Terms

Json = dict[str, Any]
_UNITS = "units."


def _properties(texts: tuple[str, ...], keywords: tuple[str, ...], numbers: tuple[str, ...]) -> Json:
    tallied = ("names", "links", "year", "topics", "id")
    return {
        **{name: {"type": "text", "analyzer": "whitespace"} for name in texts},
        **{name: {"type": "keyword", "doc_values": name in tallied} for name in keywords},
        **{name: {"type": "long"} for name in numbers},
    }


def definition() -> Json:
    papers = _properties(layout.PAPER_TEXTS, layout.PAPER_KEYWORDS, layout.PAPER_NUMBERS)
    papers["entities"]["index_options"] = "freqs"
    papers["names"]["eager_global_ordinals"] = True  # so that no keystroke pays for the last write
    units = _properties(layout.UNIT_TEXTS, layout.UNIT_KEYWORDS, layout.UNIT_NUMBERS)
    return {
        "settings": {
            "auto_expand_replicas": "0-1",
            "mapping.nested_objects.limit": 500_000,
            "max_regex_length": 5_000,
            "refresh_interval": "30s",  # every write asks for its own
        },
        "mappings": {
            "_meta": {"format": layout.FORMAT},
            "_source": {"includes": ["id", "record"]},
            "dynamic_templates": [{"topic_scores": {"match": "score_*", "mapping": {"type": "short"}}}],
            "properties": {
                **papers,
                "units": {"type": "nested", "properties": units},
                "record": {"type": "text", "index": False},
            },
        },
    }


def to_query(condition: Condition, path: str = "") -> Json:
    match condition:
        case Terms(field, values):
            return {"bool": {"filter": {"terms": {path + field: list(values)}}}}
        case Phrase(field, tokens, weight, prefix):
            if len(tokens) == 1:
                return {"prefix" if prefix else "term": {path + field: {"value": tokens[0], "boost": weight}}}
            phrase = {"query": " ".join(tokens), "boost": weight, **({"max_expansions": 500} if prefix else {})}
            return {"match_phrase_prefix" if prefix else "match_phrase": {path + field: phrase}}
        case Range(field, lowest, highest):
            return {"bool": {"filter": {"range": {path + field: {"gte": lowest, "lte": highest}}}}}
        case AllOf(parts):
            return {"bool": {"must": [to_query(part, path) for part in parts]}}
        case AnyOf(parts) if parts:
            return {"bool": {"should": [to_query(part, path) for part in parts]}}
        case Not(part):
            return {"bool": {"must_not": to_query(part, path)}}
        case HasUnit(part):
            return {"nested": {"path": "units", "query": to_query(part, _UNITS), "score_mode": "none"}}
    return {"match_none": {}}


def to_sort(order: Order | None) -> list[Json]:
    newest = {"recency": "desc"}
    if order is None:
        return [{"_score": "desc"}, newest]
    if order.field == "recency":
        return [newest]
    options = {"order": "desc", "missing": 0, "unmapped_type": "short"}
    if order.units is None:
        return [{order.field: options}, newest]
    nested = {"path": "units", "filter": to_query(order.units, _UNITS)}
    return [{_UNITS + order.field: {**options, "mode": "max", "nested": nested}}, newest]


def to_tally(field: str, prefix: str, where: Condition, limit: int) -> Json:
    terms: Json = {"field": field, "size": limit}
    filters = [to_query(where)]
    if prefix:
        terms["include"] = "".join(letter if letter.isalnum() else "\\" + letter for letter in prefix) + ".*"
        filters.append({"prefix": {field: prefix}})
    if field == "links":
        terms["execution_hint"] = "map"  # few papers, and very many values
    return {"size": 0, "query": {"bool": {"filter": filters}}, "aggs": {"values": {"terms": terms}}}
