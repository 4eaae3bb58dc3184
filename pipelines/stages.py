"""The steps from a paper to what is known about it. Each works on a list of jobs, in place.

A paper that makes a step fail is set aside with its reason, and the others go on.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from pipelines.batches import batches, size_of
from pipelines.plan import Job, Models, Plan, WatchRules
from pipelines.triage.keywords import KeywordMatcher
from pipelines.triage.report import Policy
from pipelines.verdict import Verdict

if TYPE_CHECKING:
    from pipelines.triage.model import TriageModel

Annotator = Callable[..., None]  # fills in a list of documents
BATCH_CHARACTERS = 150_000


def triage(jobs: list[Job], plan: Plan) -> None:
    for name, rules in plan.watches.items():
        taken = [job for job in jobs if name in job.watches]
        for job, reason in _attempt(partial(_judge, name, rules), taken):
            job.verdicts[name] = Verdict("review", reason=f"its watch's model failed: {reason}")


def split_sentences(jobs: list[Job], plan: Plan) -> None:
    for job in jobs:
        outdated = job.document and not job.document.model.startswith(plan.models.extraction_version)
        if outdated or (job.kept and not job.document):
            job.document = job.paper.to_document()
            job.document.expected_taxa = sorted({t for name in job.watches for t in plan.watches[name].taxa})
            if given := job.paper.given:
                job.document.sentences, job.document.entities = given.sentences, given.entities
    _annotate("splitting sentences", _splitter, _unanalysed(jobs))


def find_entities(jobs: list[Job], plan: Plan) -> None:
    for given in (False, True):
        chosen = [job for job in _unanalysed(jobs) if (job.paper.given is not None) == given]
        _annotate("finding entities", partial(_tagger, plan.models), chosen, given=given)


def find_relations(jobs: list[Job], plan: Plan) -> None:
    _annotate("finding relations", _extractor, _unanalysed(jobs))


def score_topics(jobs: list[Job], plan: Plan) -> None:
    unscored = [job for job in jobs if job.document and job.document.model != plan.models.version]
    _annotate("scoring topics", partial(_scorer, plan.models), unscored)
    for job in unscored:
        if job.document:
            job.document.model = plan.models.version


def check_organisms(jobs: list[Job], plan: Plan) -> None:
    """A watch may ask that its organisms make up a share of the species mentions. A paper with none passes."""
    for job in jobs:
        if not (job.document and job.document.organisms):
            continue
        for name, verdict in job.verdicts.items():
            rules = plan.watches[name]
            share = sum(job.document.organisms.get(taxon, 0.0) for taxon in rules.taxa)
            if rules.taxa and share < rules.min_organism_share:
                reason = f"its organisms make up {share:.0%} of the species mentions, under min_organism_share"
                job.verdicts[name] = replace(verdict, band="discard", reason=reason)


STAGES = {
    "Triage": triage,
    "Sentences": split_sentences,
    "Entities": find_entities,
    "Relations": find_relations,
    "Topics": score_topics,
    "Organisms": check_organisms,
}


def analyse(jobs: list[Job], plan: Plan) -> list[Job]:
    """Every stage in this process, for callers that need no runner."""
    for stage in STAGES.values():
        stage(jobs, plan)
    return jobs


def job_batches(jobs: Iterable[Job], characters: int = BATCH_CHARACTERS) -> Iterator[list[Job]]:
    return batches(jobs, lambda job: size_of(job.paper), characters)


def _judge(name: str, rules: WatchRules, jobs: list[Job]) -> None:
    if rules.model_folder:
        verdicts = _triage_model(rules.model_folder, rules.policy).judge([job.paper for job in jobs])
    else:
        matcher = KeywordMatcher(list(rules.policy.keywords))
        verdicts = [Verdict("review", keywords=matcher.find(job.paper.text)) for job in jobs]
    for job, verdict in zip(jobs, verdicts, strict=True):
        job.verdicts[name] = verdict


def _unanalysed(jobs: list[Job]) -> list[Job]:
    return [job for job in jobs if job.document and not job.document.model]


def _annotate(doing: str, load: Callable[[], Annotator], jobs: list[Job], **options: bool) -> None:
    if not jobs:
        return
    annotate = partial(load(), **options)  # a model that cannot be loaded is no paper's fault
    for job, reason in _attempt(lambda batch: annotate([job.document for job in batch if job.document]), jobs):
        job.document, job.error = None, f"{doing}: {reason}"


def _attempt(work: Callable[[list[Job]], None], jobs: list[Job]) -> Iterator[tuple[Job, str]]:
    """Does the work in batches, and yields the jobs that fail even when they are alone."""
    for batch in job_batches(jobs):
        try:
            work(batch)
        except Exception:
            for job in batch:
                try:
                    work([job])
                except Exception as error:
                    yield job, f"{type(error).__name__}: {error}"


# Each process loads a model once, and only if some paper needs it.


@lru_cache(maxsize=16)
def _triage_model(folder: str, policy: Policy) -> "TriageModel":
    from pipelines.triage.model import TriageModel

    return TriageModel.load(Path(folder), policy)


@lru_cache(maxsize=1)
def _splitter() -> Annotator:
    from pipelines.text.sentences import SentenceSplitter

    return SentenceSplitter().annotate


@lru_cache(maxsize=1)
def _tagger(models: Models) -> Annotator:
    from pipelines.entities.tagger import EntityTagger

    return EntityTagger(Path(models.lexicon_folder) if models.lexicon_folder else None).annotate


@lru_cache(maxsize=1)
def _extractor() -> Annotator:
    from pipelines.relations.extractor import RelationExtractor

    return RelationExtractor().annotate


@lru_cache(maxsize=1)
def _scorer(models: Models) -> Annotator:
    from pipelines.topics.scorer import TopicScorer

    return TopicScorer(Path(models.topics_folder) if models.topics_folder else None).annotate
