"""The most that a file may hold. Each limit lies well above real use; docs/files.md lists them."""

from typing import BinaryIO

from pipelines.errors import LimitError

MB = 1 << 20
RECORD_BYTES = 64 * MB
WHOLE_FILE_BYTES = 512 * MB  # formats that are read in one piece
UNPACKED_BYTES = 8192 * MB
UNPACKED_RATIO = 500  # literature packs 3 to 15 times
XML_DEPTH = 256  # libxml2's own bound
PDF_PAGES = 5000
CHUNK_BYTES = MB


def check_record_size(size: int) -> None:
    if size > RECORD_BYTES:
        raise LimitError(f"a record is larger than the limit of {RECORD_BYTES // MB} MB")


def check_unpacked_size(unpacked: int, packed: int) -> None:
    if unpacked > UNPACKED_BYTES:
        raise LimitError(f"it unpacks to more than the limit of {UNPACKED_BYTES // MB} MB; split it")
    if unpacked > max(RECORD_BYTES, packed * UNPACKED_RATIO):
        raise LimitError(f"it unpacks to more than the limit of {UNPACKED_RATIO} times its size")


def check_whole_size(size: int) -> None:
    if size > WHOLE_FILE_BYTES:
        raise LimitError(f"it is larger than this format's limit of {WHOLE_FILE_BYTES // MB} MB; split it")


def read_whole(stream: BinaryIO) -> bytes:
    content = stream.read(WHOLE_FILE_BYTES + 1)
    check_whole_size(len(content))
    return content
