"""A backup is one zip file of all that cannot be recomputed. It holds no index and no secret."""

import shutil
import tempfile
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path

from monitor import clock
from monitor.indexing import IDENTITY
from monitor.ledger import Ledger
from monitor.workspace import Workspace
from pipelines.errors import InputError, LimitError, SettingsError

LEDGER = "ledger.sqlite"
KEPT = ("litwatch.toml", "models", "lexicons", "topics", "mail")


def back_up(workspace: Workspace, target: Path) -> None:
    """Safe while the daemon runs. The ledger is copied first, so every model that it names is there to be copied."""
    if target.exists() and not _is_backup(target):
        raise InputError(f"{target} exists and is not a litwatch backup. Choose another name.")
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".litwatch-") as folder:
        snapshot, draft = Path(folder, LEDGER), Path(folder, "backup.zip")
        workspace.ledger.db.execute("VACUUM INTO ?", [str(snapshot)])
        with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive:
            archive.write(snapshot, LEDGER, zipfile.ZIP_STORED)  # its records are compressed already
            for file in _kept_files(workspace):
                with suppress(FileNotFoundError):  # a draft that the daemon has just renamed
                    archive.write(file, file.relative_to(workspace.home))
        draft.chmod(0o600)
        draft.replace(target)


def restore(source: Path, home: Path, *, replace: bool) -> Path | None:
    """Returns the folder that holds what the workspace had before, if it had anything."""
    if not _is_backup(source):
        raise InputError(f"{source} is not a whole litwatch backup.")
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    workspace = Workspace(home)
    with workspace.without_other_daemon(), workspace.writing(), tempfile.TemporaryDirectory(dir=home) as folder:
        if not replace and workspace.ledger_file.exists() and _holds_papers(workspace.ledger_file):
            raise SettingsError(f"{home} holds papers already. Use --replace, or set LITWATCH_HOME to a new folder.")
        _unpack(source, Path(folder))
        restored = Ledger(Path(folder, LEDGER))  # refuses a newer format before anything is touched
        restored.state.set(IDENTITY, None)
        restored.db.execute("PRAGMA journal_mode = WAL")
        restored.db.connection.close()
        names = sorted((path.name for path in Path(folder).iterdir()), key=lambda name: name == LEDGER)
        earlier = {*home.glob(f"{LEDGER}*"), *filter(Path.exists, (home / name for name in (*KEPT, *names)))}
        aside = Path(tempfile.mkdtemp(dir=home, prefix=f"before-restore-{clock.now():%Y-%m-%d}-")) if earlier else None
        for path in earlier:
            path.rename(Path(str(aside), path.name))
        for name in names:
            Path(folder, name).rename(home / name)
    return aside


def _kept_files(workspace: Workspace) -> list[Path]:
    """With the certificates and lists that the settings name, where those lie in the workspace."""
    home, settings = workspace.home, workspace.settings
    named = [settings.index.ca_file, settings.mail.ca_file, *(s for w in settings.watches.values() for s in w.cited_by)]
    tops = [home / name for name in (*KEPT, *named) if name and ".." not in Path(name).parts]
    files = {*tops, *(file for name in KEPT for file in (home / name).rglob("*"))}
    return sorted(file for file in files if file.is_relative_to(home) and file.is_file())


def _is_backup(path: Path) -> bool:
    return zipfile.is_zipfile(path) and zipfile.Path(path, LEDGER).exists()


def _holds_papers(path: Path) -> bool:
    try:
        ledger = Ledger(path)
    except SettingsError:  # damaged, or of a newer format
        return True
    try:
        return bool(ledger.papers.counts())
    finally:
        ledger.db.connection.close()


def _unpack(source: Path, folder: Path) -> None:
    try:
        with zipfile.ZipFile(source) as archive:
            if (size := sum(member.file_size for member in archive.infolist())) > shutil.disk_usage(folder).free:
                raise LimitError(f"{source} unpacks to {size / 1e9:.1f} GB, which is more than the disk has free.")
            archive.extractall(folder)
    except (zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"{source} is damaged: {error}") from error
