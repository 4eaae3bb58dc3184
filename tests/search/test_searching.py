"""One suite for both indexes, on made-up papers."""

import pytest

from pipelines.errors import InputError, LimitError
from search.evidence import in_paragraph
from search.query import Query
from tests.search.made_up import CO, FT, analysed, discarded, relation

PAPERS = [
    analysed(
        1,
        "[CONSTANS] and the floral transition",
        "Long days hasten FLOWERING. [CO] activates [FT] in leaves.",
        relations=[relation("regulation", 1, 2, sign="+", confidence=0.95, taxon="3702")],
        scores={1: {"flowering": 0.7}, 2: {"flowering": 0.2, "gene_regulation": 0.9}},
        topics={"flowering": 0.99},
        organisms={"3702": 1.0},
        journal="The Plant Cell",
        published="2019-03-02",
        doi="10.5555/made.up.1",
        bands={"plants": "accept", "other": "discard"},
    ),
    analysed(
        2,
        "Cold delays flowering",
        "We measured [FLOWERING LOCUS T] and [CO] after cold. The transition was not floral.",
        scores={0: {"flowering": 0.9}, 1: {"flowering": 0.1}},
        topics={"flowering": 0.6},
        organisms={"3702": 0.25, "4530": 0.75},
        journal="Planta",
        published="2021",
    ),
    analysed(
        3,
        "A test in roots",
        "[CO] does not repress [FT] there.",
        relations=[relation("regulation", 0, 1, sign="-", negated=True, confidence=0.99)],
        scores={1: {"flowering": 0.5, "my.topic": 0.8}},
        topics={"my.topic": 0.8},
        published="2020-12-31",
    ),
    analysed(
        4, "[FT] moves", "Nothing is known of [CO] here. [Zorblax] is new.", published="2022", flags=["retracted"]
    ),
    analysed(
        5,
        "TNF-α and IL-2 in Müller cells",
        "Neurons make IL6 and NF-kappaB. Their poly(A) tails are <b>long</b>.",
        published="2018",
    ),
    analysed(
        6,
        "A full text",
        "It has a body.",
        body=[
            ("methods", "Seeds were stratified. [FT] was cloned."),
            ("results", "We looked closely. [FT] entered the [nucleus]. It binds there. [FT] binds [CO]."),
        ],
        relations=[relation("localization", 1, 2, confidence=0.6), relation("interaction", 3, 4, confidence=0.55)],
        scores={3: {"subcellular_location": 0.95}, 5: {"subcellular_location": 0.8}},
        windows=[(0, 5, {"flowering": 0.3}), (3, 5, {"flowering": 0.8}), (0, 7, {"flowering": 0.4})],
        published="2017",
    ),
    discarded(7, "Flowering of a business", "Sales rose. The cold did not matter."),
]


@pytest.fixture(scope="module")
def filled(new_index):
    index = new_index()
    assert index.write(PAPERS) == {}
    return index


@pytest.fixture(scope="module")
def ask(filled, small_lexicon):
    return lambda *words, **options: filled.search(Query(*words, **options), small_lexicon)


def ids(results):
    return "".join(hit.paper.id for hit in results.hits)


def marked(evidence):
    return [text for text, is_marked in evidence.pieces() if is_marked]


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("flowering", "12"),
        ("floral transition", "12"),
        ('"floral transition"', "1"),
        ("“Floral Transitions”", "1"),
        ("flowering AND cold", "2"),
        ("flowering NOT cold", "1"),
        ("flowering AND NOT(cold)", "1"),
        ("roots OR cold", "23"),
        ("roots or cold", "23"),
        ("roots OR cold delays", "23"),
        ("(roots OR cold) delays", "2"),
        ("NOT (FT OR flowering)", "5"),
        ("roots OR NOT FT", "235"),
        ("strati*", "6"),
        ('"floral trans*"', "1"),
        ("neuron", "5"),
        ("muller", "5"),
        ("tnf-alpha", "5"),
        ("TNFα", "5"),
        ("TNFalpha", "5"),
        ("NF-κB", "5"),
        ("IL2", "5"),
        ("IL-6", "5"),
        ("IL-4", ""),
        ("poly(A)", "5"),
        ("<b>long</b>", "5"),
        ('cold"', "2"),
        ("((cold", "2"),
        ("cold\n)", "2"),
        ("title:cold^2 {a TO z} /.*x/", ""),
        ("?!", ""),
        ("10.5555/MADE.UP.1", "1"),
    ],
)
def test_words(ask, words, expected):
    results = ask(words)
    assert "".join(sorted(ids(results))) == expected
    assert results.total == len(expected)


def test_a_word_in_the_title_ranks_first_and_is_marked_in_any_case(ask):
    results = ask("Flowering")
    assert ids(results) == "21"
    assert [marked(evidence) for evidence in results.hits[1].evidence] == [["FLOWERING"]]


def test_marks_keep_their_place_after_greek_letters(ask):
    (hit,) = ask("tnf-alpha il2 muller").hits
    assert marked(hit.evidence[0]) == ["TNF-α", "IL-2", "Müller"]


@pytest.mark.parametrize("name", ["FT", "flowering locus t", FT, "ncbigene:842859", "AT1G65480"])
def test_an_entity_is_found_by_any_synonym_or_identifier(ask, name):
    results = ask(entities=[name])
    assert sorted(ids(results)) == list("12346")
    assert {text for hit in results.hits for text in marked(hit.evidence[0])} == {"FT", "FLOWERING LOCUS T"}


def test_an_unknown_name_is_searched_as_a_name_and_as_words(ask):
    assert ids(ask(entities=["zorblax"])) == ids(ask(entities=["name:zorblax"])) == "4"
    assert marked(ask(entities=["stratified"]).hits[0].evidence[0]) == ["stratified"]


@pytest.mark.parametrize("pair", [("FT", "CONSTANS"), (CO, FT)])
def test_a_pair_ranks_stated_above_denied_above_co_mentions(ask, pair):
    results = ask(pair=pair)
    assert ids(results) == "16324"
    assert [hit.match for hit in results.hits] == ["stated", "stated", "doubted", "sentence", "paper"]
    assert [hit.score for hit in results.hits] == [2.95, 2.55, 1.99, 0.5, 0]
    best = results.hits[0].evidence[0]
    assert (best.text, marked(best), best.statements[0].fact.sign) == ("CO activates FT in leaves.", ["CO", "FT"], "+")


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"relation": "regulation"}, "1"),
        ({"relation": "production"}, ""),
        ({"min_confidence": 0.6}, "16"),
        ({"min_confidence": 0.6, "relation": "interaction"}, ""),
        ({"relation": "regulation", "pair": ("FT", "CO")}, "1"),
        ({"relation": "localization", "pair": ("FT", "CO")}, ""),
        ({"relation": "localization", "entities": ["CO"]}, ""),
        ({"relation": "localization", "entities": ["FT"]}, "6"),
        ({"relation": "localization", "sections": ["methods"]}, ""),
        ({"min_confidence": 0.55, "pair": ("FT", "CO")}, "16"),
        ({"min_confidence": 0.56, "pair": ("FT", "CO")}, "1"),
        ({"watch": "plants", "bands": ["accept"]}, "1"),
        ({"bands": ["accept"]}, "1"),
        ({"watch": "other"}, ""),
        ({"watch": "other", "include_discarded": True}, "1"),
        ({"since": "2020-12-31", "until": "2021"}, "23"),
        ({"until": "2019-03"}, "156"),
        ({"journal": "plant cell"}, "1"),
        ({"species": "Arabidopsis thaliana"}, "21"),
        ({"species": "3702", "min_share": 0.25}, "21"),
        ({"species": "3702", "min_share": 0.26}, "1"),
        ({"words": "cloned", "sections": ["methods"]}, "6"),
        ({"words": "cloned", "sections": ["results", "legend"]}, ""),
        ({"entities": ["CO"], "sections": ["title"]}, "1"),
        ({"ids": ["2", "3", "7"]}, "23"),
        ({"ids": []}, ""),
        ({"words": "flowering", "newest_first": True}, "21"),
        ({}, "423156"),
        ({"offset": 2, "limit": 3}, "315"),
    ],
)
def test_filters(ask, options, expected):
    assert ids(ask(**options)) == expected


def test_a_discarded_paper_is_found_only_on_request(ask):
    assert ids(ask("sales cold")) == ""
    (hit,) = ask("sales cold", include_discarded=True).hits
    assert [evidence.text for evidence in hit.evidence] == ["Sales rose.", "The cold did not matter."]


def test_a_retraction_is_flagged(ask):
    assert ask("moves").hits[0].summary()["flags"] == ["retracted"]


@pytest.mark.parametrize(
    ("options", "expected", "best"),
    [
        ({}, "213456", 0.9),
        ({"level": "paper"}, "124356", 0.99),
        ({"level": "window5"}, "261345", 0.9),
        ({"level": "window7"}, "213645", 0.9),
        ({"entities": ["FT"]}, "31246", 0.5),
        ({"pair": ("FT", "CO"), "min_topic_score": 0.2}, "31", 0.5),
        ({"words": "cold OR leaves"}, "21", 0.9),
        ({"min_topic_score": 0.6}, "21", 0.9),
        ({"topic": "my.topic", "min_topic_score": 0.6}, "3", 0.8),
        ({"topic": "connectivity", "entities": ["FT"]}, "42316", 0),
        ({"topic": "connectivity", "entities": ["FT"], "min_topic_score": 0.5}, "", None),
    ],
)
def test_a_topic_ranks_by_the_sentences_about_what_was_asked(ask, options, expected, best):
    results = ask(**{"topic": "flowering", **options})
    assert ids(results) == expected
    assert next((hit.score for hit in results.hits), None) == best


def test_a_topic_in_one_section_is_shown_in_its_paragraph(ask):
    (hit,) = ask(entities=["FT"], topic="subcellular_location", sections=["results"]).hits
    (evidence,) = hit.evidence
    assert (hit.score, evidence.text, evidence.section) == (0.8, "FT entered the nucleus.", "results")
    paragraph = in_paragraph(hit.entry, evidence.start, evidence.end)
    assert (paragraph.text, marked(paragraph)) == (hit.paper.body[1].text, [evidence.text])


def test_a_window_is_shown_whole(ask):
    (hit,) = ask("binds", topic="flowering", level="window5").hits
    assert hit.evidence[0].text.startswith("FT was cloned.") and hit.evidence[0].text.endswith("FT binds CO.")


@pytest.mark.parametrize(
    ("options", "error", "cause"),
    [
        ({"words": "cold AND"}, InputError, "lacks a word"),
        ({"words": "fl*"}, InputError, "at least 3"),
        ({"words": "cold[tiab]"}, InputError, "field tag"),
        ({"words": "a " * 101}, LimitError, "100 words"),
        ({"words": "(" * 30 + "a" + ")" * 30}, LimitError, "20 deep"),
        ({"words": "a" * 2001}, LimitError, "2,000 characters"),
        ({"offset": 9_990}, LimitError, "10,000"),
        ({"since": "soon"}, InputError, "not a date"),
        ({"until": "01/02/2024"}, InputError, "not a date"),
        ({"since": "2021-13"}, InputError, "not a date"),
        ({"since": "2022", "until": "2021"}, InputError, "ends before"),
        ({"relation": "binding"}, InputError, "interaction"),
        ({"topic": "flowers"}, InputError, "flowering.*my.topic"),
        ({"species": "unicorn of Mars"}, InputError, "Latin name"),
    ],
)
def test_a_bad_query_is_refused_with_its_cause(ask, options, error, cause):
    with pytest.raises(error, match=cause):
        ask(**options)


def test_a_query_survives_being_saved():
    query = Query("cold", ["FT"], ("A", "B"), topic="flowering", sections=["results"], ids=[])
    assert Query.from_json(query.to_json()) == query
