"""Follows NLM's daily update files, for watching all of PubMed."""

import shutil
from collections.abc import Iterator
from datetime import date
from pathlib import Path

from msgspec import Struct

from monitor import shutdown
from monitor.crawl.cursor import FIRST_CRAWL, OVERLAP
from monitor.crawl.records import want_full_text
from monitor.crawl.run import Run
from monitor.ledger.store import Chooser
from monitor.planning import watch_rules
from monitor.progress import progress_bar
from monitor.settings import Watch
from monitor.sources import Services
from monitor.sources.bulk import BulkFile
from monitor.workspace import Workspace
from pipelines.batches import read_batches
from pipelines.errors import ServiceError
from pipelines.paper import Paper, Record
from pipelines.selection import Selector

_POSITION = "cursor/bulk"


class Following(Struct):
    first: date  # a record created earlier is not news
    last_file: BulkFile | None = None
    newest: str = ""  # the latest creation date seen


def reads_bulk_files(watch: Watch) -> bool:
    """A query cannot be applied to a file, and a watch that has nothing else does not mean all of PubMed."""
    return bool(watch.keywords or watch.organisms) or not (watch.query or watch.preprint_query)


def bulk_chooser(workspace: Workspace) -> Chooser:
    watches = workspace.settings.watches
    select = Selector({name: watch_rules(workspace, name) for name in watches if reads_bulk_files(watches[name])})
    return lambda paper: select(paper) or None


def batches_of(services: Services, file: BulkFile, scratch: Path) -> Iterator[list[Record]]:
    folder = scratch / "bulk"
    try:
        path = services.bulk.download(file, folder)
        with progress_bar(file.name, unit="records") as bar:
            for batch in read_batches(path):
                shutdown.check()
                yield batch
                bar.update(len(batch))
    finally:
        shutil.rmtree(folder, ignore_errors=True)  # with whatever a killed run left


def follow_updates(run: Run, workspace: Workspace) -> None:
    ledger, choose = run.ledger, bulk_chooser(workspace)
    position = ledger.state.get(_POSITION, Following) or Following(run.today - FIRST_CRAWL)
    ledger.state.set(_POSITION, position)
    files = run.services.bulk.listing("updatefiles")
    if position.last_file is None:
        files = files[-2 * max(run.today - position.first, FIRST_CRAWL).days :]  # a day can have several
    elif files and files[0].year > position.last_file.year:
        _bridge_to_new_year(run, workspace, position, choose)
    for file in files:
        last = position.last_file
        if last and file <= last:
            continue
        if last and file.year == last.year and file.number != last.number + 1:
            raise ServiceError(f"NLM's list of update files lacks those between {last.name} and {file.name}.")
        for batch in batches_of(run.services, file, workspace.scratch_folder):
            _store_update(run, batch, choose, file, position)
        position.last_file = file
        ledger.state.set(_POSITION, position)


def _store_update(run: Run, batch: list[Record], choose: Chooser, file: BulkFile, position: Following) -> None:
    """Most of an update file is old records that were revised. Those are taken, but are not news."""
    news = [record for record in batch if isinstance(record, Paper) and record.created >= position.first.isoformat()]
    rest = [record for record in batch if not isinstance(record, Paper) or record.created < position.first.isoformat()]
    with run.ledger.db.transaction():
        stored = run.ledger.store(news, choose, source=file.name, mail=True, now=run.now)
        want_full_text(run, zip(stored.ids, news, strict=True))
        stored.add(run.ledger.store(rest, choose, source=file.name, now=run.now))
    run.report.revised += stored.revised
    run.report.deleted += stored.deleted
    position.newest = max(
        [position.newest, *(p.created for p in news if len(p.created) == 10 and p.created <= run.day)]
    )


def _bridge_to_new_year(run: Run, workspace: Workspace, position: Following, choose: Chooser) -> None:
    """The old year's last update files may be gone unread. Their new records are at the end of the new baseline."""
    unseen_from = (date.fromisoformat(position.newest or position.first.isoformat()) - OVERLAP).isoformat()
    for file in reversed(run.services.bulk.listing("baseline")):
        found = 0
        for batch in batches_of(run.services, file, workspace.scratch_folder):
            recent = [record for record in batch if isinstance(record, Paper) and record.created >= unseen_from]
            found += len(run.ledger.store(recent, choose, source=file.name, now=run.now).ids)
        if not found:
            return
