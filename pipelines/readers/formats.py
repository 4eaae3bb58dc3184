"""Tells a format by its content."""

import io
from collections.abc import Iterator

from pipelines.paper import Record
from pipelines.readers.jsonl import read_json_lines
from pipelines.readers.pubmed import read_pubmed


def read_stream(stream: io.BufferedReader) -> Iterator[Record]:
    if stream.peek().lstrip().startswith(b"<"):
        return read_pubmed(stream)
    return read_json_lines(stream)
