"""`litwatch lexicon`, and the files that it reads. All records are made up."""

import gzip
import io
import json
import tarfile
from datetime import timedelta

import openpyxl
import pytest

from monitor import clock, lexicons
from pipelines.errors import ServiceError

GENE_INFO = (
    "#tax_id\tGeneID\tSymbol\tLocusTag\tSynonyms\tdbXrefs\tchromosome\tmap_location\tdescription"
    "\ttype_of_gene\ta\tb\tc\td\n"
    "3702\t990000001\tZQX1\tAT1G99990\tZOOM\tTAIR:AT1G99990|UniProtKB/Swiss-Prot:Q00000\t1\t-\tzigzag quux 1"
    "\tprotein-coding\t-\t-\t-\t-\n"
    "511145\t990000002\tzqxA\tb9999\t-\t-\t1\t-\thypothetical protein\tprotein-coding\t-\t-\t-\t-\n"
)
TAIR = '"name"\t"symbol"\t"full_name"\n"AT1G99990"\t"ZQX1"\t"ZIGZAG ONE"\n'
TAIR += '"AT1G65480"\t"FT"\t"MADE-UP LOCUS"\n"5S"\t"5S"\t""\n'
OBO = """format-version: 1.2

[Term]
id: XO:1
name: quux organ
synonym: "quuxlet (exact)" EXACT []
synonym: "thing" BROAD []

[Term]
id: XO:2
name: quux tip
relationship: part_of XO:1 ! quux organ

[Term]
id: XO:3
name: old quux
is_obsolete: true
"""
NAMES = "".join(
    f"{taxon}\t|\t{name}\t|\t\t|\t{kind}\t|\n"
    for taxon, name, kind in [
        (3701, "Arabidopsis", "scientific name"),
        (99000001, "Fictus imaginarius", "scientific name"),
        (99000001, "false newt", "common name"),
        (99000002, "Fictus imaginarius K9", "scientific name"),
    ]
)
NODES = "3701\t|\t1\t|\tgenus\t|\n99000001\t|\t1\t|\tspecies\t|\n99000002\t|\t99000001\t|\tstrain\t|\n"


@pytest.fixture
def load(tmp_path, litwatch):
    def run(name, content, *options, exit_code=0):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return litwatch("lexicon", "load", tmp_path / name, *options, exit_code=exit_code)

    return run


def test_gene_info(load, workspace):
    load("genes.gene_info.gz", gzip.compress(GENE_INFO.encode()))
    (gene,) = workspace.lexicon.lookup("Zigzag quux-1")
    assert (gene.id, gene.taxon, gene.xrefs) == ("NCBIGene:990000001", "3702", ["AGI:AT1G99990", "UniProt:Q00000"])
    assert workspace.lexicon.lookup("zqxA")[0].taxon == "562"


def test_one_organism_of_many(load, workspace):
    load("all.gene_info", GENE_INFO, "--organism", "E. coli")
    assert workspace.lexicon.lookup("zqxA")
    assert not workspace.lexicon.lookup("ZQX1")


def test_tair_and_ncbi_describe_one_gene(load, workspace):
    load("aliases.txt", TAIR)
    assert [entry.id for entry in workspace.lexicon.lookup("at1g65480")] == ["NCBIGene:842859"]
    assert [entry.id for entry in workspace.lexicon.lookup("ZQX1")] == ["AGI:AT1G99990"]
    load("genes.gene_info", GENE_INFO)
    assert [entry.id for entry in workspace.lexicon.lookup("ZQX1")] == ["NCBIGene:990000001"]
    assert [entry.id for entry in workspace.lexicon.lookup("zigzag one")] == ["NCBIGene:990000001"]


def test_a_gene_is_the_same_whatever_was_looked_up_before(load, workspace):
    load("aliases.txt", TAIR)
    load("plants.gene_info", GENE_INFO)
    lexicon = workspace.lexicon
    before = repr(lexicon.lookup("ZOOM"))
    lexicon.lookup("ZIGZAG ONE")
    assert repr(lexicon.lookup("ZOOM")) == before


def test_an_ontology_becomes_a_new_type(load, workspace):
    assert "--type" in load("xo.obo", OBO, exit_code=1).output
    load("xo.obo", OBO, "--type", "Plant part")
    lexicon = workspace.lexicon
    assert "plant_part" in lexicon.types
    assert lexicon.ancestors("XO:2") == [lexicon.lookup("quuxlet")[0].id]
    assert not lexicon.lookup("old quux")


def test_taxdump(load, workspace):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        for name, text in ("names.dmp", NAMES), ("nodes.dmp", NODES):
            member = tarfile.TarInfo(name)
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))
    load("taxdump.tar.gz", packed.getvalue())
    assert [workspace.lexicon.taxon(name) for name in ("false newt", "99000002")] == ["99000001"] * 2
    assert workspace.lexicon.taxon("Arabidopsis") == "3702"


def as_workbook(rows):
    workbook, saved = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        workbook.active.append(row)
    workbook.save(saved)
    return saved.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        "name,synonyms,type\nZoë-7,ZX7|zed seven,cell line\n",
        'Our lines\r\n\r\nType;Name;Aliases\r\n;;\r\nCell_Line; Zoë-7 ;"ZX7; zed seven"\r\n'.encode("cp1252"),
        "NAME\tSYNONYMS\tTYPE\nZoë-7\tZX7, zed seven\tcell_line".encode("utf-16"),
        as_workbook([["Our lines"], ["Name", "Synonyms", "Type"], ["Zoë-7", "ZX7|zed seven", "cell line"]]),
    ],
    ids=["clean", "windows", "utf-16", "excel"],
)
def test_a_labs_table_however_it_was_saved(load, litwatch, content):
    load("lines.txt", content)
    entry = json.loads(litwatch("lexicon", "show", "zx7", "--json").stdout)
    assert (entry["id"], entry["name"], entry["synonyms"]) == ("cell_line:zoe7", "Zoë-7", ["ZX7", "zed seven"])


def test_a_labs_locus_joins_the_known_gene(load, workspace):
    load("genes.csv", "name,locus,type\nquuxigen,At1g65480,gene\nzorblin,AT1G99990,gene\n")
    found = [workspace.lexicon.lookup(name)[0] for name in ("quuxigen", "zorblin")]
    assert [(gene.id, gene.taxon) for gene in found] == [("NCBIGene:842859", "3702"), ("AGI:AT1G99990", "3702")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("name\nZX7\n", "--type"),
        ("a,b\nZX7,x\n", "header row"),
        ("name,type\nZX7,gene,ZX8\n", "row 2 has more cells"),
        ("name,type\n2-Sep,gene\n", "date"),
        ("name,type,organism\nZX7,gene,unicorn fish x\n", "unknown organism"),
        ("<html>Not found</html>", "web page"),
        (GENE_INFO[:-40], "cut off"),
        (gzip.compress(GENE_INFO.encode())[:-20], "cut off"),
        ("", "no names"),
    ],
)
def test_a_bad_file_is_named_and_replaces_nothing(load, workspace, content, message):
    load("mine.txt", "name,type\nZX9,gene\n")
    assert message in load("mine.txt", content, exit_code=1).output
    assert workspace.lexicon.lookup("ZX9")


def test_each_change_is_a_new_version(load, litwatch, workspace):
    first = workspace.lexicon.version
    load("mine.txt", "ZX9\n", "--type", "gene")
    second = workspace.lexicon.version
    litwatch("lexicon", "block", "zx-9")
    assert len({first, second, workspace.lexicon.version}) == 3
    assert "is blocked" in litwatch("lexicon", "show", "ZX9", exit_code=1).output
    assert "blocked: zx-9" in litwatch("lexicon", "list").stdout
    litwatch("lexicon", "unblock", "ZX9")
    litwatch("lexicon", "remove", "mine")
    assert workspace.lexicon.version == first


def test_a_change_reaches_indexed_papers(load, litwatch, workspace, tmp_path):
    workspace.settings_file.write_text("[watch.all]\n")
    (tmp_path / "p.jsonl").write_text('{"id": "1", "title": "Made up", "abstract": "We grew the quux line."}\n')
    litwatch("ingest", tmp_path / "p.jsonl")
    load("lines.csv", "name,synonyms\nQX-1,quux line\n", "--type", "cell_line")
    assert json.loads(litwatch("search", "--entity", "QX1", "--json").stdout)["id"] == "1"


def test_gene_files_are_fetched_monthly_and_retried_after_hours(workspace, standin):
    workspace.settings_file.write_text(
        f'[lexicons]\ngene_info_url = "{standin.url}/genes/"\n[watch.w]\norganisms = ["Arabidopsis"]\n'
    )
    now = clock.now()
    with pytest.raises(ServiceError):
        lexicons.fetch_for_watches(workspace, now)
    standin.files["/genes/Plants/Arabidopsis_thaliana.gene_info.gz"] = gzip.compress(GENE_INFO.encode())
    fetched = [bool(lexicons.fetch_for_watches(workspace, now + timedelta(days))) for days in (0.01, 1, 20, 32)]
    assert fetched == [False, True, False, True]
    assert workspace.lexicon.lookup("ZQX1")


def test_cited_papers(tmp_path):
    (tmp_path / "gene2pubmed").write_text("#tax_id\tGeneID\tPubMed_ID\n511145\t1\t11\n9606\t2\t12\n")
    (tmp_path / "loci").write_text('"name"\t"reference_id"\t"pubmed_id"\n"AT1G99990"\t7\t"13"\n"AT1G99990"\t8\t""\n')
    assert lexicons.cited_pmids(str(tmp_path / "gene2pubmed"), ["562"]) == {"11"}
    assert lexicons.cited_pmids(str(tmp_path / "loci"), ["3702"]) == {"13"}
    assert lexicons.cited_pmids(str(tmp_path / "loci"), ["562"]) == set()
