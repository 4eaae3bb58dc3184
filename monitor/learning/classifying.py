"""Judges papers with a watch's model, and stores nothing."""

import logging
from collections.abc import Iterable, Iterator
from itertools import islice

from monitor.learning.versions import list_versions, policy_of, version_folder
from monitor.workspace import Workspace
from pipelines.paper import Paper
from pipelines.triage.keywords import KeywordMatcher
from pipelines.triage.model import TriageModel
from pipelines.verdict import Verdict

log = logging.getLogger(__name__)


def classify(workspace: Workspace, watch: str, papers: Iterable[Paper]) -> Iterator[tuple[Paper, Verdict]]:
    policy = policy_of(workspace, watch)
    version = next((version for version in list_versions(workspace, watch) if version.in_use), None)
    if version is None:
        matcher = KeywordMatcher(policy.keywords)
        yield from ((paper, Verdict("review", keywords=matcher.find(paper.text))) for paper in papers)
        return
    model, remaining = TriageModel.load(version_folder(workspace, watch, version.number), policy), iter(papers)
    if version.report.policy.keywords != policy.keywords:
        log.warning("The keywords of %s have changed since it was trained. `litwatch train` applies them.", watch)
    while batch := list(islice(remaining, 500)):
        yield from zip(batch, model.judge(batch, sample_discards=False), strict=True)
