"""A paper as digests and feeds show it."""

from urllib.parse import quote

import msgspec
from msgspec import Struct

from monitor.ledger import Ledger
from monitor.ledger.database import IN_LIST, as_json
from monitor.ledger.verdicts import Taken
from monitor.review import headline, live_papers
from monitor.web.links import paper_path, watch_path
from monitor.web.wording import FLAG_NAMES, authors
from monitor.workspace import Workspace
from pipelines.document import Document
from pipelines.paper import Paper
from pipelines.triage.keywords import KeywordMatcher
from search.evidence import pieces

Pieces = list[tuple[str, bool]]  # a sentence, in stretches that are marked or not


class NewFact(Struct):
    key: str
    claim: str
    confidence: float
    sentence: str


class Finding(Struct, omit_defaults=True):
    """Why an alert took a paper."""

    sentence: Pieces = []
    facts: list[NewFact] = []


class Item(Struct):
    paper: Paper
    at: str = ""
    sentence: Pieces = []
    facts: list[NewFact] = []
    watch: str = ""
    probability: float | None = None
    also: list[str] = []  # the reader's other watches and alerts that took it

    @property
    def title(self) -> str:
        return " ".join(headline(self.paper).split())

    @property
    def citation(self) -> str:
        paper = self.paper
        parts = [authors(paper), paper.journal, paper.published[:4], "preprint" if paper.preprint else ""]
        return " · ".join(" ".join(part.split()) for part in parts if part)

    @property
    def identifier(self) -> str:
        return self.source[0] if self.source else self.paper.id

    @property
    def brief(self) -> str:
        """What follows the title where the paper has one line."""
        probability = self.probability is not None and f"{self.probability:.2f}"
        return " · ".join(part for part in (self.identifier, probability, *(f.claim for f in self.facts[:3])) if part)

    @property
    def details(self) -> list[str]:
        probability = self.probability is not None and f"probability {self.probability:.2f}"
        also = self.also and f"also in {', '.join(self.also)}"
        return [part for part in (self.citation, self.identifier, probability, also) if part]

    @property
    def claims(self) -> dict[str, list[str]]:
        """Each sentence that holds new facts, with those facts in words."""
        claims: dict[str, list[str]] = {}
        for fact in self.facts:
            claims.setdefault(fact.sentence, []).append(f"{fact.claim} (confidence {fact.confidence:.2f})")
        return claims

    @property
    def lead(self) -> Pieces:
        """The best sentence, unless it is shown anyway as a fact's."""
        return [] if "".join(text for text, _ in self.sentence) in self.claims else self.sentence

    @property
    def path(self) -> str:
        """Its page in litwatch, with the watch's decision buttons."""
        return watch_path(self.watch, "review", paper=self.paper.id) if self.watch else paper_path(self.paper.id)

    @property
    def warnings(self) -> list[str]:
        return [name for flag, name in FLAG_NAMES.items() if flag in self.paper.flags]

    @property
    def source(self) -> tuple[str, str] | None:
        """The paper's best identifier, and its public page."""
        paper = self.paper
        for label, value, site in (
            ("PMID ", paper.pmid, "https://pubmed.ncbi.nlm.nih.gov/{}/"),
            ("", paper.pmcid, "https://pmc.ncbi.nlm.nih.gov/articles/{}/"),
            ("doi:", paper.doi, "https://doi.org/{}"),
        ):
            if value:
                return label + value, site.format(quote(value))
        return None


def watch_items(workspace: Workspace, watch: str, taken: list[Taken]) -> list[Item]:
    papers = live_papers(workspace.ledger, (one.paper for one in taken))
    documents = workspace.ledger.papers.documents(papers)
    keywords = KeywordMatcher(workspace.watch(watch).keywords)
    items = []
    for one in taken:
        if (paper := papers.get(one.paper)) and one.verdict:
            sentence = one.verdict.sentence
            if sentence in ("", paper.title) and paper.id in documents:
                sentence = _best_sentence(documents[paper.id], len(paper.title), keywords)
            marked = pieces(sentence, keywords.spans(sentence))
            items.append(Item(paper, one.taken_at, marked, watch=watch, probability=one.verdict.probability))
    return items


def alert_items(ledger: Ledger, alert_id: int, ids: list[str]) -> list[Item]:
    """An alert's hits among these papers, in the order it found them, without facts that were struck since."""
    papers, struck = live_papers(ledger, ids), ledger.struck.of(ids)
    sql = f"SELECT paper, at, finding FROM alert_hits WHERE alert = ? AND paper {IN_LIST} ORDER BY at DESC, rowid"
    items = []
    for paper_id, at, stored in ledger.db.execute(sql, [alert_id, as_json(list(papers))]):
        finding = msgspec.json.decode(stored, type=Finding)
        facts = [fact for fact in finding.facts if fact.key not in struck.get(paper_id, [])]
        if facts or not finding.facts:
            items.append(Item(papers[paper_id], at, finding.sentence, facts))
    return items


def latest_hits(workspace: Workspace, alert_id: int, limit: int = 100) -> list[Item]:
    sql = "SELECT paper FROM alert_hits WHERE alert = ? ORDER BY at DESC, rowid LIMIT ?"
    return alert_items(workspace.ledger, alert_id, workspace.ledger.db.column(sql, [alert_id, limit]))


def _best_sentence(document: Document, title_end: int, keywords: KeywordMatcher) -> str:
    """Of the abstract, the sentence with most keywords, then most mentions. Later ones win, since they conclude."""
    abstract_end = next((block.end for block in document.blocks if block.section == "abstract"), len(document.text))

    def interest(span: tuple[int, int]) -> tuple[int, int, int]:
        start, end = span
        mentions = sum(start <= entity.start < end for entity in document.entities)
        return len(keywords.find(document.text[start:end])), min(mentions, 3), start

    spans = [span for span in document.sentences if title_end <= span[0] < abstract_end]
    return document.text[slice(*max(spans, key=interest, default=(0, 0)))]
