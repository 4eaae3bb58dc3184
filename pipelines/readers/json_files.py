"""Tells the kinds of JSON apart: the annotation format, BioC, Europe PMC's replies and NeuroMorpho.Org's lists."""

from collections.abc import Iterator
from itertools import chain
from typing import Any, BinaryIO

import msgspec
from msgspec import Raw, Struct

from pipelines.errors import InputError, LimitError
from pipelines.paper import Paper, Passage, Record, Unreadable
from pipelines.readers import annotated, bioc, europepmc, fields, limits
from pipelines.readers.markup import tidy

_TOO_DEEP = "the JSON is nested past the parser's limit of several hundred levels"


class _Results(Struct):
    result: list[dict[str, Any]] = []


class _Object(annotated.Entry):
    """A paper in the annotation format, unless it has the key of another kind."""

    documents: list[Raw] | None = None
    passages: Raw = Raw()
    pubtator: list[Raw] | None = msgspec.field(default=None, name="PubTator3")
    results: _Results | None = msgspec.field(default=None, name="resultList")


_decode = msgspec.json.Decoder(_Object | list[str] | int | str, strict=False).decode


def read_json(stream: BinaryIO) -> Iterator[Record]:
    lines = _lines(stream)
    top = [line for _, line in zip(range(2), lines, strict=False)]
    first, last = top[0][1].strip(), top[-1][1]
    if first.startswith(b"[") or not (first.endswith(b"}") or last.startswith(b"{")):
        yield from _read_whole(b"".join(line for _, line in top) + limits.read_whole(stream))
        return
    for number, line in chain(top, lines):
        try:
            yield from _records(line.removeprefix(b"\xef\xbb\xbf"), f"line {number}")
        except InputError as error:
            if not line.endswith(b"\n") and "truncated" in str(error):
                raise InputError(f"it is cut off in line {number}") from error
            yield Unreadable(f"line {number}", str(error))


def _lines(stream: BinaryIO) -> Iterator[tuple[int, bytes]]:
    for number, line in enumerate(iter(lambda: stream.readline(limits.RECORD_BYTES + 1), b""), 1):
        limits.check_record_size(len(line))
        if not line.isspace():
            yield number, line


def _read_whole(content: bytes) -> Iterator[Record]:
    if not content.lstrip().startswith(b"["):
        return _records(content, "the file")
    try:
        return _each(msgspec.json.decode(content, type=list[Raw]))
    except msgspec.DecodeError as error:
        raise InputError(f"the JSON is cut off or malformed: {error}") from error
    except RecursionError:
        raise LimitError(_TOO_DEEP) from None


def _each(items: list[Raw]) -> Iterator[Record]:
    for number, item in enumerate(items, 1):
        try:
            yield from _records(item, f"record {number}")
        except InputError as error:
            yield Unreadable(f"record {number}", str(error))


def _records(content: bytes | Raw, place: str) -> Iterator[Record]:
    try:
        value = _decode(content)
        if isinstance(value, list):
            body = [Passage(tidy(paragraph)) for paragraph in value if paragraph.strip()]
            yield fields.identified(Paper("", body=body), place)
        elif not isinstance(value, _Object):
            pmid = fields.clean_pmid(str(value))
            yield Paper(pmid, pmid=pmid) if pmid else Unreadable(place, fields.not_a_pmid(str(value)))
        elif value.documents is not None or value.pubtator is not None:
            yield from _each(value.documents or value.pubtator or [])
        elif value.results is not None:
            yield from map(europepmc.to_record, value.results.result)
        elif value.passages and not (value.text or value.abstract):
            yield bioc.to_record(msgspec.json.decode(content, type=bioc.BiocDocument, strict=False), place)
        else:
            yield annotated.to_record(value, place)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise InputError(f"not a record in a known kind of JSON: {error}") from error
    except RecursionError:
        raise LimitError(_TOO_DEEP) from None
