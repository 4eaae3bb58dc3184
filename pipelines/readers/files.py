"""Opens files and folders, unpacks gzip, and hands the content to its format's reader."""

import codecs
import io
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from isal import igzip
from isal.igzip_lib import IsalError

from pipelines.errors import InputError
from pipelines.paper import Record
from pipelines.readers import limits
from pipelines.readers.decisions import label_of_file, labelled

_GZIP = b"\x1f\x8b"
_UNPACKING_STEP = 1 << 15  # what a cut can cost, besides the record that it hits
_CHECKSUMS = (".md5", ".sha256")


def list_files(paths: Iterable[Path]) -> list[Path]:
    """The files, with each folder replaced by all that it holds, in name order, as PubMed's updates must be."""
    files = []
    for path in map(Path, paths):
        if path.is_dir():
            files += sorted(file for file in path.rglob("*") if file.is_file() and _is_listed(file.relative_to(path)))
        elif path.exists():
            files.append(path)
        else:
            raise InputError(f"{path}: there is no such file or folder")
    return [file for file in dict.fromkeys(files) if file.suffix not in _CHECKSUMS]


def _is_listed(file: Path) -> bool:
    is_hidden = any(part.startswith((".", "~$", "__MACOSX")) for part in file.parts)
    return not is_hidden and file.name not in ("Thumbs.db", "desktop.ini")


def read_records(path: Path) -> Iterator[Record]:
    """Every record of a file. If the file is cut off, InputError follows the records that were whole."""
    from pipelines.readers.formats import read_stream

    with open_file(path) as stream:
        yield from labelled(read_stream(stream), label_of_file(path.name))


@contextmanager
def open_file(path: Path) -> Iterator[io.BufferedReader]:
    """The content, unpacked and without a byte-order mark. Errors raised meanwhile gain the file's name."""
    try:
        with io.BufferedReader(io.FileIO(path), limits.CHUNK_BYTES) as file:
            stream: Any = file
            if file.peek().startswith(_GZIP):
                stream = io.BufferedReader(_Unpacked(file), limits.CHUNK_BYTES)
            if stream.peek().startswith(codecs.BOM_UTF8):
                stream.read(len(codecs.BOM_UTF8))
            yield stream
            stream.read(1)  # damage may lie after the last record
    except InputError as error:
        raise type(error)(f"{path}: {error}") from error
    except OSError as error:
        raise InputError(f"{path}: it cannot be read: {error.strerror or error}") from error


class _Unpacked(io.RawIOBase):
    """A gzip stream within the limits."""

    def __init__(self, packed: BinaryIO) -> None:
        self._gzip = igzip.IGzipFile(fileobj=packed)
        self._packed = packed
        self._size = 0
        self._is_damaged = False

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if self._is_damaged:
            raise InputError("the gzip file is cut off or damaged; get it again")
        try:
            count = self._gzip.readinto1(memoryview(buffer)[:_UNPACKING_STEP])
        except (EOFError, igzip.BadGzipFile, IsalError):  # type: ignore[misc]
            self._is_damaged = True
            return 0  # hands over what is buffered; the next read fails
        self._size += count
        if self._packed.seekable():
            limits.check_unpacked_size(self._size, self._packed.tell())
        return count
