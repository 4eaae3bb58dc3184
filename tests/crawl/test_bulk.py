import pytest

from tests.endurance.rig import models_kept_loaded
from tests.standin import Article

WATCHES = '[watch.roots]\nkeywords = ["root"]\n[watch.searching]\nquery = "nothing"'


def root(pmid, **fields):
    return Article(pmid, "A made-up root study", **fields)


def downloads(standin):
    return [request.path.rpartition("/")[2] for request in standin.requests if "n0" in request.path[-12:-7]]


@pytest.fixture(autouse=True)
def following(crawler):
    crawler.configure(WATCHES, follow=True)


def test_update_files_are_read_once_and_in_order(crawler, standin):
    standin.add(root(1), root(2), root(3, created=crawler.ago(9000)), Article(4, "A made-up leaf"))
    first = standin.publish_update()
    standin.revise(1, title="A corrected root study")
    standin.delete(2)
    second = standin.publish_update()
    standin.files = dict(reversed(standin.files.items()))
    assert crawler.run().ok
    crawler.run()
    assert downloads(standin) == [first, second]
    assert (crawler.taken(), crawler.news(), crawler.taken("searching")) == ({1, 3}, {1}, set())
    assert crawler.paper(1).title == "A corrected root study"
    assert not list(crawler.workspace.scratch_folder.rglob("*.gz*"))


def test_a_file_that_fails_its_checksum_holds_back_the_later_ones(crawler, standin):
    names = []
    for pmid in (1, 2, 3):
        standin.add(root(pmid))
        names.append(f"/pubmed/updatefiles/{standin.publish_update()}")
    whole, standin.files[names[1]] = standin.files[names[1]], standin.files[names[2]]
    report = crawler.run()
    assert "checksum" in report.watches["roots"].error
    assert report.watches["searching"].error is None
    assert crawler.news() == {1}
    standin.files[names[1]] = whole
    assert crawler.run().ok
    assert crawler.news() == {1, 2, 3}


def test_a_gap_in_the_numbering_is_not_stepped_over(crawler, standin):
    names = [standin.publish_update() for _ in range(3)]
    del standin.files[f"/pubmed/updatefiles/{names[1]}"]
    assert "lacks" in crawler.run().watches["roots"].error


def test_a_new_baseline_is_not_news_but_what_only_it_holds_is_kept(crawler, standin):
    standin.add(*(root(pmid, created=crawler.ago(9000)) for pmid in range(1, 7)))
    standin.publish_baseline(standin.today.year)
    standin.add(root(7))
    standin.publish_update()
    crawler.run()
    crawler.wait(5)
    standin.add(root(8))
    standin.publish_baseline(standin.today.year + 1, per_file=2)
    standin.add(root(9))
    standin.publish_update()
    assert crawler.run().ok
    assert (crawler.taken(), crawler.news()) == ({7, 8, 9}, {7, 9})
    assert len(downloads(standin)) == 4


def test_the_baseline_command_resumes_and_marks_nothing_for_mail(crawler, standin, litwatch):
    standin.add(root(1), root(2), root(3), Article(4, "A made-up leaf"))
    standin.publish_baseline(standin.today.year, per_file=2)
    standin.delete(2)
    update = f"/pubmed/updatefiles/{standin.publish_update()}.md5"
    checksum = standin.files.pop(update)
    with models_kept_loaded():
        assert "404" in litwatch("baseline", exit_code=1).output
        standin.files[update] = checksum
        litwatch("baseline")
    assert len(downloads(standin)) == 3
    assert (crawler.taken(), crawler.news()) == ({1, 3}, set())
    assert crawler.ledger.papers.counts() == {"analysed": 2, "deleted": 1}


def test_the_baseline_command_needs_a_watch_that_can_choose(crawler, litwatch):
    crawler.configure()
    assert "keywords" in litwatch("baseline", exit_code=1).output
