"""What became of a paper, step by step, and which step dropped it."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from monitor.ledger.decisions import Decision
from monitor.ledger.papers import Fate, PaperState
from monitor.ledger.verdicts import Taken
from monitor.logs import redact
from monitor.mail.outbox import Outbox
from monitor.planning import watch_rules
from monitor.workspace import Workspace
from pipelines.errors import LitwatchError
from pipelines.paper import Paper
from pipelines.readers.fields import clean_pmid
from pipelines.selection import Selector


class Step(Struct):
    step: Literal["source", "watch", "triage", "decision", "analysis", "index", "mail"]
    passed: bool | None  # None where it is only information, or not known yet
    text: str
    watch: str | None = None


class Story(Struct):
    id: str | None  # in the ledger
    pmid: str | None
    title: str
    state: PaperState | Literal["unknown"]
    steps: list[Step]

    def lines(self) -> list[str]:
        heading = (
            f"{self.id or self.pmid or 'Paper'}: {'not in this workspace' if self.state == 'unknown' else self.state}"
        )
        lines = [heading, *filter(None, [self.title]), ""]
        for step in self.steps:
            mark = {True: "ok", False: "NO", None: "--"}[step.passed]
            lines.append(f"{mark}  {step.step:9}{f'{step.watch}: ' if step.watch else ''}{step.text}")
        return lines


def why(workspace: Workspace, identifier: str) -> Story:
    """Asks PubMed only about a paper that the ledger does not hold."""
    ledger = workspace.ledger
    key = ledger.papers.find(identifier)
    if key is None:
        return _never_seen(workspace, identifier)
    fate = ledger.papers.fates([key])[key]
    paper = ledger.papers.get_many([key]).get(key) or Paper(key, pmid=key)
    steps = [Step("source", True, f"Stored on {fate.added_at[:10]}, {_extent(paper)}.")] if paper.text else []
    steps += [Step("source", None, _FLAGS[flag]) for flag in paper.flags]
    if outcome := ledger.db.value("SELECT outcome FROM full_texts WHERE paper = ?", [key]):
        steps.append(Step("source", None, f"Its full text will be asked for again. So far: {outcome}."))
    taken, decisions = ledger.verdicts.of([key]).get(key, {}), ledger.decisions.of([key]).get(key, {})
    for name, verdict in taken.items():
        steps += _triaged(name, verdict, decisions.get(name))
    if fate.state == "discarded" and not taken:
        steps += _untaken(workspace, paper)
    steps += _outcome(workspace, paper, fate)
    mailings = Outbox(ledger.db).history(key)
    for mailing in mailings:
        when = f"was sent on {mailing.sent_at[:10]}" if mailing.sent_at else "waits in the outbox to go"
        steps.append(
            Step("mail", bool(mailing.sent_at) or None, f"{_MAILED[mailing.about]} {when} to {mailing.recipient}.")
        )
    if not mailings and fate.state == "analysed":
        steps.append(Step("mail", None, _why_unmailed(workspace, taken)))
    return Story(key, paper.pmid, paper.title, fate.state, steps)


_MAILED = {"paper": "The paper", "retracted": "Word of its retraction", "concern": "Word of the concern"}
_FLAGS = {
    "retracted": "It was retracted; its facts are left out of networks.",
    "concern": "It has an expression of concern.",
}


def _extent(paper: Paper) -> str:
    return "with its full text" if paper.body else "abstract only" if paper.abstract else "title only"


def _triaged(name: str, taken: Taken, decision: Decision | None) -> Iterator[Step]:
    yield Step("watch", True, f"Took it on {taken.taken_at[:10]}.", name)
    verdict = taken.verdict
    if verdict is None:
        yield Step("triage", None, "Not judged yet.", name)
    elif verdict.probability is None and not verdict.reason:
        yield Step("triage", True, "In review, since the watch has no model yet.", name)
    else:
        parts = [
            verdict.band,
            "" if verdict.probability is None else f"probability {verdict.probability:.2f} by model {taken.model}",
            verdict.reason,
            f"strongest words: {', '.join(verdict.words)}" if verdict.words else "",
        ]
        yield Step("triage", verdict.band != "discard", "; ".join(filter(None, parts)) + ".", name)
    if decision and decision.label:
        text = f"Marked {decision.label} on {decision.at[:10]} ({decision.source})."
        yield Step("decision", decision.label != "irrelevant", text, name)


def _untaken(workspace: Workspace, paper: Paper) -> Iterator[Step]:
    for name in workspace.settings.watches:
        lacking = Selector({name: watch_rules(workspace, name)}).lacks(name, paper)
        text = f"It has none of the watch's {lacking}." if lacking else "The watch came later; ingest the file again."
        yield Step("watch", False, text, name)


def _outcome(workspace: Workspace, paper: Paper, fate: Fate) -> Iterator[Step]:
    if fate.state == "analysed":
        document = workspace.ledger.papers.documents({fate.id: paper})[fate.id]
        found = f"{len(document.entities)} mentions and {len(document.relations)} relations"
        yield Step("analysis", True, f"{found}, by models {fate.model}.")
    elif fate.state == "waiting":
        yield Step("analysis", None, "It waits for the next run.")
    else:
        yield Step("source" if fate.state == "deleted" else "analysis", False, f"{fate.state.title()}: {fate.reason}.")
    if fate.state in ("analysed", "discarded"):
        if fate.id in workspace.ledger.to_index:
            yield Step("index", None, "It waits for the index.")
        else:
            yield Step("index", True, "Searchable." if fate.state == "analysed" else "Found with --include-discarded.")


def _why_unmailed(workspace: Workspace, taken: dict[str, Taken]) -> str:
    news = [verdict for verdict in taken.values() if verdict.mailable]
    if not news:
        return "Not mailed: it did not come as news from a crawl."
    watches = workspace.settings.watches
    if not any(watches[verdict.watch].notify for verdict in news if verdict.watch in watches):
        return "Not mailed: the watch has nobody in `notify`."
    return "Not mailed so far: a digest holds `accept` and the best of the rest."


def _never_seen(workspace: Workspace, identifier: str) -> Story:
    pmid = clean_pmid(identifier)
    if reason := workspace.ledger.papers.why_unreadable(pmid or identifier):
        return Story(None, pmid, "", "failed", [Step("source", False, f"Its record could not be read: {reason}.")])
    story = Story(None, pmid, "", "unknown", [Step("source", False, "No crawl or file has brought it.")])
    if watches := workspace.ledger.db.column("SELECT watch FROM awaited WHERE id = ?", [pmid]):
        text = "Its query found it, but the record did not come. It will be asked for again."
        story.steps += [Step("watch", None, text, name) for name in watches]
    elif pmid:
        try:
            _ask_pubmed(workspace, pmid, story)
        except LitwatchError as error:
            story.steps.append(Step("source", None, redact(f"PubMed could not be asked why: {error}")))
    return story


def _ask_pubmed(workspace: Workspace, pmid: str, story: Story) -> None:
    from monitor.sources import fetch_papers, matches_query

    settings = workspace.settings
    papers = fetch_papers(settings, [pmid]).papers
    if not papers:
        story.steps.append(Step("source", False, "PubMed does not have this PMID."))
        return
    story.title, created = papers[0].title, papers[0].created or "an unknown day"
    for name, watch in settings.watches.items():
        if not watch.query:
            text = "The watch has no query."
        elif matches_query(settings, watch.query, pmid):
            text = (
                f"The query matches it now, but no crawl that covered {created}, when PubMed created it, found it. "
                f"`litwatch update --since {papers[0].created or 'YYYY-MM-DD'}` fetches it."
            )
        else:
            text = "The query does not match it."
        story.steps.append(Step("watch", False, text, name))
