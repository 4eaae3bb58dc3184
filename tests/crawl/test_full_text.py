import json

import pytest

from tests.standin import FAULTS, Article
from tests.standin.faults import Reply

BODY = ["Made-up roots grew towards the light."]


def body_of(crawler, pmid):
    return [passage.text for passage in crawler.paper(pmid).body]


def outcome(crawler):
    return crawler.ledger.db.value("SELECT outcome FROM full_texts")


@pytest.mark.parametrize("fault", [None, *FAULTS])
def test_the_body_comes_with_the_paper_by_one_way_or_the_other(crawler, standin, fault):
    standin.add(Article(1, "A root", pmcid="PMC11", body=BODY))
    standin.fail("bucket", fault, times=100)
    report = crawler.run()
    assert (body_of(crawler, 1), report.full_texts, report.failed_extras) == (BODY, 1, {})
    assert crawler.paper(1).origin == "pubmed"
    assert any(asked["db"] == "pmc" for asked in standin.asked("efetch")) == (fault not in (None, "fewer"))


def test_a_dead_service_is_not_a_closed_paper(crawler, standin):
    standin.add(*(Article(n, "A root", pmcid=f"PMC{n}", body=BODY) for n in range(1, 101)))
    standin.down = {"bucket"}
    standin.fail("efetch", None)
    standin.fail("efetch", "500", times=100)
    report = crawler.run()
    assert report.ok
    assert list(report.failed_extras) == ["full text"]
    assert outcome(crawler) == "PMC did not answer"
    assert len(standin.asked("bucket")) < 40
    for _ in range(3):  # later crawls of that day only knock
        requests, paused = len(standin.asked("efetch")), crawler.time.seconds
        assert list(crawler.run().failed_extras) == ["full text"]
        assert len(standin.asked("efetch")) == requests + 1
        assert crawler.time.seconds == pytest.approx(paused, abs=0.01)
    standin.recover()
    assert crawler.run().full_texts == 100


@pytest.mark.parametrize("pmcid", ["PMC11", None])
def test_a_body_that_appears_months_later_is_picked_up(crawler, standin, pmcid):
    standin.add(Article(1, "A root", pmcid=pmcid))
    for _ in range(6):
        crawler.run()
        crawler.wait(60)
    assert not pmcid or outcome(crawler).startswith("abstract only")
    standin.revise(1, pmcid="PMC11", body=BODY, revised=crawler.ago(360))
    crawler.run()
    assert body_of(crawler, 1) == BODY


def test_a_closed_paper_is_not_asked_for_in_every_run(crawler, standin):
    standin.add(Article(1, "A root", pmcid="PMC11"))
    crawler.run()
    crawler.run()
    assert len(standin.asked("bucket")) == 1


def test_a_watch_can_do_without(crawler, standin):
    crawler.configure('[watch.roots]\nquery = "root"\nfull_text = false')
    standin.add(Article(1, "A root", pmcid="PMC11", body=BODY))
    crawler.run()
    assert body_of(crawler, 1) == standin.asked("bucket") == []


def test_the_published_version_is_preferred_to_a_newer_manuscript(crawler, standin):
    standin.add(Article(1, "A root", pmcid="PMC11", body=BODY))
    versions = "".join(f"<CommonPrefixes><Prefix>PMC11.{n}/</Prefix></CommonPrefixes>" for n in (1, 2))
    standin.fail("bucket", Reply(f"<ListBucketResult>{versions}</ListBucketResult>".encode()))
    for n in (1, 2):
        standin.files[f"/bucket/PMC11.{n}/PMC11.{n}.json"] = json.dumps({"is_manuscript": n == 2}).encode()
    standin.files["/bucket/PMC11.2/PMC11.2.xml"] = Article(1, pmcid="PMC11", body=["A draft."]).jats_xml().encode()
    crawler.run()
    assert body_of(crawler, 1) == BODY


def test_recorded_front_matter_is_abstract_only(crawler, standin, data):
    standin.add(Article(1, "A root", pmcid="PMC5000000"))
    standin.fail("efetch", None)
    standin.fail("efetch", Reply((data / "pubmed/eutils/efetch-pmc-PMC5000000.xml").read_bytes()))
    assert not crawler.run().failed_extras
    assert outcome(crawler).startswith("abstract only")


def test_a_search_of_pmc_finds_words_of_the_body(crawler, standin):
    crawler.configure('[watch.roots]\nquery = "root*"\nsearch_pmc = true')
    standin.add(
        Article(1, "A root", pmcid="PMC11", body=BODY),
        Article(2, "Phototropism", pmcid="PMC12", body=BODY, mesh=["Light"]),
        Article(3, "Leaves", pmcid="PMC13", body=["Made-up leaves."]),
    )
    standin.pmc_only.append(Article(None, "Not in PubMed", pmcid="PMC14", body=BODY, created=standin.today))
    assert crawler.run().watches["roots"].new == 3
    assert crawler.news() == {1, 2, "PMC14"}
    assert (crawler.paper(2).mesh, body_of(crawler, 2)) == (["Light"], BODY)
    bucket_requests = len(standin.asked("bucket"))
    assert crawler.run().watches["roots"].new == 0
    assert len(standin.asked("bucket")) == bucket_requests
