"""What words mean and how common they are in biomedical abstracts at large."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from pipelines.topics.names import SHIPPED_VECTORS
from pipelines.triage.storage import read_model
from pipelines.triage.terms import Counts, Vocabulary

_RARE_IDF = 10.0


@dataclass
class WordVectors:
    vocabulary: Vocabulary
    words: list[str]  # the commonest spelling of each term
    codes: np.ndarray  # coarsely rounded, so that the file is small

    @cached_property
    def table(self) -> np.ndarray:
        return unit_rows(self.codes.astype(np.float32))

    def embed(self, terms: Counts) -> np.ndarray:
        return self.vocabulary.matrix(terms) @ self.table

    def idf(self, keys: np.ndarray) -> np.ndarray:
        return self.vocabulary.values(self.vocabulary.weights, keys, _RARE_IDF)

    def made_up_texts(self, count: int, length: int) -> list[str]:
        """Bags of words, each about some subject: what to tell examples from where no real papers are at hand."""
        random = np.random.default_rng(0)
        share = np.exp(-self.vocabulary.weights.astype(float))
        telling = share * (self.vocabulary.weights > 4)
        texts = []
        for subject in random.choice(len(share), count, p=telling / telling.sum()):
            near = telling * np.exp(12 * self.table @ self.table[subject])
            chosen = random.choice(len(share), length, p=0.7 * share / share.sum() + 0.3 * near / near.sum())
            texts.append(" ".join(self.words[word] for word in chosen))
        return texts


@cache
def shipped_vectors() -> WordVectors:
    return read_model(SHIPPED_VECTORS, WordVectors)


def unit_rows(matrix: np.ndarray) -> np.ndarray:
    return matrix / (np.linalg.norm(matrix, axis=1, keepdims=True) + np.float32(1e-9))
