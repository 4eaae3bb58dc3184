"""The papers that a database cites for a watch's organisms."""

import zlib
from datetime import date, timedelta
from pathlib import Path

from monitor.crawl.run import Run
from monitor.lexicons import cited_pmids
from monitor.progress import progress_bar
from monitor.workspace import Workspace
from pipelines.paper import Record

_EVERY = timedelta(days=30)


def cited_papers(run: Run, workspace: Workspace, watch: str) -> None:
    """Monthly. A list's first load is the past, and is not mailed; what is added to it later is news."""
    ledger, taxa = run.ledger, workspace.taxa(watch)
    key = f"cursor/cited/{watch}"
    loaded: dict[str, date] = ledger.state.get(key, dict[str, date]) or {}
    for source in run.watches[watch].cited_by:
        name = f"{zlib.crc32(repr([source, taxa]).encode()):08x}"  # an address may hold a password
        if name in loaded and abs(run.today - loaded[name]) < _EVERY:
            continue
        pmids = cited_pmids(source if "://" in source else str(workspace.home / Path(source).expanduser()), taxa)
        held = ledger.papers.by_pmid(pmids)
        taken = ledger.verdicts.of(held.values())
        wanted = sorted(pmid for pmid in pmids if watch not in taken.get(held.get(pmid, ""), {}))
        with progress_bar(f"Fetching cited papers, {watch}", len(wanted)) as bar:
            for batch in run.services.eutils.as_extra().fetch(wanted):
                records: list[Record] = [*batch.papers, *batch.unreadable]
                ledger.store(records, [watch], source="PubMed", mail=name in loaded, now=run.now)
                bar.update(batch.size)
        loaded[name] = run.today
        ledger.state.set(key, loaded)
