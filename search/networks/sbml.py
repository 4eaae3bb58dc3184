"""Metabolism as SBML Level 3: written from a network, and read from a reference model."""

import re
from collections.abc import Iterator
from urllib.parse import quote, unquote

from lxml import etree
from lxml.builder import ElementMaker

from pipelines.errors import InputError
from pipelines.readers import safe_xml
from search.facts import Node
from search.networks.build import Network
from search.networks.labels import one_line

_CORE = "http://www.sbml.org/sbml/level3/version1/core"
_RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
_BIOLOGY = "http://biomodels.net/biology-qualifiers/"
_XHTML = "http://www.w3.org/1999/xhtml"
_CHEMICAL, _ENZYME, _CATALYST = "SBO:0000247", "SBO:0000252", "SBO:0000013"
# Our prefix of an identifier, and how identifiers.org begins the same one.
_COLLECTIONS = {
    "CHEBI:": "chebi/CHEBI:",
    "NCBIGene:": "ncbigene/",
    "UniProt:": "uniprot/",
    "MESH:": "mesh/",
    "EC:": "ec-code/",
    "AGI:": "tair.locus/",
}
_RESOURCE = re.compile(r"(?:identifiers\.org/|urn:miriam:(?:obo\.)?)([\w.-]+)[/:](?:CHEBI:)?(.+)", re.IGNORECASE)
_PREFIXES = {start.partition("/")[0]: prefix for prefix, start in _COLLECTIONS.items()}

_tag = ElementMaker(namespace=_CORE, nsmap={None: _CORE})


def write_sbml(network: Network) -> bytes:
    """A reaction for each enzyme. Text gives no stoichiometry, so this is a draft to curate and not a model to run."""
    nodes: dict[str, tuple[str, Node]] = {}

    def species(node: Node) -> str:
        return nodes.setdefault(node.key, (f"S{len(nodes) + 1}", node))[0]

    reactions = []
    for number, reaction in enumerate(network.reactions, 1):
        identifier, name = f"R{number}", one_line(reaction.enzyme.name)
        element = _tag.reaction(id=identifier, metaid=identifier, name=name, reversible="false", fast="false")
        edges = reaction.substrates + reaction.products
        notes = ElementMaker(namespace=_XHTML, nsmap={None: _XHTML})
        element.append(_tag.notes(notes.body(*(notes.p(one_line(edge.evidence[0].sentence)) for edge in edges))))
        pmids = {network.sources[paper].pmid for edge in edges for paper in edge.papers}
        element.extend(_annotation(identifier, "isDescribedBy", [f"pubmed/{pmid}" for pmid in pmids if pmid]))
        for side, taking_part in (("listOfReactants", reaction.substrates), ("listOfProducts", reaction.products)):
            if members := dict.fromkeys(species(edge.tail) for edge in taking_part):
                parts = (_tag.speciesReference(species=one, stoichiometry="1", constant="true") for one in members)
                element.append(_tag(side, *parts))
        catalyst = _tag.modifierSpeciesReference(species=species(reaction.enzyme), sboTerm=_CATALYST)
        element.append(_tag.listOfModifiers(catalyst))
        reactions.append(element)
    cell = _tag.compartment(id="cell", name="cell", spatialDimensions="3", size="1", constant="true")
    model = _tag.model(_tag.listOfCompartments(cell), id="litwatch", name="Reactions stated in the literature")
    if reactions:
        model.append(_tag.listOfSpecies(*(_species(*entry) for entry in nodes.values())))
        model.append(_tag.listOfReactions(*reactions))
    document = _tag.sbml(model, level="3", version="1")
    return etree.tostring(document, xml_declaration=True, encoding="UTF-8", pretty_print=True)


def _species(identifier: str, node: Node) -> etree._Element:
    flags = dict.fromkeys(("hasOnlySubstanceUnits", "boundaryCondition", "constant"), "false")
    resources = [
        start + node.key.removeprefix(ours) for ours, start in _COLLECTIONS.items() if node.key.startswith(ours)
    ]
    return _tag.species(
        *_annotation(identifier, "isEncodedBy" if node.key.startswith(("NCBIGene:", "AGI:")) else "is", resources),
        {"id": identifier, "metaid": identifier, "name": one_line(node.name), "compartment": "cell", **flags},
        sboTerm=_CHEMICAL if node.type == "chemical" else _ENZYME,
    )


def _annotation(identifier: str, qualifier: str, resources: list[str]) -> list[etree._Element]:
    if not resources:
        return []
    rdf = ElementMaker(namespace=_RDF, nsmap={"rdf": _RDF, "bqbiol": _BIOLOGY})
    items = (
        rdf.li({f"{{{_RDF}}}resource": f"https://identifiers.org/{quote(one, '/:')}"}) for one in sorted(resources)
    )
    claim = rdf(f"{{{_BIOLOGY}}}{qualifier}", rdf.Bag(*items))
    return [_tag.annotation(rdf.RDF(rdf.Description(claim, {f"{{{_RDF}}}about": f"#{identifier}"})))]


Names = tuple[str, ...]  # all that one thing is called: its label first, then other names and identifiers


def read_sbml(content: bytes) -> Iterator[tuple[str, Names, Names, Names]]:
    """(production or consumption, the enzyme, its reaction, the metabolite). A reversible reaction gives both."""
    try:
        root = etree.fromstring(content.lstrip(), etree.XMLParser(**safe_xml.PARSER_OPTIONS))
    except etree.XMLSyntaxError as error:
        raise safe_xml.explain(error) from error
    things = {_attribute(element, "id"): _names(element) for element in root.iter("{*}species", "{*}geneProduct")}

    def members(reaction: etree._Element, path: str, attribute: str = "species") -> list[Names]:
        references = [_attribute(element, attribute) for element in reaction.iterfind(path)]
        if unknown := [reference for reference in references if reference not in things]:
            raise InputError(f"the reaction {reaction.get('id')} refers to {unknown[0]}, which the model lacks")
        return [things[reference] for reference in references]

    for reaction in root.iter("{*}reaction"):
        activity = _names(reaction)
        enzymes = members(reaction, ".//{*}geneProductRef", "geneProduct")
        enzymes += members(reaction, ".//{*}modifierSpeciesReference")
        sides = [
            members(reaction, f"{{*}}{side}/{{*}}speciesReference") for side in ("listOfReactants", "listOfProducts")
        ]
        if reaction.get("reversible", "true") in ("true", "1"):
            sides = [sides[0] + sides[1]] * 2
        for enzyme in enzymes or ([activity] if any(name.startswith("EC:") for name in activity) else []):
            for kind, side in zip(("consumption", "production"), sides, strict=True):
                yield from ((kind, enzyme, activity, metabolite) for metabolite in side)


def _attribute(element: etree._Element, name: str) -> str:
    """By its local name, since packages such as fbc put attributes in their own namespace."""
    return next((value for key, value in element.items() if key.rpartition("}")[2] == name), "")


def _names(element: etree._Element) -> Names:
    names = [_attribute(element, name) for name in ("name", "label")]
    for item in element.iterfind("{*}annotation//{*}li"):
        found = _RESOURCE.search(unquote(_attribute(item, "resource")))
        if found and found[1].lower() in _PREFIXES:
            names.append(_PREFIXES[found[1].lower()] + found[2])
    return tuple(filter(None, names)) or (_attribute(element, "id"),)
