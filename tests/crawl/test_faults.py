import json
import socket
from dataclasses import replace

import pytest

from monitor.sources import count_hits, download, fetch_papers, matches_query
from monitor.sources.service import ESSENTIAL, RateLimiter
from pipelines.errors import InputError, ServiceError
from tests.standin import FAULTS, Article
from tests.standin.clock import SkippingClock
from tests.standin.faults import Reply


@pytest.fixture(autouse=True)
def three_papers(standin):
    standin.add(*(Article(pmid, "A made-up root study") for pmid in (1, 2, 3)))


@pytest.mark.parametrize("service", ["esearch", "efetch"])
@pytest.mark.parametrize("fault", FAULTS)
def test_a_passing_fault_is_got_over(crawler, standin, service, fault):
    standin.fail(service, fault, times=2)
    assert crawler.run().ok
    assert standin.faults_served == 2
    assert crawler.news() == {1, 2, 3}


@pytest.mark.parametrize("service", ["esearch", "efetch"])
@pytest.mark.parametrize("fault", FAULTS)
def test_a_lasting_fault_is_reported_soon_and_loses_nothing(crawler, standin, service, fault):
    standin.fail(service, fault, times=100)
    assert "PubMed" in crawler.run().watches["roots"].error
    assert crawler.time.seconds < 20
    standin.recover()
    crawler.wait(20)
    assert crawler.run().ok
    assert crawler.news() == {1, 2, 3}


@pytest.mark.parametrize("stated", ["17", "17.0", "{:%a, %d %b %Y} 12:00:17 GMT"])
def test_retry_after_is_obeyed(crawler, standin, stated):
    standin.fail("esearch", Reply(b"", 429, {"Retry-After": stated.format(standin.today)}))
    crawler.run()
    assert crawler.time.slept == [17]


def test_a_silent_pubmed_is_given_up_on(crawler, standin, monkeypatch):
    monkeypatch.setattr("monitor.sources.ESSENTIAL", replace(ESSENTIAL, read=0.02))
    with socket.create_server(("127.0.0.1", 0)) as silent:
        standin.url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        crawler.configure("".join(f'[watch.{name}]\nquery = "root"\n' for name in "abcd"))
        errors = [watch.error for watch in crawler.run().watches.values()]
    assert "timed out" in errors[0]
    assert all("does not answer" in error for error in errors[1:])
    assert crawler.time.slept == [0.5]


def test_a_long_retry_after_ends_the_asking(crawler, standin):
    crawler.configure('[watch.a]\nquery = "root"\n[watch.b]\nquery = "leaf"')
    standin.fail("esearch", Reply(b"", 429, {"Retry-After": "3600"}))
    assert "3600 seconds" in crawler.run().watches["b"].error
    assert (len(standin.requests), crawler.time.slept) == (1, [])


def test_an_unreachable_pubmed_is_tried_once_for_all_watches(crawler, standin):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        standin.url = f"http://127.0.0.1:{closed.getsockname()[1]}"
        crawler.configure('[watch.a]\nquery = "root"\n[watch.b]\nquery = "leaf"')
        report = crawler.run()
    assert all("PubMed cannot be reached at 127.0.0.1" in watch.error for watch in report.watches.values())
    assert crawler.time.slept == [0.5]
    assert not report.failed_extras


def test_a_record_that_never_comes_is_shown_and_still_awaited(crawler, standin):
    standin.withheld = {2}
    assert "PMID 2" in crawler.run().watches["roots"].error
    crawler.wait(10)
    assert crawler.run().ok
    assert "not delivered" in crawler.ledger.papers.why_unreadable("2")
    standin.withheld = set()
    crawler.wait(10)
    crawler.run()
    assert crawler.news() == {1, 2, 3}
    assert crawler.ledger.papers.count_unreadable() == 0


def test_a_record_that_breaks_its_reply_does_not_hold_back_the_rest(crawler, standin):
    standin.poisoned = {2}
    assert "PMID 2" in crawler.run().watches["roots"].error
    assert crawler.news() == {1, 3}
    crawler.wait(1)
    standin.add(Article(4, "Another made-up root"))
    assert crawler.run().ok
    crawler.wait(1)
    assert crawler.run().ok
    assert crawler.news() == {1, 3, 4}


@pytest.mark.parametrize("poisoned", [{1, 8}, {2, 3, 7}, {4, 9}])
def test_several_broken_records_hold_back_no_others(crawler, standin, poisoned):
    standin.add(*(Article(pmid, "A made-up root study") for pmid in range(4, 10)))
    standin.poisoned = poisoned
    assert not crawler.run().ok
    assert crawler.news() == set(range(1, 10)) - poisoned


def test_a_record_that_fails_only_when_asked_for_again_holds_back_no_others(crawler, standin):
    standin.fail("efetch", "fewer")
    standin.fail("efetch", "500", times=100)
    assert "PMID 1" in crawler.run().watches["roots"].error
    assert crawler.news() == {2, 3}


def test_a_list_that_stays_short_is_stored_and_its_days_are_searched_again(crawler, standin):
    short = Reply(b"<eSearchResult><Count>3</Count><IdList><Id>1</Id><Id>2</Id></IdList></eSearchResult>")
    standin.fail("esearch", short, times=100)
    assert "counts 3 hits but listed only 2" in crawler.run().watches["roots"].error
    assert crawler.news() == {1, 2}
    standin.recover()
    crawler.wait(100)
    assert crawler.run().ok
    assert crawler.news() == {1, 2, 3}


def test_a_malformed_record_is_set_aside_until_it_is_mended(crawler, standin):
    standin.revise(2, xml=standin.articles[2].pubmed_xml().replace("<Abstract>", "<Abstract><b>"))
    assert crawler.run().ok
    assert "malformed" in crawler.ledger.papers.why_unreadable("2")
    crawler.wait(30)
    crawler.run()
    standin.revise(2, xml="", revised=crawler.ago(30))
    crawler.wait(1)
    crawler.run()
    assert crawler.news() == {1, 2, 3}


@pytest.mark.parametrize(
    "fault",
    ["429", Reply(b'{"error":"API key invalid: s3cret","api-key":"s3cret"}', 400)],
)
def test_the_key_is_sent_but_never_shown(crawler, standin, monkeypatch, caplog, fault):
    monkeypatch.setenv("NCBI_API_KEY", "s3cret")
    caplog.set_level("DEBUG")
    standin.fail("esearch", fault, times=100)
    report = crawler.run()
    assert standin.asked("esearch")[0]["api_key"] == "s3cret"
    assert not report.ok
    assert "s3cret" not in repr(report) + caplog.text


@pytest.mark.parametrize("per_second", [0.5, 3, 10])
def test_no_second_holds_more_requests_than_allowed(per_second):
    time, arrivals = SkippingClock(), []
    limiter = RateLimiter(per_second, time.clock)
    for number in range(60):
        with limiter.turn():
            time.clock.sleep(0.4 if number % 7 == 0 else 0.001)  # a request can be slow on its way
            arrivals.append(time.seconds)
    burst = max(1, int(per_second))
    assert min(later - earlier for earlier, later in zip(arrivals, arrivals[burst:], strict=False)) > burst / per_second


def test_recorded_errors_are_failures_and_only_passing_ones_are_retried(crawler, standin, data):
    for case in json.loads((data / "pubmed/eutils/errors-quoted.json").read_text()):
        if case["name"] != "efetch-unknown-pmids":
            standin.recover()
            standin.fail("esearch", Reply(case["body"].encode(), case["status"] or 200))
            assert crawler.run().ok == case["transient"], case["name"]


def test_a_recorded_empty_result_is_no_failure_and_names_the_unknown_word(crawler, standin, data):
    standin.fail("esearch", Reply((data / "pubmed/eutils/esearch-no-hits.xml").read_bytes()))
    report = crawler.run().watches["roots"]
    assert (report.found, report.error, report.warnings) == (0, None, ["PubMed does not know abcXYZ."])


def test_recorded_records_and_lists_are_taken_whole(crawler, standin, data):
    folder = data / "pubmed/eutils"
    for file in folder.glob("efetch-pubmed-*.xml"):
        standin.load(file)
    crawler.configure('[watch.roots]\nquery = "the OR a"')
    assert crawler.run().watches["roots"].new == len(standin.articles) == 12
    for name, count, listed in [("pubmed", 63, 20), ("pubmed-usehistory-edat", 42249, 100), ("pmc", 5, 5)]:
        standin.fail("esearch", Reply((folder / f"esearch-{name}.xml").read_bytes()))
        hits = count_hits(crawler.workspace.settings, "root")
        assert (hits.count, len(hits.pmids)) == (count, listed)


def test_look_ups(crawler):
    settings = crawler.workspace.settings
    assert count_hits(settings, "root").count == 3
    assert count_hits(settings, "root", days=(crawler.ago(9), crawler.ago(2))).count == 0
    assert matches_query(settings, "leaf OR root", "2")
    assert not matches_query(settings, "leaf", "2")
    fetched = fetch_papers(settings, ["3", "77", "3"])
    assert ([paper.pmid for paper in fetched.papers], fetched.missing) == (["3"], ["77"])
    with pytest.raises(InputError, match="quotation mark"):
        count_hits(settings, '"root hair')
    with pytest.raises(InputError, match="not a PMID"):
        fetch_papers(settings, ["3,4"])


def test_a_download_is_whole_or_absent(standin, tmp_path):
    standin.files["/genes.tsv"] = b"made-up genes"
    standin.fail("bulk", "hang_up")
    download(f"{standin.url}/genes.tsv", tmp_path / "genes.tsv")
    with pytest.raises(ServiceError, match="404"):
        download(f"{standin.url}/other.tsv", tmp_path / "other.tsv")
    assert [(path.name, path.read_bytes()) for path in tmp_path.iterdir()] == [("genes.tsv", b"made-up genes")]
