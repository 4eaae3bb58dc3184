"""Real records, where they are at hand."""

import csv
import gzip
import json
import re
import unicodedata
from collections import Counter
from itertools import islice

import pytest
from lxml import etree

from pipelines.paper import Paper
from pipelines.readers import read_records


def letters(text):
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFD", text))


def words(text):
    return Counter(re.findall(r"\w+", text.lower()))


def test_jats_loses_no_body_paragraph(data):
    folder = data / "pubmed/jats"
    rows = list(csv.DictReader((folder / "index.tsv").read_text().splitlines(), delimiter="\t"))
    assert len(rows) == 262
    for row in rows:
        [paper] = read_records(folder / row["file"])
        assert (paper.pmid or "", paper.pmcid or "", paper.doi or "") == (row["pmid"], row["pmcid"], row["doi"].lower())
        tree = etree.fromstring(gzip.decompress((folder / row["file"]).read_bytes()))
        etree.strip_elements(tree, "object-id", "tex-math", "label", "alt-text", "{*}annotation", with_tail=False)
        body = letters("".join(passage.text for passage in paper.body))
        position = 0
        for paragraph in tree.xpath("(/article | /*/article)/body//p[not(ancestor::ref-list)]"):
            for piece in map(letters, paragraph.itertext()):
                position = max(body.find(piece, position), 0)
                assert position or piece in body, row["file"]


def test_pdfs_yield_their_twins_words(data):
    files = sorted((data / "pubmed/pdf").iterdir())
    assert len(files) == 7
    for file in files:
        [paper] = read_records(file)
        [twin] = read_records(data / "pubmed/jats/europepmc" / file.name.replace(".pdf", ".xml"))
        wanted = words(" ".join(passage.text for passage in twin.body))
        assert (words(paper.text) & wanted).total() >= 0.98 * wanted.total()
        assert (paper.title, paper.doi) == (twin.title, twin.doi)


@pytest.mark.parametrize(
    ("name", "papers", "deletions"),
    [
        ("bulk/2016/updatefiles/medline16n0902.xml.gz", 604, 1),
        ("bulk/2026/updatefiles/pubmed26n1335.xml.gz", 30, 6),
        ("efetch/mixed.xml.gz", 869, 0),
        ("eutils/efetch-pubmed-book.xml", 1, 0),
        ("europepmc/search-core.json.gz", 25, 0),
        ("europepmc/search-lite.xml", 25, 0),
        ("exports/pubmed.nbib.gz", 50, 0),
        ("exports/medline-old-style.txt", 4, 0),
        ("exports/pubmed.csv", 10, 0),
        ("exports/pmids-arabidopsis.txt", 7648, 0),
    ],
)
def test_every_record_is_accounted_for(data, name, papers, deletions):
    kinds = Counter(type(record).__name__ for record in read_records(data / "pubmed" / name))
    assert kinds == Counter(Paper=papers, Deletion=deletions)


def test_reference_managers_agree(data):
    """Six programs saved the same ten papers."""
    names = ("embase.ris", "endnote.ris", "mendeley.ris", "rayyan.ris", "zotero.ris", "zotero.csv")
    first, *others = (
        {(paper.doi, paper.title, paper.abstract, paper.published[:4]) for paper in read_records(path)}
        for path in (data / "pubmed/exports" / name for name in names)
    )
    assert len(first) == 10
    assert all(other == first for other in others)


def test_corpora_keep_their_ids_and_texts(data):
    for file in data.rglob("*.jsonl.gz"):
        with gzip.open(file) as lines:
            for line, paper in islice(zip(map(json.loads, lines), read_records(file), strict=True), 50):
                assert isinstance(paper, Paper)
                assert (paper.id, paper.text) == (line["id"], line.get("text", paper.text))
