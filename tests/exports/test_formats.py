"""Each format is read back by litwatch and by another library. All papers are made up."""

import csv
import io

import pytest
import rispy
from bioc import biocxml, pubtator
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace
from python_calamine import CalamineWorkbook

from pipelines.document import Entity, Relation
from pipelines.paper import Paper, Passage
from pipelines.readers import read_records
from pipelines.readers.cells import guard, unguard
from search.exports import FORMATS, Row

CITED = Paper(
    "31000001", '=α-Amylase & "SEPT2" <1 µM', "In 𝛽 cells, SEPT2 binds FT.", pmid="31000001", pmcid="PMC7",
    doi="10.5555/a", journal="Made Up", volume="3", issue="1-2", pages="5-9", authors=["Müller, Jo", "Flora Group"],
    published="2020-02-03", keywords=["cold", "MARCH1"], flags=["retracted"],
)  # fmt: skip
BARE = Paper("own-1", abstract="No title, but FT.")


def annotated(paper, *names):
    document = paper.to_document()
    for number, name in enumerate(names, 1):
        start = paper.text.rindex(name)
        document.entities.append(Entity(f"T{number}", "gene", start, start + len(name), [f"NCBIGene:{number}"]))
    return document


def rows(paper=CITED):
    document = annotated(paper, "SEPT2", "FT")
    document.relations = [Relation(type="interaction", head="T1", tail="T2")]
    return [
        Row(paper, document, "relevant", ["reuses data", "+urgent"], "@Jo: see\nASReview_irrelevant", 0.9),
        Row(BARE, annotated(BARE, "FT"), "unsure"),
        Row(Paper("2", "Discarded", pmid="2"), None, "irrelevant"),
    ]


def written(name, rows):
    return b"".join(FORMATS[name].write(iter(rows)))


@pytest.fixture(scope="module")
def round_trip(tmp_path_factory):
    def round_trip(name, rows):
        path = tmp_path_factory.getbasetemp() / "exported"
        path.write_bytes(written(name, rows))
        return list(read_records(path))

    return round_trip


@pytest.mark.parametrize("name", ["csv", "xlsx", "ris", "jsonl"])
def test_papers_and_decisions_round_trip(round_trip, name):
    expected = [replace(row.paper, labels=[row.decision], tags=row.tags, note=row.note) for row in rows()]
    assert [replace(paper, given=None) for paper in round_trip(name, rows())] == expected


@pytest.mark.parametrize("name", ["jsonl", "bioc"])
def test_full_texts_and_mentions_round_trip(round_trip, name):
    full = rows(replace(CITED, body=[Passage("γ rays", "methods", "Dose"), Passage("FT | 3", "table")]))
    for paper, row in zip(round_trip(name, full), full, strict=True):
        assert (paper.id, paper.pmid, paper.labels, paper.note) == (
            row.paper.id,
            row.paper.pmid,
            [row.decision],
            row.note,
        )
        assert list(paper.passages()) == list(row.paper.passages())
        assert (paper.given.entities if paper.given else []) == row.entities


TEXT = st.text("aβ𝛽 |<&\t\r\n\x0b\u2028", max_size=12)


@pytest.mark.parametrize("name", ["jsonl", "bioc", "pubtator"])
@settings(max_examples=30)
@given(title=TEXT, before=TEXT, after=TEXT)
def test_offsets_hold_in_any_text(round_trip, name, title, before, after):
    paper = Paper("1", title, f"{before}FT{after}", pmid="1")
    document = annotated(paper, "FT")
    [back] = round_trip(name, [Row(paper, document)])
    assert back.given.entities == document.entities
    assert (len(back.text), back.text.index("FT")) == (len(paper.text), document.entities[0].start)


def test_pmid_list():
    assert written("pmids", rows()) == b"31000001\n2\n"


def test_csv_cells_stay_text():
    first, *_ = csv.DictReader(io.StringIO(written("csv", rows()).decode("utf-8-sig")))
    assert [first[name][:4] for name in ("title", "note", "issue")] == ["'=α-", "'@Jo", "'1-2"]
    assert [guard(text) for text in ("SEPT2", "2310009E13", "FLC")] == ["'SEPT2", "'2310009E13", "FLC"]


@given(st.text("'=+ a1-"))
def test_guarding_is_undone(text):
    assert unguard(guard(text)) == text


def test_excel_by_another_library():
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(written("xlsx", rows())))
    sheet = workbook.get_sheet_by_index(0, load_merged_cells=False)
    header, first, *_ = sheet.to_python()
    cells = dict(zip(header, first, strict=True))
    assert [cells[name] for name in ("title", "pmid", "genes", "probability")] == [
        CITED.title,
        "31000001",
        "SEPT2; FT",
        0.9,
    ]


def test_ris_by_the_library_that_asreview_uses():
    first, _, last = rispy.loads(written("ris", rows()).decode().replace("\r\n", "\n"))
    assert (first["title"], first["abstract"], first["authors"]) == (CITED.title, CITED.abstract, CITED.authors)
    assert [note for note in first["notes"] if note.startswith("ASReview")] == ["ASReview_relevant"]
    assert last["notes"] == ["ASReview_irrelevant"]


def test_bioc_by_another_library():
    document = biocxml.loads(written("bioc", rows()).decode()).documents[0]
    abstract = document.passages[1]
    starts = [each.locations[0].offset - abstract.offset for each in abstract.annotations]
    assert [abstract.text[start:] for start in starts] == ["SEPT2 binds FT.", "FT."]
    assert [node.refid for node in document.relations[0].nodes] == ["T1", "T2"]


def test_pubtator_by_another_library():
    documents = pubtator.loads(written("pubtator", rows()).decode())
    found = [f"{each.title} {each.abstract}"[at.start : at.end] for each in documents for at in each.annotations]
    assert found == ["SEPT2", "FT", "FT"]
    assert [(each.type, each.id1, each.id2) for each in documents[0].relations] == [("interaction", "1", "2")]
