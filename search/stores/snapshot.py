"""Answers from one commit of the embedded index. Tantivy has no nested documents, so units are joined here."""

from collections.abc import Callable, Iterable
from typing import Any

import tantivy
from tantivy import DocAddress, FieldType, Occur, Query

from search.conditions import AllOf, AnyOf, Condition, HasUnit, Not, Order, Phrase, Range, Terms

Ranked = list[tuple[Any, DocAddress]]
_FEW_PAPERS = 2_000  # up to here it is quicker to look up their units than to walk down all units


def _both(first: Query, second: Query, occur: Occur = Occur.Must) -> Query:
    return Query.boolean_query([(Occur.Must, first), (occur, second)])


class Table:
    """The papers, or the units."""

    def __init__(self, index: tantivy.Index, columns: dict[str, str]) -> None:
        self.searcher = index.searcher()
        self._schema = index.schema
        self._columns = columns

    def column(self, field: str) -> str | None:
        """None for a topic on which nothing has scored yet."""
        return self._columns.get(field) if field.startswith("score_") else field

    def among(self, serials: Iterable[int]) -> Query:
        return Query.const_score_query(Query.term_set_query(self._schema, "serial", list(serials)), 0.0)

    def top(self, query: Query, limit: int, column: str | None = None) -> tuple[int, Ranked]:
        limit = min(limit, self.searcher.num_docs)
        found: Any = self.searcher.search(query, max(limit, 1), order_by_field=column)
        return found.count, found.hits[:limit]

    def all(self, query: Query) -> Ranked:
        total, hits = self.top(query, _FEW_PAPERS, "serial")
        return hits if total == len(hits) else self.top(query, total, "serial")[1]

    def serials(self, hits: Ranked) -> list[Any]:
        return self.searcher.fast_field_values("serial", [address for _, address in hits])

    def query(self, condition: Condition, join: Callable[[Condition], Query] | None = None) -> Query:
        match condition:
            case Terms(field, [value]):
                return Query.const_score_query(Query.term_query(self._schema, field, value, "basic"), 0.0)
            case Terms(field, values):
                return Query.const_score_query(Query.term_set_query(self._schema, field, list(values)), 0.0)
            case Phrase():
                return Query.boost_query(self._phrase(condition), condition.weight)
            case Range(field, lowest, highest) if column := self.column(field):
                within = Query.range_query(self._schema, column, FieldType.Integer, lowest, highest)
                return Query.const_score_query(within, 0.0)
            case AllOf(parts):
                wanted = [(Occur.Must, self.query(part, join)) for part in parts if not isinstance(part, Not)]
                banned = [(Occur.MustNot, self.query(part.part, join)) for part in parts if isinstance(part, Not)]
                everything = [(Occur.Must, Query.const_score_query(Query.all_query(), 0.0))]
                return Query.boolean_query((wanted or everything) + banned)
            case AnyOf(parts) if parts:
                return Query.boolean_query([(Occur.Should, self.query(part, join)) for part in parts])
            case Not():
                return self.query(AllOf([condition]), join)
            case HasUnit(part) if join:
                return join(part)
        return Query.empty_query()

    def _phrase(self, phrase: Phrase) -> Query:
        # Tokens hold only letters and digits, so they are their own regular expressions.
        tokens: list[Any] = [*phrase.tokens[:-1], phrase.tokens[-1] + (".*" if phrase.prefix else "")]
        if len(tokens) > 1:
            return (Query.regex_phrase_query if phrase.prefix else Query.phrase_query)(
                self._schema, phrase.field, tokens
            )
        if phrase.prefix:
            return Query.regex_query(self._schema, phrase.field, tokens[0])
        return Query.term_query(self._schema, phrase.field, tokens[0], "freq")


class Snapshot:
    def __init__(self, papers: Table, units: Table) -> None:
        self.papers = papers
        self.units = units

    def _query(self, where: Condition) -> Query:
        return self.papers.query(where, self._having)

    def _having(self, unit: Condition) -> Query:
        return self.papers.among({serial for serial, _ in self.units.all(self.units.query(unit))})

    def count(self, where: Condition) -> int:
        return self.papers.top(self._query(where), 0, "recency")[0]

    def tally(self, field: str, prefix: str, where: Condition, limit: int) -> list[tuple[str, int]]:
        return self.papers.searcher.terms_with_prefix(field, prefix, self._query(where), limit)

    def record(self, address: DocAddress) -> bytes:
        return self.papers.searcher.doc(address)["record"][0]

    def rank(self, where: Condition, order: Order | None, limit: int) -> tuple[int, Ranked]:
        """The number of matching papers and the best of them. Those that have no such number follow, newest first."""
        query = self._query(where)
        if order is None or order.field == "recency":
            return self.papers.top(query, limit, order.field if order else None)
        column = self.papers.column(order.field)
        if column is None:
            total, ranked = self.papers.top(query, 0, "recency")
        elif order.units is None:
            total, ranked = self.papers.top(query, limit, column)
            ranked = [hit for hit in ranked if hit[0]]
        else:
            total, ranked = self._by_best_unit(query, self.units.query(order.units), column, limit)
        if len(ranked) < min(limit, total):
            rest = _both(query, self.papers.among(self.papers.serials(ranked)), Occur.MustNot)
            ranked += [(0, address) for _, address in self.papers.top(rest, limit - len(ranked), "recency")[1]]
        return total, ranked

    def _by_best_unit(self, papers: Query, units: Query, column: str, limit: int) -> tuple[int, Ranked]:
        total, some = self.papers.top(papers, _FEW_PAPERS, "serial")
        if total <= _FEW_PAPERS:
            units = _both(units, self.units.among(serial for serial, _ in some))
        wanted, depth = min(limit, total), max(10 * limit, 500)
        while True:
            hits = [hit for hit in self.units.top(units, depth, column)[1] if hit[0]]
            best: dict[int, int] = {}
            for serial, (score, _) in zip(self.units.serials(hits), hits, strict=True):
                best.setdefault(serial, score)
            matching = dict(self.papers.all(_both(papers, self.papers.among(best))))
            if len(matching) >= wanted or len(hits) < depth:
                return total, [(score, matching[serial]) for serial, score in best.items() if serial in matching][
                    :limit
                ]
            depth *= 8
