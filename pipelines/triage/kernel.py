"""Scores a paper by its likeness to decided ones: kernel ridge regression on words, headings and word vectors.

It needs few examples, rewards words that come together (the right drug and the right kind of trial), and gives every
example's leave-one-out score in closed form.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array, hstack

from pipelines.triage.evidence import Batch
from pipelines.triage.terms import Vocabulary
from pipelines.triage.vectors import WordVectors, unit_rows

MAX_EXAMPLES = 2400  # judging takes time in proportion to this
SHARPNESS = 1.4
RIDGE = 0.5
# The share of two papers' likeness that each view of them accounts for.
WORDS, TITLE, HEADINGS, MEANING, TITLE_MEANING = 2.0, 0.3, 1.3, 0.5, 0.2
THEMES, THEMES_SHARE = 60, 0.35  # the main ways in which the examples differ count more than the many small ones


@dataclass
class Points:
    sparse: csr_array
    dense: np.ndarray

    def __getitem__(self, rows: np.ndarray | slice) -> "Points":
        return Points(self.sparse[rows], self.dense[rows])

    @cached_property
    def _by_term(self) -> tuple[np.ndarray, np.ndarray, csr_array]:
        # Common terms are multiplied as a dense block, which is several times quicker.
        sparse = self.sparse
        is_common = np.bincount(sparse.indices, minlength=sparse.shape[1]) > 0.04 * sparse.shape[0]
        common, rare = np.flatnonzero(is_common), (sparse * ~is_common).T.tocsr()
        rare.eliminate_zeros()
        return common, _on_grid(np.hstack([sparse[:, common].toarray(), self.dense])).T, rare

    def products(self, points: "Points") -> np.ndarray:
        common, dense, rare = self._by_term
        products = _on_grid(np.hstack([points.sparse[:, common].toarray(), points.dense])) @ dense
        products += (points.sparse @ rare).toarray()
        return products


@dataclass
class Space:
    """Places papers so that the inner product of two is their likeness."""

    words: Vocabulary
    title: Vocabulary
    headings: Vocabulary
    centre: np.ndarray
    title_centre: np.ndarray

    @classmethod
    def fit(cls, batch: Batch, vectors: WordVectors) -> "Space":
        words, title, headings = (Vocabulary.fit(terms, 1) for terms in (batch.words, batch.title, batch.headings))
        # Plain IDF would mute the watch's own subject: words that are common here and rare elsewhere.
        keyness = np.maximum(vectors.idf(words.keys) - words.weights, 0) + 0.3
        columns = words.columns(batch.words.keys)
        squares = [weights**2 / np.mean(weights[columns] ** 2) for weights in (words.weights, keyness)]
        words.weights = np.sqrt(squares[0] + 0.5 * squares[1] + 0.5)
        headings.weights = np.sqrt(headings.weights)
        words.unknown_weight = float(np.median(words.weights))
        for vocabulary in (title, headings):
            vocabulary.unknown_weight = float(vocabulary.weights.max(initial=1))
        return cls(words, title, headings, *(vectors.embed(terms).mean(axis=0) for terms in (batch.words, batch.title)))

    def place(self, batch: Batch, vectors: WordVectors) -> Points:
        views = [
            (self.words.matrix(batch.words), WORDS, batch.words),
            (self.title.matrix(batch.title), TITLE, batch.title),
            (self.headings.matrix(batch.headings), HEADINGS, batch.headings),
            (unit_rows(vectors.embed(batch.words) - self.centre), MEANING, batch.words),
            (unit_rows(vectors.embed(batch.title) - self.title_centre), TITLE_MEANING, batch.title),
        ]
        shares = np.array([share * (np.bincount(terms.rows, minlength=terms.size) > 0) for _, share, terms in views])
        scales = np.sqrt(shares / (shares.sum(axis=0) + 1e-9)).astype(np.float32)
        scaled = [view * scale[:, None] for (view, _, _), scale in zip(views, scales, strict=True)]
        return Points(hstack(scaled[:3], format="csr"), np.hstack(scaled[3:]))


@dataclass
class Themes:
    """The principal components of the examples, reached through a paper's inner products with them."""

    mean: np.ndarray
    axes: np.ndarray
    examples: np.ndarray

    @classmethod
    def fit(cls, products: np.ndarray) -> "Themes":
        from sklearn.utils.extmath import randomized_svd  # slow to import, and judging does not need it

        mean = products.mean(axis=0)
        centred = products - mean - mean[:, None] + mean.mean()
        vectors, strengths, _ = randomized_svd(centred, min(THEMES, len(mean) // 3), n_iter=3, random_state=0)
        axes = vectors / np.sqrt(strengths + 1e-3)
        return cls(mean, axes, _on_grid(unit_rows((products - mean) @ axes)))

    def likeness(self, products: np.ndarray) -> np.ndarray:
        """Of some papers to each example, from 0 to 1. Overwrites `products`."""
        shared = _on_grid(unit_rows((products - self.mean).astype(float) @ self.axes)) @ self.examples.T
        shared *= THEMES_SHARE
        products *= 1 - THEMES_SHARE
        products += shared
        products -= 1
        products *= SHARPNESS
        return np.exp(products, out=products)


@dataclass
class KernelModel:
    space: Space
    examples: Points
    themes: Themes
    weights: np.ndarray

    @classmethod
    def fit(
        cls, batch: Batch, relevant: np.ndarray, weights: np.ndarray, guess: np.ndarray, vectors: WordVectors
    ) -> tuple["KernelModel", np.ndarray]:
        """The model, and each paper's score by a model that has not seen it. `guess` tells which papers are hard."""
        from scipy.linalg import lapack  # judging does not need it

        space = Space.fit(batch, vectors)
        points = space.place(batch, vectors)
        kept, weights = _thin_out(relevant, weights, guess)
        examples = Points(points.sparse[kept], points.dense[kept].astype(np.float16))
        products = examples.products(points[kept])
        themes = Themes.fit(products)

        system = themes.likeness(products).astype(float)
        np.fill_diagonal(system, 1 + RIDGE / weights)
        factor, _ = lapack.dpotrf(system.T, lower=True, overwrite_a=True)
        inverse, _ = lapack.dtrtri(factor, lower=True, overwrite_c=True)
        targets = relevant[kept] - 0.25  # a paper like no example scores as doubtful
        model = cls(space, examples, themes, (inverse.T @ (inverse @ targets)).astype(np.float32))

        scores = np.empty(len(relevant))
        scores[kept] = targets - model.weights / np.einsum("ij,ij->j", inverse, inverse)
        others = np.setdiff1d(np.arange(len(relevant)), kept)
        for start in range(0, len(others), 1000):
            rows = others[start : start + 1000]
            scores[rows] = model._score(points[rows])
        return model, scores

    def score(self, batch: Batch, vectors: WordVectors) -> np.ndarray:
        return self._score(self.space.place(batch, vectors))

    def word_weights(self, vectors: WordVectors) -> np.ndarray:
        """What each word of `space.words` adds to a typical paper's score, to first order."""
        words, known = self.space.words, vectors.vocabulary.columns(self.space.words.keys)
        own = (self.examples.sparse.T @ self.weights)[: len(words.keys)] * words.weights
        direction = self.weights @ self.examples.dense[:, : len(self.space.centre)].astype(np.float32)
        by_meaning = np.where(known >= 0, (vectors.table @ direction * vectors.vocabulary.weights)[known], 0)
        # Divided by the usual lengths of an abstract's vectors, and scaled by the kernel's slope at a usual likeness.
        own *= np.sqrt(WORDS) / (15 * np.average(words.weights, weights=self.examples.sparse.sum(axis=0)[: len(own)]))
        return (own + by_meaning * np.sqrt(MEANING) / 90) * SHARPNESS * np.exp(-0.9 * SHARPNESS) / 2

    def _score(self, points: Points) -> np.ndarray:
        return self.themes.likeness(self.examples.products(points)).astype(float) @ self.weights


def _on_grid(rows: np.ndarray) -> np.ndarray:
    """Inner products of such unit rows are exact in single precision, so no score depends on the rest of its batch."""
    return np.rint(rows * 2048, dtype=np.float32) / 2048


def _thin_out(relevant: np.ndarray, weights: np.ndarray, guess: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Keeps each class's hardest papers and a sample of the rest, weighted so that the classes count alike."""
    kept, kept_weights = [], []
    for members, hardness in ((np.flatnonzero(relevant), -guess), (np.flatnonzero(~relevant), guess)):
        room = max(MAX_EXAMPLES // 2, MAX_EXAMPLES - (len(relevant) - len(members)))
        hard, easy = np.split(members[np.argsort(-hardness[members], kind="stable")], [room // 2])
        sample = np.random.default_rng(0).permutation(easy)[: room - len(hard)]
        shares = np.r_[weights[hard], weights[sample] * len(easy) / max(len(sample), 1)]
        kept.append(np.r_[hard, sample])
        kept_weights.append(shares / shares.sum())
    rows = np.concatenate(kept)
    return rows, np.concatenate(kept_weights) * len(rows) / 2
