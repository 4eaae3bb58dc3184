"""The daily job through the command line, with a real Elasticsearch and a real mail server."""

import json

from tests.endurance import rig
from tests.standin import Article
from tests.standin.faults import Reply


def test_papers_are_found_and_mailed_once(workspace, litwatch, standin, smtp, elasticsearch_url, index_name):
    rig.open_workspace(workspace.home, standin, smtp, f'[index]\nurl = "{elasticsearch_url}"\nname = "{index_name}"\n')
    standin.add(
        Article(1, "MU1: a made-up root", "In Arabidopsis thaliana, PHYB interacts with PIF3."),
        Article(2, "MU2: made-up root gravitropism", pmcid="PMC2", body=["Made-up statoliths sank."]),
        Article(3, "MU3: made-up gravitropism that no watch asks for"),
    )
    standin.fail("esearch", "error_in_200")

    def found(*arguments):
        return [json.loads(line)["pmid"] for line in litwatch("search", *arguments, "--json").stdout.splitlines()]

    for is_first in (True, False):
        assert ("Full texts 1," in litwatch("update").stderr) == is_first
        assert found("gravitropism") == found("statoliths") == ["2"]
        assert found("--pair", "PHYB", "PIF3") == ["1"]
        assert len(smtp.messages) == 1
    assert set(rig.told(smtp.messages)) == {("ana@example.org", "paper", mark) for mark in ("MU1", "MU2")}


def test_an_update_without_pubmed_fails_and_says_why(workspace, litwatch, standin, smtp):
    rig.open_workspace(workspace.home, standin, smtp)
    standin.fail("esearch", Reply(b"", 404), times=2)
    assert "404 Not Found. Check the address." in litwatch("update", exit_code=1).output
