"""Creates, changes and starts watches for those who do not edit litwatch.toml."""

from datetime import date
from typing import Any

from msgspec import Struct

from monitor.learning.schedule import train_apart
from monitor.settings import Watch
from monitor.settings.file import edit_watch
from monitor.settings.mistakes import find_mistake
from monitor.update import UpdateReport, update
from monitor.workspace import Workspace
from pipelines.errors import InputError, LitwatchError, SettingsError

# It names files and addresses for the server to read, which a visitor of the pages must not choose.
FILE_ONLY = "cited_by"


class Backlog(Struct):
    update: UpdateReport
    training: list[str]

    def lines(self) -> list[str]:
        return [*self.update.lines(), *self.training]


def create_watch(workspace: Workspace, name: str, values: dict[str, Any]) -> Watch:
    if name in workspace.settings.watches:
        raise InputError(f"There is already a watch named {name!r}. Choose another name.")
    return _save(workspace, name, values)


def change_watch(workspace: Workspace, name: str, values: dict[str, Any]) -> Watch:
    """Sets the given keys. None restores a key's default."""
    workspace.watch(name)
    return _save(workspace, name, values)


def remove_watch(workspace: Workspace, name: str) -> Watch:
    """Its papers, decisions and models stay, and a new watch of the same name has them again."""
    watch = workspace.watch(name)
    edit_watch(workspace.settings_file, name, None)
    return watch


def fetch_backlog(workspace: Workspace, name: str, since: date, *, train: bool) -> Backlog:
    """Training needs the fetched papers, and the first digest needs the model. If it fails, the rest goes on."""
    outcome = []

    def teach() -> None:
        try:
            outcome.append(f"Model version {train_apart(workspace, name).number} ranks the backlog.")
        except LitwatchError as error:
            outcome.append(f"No model was trained. {error}")

    report = update(workspace, since=since, only=name, before_analysis=teach if train else None)
    return Backlog(report, outcome)


def _save(workspace: Workspace, name: str, values: dict[str, Any]) -> Watch:
    if FILE_ONLY in values:
        raise InputError(f"`{FILE_ONLY}` can only be set in litwatch.toml.")
    for key, value in values.items():
        known = key in Watch.__struct_fields__
        # Rules that tie keys together are checked below, on the whole watch.
        alone = {key: value} | ({"organisms": ["any"]} if key == "min_organism_share" else {})
        if not (known and value is None) and (mistake := find_mistake(alone, Watch)):
            raise InputError(mistake)
    for organism in values.get("organisms") or []:
        if not workspace.lexicon.taxon(organism):
            raise InputError(f"{organism!r} is not a known organism. Use its scientific name or NCBI Taxonomy number.")
    try:
        edit_watch(workspace.settings_file, name, values)
    except SettingsError as error:
        raise InputError(str(error)) from error
    return workspace.watch(name)
