"""How litwatch is doing: for people, for a supervisor and for Prometheus. Also jobs and the API's reference."""

from fastapi import Request, Response
from fastapi.responses import JSONResponse
from msgspec.structs import replace

from monitor.jobs import Job
from monitor.mail.outbox import Outbox
from monitor.runs import last_run
from monitor.status import Status, status
from monitor.web.metrics import CONTENT_TYPE, metrics
from monitor.web.rendering import render
from monitor.web.routing import Api, Pages, TheJobs, TheWorkspace
from monitor.web.wording import counted
from monitor.workspace import Workspace
from pipelines.errors import ServiceError

pages, api = Pages(), Api("Status")


@api.get("/status")
def get_status(workspace: TheWorkspace) -> Status:
    """Crawls, papers, failures and mail, as `litwatch status --json` gives them."""
    return status(workspace)


@api.get("/jobs")
def list_jobs(jobs: TheJobs) -> list[Job]:
    """Recent jobs, newest first, without their results."""
    return [replace(job, result=None) for job in jobs.recent()]


@api.get("/jobs/{job_id}")
def get_job(workspace: TheWorkspace, jobs: TheJobs, job_id: str) -> Job:
    """Poll this until `state` is "done", with a `result`, or "failed", with an `error`."""
    job = jobs.get(job_id)
    if job.state != "running":
        return job
    left = len(workspace.ledger.to_analyse)
    return replace(job, progress=f"{counted(left, 'paper')} to be read." if left else "Under way.")


@pages.get("/status")
def status_page(request: Request, workspace: TheWorkspace, jobs: TheJobs) -> Response:
    return render(request, "status", state=status(workspace), jobs=jobs.recent()[:10], mail=workspace.settings.mail)


@pages.get("/reference")
def reference_page(request: Request) -> Response:
    return render(request, "reference", document=request.app.openapi())


@pages.get("/healthz")
def health(workspace: TheWorkspace) -> Response:
    """200 while settings and ledger can be read. An outage elsewhere is told, but a restart would not mend it."""
    run, watches = last_run(workspace.ledger), workspace.settings.watches
    checks = {
        "index": _index_answers(workspace),
        "crawl": not (run and any(watch.error for name, watch in run.watches.items() if name in watches)),
        "mail": Outbox(workspace.ledger.db).status().error is None,
    }
    return JSONResponse({"status": "ok" if all(checks.values()) else "degraded", **checks})


def _index_answers(workspace: Workspace) -> bool:
    try:
        workspace.index.count()
    except ServiceError:
        return False
    return True


@pages.get("/metrics")
def metrics_page(workspace: TheWorkspace) -> Response:
    return Response(metrics(status(workspace)), media_type=CONTENT_TYPE)
