"""Sentences, tokens and abbreviations. All texts are made up."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipelines.document import Block, Document, Entity
from pipelines.text.abbreviations import find_definitions
from pipelines.text.sentences import SentenceSplitter
from pipelines.text.tokens import Tokens

PIECES = [
    "E. coli",
    "FT",
    ". ",
    "? ",
    " ",
    "  ",
    "\n",
    "\r\n",
    "\u00a0",
    "(",
    ")",
    "[",
    "]",
    "; ",
    ", ",
    "α",
    "İ",
    "_",
    "3.5",
    "The",
]
messy_text = st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=30).map("".join)
splitter = SentenceSplitter()


def sentences(text, **fields):
    document = Document("1", text, **fields)
    splitter.annotate([document])
    return [text[start:end] for start, end in document.sentences]


@pytest.mark.parametrize(
    "expected",
    [
        ["We grew E. coli and A. thaliana.", "Both lived."],
        ["Mice had 2.5 mg i.p. daily (see Fig. 2).", "p53 rose.", "mRNA levels fell."],
        ["As Smith et al. (2001) found, it binds, e.g. Ras.", "Why?", "Nobody knows."],
        ["They lacked vitamin D.", "The bones were soft."],
        ["It was named by J. Smith in Bacillus sp. PS3 cells."],
        ["It rose (P < 0.05. Data not shown) in roots.", "(2) It fell in leaves."],
        ["1. Cells were fixed.", "2. They were stained."],
        ["Its role is unknown.", "hedgehog acts later."],
    ],
)
def test_sentences_end_where_a_reader_would_end_them(expected):
    assert sentences(" ".join(expected)) == expected


def test_no_sentence_crosses_a_block_or_a_line():
    blocks = [Block(0, 7, "title"), Block(8, 23, "abstract")]
    assert sentences("A title No stop\nat ends", blocks=blocks) == ["A title", "No stop", "at ends"]


def test_given_sentences_stay_and_given_mentions_stay_whole():
    assert sentences("One. Two.", sentences=[(0, 9)]) == ["One. Two."]
    assert sentences("It is Yahoo! Kinase. Yes.", entities=[Entity("T1", "gene", 6, 19)]) == [
        "It is Yahoo! Kinase.",
        "Yes.",
    ]


@given(messy_text)
def test_sentences_hold_all_the_text_once(text):
    found = sentences(text)
    assert "".join("".join(found).split()) == "".join(text.split())
    assert all(sentence and sentence == sentence.strip() and "\n" not in sentence for sentence in found)


@given(messy_text)
def test_tokens_have_exact_offsets(text):
    tokens = Tokens(text)
    assert [text[start:end] for start, end in zip(tokens.starts, tokens.ends, strict=True)] == tokens.words
    assert "".join(tokens.words) == "".join(text.split())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("We studied the gene FLOWERING LOCUS T (FT) in leaves.", [("FT", "FLOWERING LOCUS T")]),
        (
            "Fibres reach the bed nucleus of the stria terminalis (BNST).",
            [("BNST", "bed nucleus of the stria terminalis")],
        ),
        ("Rats had 1,2-dimethylhydrazine (DMH; 5 mg).", [("DMH", "1,2-dimethylhydrazine")]),
        ("A non-inactivating current (IC) flows.", [("IC", "non-inactivating current")]),
        ("Intracellular Ca2+ ([Ca2+]i) rose.", [("[Ca2+]i", "Intracellular Ca2+")]),
        ("They lack ABA (abscisic acid).", [("ABA", "abscisic acid")]),
        ("Risk rose (odds ratio [OR] 2.1).", [("OR", "odds ratio")]),
        (
            "It releases gamma-interferon (IFN-gamma) and serotonin (5-HT).",
            [("IFN-gamma", "gamma-interferon"), ("5-HT", "serotonin")],
        ),
        ("The protein(s) rose (n = 12) in a few plants (Fig. 2) of one kind (see below).", []),
    ],
)
def test_definitions(text, expected):
    assert [(text[slice(*short)], text[slice(*long)]) for short, long in find_definitions(text)] == expected


@given(messy_text)
def test_a_short_form_never_overlaps_its_long_form(text):
    for short, long in find_definitions(f"The flowering time (FT) {text}"):
        assert short[0] < short[1] <= long[0] < long[1] or long[0] < long[1] <= short[0] < short[1]
