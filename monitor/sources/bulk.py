"""NLM's baseline and daily update files, and downloads in general."""

import gzip
import hashlib
import re
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import httpx

from monitor.progress import progress_bar
from monitor.sources.service import ESSENTIAL, EXTRA, BadReplyError, Patience, Service, body_of, require_success

Folder = Literal["baseline", "updatefiles"]


@dataclass(frozen=True, order=True)
class BulkFile:
    year: int  # numbering starts again with each year's baseline
    number: int
    folder: Folder

    @property
    def name(self) -> str:
        return f"pubmed{self.year:02}n{self.number:04}.xml.gz"


class BulkFiles:
    def __init__(self, service: Service) -> None:
        self._service = service

    def listing(self, folder: Folder) -> list[BulkFile]:
        """The folder's files, in the order in which they must be loaded."""

        def read(response: httpx.Response) -> list[BulkFile]:
            require_success(response)
            page = body_of(response).decode(errors="replace")
            names = set(re.findall(r'href="(?:[^"]*/)?pubmed(\d\d)n(\d{4})\.xml\.gz"', page))
            if "</html>" not in page.lower() or not (names or folder in page):
                raise BadReplyError("it was cut off, or is not a list of files")
            return sorted(BulkFile(int(year), int(number), folder) for year, number in names)

        return self._service.ask(f"{folder}/", read, ESSENTIAL)

    def download(self, file: BulkFile, folder: Path) -> Path:
        address = f"{file.folder}/{file.name}"
        checksum = self._service.ask(f"{address}.md5", _read_checksum, ESSENTIAL)
        save(self._service, address, folder / file.name, ESSENTIAL, checksum)
        return folder / file.name

    def deleted_pmids(self) -> list[str]:
        return self._service.ask("deleted.pmids.gz", _read_pmids, EXTRA)


def save(service: Service, address: str, path: Path, patience: Patience, md5: str = "") -> None:
    """The file appears at `path` whole or not at all."""
    partial = path.with_name(f"{path.name}.part")

    def write(response: httpx.Response) -> None:
        require_success(response)
        digest = hashlib.md5(usedforsecurity=False)
        size = int(response.headers.get("Content-Length", 0)) or None
        with progress_bar(path.name, size, "bytes") as bar, partial.open("wb") as stream:
            for chunk in response.iter_bytes():
                digest.update(chunk)
                bar.update(stream.write(chunk))
        if md5 and digest.hexdigest() != md5:
            raise BadReplyError(f"{path.name} does not match its checksum")

    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        service.ask(address, write, patience)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def _read_checksum(response: httpx.Response) -> str:
    require_success(response)
    if checksum := re.search(rb"\b[0-9a-f]{32}\b", body_of(response).lower()):
        return checksum[0].decode()
    raise BadReplyError("it is not a checksum")


def _read_pmids(response: httpx.Response) -> list[str]:
    require_success(response)
    try:
        return gzip.decompress(body_of(response)).decode().split()
    except (gzip.BadGzipFile, EOFError, zlib.error, UnicodeDecodeError) as error:
        raise BadReplyError("it was cut off, or is not a list of PMIDs") from error
