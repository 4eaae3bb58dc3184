"""The questions behind the pages, on both indexes."""

import pytest

from pipelines.errors import NotFoundError
from search.profiles import entity_profile, pair_profile, suggest
from search.query import Query
from tests.search.made_up import CO, FLY_FT, FT, KNOWN, NUCLEUS, analysed, relation

ACTIVATES = relation("regulation", 0, 1, sign="+", confidence=0.9, taxon="3702")
PAPERS = [
    analysed(
        1,
        "[CO] activates [FT]",
        "[CO] activates [FT] again. [FT] is in the [nucleus].",
        relations=[ACTIVATES, relation("regulation", 2, 3, sign="+"), relation("localization", 4, 5, confidence=0.57)],
        scores={2: {"subcellular_location": 0.9}},
        topics={"subcellular_location": 0.7, "flowering": 0.1},
        published="2019",
    ),
    analysed(2, "[CONSTANS] activates [FLOWERING LOCUS T]", relations=[ACTIVATES], published="2019-05"),
    analysed(3, "[CO] cannot activate [FT]", relations=[relation("regulation", 0, 1, sign="+", negated=True)]),
    analysed(4, "[CO] activates [FT]", relations=[ACTIVATES], flags=["retracted"], published="2021"),
    analysed(5, "[FTIP9] may bind [FT]", relations=[relation("interaction", 0, 1, speculated=True)]),
    analysed(6, "[Florigen] moves", known={"Florigen": KNOWN["FT"]}),
]


@pytest.fixture(scope="module")
def filled(new_index):
    index = new_index()
    index.write(PAPERS)
    return index


def test_completion_prefers_what_is_indexed_and_tells_species_apart(filled, small_lexicon):
    found = suggest(filled, small_lexicon, "ft")
    assert [(one.key, one.species, one.papers) for one in found] == [
        (FT, "Arabidopsis thaliana", 6),
        ("name:ftip9", "", 1),
        (FLY_FT, "Drosophila melanogaster", 0),
    ]


def test_completion_goes_by_any_synonym(filled, small_lexicon):
    (found,) = suggest(filled, small_lexicon, "Flowering-lo", limit=1)
    assert (found.name, found.matched) == ("FT", "FLOWERING LOCUS T")
    assert suggest(filled, small_lexicon, "flori")[0].key == FT
    assert suggest(filled, small_lexicon, ' "<.*') == []


def test_completion_does_not_offer_a_name_beside_the_entity_that_it_mostly_means(index, small_lexicon):
    identified = [analysed(pmid, "[Florigen] moves", known={"Florigen": KNOWN["FT"]}) for pmid in (1, 2)]
    index.write([*identified, analysed(3, "[Florigen] and [Florin] move")])
    found = suggest(index, small_lexicon, "flori")
    assert [(one.key, one.matched) for one in found] == [(FT, "Florigen"), ("name:florin", "Florin")]


def test_a_name_that_only_papers_know_finds_its_entity_everywhere(filled, small_lexicon):
    assert filled.search(Query(entities=["florigen"]), small_lexicon).total == 6


@pytest.mark.parametrize("name", [FT, "flowering locus T", "FT"])
def test_an_entity_has_partners_locations_years_and_best_sentences(filled, small_lexicon, name):
    profile = entity_profile(filled, small_lexicon, name)
    assert (profile.entity.key, profile.papers, profile.years) == (FT, 6, {2019: 2, 2021: 1})
    counts = [(link.head.name, link.tail.name, link.papers, link.denied, link.speculated) for link in profile.partners]
    assert counts == [("CO", "FT", 2, 1, 0), ("FT", "FTIP9", 0, 0, 1)]
    assert [(link.tail.key, link.confidence) for link in profile.locations] == [(NUCLEUS, 0.57)]
    assert {topic: hits[0].evidence[0].text for topic, hits in profile.best.items()} == {
        "subcellular_location": "FT is in the nucleus."
    }


def test_an_entity_without_an_identifier_has_a_page_and_an_unknown_one_has_none(filled, small_lexicon):
    assert entity_profile(filled, small_lexicon, "name:ftip9").entity.name == "FTIP9"
    with pytest.raises(NotFoundError):
        entity_profile(filled, small_lexicon, "nobody knows this")


def test_a_pair_counts_distinct_papers_but_not_retracted_ones(filled, small_lexicon):
    (link,) = pair_profile(filled, small_lexicon, "FT", "CONSTANS")
    assert (link.fact.head, link.fact.sign, link.papers, link.denied) == (CO, "+", 2, 1)
    assert link.species == ["Arabidopsis thaliana"]
    assert pair_profile(filled, small_lexicon, "FT", "CO", min_confidence=0.95)[0].papers == 1
    assert filled.papers_stating([link.fact.key, "other"]) == {link.fact.key: 2, "other": 0}
