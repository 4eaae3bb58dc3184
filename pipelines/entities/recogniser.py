"""Runs the trained network, and reads candidate mentions off its tags."""

from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnxruntime

from pipelines.entities.features import WORD_FLAGS, Features, Reading, antecedents
from pipelines.entities.spelling import buckets, forms
from pipelines.lexicons.lexicon import Lexicon

# "protein" is the broad sense of "gene", with families and enzymes.
OUTPUTS = ("gene", "species", "brain_region", "chemical", "disease", "location", "protein")
_OUTSIDE, _BEGIN, _INSIDE, _END, _SINGLE = range(5)
_FAINTEST = 0.04
_LONGEST_MENTION = 30
_WINDOW = 1024  # tokens that the network sees at once; it was trained on abstracts
_GRID = 2**24
_WORDS_REMEMBERED = 100_000


class Candidate(NamedTuple):
    first: int
    last: int
    type: str


class Recogniser:
    def __init__(self, folder: Path, lexicon: Lexicon) -> None:
        with np.load(folder / "words.npz") as stored:
            self._vectors, self._spelling = stored["vectors"], stored["spelling"]
            # On this grid the sums are exact, so a word's input does not depend on the words that came with it.
            self._projection = np.rint(stored["projection"].astype(np.float64) * _GRID) / _GRID
            self._vocabulary = {
                word: row for row, word in enumerate(stored["vocabulary"].tobytes().decode().split("\n"))
            }
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(folder / "recogniser.onnx", options, ["CPUExecutionProvider"])
        self._features = Features(lexicon)
        self._rows: dict[str, int] = {}
        self._inputs = np.empty((_WORDS_REMEMBERED, self._projection.shape[1]), np.float32)

    def candidates(self, reading: Reading) -> dict[Candidate, float]:
        """Every stretch that may be a mention, with its probability. They may overlap."""
        count = len(reading.tokens)
        if not count:
            return {}
        flags, pointers = self._features.of_tokens(reading), antecedents(reading)
        cuts = _cuts(reading.sentence_starts, count)
        windows = [self._tags(reading.tokens.words[a:b], flags[a:b], pointers[a:b] - a) for a, b in pairwise(cuts)]
        return _decode(np.concatenate(windows), set(reading.sentence_starts))

    def _tags(self, words: list[str], flags: np.ndarray, pointers: np.ndarray) -> np.ndarray:
        distinct = {word: number for number, word in enumerate(dict.fromkeys(words))}
        if len(self._rows) + len(distinct) > _WORDS_REMEMBERED:
            self._rows.clear()
        if new := [word for word in distinct if word not in self._rows]:
            self._learn(new)
        same_word = np.fromiter(map(distinct.__getitem__, words), np.int64, len(words))
        rows = np.fromiter(map(self._rows.__getitem__, distinct), np.int64, len(distinct))
        inputs = {
            "words": self._inputs.take(rows[same_word], 0),
            "flags": flags,
            "same_word": same_word,
            "antecedent": np.where((pointers >= 0) & (pointers < len(words)), pointers, np.arange(len(words))),
        }
        return self._session.run(None, inputs)[0]

    def _learn(self, words: list[str]) -> None:
        """Works out each new word's input to the network."""
        vocabulary = self._vocabulary
        rows = [next(vocabulary[form] for form in forms(word) if form in vocabulary) for word in words]
        hashed = list(map(buckets, words))
        starts = np.cumsum([0, *map(len, hashed[:-1])])
        spelling = np.add.reduceat(self._spelling[[b for word in hashed for b in word]], starts, dtype=np.int16)
        flags = np.zeros((len(words), WORD_FLAGS), np.int16)
        for number, word in enumerate(words):
            for flag in self._features.of_word(word):
                flags[number, flag] = 1
        first = len(self._rows)
        self._rows.update(zip(words, range(first, first + len(words)), strict=True))
        described = np.hstack([self._vectors[rows], spelling, flags], dtype=np.float64)
        self._inputs[first : len(self._rows)] = described @ self._projection


def _cuts(sentence_starts: list[int], count: int) -> list[int]:
    cuts, fits = [0], 0
    for start in [*sentence_starts, count]:
        while start - cuts[-1] > _WINDOW:
            cuts.append(fits if fits > cuts[-1] else cuts[-1] + _WINDOW)
        fits = start
    return [*cuts, count]


def _decode(tags: np.ndarray, sentence_starts: set[int]) -> dict[Candidate, float]:
    """A stretch is as probable as the least probable of its tags, shared among the ways in which it can go on."""
    found = {}
    tokens, heads = np.nonzero(tags[:, :, _SINGLE] > _FAINTEST)
    for token, head, single in zip(tokens.tolist(), heads.tolist(), tags[tokens, heads, _SINGLE].tolist(), strict=True):
        found[Candidate(token, token, OUTPUTS[head])] = single
    for first, head in np.argwhere(tags[:, :, _BEGIN] > _FAINTEST).tolist():
        chance = tags.item(first, head, _BEGIN)
        for last in range(first + 1, min(first + _LONGEST_MENTION, len(tags))):
            if last in sentence_starts or chance <= _FAINTEST:
                break
            inside, end = tags.item(last, head, _INSIDE), tags.item(last, head, _END)
            if (whole := min(chance * end / (inside + end + 1e-9), end)) > _FAINTEST:
                found[Candidate(first, last, OUTPUTS[head])] = whole
            chance = min(chance * inside / (inside + end + 1e-9), inside)
    return found
