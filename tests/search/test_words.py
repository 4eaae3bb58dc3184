from hypothesis import given
from hypothesis import strategies as st

from pipelines.errors import InputError
from search.conditions import AllOf
from search.syntax import parse
from search.words import NormalisedText, normalise, pattern_of, spellings

TEXTS = st.text(st.sampled_from("abeIL2 -.αΔµßﬁé\u0301²İ½細\n"), max_size=30) | st.text(max_size=30)


@given(TEXTS)
def test_every_token_is_marked_where_it_stands(text):
    searchable = NormalisedText(text)
    tokens = normalise(text).split()
    for token in tokens:
        spans = list(searchable.find(pattern_of([(token,)], prefix=False)))
        assert len(spans) == tokens.count(token)
        assert all(token in normalise(text[start:end]).split() for start, end in spans)


@given(TEXTS)
def test_tokens_are_safe_in_any_query_language_and_normalise_to_themselves(text):
    tokens = normalise(text).split()
    assert all(token.isalnum() for token in tokens)
    assert normalise(" ".join(tokens)).split() == tokens


@given(st.lists(st.sampled_from(["cold", "IL-2", "AND", "OR", "NOT", "or", "(", ")", '"', "*", "α", " "]), max_size=12))
def test_any_query_is_read_or_refused_with_a_reason(parts):
    for words in (" ".join(parts), "".join(parts)):
        try:
            _, wanted = parse(words, lambda _: AllOf())
        except InputError as error:
            assert "word" in str(error)
        else:
            assert all(all(spelling) for term in wanted for spelling in term.spellings)


def test_symbols_get_no_plural_and_numbers_are_not_joined():
    assert spellings(["co"]) == [("co",)]
    assert spellings(["fas"]) == [("fas",)]
    assert spellings(["14", "3", "3"]) == [("14", "3", "3")]
    assert spellings(["rat"]) == [("rat",), ("rats",)]
    assert spellings(["rats"]) == [("rats",), ("rat",)]
