"""`litwatch export`. All papers are made up."""

import pytest

from monitor.indexing import sync_index
from pipelines.paper import Deletion
from pipelines.readers import read_records
from tests.web.desk import served


@pytest.fixture
def decided(news, workspace):
    news.configure("[watch.plants]")
    for pmid, title in {1: "Cold roots", 2: "Cold leaves", 3: "Warm roots", "own": "Cold seeds"}.items():
        news.add(pmid, "review", watch="plants", title=title, abstract="Made up.")
    sync_index(workspace)
    workspace.ledger.decisions.record("plants", "1", "relevant", tags=["key"], note="See figure 2")
    workspace.ledger.decisions.record("plants", "3", "irrelevant")


def test_searches_queues_and_decisions(decided, litwatch, tmp_path):
    def pmids(*arguments):
        return sorted(litwatch("export", "--format", "pmids", *arguments).stdout.split())

    assert pmids("cold") == ["1", "2"]
    assert pmids("--watch", "plants", "--papers", "queue") == ["2"]
    assert pmids("--watch", "plants", "--papers", "accepted") == pmids("--watch", "plants", "--tag", "key") == ["1"]
    assert pmids("--watch", "plants", "--papers", "decided", "warm") == ["3"]
    assert "Left out 1 without a PMID" in litwatch("export", "--format", "pmids").stderr

    litwatch("export", "--watch", "plants", "--decision", "relevant", "-o", tmp_path / "out.xlsx")
    [paper] = read_records(tmp_path / "out.xlsx")
    assert (paper.title, paper.labels, paper.tags, paper.note) == ("Cold roots", ["relevant"], ["key"], "See figure 2")


def test_a_download_of_pmids_tells_of_papers_that_have_none(decided, workspace):
    with served(workspace) as client:
        short, whole = (client.get("/api/export/pmids", params={"q": words}) for words in ("cold", "roots"))
    assert sorted(short.text.split()) == ["1", "2"]
    assert "litwatch-search-leaving-out-1-without-PMID.txt" in short.headers["Content-Disposition"]
    assert "litwatch-search.txt" in whole.headers["Content-Disposition"]


def test_a_paper_that_pubmed_deleted_is_not_exported(decided, workspace, litwatch):
    workspace.ledger.store([Deletion("1")], None, source="test")
    assert litwatch("export", "--format", "pmids", "--watch", "plants", "--papers", "decided").stdout == "3\n"


def test_mistakes_name_their_fix(litwatch):
    assert "--format takes csv" in litwatch("export", "-o", "papers.docx", exit_code=2).stderr
    assert "--watch" in litwatch("export", "--papers", "queue", exit_code=2).stderr
