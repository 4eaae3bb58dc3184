"""Learns word vectors from unlabelled abstracts.

Skip-gram vectors say what a word is about; a factorised table of its immediate neighbours says what kind of word it is;
and a few more columns say how often it occurs in the lexicon's names of each type.
"""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from gensim.models import Word2Vec
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from pipelines.entities.spelling import forms
from pipelines.lexicons.entry import ENTITY_TYPES
from pipelines.lexicons.keys import fold, words_of
from pipelines.lexicons.lexicon import Lexicon
from pipelines.text.tokens import TOKEN

VOCABULARY = 46_000
TOPIC_WIDTH, NEIGHBOUR_WIDTH = 72, 48
_NEIGHBOURS = 4000


def learn_vectors(texts: list[str], path: Path) -> None:
    words, encoded = _encode(texts)
    columns = [_skip_gram(words, encoded), _neighbours(len(words), np.concatenate(encoded))]
    table = np.hstack(
        [*(normalize(part - part.mean(0)) * np.sqrt(part.shape[1]) for part in columns), _in_names(words)]
    )
    np.savez(path, words=np.array(words), vectors=np.clip(np.rint(table * 8), -31, 31).astype(np.int8))


def _encode(texts: list[str]) -> tuple[list[str], list[np.ndarray]]:
    spread = Counter(word for text in texts for word in set(TOKEN.findall(text)))
    waiting = {word: forms(word) for word in spread}
    vocabulary: dict[str, int] = {"<>": 0}
    for level, share in enumerate((0.88, 0.95, 0.99, 1.0)):
        counts: Counter[str] = Counter()
        for word, names in waiting.items():
            if not any(name in vocabulary for name in names[: level + 1]):
                counts[names[level]] += spread[word]
        for name, _ in counts.most_common(int(VOCABULARY * share) - len(vocabulary)):
            vocabulary[name] = len(vocabulary)
    row = {word: next(vocabulary[name] for name in names if name in vocabulary) for word, names in waiting.items()}
    return list(vocabulary), [np.array([row[word] for word in TOKEN.findall(text)], np.int32) for text in texts]


def _skip_gram(words: list[str], encoded: list[np.ndarray]) -> np.ndarray:
    class Sentences:
        def __iter__(self) -> Iterator[list[int]]:
            return (text.tolist() for text in encoded)

    model = Word2Vec(vector_size=TOPIC_WIDTH, sg=1, window=5, negative=5, sample=1e-4, min_count=0, workers=2)
    counts = np.bincount(np.concatenate(encoded), minlength=len(words)) + 1
    model.build_vocab_from_freq(dict(enumerate(counts.tolist())))
    model.train(Sentences(), total_examples=len(encoded), epochs=5, start_alpha=0.04, end_alpha=0.001)
    return model.wv.vectors[[model.wv.key_to_index[row] for row in range(len(words))]]


def _neighbours(size: int, stream: np.ndarray) -> np.ndarray:
    """Positive pointwise mutual information with the common words at each of four places around a word."""
    parts = []
    for offset, weight in ((-2, 0.6), (-1, 1.0), (1, 1.0), (2, 0.6)):
        neighbour = np.minimum(np.roll(stream, -offset), _NEIGHBOURS)
        counts = sparse.csr_matrix((np.ones(len(stream), np.float32), (stream, neighbour)), (size, _NEIGHBOURS + 1))
        pairs = counts.tocoo()
        of_word, of_neighbour = counts.sum(1).A1, counts.sum(0).A1 ** 0.75
        ratio = pairs.data * of_neighbour.sum() / (of_word[pairs.row] * of_neighbour[pairs.col])
        pairs.data = (weight * np.log1p(ratio)).astype(np.float32)
        parts.append(pairs)
    left, strengths, _ = randomized_svd(normalize(sparse.hstack(parts).tocsr()), NEIGHBOUR_WIDTH, random_state=0)
    return left * np.sqrt(strengths)


def _in_names(words: list[str]) -> np.ndarray:
    counts: dict[str, Counter[str]] = {kind: Counter() for kind in ENTITY_TYPES}
    for entry in Lexicon().tables[0]:
        counts[entry.type].update(set(words_of(" ".join(entry.names))))
    return np.log1p([[counts[kind][fold(word)] for kind in ENTITY_TYPES] for word in words]) / 2
