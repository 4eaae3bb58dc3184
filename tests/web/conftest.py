import shutil

import pytest

from monitor.alerts.saved import create_alert
from monitor.learning.training import train_watch
from monitor.update import update
from monitor.workspace import Workspace
from pipelines.paper import Paper
from search.query import Query
from tests.standin import StandIn
from tests.web.desk import CURATED, QUIET, curated, made_up, served
from tests.web.facts import fix_facts

WATCH = """[watch.flowering]
query = "made-up"
keywords = ["flowering", "floral transition"]
organisms = ["Arabidopsis thaliana"]
notify = ["curator@example.org"]
"""


@pytest.fixture(scope="session")
def crawled_home(tmp_path_factory):
    """A trained watch and an alert, after one crawl."""
    workspace = Workspace.open(tmp_path_factory.mktemp("desk"))
    with StandIn() as standin:
        standin.add(*curated(), *made_up(300, 4, relevant=True), *made_up(400, 4, relevant=False))
        workspace.settings_file.write_text(standin.settings_toml() + QUIET + WATCH)
        for first, label in ((100, "relevant"), (200, "irrelevant")):
            articles = made_up(first, 8, relevant=label == "relevant")
            papers = [Paper(str(one.pmid), one.title, one.abstract, pmid=str(one.pmid)) for one in articles]
            for key in workspace.ledger.store(papers, ["flowering"], source="past.csv").ids:
                workspace.ledger.decisions.record("flowering", key, label, source="past.csv")
        train_watch(workspace, "flowering")
        create_alert(workspace, "FT news", Query(words="FT"), recipients=["curator@example.org"])
        assert update(workspace).ok
    fix_facts(workspace, CURATED)
    workspace.ledger.db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    return workspace.home


@pytest.fixture
def desk(crawled_home, standin, tmp_path):
    """A copy of that workspace to change at will, whose sources are the test's own stand-in."""
    home = shutil.copytree(crawled_home, tmp_path / "desk")
    (home / "litwatch.toml").write_text(standin.settings_toml() + QUIET + WATCH)
    return Workspace.open(home)


@pytest.fixture
def client(desk):
    with served(desk) as client:
        yield client
