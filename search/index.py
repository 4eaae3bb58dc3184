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
from search.plan import make_plan
from search.query import Query
from search.rows import IndexEntry, read_record, recency_of, to_row
from search.stores import Store

if TYPE_CHECKING:
    from pipelines.lexicons.lexicon import Lexicon

__all__ = ["Index", "IndexEntry", "open_index"]

_LONGEST_ID = 512  # bytes; Elasticsearch's limit, which would otherwise fail a whole batch
_MOST_TOPICS = 1_000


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
        plan = make_plan(query, lexicon)
        self._check_topic(query)
        total, found = self.store.find(plan.where, plan.order, query.offset, query.limit)
        explainer = Explainer(plan)
        hits = [explainer.hit(read_record(record), plan.score(ranked_by)) for ranked_by, record in found]
        hits.sort(key=lambda hit: (hit.score, recency_of(hit.paper)), reverse=True)
        return Results(total, hits)

    def scan(self, query: Query, lexicon: "Lexicon") -> Iterator[Hit]:
        """Every hit, best first, whatever the query's limit and offset."""
        plan = make_plan(query, lexicon)
        self._check_topic(query)
        explainer = Explainer(plan)
        found = self.store.scan(plan.where, plan.order)
        return (explainer.hit(read_record(record), plan.score(ranked_by)) for ranked_by, record in found)

    def topics(self) -> list[str]:
        """The shipped topics, and a lab's own on which papers have been scored."""
        scored = {topic for topic, _ in self.store.tally("topics", "", AllOf(), _MOST_TOPICS)}
        return [*SHIPPED_TOPICS, *sorted(scored.difference(SHIPPED_TOPICS))]

    def _check_topic(self, query: Query) -> None:
        if query.topic and query.topic not in SHIPPED_TOPICS and query.topic not in (topics := self.topics()):
            raise InputError(f"No paper is scored on a topic {query.topic!r}. Choose from {', '.join(topics)}.")

    def papers_stating(self, fact_keys: Iterable[str]) -> dict[str, int]:
        """How many papers state each fact, leaving out those retracted."""
        keys = list(set(fact_keys))
        return dict(zip(keys, self.store.counts([Terms("facts", [key]) for key in keys]), strict=True))

    def close(self) -> None:
        self.store.close()


def _is_usable(paper_id: str) -> bool:
    return 0 < len(paper_id.encode(errors="replace")) <= _LONGEST_ID
