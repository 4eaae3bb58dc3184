"""The shipped lexicon, and the file format."""

import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipelines.entities.explaining import explain
from pipelines.entities.gene_names import members
from pipelines.entities.regions import resolve_region
from pipelines.errors import SettingsError
from pipelines.lexicons.entry import Entry
from pipelines.lexicons.keys import name_key
from pipelines.lexicons.lexicon import Lexicon
from pipelines.lexicons.table import Table, write_table

lexicon = Lexicon()


@pytest.mark.parametrize(
    ("name", "identifier"),
    [
        ("IL-1β", "NCBIGene:3553"),
        ("tumor protein P53", "NCBIGene:7157"),
        ("ncbigene:7157", "NCBIGene:7157"),
        ("Mitochondria", "GO:0005739"),
        ("chloroplasts", "GO:0009507"),
        ("yeast two hybrid", "MI:0018"),
        ("breast cancer", "MESH:D001943"),
        ("glucose", "CHEBI:17234"),
        ("CONSTANS", "NCBIGene:831441"),
        ("at5g10140", "NCBIGene:830878"),
        ("WUSCHEL", "AGI:AT2G17950"),
    ],
)
def test_any_spelling_finds_the_entry(name, identifier):
    assert identifier in [entry.id for entry in lexicon.lookup(name)]


@pytest.mark.parametrize(
    ("name", "taxon"),
    [
        ("Arabidopsis thaliana", "3702"),
        ("arabidopsis", "3702"),
        ("A. thaliana", "3702"),
        ("E. coli", "562"),
        ("511145", "562"),
        ("83333", "562"),
        ("hepatitis C virus", "3052230"),
        ("S. Typhimurium", "28901"),
        ("NCBITaxon:559292", "4932"),
        ("murine", "10090"),
        ("SARS-CoV-2", "2697049"),
        ("no such beast", None),
    ],
)
def test_organisms_resolve_to_species(name, taxon):
    assert lexicon.taxon(name) == taxon


def test_organism_names_and_completions():
    assert {"mouse", "mice", "murine", "M. musculus"} <= set(lexicon.organism_names("10090"))
    assert "hypothalamus" in [entry.name for entry in lexicon.complete("hypothalamu", 5)]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("nucleus of the solitary tract", ["nucleus of solitary tract"]),
        ("reticular thalamic nuclei", ["thalamic reticular nucleus"]),
        ("medial and lateral septal nuclei", ["medial septal nucleus", "lateral septal nucleus"]),
        ("caudal pole of the left putamen", ["putamen"]),
        ("hypothalamic", ["hypothalamus"]),
        ("nucleus imaginarius", []),
        ("central nucleus", []),
        ("prelimbic", ["prelimbic area"]),
    ],
)
def test_brain_regions(name, expected):
    assert [entry.name for entry in resolve_region(name, lexicon)] == expected


def test_regions_roll_up():
    (nucleus,) = resolve_region("suprachiasmatic nucleus", lexicon)
    names = [lexicon.entry(identifier).name for identifier in lexicon.ancestors(nucleus.id)]
    assert names.index("hypothalamus") < names.index("central nervous system")


@pytest.mark.parametrize(("name", "symbol"), [("hRXRα", "RXRA"), ("AtFT", "FT"), ("Rrs1p", "RRS1")])
def test_gene_names_are_expanded_by_rule(name, symbol):
    assert symbol in [entry.name for entry in explain(name, lexicon)]


def test_lists_of_genes():
    assert members("Smad1/5/8") == ["Smad1", "Smad5", "Smad8"]
    assert members("MMP-2 and -9") == ["MMP-2", "MMP-9"]
    assert members("Bcl-2") == ["Bcl-2"]


@given(
    st.dictionaries(
        st.text(min_size=1, max_size=6), st.lists(st.text(max_size=8), min_size=1, max_size=3), max_size=120
    )
)
def test_a_table_gives_back_what_was_written(tmp_path_factory, names):
    path = tmp_path_factory.getbasetemp() / "any.lexicon"
    entries = [Entry(identifier, "chemical", name, synonyms=others) for identifier, (name, *others) in names.items()]
    write_table(path, entries, "test")
    table = Table(path)
    for entry in entries:
        assert table.entry(entry.id) == entry
        for key in filter(None, map(name_key, entry.names)):
            assert entry in [table.at(hit.number) for hit in table.hits(key)]


def test_another_format_is_refused(tmp_path):
    (tmp_path / "new.lexicon").write_bytes(b"litwatch lexicon 2\n")
    with pytest.raises(SettingsError, match="load it again"):
        Lexicon(tmp_path)


def test_looking_up_imports_nothing_heavy():
    script = "import sys; from pipelines.lexicons.lexicon import Lexicon; Lexicon().lookup('FT'); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert not {"numpy", "spacy"} & set(modules)
