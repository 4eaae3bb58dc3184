"""Does choosing paragraphs beat reading the whole text? Cross-validated average precision on open full texts.

python benchmarks/triage_full_text.py DATA_FOLDER

The labels are mechanical: a paper is relevant if its list of references, which triage never reads, cites the usual
software or protocol for a method.
"""

import gzip
import re
import sys
import time
from pathlib import Path

import numpy as np

from pipelines.paper import Paper
from pipelines.readers import read_records
from pipelines.triage.report import Policy
from pipelines.triage.training import Examples, train

TASKS = {
    "built a phylogeny": (
        r"evolutionary genetics analysis|raxml|phyml|mrbayes|neighbor.joining method|fasttree",
        ("phylogenetic", "phylogeny", "bootstrap"),
    ),
    "ran quantitative PCR": (
        r"relative gene expression data|relative quantification in real.time|comparative c.?\(?t\)? method|miqe",
        ("qPCR", "real-time", "RT-PCR", "qRT-PCR"),
    ),
    "aligned sequencing reads": (
        r"bowtie|tophat|burrows.wheeler|hisat|samtools|ultrafast universal rna",
        ("reads", "Illumina"),
    ),
    "transformed plants": (
        r"floral dip|transformation of (rice|wheat|arabidopsis)|mediated transformation",
        ("Agrobacterium", "transformation", "transgenic"),
    ),
}


def read_articles(folder: Path) -> list[tuple[Paper, str]]:
    """Each full text, with its references."""
    articles = []
    for path in sorted(folder.glob("*/*")):
        xml = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        references = re.sub(r"<[^>]+>", "", xml.decode().partition("<ref-list")[2].partition("</ref-list>")[0])
        articles += [(each, references.lower()) for each in read_records(path) if isinstance(each, Paper) and each.body]
    return articles


def precision(papers: list[Paper], relevant: list[bool], keywords: tuple[str, ...] = ()) -> float:
    sides = ([paper for paper, label in zip(papers, relevant, strict=True) if label == side] for side in (True, False))
    return 100 * train(Examples(*sides), Policy(keywords))[1].average_precision


if __name__ == "__main__":
    full, cited = map(list, zip(*read_articles(Path(sys.argv[1]) / "pubmed" / "jats"), strict=True))
    abstracts = [Paper(paper.id, paper.title, paper.abstract) for paper in full]
    whole = [Paper(paper.id, paper.title, paper.text) for paper in full]
    print(f"| of {len(full)} papers | relevant | abstract | whole text | learnt paragraphs | keyword paragraphs |")
    print("| --- " * 6 + "|")
    rows = []
    for name, (pattern, words) in TASKS.items():
        labels = [bool(re.search(pattern, references)) for references in cited]
        rows.append([*(precision(each, labels) for each in (abstracts, whole, full)), precision(full, labels, words)])
        print(f"| {name} | {sum(labels)} | " + " | ".join(f"{value:.1f}" for value in rows[-1]) + " |")
    print("| mean | | " + " | ".join(f"{value:.1f}" for value in np.mean(rows, axis=0)) + " |")

    for kind, chosen in (("with", words), ("without", ())):
        model, _ = train(Examples(full[::2], full[1::2]), Policy(chosen))
        start = time.process_time()
        model.judge(full)
        print(f"{len(full) / (time.process_time() - start):.0f} full texts a second {kind} keywords, once read")
