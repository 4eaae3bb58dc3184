"""JSON, BioC and PubTator. All records are made up."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipelines.document import Entity, Relation
from pipelines.errors import InputError
from pipelines.paper import Paper, Unreadable
from pipelines.readers import read_records
from pipelines.readers.europepmc import to_record
from pipelines.readers.passages import set_text


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


@given(st.text("ab β\n\r\t", min_size=1), st.sampled_from([1, 3000]))
def test_text_is_kept_character_for_character(text, repeats):
    paper = Paper("1")
    set_text(paper, text * repeats)
    assert paper.text == text * repeats


def test_the_annotation_format(read):
    mention = {"id": "T1", "type": "cell_line", "start": 2, "end": 5, "source_type": "x"}
    text, parts, paragraphs = read(
        lines(
            {"id": 1, "text": "β FLC \nIs  off. ", "entities": [mention], "sentences": [[0, 5]], "extra": {}},
            {"id": "b", "pmid": 12, "title": "Title", "abstract": None, "labels": ["flowering", "Relevant"]},
            {"id": "c", "title": "Title", "paragraphs": ["Title", "One.", "Two."]},
        )
    )
    assert (text.id, text.pmid, text.title, text.text) == ("1", None, "β FLC ", "β FLC \nIs  off. ")
    assert (text.given.entities, text.given.sentences) == ([Entity("T1", "cell_line", 2, 5)], [(0, 5)])
    assert (parts.pmid, parts.labels) == ("12", ["flowering", "relevant"])
    assert paragraphs.text == "Title\nOne.\nTwo."


def test_bad_lines_are_set_aside(read):
    outside = {"id": "far", "text": "ab", "entities": [{"type": "gene", "start": 1, "end": 9}]}
    records = read('{"id": oops\n' + lines({"id": "ok", "text": "a"}, outside, {"title": 3}) + "\n")
    assert [(type(record), record.id) for record in records] == [
        (Unreadable, "line 1"), (Paper, "ok"), (Unreadable, "far"), (Unreadable, "line 4"),
    ]  # fmt: skip


@pytest.mark.parametrize(
    "saved",
    [lambda text: text.encode("utf-16"), "// exported today\n{}".format, "```jsonl\n{}```\n".format, "\ufeff{}".format],
)
def test_json_lines_are_never_taken_for_prose(read, saved):
    assert read(saved('{"id": "a", "title": "α"}\n{"id": "b", "title": "β"}\n')) == [Paper("a", "α"), Paper("b", "β")]


def test_a_cut_line_is_an_error(save):
    records = []
    with pytest.raises(InputError, match="cut off in line 2"):
        records += read_records(save(lines({"text": "One."}) + '{"text": "Tw'))
    assert [paper.text for paper in records] == ["One."]


@pytest.mark.parametrize(("name", "label"), [("Positive_1.json", "relevant"), ("Negative_12.json", "irrelevant")])
def test_neuromorpho_files(read, name, label):
    first, second = read(json.dumps([["One.", "Two."], ["Three."]], indent=1), name)
    assert (first.text, first.labels, second.labels) == ("One.\nTwo.", [label], [label])
    assert first.id != second.id


FT = Entity("T1", "gene", 13, 15, ["NCBIGene:842859"])


@pytest.mark.parametrize("start", [13, 15], ids=["characters", "bytes"])
def test_bioc_and_pubtator_offsets(read, start):
    pubtator = f"12345|t|α and β\n12345|a|Then FT rose.\n12345\t{start}\t{start + 2}\tFT\tGene\t842859\n"
    bioc_xml = f"""<collection><document><id>12345</id>
        <passage><infon key="type">title</infon><offset>0</offset><text>α and β</text></passage>
        <passage><infon key="type">abstract</infon><offset>{start - 5}</offset><text>Then FT rose.</text>
          <annotation id="T1"><infon key="type">Gene</infon><infon key="identifier">842859</infon>
          <location offset="{start}" length="2"/><text>FT</text></annotation></passage>
        <passage><infon key="type">ref</infon><offset>40</offset><text>Cited.</text></passage>
        </document></collection>"""
    infons, locations = {"type": "Gene", "identifier": "842859"}, [{"offset": start, "length": 2}]
    annotations = [{"id": "T1", "infons": infons, "text": "FT", "locations": locations}]
    sentence = {"offset": start - 5, "text": "Then FT rose.", "annotations": annotations}
    passages = [
        {"infons": {"type": "title"}, "offset": 0, "text": "α and β"},
        {"infons": {"type": "abstract"}, "offset": start - 5, "sentences": [sentence]},
    ]
    for content in (pubtator, bioc_xml, json.dumps({"documents": [{"id": "12345", "passages": passages}]}, indent=2)):
        [paper] = read(content)
        assert (paper.pmid, paper.title, paper.abstract, paper.body) == ("12345", "α and β", "Then FT rose.", [])
        assert paper.given.entities == [FT]
    assert paper.given.sentences == [(8, 21)]


def test_a_europe_pmc_preprint_names_its_journal_version():
    links = {"commentCorrection": [{"source": "MED", "id": "5", "type": "Preprint of"}]}
    result = {"id": "PPR1", "source": "PPR", "doi": "10.5555/X", "title": "On <i>ft</i>", "abstractText": "P<0.01"}
    paper = to_record({**result, "commentCorrectionList": links})
    assert (paper.id, paper.preprint, paper.same_as, paper.text) == ("10.5555/x", True, ["pmid:5"], "On ft\nP<0.01")


def test_a_malformed_europe_pmc_result_costs_only_itself(read):
    results = [{"id": "1", "source": "MED", "title": 3}, {"id": "2", "source": "MED"}]
    bad, listed = read(json.dumps({"resultList": {"result": results}}))
    assert (type(bad), listed) == (Unreadable, Paper("2", pmid="2"))


def test_a_files_own_count_is_no_pmid(read):
    bioc = "<collection><document><id>1</id><passage><text>Made up.</text></passage></document></collection>"
    assert [(paper.id, paper.pmid) for paper in read("1|t|Made up.\n") + read(bioc)] == [("1", None)] * 2


def test_relations_are_read_with_their_mentions(read):
    text, spans = "CO rose, and CO binds FT.", [(0, "CO", 1), (13, "CO", 1), (22, "FT", 2)]
    pubtator = f"a|t|{text}\n" + "".join(f"a\t{at}\t{at + 2}\t{name}\tGene\t{gene}\n" for at, name, gene in spans)
    [paper] = read(pubtator + "a\tBind\t1\t2\tNovel\na\tBind\t1\t77\n")
    assert paper.given.relations == [Relation(type="Bind", head="T2", tail="T3")]

    mentions = "".join(
        f'<annotation id="A{at}"><infon key="type"> Gene</infon><location offset="{at}" length="2"/></annotation>'
        for at, _, _ in spans
    )
    [paper] = read(f"""<collection><document><id>a</id><passage><text>{text}</text>{mentions}
        <relation><infon key="relation">PPI</infon><node refid="A13" role="Arg1"/><node refid="A22"/></relation>
        </passage>
        <relation><infon key="type">regulation</infon><infon key="negated">true</infon>
          <node refid="A22" role="tail"/><node refid="A0" role="head"/></relation>
        <relation><infon key="type">lost</infon><node refid="A0"/><node refid="B"/></relation>
        </document></collection>""")
    assert {entity.type for entity in paper.given.entities} == {"gene"}
    assert paper.given.relations == [
        Relation(type="PPI", head="A13", tail="A22"),
        Relation(type="regulation", head="A0", tail="A22", negated=True),
    ]
