"""Turns a workspace's settings and models into the plan that workers follow."""

import logging

from monitor.learning.versions import policy_of, version_folder
from monitor.workspace import Workspace
from pipelines.errors import SettingsError
from pipelines.plan import Models, Plan, WatchRules

log = logging.getLogger(__name__)


def find_models(workspace: Workspace) -> Models:
    return Models.find(workspace.lexicon_folder, workspace.topics_folder)


def watch_rules(workspace: Workspace, name: str) -> WatchRules:
    watch = workspace.watch(name)
    try:
        taxa = workspace.taxa(name)
    except SettingsError as error:  # one broken watch must not stop the others, nor lose papers of its own
        log.warning("%s Until then the watch takes papers on any organism.", error)
        taxa = []
    model = workspace.ledger.verdicts.model_in_use(name)
    return WatchRules(
        organism_names=tuple(word for taxon in taxa for word in workspace.lexicon.organism_names(taxon)),
        taxa=tuple(taxa),
        min_organism_share=watch.min_organism_share,
        model=model,
        model_folder=None if model is None else str(version_folder(workspace, name, model)),
        policy=policy_of(workspace, name),
    )


def make_plan(workspace: Workspace) -> Plan:
    return Plan(find_models(workspace), {name: watch_rules(workspace, name) for name in workspace.settings.watches})
