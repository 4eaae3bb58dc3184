"""Annotates and classifies papers that are sent in, and stores nothing of them."""

from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import Annotated

from fastapi import Form, Request, UploadFile
from msgspec import Struct
from pydantic import Field

from monitor.files import read_papers
from monitor.jobs import Job
from monitor.planning import find_models
from monitor.web.files import with_uploads
from monitor.web.parameters import Body, Text
from monitor.web.routing import Api, TheJobs, TheWorkspace
from monitor.workspace import Workspace
from pipelines.document import Document
from pipelines.errors import InputError, LimitError
from pipelines.paper import Paper
from pipelines.verdict import Band

api = Api("Analysis")

MAX_SENT = 100
MAX_ANNOTATED = 1000
MAX_CLASSIFIED = 50_000


class SentPaper(Body):
    id: Text = ""
    title: Text = ""
    abstract: str = ""
    text: str = Field("", description="In place of title and abstract")


class SentPapers(Body):
    papers: list[SentPaper] = Field(min_length=1, max_length=MAX_SENT)

    def read(self) -> list[Paper]:
        papers = []
        for number, sent in enumerate(self.papers, 1):
            if bool(sent.text.strip()) == bool((sent.title + sent.abstract).strip()):
                raise InputError(f"Paper {number} needs either `text`, or `title` and `abstract`.")
            parts = ("", sent.text) if sent.text.strip() else (sent.title, sent.abstract)
            papers.append(Paper(sent.id or str(number), *parts))
        return papers


class Classified(Struct):
    id: str
    probability: float | None
    band: Band
    words: list[str]
    sentence: str
    keywords: list[str]


def _papers_in(workspace: Workspace, path: Path, limit: int) -> list[Paper]:
    problems: list[str] = []
    papers = list(islice(read_papers(workspace.settings, [path], problems), limit + 1))
    if len(papers) > limit:
        raise LimitError(f"{path.name} holds more than the limit of {limit:,} papers. Split it, or use the command.")
    if problems:
        raise InputError(" ".join(problems[:5]))
    return papers


def _classified(workspace: Workspace, watch: str, papers: Iterable[Paper]) -> list[Classified]:
    from monitor.learning.classifying import classify

    return [
        Classified(paper.id, verdict.probability, verdict.band, verdict.words, verdict.sentence, verdict.keywords)
        for paper, verdict in classify(workspace, watch, papers)
    ]


@api.post("/annotate")
def annotate(request: Request, workspace: TheWorkspace, sent: SentPapers) -> list[Document]:
    """Sentences, entities, relations and topic scores of up to 100 papers. The first call loads the models."""
    return request.app.state.annotator(sent.read(), find_models(workspace))


@api.post("/annotate/file", status_code=202)
def annotate_file(
    request: Request,
    workspace: TheWorkspace,
    jobs: TheJobs,
    file: UploadFile,
    given_entities: Annotated[bool, Form()] = False,
) -> Job:
    """The same for any file that `litwatch ingest` reads. `given_entities` keeps the file's own mentions."""

    def run(paths: list[Path]) -> list[Document]:
        papers = _papers_in(workspace, paths[0], MAX_ANNOTATED)
        return request.app.state.annotator(papers, find_models(workspace), given=given_entities)

    return jobs.submit("Annotating a file", with_uploads(workspace, [file], run))


@api.post("/watches/{name}/classify")
def classify_papers(workspace: TheWorkspace, name: str, sent: SentPapers) -> list[Classified]:
    """The watch's verdict on up to 100 papers, with its reasons and the keywords that each holds."""
    return _classified(workspace, name, sent.read())


@api.post("/watches/{name}/classify/file", status_code=202)
def classify_file(workspace: TheWorkspace, jobs: TheJobs, name: str, file: UploadFile) -> Job:
    """The same for any file that `litwatch ingest` reads."""

    def run(paths: list[Path]) -> list[Classified]:
        return _classified(workspace, name, _papers_in(workspace, paths[0], MAX_CLASSIFIED))

    workspace.watch(name)
    return jobs.submit(f"Classifying a file for {name}", with_uploads(workspace, [file], run))
