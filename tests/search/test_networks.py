"""Networks from made-up papers, and their files as independent libraries read them."""

import csv
import io

import libsbml
import networkx
import pytest
from lxml import etree

from pipelines.errors import InputError
from search.facts import Fact, statements, without_facts
from search.networks.build import build_network
from search.networks.formats import FORMATS, render
from search.networks.reference import read_reference
from search.query import Query
from tests.search.made_up import CO, FLY_FT, FT, analysed, relation


def regulates(sign, **details):
    return [relation("regulation", 0, 1, sign=sign, **{"taxon": "3702", **details})]


PAPERS = [
    analysed(1, "[CO] activates [FT]", relations=regulates("+", confidence=0.7) * 2, published="2001-02"),
    analysed(2, "[CONSTANS] induces [FT]", relations=regulates("+", confidence=0.9), published="2010"),
    analysed(
        3, "[CO] represses [FT]", relations=regulates("-", confidence=0.6, taxon="4530"), bands={"rice": "likely"}
    ),
    analysed(4, "[CO] does not activate [FT]", relations=regulates("+", negated=True)),
    analysed(5, "[FLC] may repress [FT]", relations=regulates("-", speculated=True)),
    analysed(6, "[FLC] activates [CO]", relations=regulates("+"), flags=["retracted"]),
    analysed(
        7,
        '[=SUM(1)|"x"] binds [FT] & <b>\x02 in [two hybrid]',
        relations=[relation("interaction", 0, 1, physical=True, method="T2", confidence=0.8)],
        authors=["O'Made, Up"],
        published="2020",
    ),
    analysed(8, "[FLC] works with [FT]", relations=[relation("interaction", 1, 0, confidence=0.5)]),
    analysed(9, "[pfkA] uses [ATP]", relations=[relation("consumption", 0, 1)]),
    analysed(10, "[pfkA] makes [ADP]", relations=[relation("production", 0, 1)]),
    analysed(11, "The [lateral geniculate] reaches [visual cortex]", relations=[relation("connectivity", 0, 1)]),
    analysed(12, "The [medial pulvinar] reaches [visual cortex]", relations=[relation("connectivity", 0, 1)]),
]


@pytest.fixture(scope="module")
def build(new_index, small_lexicon):
    index = new_index()
    index.write(PAPERS)

    def build(min_papers=1, roll_up=(), **options):
        return build_network(index, small_lexicon, Query(**options), min_papers=min_papers, roll_up=roll_up)

    return build


@pytest.fixture
def reference(tmp_path, small_lexicon):
    def read(content, **options):
        (tmp_path / "reference").write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_reference(tmp_path / "reference", small_lexicon, **options)

    return read


def worded(edges):
    return sorted(edge.fact.wording(edge.head, edge.tail) for edge in edges)


def test_an_edge_counts_distinct_papers_and_shows_its_conflicts(build):
    activates, represses = build(relation="regulation").edges
    assert activates.fact == Fact("regulation", CO, FT, True, "+")
    assert (activates.papers, activates.first, activates.latest) == (["1", "2"], "2001-02", "2010")
    assert (activates.confidence, activates.evidence[0].sentence) == (0.9, "CONSTANS induces FT")
    assert (activates.denied_by, activates.opposed_by) == (["4"], ["3"])
    assert (represses.denied_by, represses.opposed_by) == ([], ["1", "2"])


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"min_papers": 2}, ["CO activates FT"]),
        ({"species": "4530"}, ["CO represses FT"]),
        ({"watch": "rice"}, ["CO represses FT"]),
        ({"relation": "regulation", "min_confidence": 0.65}, ["CO activates FT"]),
        ({"entities": ["FLC"]}, ["FLC interacts with FT"]),
        ({"pair": ("pfkA", "ADP")}, ["pfkA produces ADP"]),
        (
            {"relation": "connectivity", "roll_up": ["thalamus"], "min_papers": 2},
            ["thalamus projects to visual cortex"],
        ),
    ],
)
def test_filters(build, options, expected):
    assert worded(build(**options).edges) == expected


def test_a_struck_fact_is_dropped_by_its_key():
    document = PAPERS[0].document
    key = statements(document)[0].fact.key
    assert key == f"regulation|{CO}|>+|{FT}"
    assert Fact.from_key(key).key == key
    assert (len(without_facts(document, {key}).relations), len(without_facts(document, {"other"}).relations)) == (0, 2)


def table(content):
    return list(csv.reader(io.StringIO(content.decode()), delimiter="\t"))


def test_tsv_keeps_a_formula_as_text(build):
    header, *rows = table(render(build(relation="interaction"), "tsv"))
    row = dict(zip(header, rows[0], strict=True))
    assert (row["target"], row["papers"], row["stated_by"], row["physical"]) == ('\'=SUM(1)|"x"', "1", "7", "True")


def test_networkx_reads_graphml_and_sif(build):
    network = build()
    graph = networkx.read_graphml(io.BytesIO(render(network, "graphml")))
    assert graph.number_of_edges() == len(network.edges) == 8
    assert graph.nodes[FT] == {"name": "FT", "entity_type": "gene"}
    assert {(edge["sign"], edge["papers"]) for edge in graph[CO][FT].values()} == {("positive", 2), ("negative", 1)}
    lines = ["\t".join((head, tail, kind)) for head, kind, tail in table(render(build(relation="regulation"), "sif"))]
    sif = networkx.parse_edgelist(lines, delimiter="\t", create_using=networkx.MultiDiGraph, data=[("kind", str)])
    assert list(sif.edges(data="kind")) == [("CO", "FT", "activation"), ("CO", "FT", "repression")]


def test_the_matrix_and_its_heat_map_have_sources_as_rows(build):
    network = build(roll_up=["thalamus"])
    assert table(render(network, "matrix"))[1:] == [["thalamus", "0", "2"], ["visual cortex", "0", "0"]]
    picture = etree.fromstring(render(network, "heatmap"))
    assert [title.text for title in picture.iter("{*}title")] == ["thalamus to visual cortex: 2"]


def test_mitab_has_only_physical_interactions(build):
    header, line = render(build(), "mitab").decode().splitlines()
    columns = line.split("\t")
    assert len(columns) == len(header.split("\t")) == 15
    assert columns[:2] == ["entrez gene/locuslink:842859", 'unknown:"=SUM(1)|\\"x\\""']
    assert columns[6:10] == ['psi-mi:"MI:0018"(two hybrid)', "O'Made et al. 2020", "pubmed:7", "taxid:3702"]


def test_libsbml_finds_one_valid_reaction_joined_from_two_papers(build):
    document = libsbml.readSBMLFromString(render(build(), "sbml").decode())
    document.checkConsistency()
    assert document.getNumErrors(libsbml.LIBSBML_SEV_ERROR) == 0
    model = document.getModel()
    (reaction,) = model.getListOfReactions()
    parts = [
        model.getSpecies(part.getSpecies())
        for part in (reaction.getReactant(0), reaction.getProduct(0), reaction.getModifier(0))
    ]
    assert [part.getName() for part in parts] == ["ATP", "ADP", "pfkA"]
    assert parts[0].getCVTerm(0).getResourceURI(0) == "https://identifiers.org/chebi/CHEBI:15422"
    assert table(render(build(), "reactions"))[1] == ["pfkA", "NCBIGene:948412", "ATP", "ADP", "2"]


@pytest.mark.parametrize("name", FORMATS)
def test_an_empty_network_is_written_without_its_edges(build, name):
    assert b"pfkA" not in render(build(min_papers=9), name)


@pytest.mark.parametrize(("name", "missing"), [("tsv", 0), ("sif", 0), ("sbml", 6)])
def test_what_is_written_reads_back_as_a_reference(build, reference, name, missing):
    network = build()
    comparison = reference(render(network, name)).compare(network)
    assert (len(comparison.missing), comparison.agreement[0].precision, comparison.agreement[0].recall) == (
        missing,
        1,
        1,
    )


@pytest.mark.parametrize(
    "content",
    [
        "source\ttarget\tsign\nCONSTANS\tAT1G65480\t+\nFLC\tFT\t-\n",
        "My list\r\n\r\nEffect;Regulator;Target gene\r\nactivation;co;FT\r\n;;\r\nrepression;FLC;FT\r\n",
        "CO activates FT\nFLC represses FT\nLonely\n",
        f"# made up\n{CO}\tactivation\t{FT}\nFLC\trepression\tFT".encode("utf-16"),
    ],
)
def test_comparison_gives_precision_and_recall_by_papers_and_a_to_do_list(build, reference, content):
    comparison = reference(content).compare(build(relation="regulation"))
    assert [(row.papers, row.precision, row.recall) for row in comparison.agreement] == [(1, 0.5, 0.5), (2, 1, 0.5)]
    assert worded(comparison.missing) == ["CO represses FT"]


def test_a_reference_has_a_direction_and_holds_what_encloses_its_regions(build, reference):
    (edge,) = build(relation="connectivity", roll_up=["thalamus"]).edges
    assert reference("medial pulvinar,visual cortex\n").holds(edge)
    assert not reference("visual cortex,medial pulvinar\n").holds(edge)
    assert reference("visual cortex,medial pulvinar\n", directed=False).holds(edge)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no edges"),
        ("CO\tFT\t0.9\n", "header row"),
        ("source,target\nCO,\n", "row 2 lacks"),
        ("<html></html>", "HTML page"),
        ("<sbml><model>", "cut off"),
    ],
)
def test_an_unclear_reference_is_refused(reference, content, cause):
    with pytest.raises(InputError, match=cause):
        reference(content)


def test_an_identifier_in_the_reference_rules_out_namesakes(build, reference):
    edge = build(relation="regulation").edges[0]
    assert reference("regulator,gene\nCO,ft\n").holds(edge)
    assert not reference(f"source,target,target id\nCO,ft,{FLY_FT}\n").holds(edge)
    assert reference("CO\tnot a known name\n").unknown_names == ["not a known name"]


MODEL = """<sbml xmlns="http://www.sbml.org/sbml/level3/version1/core" xmlns:fbc="urn:made-up:fbc"><model>
<listOfSpecies><species id="a" name="ATP"/><species id="b" name="ADP"/></listOfSpecies>
<fbc:listOfGeneProducts><fbc:geneProduct fbc:id="g" fbc:label="b3916"/></fbc:listOfGeneProducts>
<listOfReactions><reaction id="r" reversible="{}">
<fbc:geneProductAssociation><fbc:geneProductRef fbc:geneProduct="g"/></fbc:geneProductAssociation>
<listOfReactants><speciesReference species="b"/></listOfReactants>
<listOfProducts><speciesReference species="a"/></listOfProducts></reaction></listOfReactions></model></sbml>"""


@pytest.mark.parametrize(("reversible", "held"), [("true", 2), ("false", 0)])
def test_a_models_genes_are_its_enzymes_and_a_reversible_reaction_runs_both_ways(build, reference, reversible, held):
    (row,) = reference(MODEL.format(reversible)).compare(build(entities=["pfkA"])).agreement
    assert (row.judged, row.held) == (2, held)
