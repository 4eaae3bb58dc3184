import pytest

from pipelines.paper import Paper
from tests.standin import Article


@pytest.fixture(autouse=True)
def held(crawler, standin):
    standin.add(*(Article(pmid, "A made-up root study", created=crawler.ago(6)) for pmid in (1, 2)))
    crawler.run()


def test_a_revision_replaces_the_record(crawler, standin):
    standin.revise(1, title="A corrected root study")
    report = crawler.run()
    assert (crawler.paper(1).title, report.revised, report.watches["roots"].new) == ("A corrected root study", 1, 0)


def test_a_second_revision_on_one_day_arrives_the_next(crawler, standin):
    for title in ("A root, first try", "A root, second try"):
        standin.revise(1, title=title)
        crawler.run()
    crawler.wait(1)
    crawler.run()
    assert crawler.paper(1).title == "A root, second try"


def test_a_revision_that_no_search_reports_is_found_in_time(crawler, standin):
    standin.revise(1, title="Now about leaves")
    crawler.wait(7)
    crawler.run()
    assert crawler.paper(1).title == "Now about leaves"


@pytest.mark.parametrize(("event", "flag"), [("retract", "retracted"), ("express_concern", "concern")])
def test_a_notice_flags_even_a_paper_from_a_file(crawler, standin, event, flag):
    standin.add(Article(3, "An old made-up leaf study", created=crawler.ago(4000)), Article(4, "Not ours"))
    crawler.ledger.store([Paper("3", "An old made-up leaf study", pmid="3")], ["roots"], source="a file")
    for pmid in (1, 3, 4):
        getattr(standin, event)(pmid, 100 + pmid)
    crawler.run()
    assert [crawler.paper(pmid).flags for pmid in (1, 2, 3)] == [[flag], [], [flag]]
    assert crawler.ledger.papers.find("4") is None


def test_a_paper_that_was_retracted_before_it_came_in_a_file_is_flagged(crawler, standin):
    standin.add(Article(3, "An old made-up leaf study", created=crawler.ago(4000), types=["Retracted Publication"]))
    crawler.ledger.store([Paper("3", "An old made-up leaf study", pmid="3")], ["roots"], source="a file")
    crawler.wait(7)
    crawler.run()
    assert crawler.paper(3).flags == ["retracted"]


def test_days_of_empty_replies_delete_nothing(crawler, standin):
    standin.withheld = {1, 2}
    for _ in range(15):
        crawler.wait(1)
        crawler.run()
    assert crawler.taken() == {1, 2}


def test_a_deletion_needs_both_the_list_and_the_record_gone(crawler, standin):
    standin.delete(1)
    standin.deleted.append(2)
    crawler.wait(1)
    assert crawler.run().deleted == 1
    assert crawler.taken() == {2}


def test_a_record_that_is_gone_for_days_is_deleted_without_the_list(crawler, standin):
    standin.delete(1)
    standin.down = {"bulk"}
    crawler.wait(7)
    for _ in range(5):
        assert crawler.taken() == {1, 2}
        report = crawler.run()
        assert report.ok
        assert list(report.failed_extras) == ["deletions"]
        crawler.wait(1)
    assert crawler.taken() == {2}


def test_a_deleted_record_can_come_back(crawler, standin):
    standin.delete(1)
    crawler.wait(1)
    crawler.run()
    crawler.wait(2)
    standin.add(Article(1, "A made-up root study", created=crawler.ago(9), revised=standin.today))
    crawler.run()
    assert crawler.taken() == {1, 2}
