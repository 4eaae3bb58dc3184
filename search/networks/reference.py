"""What a lab already knows, and how a network compares with it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct

from pipelines.errors import InputError
from pipelines.readers import limits, safe_xml
from pipelines.readers.files import open_file
from pipelines.readers.formats import decode
from search.facts import NAME, Node, Statement, id_key, name_key
from search.networks.build import REGION, Edge, Network
from search.networks.edge_list import ListedEdge, read_edges, text_rows
from search.networks.sbml import Names, read_sbml

if TYPE_CHECKING:
    from pipelines.lexicons.lexicon import Lexicon

_SUPPORT = (1, 2, 3, 5, 10)
_NAMESAKE = "any "  # before a name's key: whatever is called so, with or without an identifier


class Agreement(Struct):
    """How the edges with at least `papers` papers compare."""

    papers: int
    edges: int
    held: int  # by the reference
    judged: int  # edges whose ends both occur in the reference; it can say nothing of the others
    recalled: int  # edges of the reference
    precision: float | None  # held / judged
    recall: float


class Comparison(Struct):
    reference_edges: int
    agreement: list[Agreement]
    missing: list[Edge]  # a to-do list: what the reference lacks, first between things that it has
    unknown_names: list[str]  # of the reference, which no lexicon has; they match only as written

    def lines(self) -> list[str]:
        lines = [f"The reference has {self.reference_edges:,} edges."]
        if self.unknown_names:
            lines.append(
                f"No lexicon knows {len(self.unknown_names):,} of its names, such as {self.unknown_names[0]!r}. "
                "They match only as written."
            )
        lines.append("papers    edges  both ends in reference     held  precision  recall")
        for row in self.agreement:
            precision = "-" if row.precision is None else f"{row.precision:.1%}"
            counts = f"{row.papers:>5}+ {row.edges:>8,} {row.judged:>23,} {row.held:>8,}"
            lines.append(f"{counts} {precision:>10} {row.recall:>7.1%}")
        return lines


class Reference:
    """A connection of two brain regions also connects the regions that enclose them."""

    def __init__(self, edges: Iterable[ListedEdge], lexicon: "Lexicon", *, directed: bool = True) -> None:
        self._lexicon = lexicon
        self._directed = directed
        self._ends: dict[Names, tuple[set[str], set[str]]] = {}
        self._numbers: dict[tuple[object, ...], int] = {}
        self.edges: list[ListedEdge] = []
        self._unknown: set[Names] = set()
        self._as_head: dict[str, set[int]] = defaultdict(set)
        self._as_tail: dict[str, set[int]] = defaultdict(set)
        self._own: list[tuple[set[str], set[str]]] = []  # each edge's ends, without what encloses them
        for edge in dict.fromkeys(edges):
            self._add(edge)
        ends = {names for edge in self.edges for names in (edge.head, edge.tail)}
        self.unknown_names = sorted({names[0] for names in ends & self._unknown})

    def _keys(self, names: Names) -> tuple[set[str], set[str]]:
        """What these names are found by, and the regions that enclose it."""
        if names not in self._ends:
            # A known identifier settles what is meant; a name alone may be that of any species' gene.
            identified = [entry for name in names if ":" in name for entry in self._lexicon.lookup(name)]
            entries = identified or [entry for name in names for entry in self._lexicon.lookup(name)]
            written = {name_key(name) for name in names if ":" not in name} - {NAME}
            keys = written | {id_key(name) for name in (*names, *(entry.id for entry in entries)) if ":" in name}
            if not any(entry.type == "gene" for entry in identified):
                keys |= {_NAMESAKE + key for key in written}
            if not entries:
                self._unknown.add(names)
            regions = [entry.id for entry in entries if entry.type == REGION]
            self._ends[names] = keys, {key for region in regions for key in self._lexicon.ancestors(region)}
        return self._ends[names]

    def _add(self, edge: ListedEdge) -> None:
        ends = (edge.head, edge.tail) if edge.directed and self._directed else sorted((edge.head, edge.tail))
        number = self._numbers.setdefault((*ends, edge.type, edge.sign), len(self.edges))
        if number == len(self.edges):
            self.edges.append(edge)
            self._own.append((set(), set()))
        elif edge.head != self.edges[number].head:
            return  # the same edge without direction, from its other end
        heads, tails = self._own[number]
        heads |= self._keys(edge.head)[0] | self._keys(edge.also_head)[0]
        tails |= self._keys(edge.tail)[0]
        for key in heads | self._keys(edge.head)[1]:
            self._as_head[key].add(number)
        for key in tails | self._keys(edge.tail)[1]:
            self._as_tail[key].add(number)

    @staticmethod
    def _found_by(node: Node) -> set[str]:
        return {node.key, _NAMESAKE + name_key(node.name)}

    def can_judge(self, edge: Edge) -> bool:
        """Whether both ends occur in the reference."""
        ends = (self._found_by(edge.head), self._found_by(edge.tail))
        return all(any(key in self._as_head or key in self._as_tail for key in keys) for keys in ends)

    def _matches(self, claim: Statement | Edge) -> Iterator[tuple[int, Node, Node]]:
        """The reference's edges that hold the claim, each with the claim's ends in that edge's order."""
        fact = claim.fact
        for head, tail, reversed_ in ((claim.head, claim.tail, False), (claim.tail, claim.head, True)):
            from_head = [self._as_head[key] for key in self._found_by(head) if key in self._as_head]
            to_tail = [self._as_tail[key] for key in self._found_by(tail) if key in self._as_tail]
            for number in {number for some in from_head for others in to_tail for number in some & others}:
                listed = self.edges[number]
                wrong_way = reversed_ and self._directed and listed.directed and fact.directed
                wrong_sign = listed.sign and fact.sign and listed.sign != fact.sign
                if listed.type in (None, fact.type) and not wrong_way and not wrong_sign:
                    yield number, head, tail

    def holds(self, claim: Statement | Edge) -> bool:
        return any(self._matches(claim))

    def _recalled_by(self, edge: Edge, rolled_up_to: list[str]) -> set[int]:
        """Naming the enclosing regions does not find a connection, unless the network was rolled up to them."""
        return {
            number
            for number, *ends in self._matches(edge)
            if all(
                node.key in rolled_up_to or not own.isdisjoint(self._found_by(node))
                for node, own in zip(ends, self._own[number], strict=True)
            )
        }

    def compare(self, network: Network) -> Comparison:
        edges = network.edges
        held = [self.holds(edge) for edge in edges]
        judged = [self.can_judge(edge) for edge in edges]
        recalled = [self._recalled_by(edge, network.rolled_up_to) for edge in edges]
        agreement = []
        for least in _SUPPORT:
            kept = [number for number, edge in enumerate(edges) if len(edge.papers) >= least]
            if kept or least == 1:
                right, known = (sum(flags[number] for number in kept) for flags in (held, judged))
                found = len(set[int]().union(*(recalled[number] for number in kept)))
                precision = right / known if known else None
                agreement.append(Agreement(least, len(kept), right, known, found, precision, found / len(self.edges)))
        lacking = sorted((number for number in range(len(edges)) if not held[number]), key=lambda n: not judged[n])
        return Comparison(len(self.edges), agreement, [edges[number] for number in lacking], self.unknown_names)


def read_reference(path: Path, lexicon: "Lexicon", *, directed: bool = True) -> Reference:
    """From an edge list (TSV, CSV, Excel or SIF) or an SBML model, gzipped or not."""
    with open_file(path) as stream:
        edges = list(_listed(limits.read_whole(stream)))
        if not edges:
            raise InputError("it holds no edges (an SBML model needs genes or modifiers on its reactions)")
    return Reference(edges, lexicon, directed=directed)


def _listed(content: bytes) -> Iterator[ListedEdge]:
    if content.lstrip().startswith(b"<"):
        safe_xml.check_root(content[: limits.CHUNK_BYTES], ["sbml"], "SBML or an edge list")
        for kind, enzyme, activity, metabolite in read_sbml(content):
            yield ListedEdge(enzyme, metabolite, kind, also_head=activity)
    elif content.startswith(b"PK\x03\x04"):
        from pipelines.readers.excel import sheet_rows

        yield from read_edges(list(sheet_rows(content)))
    else:
        yield from read_edges(text_rows(decode(content)))
