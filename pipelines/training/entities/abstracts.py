"""The unlabelled text that vectors, weak labels and gene priors are learnt from."""

from collections.abc import Iterator
from pathlib import Path

from pipelines.paper import Paper
from pipelines.readers import read_records
from pipelines.training.corpora import Row, is_development, read_corpus

_FOR_EVALUATION_ONLY = ("genia2011", "grec", "hoc", "psimi_passages")
_SHORTEST = 200


def unlabelled_texts(data: Path) -> list[str]:
    """One text an article, without the development articles."""
    by_article: dict[str, str] = {}
    for row in _rows(data):
        text = row.get("text") or "\n".join([row.get("title", ""), row.get("abstract", ""), *row.get("paragraphs", [])])
        if len(text) >= _SHORTEST and not is_development(row):
            by_article.setdefault(row.get("pmid") or text, text.strip())
    return list(by_article.values())


def _rows(data: Path) -> Iterator[Row]:
    for path in sorted([*data.glob("pubmed/bulk/*/*/*.xml.gz"), *data.glob("pubmed/jats/*/*.xml.gz")]):
        for paper in read_records(path):
            if isinstance(paper, Paper):
                yield {"id": paper.id, "pmid": paper.pmid, "text": paper.text}
    for path in sorted([*data.glob("*/*.jsonl.gz"), *data.glob("pubmed/europepmc/*.jsonl.gz")]):
        if not path.name.startswith(_FOR_EVALUATION_ONLY):
            yield from read_corpus(path)
