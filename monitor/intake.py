"""Papers that come from files or by their PMID rather than from a crawl. None of them is mailed."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import msgspec

from monitor.files import fetch_listed
from monitor.ledger.store import Stored
from monitor.planning import watch_rules
from monitor.processing import Processed, process, processor
from monitor.progress import progress_bar
from monitor.workspace import Workspace
from pipelines.batches import read_batches
from pipelines.errors import InputError, ServiceError
from pipelines.paper import Paper
from pipelines.readers import list_files
from pipelines.selection import Selector


class IngestReport(msgspec.Struct):
    files: int = 0
    stored: Stored = msgspec.field(default_factory=Stored)
    untaken: int = 0
    problems: list[str] = []  # files that could not be read to their end
    missing: list[str] = []  # listed PMIDs that PubMed does not have
    processed: Processed = msgspec.field(default_factory=Processed)

    def lines(self) -> list[str]:
        lines = [f"Read {self.files:,} file{'s' * (self.files != 1)}. {self.stored.line()}"]
        if self.untaken:
            lines.append(f"No watch took {self.untaken:,}; `search --include-discarded` finds them.")
        if self.missing:
            lines.append(f"PubMed does not have: {', '.join(self.missing)}.")
        return [*lines, *self.processed.lines(), *self.problems]


def chooser(workspace: Workspace) -> Selector:
    return Selector({name: watch_rules(workspace, name) for name in workspace.settings.watches})


def ingest(workspace: Workspace, paths: Sequence[Path], watch: str | None = None) -> IngestReport:
    """With `watch`, that watch takes every record; otherwise each chooses by its keywords and organisms."""
    report = IngestReport()
    files = list_files(paths)
    if watch:
        workspace.watch(watch)
    with processor(workspace) as running:
        selector = Selector(running.plan.watches)

        def choose(paper: Paper) -> list[str] | None:
            takers = [watch] if watch else selector(paper)
            report.untaken += takers is None
            return takers

        with progress_bar("Reading", unit="records") as bar:
            for file in files:
                try:
                    for batch in read_batches(file):
                        batch = fetch_listed(workspace.settings, batch, report.missing, workspace.ledger.papers)
                        report.stored.add(workspace.ledger.store(batch, choose, source=file.name))
                        bar.update(len(batch))
                        running.advance()
                    report.files += 1
                except (InputError, ServiceError) as error:
                    report.problems.append(str(error))
        report.processed = running.finish()
    return report


def add_papers(workspace: Workspace, watch: str, pmids: Iterable[str]) -> list[str]:
    """Gives papers to a watch as relevant, whatever its query and model say. Returns the PMIDs not found."""
    workspace.watch(watch)
    ledger, missing = workspace.ledger, list[str]()
    records = fetch_listed(workspace.settings, [Paper(pmid, pmid=pmid) for pmid in pmids], missing, ledger.papers)
    with workspace.writing():
        with ledger.db.transaction():
            for paper_id in ledger.store(records, [watch], source="added by hand").ids:
                ledger.decisions.record(watch, paper_id, "relevant")
        process(workspace, outdated=0)
    return missing
