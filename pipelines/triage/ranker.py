"""Blends the kernel, linear and tree models into the log-odds of one way of reading papers."""

from dataclasses import dataclass

import numpy as np

from pipelines.triage.calibration import Bend, fit_log_odds
from pipelines.triage.evidence import Batch
from pipelines.triage.kernel import KernelModel
from pipelines.triage.linear import LinearModel, fit_paper_model, fit_paragraph_model
from pipelines.triage.terms import Vocabulary
from pipelines.triage.trees import FEWEST_EXAMPLES, Trees
from pipelines.triage.vectors import WordVectors

COMMON_IDF = 2.9  # words in over a seventh of all abstracts explain nothing
_TELLING = 3  # paragraphs, from which a verdict is explained
_PARAGRAPH_LENGTH = 35  # the usual length of a paragraph's TF-IDF vector


@dataclass
class Ranker:
    kernel: KernelModel
    papers: LinearModel
    trees: Trees | None
    paragraphs: LinearModel | None
    slopes: np.ndarray  # of the models above, in their order
    bend: Bend
    reasons: Vocabulary  # what each word adds to the blend, to first order

    @classmethod
    def fit(
        cls, batch: Batch, relevant: np.ndarray, weights: np.ndarray, vectors: WordVectors
    ) -> tuple["Ranker", np.ndarray]:
        """The ranker, and each paper's log-odds by models that have not seen it."""
        papers, linear_scores = fit_paper_model(batch, relevant, weights)
        kernel, kernel_scores = KernelModel.fit(batch, relevant, weights, linear_scores, vectors)
        # Single terms can be told from noise only among many examples, so the linear model's say grows with them.
        examples = min(relevant.sum(), (~relevant).sum())
        say = 0.55 * examples**2 / (examples**2 + 120**2)
        says, columns, trees = [1 - say, say], [kernel_scores, linear_scores], None
        if examples >= FEWEST_EXAMPLES:
            trees, tree_scores = Trees.fit(batch, relevant)
            says, columns = [0.36, 0.28, 0.36], [*columns, tree_scores]
        scores = np.column_stack(columns)
        blend = np.array(says) / (scores.std(axis=0) + 1e-6)
        paragraphs = None
        if any(each.paragraphs for each in batch.evidence):
            paragraphs, paragraph_scores = fit_paragraph_model(batch, relevant)
            slopes, _ = fit_log_odds(np.c_[scores @ blend, paragraph_scores], relevant, np.array([0.7, 0.7]))
            scores, slopes = np.c_[scores, paragraph_scores], np.r_[slopes[0] * blend, slopes[1]]
        else:
            slopes, _ = fit_log_odds((scores @ blend)[:, None], relevant, np.array([1.2]))
            slopes = slopes * blend

        words = kernel.space.words
        keys = np.union1d(words.keys, paragraphs.vocabulary.keys) if paragraphs else words.keys
        by_word = [words.values(kernel.word_weights(vectors), keys), papers.vocabulary.values(papers.weights, keys)]
        if trees:
            by_word.append(by_word[-1])  # trees have no weights, but ask for much the same terms as the linear model
        if paragraphs:
            weights = paragraphs.weights * paragraphs.vocabulary.weights / _PARAGRAPH_LENGTH
            by_word.append(paragraphs.vocabulary.values(weights, keys))
        reasons = Vocabulary(keys, (slopes @ np.array(by_word) * (vectors.idf(keys) > COMMON_IDF)).astype(np.float32))
        bend = Bend.fit(scores @ slopes, relevant)
        return cls(kernel, papers, trees, paragraphs, slopes, bend, reasons), bend(scores @ slopes)

    def weigh(self, batch: Batch, vectors: WordVectors) -> tuple[np.ndarray, Batch]:
        """Log-odds as if both classes were equally common, and the papers with only their best paragraphs."""
        scores = [self.kernel.score(batch, vectors), self.papers.score_papers(batch)]
        if self.trees:
            scores.append(self.trees.score(batch))
        if self.paragraphs:
            by_paper = self.paragraphs.score_paragraphs(batch)
            scores.append(np.array([own.max() for own in by_paper]))
            best = ((each, np.argsort(-own[1:])[:_TELLING]) for each, own in zip(batch.evidence, by_paper, strict=True))
            batch = Batch([each.with_only(places.tolist()) for each, places in best])
        return self.bend(self.slopes @ np.array(scores)).round(6), batch  # the last bits vary with the batch
