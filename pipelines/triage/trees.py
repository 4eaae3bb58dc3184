"""Boosted trees on the most telling terms. With many examples they find which terms must come together."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import hstack
from scipy.special import expit

from pipelines.triage.evidence import Batch
from pipelines.triage.linear import FOLDS, association, deal_folds
from pipelines.triage.terms import Vocabulary

FEWEST_EXAMPLES = 200  # of each class
TREES, DEPTH, RATE, DAMPING = 200, 4, 0.06, 12.0
QUESTIONS, TRIED = 800, 150  # for each fold, and for each of its trees
_TERMS, _MOST_OF_A_CLASS = 20_000, 4000
_CUTS = np.array([0, 1.1, 1.6, 2.3], np.float32)  # as multiples of a term's usual share of a text


@dataclass
class Trees:
    """Each tree asks every paper the same questions ("is this term's share above that?"), and looks up a leaf."""

    vocabulary: Vocabulary
    terms: np.ndarray  # of each question
    cuts: np.ndarray
    questions: np.ndarray  # trees by depth
    leaves: np.ndarray

    @classmethod
    def fit(cls, batch: Batch, relevant: np.ndarray) -> tuple["Trees", np.ndarray]:
        """The mean of the folds' models, and each paper's score by the one that has not seen it."""
        vocabulary = Vocabulary.fit(batch.phrases, 1, _TERMS)
        vocabulary.weights[:] = 1
        shares = vocabulary.matrix(batch.phrases)
        cuts, folds = _CUTS * np.median(shares.data), deal_folds(relevant)
        answers = hstack([shares > cut for cut in cuts], "csr", np.uint8)
        scores, all_questions, all_leaves = np.empty(len(relevant)), [], []
        for fold in range(FOLDS):
            seen = np.random.default_rng(fold).permutation(np.flatnonzero(folds != fold))
            chosen = np.argsort(-np.abs(association(answers[seen], relevant[seen])))[:QUESTIONS]
            table = answers[:, chosen].T.toarray()
            rows = np.concatenate([seen[relevant[seen] == side][:_MOST_OF_A_CLASS] for side in (True, False)])
            questions, leaves = _boost(np.ascontiguousarray(table[:, rows]), relevant[rows])
            scores[folds == fold] = _look_up(table[:, folds == fold], questions, leaves)
            all_questions.append(chosen[questions])
            all_leaves.append(leaves / FOLDS)
        asked, places = np.unique(np.vstack(all_questions), return_inverse=True)
        levels, terms = np.divmod(asked, len(vocabulary.keys))
        return cls(vocabulary, terms, cuts[levels], places.reshape(-1, DEPTH), np.vstack(all_leaves)), scores

    def score(self, batch: Batch) -> np.ndarray:
        shares = self.vocabulary.matrix(batch.phrases)[:, self.terms].T.toarray(order="C")
        return _look_up((shares > self.cuts[:, None]).view(np.uint8), self.questions, self.leaves)


def _look_up(table: np.ndarray, questions: np.ndarray, leaves: np.ndarray) -> np.ndarray:
    reached = sum(table[column] << level for level, column in enumerate(questions.T))
    return np.take_along_axis(leaves, np.asarray(reached), axis=1).sum(axis=0, dtype=float)


def _boost(table: np.ndarray, relevant: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Newton steps on the logistic loss. `table` is questions by papers."""
    random, papers = np.random.default_rng(0), np.arange(len(relevant))
    scores = np.full(len(relevant), np.log(relevant.mean() / (1 - relevant.mean())))
    questions, leaves = np.zeros((TREES, DEPTH), int), np.zeros((TREES, 2**DEPTH), np.float32)
    for tree in range(TREES):
        probabilities = expit(scores)
        pulls = np.c_[relevant - probabilities, probabilities * (1 - probabilities)]
        tried = random.permutation(len(table))[:TRIED]
        answers, reached = table[tried].astype(np.float32), np.zeros(len(relevant), int)
        for level in range(DEPTH):
            by_leaf = np.zeros((len(relevant), 2**level, 2), np.float32)
            by_leaf[papers, reached] = pulls
            flat = by_leaf.reshape(len(relevant), -1)
            yes = answers @ flat
            sides = np.hstack([np.ones(len(flat), np.float32) @ flat - yes, yes])
            steps = sides[:, ::2] / (sides[:, 1::2] + DAMPING)
            best = np.argmax((steps * sides[:, ::2]).sum(axis=1))
            questions[tree, level] = tried[best]
            reached += table[tried[best]] << level
        leaves[tree] = RATE * steps[best]
        scores += leaves[tree, reached]
    return questions, leaves
