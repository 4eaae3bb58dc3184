"""Physical interactions as PSI-MITAB 2.5: a line for each pair, paper and detection method."""

import re

from search.facts import NAME, Node, Statement
from search.networks.build import Network, Source
from search.networks.labels import one_line

_HEADER = (
    *("#ID(s) interactor A", "ID(s) interactor B", "Alt. ID(s) interactor A", "Alt. ID(s) interactor B"),
    *("Alias(es) interactor A", "Alias(es) interactor B", "Interaction detection method(s)"),
    *("Publication 1st author(s)", "Publication Identifier(s)", "Taxid interactor A", "Taxid interactor B"),
    *("Interaction type(s)", "Source database(s)", "Interaction identifier(s)", "Confidence value(s)"),
)
_DATABASES = {"NCBIGene": "entrez gene/locuslink", "UniProt": "uniprotkb", "AGI": "tair"}
_NO_METHOD = Node("MI:0686", "unspecified method", "method")
_PHYSICAL = 'psi-mi:"MI:0915"(physical association)'


def write_mitab(network: Network) -> bytes:
    lines = ["\t".join(_HEADER)]
    for edge in network.edges:
        written = set()
        for said in edge.evidence if edge.fact.type == "interaction" else ():
            method = said.method if said.method and said.method.key.startswith("MI:") else _NO_METHOD
            if said.physical and (said.paper, method.key) not in written:
                written.add((said.paper, method.key))
                lines.append("\t".join(_columns(said, method, network.sources[said.paper])))
    return "".join(f"{line}\n" for line in lines).encode()


def _columns(said: Statement, method: Node, source: Source) -> list[str]:
    ends = (said.head, said.tail)
    cited = [_field(database, value) for database, value in (("pubmed", source.pmid), ("doi", source.doi)) if value]
    author = f"{source.first_author.partition(',')[0]} et al. {source.date[:4]}" if source.first_author else "-"
    return [
        *map(_identifier, ends),
        *("-" for _ in ends),
        *(_field("litwatch", node.name, "gene name") for node in ends),
        _field("psi-mi", method.key, method.name),
        _quoted(author),
        "|".join(cited) or _field("unknown", said.paper),
        *(_field("taxid", taxon) if taxon else "-" for taxon in said.end_taxa),
        _PHYSICAL,
        "-",
        "-",
        _field("litwatch", f"{said.confidence:.3f}"),
    ]


def _identifier(node: Node) -> str:
    database, _, accession = node.key.partition(":")
    if node.key.startswith(NAME) or not accession:
        return _field("unknown", node.name)
    return _field(_DATABASES.get(database, database.lower()), accession)


def _field(database: str, value: str, note: str = "") -> str:
    return f"{_quoted(database)}:{_quoted(value)}" + (f"({_quoted(note)})" if note else "")


def _quoted(text: str) -> str:
    text = one_line(text)
    return '"' + text.replace('"', '\\"') + '"' if re.search(r'[|():"]', text) else text
