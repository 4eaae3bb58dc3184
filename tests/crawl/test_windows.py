import re
from datetime import date, timedelta
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from monitor.crawl.cursor import OVERLAP, advanced, days_to_search, next_position
from monitor.sources import windows
from monitor.sources.windows import Hits
from pipelines.errors import ServiceError
from tests.standin import Article, query

START = date(2027, 1, 1)


def searcher(articles, page, rewrite=str):
    def search(term, start):
        pmids = [str(a.pmid) for a in filter(query.parse(rewrite(term), lambda a: a.title), articles)]
        return Hits(len(pmids), pmids[: windows.CAP][start : start + page])

    return search


def without_id_ranges(term):
    return re.sub(r"\d+:\d+\[uid\]", "unknown", term)


@given(st.dictionaries(st.integers(1, 10**8), st.integers(0, 9), max_size=60), st.integers(1, 6))
def test_slices_hold_every_hit_once_and_in_order_of_days(days, page):
    articles = [Article(pmid, "root", created=START + timedelta(day)) for pmid, day in days.items()]
    with patch.object(windows, "CAP", 5):
        found = list(windows.slices(searcher(articles, page), "root", "crdt", START, START + timedelta(9)))
    so_far = []
    for last_day, hits in found:
        so_far += map(int, hits.pmids)
        assert sorted(so_far) == sorted(a.pmid for a in articles if a.created <= last_day)
    assert len(so_far) == len(articles)


def test_a_day_is_divided_by_words_where_id_ranges_fail_and_never_cut_short(monkeypatch):
    monkeypatch.setattr(windows, "CAP", 5)
    articles = [Article(pmid, "root cells" if pmid % 2 else "root", created=START) for pmid in range(1, 9)]
    [(_, hits)] = windows.slices(searcher(articles, 5, without_id_ranges), "root", "crdt", START, START)
    assert hits.pmids == list("12345678")
    alike = [Article(pmid, "root", created=START) for pmid in range(1, 9)]
    with pytest.raises(ServiceError, match="could not be divided"):
        list(windows.slices(searcher(alike, 5, without_id_ranges), "root", "crdt", START, START))


@given(
    st.lists(
        st.tuples(st.integers(0, 40), st.sampled_from([0, 0, 1, -1, 300, -300]), st.booleans(), st.sampled_from("aab")),
        max_size=20,
    )
)
def test_no_day_is_skipped_whatever_the_gaps_failures_clocks_and_edits(runs):
    today, position, settled = START, None, set()
    for gap, clock_error, succeeds, text in [(0, 0, False, "a"), *runs, (OVERLAP.days, 0, True, "a")]:
        today += timedelta(gap)
        believed = today + timedelta(clock_error)
        position = next_position(position, text, believed, None)
        first, last = days_to_search(position, believed)
        assert first <= last
        if succeeds:
            position = advanced(position, last, believed, today)
            # A day's records may reach the index up to the overlap later.
            settled |= set(range(first.toordinal(), min(last, today - OVERLAP).toordinal() + 1))
    assert settled >= set(range(START.toordinal(), (today - OVERLAP).toordinal() + 1))
