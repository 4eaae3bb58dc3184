"""Brings the ledger up to date with PubMed, PMC and Europe PMC."""

import logging
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from datetime import date, datetime, timedelta
from functools import partial

from monitor.crawl import changes
from monitor.crawl.cited import cited_papers
from monitor.crawl.full_text import full_texts, pmc_papers
from monitor.crawl.preprints import new_preprints
from monitor.crawl.pubmed import awaited_papers, late_matches, new_papers
from monitor.crawl.records import count_news
from monitor.crawl.run import CrawlReport, Run, WatchReport
from monitor.sources import Services
from monitor.workspace import Workspace
from pipelines.errors import InputError, LitwatchError

__all__ = ["CrawlReport", "WatchReport", "crawl"]

log = logging.getLogger(__name__)


def crawl(
    workspace: Workspace,
    *,
    since: date | None = None,
    now: datetime,
    only: str | None = None,
    services: Services | None = None,
) -> CrawlReport:
    """First the watches' papers, then the extras. What fails is reported, and tried again by a later crawl.

    With `only`, nothing is asked for but that watch's new papers and their full texts.
    """
    settings = workspace.settings
    watches = {only: workspace.watch(only)} if only else settings.watches
    with workspace.writing(), nullcontext(services) if services else _services(workspace) as services:
        run = Run(workspace.ledger, services, watches, now, since)
        if since and since > run.today + timedelta(1):  # it is already tomorrow in some time zones
            raise InputError(f"--since {since} lies in the future.")
        reports = run.report.watches = {name: WatchReport() for name in watches}
        news_before = {name: count_news(run, name) for name in watches}
        for name in watches:
            if watches[name].query:
                reports[name].error = _failure_of(partial(new_papers, run, name))
            elif watches[name].preprints and watches[name].preprint_query:  # its only source, and so no extra
                reports[name].error = _failure_of(partial(new_preprints, run, name))
        if settings.bulk.follow and not only:
            _follow(run, workspace)
        for extra, step in _extras(run, workspace, with_changes=not only):
            if failure := _failure_of(step):
                run.report.failed_extras[extra] = failure
        for name, before in news_before.items():
            reports[name].new = max(0, count_news(run, name) - before)
            reports[name].found = max(reports[name].found, reports[name].new)  # files and lists have no hits to count
        return run.report


@contextmanager
def _services(workspace: Workspace) -> Iterator[Services]:
    """The rate limit carries over from a crawl that another process has just ended."""
    state = workspace.ledger.state
    with Services(workspace.settings) as services:
        answered = services.limiter.answered
        if not answered:
            answered.extend(state.get("pubmed/answered", list[float]) or [])
        yield services
        state.set("pubmed/answered", list(answered))


def _follow(run: Run, workspace: Workspace) -> None:
    from monitor.crawl.bulk import follow_updates, reads_bulk_files  # loads the keyword matcher

    if failure := _failure_of(partial(follow_updates, run, workspace)):
        run.report.failed_extras["update files"] = failure
        for name, watch in run.watches.items():
            if reads_bulk_files(watch) and not watch.query:  # the files are its only source
                run.report.watches[name].error = failure


def _extras(run: Run, workspace: Workspace, with_changes: bool) -> Iterator[tuple[str, Callable[[], None]]]:
    working = run.working_queries()
    pubmed_is_down = not working and any(watch.query for watch in run.watches.values())
    for name, watch in run.watches.items():
        if watch.preprints and watch.query:
            yield f"preprints for {name}", partial(new_preprints, run, name)
        if watch.cited_by and not pubmed_is_down:
            yield f"cited papers for {name}", partial(cited_papers, run, workspace, name)
    for name in working:
        yield f"missing records for {name}", partial(awaited_papers, run, name)
        yield f"late matches for {name}", partial(late_matches, run, name)
        if run.watches[name].search_pmc:
            yield f"PMC search for {name}", partial(pmc_papers, run, name)
    if with_changes and not pubmed_is_down:
        yield "revisions", partial(changes.revisions, run)
        yield "earlier retractions", partial(changes.earlier_flags, run)
        yield "deletions", partial(changes.deletions, run)
        yield "rechecks", partial(changes.rechecks, run)
    yield "full text", partial(full_texts, run)


def _failure_of(step: Callable[[], None]) -> str | None:
    try:
        step()
    except LitwatchError as error:
        return str(error)
    except (OSError, sqlite3.Error):
        raise  # a full disk stops every step alike
    except Exception as error:
        log.exception("A step of the crawl failed unexpectedly.")
        return f"Unexpected {type(error).__name__}: {error}"
    return None
