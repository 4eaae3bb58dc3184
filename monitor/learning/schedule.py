"""Retrains watches when they are due. Asked every minute, so it loads no model until one is."""

import logging
from pathlib import Path

import msgspec

from monitor.learning.stream import recent_stream
from monitor.learning.versions import ModelVersion, list_versions, policy_of
from monitor.workspace import Workspace
from pipelines.errors import LitwatchError
from pipelines.triage.report import ENOUGH_STREAM
from pipelines.workers import Workers

log = logging.getLogger(__name__)

RELEVANT_TO_START = 5


def retrain_if_due(workspace: Workspace) -> list[ModelVersion]:
    """Trains each watch with enough new decisions, changed keywords, or at last a stream to measure."""
    trained, ledger = [], workspace.ledger
    for watch, settings in workspace.settings.watches.items():
        versions, policy = list_versions(workspace, watch), policy_of(workspace, watch)
        counts = ledger.decisions.counts(watch, after=versions[0].last_decision if versions else 0)
        if versions:
            enough = counts.get("relevant", 0) + counts.get("irrelevant", 0) >= settings.retrain_after
            enough = enough or versions[0].stream < ENOUGH_STREAM <= len(recent_stream(workspace, watch))
        else:
            enough = counts.get("relevant", 0) >= RELEVANT_TO_START
        changed = bool(versions) and versions[0].report.policy.keywords != policy.keywords
        attempt = msgspec.json.encode([len(versions), counts, policy]).decode()
        if not (changed or (enough and settings.retrain_after)) or ledger.state.get(f"untrainable/{watch}") == attempt:
            continue
        try:
            version = train_apart(workspace, watch, only_if_no_worse=not changed)
        except LitwatchError as error:
            log.warning("%s could not be retrained: %s", watch, error)
            ledger.state.set(f"untrainable/{watch}", attempt)  # until something changes
            continue
        fate = "is in use" if version.in_use else "was not adopted"
        log.info("%s: model version %d %s. %s", watch, version.number, fate, version.note)
        trained.append(version)
    return trained


def train_apart(workspace: Workspace, watch: str, only_if_no_worse: bool = False) -> ModelVersion:
    """`train_watch` in a process of its own, which gives its memory back."""
    with Workers(_train, 1) as workers:
        (version,) = workers.map([(workspace.home, watch, only_if_no_worse)])
    if version is None:
        raise LitwatchError("The training process died, perhaps for lack of memory.")
    return version


def _train(task: tuple[Path, str, bool]) -> ModelVersion:
    from monitor.learning.training import train_watch

    home, watch, only_if_no_worse = task
    return train_watch(Workspace(home), watch, only_if_no_worse)
