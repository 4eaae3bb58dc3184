"""Fills in the past from NLM's baseline and update files. Nothing that is loaded here is mailed."""

from collections.abc import Iterator

from msgspec import Struct

from monitor.crawl.bulk import batches_of, bulk_chooser, reads_bulk_files
from monitor.ledger import Ledger
from monitor.ledger.store import Stored
from monitor.processing import Processed, processor
from monitor.sources import Services
from monitor.sources.bulk import BulkFile
from monitor.workspace import Workspace
from pipelines.errors import ServiceError, SettingsError
from pipelines.paper import Paper, Record

_PROGRESS = "cursor/baseline"


class Progress(Struct):
    choice: str  # the files must be read again once the watches would choose otherwise
    loaded: list[str] = []


class Loaded(Struct):
    file: BulkFile
    files_left: int
    stored: Stored
    processed: Processed


def load_baseline(
    workspace: Workspace, services: Services, *, last: int | None = None, keep_all: bool = False
) -> Iterator[Loaded]:
    """Loads and analyses file by file, from where it last stopped. Other writers get their turn between files."""
    ledger = workspace.ledger
    watches = {name: watch for name, watch in workspace.settings.watches.items() if reads_bulk_files(watch)}
    if not (watches or keep_all):
        raise SettingsError(
            "No watch would take a paper: files are matched by `keywords` and `organisms`, not by `query`. "
            f"Add them in {workspace.settings_file}, or use --keep-all."
        )
    choice = repr([keep_all, *((name, watch.keywords, watch.organisms) for name, watch in sorted(watches.items()))])
    progress = ledger.state.get(_PROGRESS, Progress)
    if progress is None or progress.choice != choice:
        progress = Progress(choice)
    files = [file for file in _files(services, last) if file.name not in progress.loaded]
    choose = bulk_chooser(workspace)
    for done, file in enumerate(files, 1):
        stored = Stored()
        with processor(workspace) as running:
            for batch in batches_of(services, file, workspace.scratch_folder):
                if not keep_all:
                    held = _held(ledger, batch)
                    batch = [r for r in batch if not isinstance(r, Paper) or r.pmid in held or r.notices or choose(r)]
                stored.add(ledger.store(batch, choose, source=file.name))
                running.advance()
            processed = running.finish(outdated=0)
            progress.loaded.append(file.name)
            ledger.state.set(_PROGRESS, progress)
        yield Loaded(file, len(files) - done, stored, processed)


def _files(services: Services, last: int | None) -> list[BulkFile]:
    baseline = services.bulk.listing("baseline")
    if not baseline:
        raise ServiceError("NLM lists no baseline files at the moment. Try again later.")
    year = baseline[-1].year
    files = [file for file in baseline if file.year == year][-(last or 0) :]
    return files + [file for file in services.bulk.listing("updatefiles") if file.year == year]


def _held(ledger: Ledger, records: list[Record]) -> dict[str, str]:
    return ledger.papers.by_pmid(record.pmid for record in records if isinstance(record, Paper) and record.pmid)
