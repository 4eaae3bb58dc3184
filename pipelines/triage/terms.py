"""Turns texts into arrays of hashed lemmas, and those into weighted term matrices."""

import re
import unicodedata
import zlib
from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from pipelines.triage.lemmas import lemma

_WIDE_PUNCTUATION = re.compile(r"[^\x00-\x7f\w]")
_SPACE_FOR_PUNCTUATION = bytes(byte if byte > 127 or chr(byte).isalnum() else 32 for byte in range(256))
_ABSTRACT_TERMS = 400  # distinct words and pairs
_SUFFIX_BITS = 14
_MIXER = np.uint32(0x9E3779B1)


def split_words(text: str) -> list[bytes]:
    """Lower-case runs of letters and digits. Bytes split several times quicker than a pattern finds words."""
    if not text.isascii():
        text = _WIDE_PUNCTUATION.sub(" ", unicodedata.normalize("NFC", text))
    return text.lower().encode().translate(_SPACE_FOR_PUNCTUATION).split()


def damped(counts: np.ndarray) -> np.ndarray:
    """What repeating a term adds. A power does better than the usual logarithm."""
    return np.power(counts, 0.7, dtype=np.float32)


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
    def of_words(cls, texts: Iterable[Sequence[bytes]]) -> "Terms":
        keys, lengths = array("I"), []
        for words in texts:
            keys.extend(map(key_of, words))
            lengths.append(len(words))
        rows = np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)
        return cls(np.array(keys, np.uint32), rows, len(lengths))

    @classmethod
    def of(cls, texts: Iterable[str]) -> "Terms":
        return cls.of_words(map(split_words, texts))

    def __add__(self, other: "Terms") -> "Terms":
        return Terms(np.concatenate([self.keys, other.keys]), np.concatenate([self.rows, other.rows]), self.size)

    def pairs(self) -> "Terms":
        """Neighbouring words, which also tell IL-2 from IL-6."""
        inside = self.rows[:-1] == self.rows[1:]
        return Terms((self.keys[:-1] * _MIXER + self.keys[1:])[inside], self.rows[1:][inside], self.size)

    def marked(self, field: int) -> "Terms":
        """The same words as other terms, so that a word can weigh differently in a title."""
        return Terms(self.keys * _MIXER + np.uint32(field), self.rows, self.size)

    def counted(self, weights: np.ndarray | None = None) -> "Counts":
        """`weights` says how much each occurrence counts."""
        occurrences = self.rows.astype(np.int64) << 32 | self.keys
        if weights is None:
            cells, counts = np.unique(occurrences, return_counts=True)
        else:
            cells, places = np.unique(occurrences, return_inverse=True)
            counts = np.bincount(places, weights)
        return Counts(cells.astype(np.uint32), cells >> 32, self.size, counts)


@dataclass
class Counts(Terms):
    """Each term once per text, in the order of the texts."""

    counts: np.ndarray


@dataclass
class Vocabulary:
    keys: np.ndarray  # sorted
    weights: np.ndarray  # IDF, as fitted
    unknown_weight: float = 0.0  # of terms outside the vocabulary, which still add to a text's length

    @classmethod
    def fit(cls, terms: Counts, min_texts: int = 2, limit: int = 300_000) -> "Vocabulary":
        keys, texts = np.unique(terms.keys, return_counts=True)
        kept = np.flatnonzero(texts >= min_texts)
        kept = np.sort(kept[np.argsort(-texts[kept], kind="stable")[:limit]])
        return cls(keys[kept], (1 + np.log((1 + terms.size) / (1 + texts[kept]))).astype(np.float32))

    @cached_property
    def _first_by_prefix(self) -> np.ndarray:
        return np.cumsum(
            np.bincount((self.keys >> _SUFFIX_BITS) + 1, minlength=2 ** (32 - _SUFFIX_BITS) + 1), dtype="i4"
        )

    def columns(self, keys: np.ndarray) -> np.ndarray:
        """The place of each key in the vocabulary, or -1."""
        # Keys are spread evenly, so their first bits lead to within a step or two: far quicker than bisection.
        found = np.full(len(keys), -1, np.int32)
        asking, places = np.arange(len(keys)), self._first_by_prefix[keys >> _SUFFIX_BITS]
        while len(asking) and len(self.keys):
            there = self.keys.take(places, mode="clip")
            hit = there == keys
            found[asking[hit]] = places[hit]
            further = np.flatnonzero((there < keys) & (places < len(self.keys)))
            asking, places, keys = asking[further], places[further] + 1, keys[further]
        return found

    def values(self, table: np.ndarray, keys: np.ndarray, default: float = 0.0) -> np.ndarray:
        """Each key's entry in a table that has one for every term."""
        return np.append(table, np.float32(default))[self.columns(keys)]

    def weigh(self, keys: np.ndarray) -> np.ndarray:
        return self.values(self.weights, keys, self.unknown_weight)

    def matrix(self, terms: Counts) -> csr_array:
        """Sublinear TF-IDF, with rows of length one."""
        columns = self.columns(terms.keys)
        values = np.append(self.weights, np.float32(self.unknown_weight))[columns]
        values *= damped(terms.counts)
        lengths = np.sqrt(np.bincount(terms.rows, values**2) + 1e-12).astype(np.float32)
        return self._assemble(terms, columns, values / lengths[terms.rows])

    def presence(self, terms: Counts) -> csr_array:
        """One for each term that a text holds; less in texts longer than an abstract, so that length is no evidence."""
        scales = np.sqrt(_ABSTRACT_TERMS / np.maximum(np.bincount(terms.rows), _ABSTRACT_TERMS), dtype=np.float32)
        return self._assemble(terms, self.columns(terms.keys), scales[terms.rows])

    def _assemble(self, terms: Counts, columns: np.ndarray, values: np.ndarray) -> csr_array:
        known = np.flatnonzero(columns >= 0)
        starts = np.searchsorted(terms.rows[known], np.arange(terms.size + 1)).astype(np.int32)
        return csr_array((values[known], columns[known], starts), (terms.size, len(self.keys)))
