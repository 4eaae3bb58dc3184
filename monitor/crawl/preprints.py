"""A watch's new preprints."""

from datetime import timedelta

from monitor.crawl.cursor import Cursor, is_due, mark_done
from monitor.crawl.run import Run
from monitor.sources.europepmc import translate
from pipelines.paper import Paper

_LOOK_BACK = timedelta(days=730)
_LOOK_BACK_EVERY = timedelta(days=7)


def new_preprints(run: Run, watch: str) -> None:
    """Once a week the search goes further back: a preprint's link to its journal version is added months later."""
    settings, europepmc = run.watches[watch], run.services.europepmc
    query = settings.preprint_query or translate(settings.query)
    cursor = Cursor(run, f"preprints/{watch}", query, run.since)
    first, last = cursor.days
    if looks_back := is_due(run, f"preprints/{watch}", _LOOK_BACK_EVERY):
        first = min(first, max(cursor.position.first, run.today - _LOOK_BACK))
    for records in europepmc.preprints(query, first, last):
        created = [record.created for record in records if isinstance(record, Paper)]
        run.report.watches[watch].found += sum(day >= cursor.days[0].isoformat() for day in created)
        run.ledger.store(records, [watch], source="Europe PMC", mail=True, now=run.now)
    cursor.advance(last, europepmc.today)
    if looks_back:
        mark_done(run, f"preprints/{watch}")
