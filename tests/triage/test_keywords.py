import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipelines.triage.keywords import KeywordMatcher
from pipelines.triage.lemmas import inflections, lemma


@pytest.mark.parametrize(
    ("keyword", "text"),
    [
        ("trace", "Traced"),
        ("traced", "tracing"),
        ("reconstruction", "RECONSTRUCTIONS"),
        ("floral transition", "floral-transitions"),
        ("label", "labelled"),
        ("labeled", "labelling"),
        ("map", "mapped"),
        ("code", "coding"),
        ("open", "opened"),
        ("cell body", "cell bodies"),
        ("nucleus", "nuclei"),
        ("leaves", "leaf"),
        ("larva", "larvae"),
        ("virus", "viruses"),
        ("fix", "fixes"),
        ("IL-2", "IL2"),
        ("E. coli", "E.coli"),
        ("dendri*", "dendritic"),
        ("C++", "c++"),
        ("β-catenin", "β‐Catenin"),
    ],
)
def test_finds_inflected_and_respelt_keywords(keyword, text):
    sentence = f"İ saw ({text}) here"
    matcher = KeywordMatcher([keyword, "absent"])
    assert matcher.find(sentence) == [keyword]
    assert [sentence[start:end] for start, end in matcher.spans(sentence)] == [text]
    assert matcher.matches(text)


@pytest.mark.parametrize(
    ("keyword", "text"),
    [("trace", "retrace"), ("gene", "general"), ("IL-2", "IL-22"), ("rat", "rate"), ("rat", "rated"), ("a.b", "axb")],
)
def test_matches_whole_words_only(keyword, text):
    assert not KeywordMatcher([keyword]).matches(text)


@given(st.text("abdegilnsty", min_size=1, max_size=9))
def test_inflections_share_a_lemma(word):
    assert {lemma(form) for form in inflections(word)} == {lemma(word)}


@given(st.lists(st.text(max_size=8), max_size=4), st.text(max_size=30))
def test_any_keyword_finds_itself_and_spans_stay_in_order(keywords, noise):
    text, matcher = " \n ".join([noise, *keywords]), KeywordMatcher(keywords)
    assert set(matcher.find(text)) >= {keyword for keyword in keywords if keyword.isascii() and keyword.isalnum()}
    edges = [edge for span in matcher.spans(text) for edge in span]
    assert edges == sorted(edges)
    assert all(0 <= edge <= len(text) for edge in edges)
