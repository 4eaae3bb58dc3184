"""Blends the kernel and linear models into the log-odds of one way of reading papers."""

from dataclasses import dataclass

import numpy as np

from pipelines.triage.calibration import fit_log_odds
from pipelines.triage.evidence import Batch
from pipelines.triage.kernel import KernelModel
from pipelines.triage.linear import LinearModel, fit_paper_model, fit_paragraph_model
from pipelines.triage.vectors import WordVectors

LIN = 0.5


@dataclass
class Ranker:
    kernel: KernelModel
    papers: LinearModel
    paragraphs: LinearModel | None
    slopes: np.ndarray  # of the models above, in their order
    bias: float
    word_weights: np.ndarray  # of the kernel's words: the blend to first order, for explaining a score

    @classmethod
    def fit(
        cls, batch: Batch, relevant: np.ndarray, weights: np.ndarray, vectors: WordVectors
    ) -> tuple["Ranker", np.ndarray]:
        """The ranker, and each paper's log-odds by models that have not seen it."""
        papers, linear_scores = fit_paper_model(batch, relevant, weights)
        kernel, kernel_scores = KernelModel.fit(batch, relevant, weights, linear_scores, vectors)
        # Single terms can be told from noise only among many examples, so the linear model's say grows with them.
        examples = min(relevant.sum(), (~relevant).sum())
        say = LIN * examples / (examples + 200)
        scores = np.c_[kernel_scores, linear_scores]
        blend = np.array([1 - say, say]) / (scores.std(axis=0) + 1e-6)
        paragraphs = None
        if any(each.paragraphs for each in batch.evidence):
            paragraphs, paragraph_scores = fit_paragraph_model(batch, relevant)
            slopes, bias = fit_log_odds(np.c_[scores @ blend, paragraph_scores], relevant, np.array([0.7, 0.7]))
            scores, slopes = np.c_[scores, paragraph_scores], np.r_[slopes[0] * blend, slopes[1]]
        else:
            slopes, bias = fit_log_odds((scores @ blend)[:, None], relevant, np.array([1.2]))
            slopes = slopes * blend

        keys = kernel.space.words.keys
        by_word = [kernel.word_weights(vectors), *(model.word_weights(keys) for model in (papers, paragraphs) if model)]
        word_weights = (slopes @ np.array(by_word)).astype(np.float32)
        return cls(kernel, papers, paragraphs, slopes, bias, word_weights), scores @ slopes + bias

    def log_odds(self, batch: Batch, vectors: WordVectors) -> np.ndarray:
        """As if relevant and irrelevant papers were equally common."""
        scores = [self.kernel.score(batch, vectors), self.papers.score_papers(batch)]
        if self.paragraphs:
            scores.append(self.paragraphs.score_best_paragraphs(batch))
        return self.slopes @ np.array(scores) + self.bias
