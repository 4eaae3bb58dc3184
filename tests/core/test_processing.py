"""What happens around the workers, with a stand-in for the models. All records here are made up."""

import shutil

import pytest

from monitor import daemon, processing
from monitor.backfill import backfill
from monitor.indexing import sync_index
from monitor.planning import make_plan
from pipelines.paper import Deletion, Paper
from pipelines.plan import Job, Shard
from pipelines.shards import ShardFolder
from search import index
from tests.core import deadly

ROOT = Paper("1", "A made-up root", pmid="1", origin="pubmed")


@pytest.fixture(autouse=True)
def without_models(monkeypatch):
    monkeypatch.setattr(processing, "run_shard", deadly.run_shard)


def state_of(workspace, key):
    return workspace.ledger.papers.fates([key])[key].state


def test_a_paper_that_is_deleted_while_a_worker_reads_it_stays_deleted(workspace):
    workspace.ledger.store([ROOT], [], source="test")
    with processing.processor(workspace) as running:
        running.advance()
        workspace.ledger.store([Deletion("1")], None, source="test")
        running.finish()
    assert (state_of(workspace, "1"), workspace.index.count()) == ("deleted", 0)


def test_a_watch_that_comes_back_judges_the_papers_that_waited_for_it(workspace):
    workspace.settings_file.write_text("[watch.roots]")
    processing.process(workspace)
    workspace.ledger.store([ROOT], ["roots"], source="test", mail=True)
    for settings in ("", "[watch.roots]"):
        workspace.settings_file.write_text(settings)
        processing.process(workspace)
    assert [taken.paper for taken in workspace.ledger.verdicts.due_for_mail("roots")] == ["1"]


def test_an_idle_daemon_fills_an_index_that_has_gone(workspace):
    workspace.ledger.store([ROOT], None, source="test")
    sync_index(workspace)
    shutil.rmtree(workspace.home / "index")
    daemon._work_off_queues(workspace)
    assert workspace.index.count() == 1


def test_a_paper_that_the_index_refuses_leaves_it_and_is_not_tried_for_ever(workspace, monkeypatch):
    workspace.ledger.store([ROOT], None, source="test")
    sync_index(workspace)
    workspace.ledger.to_index.add(["1"])
    monkeypatch.setattr(index, "to_row", lambda entry: int("malformed"))
    sync_index(workspace)
    workspace.ledger.queue_outdated("current", None)
    assert (state_of(workspace, "1"), workspace.index.count(), len(workspace.ledger.to_analyse)) == ("failed", 0, 0)


@pytest.mark.parametrize("second_folder", ["results", "other results"])
def test_a_backfill_that_is_run_again_serves_a_new_watch(workspace, tmp_path, second_folder):
    (file := tmp_path / "papers.jsonl").write_text("{}")

    def run(folder):
        results, plan = ShardFolder(tmp_path / folder), make_plan(workspace)
        if not results.is_complete(file):  # as the workers would leave it
            shard = Shard(results.name(file, 0), [Job(ROOT, [name for name in plan.watches if name == "roots"])])
            results.save(deadly.run_shard(plan, shard) if shard.jobs[0].watches else shard, plan, None)
            results.save(Shard(results.name(file, 1), [], last=True), plan, None)
        return backfill(workspace, [file], results.folder, [])

    workspace.settings_file.write_text("[watch.leaves]\nkeywords = ['leaf']")
    assert run("results").untaken == 1
    workspace.settings_file.write_text("[watch.leaves]\nkeywords = ['leaf']\n[watch.roots]\nkeywords = ['root']")
    run(second_folder)
    assert (state_of(workspace, "1"), workspace.ledger.verdicts.counts("roots")) == ("analysed", {"review": 1})
    assert workspace.index.get("1").bands == {"roots": "review"}
    assert run(second_folder).processed.analysed == 0
