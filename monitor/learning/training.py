"""Trains a watch's next model version."""

import tempfile
from pathlib import Path

import msgspec
from filelock import FileLock

from monitor.clock import stamp
from monitor.learning.plots import KINDS, plot
from monitor.learning.stream import recent_stream
from monitor.learning.versions import VERSION_FILE, ModelVersion, list_versions, policy_of, use_version, version_folder
from monitor.workspace import Workspace
from pipelines.errors import LitwatchError
from pipelines.paper import Paper
from pipelines.saving import replace_file
from pipelines.triage.model import TriageModel
from pipelines.triage.training import Examples, compare, train


def train_watch(workspace: Workspace, watch: str, only_if_no_worse: bool = False) -> ModelVersion:
    """Fits a new version and puts it to use; with `only_if_no_worse`, unless the one in use ranks better."""
    policy, ledger, folder = policy_of(workspace, watch), workspace.ledger, workspace.models_folder(watch)
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "training.lock"):
        decisions = ledger.decisions.latest(watch)
        relevant, irrelevant = (
            _papers(workspace, [decision.paper for decision in decisions if decision.label == label])
            for label in ("relevant", "irrelevant")
        )
        stream = recent_stream(workspace, watch)
        examples = Examples(relevant, irrelevant, _papers(workspace, stream))
        model, report = train(examples, policy)

        number = 1 + max((int(path.name) for path in folder.iterdir() if path.name.isdigit()), default=0)
        in_use = ledger.verdicts.model_in_use(watch)
        version = ModelVersion(number, stamp(), report, decisions[0].id, len(stream), in_use, "The first version.")
        if in_use is not None:
            try:
                before, after = compare(TriageModel.load(version_folder(workspace, watch, in_use)), model, examples)
            except LitwatchError:
                version.note = f"It replaces version {in_use}, which could not be read."
            else:
                version.adopted = not only_if_no_worse or round(after, 3) >= round(before, 3)
                version.note = (
                    f"Average precision {after:.1%}, against {before:.1%} for version {in_use} on the same papers."
                )

        compared = [each for each in list_versions(workspace, watch) if each.in_use]
        with tempfile.TemporaryDirectory(prefix=".draft", dir=folder) as drafts:
            (draft := Path(drafts, "version")).mkdir()
            model.save(draft)
            replace_file(draft / VERSION_FILE, msgspec.json.encode(version))
            curves = {f"version {each.number}": each.report for each in [version, *compared]}
            for kind in KINDS:
                (draft / f"{kind}.svg").write_text(plot(kind, curves), "utf-8")
            draft.rename(version_folder(workspace, watch, number))
        return use_version(workspace, watch, number) if version.adopted else version


def _papers(workspace: Workspace, ids: list[str]) -> list[Paper]:
    """In an order that does not depend on how they came."""
    return [paper for _, paper in sorted(workspace.ledger.papers.get_many(ids).items()) if paper.text]
