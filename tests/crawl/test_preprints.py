import json
from dataclasses import replace

import pytest

from monitor.sources.europepmc import translate
from tests.standin import FAULTS, Article, Preprint
from tests.standin.faults import Reply


@pytest.fixture(autouse=True)
def watch_with_preprints(crawler, standin):
    crawler.configure('[watch.roots]\nquery = "root[tiab]"\npreprints = true')
    standin.europepmc_page = 2


@pytest.mark.parametrize("count", [0, 1, 2, 5])
@pytest.mark.parametrize("fault", [None, "cut_off", "html"])
def test_every_page_is_read(crawler, standin, count, fault):
    standin.add_preprint(*(Preprint(n, "A made-up root") for n in range(count)), Preprint(99, "A made-up leaf"))
    standin.fail("europepmc", fault)
    report = crawler.run().watches["roots"]
    assert report.found == report.new == len(crawler.news()) == count


@pytest.mark.parametrize("fault", sorted(FAULTS.keys() - {"fewer"}))
def test_a_failure_is_an_extra_and_is_made_up_for(crawler, standin, fault):
    standin.add_preprint(Preprint(1, "A made-up root"))
    standin.fail("europepmc", fault, times=100)
    report = crawler.run()
    assert report.ok
    assert list(report.failed_extras) == ["preprints for roots"]
    standin.recover()
    crawler.wait(30)
    assert crawler.run().watches["roots"].new == 1


@pytest.mark.parametrize(("marks", "fails"), [("111111", False), ("121212", True)])
def test_a_cursor_loop_ends(crawler, standin, marks, fails):
    result = Preprint(1, created=standin.today).core_json()
    for mark in marks:
        page = {"hitCount": 9, "nextCursorMark": mark, "resultList": {"result": [result]}}
        standin.fail("europepmc", Reply(json.dumps(page).encode()))
    assert bool(crawler.run().failed_extras) == fails
    assert len(standin.asked("europepmc")) <= 3


def test_a_link_that_is_stated_later_makes_one_paper_and_the_decision_follows(crawler, standin):
    standin.add_preprint(Preprint(1, "A made-up root"))
    crawler.run()
    crawler.ledger.decisions.record("roots", crawler.paper("10.5555/made-up.1").id, "relevant", source="a test")
    crawler.wait(200)
    standin.add(Article(7, "A made-up root, reviewed"))
    crawler.run()
    standin.add_preprint(replace(standin.preprints[1], published_as=7))
    crawler.wait(7)
    crawler.run()
    assert crawler.taken() == {7}
    assert crawler.ledger.db.column("SELECT paper FROM decisions") == ["7"]


def test_a_journal_version_that_was_announced_is_still_fetched(crawler, standin):
    standin.add_preprint(Preprint(1, "A made-up root", published_as=7))
    crawler.run()
    standin.add(Article(7, "A made-up root, reviewed"))
    crawler.run()
    assert crawler.taken() == {7}
    assert crawler.paper(7).title == "A made-up root, reviewed"


@pytest.mark.parametrize(
    ("pubmed", "europepmc"),
    [
        ("arabidopsis flowering", "TITLE_ABS:arabidopsis AND TITLE_ABS:flowering"),
        ('"root hair"[ti] OR neuron*[Title/Abstract]', 'TITLE:"root hair" OR TITLE_ABS:neuron*'),
        ("a OR b AND c", "(TITLE_ABS:a OR TITLE_ABS:b) AND TITLE_ABS:c"),
        ("IL-6 NOT (Neural Pathways/physiology[mh:noexp])", 'TITLE_ABS:"IL-6" NOT (TITLE_ABS:"Neural Pathways")'),
        ("NOTCH OR Example AB [au]", 'TITLE_ABS:NOTCH OR AUTH:"Example AB"'),
    ],
)
def test_queries_are_translated(pubmed, europepmc):
    assert translate(pubmed) == europepmc


def test_a_tag_without_an_equivalent_asks_for_a_query_of_its_own(crawler, standin):
    standin.add_preprint(Preprint(1, "A made-up root"))
    watch = '[watch.roots]\nquery = "root NOT review[pt]"\npreprints = true\n'
    crawler.configure(watch)
    assert "preprint_query" in crawler.run().failed_extras["preprints for roots"]
    crawler.configure(watch + 'preprint_query = "TITLE:root"')
    assert crawler.run().watches["roots"].new == 1


@pytest.mark.parametrize(("query", "ok"), [("root", True), ("", False)])
def test_preprints_are_an_extra_unless_they_are_all_that_a_watch_has(crawler, standin, query, ok):
    crawler.configure(f'[watch.roots]\nquery = "{query}"\npreprints = true\npreprint_query = "root"')
    standin.add_preprint(Preprint(1, "A made-up root"))
    standin.down = {"europepmc"}
    assert crawler.run().ok == ok
    standin.recover()
    assert crawler.run().watches["roots"].new == 1
