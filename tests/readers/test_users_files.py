"""Tables, lists, RIS and MEDLINE as people save them. All records are made up."""

import gzip
import io

import openpyxl
import pytest

from pipelines.errors import InputError
from pipelines.paper import Paper, Unreadable
from pipelines.readers import list_files, read_records
from pipelines.readers.fields import parse_date

TABLE = 'PMID,Title,Year,Decision\n31000001,"Müller cells, again",2021,include\n31000002,Second,2020,No\n'
EXPECTED = [
    Paper("31000001", "Müller cells, again", pmid="31000001", published="2021", labels=["relevant"]),
    Paper("31000002", "Second", pmid="31000002", published="2020", labels=["irrelevant"]),
]


def decisions(records):
    return [(record.id, *record.labels) for record in records]


@pytest.mark.parametrize(
    "content",
    [
        TABLE,
        TABLE.encode("utf-8-sig"),
        TABLE.encode("utf-16"),
        TABLE.encode("cp1252"),
        TABLE.replace("ü", "u\u0308"),
        gzip.compress(TABLE.encode()),
        TABLE.replace("\n", "\r\n"),
        TABLE.replace("\n", "\r"),
        TABLE.replace(",", ";").replace("; ", ", "),
        TABLE.replace(",", "\t").replace("\t ", ", "),
        "My screening,,,\n\n" + TABLE.replace("\n", "\n,,,\n"),
        TABLE.replace("PMID,Title,Year,Decision", "PubMed ID, TITLE ,Publication year,final_included"),
        TABLE.replace("31000001", '"31,000,001"').replace("31000002", "31000002.0"),
    ],
)
def test_a_table_reads_the_same_however_it_is_saved(read, content):
    assert read(content) == EXPECTED


def test_every_sheet_of_a_workbook_is_read(read):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Notes on this workbook"])
    sheet = workbook.create_sheet("Screening")
    for row in (["Autumn"], [], ["pmid", "title", "year", "relevant"], [31000001, "Müller cells, again", 2021, True]):
        sheet.append(row)
    workbook.create_sheet("Excluded").append([31000009])
    workbook.save(content := io.BytesIO())
    assert read(content.getvalue()) == [EXPECTED[0], Paper("31000009", pmid="31000009", labels=["irrelevant"])]


def test_bad_rows_are_named(read):
    rounded, slipped, good = read("pmid,title\n3.1E+07,One\n31000002,Two, unquoted\n31000003,Three\n")
    assert (rounded.id, slipped.id, good.title) == ("row 2", "row 3", "Three")
    assert "rounded" in rounded.reason


def test_an_unclosed_quote_does_not_swallow_rows(read):
    with pytest.raises(InputError, match="line 2"):
        read('pmid,title\n31000001,"One\n31000002,Two\n')


def test_a_quote_in_an_unquoted_tsv_is_text(read):
    assert [paper.title for paper in read('pmid\ttitle\n1\t"Cold" roots\n2\tTwo\n')] == ['"Cold" roots', "Two"]


def test_the_sense_of_a_decision_column(read):
    assert decisions(read("pmid,excluded\n1,yes\n2,no\n")) == [("1", "irrelevant"), ("2", "relevant")]
    assert decisions(read("pmid,label\n1,-1\n2,maybe\n3,Not relevant\n")) == [
        ("1",), ("2", "unsure"), ("3", "irrelevant"),
    ]  # fmt: skip


@pytest.mark.parametrize(
    "content",
    [
        "31000001\n31000002",
        "PMID\n31000001\n\n31000002\n",
        "Papers from Jo\n# autumn\nPMID: 31000001\nhttps://pubmed.ncbi.nlm.nih.gov/31000002/\n",
        "31000001, 31000002",
        "31000001[pmid] OR 31000002[pmid]",
        "31000001\tA title of 2020\n31000002\tAnother\n",
        "[31000001, 31000002]",
        "1. Made Up J. 2020.\n\nA title.\n\nPMID: 31000001\n\n2. Made Up J. 2021.\n\nPMID: 31000002 [Indexed]\n",
    ],
)
def test_pmid_lists(read, content):
    assert read(content) == [Paper(pmid, pmid=pmid) for pmid in ("31000001", "31000002")]


def test_two_screeners_in_a_list(read):
    assert decisions(read("31000001,1,1\n31000002,1,0\n")) == [("31000001", "relevant"), ("31000002", "unsure")]


def test_a_list_with_decisions_and_a_slip(read):
    *papers, slip = read("31000001,1\n31000002 irrelevant\n31000003\n31000004,2020\n")
    assert decisions(papers) == [("31000001", "relevant"), ("31000002", "irrelevant"), ("31000003",)]
    assert (type(slip), slip.id) == (Unreadable, "line 4")


@pytest.mark.parametrize(
    ("name", "labels"),
    [
        ("relevant.txt", ["relevant"]),
        ("irrelevant_pmids_2024.txt", ["irrelevant"]),
        ("Not-Relevant.txt", ["irrelevant"]),
        ("gram-negative.txt", []),
        ("relevant_and_irrelevant.txt", []),
    ],
)
def test_a_files_name_can_be_its_decision(read, name, labels):
    assert read("31000001\n", name)[0].labels == labels


def ris(*lines):
    return "".join(f"{line}\r\n" for line in ("TY  - JOUR", "TI  - A title", *lines, "ER  - ", ""))


@pytest.mark.parametrize(
    ("note", "labels"),
    [
        ("ASReview_relevant", ["relevant"]),
        ("<p>ASReview_irrelevant</p>", ["irrelevant"]),
        ("ASReview_not_seen", []),
        ('RAYYAN-INCLUSION: {"Jo"=>"Excluded"}', ["irrelevant"]),
        ('RAYYAN-INCLUSION: {"Jo"=>"Excluded", "Al"=>"Included"}', ["unsure"]),
    ],
)
def test_decisions_in_ris_notes(read, note, labels):
    assert read(ris(f"N1  - {note}"))[0].labels == labels


@pytest.mark.parametrize(
    ("lines", "pmid"),
    [
        (["AN  - 31000001", "DP  - NLM"], "31000001"),
        (["C2  - 31000001", "DB  - Scopus"], "31000001"),
        (["UR  - https://pubmed.ncbi.nlm.nih.gov/31000001/"], "31000001"),
        (["AN  - 31000001", "DB  - Embase", "ID  - 889"], None),
    ],
)
def test_only_a_pmid_is_taken_for_one(read, lines, pmid):
    assert read(ris(*lines))[0].pmid == pmid


def test_cut_off_ris(save):
    records = []
    with pytest.raises(InputError, match="cut off"):
        records += read_records(save("1.\n" + ris("AB  - One", "  two.") + "TY  - JOUR\nTI  - Ha"))
    assert [paper.abstract for paper in records] == ["One two."]


def test_medline(read):
    notice, other = read(
        "PMID- 2\nDP  - 2020 Feb 3\nTI  - A wrapped\n      title.\nLID - S1 [pii]\nLID - 10.5555/AB [doi]\n"
        "FAU - Doe, Jo\nAU  - Doe J\nCN  - Flora Group\nMH  - *Flowers/genetics\n"
        "ROF - Made Up J. 2019. doi: 10.5555/old. PMID:\n      1\nPMID- 3\nPT  - Retracted Publication\nTI  - Next.\n",
        "saved.ris",
    )
    assert notice == Paper(
        "2", "A wrapped title.", pmid="2", doi="10.5555/ab", origin="pubmed", authors=["Doe, Jo", "Flora Group"],
        published="2020-02-03", mesh=["Flowers"], notices={"1": "retracted"},
    )  # fmt: skip
    assert other.flags == ["retracted"]


@pytest.mark.parametrize(
    ("written", "date"),
    [
        ("2020/3/4 06:00", "2020-03-04"),
        ("4 March 2020", "2020-03-04"),
        ("Mar 4, 2020", "2020-03-04"),
        ("2019 Dec-2020 Jan", "2019-12"),
        ("2020 Spring", "2020"),
        ("2020///", "2020"),
        ("14/03/2021", "2021-03-14"),
        ("3/14/2021", "2021-03-14"),
        ("04.03.2021", "2021-03-04"),
        ("44269", "2021-03-14"),
        ("01/02/2024", "2024"),
    ],
)
def test_dates(written, date):
    assert parse_date(written) == date


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("name,score\nfoo,1\nbar,2\n", "add a header row"),
        ("@article{doe2020,\n title={A}\n}", "export RIS"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\x01", "neither text nor"),
        (b"PK\x03\x04 and no more", "damaged"),
    ],
)
def test_what_is_not_understood_is_refused(read, content, message):
    with pytest.raises(InputError, match=rf"made-up\.dat: .*{message}"):
        read(content)


def test_folders_are_listed_in_order(tmp_path):
    for name in ("b/2.xml.gz", "b/2.xml.gz.md5", "a/1.xml", ".git/config", "a/.DS_Store"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert list_files([tmp_path]) == [tmp_path / "a/1.xml", tmp_path / "b/2.xml.gz"]
    with pytest.raises(InputError, match="no such file"):
        list_files([tmp_path / "absent"])


@pytest.mark.parametrize("separator", [",", ", ", ";", "\t", " "])
@pytest.mark.parametrize(("yes", "no"), [("1", "0"), ("Yes.", "ｎｏ")])
def test_a_list_keeps_both_kinds_of_decision(read, separator, yes, no):
    papers = read(f"31000001{separator}{yes}\n31000002{separator}{no}\n")
    assert [(paper.pmid, *paper.labels) for paper in papers] == [("31000001", "relevant"), ("31000002", "irrelevant")]


def test_a_full_text_column_beside_the_abstract_is_the_body(read):
    whole, flagged = read('Title,Abstract,Full text\nT,In short.,"T\nIn short.\nAt length."\nU,In short.,yes\n')
    assert (whole.text, flagged.text) == ("T\nIn short.\nAt length.", "U\nIn short.")


NBIB = "PMID- 31000001\nOWN - NLM\nTI  - A made-up\n      title\nAB  - An abstract.\nSO  - Made Up. 2020.\n"


@pytest.mark.parametrize("content", [NBIB.replace("      ", ""), "  " + NBIB.replace("\n", "\n  "), NBIB.strip()])
def test_medline_as_it_is_copied_from_a_page(read, content):
    assert [paper.text for paper in read(content)] == ["A made-up title\nAn abstract."]


def test_cut_off_medline_gives_no_half_abstract(save):
    records = []
    with pytest.raises(InputError, match="cut off: record 2"):
        records += read_records(save(NBIB + "\n" + NBIB.partition("tract")[0]))
    assert len(records) == 1
