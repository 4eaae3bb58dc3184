"""A watch's triage model: its labels, training, versions and plots."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal

from fastapi import Form, Request, Response, UploadFile
from markupsafe import Markup
from msgspec import Struct

from monitor.jobs import Job
from monitor.learning import versions
from monitor.learning.audit import measured_misses
from monitor.learning.schedule import train_apart
from monitor.learning.versions import ModelVersion
from monitor.processing import process
from monitor.watches import change_watch
from monitor.web.files import with_uploads
from monitor.web.parameters import Body, Share
from monitor.web.rendering import render
from monitor.web.routing import Api, Pages, TheJobs, TheWorkspace
from monitor.workspace import Workspace

pages, api = Pages(), Api("Models")


class Threshold(Body):
    discard_below: Share


class Ranked(Struct):
    """The result of a job that changed the model in use."""

    version: ModelVersion

    def lines(self) -> list[str]:
        return [f"Version {self.version.number} is in use, and the backlog is ranked by it."]


def _reranking(workspace: Workspace, change: Callable[[], ModelVersion]) -> Callable[[], Ranked]:
    def run() -> Ranked:
        version = change()
        process(workspace, outdated=0)
        return Ranked(version)

    return run


@api.post("/watches/{name}/labels", status_code=202)
def upload_decisions(
    workspace: TheWorkspace,
    jobs: TheJobs,
    name: str,
    files: list[UploadFile],
    unlabelled: Annotated[Literal["relevant", "irrelevant"] | None, Form()] = None,
) -> Job:
    """Takes in past decisions. `unlabelled` is the decision for papers that have none in their file."""
    from monitor.learning.labels import import_labels

    def read(paths: list[Path]) -> Any:
        report = import_labels(workspace, name, paths, unlabelled)
        process(workspace, outdated=0)
        return report

    workspace.watch(name)
    return jobs.submit(f"Reading decisions for {name}", with_uploads(workspace, files, read))


@api.post("/watches/{name}/train", status_code=202)
def train(workspace: TheWorkspace, jobs: TheJobs, name: str) -> Job:
    """Fits a new version on the watch's decisions, and ranks the backlog by it."""
    workspace.watch(name)
    return jobs.submit(f"Training {name}", _reranking(workspace, lambda: train_apart(workspace, name)))


@api.put("/watches/{name}/threshold", status_code=202)
def set_threshold(workspace: TheWorkspace, jobs: TheJobs, name: str, given: Threshold) -> Job:
    """Fixes the probability below which papers are discarded, and trains a version with it."""
    change_watch(workspace, name, given.model_dump())
    return train(workspace, jobs, name)


@api.get("/watches/{name}/models")
def list_models(workspace: TheWorkspace, name: str) -> list[ModelVersion]:
    """Newest first, each with its cross-validated figures and what each threshold costs."""
    return versions.list_versions(workspace, name)


@api.post("/watches/{name}/models/{number}/use", status_code=202)
def use_model(workspace: TheWorkspace, jobs: TheJobs, name: str, number: int) -> Job:
    """Switches to a version at once. The job ranks the backlog by it."""
    version = versions.use_version(workspace, name, number)
    return jobs.submit(f"Switching the model of {name}", _reranking(workspace, lambda: version))


@api.post("/watches/{name}/rollback", status_code=202)
def roll_back(workspace: TheWorkspace, jobs: TheJobs, name: str) -> Job:
    """Goes back to the version that the one in use replaced."""
    version = versions.roll_back(workspace, name)
    return jobs.submit(f"Rolling back {name}", _reranking(workspace, lambda: version))


@pages.get("/watches/{name}/model")
def model_page(request: Request, workspace: TheWorkspace, name: str, against: int | None = None) -> Response:
    from monitor.learning import plots

    every = versions.list_versions(workspace, name)
    model = next((version for version in every if version.in_use), None)
    others = [version for version in every if version is not model]
    wanted = against or (model and model.replaced)
    other = next((version for version in others if version.number == wanted), others[0] if others else None)
    reports = {f"version {version.number}": version.report for version in (model, other) if version}
    return render(
        request,
        "model",
        name=name,
        versions=every,
        model=model,
        other=other,
        outdated=model and model.report.policy != versions.policy_of(workspace, name),
        plots=[Markup(plots.plot(kind, reports)) for kind in plots.KINDS] if model else [],
        counts=workspace.ledger.decisions.counts(name),
        misses=measured_misses(workspace, name),
    )
