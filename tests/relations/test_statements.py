"""The shipped model on made-up sentences."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipelines.document import Entity
from pipelines.relations.candidates import document_views
from pipelines.relations.extractor import RelationExtractor
from pipelines.training.relations.examples import given_mentions
from pipelines.training.relations.written import parse_written


@pytest.fixture(scope="module")
def extractor():
    return RelationExtractor()


def unread(marked):
    return given_mentions(parse_written(marked) | {"sentences": []})


@pytest.fixture(scope="module")
def read(extractor):
    def read(marked):
        document = unread(marked)
        extractor.annotate([document])
        return document

    return read


def names(document):
    return {mention.id: document.text[mention.start : mention.end] for mention in document.entities}


def facts(document, kind):
    name = names(document)
    return {(name[r.head], name[r.tail]): r for r in document.relations if r.type == kind}


@pytest.mark.parametrize(
    ("sentence", "signs"),
    [
        ("[g SPL3] activates [g FUL] but represses [g TOE2] and [g SMZ].", {"FUL": "+", "TOE2": "-", "SMZ": "-"}),
        ("Transcription of [g FUL] is strongly repressed by [g SPL3].", {"FUL": "-"}),
        ("The induction of [g FUL] by [g SPL3] was rapid.", {"FUL": "+"}),
        ("Loss of [g SPL3] increases [g FUL].", {"FUL": "-"}),
        ("Knockdown of [g SPL3] markedly suppressed the expression of [g FUL].", {"FUL": "+"}),
        ("[g SPL3] deficiency led to the induction of [g FUL] in leaves.", {"FUL": "-"}),
        ("In a gain-of-function [g SPL3] mutant, the decreased transcript level of [g FUL] was seen.", {"FUL": "-"}),
        ("[g FUL] expression was much reduced in [g SPL3] mutants.", {"FUL": "+"}),
    ],
)
def test_regulation_has_a_regulator_a_target_and_a_sign(read, sentence, signs):
    found = {pair: relation.sign for pair, relation in facts(read(sentence), "regulation").items()}
    assert found == {("SPL3", target): sign for target, sign in signs.items()}


@pytest.mark.parametrize(
    ("sentence", "stances"),
    [
        ("[g Abc1] does not interact with [g Xyz2].", {"Xyz2": "denied"}),
        ("[g Abc1] and [g Xyz2] do not interact.", {"Xyz2": "denied"}),
        ("[g Abc1] failed to bind [g Xyz2].", {"Xyz2": "denied"}),
        ("No interaction between [g Abc1] and [g Xyz2] was detected.", {"Xyz2": "denied"}),
        ("We were unable to detect an interaction between [g Abc1] and [g Xyz2].", {"Xyz2": "denied"}),
        ("[g Abc1] binds [g Xyz2] but not [g Def3].", {"Xyz2": "stated", "Def3": "denied"}),
        ("[g Abc1] binds not only [g Xyz2] but also [g Def3].", {"Xyz2": "stated", "Def3": "stated"}),
        ("[g Abc1], but not its relatives, binds [g Xyz2].", {"Xyz2": "stated"}),
        ("[g Abc1], which is not an enzyme, binds [g Xyz2].", {"Xyz2": "stated"}),
        ("Although the reason is not understood, [g Abc1] binds [g Xyz2].", {"Xyz2": "stated"}),
        ("[g Abc1] may bind [g Xyz2].", {"Xyz2": "speculated"}),
        ("We tested whether [g Abc1] binds [g Xyz2].", {"Xyz2": "speculated"}),
        ("A pull-down was used to detect binding of [g Abc1] to [g Xyz2].", {"Xyz2": "speculated"}),
        ("We found that [g Abc1] could bind [g Xyz2].", {"Xyz2": "stated"}),
        ("[g Abc1] binds [g Xyz2], which may explain the defect.", {"Xyz2": "stated"}),
    ],
)
def test_denied_and_speculated_statements_are_listed_with_their_flag(read, sentence, stances):
    found = {
        pair: "denied" if relation.negated else "speculated" if relation.speculated else "stated"
        for pair, relation in facts(read(sentence), "interaction").items()
    }
    assert found == {("Abc1", partner): stance for partner, stance in stances.items()}


def test_connections_run_from_source_to_target(read):
    sentence = "The [b pulvinar] receives afferents from the [b retina] but does not project to the [b cerebellum]."
    found = facts(read(sentence), "connectivity")
    assert {pair: (r.directed, r.negated) for pair, r in found.items()} == {
        ("retina", "pulvinar"): (True, False),
        ("pulvinar", "cerebellum"): (True, True),
    }


def test_a_reciprocal_connection_has_no_direction(read):
    (relation,) = read("The [b pulvinar] is reciprocally connected with the [b insula].").relations
    assert not relation.directed


@pytest.mark.parametrize(("what", "pair"), [("cells", ("insula", "amygdala")), ("fibres", ("amygdala", "insula"))])
def test_a_tracing_experiment_spans_two_sentences(read, what, pair):
    document = read(f"Tracer was injected into the [b amygdala]. Labelled {what} were found in the [b insula].")
    assert {ends: r.cross_sentence for ends, r in facts(document, "connectivity").items()} == {pair: True}


def test_a_pronoun_stands_for_the_subject_of_the_sentence_before(read):
    document = read("[g Abc1] is a relative of [g Xyz2]. It localises to the [l nucleus].")
    assert {ends: r.cross_sentence for ends, r in facts(document, "localization").items()} == {
        ("Abc1", "nucleus"): True
    }
    assert not read("[g Abc1] is a kinase. It is known that cells need a [l nucleus].").relations


def test_a_plural_stands_for_the_list_in_the_sentence_before(read):
    document = read("We cloned [g Abc1] and [g Xyz2]. Both proteins localize to the [l nucleus].")
    assert set(facts(document, "localization")) == {("Abc1", "nucleus"), ("Xyz2", "nucleus")}


def test_binding_is_physical_and_has_the_method_and_species_named_nearby(extractor):
    document = unread("In rats, [g Abc1] binds [g Xyz2]. This was seen by pull-down. [g Abc1] phosphorylates [g Def3].")
    start = document.text.index("pull-down")
    document.entities += [
        Entity("M", "method", start, start + 9, ["MI:0096"]),
        Entity("S", "species", 3, 7, taxon="10116"),
    ]
    extractor.annotate([document])
    found = facts(document, "interaction")
    binding = found["Abc1", "Xyz2"]
    assert (binding.physical, binding.method, binding.taxon) == (True, "M", "10116")
    assert not found["Abc1", "Def3"].physical


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        (
            "[g GapA] converts [c triose] to [c glycerate].",
            ("reaction", "converts", ["triose"], ["glycerate"], ["GapA"]),
        ),
        (
            "[g MvaA] catalyzes the synthesis of [c mevalonate], a rate-limiting step.",
            ("production", "synthesis", [], ["mevalonate"], ["MvaA"]),
        ),
        ("[c Homoserine] is produced by [g ThrA].", ("production", "produced", [], ["Homoserine"], ["ThrA"])),
        ("[c Pyruvate] is converted to [c acetoin].", ("reaction", "converted", ["Pyruvate"], ["acetoin"], [])),
        ("Heat slowed [c glucose] consumption.", ("consumption", "consumption", ["glucose"], [], [])),
    ],
)
def test_metabolic_events_have_a_trigger_and_map_to_relations(read, sentence, expected):
    document = read(sentence)
    (event,), name = document.events, names(document)
    arguments = ([name[mention] for mention in role] for role in (event.substrates, event.products, event.enzymes))
    assert (event.type, document.text[slice(*event.trigger)], *arguments) == expected
    _, _, substrates, products, enzymes = expected
    assert set(facts(document, "consumption")) == {
        (enzyme, substrate) for enzyme in enzymes for substrate in substrates
    }
    assert set(facts(document, "production")) == {(enzyme, product) for enzyme in enzymes for product in products}


@pytest.mark.parametrize(
    "sentence",
    [
        "[g IL-6] and [g TNF] levels were higher in patients.",
        "[g Abc1] expression was upregulated and [g Xyz2] expression was downregulated in tumours.",
        "The [g Abc1] promoter responds to auxin, and the [g Xyz2] promoter to salt.",
        "Deletions in the [g Abc1] promoter abolished the transcription of [g Abc1].",
    ],
)
def test_merely_naming_two_genes_states_nothing(read, sentence):
    assert not read(sentence).relations


def test_expression_that_is_lost_in_a_mutant_is_no_denial(read):
    (relation,) = facts(read("[g FUL] was not expressed in [g SPL3] mutants."), "regulation").values()
    assert not relation.negated


@pytest.mark.parametrize("target", ["[g Xyz2] chromatin", "the [g Xyz2] pre-mRNA", "the promoter of [g Xyz2]"])
def test_binding_to_dna_or_rna_is_not_physical_interaction(read, target):
    relations = read(f"[g Abc1] binds directly to {target} and represses its expression.").relations
    assert relations
    assert not any(relation.physical for relation in relations)


def test_the_tracer_gives_the_direction_when_the_finding_does_not(read):
    document = read(
        "A retrograde tracer was injected into the [b amygdala]. These injections gave labelling in the [b insula]."
    )
    assert {ends: r.directed for ends, r in facts(document, "connectivity").items()} == {("insula", "amygdala"): True}


def test_every_member_of_a_long_list_gets_the_fact_though_few_pairs_are_judged(read):
    targets = [f"TGT{number}" for number in range(200)]
    document = read(f"[g SPL3] activates the transcription of {', '.join(f'[g {name}]' for name in targets)}.")
    assert set(facts(document, "regulation")) == {("SPL3", name) for name in targets}
    assert sum(len(view.pairs) for view in document_views(document)) <= 10


def test_a_document_gets_the_same_result_in_any_batch(extractor, read):
    sentences = ["[g Abc1] binds [g Xyz2] in the [l nucleus].", "The [b retina] projects to the [b pulvinar]."]
    batch = [unread(sentence) for sentence in sentences]
    extractor.annotate(batch)
    assert batch == [read(sentence) for sentence in sentences]
    assert all(document.relations for document in batch)


WORDS = [
    "binds",
    "not",
    "no",
    "It",
    "the enzyme",
    "converts",
    "to",
    "and",
    ",",
    ".",
    "(",
    ")",
    "α",
    "İ",
    "\n",
    "Ab1",
    "@",
]
KINDS = ["gene", "complex", "chemical", "location", "brain_region", "tissue"]


@given(
    st.lists(st.sampled_from(WORDS), min_size=1, max_size=30).map(" ".join),
    st.lists(st.tuples(st.sampled_from(KINDS), st.integers(0, 90), st.integers(0, 12)), max_size=12),
)
def test_any_mentions_give_relations_between_known_mentions(extractor, text, spans):
    entities = [
        {"id": f"T{number}", "type": kind, "start": start, "end": start + length}
        for number, (kind, start, length) in enumerate(spans)
        if start + length <= len(text)
    ]
    document = given_mentions({"id": "made-up", "text": text, "entities": entities})
    extractor.annotate([document])
    for relation in document.relations:
        assert relation.head != relation.tail
        assert {relation.head, relation.tail} <= set(names(document))
        assert 0 < relation.confidence <= 1
    for event in document.events:
        assert text[slice(*event.trigger)].isalpha()
