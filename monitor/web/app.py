"""Puts the pages, the API and their guards together."""

from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles

from monitor.annotation import Annotator
from monitor.jobs import Jobs
from monitor.web.errors import handle_errors
from monitor.web.guards import Guard, Policy
from monitor.web.routes import (
    alerts,
    analysis,
    corrections,
    entities,
    models,
    networks,
    papers,
    review,
    search,
    status,
    watches,
)
from monitor.web.routing import Api
from monitor.workspace import Workspace

SUBJECTS = (watches, review, models, search, entities, networks, papers, corrections, alerts, status)
DESCRIPTION = """All that the pages do. Long work answers 202 with a job: poll /api/jobs/{job_id} until its state is
"done" or "failed". An error answers with {"error": "the cause"}. If a password is set, log in with HTTP Basic."""


def create_app(workspace: Workspace, jobs: Jobs, *, host: str) -> FastAPI:
    """Raises SettingsError if `host` can be reached from other machines and no password is set."""
    policy = Policy(workspace.settings.web, host)
    app = FastAPI(
        title="litwatch",
        version=version("litwatch"),
        description=DESCRIPTION,
        openapi_url="/api/openapi.json",
        docs_url=None,  # FastAPI's own pages load from another host
        redoc_url=None,
    )
    app.state.workspace, app.state.jobs, app.state.annotator = workspace, jobs, Annotator()
    for subject in SUBJECTS:
        app.include_router(subject.pages)
        app.include_router(subject.api)
    app.include_router(analysis.api)
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    app.add_middleware(Guard, policy=policy)
    handle_errors(app)
    Api.describe(app)
    return app
