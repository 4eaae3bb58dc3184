"""Sentence splitting: spaCy's sentencizer proposes the breaks, and rules for biomedical text turn some down."""

import re
from collections.abc import Iterator, Sequence

from spacy.attrs import IDX, IS_PUNCT, ORTH
from spacy.pipeline import Sentencizer
from spacy.tokenizer import Tokenizer
from spacy.vocab import Vocab

from pipelines.document import Document, Span

_CLOSERS = ")]\"'”’"
_STOPS = ".!?"
_LINE = re.compile(r"\S(?:[^\n\r]*\S)?")
_NEVER_FINAL = (
    "e.g. i.e. eg. ie. vs. cf. viz. approx. Dr. Drs. Prof. Mr. Mrs. St. Mt. cv. pv. var. subsp. ssp. bv. str."
)
_BEFORE_LABEL = re.compile(
    r"\b(?:figs?|tab|refs?|nos?|eqs?|eqn|vol|pp?|ca|al|suppl|spp?|chr|exp|cat|resp|jan|feb|aug|sept?|oct|nov|dec)\.$",
    re.IGNORECASE,
)
_LABEL = re.compile(r"[(\[]|[A-Z]{0,5}[ -]?\d|[IVX]+\b")
_INITIAL = re.compile(r"(?:^|[\s(])(?:[A-Z]\.){1,3}$")
_ITEM_NUMBER = re.compile(r"\(?\d{1,2}\.\)?")
_LOWER_CASE_WORD = re.compile(r"[(\[]?[a-z]+(?![\w-]*[A-Z\d])")
_PLAIN_END = re.compile(r"(?:[a-z]{6}|\d|[A-Z]{2})\)?[.?!]$")
_SENTENCE_OPENER = re.compile(
    r"(?:A|An|The|Th[eio]se?|Th[ae]\w+|Thus|We|Our|It|Its|In|On|At|As|To|By|Of|For|No|All|Both|Here|When|While|With"
    r"|After|Although|However|Moreover|Furthermore|[A-Z][a-z]+(?:ly|ion|ing|ed|ment|sis|ts)|[A-Z]\w*[A-Z\d])\b"
)
_LONGEST_ASIDE = 200
_MOST_WORDS_REMEMBERED = 200_000


class SentenceSplitter:
    def __init__(self) -> None:
        self._sentencizer = Sentencizer(punct_chars=list(_STOPS))
        self._tokenizer = _tokenizer()

    def annotate(self, documents: Sequence[Document]) -> None:
        """Fills `sentences`, unless they are given. None crosses a block's edge or a line break, or cuts a mention."""
        if len(self._tokenizer.vocab) > _MOST_WORDS_REMEMBERED:
            self._tokenizer = _tokenizer()
        for document in documents:
            if not document.sentences:
                document.sentences = _join_around_mentions(list(self._sentences(document)), document)

    def _sentences(self, document: Document) -> Iterator[Span]:
        text = document.text
        for block in [(block.start, block.end) for block in document.blocks] or [(0, len(text))]:
            for line in _LINE.finditer(text, *block):
                for start, end in self._split(line.group()):
                    yield line.start() + start, line.start() + end

    def _split(self, line: str) -> Iterator[Span]:
        tokens = self._tokenizer(line)
        (opens,) = self._sentencizer.predict([tokens])
        start = 0
        for offset in tokens.to_array(IDX)[opens].tolist()[1:]:
            before = line[start:offset].rstrip()
            while line[offset].isspace():
                offset += 1
            if before and _is_break(before, line[offset : offset + _LONGEST_ASIDE]):
                yield start, start + len(before)
                start = offset
        yield start, len(line)


def _tokenizer() -> Tokenizer:
    """Splits at spaces and peels off closing marks, which is all that the sentencizer needs."""
    marks = _STOPS + _CLOSERS
    return Tokenizer(
        Vocab(lex_attr_getters={IS_PUNCT: marks.__contains__}),
        rules={word: [{ORTH: word}] for word in _NEVER_FINAL.split()},
        suffix_search=re.compile(f"[{re.escape(marks)}]$").search,
        token_match=re.compile(r".{200}").match,  # peeling a long run of dots one by one takes quadratic time
    )


def _is_break(before: str, after: str) -> bool:
    ending = before[-12:]
    if _ITEM_NUMBER.fullmatch(before) or _inside_brackets(before[-_LONGEST_ASIDE:], after):
        return False
    if _LOWER_CASE_WORD.match(after):  # "E. coli" and "i.p. injection", but not "... is unknown. hedgehog acts ..."
        return bool(_PLAIN_END.search(ending))
    if _BEFORE_LABEL.search(ending) and _LABEL.match(after):
        return False
    if _INITIAL.search(ending):  # "J. Smith", but not "... vitamin D. The ..."
        return bool(_SENTENCE_OPENER.match(after))
    return True


def _inside_brackets(before: str, after: str) -> bool:
    return any(
        before.rfind(opener) > before.rfind(closer) and closer in after.partition(opener)[0]
        for opener, closer in ("()", "[]")
    )


def _join_around_mentions(sentences: list[Span], document: Document) -> list[Span]:
    if not document.entities:
        return sentences
    inside = {offset for entity in document.entities for offset in range(entity.start + 1, entity.end)}
    joined = sentences[:1]
    for start, end in sentences[1:]:
        if start in inside and "\n" not in document.text[joined[-1][1] : start]:
            joined[-1] = joined[-1][0], end
        else:
            joined.append((start, end))
    return joined
