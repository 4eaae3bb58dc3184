"""The recogniser's training examples."""

import random
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from pipelines.document import Document
from pipelines.entities.features import PHRASE_FLAGS, WORD_FLAGS, Features, Reading, antecedents
from pipelines.entities.spelling import buckets, forms
from pipelines.lexicons.lexicon import Lexicon
from pipelines.text.sentences import SentenceSplitter
from pipelines.training.corpora import Row
from pipelines.training.entities.labels import CORPORA, as_published, corpus_rows, doubting_families, pieces, targets

BATCH_TOKENS = 3072
_FORGET_WORD, _FORGET_SPELLING, _FORGET_LEXICON = 0.12, 0.25, 0.12
_AS_PUBLISHED, _EXCERPTS, _WEAK_PASSES = 0.25, 0.6, 0.2


class Example(NamedTuple):
    words: np.ndarray
    flags: np.ndarray
    antecedent: np.ndarray
    allowed: np.ndarray
    passes: float


class Examples:
    """Encodes labelled texts once, and deals them out in batches with parts of their evidence hidden."""

    def __init__(self, vectors: Path) -> None:
        stored = np.load(vectors)
        self.vocabulary: list[str] = stored["words"].tolist()
        self.vectors: np.ndarray = stored["vectors"]
        self.lexicon = Lexicon()
        self.all: list[Example] = []
        self._features = Features(self.lexicon)
        self._splitter = SentenceSplitter()
        self._words: dict[str, int] = {}

    def read(self, text: str) -> Reading:
        document = Document("", text)
        self._splitter.annotate([document])
        return Reading(text, document.sentences, self.lexicon)

    def add(self, reading: Reading, allowed: np.ndarray, passes: float) -> None:
        words = np.array([self._words.setdefault(word, len(self._words)) for word in reading.tokens.words])
        flags = self._features.of_tokens(reading).astype(np.uint8)
        self.all.append(Example(words, flags, antecedents(reading), allowed, passes))

    def add_corpora(self, data: Path) -> None:
        for name, corpus in CORPORA.items():
            for row in (piece for whole in corpus_rows(data, corpus.files) for piece in pieces(whole)):
                if row["text"].strip():
                    for version, reading, passes in self._versions(name, row, corpus.passes):
                        self.add(reading, targets(version, corpus.heads, reading, self.lexicon), passes)

    def _versions(self, corpus: str, row: Row, passes: float) -> list[tuple[Row, Reading, float]]:
        reading = self.read(row["text"])
        if corpus == "whitetext_ner" and (original := as_published(row, reading))["text"] != row["text"]:
            return [(row, reading, passes), (original, self.read(original["text"]), _AS_PUBLISHED)]
        return [(doubting_families(row, self.lexicon) if corpus == "biored" else row, reading, passes)]

    def add_weak(self, text: str, allowed: np.ndarray, chance: random.Random) -> None:
        """Some are cut down to a sentence or two, since titles and legends also come alone."""
        reading = self.read(text)
        if chance.random() < _EXCERPTS:
            edges = [*reading.sentence_starts, len(allowed)]
            at = chance.randrange(len(edges) - 1)
            first, end = edges[at], edges[min(at + chance.randint(1, 3), len(edges) - 1)]
            self.add(self.read(reading.name(first, end - 1)), allowed[first:end], _WEAK_PASSES)
        self.add(reading, allowed, _WEAK_PASSES)

    def describe_words(self) -> None:
        row_of = {word: row for row, word in enumerate(self.vocabulary)}
        known = [[row_of[form] for form in forms(word) if form in row_of] for word in self._words]
        vague = [next(row_of[form] for form in forms(word)[2:] if form in row_of) for word in self._words]
        self._rows = np.array([[rows[0] for rows in known], vague])
        self._buckets = [np.array(buckets(word)) for word in self._words]
        self._word_flags = np.zeros((len(self._words), WORD_FLAGS), np.float32)
        for word, number in self._words.items():
            self._word_flags[number, self._features.of_word(word)] = 1

    def batches(self, chance: np.random.Generator, share: float) -> Iterator[dict[str, Tensor]]:
        """A share of an epoch. Every batch has the same length, for which the CPU's kernels are compiled once."""
        chosen = [example for example in self.all for _ in range(int(share * example.passes + chance.random()))]
        random.Random(int(chance.integers(1 << 30))).shuffle(chosen)
        batch, size = [], 0
        for example in chosen:
            batch.append(example)
            size += len(example.words)
            if size >= BATCH_TOKENS:
                yield self._batch(batch, chance)
                batch, size = [example], len(example.words)
                if size >= BATCH_TOKENS // 2 or chance.random() < 0.5:
                    batch, size = [], 0

    def _batch(self, examples: list[Example], chance: np.random.Generator) -> dict[str, Tensor]:
        lengths = [len(example.words) for example in examples]
        words, flags, antecedent, allowed = (
            np.concatenate([e[part] for e in examples])[:BATCH_TOKENS] for part in range(4)
        )
        paper = np.repeat(np.arange(len(examples)), lengths)[:BATCH_TOKENS]
        distinct, numbers = np.unique(words, return_inverse=True)
        unseen, misspelt, unlisted = chance.random((3, len(distinct))) < [
            [_FORGET_WORD],
            [_FORGET_SPELLING],
            [_FORGET_LEXICON],
        ]
        flags = flags.astype(np.float32)
        flags[chance.random(len(examples))[paper] < _FORGET_LEXICON, :PHRASE_FLAGS] = 0
        hashed = [self._buckets[word] for word in distinct]
        counts = np.array(list(map(len, hashed)))
        kept = chance.random(counts.sum()) > np.repeat(np.where(unseen | misspelt, 0.5, 0.0), counts)
        arrays = {
            "vectors": self.vectors[self._rows[unseen.astype(int), distinct]].astype(np.float32) / 8,
            "word_flags": self._word_flags[distinct] * ~unlisted[:, None],
            "buckets": np.concatenate(hashed),
            "bucket_starts": np.cumsum(counts) - counts,
            "bucket_weights": kept.astype(np.float32),
            "words": numbers,
            "flags": flags,
            "same_word": np.unique(paper * len(distinct) + numbers, return_inverse=True)[1],
            "antecedent": np.minimum(antecedent + (np.cumsum(lengths) - lengths)[paper], BATCH_TOKENS - 1),
            "paper": paper,
            "allowed": allowed,
        }
        return {name: torch.from_numpy(array) for name, array in arrays.items()}
