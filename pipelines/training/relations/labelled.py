"""Reads labelled.tsv: model-made labels on sentences of ordinary abstracts.

The public corpora hold mostly sentences that state something, so a model trained on them alone finds a fact wherever
two names meet. The file has offsets only; the text is taken from the user's copy of the data.
"""

import csv
import re
import zlib
from collections.abc import Iterator
from pathlib import Path

from pipelines.errors import InputError
from pipelines.paper import Paper
from pipelines.readers import read_records
from pipelines.training.corpora import Row
from pipelines.training.relations.written import TYPES, parse_labels

SOURCES = (
    "triage/arabidopsis_unlabelled.train.jsonl.gz",
    "pubmed/bulk/2020/baseline/pubmed20n0014.xml.gz",
    "pubmed/bulk/2021/updatefiles/pubmed21n1298.xml.gz",
)


def read_labelled(data: Path) -> Iterator[Row]:
    with Path(__file__).with_suffix(".tsv").open(encoding="utf-8") as file:
        lines = list(csv.DictReader(file, delimiter="\t"))
    wanted = {line["paper"] for line in lines}
    records = (record for source in SOURCES for record in read_records(data / source))
    papers = {record.id: record for record in records if isinstance(record, Paper) and record.id in wanted}
    for line in lines:
        paper, start = papers[line["paper"]], int(line["start"])
        text = paper.text[start : int(line["end"])]
        if zlib.crc32(text.encode()) != int(line["checksum"]):
            raise InputError(f"The text of {paper.id} is not the one that was labelled.")
        entities = [
            {"id": f"T{number}", "type": TYPES[kind], "start": int(first), "end": int(last)}
            for number, (kind, first, last) in enumerate(re.findall(r"(\w)(\d+)-(\d+)", line["mentions"]), 1)
        ]
        yield {
            "id": f"{paper.id}@{start}",
            "pmid": paper.pmid,
            "family": line["family"],
            "text": text,
            "sentences": [[0, len(text)]],
            "entities": entities,
            "relations": list(parse_labels(line["labels"])),
        }
