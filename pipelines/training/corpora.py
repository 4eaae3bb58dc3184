"""Reads the labelled corpora, with one development split for all of them."""

import gzip
import json
import zlib
from pathlib import Path
from typing import Any

Row = dict[str, Any]


def read_corpus(path: Path) -> list[Row]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def is_development(row: Row) -> bool:
    """One article in ten is never trained on, in whichever corpus it occurs."""
    article = row.get("pmid") or row.get("pmcid") or row["id"]
    return zlib.crc32(str(article).encode()) % 10 == 0
