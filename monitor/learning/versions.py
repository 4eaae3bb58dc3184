"""A watch's model versions: listing them, switching between them, and rolling back."""

from pathlib import Path

import msgspec

from monitor.learning.audit import remember_sample
from monitor.workspace import Workspace
from pipelines.errors import NotFoundError
from pipelines.triage.report import Policy, Report

VERSION_FILE = "version.json"


class ModelVersion(msgspec.Struct):
    number: int
    created: str
    report: Report
    last_decision: int  # the id of the newest decision that it learnt from
    stream: int  # how many papers of the watch's stream it saw
    replaced: int | None  # the version that was in use when it was trained
    note: str  # how it compared with that one
    adopted: bool = True
    in_use: bool = False


def version_folder(workspace: Workspace, watch: str, number: int) -> Path:
    return workspace.models_folder(watch) / str(number)


def list_versions(workspace: Workspace, watch: str) -> list[ModelVersion]:
    """Newest first."""
    workspace.watch(watch)
    in_use = workspace.ledger.verdicts.model_in_use(watch)
    files = workspace.models_folder(watch).glob(f"[0-9]*/{VERSION_FILE}")
    versions = [msgspec.json.decode(file.read_bytes(), type=ModelVersion) for file in files]
    for version in versions:
        version.in_use = version.number == in_use
    return sorted(versions, key=lambda version: -version.number)


def use_version(workspace: Workspace, watch: str, number: int) -> ModelVersion:
    """The next analysis re-ranks the watch's papers with it. Decisions stay, and no old paper is mailed."""
    versions = {version.number: version for version in list_versions(workspace, watch)}
    if number not in versions:
        known = f"It has: {', '.join(map(str, sorted(versions)))}." if versions else "It has not been trained yet."
        raise NotFoundError(f"Watch {watch!r} has no model version {number}. {known}")
    with workspace.ledger.db.transaction():
        remember_sample(workspace, watch)
        workspace.ledger.state.set(f"learnt/{watch}", versions[number].last_decision)
        workspace.ledger.verdicts.use_model(watch, number)
    return msgspec.structs.replace(versions[number], in_use=True)


def roll_back(workspace: Workspace, watch: str) -> ModelVersion:
    """Goes back to the version that the one in use replaced."""
    current = next((version for version in list_versions(workspace, watch) if version.in_use), None)
    if current is None or current.replaced is None:
        raise NotFoundError(f"Watch {watch!r} has no earlier model version to go back to.")
    return use_version(workspace, watch, current.replaced)


def policy_of(workspace: Workspace, watch: str) -> Policy:
    """What the watch's settings ask of a model."""
    return msgspec.convert(workspace.watch(watch), Policy, from_attributes=True)
