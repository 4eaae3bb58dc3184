"""Keeps the index in step with the ledger, from which it can always be rebuilt."""

from collections.abc import Iterable

from monitor import shutdown
from monitor.ledger import Ledger
from monitor.progress import progress_bar
from monitor.workspace import Workspace
from pipelines.batches import batches
from search.facts import without_facts
from search.index import Index, IndexEntry

BATCH = 5000  # abstracts
FULL_TEXT_WEIGHT = 40
IDENTITY = "index/identity"


def entries(ledger: Ledger, ids: Iterable[str]) -> list[IndexEntry]:
    """The papers as people should see them: without the facts that were struck."""
    papers = ledger.papers.get_many(ids)
    documents, verdicts, struck = ledger.papers.documents(papers), ledger.verdicts.of(papers), ledger.struck.of(papers)
    for key in struck.keys() & documents.keys():
        documents[key] = without_facts(documents[key], struck[key])
    return [
        IndexEntry(
            paper,
            documents.get(key),
            {name: taken.verdict.band for name, taken in verdicts.get(key, {}).items() if taken.verdict},
        )
        for key, paper in papers.items()
    ]


def sync_index(workspace: Workspace) -> None:
    """Raises ServiceError if the index is down; its papers then stay queued."""
    with workspace.writing():
        ensure_index(workspace)
        with progress_bar("Indexing", len(workspace.ledger.to_index)) as bar:
            while written := index_batch(workspace.ledger, workspace.index):
                bar.update(written)


def index_is_current(workspace: Workspace) -> bool:
    """False if it is missing, or is not the one that the ledger last wrote to."""
    identity = workspace.index.identity()
    return identity is not None and identity == workspace.ledger.state.get(IDENTITY)


def ensure_index(workspace: Workspace) -> None:
    if not index_is_current(workspace):
        reindex(workspace)


def index_batch(ledger: Ledger, index: Index) -> int:
    """Writes the papers that have waited longest, and returns how many. The caller is the workspace's writer."""
    if queued := ledger.to_index.peek(BATCH):
        _write(ledger, index, list(queued), replacing=True)
        ledger.to_index.finish(queued.values())
    return len(queued)


def reindex(workspace: Workspace) -> int:
    """Builds a fresh index beside the one in use, swaps them, and returns the number of papers in it."""
    with workspace.writing():
        ledger, index = workspace.ledger, workspace.index
        covered = ledger.to_index.last_serial()
        with index.rebuild() as fresh, progress_bar("Indexing", sum(ledger.papers.counts().values())) as bar:
            for ids in ledger.papers.batches(BATCH):
                _write(ledger, fresh, ids, replacing=False)
                bar.update(len(ids))
        with ledger.db.transaction():
            ledger.state.set(IDENTITY, index.identity())
            ledger.to_index.finish_through(covered)
        return index.count()


def _write(ledger: Ledger, index: Index, ids: list[str], *, replacing: bool) -> None:
    shutdown.check()
    fates = ledger.papers.fates(ids)
    live = [key for key, fate in fates.items() if fate.state in ("analysed", "discarded")]
    # A paper that waits keeps its old entry until its analysis queues it again.
    gone = [key for key in ids if key not in fates or fates[key].state in ("failed", "deleted")]
    refused = index.write([], gone) if gone and replacing else {}
    for batch in batches(live, lambda key: FULL_TEXT_WEIGHT if fates[key].has_body else 1, BATCH):
        refused |= index.write(entries(ledger, batch))
    if refused and replacing:
        index.write([], list(refused))  # their earlier entries
    with ledger.db.transaction():
        for key in refused.keys() & fates.keys():
            ledger.papers.set_fate(key, "failed", f"the index refused it: {refused[key]}", fates[key].model)
