"""Joins the statements of many papers into edges."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import islice
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from pipelines.errors import InputError
from pipelines.paper import Paper
from search.conditions import AllOf, Condition, Order, Terms
from search.evidence import Explainer
from search.facts import Fact, Node, Statement, id_key, statements
from search.index import Index
from search.plan import taxon_of
from search.query import RELATION_TYPES, Query
from search.rows import ends_of, read_record

if TYPE_CHECKING:
    from pipelines.lexicons.lexicon import Lexicon

REGION = "brain_region"
MAJOR = "major"  # among the regions to roll up to, this stands for all of the following
_MAJOR_DIVISIONS = (
    *("olfactory bulb", "hippocampal formation", "amygdala", "cerebral cortex", "striatum", "pallidum", "septum"),
    *("thalamus", "epithalamus", "hypothalamus", "midbrain", "pons", "medulla oblongata", "cerebellum", "spinal cord"),
)


class Source(Struct, frozen=True):
    """What a network tells of a paper."""

    pmid: str | None
    doi: str | None
    title: str
    first_author: str
    date: str


class Edge(Struct):
    fact: Fact
    head: Node
    tail: Node
    papers: list[str]  # that state it, the earliest first
    first: str
    latest: str
    confidence: float  # of its surest statement
    taxa: list[str]  # the commonest first
    physical: bool
    denied_by: list[str]
    opposed_by: list[str]  # papers that state the other sign
    evidence: list[Statement]  # the surest first
    denials: list[Statement]


class Reaction(Struct):
    """All that one enzyme is said to consume and produce, in any sentence of any paper."""

    enzyme: Node
    substrates: list[Edge]
    products: list[Edge]


class Network(Struct):
    edges: list[Edge]  # those with the most papers first
    sources: dict[str, Source] = {}
    rolled_up_to: list[str] = []
    partial: bool = False  # earlier papers were left unread

    @property
    def nodes(self) -> dict[str, Node]:
        return {node.key: node for edge in reversed(self.edges) for node in (edge.head, edge.tail)}

    @property
    def reactions(self) -> list[Reaction]:
        found: dict[str, Reaction] = {}
        for edge in self.edges:
            if edge.fact.type in ("consumption", "production"):
                reaction = found.setdefault(edge.head.key, Reaction(edge.head, [], []))
                (reaction.products if edge.fact.type == "production" else reaction.substrates).append(edge)
        return list(found.values())


def build_network(
    index: Index,
    lexicon: "Lexicon",
    query: Query,
    *,
    min_papers: int = 1,
    roll_up: Sequence[str] = (),
    most_papers: int | None = None,
) -> Network:
    """The facts that the query is about, from the papers that match it. Retracted papers are left out.

    Each brain region inside one of `roll_up` is replaced by the nearest of them. `most_papers` reads only the newest.
    """
    regions = _regions(roll_up, lexicon)
    where = _discussing(index, lexicon, query)
    records = islice(index.store.scan(where, Order("recency")), most_papers)
    found = _statements(index, lexicon, query, (record for _, record in records))
    if regions:
        found = _rolled_up(found, regions, lexicon)
    network = join_statements(found)
    edges = [edge for edge in network.edges if len(edge.papers) >= min_papers]
    cited = {paper for edge in edges for paper in (*edge.papers, *edge.denied_by, *edge.opposed_by)}
    sources = {paper: source for paper, source in network.sources.items() if paper in cited}
    partial = most_papers is not None and index.store.counts([where])[0] > most_papers
    return Network(edges, sources, list(regions), partial)


def _discussing(index: Index, lexicon: "Lexicon", query: Query) -> Condition:
    """Papers that only deny a fact are needed too, and a fact has a species of its own."""
    papers = replace(query, relation=None, min_confidence=0, species=query.species if query.min_share else None)
    kinds = [query.relation] if query.relation else RELATION_TYPES
    return AllOf([index.plan(papers, lexicon).where, Terms("discussed", kinds)])


def _statements(
    index: Index, lexicon: "Lexicon", query: Query, records: Iterable[bytes | str]
) -> Iterator[tuple[Statement, Paper]]:
    wants = Explainer(index.plan(query, lexicon)).wants
    taxon = query.species and taxon_of(query.species, lexicon)
    for record in records:
        entry = read_record(record)
        if document := entry.document:
            for said, ends in zip(statements(document), ends_of(document), strict=True):
                in_species = not taxon or taxon in ([said.taxon] if said.taxon else document.organisms)
                if in_species and wants(said, *ends, any_stance=True):
                    yield said, entry.paper


def _regions(names: Sequence[str], lexicon: "Lexicon") -> dict[str, Node]:
    regions = {}
    for name in (part for given in names for part in (_MAJOR_DIVISIONS if given == MAJOR else [given])):
        entry = next((entry for entry in lexicon.lookup(name) if entry.type == REGION), None)
        if entry is None:
            raise InputError(f"No brain region is known as {name!r}. Try its full name, its UBERON id, or {MAJOR!r}.")
        regions[id_key(entry.id)] = Node(id_key(entry.id), entry.name if ":" in name else name, REGION)
    return regions


def _rolled_up(
    found: Iterable[tuple[Statement, Paper]], regions: dict[str, Node], lexicon: "Lexicon"
) -> Iterator[tuple[Statement, Paper]]:
    @cache
    def enclosing(node: Node) -> Node:
        around = [key for key in (node.key, *lexicon.ancestors(node.key)) if key in regions]
        # An ontology's shortcuts can make the outer of two regions look nearer.
        innermost = (key for key in around if not any(key in lexicon.ancestors(other) for other in around))
        return regions.get(next(innermost, ""), node)

    for said, paper in found:
        head, tail = enclosing(said.head), enclosing(said.tail)
        if not said.fact.directed and tail.key < head.key:
            head, tail = tail, head
        yield replace(said, head=head, tail=tail, fact=replace(said.fact, head=head.key, tail=tail.key)), paper


def join_statements(found: Iterable[tuple[Statement, Paper]]) -> Network:
    stated: dict[Fact, list[Statement]] = defaultdict(list)
    denied: dict[frozenset[str], list[Statement]] = defaultdict(list)
    sources = {}
    for said, paper in found:
        if said.stance == "stated":
            stated[said.fact].append(said)
        elif said.stance == "denied":
            denied[frozenset((said.fact.head, said.fact.tail))].append(said)
        author = paper.authors[0] if paper.authors else ""
        sources[said.paper] = Source(paper.pmid, paper.doi, paper.title, author, paper.published or paper.created)

    def papers_of(evidence: Iterable[Statement]) -> list[str]:
        return sorted({said.paper for said in evidence}, key=lambda paper: (sources[paper].date, paper))

    edges = []
    for fact, evidence in stated.items():
        evidence.sort(key=lambda said: (-said.confidence, said.paper, said.start))
        papers = papers_of(evidence)
        dates = [sources[paper].date for paper in papers if sources[paper].date] or [""]
        denials = [said for said in denied.get(frozenset((fact.head, fact.tail)), ()) if _denies(said.fact, fact)]
        opposite = stated.get(replace(fact, sign="+" if fact.sign == "-" else "-"), []) if fact.sign else []
        edges.append(
            Edge(
                fact=fact,
                head=evidence[0].head,
                tail=evidence[0].tail,
                papers=papers,
                first=dates[0],
                latest=dates[-1],
                confidence=evidence[0].confidence,
                taxa=[taxon for taxon, _ in Counter(said.taxon for said in evidence if said.taxon).most_common()],
                physical=any(said.physical for said in evidence),
                denied_by=papers_of(denials),
                opposed_by=papers_of(opposite),
                evidence=evidence,
                denials=denials,
            )
        )
    edges.sort(key=lambda edge: (-len(edge.papers), -edge.confidence, edge.fact.key))
    return Network(edges, sources)


def _denies(denial: Fact, fact: Fact) -> bool:
    """That A activates B is denied by "A does not regulate B", but not by "A does not repress B"."""
    same_way = denial.head == fact.head or not denial.directed
    return denial.type == fact.type and same_way and denial.sign in (None, fact.sign)
