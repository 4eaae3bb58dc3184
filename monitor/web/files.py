"""Files that come in with a request, and files that go out."""

import re
import shutil
from collections.abc import Callable, Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from fastapi import Response, UploadFile
from fastapi.responses import FileResponse
from starlette.background import BackgroundTask

from monitor.workspace import Workspace
from pipelines.errors import LitwatchError


def _scratch(workspace: Workspace) -> TemporaryDirectory[str]:
    workspace.scratch_folder.mkdir(exist_ok=True)
    return TemporaryDirectory(dir=workspace.scratch_folder, prefix="web-")


def with_uploads(
    workspace: Workspace, uploads: list[UploadFile], work: Callable[[list[Path]], Any]
) -> Callable[[], Any]:
    """Saves the files now, and returns a function that works on them and then removes them."""
    folder, paths = _scratch(workspace), []
    for number, upload in enumerate(uploads):
        # The name stays: it can hold the label, as in Positive_1.json, and messages quote it.
        name = "".join(filter(str.isprintable, Path(upload.filename or "").name)).lstrip(".")[-60:] or "upload"
        path = Path(folder.name, str(number), name)
        path.parent.mkdir()
        with path.open("wb") as file:
            shutil.copyfileobj(upload.file, file)
        paths.append(path)

    def run() -> Any:
        with folder:
            try:
                return work(paths)
            except LitwatchError as error:  # the user knows the file by its name, not by our copy's path
                raise type(error)(re.sub(rf"{re.escape(folder.name)}\W\d+\W", "", str(error))) from error

    return run


def download(workspace: Workspace, chunks: Iterable[bytes], name: str, media_type: str) -> Response:
    """Written whole before it is sent, so that a failure gives an error and never a file that is cut short."""
    folder = _scratch(workspace)
    path = Path(folder.name, "download")
    with path.open("wb") as file:
        file.writelines(chunks)
    return FileResponse(path, media_type=media_type, filename=name, background=BackgroundTask(folder.cleanup))
