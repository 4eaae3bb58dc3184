"""`litwatch search` and `litwatch network`."""

import json
import subprocess
import sys

import pytest

from monitor.cli.network import _FORMATS
from search.networks.formats import FORMATS
from tests.search.made_up import analysed, relation


@pytest.fixture
def filled(workspace):
    activates = [relation("regulation", 0, 1, sign="+", confidence=0.9)]
    papers = [
        analysed(1, "[CO] activates [FT]", "A floral transition follows cold.", relations=activates),
        analysed(2, "[FT] and [CO] \x1b]0;x", "The transition is not floral in the cold.", flags=["retracted"]),
    ]
    workspace.index.write(papers)
    return workspace


def test_json_has_a_paper_a_line(filled, litwatch):
    result = litwatch("search", "--pair", "FT", "CO", "--json", "--limit", 1)
    (hit,) = map(json.loads, result.stdout.splitlines())
    assert (hit["id"], hit["pmid"], hit["title"], hit["score"]) == ("1", "1", "CO activates FT", 2.9)
    assert (hit["evidence"][0]["marks"], hit["evidence"][0]["relations"][0]["sign"]) == ([[0, 2], [13, 15]], "+")
    assert result.stderr == "The best 1 of 2 papers.\n"


def test_text_shows_marks_facts_and_retractions_but_no_control_codes(filled, litwatch):
    text = litwatch("search", "--pair", "FT", "CO", "--limit", 20_000).stdout
    assert "*CO* activates *FT*\n    CO activates FT (stated, 0.90)" in text
    assert "[RETRACTED] FT and CO" in text and "\x1b" not in text


def test_a_phrase_among_other_arguments_stays_a_phrase(filled, litwatch):
    assert litwatch("search", "cold", "floral transition").stderr == "1 paper.\n"


def test_choices_are_read_as_people_type_them(filled, litwatch):
    typed = ("--relation", "Regulation", "--section", "Title", "--topic", "Gene regulation")
    assert litwatch("search", *typed).stderr == "1 paper.\n"
    assert "No paper matches" in litwatch("search", "--relation", "localisation").stderr


def test_an_empty_index_and_an_unknown_watch_are_explained(workspace, litwatch):
    assert "Nothing is indexed yet" in litwatch("search", "cold").stderr
    assert "No watch named" in litwatch("search", "--watch", "typo", exit_code=1).stderr


def test_search_loads_no_large_library(filled, elasticsearch_url, index_name):
    filled.settings_file.write_text(f'[index]\nurl = "{elasticsearch_url}"\nname = "{index_name}"\n')
    filled.index.write([analysed(1, "[FT] moves")])
    script = (
        "import sys; from monitor.cli import main; main(['search', '--entity', 'FT'], standalone_mode=False); "
        "print({'numpy', 'httpx', 'pyarrow', 'spacy', 'apache_beam', 'sklearn'} & set(sys.modules))"
    )
    output = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert "*FT* moves" in output and output.endswith("set()\n")


def test_network_takes_its_format_from_the_suffix_and_compares(filled, litwatch, tmp_path):
    assert set(_FORMATS) == set(FORMATS)
    litwatch("network", "--type", "regulation", "-o", tmp_path / "known.sif")
    assert (tmp_path / "known.sif").read_text() == "CO\tactivation\tFT\n"
    result = litwatch("network", "--compare", tmp_path / "known.sif", "--format", "sif")
    assert result.stdout == "" and "100.0%  100.0%" in result.stderr
    assert "names no network format" in litwatch("network", "-o", tmp_path / "a.png", exit_code=1).stderr
