"""Spells words with the word pieces of an uncased BERT."""

import unicodedata
from collections.abc import Iterator
from functools import lru_cache

from pipelines.relations.candidates import WORD

BAG = 6  # a mention, or a symbol such as HEK293T, takes one position: the mean of its last word pieces
LONGEST_PIECE = 20


class Speller:
    def __init__(self, vocabulary: list[str]) -> None:
        self.numbers = {piece: number for number, piece in enumerate(vocabulary)}
        self.bags = lru_cache(maxsize=50_000)(self._bags)
        self.opening, self.closing = (_padded([self.numbers[mark]]) for mark in ("[CLS]", "[SEP]"))

    def pieces(self, text: str) -> Iterator[int]:
        """Takes the longest piece that fits, again and again."""
        plain = "".join(sign for sign in unicodedata.normalize("NFD", text.lower()) if not unicodedata.combining(sign))
        for word in WORD.findall(plain):
            start = 0
            while start < len(word):
                prefix = "##" if start else ""
                ends = range(min(len(word), start + LONGEST_PIECE), start, -1)
                end = next((end for end in ends if prefix + word[start:end] in self.numbers), len(word))
                yield self.numbers.get(prefix + word[start:end], self.numbers["[UNK]"])
                start = end

    def _bags(self, word: str, is_mention: bool) -> list[list[int]]:
        pieces = list(self.pieces(word))
        whole = is_mention or not word.isalpha() or len(pieces) > BAG
        return [_padded(pieces[-BAG:])] if whole else [_padded([piece]) for piece in pieces]


def _padded(bag: list[int]) -> list[int]:
    return bag + [0] * (BAG - len(bag))
