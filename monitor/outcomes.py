"""Makes jobs from the ledger's papers, and writes what became of them back."""

from collections import Counter

from monitor.ledger import Ledger
from monitor.ledger.papers import PaperState
from pipelines.plan import Job, Plan
from pipelines.verdict import Verdict


def make_jobs(ledger: Ledger, ids: list[str], plan: Plan) -> list[Job]:
    fates = ledger.papers.fates(ids)
    papers = ledger.papers.get_many(key for key, fate in fates.items() if fate.state != "deleted")
    documents, verdicts, decisions = ledger.papers.documents(papers), ledger.verdicts.of(ids), ledger.decisions.of(ids)
    jobs = []
    for key in filter(papers.__contains__, ids):
        watches = [name for name in verdicts.get(key, {}) if name in plan.watches]
        labels = {name: decision.label for name, decision in decisions.get(key, {}).items()}
        rejected_by = [name for name, label in labels.items() if label == "irrelevant"]
        wanted = not watches or "relevant" in labels.values()
        jobs.append(Job(papers[key], watches, rejected_by, wanted, documents.get(key)))
    return jobs


def record_outcomes(ledger: Ledger, jobs: list[Job], plan: Plan) -> Counter[PaperState]:
    """Counts the papers whose fate or analysis changed."""
    ids = [job.paper.id for job in jobs]
    fates, earlier = ledger.papers.fates(ids), ledger.verdicts.of(ids)
    changed: Counter[PaperState] = Counter()
    to_index = []
    for job in jobs:
        key = job.paper.id
        if job.error:  # a person can still read what the pipeline could not
            job.verdicts = {name: job.verdicts.get(name, Verdict("review", reason=job.error)) for name in job.watches}
        for name, verdict in job.verdicts.items():
            ledger.verdicts.judge(key, name, verdict, rank=_rank(job, verdict), model=plan.watches[name].model)
        bands = {name: taken.verdict and taken.verdict.band for name, taken in earlier.get(key, {}).items()}
        state, reason, model = _fate(job, plan)
        is_news = (state, model) != (fates[key].state, fates[key].model)
        if is_news:
            changed[state] += 1
            ledger.papers.set_document(key, job.document)
        ledger.papers.set_fate(key, state, reason, model)
        if is_news or any(bands.get(name) != verdict.band for name, verdict in job.verdicts.items()):
            to_index.append(key)
    ledger.to_index.add(to_index)
    return changed


def _fate(job: Job, plan: Plan) -> tuple[PaperState, str, str]:
    if job.error:
        return "failed", job.error, plan.models.version
    if job.document:
        return "analysed", "", job.document.model
    reasons = (
        f"marked irrelevant in {name}" if name in job.rejected_by else f"triage of {name}" for name in job.watches
    )
    return "discarded", "; ".join(reasons), ""


def _rank(job: Job, verdict: Verdict) -> float:
    if verdict.probability is not None:
        return verdict.probability
    # Without a model, papers that hold more of the watch's keywords and state more facts come first.
    facts = sum(relation.confidence for relation in job.document.relations) if job.document else 0.0
    interest = len(verdict.keywords) + min(facts, 4) / 2 + bool(job.paper.abstract) / 2
    return interest / (interest + 4)
