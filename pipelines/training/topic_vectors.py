"""Learns the word vectors that triage and topics share: python -m pipelines.training.topic_vectors DATA_FOLDER"""

import sys
from collections import Counter
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array
from sklearn.utils.extmath import randomized_svd

from pipelines.paper import Paper
from pipelines.readers import read_records
from pipelines.topics.names import SHIPPED_VECTORS
from pipelines.training.corpora import is_development
from pipelines.triage.storage import write_model
from pipelines.triage.terms import Terms, Vocabulary, key_of, split_words
from pipelines.triage.vectors import WordVectors, unit_rows

# The two-class triage sets are left out, so that their figures hold for subjects that the vectors have not seen.
SOURCES = [
    "pubmed/bulk/2020/baseline/pubmed20n0014.xml.gz",
    "pubmed/bulk/2021/updatefiles/pubmed21n1298.xml.gz",
    "pubmed/europepmc/plants-mesh.train.jsonl.gz",
    "triage/arabidopsis_unlabelled.train.jsonl.gz",
    "triage/litcovid.train.jsonl.gz",
    "neuro/whitetext_ner.train.jsonl.gz",
    "relations/drugprot.train.jsonl.gz",
    *(f"entities/{name}.train.jsonl.gz" for name in ("bc5cdr", "ncbi_disease", "s800", "ab3p", "nlmgene", "gnormplus")),
]
WORDS = 22_000
WINDOW = 8
NEIGHBOUR_DIMENSIONS, PAPER_DIMENSIONS = 112, 80


def read_abstracts(path: Path) -> list[Paper]:
    """Those of a file's papers that may be trained on."""
    papers = (record for record in read_records(path) if isinstance(record, Paper) and len(record.text) > 300)
    return [paper for paper in papers if not is_development({"pmid": paper.pmid, "id": paper.id})]


def neighbour_associations(words: Terms, vocabulary: Vocabulary) -> csr_array:
    """Positive pointwise mutual information of words that stand near each other, with common words thinned out."""
    size, columns = len(vocabulary.keys), vocabulary.columns(words.keys)
    share = np.bincount(columns[columns >= 0]) / len(columns)
    kept = (columns >= 0) & (np.random.default_rng(0).random(len(columns)) < np.sqrt(1e-4 / share[columns]))
    columns, rows = columns[kept], words.rows[kept]
    together = csr_array((size, size), dtype=np.float32)
    for gap in range(1, WINDOW + 1):
        inside = rows[gap:] == rows[:-gap]
        weights = np.full(inside.sum(), 1 - (gap - 1) / WINDOW, np.float32)
        together += csr_array((weights, (columns[gap:][inside], columns[:-gap][inside])), (size, size))
    pairs = (together + together.T).tocoo()
    totals = pairs.sum(axis=1)
    contexts = totals**0.75 / (totals**0.75).sum()
    pairs.data = np.maximum(0, np.log(pairs.data / totals[pairs.row] / contexts[pairs.col])).astype(np.float32)
    pairs.eliminate_zeros()
    return pairs.tocsr()


def learn_vectors(texts: list[str]) -> WordVectors:
    words = Terms.of(texts)
    counts = words.counted()
    vocabulary = Vocabulary.fit(counts, 5, WORDS)
    parts = []
    for matrix, dimensions in (
        (neighbour_associations(words, vocabulary), NEIGHBOUR_DIMENSIONS),
        (vocabulary.matrix(counts).T.tocsr(), PAPER_DIMENSIONS),
    ):
        vectors, strengths, _ = randomized_svd(matrix, dimensions, n_iter=4, random_state=0)
        parts.append(unit_rows(vectors * np.sqrt(strengths)))
    spellings = Counter(word for text in texts for word in split_words(text))
    commonest = {key_of(word): word.decode() for word, _ in reversed(spellings.most_common())}
    codes = np.round(np.hstack(parts) * 20).astype(np.int8)
    return WordVectors(vocabulary, [commonest[key] for key in vocabulary.keys.tolist()], codes)


if __name__ == "__main__":
    abstracts = dict.fromkeys(paper.text for name in SOURCES for paper in read_abstracts(Path(sys.argv[1]) / name))
    write_model(SHIPPED_VECTORS, learn_vectors(list(abstracts)), level=19)
    print(f"Wrote {SHIPPED_VECTORS} from {len(abstracts):,} abstracts")
