"""The index of papers, the same whether Elasticsearch or the embedded engine holds it."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from pipelines.errors import InputError, SettingsError
from pipelines.topics.names import SHIPPED_TOPICS
from search.conditions import AllOf, Terms
from search.evidence import Explainer, Hit, Results
from search.facts import NAME, Node
from search.plan import Plan, Wanted, look_up, make_plan
from search.query import Query
from search.rows import IndexEntry, joined, read_record, recency_of, to_row
from search.stores import Store

if TYPE_CHECKING:
    from pipelines.lexicons.lexicon import Lexicon

__all__ = ["Index", "IndexEntry", "open_index"]

_LONGEST_ID = 512  # bytes; Elasticsearch's limit, which would otherwise fail a whole batch
MOST_TOPICS = 1_000


def open_index(
    folder: Path,
    *,
    url: str | None = None,
    name: str = "litwatch",
    username: str | None = None,
    password: str | None = None,
    api_key: str | None = None,
    ca_file: Path | str | None = None,
) -> "Index":
    """The index at `url`, or else the one in `folder`. Neither is touched until it is used."""
    if not url:
        from search.stores.embedded import EmbeddedStore

        return Index(EmbeddedStore(folder))
    if not re.fullmatch(r"[a-z0-9][a-z0-9._-]{0,199}", name) or name.endswith("-next"):
        raise SettingsError(f"An index cannot be named {name!r}. Use small letters, digits, - and _, and no '-next'.")
    from search.stores.elastic import ElasticStore, Server

    return Index(ElasticStore(Server(url, username, password, api_key, ca_file), name))


class Index:
    """Safe to share between threads. Raises ServiceError when the store fails."""

    def __init__(self, store: Store) -> None:
        self.store = store

    def identity(self) -> str | None:
        """Changes when the index is made anew. None while there is none."""
        return self.store.identity()

    def count(self) -> int:
        return self.store.counts([AllOf()])[0]

    def write(self, entries: Iterable[IndexEntry], deleted_ids: Iterable[str] = ()) -> dict[str, str]:
        """Replaces and deletes whole papers, searchably and durably. Returns why each refused paper was refused."""
        latest = {entry.paper.id: entry for entry in entries}
        rows, refused = [], {}
        for paper_id, entry in latest.items():
            if not _is_usable(paper_id):
                refused[paper_id] = f"its id is empty or longer than {_LONGEST_ID} bytes"
                continue
            try:
                rows.append(to_row(entry))
            except (ValueError, LookupError) as error:
                refused[paper_id] = f"its text or analysis is malformed ({type(error).__name__}: {error})"
        gone = [paper_id for paper_id in deleted_ids if paper_id not in latest and _is_usable(paper_id)]
        return refused | self.store.write(rows, gone)

    @contextmanager
    def rebuild(self) -> Iterator["Index"]:
        """An empty index to fill. It takes this one's place, in one step, if the block ends well."""
        with self.store.rebuild() as fresh:
            yield Index(fresh)

    def get(self, paper_id: str) -> IndexEntry | None:
        _, found = self.store.find(Terms("id", [paper_id]), None, 0, 1)
        return read_record(found[0][1]) if found else None

    def search(self, query: Query, lexicon: "Lexicon") -> Results:
        plan = self.plan(query, lexicon)
        total, found = self.store.find(plan.where, plan.order, query.offset, query.limit)
        explainer = Explainer(plan)
        hits = [explainer.hit(read_record(record), plan.score(ranked_by)) for ranked_by, record in found]
        hits.sort(key=lambda hit: (hit.score, recency_of(hit.paper)), reverse=True)
        return Results(total, hits)

    def scan(self, query: Query, lexicon: "Lexicon") -> Iterator[Hit]:
        """Every hit, best first, whatever the query's limit and offset."""
        plan = self.plan(query, lexicon)
        explainer = Explainer(plan)
        found = self.store.scan(plan.where, plan.order)
        return (explainer.hit(read_record(record), plan.score(ranked_by)) for ranked_by, record in found)

    def topics(self) -> list[str]:
        """The shipped topics, and a lab's own on which papers have been scored."""
        scored = {topic for topic, _ in self.store.tally("topics", "", AllOf(), MOST_TOPICS)}
        return [*SHIPPED_TOPICS, *sorted(scored.difference(SHIPPED_TOPICS))]

    def names(self, start: str, limit: int) -> list[tuple[str, Node, str | None]]:
        """The commonest names in the papers that begin so, each with what it stands for and that gene's taxon."""
        terms = (term.split("\t") for term, _ in self.store.tally("names", start, AllOf(), limit))
        return [(written, Node(key, name, kind), taxon or None) for written, key, kind, taxon, name in terms]

    def resolve(self, name: str, lexicon: "Lexicon") -> Wanted:
        """A name that no lexicon knows stands for what papers mostly mean by it, as in "CONSTANS (CO)"."""
        wanted = look_up(name, lexicon)
        if wanted.term:
            for _, node, _ in self.names(joined(wanted.keys[0].removeprefix(NAME), ""), 1):
                wanted.keys = list(dict.fromkeys([*wanted.keys, node.key]))
        return wanted

    def plan(self, query: Query, lexicon: "Lexicon") -> Plan:
        plan = make_plan(query, lexicon, lambda name: self.resolve(name, lexicon))
        if query.topic and query.topic not in SHIPPED_TOPICS and query.topic not in (topics := self.topics()):
            raise InputError(f"No paper is scored on a topic {query.topic!r}. Choose from {', '.join(topics)}.")
        return plan

    def papers_stating(self, fact_keys: Iterable[str]) -> dict[str, int]:
        """How many papers state each fact, leaving out those retracted."""
        keys = list(set(fact_keys))
        return dict(zip(keys, self.store.counts([Terms("facts", [key]) for key in keys]), strict=True))

    def close(self) -> None:
        self.store.close()


def _is_usable(paper_id: str) -> bool:
    return 0 < len(paper_id.encode(errors="replace")) <= _LONGEST_ID
