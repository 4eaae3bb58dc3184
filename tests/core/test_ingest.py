"""All records here are made up."""

import json
import shutil
import socket
import zipfile

import pytest
from elasticsearch import Elasticsearch

from monitor import processing
from monitor.demo import HERE
from monitor.workspace import Workspace
from pipelines import stages
from pipelines.paper import Paper
from pipelines.plan import Job, Models, Plan

PAPERS = HERE / "papers.jsonl"
FLOWERING = "[watch.flowering]\nkeywords = ['floral transition']\norganisms = ['Arabidopsis thaliana']\n"


def status(litwatch):
    return json.loads(litwatch("status", "--json").stdout)


def hits(litwatch, *question):
    return [json.loads(line) for line in litwatch("search", *question, "--json").stdout.splitlines()]


@pytest.fixture(params=["embedded", "elasticsearch"])
def index_toml(request):
    if request.param == "embedded":
        return ""
    url, name = request.getfixturevalue("elasticsearch_url"), request.getfixturevalue("index_name")
    return f"[index]\nurl = '{url}'\nname = '{name}'\n"


def test_every_record_has_one_fate_and_a_second_ingest_changes_nothing(workspace, litwatch, index_toml, tmp_path):
    workspace.settings_file.write_text(index_toml + FLOWERING)
    file = tmp_path / "papers.jsonl"
    file.write_text(PAPERS.read_text() + '{"id": "bad", "title": 5}\n')
    litwatch("ingest", file)
    first = status(litwatch)
    assert [first[key] for key in ("papers", "indexed", "analysed", "discarded", "failed")] == [40, 40, 7, 33, 1]
    assert first["watches"]["flowering"]["bands"] == {"review": 7}
    assert not hits(litwatch, "pyruvate")
    assert len(hits(litwatch, "pyruvate", "--include-discarded")) == 2
    assert "none of the watch's keywords" in litwatch("why", "made-up-33").stdout
    assert not list(workspace.mail_folder.glob("*"))

    assert "Analysed 0," in litwatch("ingest", file).stderr
    assert status(litwatch) | {"next_crawl": None} == first | {"next_crawl": None}


def test_papers_wait_while_the_index_is_down_and_a_dropped_index_fills_again(workspace, litwatch):
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        workspace.settings_file.write_text(f"[index]\nurl = 'http://127.0.0.1:{unanswered.getsockname()[1]}'")
        assert "wait in the ledger" in litwatch("ingest", PAPERS, exit_code=1).stderr
        assert status(litwatch)["indexed"] is None
    workspace.settings_file.write_text("")
    for _ in range(2):
        assert processing.process(Workspace.open()).analysed == 0
        assert status(litwatch)["indexed"] == 40
        shutil.rmtree(workspace.home / "index")


def test_backup_delete_restore_gives_the_same_decisions_models_and_results(workspace, litwatch, tmp_path, monkeypatch):
    monkeypatch.setenv("NCBI_API_KEY", "made-up-key")
    workspace.settings_file.write_text(FLOWERING.replace("floral transition", "flowering"))
    litwatch("label", "flowering", PAPERS)
    litwatch("train", "flowering")
    litwatch("ingest", PAPERS)

    def everything():
        decisions = Workspace.open().ledger.decisions.latest("flowering")
        return decisions, litwatch("classify", "flowering", PAPERS).stdout, hits(litwatch, "--pair", "CO", "FT")

    before, backup = everything(), tmp_path / "backup.zip"
    assert all(before)
    litwatch("backup", backup)
    assert "--replace" in litwatch("restore", backup, exit_code=1).stderr
    shutil.rmtree(workspace.home)
    litwatch("restore", backup)
    litwatch("reindex")
    assert everything() == before
    with zipfile.ZipFile(backup) as archive:
        assert not any(b"made-up-key" in archive.read(name) for name in archive.namelist())
    backup.write_bytes(backup.read_bytes()[:-100])
    assert "not a whole litwatch backup" in litwatch("restore", backup, "--replace", exit_code=1).stderr


def test_backfill_resumes_and_ends_as_ingest_does(workspace, litwatch, index_toml, tmp_path, monkeypatch):
    lines, folder = PAPERS.read_text().splitlines(keepends=True), tmp_path / "files"
    folder.mkdir()
    revised = lines[0].replace("twice as many", "thrice as many")
    for name, part in (("a", lines[:20]), ("b", [*lines[20:], revised])):
        (folder / f"{name}.jsonl").write_text("".join(part))
    workspace.settings_file.write_text(index_toml + "[watch.all]\nkeywords = ['Arabidopsis']")
    litwatch("backfill", folder / "a.jsonl", "--results", tmp_path / "results")
    finished = {file: file.stat().st_mtime_ns for file in (tmp_path / "results").rglob("*.*")}
    litwatch("backfill", folder, "--results", tmp_path / "results")
    assert finished and all(file.stat().st_mtime_ns == time for file, time in finished.items())
    assert [hit["id"] for hit in hits(litwatch, "thrice")] == ["made-up-01"]

    def outcome():
        ledger = Workspace.open().ledger
        papers = ledger.papers.get_many(next(ledger.papers.batches(99)))
        return papers, ledger.papers.documents(papers), status(litwatch)["indexed"], status(litwatch)["watches"]

    backfilled = outcome()
    monkeypatch.setenv("LITWATCH_HOME", str(tmp_path / "other"))
    Workspace.open().settings_file.write_text("[watch.all]\nkeywords = ['Arabidopsis']")
    litwatch("ingest", folder)
    assert outcome() == backfilled


def test_backfill_refuses_a_list_of_pmids(litwatch, tmp_path):
    (file := tmp_path / "pmids.txt").write_text("31000001\n31000002\n")
    assert "`litwatch ingest` fetches" in litwatch("backfill", file, "--results", tmp_path / "out", exit_code=1).stderr
    assert status(litwatch)["papers"] == 0


def test_two_workspaces_on_one_server_keep_their_own_papers(elasticsearch_url, tmp_path):
    workspaces = [Workspace.open(tmp_path / name) for name in ("roots", "brains")]
    for workspace in workspaces:
        workspace.settings_file.write_text(f"[index]\nurl = '{elasticsearch_url}'")
        workspace.ledger.store([Paper(workspace.home.name, "A title.")], None, source="test")
        processing.process(workspace)
    held = [[key for key in ("roots", "brains") if workspace.index.get(key)] for workspace in workspaces]
    with Elasticsearch(elasticsearch_url) as client:
        for workspace in workspaces:
            client.indices.delete(index=list(client.indices.get_alias(name=workspace.index_name)))
    assert held == [["roots"], ["brains"]]


def test_annotate_needs_no_workspace_and_keeps_ids_order_and_given_mentions(litwatch, tmp_path, monkeypatch):
    monkeypatch.setenv("LITWATCH_HOME", str(tmp_path / "absent"))
    mentions = [{"id": "A", "type": "gene", "start": 0, "end": 4}, {"id": "B", "type": "gene", "start": 20, "end": 24}]
    text = "Zqxα interacts with Wvb2." + " So it is." * 90
    rows = [{"id": str(n), "text": text, "entities": mentions} for n in range(400)]
    (file := tmp_path / "in.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    output = [json.loads(line) for line in litwatch("annotate", file, "--given-entities").stdout.splitlines()]
    assert [(row["id"], row["text"]) for row in output] == [(row["id"], row["text"]) for row in rows]
    assert [entity["id"] for entity in output[-1]["entities"]] == ["A", "B"]
    assert ("interaction", "A", "B") in [(r["type"], r["head"], r["tail"]) for r in output[-1]["relations"]]
    assert not (tmp_path / "absent").exists()


def test_a_paper_that_breaks_a_stage_is_set_aside_and_the_rest_go_on(monkeypatch):
    def fussy(documents):
        if any("poison" in document.text for document in documents):
            raise ValueError("cannot digest")

    monkeypatch.setattr(stages, "_extractor", lambda: fussy)
    jobs = [Job(Paper(word, f"A {word} title."), wanted=True) for word in ("fine", "poison", "good")]
    stages.analyse(jobs, Plan(Models.find()))
    assert [job.error for job in jobs] == ["", "finding relations: ValueError: cannot digest", ""]
    assert [job.document is None for job in jobs] == [False, True, False]


def test_a_paper_that_kills_its_worker_is_set_aside_and_the_rest_go_on(workspace, monkeypatch):
    from tests.core.deadly import run_shard

    monkeypatch.setattr(processing, "run_shard", run_shard)
    workspace.ledger.store([Paper(word, f"A {word} title.") for word in ("a", "b", "poison", "c")], [], source="test")
    done = processing.process(workspace)
    assert (done.analysed, done.failed) == (3, 1)
    assert workspace.ledger.papers.failures(9) == [("poison", "it crashed the worker that read it")]
