"""Makes a curator's corrections count: struck facts and blocked names."""

import re

from msgspec import Struct

from monitor.exporting import search_ids
from monitor.processing import Processed, process
from monitor.review import known_id
from monitor.workspace import Workspace
from pipelines.errors import NotFoundError
from search.facts import Fact, Statement, statements
from search.query import Query


class Struck(Struct):
    paper: str
    fact: str
    at: str
    statement: Statement | None  # None if the present models no longer find it


def strike(workspace: Workspace, fact_key: str, paper: str | None) -> list[str]:
    """From one paper, or from every indexed paper that holds the fact. Returns their ids.

    The index follows at its next write.
    """
    fact = Fact.from_key(fact_key)
    if paper:
        candidates = [known_id(workspace, paper)]
    else:
        hits = workspace.index.scan(Query(pair=(fact.head, fact.tail)), workspace.lexicon)
        candidates = [hit.paper.id for hit in hits if hit.match in ("stated", "doubted")]
    holders = [key for key, facts in _facts(workspace, candidates).items() if fact.key in facts]
    if not holders:
        raise NotFoundError(f"{f'Paper {paper} does not hold' if paper else 'No paper holds'} the fact {fact.key}.")
    with workspace.ledger.db.transaction():
        for key in holders:
            workspace.ledger.struck.set(key, fact.key, struck=True)
    return holders


def restore(workspace: Workspace, fact_key: str, paper: str) -> None:
    key, struck = known_id(workspace, paper), workspace.ledger.struck
    if fact_key not in struck.of([key]).get(key, []):
        raise NotFoundError(f"The fact {fact_key} is not struck from paper {paper}.")
    struck.set(key, fact_key, struck=False)


def struck_facts(workspace: Workspace, limit: int) -> list[Struck]:
    """Newest first."""
    latest = workspace.ledger.struck.latest(limit)
    facts = _facts(workspace, [paper for paper, _, _ in latest])
    return [Struck(paper, fact, at, facts.get(paper, {}).get(fact)) for paper, fact, at in latest]


def read_again(workspace: Workspace, name: str) -> Processed:
    """Analyses the papers that hold a name now, ahead of all the others that a lexicon change leaves outdated."""
    phrase = re.sub('["“”]', " ", name)
    workspace.ledger.to_analyse.add(search_ids(workspace, Query(words=f'"{phrase}"')))
    return process(workspace, outdated=0)


def _facts(workspace: Workspace, ids: list[str]) -> dict[str, dict[str, Statement]]:
    papers = workspace.ledger.papers
    documents = papers.documents(papers.get_many(ids))
    return {key: {said.fact.key: said for said in statements(document)} for key, document in documents.items()}
