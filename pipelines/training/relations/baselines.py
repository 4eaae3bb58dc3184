"""The connectivity baselines of French et al. 2012 (Bioinformatics 28:2963), rebuilt for comparison."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
from scipy import sparse
from sklearn.feature_extraction import FeatureHasher
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from pipelines.document import Document, Relation
from pipelines.evaluation import Result, score_pairs
from pipelines.relations.candidates import View
from pipelines.training.corpora import Row
from pipelines.training.relations.examples import FOLDS, Corpus, Example, given_mentions, row_examples

KEYWORD = re.compile(r"afferent|efferent|project|pathway|input", re.IGNORECASE)


def connectivity_baselines(name: str, rows: Sequence[Row], judged: Sequence[Row]) -> Iterator[Result]:
    """Scores `judged`, which are some or all of `rows`. The learnt baseline is cross-validated over `rows`."""
    corpus = Corpus(name, "", ("connectivity",), 1)
    own = [(row, e) for row in rows for e in row_examples(corpus, row) if e.view.family == "brain_region-brain_region"]
    pairs = [(row["id"], example.view, pair) for row, example in own for pair in example.view.pairs]
    systems = {
        "co-occurrence": [True] * len(pairs),
        "keyword rule": [len(view.mentions) <= 5 and any(map(KEYWORD.match, view.words)) for _, view, _ in pairs],
        "shallow linguistic": _shallow_linguistic([example for _, example in own]),
    }
    documents: dict[str, Document] = {row["id"]: given_mentions(row) for row in judged}
    for system, verdicts in systems.items():
        if verdicts is None:
            continue
        for document in documents.values():
            document.relations = []
        for (row_id, view, (i, j)), connected in zip(pairs, verdicts, strict=True):
            if connected and row_id in documents:
                relation = Relation(type="connectivity", head=view.mentions[i].id, tail=view.mentions[j].id)
                documents[row_id].relations.append(relation)
        score = score_pairs(judged, [documents[row["id"]] for row in judged], {"connectivity"})
        yield Result(name, "connectivity pairs", system, score)


def _shallow_linguistic(examples: Sequence[Example]) -> list[bool] | None:
    """An SVM on word n-grams before, between and after a pair, and on the words next to each mention.

    None if there are too few articles to learn from.
    """
    truth = np.array([answers[0] for example in examples for answers in example.answers])
    folds = np.array([example.fold for example in examples for _ in example.answers])
    if any(len(set(truth[folds != fold])) < 2 for fold in range(FOLDS)):
        return None
    contexts = zip(*(parts for example in examples for parts in _contexts(example.view)), strict=True)
    hasher = FeatureHasher(1 << 18, alternate_sign=False)
    matrix = sparse.hstack([normalize(hasher.transform(context)) for context in contexts], format="csr")
    verdicts = np.zeros(len(truth), bool)
    for fold in set(folds):
        rest = folds != fold
        svm = LinearSVC(C=0.3, class_weight="balanced", random_state=0).fit(matrix[rest], truth[rest])
        verdicts[~rest] = svm.predict(matrix[~rest])
    return verdicts.tolist()


def _contexts(view: View) -> list[list[dict[str, int]]]:
    words = ["@" if kind else word.lower() for word, kind in zip(view.words, view.types, strict=True)]

    def grams(part: list[str]) -> dict[str, int]:
        return {" ".join(part[start : start + size]): 1 for size in (1, 2, 3) for start in range(len(part))}

    def beside(index: int) -> dict[str, int]:
        start, end = view.places[index]
        return {f"{at - start} {words[at]}": 1 for at in range(max(0, start - 2), min(len(words), end + 2))}

    contexts = []
    for i, j in view.pairs:
        (start, first_end), (second_start, end) = view.places[i], view.places[j]
        before, between, after = words[:start], words[first_end:second_start], words[end:]
        contexts.append(
            [grams([*before, "1", *between]), grams(between), grams([*between, "2", *after]), beside(i), beside(j)]
        )
    return contexts
