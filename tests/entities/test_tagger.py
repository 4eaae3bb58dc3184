"""Mentions, identifiers and species, with the shipped models. All texts are made up."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from monitor import lexicons
from pipelines.document import Document, Entity
from pipelines.entities.evaluation import Evaluator
from pipelines.entities.features import Reading
from pipelines.entities.recogniser import Recogniser
from pipelines.entities.tagger import MODEL_FOLDER, EntityTagger
from pipelines.lexicons.lexicon import Lexicon
from pipelines.training.corpora import is_development, read_corpus

FLOWERING = (
    "Day length controls flowering in Arabidopsis thaliana. CONSTANS (CO) activates FLOWERING LOCUS T (FT) in leaves. "
    "The CO protein accumulates in the nucleus, and FT interacts with FD in a yeast two-hybrid assay. "
    "Abscisic acid (ABA) delays flowering, and ABA slows cell growth in the root cortex."
)


@pytest.fixture(scope="module")
def evaluator():
    return Evaluator(EntityTagger())


def annotated(evaluator, text, *, given=False, **fields):
    document = Document("1", text, **fields)
    evaluator.tag([document], given=given)
    return document


def named(document, name):
    return [entity for entity in document.entities if document.text[entity.start : entity.end] == name]


def readings(document, name):
    return [(entity.type, *entity.ids[:1]) for entity in named(document, name)]


def test_a_plant_paper(evaluator):
    document = annotated(evaluator, FLOWERING)
    assert readings(document, "FT") == [("gene", "NCBIGene:842859")] * 2
    assert readings(document, "FLOWERING LOCUS T") == [("gene", "NCBIGene:842859")]
    assert readings(document, "CO") == [("gene", "NCBIGene:831441")] * 2
    assert readings(document, "ABA") == [("chemical", "CHEBI:22152")] * 2
    assert readings(document, "nucleus") == [("location", "GO:0005634")]
    assert readings(document, "yeast two-hybrid") == [("method", "MI:0018")]
    assert {entity.taxon for entity in document.entities if entity.type == "gene"} == {"3702"}
    assert "brain_region" not in {entity.type for entity in document.entities}
    assert document.organisms == {"3702": 1.0}


def test_co_is_a_gas_where_the_paper_says_so(evaluator):
    document = annotated(
        evaluator, "Carbon monoxide (CO) poisoning causes headache. Patients exposed to CO got oxygen."
    )
    assert readings(document, "CO") == [("chemical", "CHEBI:17245")] * 2
    assert readings(document, "headache") == [("disease", "MESH:D006261")]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("In Arabidopsis thaliana, FT interacts with FD.", {"FT": "gene", "FD": "gene"}),
        ("Under FR light, Arabidopsis phyA seedlings made more JA than WT.", {"FR": "", "JA": "chemical", "WT": ""}),
        ("VIP1 moves from the cytoplasm to the nucleus in Arabidopsis.", {"nucleus": "location"}),
        ("Neurons of this nucleus project to the cortex of the rat.", {"nucleus": "", "cortex": "brain_region"}),
        ("SCR is expressed in the cortex of Arabidopsis roots and in floral buds.", {"cortex": "", "buds": ""}),
        ("Mutations in the ferrochelatase gene (FECH) cause protoporphyria.", {"FECH": "gene"}),
        ("The BRAFV600E mutant drives melanoma.", {"BRAF": "gene"}),
        ("The F508del mutation of CFTR was typed by BsrGI digestion.", {"F508del": "", "BsrGI": "", "CFTR": "gene"}),
        ("Loss of miR-642a-5p promotes tumour growth.", {"miR-642a-5p": "gene"}),
        (
            "The folA gene of E. coli encodes dihydrofolate reductase.",
            {"dihydrofolate reductase": "gene", "dihydrofolate": ""},
        ),
        ("Patients with COVID-19 had a lower eGFR than controls.", {"COVID-19": "disease", "eGFR": ""}),
    ],
)
def test_names_are_read_in_their_field(evaluator, text, expected):
    document = annotated(evaluator, text)
    assert {name: "".join(entity.type for entity in named(document, name)) for name in expected} == expected


def test_a_brain_region_keeps_its_meaning_when_abbreviated(evaluator):
    text = "Neurons of the suprachiasmatic nucleus (SCN) project to the thalamus in rats. Lesions of the SCN stop this."
    document = annotated(evaluator, text)
    assert (
        readings(document, "SCN")
        == readings(document, "suprachiasmatic nucleus")
        == [("brain_region", "UBERON:0002034")]
    )
    assert "location" not in {entity.type for entity in document.entities}


@pytest.mark.parametrize(
    ("text", "name", "taxon"),
    [
        ("In Saccharomyces cerevisiae, deletion of the RAD52 gene blocks recombination.", "RAD52", "4932"),
        ("Mutations of the RAD52 gene were found in patients with breast cancer.", "RAD52", "9606"),
        ("The pfkA gene of Escherichia coli is needed for growth on glucose.", "pfkA", "562"),
        ("The AtMYC2 protein was expressed in Escherichia coli and purified.", "AtMYC2", "3702"),
        ("Mice that lack Lep become obese.", "Lep", "10090"),
    ],
)
def test_a_gene_belongs_to_its_own_species(evaluator, text, name, taxon):
    (gene,) = named(annotated(evaluator, text), name)
    assert (gene.type, gene.taxon, bool(gene.ids)) == ("gene", taxon, True)


@pytest.mark.parametrize(("name", "meant"), [("CO2", "carbon dioxide"), ("NADP+", "NADP(+)"), ("K+", "potassium(1+)")])
def test_a_formula_is_identified_as_it_is_written(evaluator, name, meant):
    document = annotated(evaluator, f"{name} rose.", given=True, entities=[Entity("a", "chemical", 0, len(name))])
    assert document.entities[0].name == meant


def test_a_pathogens_gene_is_not_its_hosts(evaluator):
    text = "Patients with gastric cancer carried Helicobacter pylori. In most patients the cagA gene was mutated."
    (gene,) = named(annotated(evaluator, text), "cagA")
    assert (gene.taxon, gene.ids) == ("210", [])


def test_a_plant_family_is_not_its_first_member(evaluator):
    document = annotated(evaluator, "Arabidopsis PIN moves auxin.", given=True, entities=[Entity("a", "gene", 12, 15)])
    assert not any(identifier.startswith("NCBIGene:") for identifier in document.entities[0].ids)


def test_a_watchs_organism_is_a_prior_and_no_more(evaluator):
    def taxon(text, expected):
        return named(annotated(evaluator, text, expected_taxa=expected), "RAD51")[0].taxon

    assert taxon("The RAD51 protein repairs DNA breaks.", []) == "9606"
    assert taxon("The RAD51 protein repairs DNA breaks.", ["3702"]) == "3702"
    assert taxon("The human RAD51 protein repairs DNA breaks in patients.", ["3702"]) == "9606"


def test_organism_shares_count_abbreviated_and_everyday_names(evaluator):
    text = "Shewanella baltica was fed to mice. S. baltica survived, and the murine gut was unharmed."
    assert annotated(evaluator, text).organisms == {"62322": 0.5, "10090": 0.5}


def test_an_unknown_gene_has_no_identifier(evaluator):
    (gene,) = named(annotated(evaluator, "The ZQXR7 gene encodes a kinase in Arabidopsis."), "ZQXR7")
    assert (gene.type, gene.ids, gene.taxon) == ("gene", [], "3702")


def test_given_mentions_stay_and_their_identifiers_are_predicted(evaluator):
    mentions = [Entity("a", "gene", 6, 10, ["NCBIGene:1"], taxon="9606"), Entity("b", "tissue", 17, 22)]
    document = annotated(evaluator, "Mouse Lepr is in liver.", given=True, entities=mentions)
    assert [(e.id, e.type, e.start, e.end) for e in document.entities] == [
        ("a", "gene", 6, 10),
        ("b", "tissue", 17, 22),
    ]
    assert (document.entities[0].ids, document.entities[0].taxon) == (["NCBIGene:16847"], "10090")


def test_a_labs_names_are_always_found_and_blocked_names_never(workspace, tmp_path):
    (tmp_path / "mine.csv").write_text("name,synonyms,type\nroot cortex,,plant part\nday length,,gene\n")
    lexicons.load(workspace, str(tmp_path / "mine.csv"))
    lexicons.block(workspace, "ft")
    document = annotated(Evaluator(EntityTagger(workspace.lexicon_folder)), FLOWERING)
    assert readings(document, "root cortex") == [("plant_part", "plant_part:rootcortex")]
    assert readings(document, "Day length") == [("gene", "gene:daylength")]
    assert not named(document, "FT")


def test_a_long_text_is_read_to_its_end(evaluator):
    document = annotated(evaluator, "\n".join([FLOWERING] * 40))
    assert len(named(document, "FT")) == 80


@given(
    st.lists(
        st.sampled_from([*FLOWERING.split(), "\n", "(", ")", "IL-1β", "thalamus"]) | st.text(max_size=3), max_size=40
    )
)
def test_mentions_are_sound_on_any_text(evaluator, words):
    document = annotated(evaluator, " ".join(words))
    assert len({(entity.start, entity.end) for entity in document.entities}) == len(document.entities)
    for entity in document.entities:
        assert any(start <= entity.start < entity.end <= end for start, end in document.sentences)
        assert 0 < entity.confidence <= 1


def test_a_paper_is_read_the_same_whatever_came_before():
    def read(texts):
        lexicon = Lexicon()
        recogniser = Recogniser(MODEL_FOLDER, lexicon)
        return [recogniser.candidates(Reading(text, [], lexicon)) for text in texts][-1]

    assert read([*FLOWERING.split(), FLOWERING]) == read([FLOWERING])


def test_evaluate_scores_what_a_file_labels(litwatch, tmp_path):
    row = {
        "id": "1",
        "text": "Patients with asthma and quuxness had inhaled carbon monoxide (CO).",
        "entities": [
            {"id": "T1", "type": "disease", "start": 14, "end": 20},
            {"id": "T2", "type": "disease", "start": 34, "end": 37},
        ],
        "abbreviations": [{"short": "CO", "long": "carbon monoxide"}],
    }
    (tmp_path / "gold.jsonl").write_text(json.dumps(row) + "\n")
    results = map(json.loads, litwatch("evaluate", tmp_path / "gold.jsonl", "--json").stdout.splitlines())
    assert {result["measure"]: result["recall"] for result in results} == {"disease spans": 50, "abbreviations": 100}


@pytest.mark.parametrize(
    ("labels", "message"),
    [({}, "Nothing is labelled"), ({"relations": [{"type": "interaction", "head": "T1", "tail": "T2"}]}, "names T1")],
)
def test_evaluate_says_what_is_wrong_with_a_file(litwatch, tmp_path, labels, message):
    (tmp_path / "gold.jsonl").write_text(json.dumps({"id": "1", "text": "Made up."} | labels))
    assert message in litwatch("evaluate", tmp_path / "gold.jsonl", exit_code=1).output


@pytest.mark.parametrize(
    ("corpus", "floors"),
    [
        ("entities/nlmgene", {"gene spans": 87, "gene links": 70, "species of genes": 82}),
        ("entities/bc5cdr", {"chemical spans": 88, "disease spans": 81}),
        ("entities/s800_revised", {"species spans": 83}),
        ("neuro/whitetext_ner", {"brain_region spans": 82, "regions resolved": 63}),
    ],
)
def test_accuracy_on_development_articles(evaluator, data, corpus, floors):
    rows = list(filter(is_development, read_corpus(data / f"{corpus}.train.jsonl.gz")))
    scores = {r.measure: r.score.score for r in evaluator.results(corpus, rows) if r.system == "litwatch"}
    assert all(scores[measure] >= floor for measure, floor in floors.items()), scores
