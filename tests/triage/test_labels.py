import json

import pytest
from openpyxl import Workbook

from pipelines.paper import Paper
from tests.standin import Article


@pytest.fixture
def decided(workspace, standin):
    workspace.settings_file.write_text(standin.settings_toml() + "\n[watch.w]\n")
    standin.add(*(Article(pmid=pmid, title=f"Made up {pmid}", abstract="A made-up abstract.") for pmid in (11, 12, 13)))
    return lambda: {each.paper: each.label for each in workspace.ledger.decisions.latest("w")}


def write(folder, name, text):
    (folder / name).write_text(text)
    return folder / name


RIS = "TY  - JOUR\nTI  - Made up {0}\nAB  - Text {0}.\nAN  - {0}\nDB  - PubMed\nN1  - ASReview_{1}\nER  - \n\n"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "pmid,label\n11,relevant\n12,irrelevant\n"),
        ("a.csv", "My screening\n\nPMID;Included\n11;YES\n;\n12;no\n"),
        ("a.tsv", "pmid\ttitle\tabstract\tlabel\n11\tMade up\tOne.\t1\n12\tAlso made up\tTwo.\t0\n"),
        ("a.ris", RIS.format(11, "relevant") + RIS.format(12, "irrelevant")),
        ("a.jsonl", '{"pmid": "11", "labels": ["relevant"]}\n{"pmid": "12", "labels": ["irrelevant"]}\n'),
    ],
)
def test_takes_decisions_as_users_have_them(litwatch, decided, tmp_path, name, text):
    assert "1 relevant and 1 irrelevant" in litwatch("label", "w", write(tmp_path, name, text)).stderr
    assert decided() == {"11": "relevant", "12": "irrelevant"}


def test_takes_excel_and_medline(litwatch, decided, tmp_path):
    book = Workbook()
    for row in [("PMID", "Decision"), (11, "exclude")]:
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    medline = write(tmp_path, "a.nbib", "PMID- 14\nTI  - Made up.\nAB  - Made-up text.\n")
    litwatch("label", "w", "--relevant", tmp_path / "a.xlsx", medline)
    assert decided() == {"11": "irrelevant", "14": "relevant"}


def test_takes_neuromorpho_files(litwatch, decided, tmp_path):
    (folder := tmp_path / "v4").mkdir()
    write(folder, "Positive_1.json", json.dumps([["Made-up neurons were traced.", "More."], ["Made-up axons."]]))
    write(folder, "Negative_1.json", json.dumps([["Made-up currents were recorded."]]))
    litwatch("label", "w", folder)
    assert sorted(decided().values()) == ["irrelevant", "relevant", "relevant"]


def test_fetches_listed_pmids_and_names_those_not_found(litwatch, decided, workspace, tmp_path):
    listed = write(tmp_path, "list.txt", "11\n99999\n12\n11\n")
    assert "--relevant or --irrelevant" in litwatch("label", "w", listed, exit_code=1).stderr
    assert decided() == {}
    said = litwatch("label", "w", "--relevant", listed).stderr
    assert "Not found in PubMed (1): 99999" in said
    assert "Duplicates, counted once (1): 11" in said
    assert decided() == {"11": "relevant", "12": "relevant"}
    assert workspace.ledger.papers.get("12").abstract == "A made-up abstract."
    assert "2 of these decisions were known" in litwatch("label", "w", "--relevant", listed).stderr


def test_reports_contradictions_and_keeps_what_review_decided(litwatch, decided, workspace, tmp_path):
    litwatch("label", "w", write(tmp_path, "old.csv", "pmid,label\n12,1\n13,0\n"))
    workspace.ledger.decisions.record("w", "13", "relevant")
    said = litwatch("label", "w", write(tmp_path, "new.csv", "pmid,label\n11,1\n11,0\n12,0\n13,0\n")).stderr
    assert "Contradictions (3)" in said
    assert decided() == {"11": "unsure", "12": "irrelevant", "13": "relevant"}


def test_a_bad_file_is_named_and_the_good_one_kept(litwatch, decided, tmp_path):
    good, bad = write(tmp_path, "a.csv", "pmid,label\n11,1\n"), write(tmp_path, "b.csv", "pmid,label\n12,blue\n")
    assert "b.csv: these labels are not decisions: 'blue'" in litwatch("label", "w", bad, good, exit_code=1).stderr
    assert decided() == {"11": "relevant"}


def test_takes_decisions_on_held_papers_by_doi_or_pmcid_and_names_the_unknown(litwatch, decided, workspace, tmp_path):
    held = [Paper("21", "Made up", pmid="21", doi="10.1000/a"), Paper("22", "Also made up", pmid="22", pmcid="PMC5")]
    workspace.ledger.store(held, None, source="test")
    file = write(tmp_path, "a.csv", "doi,pmcid,label\n10.1000/A,,1\n,PMC5,0\n10.1000/unknown,,1\n")
    assert "10.1000/unknown" in litwatch("label", "w", file, exit_code=1).stderr
    assert decided() == {"21": "relevant", "22": "irrelevant"}
