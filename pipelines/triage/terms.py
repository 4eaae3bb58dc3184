"""Turns texts into arrays of hashed lemmas, and those into weighted term matrices."""

import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from scipy.sparse import csr_array

from pipelines.triage.lemmas import lemma

_WIDE_PUNCTUATION = re.compile(r"[^\x00-\x7f\w]")
_SPACE_FOR_PUNCTUATION = bytes(byte if byte > 127 or chr(byte).isalnum() else 32 for byte in range(256))
_MIXER = np.uint32(0x9E3779B1)


def split_words(text: str) -> list[bytes]:
    """Lower-case runs of letters and digits. Bytes split several times quicker than a pattern finds words."""
    if not text.isascii():
        text = _WIDE_PUNCTUATION.sub(" ", text)
    return text.lower().encode().translate(_SPACE_FOR_PUNCTUATION).split()


class _Keys(dict[bytes, int]):
    def __missing__(self, word: bytes) -> int:
        if len(self) > 500_000:
            self.clear()
        key = self[word] = zlib.crc32(lemma(word.decode()).encode())
        return key


key_of = _Keys().__getitem__


@dataclass
class Terms:
    """Every occurrence of a term in a batch of texts: its 32-bit key, and the number of its text."""

    keys: np.ndarray
    rows: np.ndarray
    size: int

    @classmethod
    def of_words(cls, texts: Sequence[Sequence[bytes]]) -> "Terms":
        lengths = [len(words) for words in texts]
        keys = np.fromiter(map(key_of, chain.from_iterable(texts)), np.uint32, sum(lengths))
        return cls(keys, np.repeat(np.arange(len(texts)), lengths), len(texts))

    @classmethod
    def of(cls, texts: Sequence[str]) -> "Terms":
        return cls.of_words([split_words(text) for text in texts])

    def __add__(self, other: "Terms") -> "Terms":
        return Terms(np.concatenate([self.keys, other.keys]), np.concatenate([self.rows, other.rows]), self.size)

    def pairs(self) -> "Terms":
        """Neighbouring words, which also tell IL-2 from IL-6."""
        inside = self.rows[:-1] == self.rows[1:]
        return Terms(pair_keys(self.keys)[inside], self.rows[1:][inside], self.size)

    def marked(self, field: int) -> "Terms":
        """The same words as other terms, so that a word can weigh differently in a title."""
        return Terms(self.keys * _MIXER + np.uint32(field), self.rows, self.size)

    def grouped(self, groups: np.ndarray, size: int) -> "Terms":
        """Joins texts, such as the sentences of each paper."""
        return Terms(self.keys, groups[self.rows], size)

    def counted(self) -> "Counts":
        cells, counts = np.unique(self.rows.astype(np.int64) << 32 | self.keys, return_counts=True)
        return Counts(cells.astype(np.uint32), cells >> 32, self.size, counts)


@dataclass
class Counts(Terms):
    """Each term once per text, in the order of the texts."""

    counts: np.ndarray


def pair_keys(keys: np.ndarray) -> np.ndarray:
    return keys[:-1] * _MIXER + keys[1:]


def look_up(known: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """The place of each key in a sorted array, or -1."""
    if not len(known):
        return np.full(len(keys), -1)
    distinct, back = np.unique(keys, return_inverse=True)  # a search for sorted keys stays in the cache
    places = np.minimum(np.searchsorted(known, distinct), len(known) - 1)
    return np.where(known[places] == distinct, places, -1)[back]


@dataclass
class Vocabulary:
    keys: np.ndarray  # sorted
    idf: np.ndarray

    @classmethod
    def fit(cls, terms: Counts, min_texts: int = 2, limit: int = 400_000) -> "Vocabulary":
        keys, texts = np.unique(terms.keys, return_counts=True)
        kept = np.flatnonzero(texts >= min_texts)
        kept = np.sort(kept[np.argsort(-texts[kept], kind="stable")[:limit]])
        return cls(keys[kept], (1 + np.log((1 + terms.size) / (1 + texts[kept]))).astype(np.float32))

    def matrix(self, terms: Counts) -> csr_array:
        """Sublinear TF-IDF, with rows of length one."""
        columns = look_up(self.keys, terms.keys)
        known = columns >= 0
        columns, rows = columns[known], terms.rows[known]
        values = (1 + np.log(terms.counts[known], dtype=np.float32)) * self.idf[columns]
        values /= np.sqrt(np.bincount(rows, values**2))[rows]
        starts = np.searchsorted(rows, np.arange(terms.size + 1))
        return csr_array((values, columns.astype(np.int32), starts.astype(np.int32)), (terms.size, len(self.keys)))
