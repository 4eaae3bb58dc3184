"""`litwatch export`. All papers are made up."""

import json

import pytest

from pipelines.readers import read_records


@pytest.fixture
def decided(workspace, litwatch, tmp_path):
    workspace.settings_file.write_text("[watch.plants]\n")
    titles = {"1": "Cold roots", "2": "Cold leaves", "3": "Warm roots"}
    records = [{"pmid": pmid, "title": title} for pmid, title in titles.items()] + [
        {"id": "own", "title": "Cold seeds"}
    ]
    (tmp_path / "papers.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    litwatch("ingest", tmp_path / "papers.jsonl")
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


def test_mistakes_name_their_fix(litwatch):
    assert "--format takes csv" in litwatch("export", "-o", "papers.docx", exit_code=2).stderr
    assert "--watch" in litwatch("export", "--papers", "queue", exit_code=2).stderr
