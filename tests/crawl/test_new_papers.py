import pytest

from pipelines.errors import InputError
from tests.standin import Article


def roots(*pmids, **fields):
    return [Article(pmid, f"Made-up root study {pmid}", **fields) for pmid in pmids]


@pytest.mark.parametrize("count", [0, 1, 20, 200, 201])
def test_every_hit_is_stored_and_fetched_once(crawler, standin, count):
    standin.add(*roots(*range(1, count + 1)), Article(9000, "A made-up leaf study"))
    first, fetches = crawler.run(), len(standin.asked("efetch"))
    second = crawler.run()
    assert crawler.news() == set(range(1, count + 1))
    assert [(r.watches["roots"].found, r.watches["roots"].new, r.ok) for r in (first, second)] == [
        (count, count, True),
        (count, 0, True),
    ]
    assert len(standin.asked("efetch")) == fetches == -(-count // 200)
    assert {request.method for request in standin.requests} == {"POST"}


def test_the_first_crawl_is_the_last_week(crawler, standin):
    standin.add(*roots(1, created=crawler.ago(8)), *roots(2, created=crawler.ago(7)))
    crawler.run()
    crawler.run()
    assert crawler.news() == {2}


def test_since_reaches_back_and_never_skips_a_gap(crawler, standin):
    standin.add(*roots(1, created=crawler.ago(100)))
    crawler.run()
    crawler.run(since=crawler.ago(100))
    standin.add(*roots(2))
    crawler.wait(30)
    crawler.run(since=crawler.ago(1))
    assert crawler.news() == {1, 2}


def test_since_cannot_be_in_the_future(crawler):
    with pytest.raises(InputError, match="future"):
        crawler.run(since=crawler.ago(-2))


def test_a_backdated_entry_date_hides_nothing(crawler, standin):
    standin.add(*roots(1, entered=crawler.ago(900)))
    crawler.run()
    assert crawler.news() == {1}


@pytest.mark.parametrize(("days_late", "days_until_found"), [(6, 0), (40, 1)])
def test_a_record_that_is_indexed_late_is_found(crawler, standin, days_late, days_until_found):
    crawler.run()
    crawler.wait(50)
    crawler.run()
    standin.add(*roots(1, created=crawler.ago(days_late)))
    crawler.wait(days_until_found)
    crawler.run()
    assert crawler.news() == {1}


@pytest.mark.parametrize("has_run", [True, False])
def test_missed_nights_are_caught_up(crawler, standin, has_run):
    standin.down = set() if has_run else {"eutils"}
    assert crawler.run().ok == has_run
    standin.down = set()
    for pmid in range(1, 41):
        standin.add(*roots(pmid))
        crawler.wait(1)
    assert crawler.run().watches["roots"].new == 40


@pytest.mark.parametrize("error", [-400, 400])
@pytest.mark.parametrize("has_run", [True, False])
def test_a_wrong_clock_loses_nothing(crawler, standin, error, has_run):
    if has_run:
        crawler.run()
    for pmid in range(1, 11):
        standin.add(*roots(pmid))
        crawler.run(clock_error=error)
        crawler.wait(1)
    crawler.run()
    assert crawler.news() == set(range(1, 11))


def test_a_changed_query_is_searched_over_the_last_week(crawler, standin):
    crawler.run()
    crawler.wait(30)
    standin.add(Article(1, "A made-up leaf", created=crawler.ago(6)), Article(2, "A leaf", created=crawler.ago(20)))
    crawler.run()
    crawler.configure('[watch.roots]\nquery = "root OR leaf"')
    crawler.run()
    assert crawler.news() == {1}


def test_two_watches_share_one_fetch(crawler, standin):
    crawler.configure('[watch.roots]\nquery = "root"\n[watch.studies]\nquery = "study"')
    standin.add(*roots(1))
    assert [watch.new for watch in crawler.run().watches.values()] == [1, 1]
    assert len(standin.asked("efetch")) == 1


def test_a_paper_that_matches_once_it_has_mesh_terms_is_found(crawler, standin):
    crawler.configure('[watch.roots]\nquery = "Arabidopsis[mh]"')
    standin.add(*roots(1), *roots(2, created=crawler.ago(3000)))
    crawler.run()
    crawler.wait(40)
    crawler.run()
    crawler.wait(1)
    for pmid in (1, 2):
        standin.revise(pmid, mesh=["Arabidopsis"])
    crawler.run()
    assert crawler.news() == {1}


def test_a_broken_watch_does_not_stop_the_next(crawler, standin):
    crawler.configure(
        '[watch.open]\nquery = "(root"\n[watch.unlucky]\nquery = "leaf"\n[watch.roots]\nquery = "root"\n[watch.files]'
    )
    standin.add(*roots(1))
    standin.fail("esearch", "500", times=5)
    report = crawler.run()
    assert "brackets" in report.watches["open"].error
    assert "500" in report.watches["unlucky"].error
    assert not report.ok
    assert crawler.news() == {1}


def test_a_day_past_the_cap_is_listed_whole(crawler, standin):
    standin.add(*roots(*range(1, 10_501)), *roots(20_000, created=crawler.ago(2)))
    with crawler.services() as services:
        found = list(services.eutils.slices("root", "crdt", crawler.ago(2), standin.today))
    assert [pmid for _, hits in found for pmid in hits.pmids] == ["20000", *map(str, range(1, 10_501))]


def test_records_are_read_whole(crawler, standin):
    standin.add(*roots(1, doi="10.5555/own"))
    xml = (
        standin.articles[1]
        .pubmed_xml()
        .replace("root study 1", "<i>Arabidopsis</i> root study")
        .replace("</AuthorList>", "<Author><CollectiveName>Made-Up Consortium</CollectiveName></Author></AuthorList>")
        .replace(
            "</PubmedData>",
            '<ReferenceList><Reference><ArticleIdList><ArticleId IdType="doi">10.5555/cited</ArticleId>'
            "</ArticleIdList></Reference></ReferenceList></PubmedData>",
        )
    )
    older = xml.replace("root study", "draft")
    standin.revise(1, xml=xml.replace('Version="1"', 'Version="2"') + older)
    assert crawler.run().watches["roots"].new == 1
    paper = crawler.paper(1)
    assert (paper.title, paper.doi, paper.version) == ("Made-up Arabidopsis root study", "10.5555/own", 2)
    assert paper.authors[-1] == "Made-Up Consortium"
