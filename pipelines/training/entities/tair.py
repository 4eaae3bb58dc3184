"""How many of the loci that TAIR cites an abstract for are found in it: python -m pipelines.training.entities.tair DATA

Judged are the development abstracts, and the loci that have one of their symbols in the abstract as a word.
"""

import argparse
import gzip
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from pipelines.document import Document
from pipelines.entities.evaluation import Evaluator
from pipelines.entities.tagger import EntityTagger
from pipelines.evaluation import accuracy
from pipelines.lexicons.loading import load_file
from pipelines.lexicons.providers import AGI_LOCUS, cells
from pipelines.training.entities.labels import corpus_rows


def _grouped(path: Path, key: int, value: int) -> dict[str, set[str]]:
    groups = defaultdict(set)
    with gzip.open(path, "rt", encoding="utf-8", errors="replace") as lines:
        for row in map(cells, lines):
            if AGI_LOCUS.fullmatch(row[0]) and row[value]:
                groups[row[key].upper()].add(row[value])
    return groups


def outcomes(data: Path) -> Iterator[tuple[bool, str, Document]]:
    """For each locus that is judged: whether it was found, its symbol, and the annotated abstract."""
    aliases = data / "lexicons" / "official" / "gene_aliases_20180330.txt.gz"
    symbols, cited = _grouped(aliases, 0, 1), _grouped(aliases.with_name("Locus_Published_20180330.txt.gz"), 2, 0)
    rows = corpus_rows(data, "triage/arabidopsis_topics.*", development=True)
    documents = [Document(row["pmid"], row["abstract"]) for row in rows]
    with TemporaryDirectory() as folder:
        load_file(aliases, Path(folder), name="tair", source=aliases.name)
        Evaluator(EntityTagger(Path(folder))).tag(documents)
    for document in documents:
        found = {identifier for entity in document.entities for identifier in entity.ids}
        for locus in map(str.upper, cited[document.id]):
            if named := [
                s for s in sorted(symbols[locus]) if re.search(rf"(?<!\w){re.escape(s)}(?!\w)", document.text)
            ]:
                yield f"AGI:{locus}" in found, named[0], document


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    score = accuracy(found for found, _, _ in outcomes(parser.parse_args().data))
    print(f"{score.score:.1f}% of {score.n} loci")
