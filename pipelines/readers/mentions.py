"""The mentions of BioC and PubTator files, in this project's types, identifiers and offsets."""

import re

from pipelines.document import Span

_TYPES = {
    "geneorgeneproduct": "gene",
    "protein": "gene",
    "organismtaxon": "species",
    "organism": "species",
    "chemicalentity": "chemical",
    "diseaseorphenotypicfeature": "disease",
    "specificdisease": "disease",
    "diseaseclass": "disease",
    "brainregion": "brain_region",
}
_NUMBERED_IN = {"gene": "NCBIGene", "species": "NCBITaxon"}


def entity_type(name: str) -> str:
    name = name.strip().lower()
    return _TYPES.get(name, name)


def written_type(type: str) -> str:
    return type.title().replace("_", "")


def entity_ids(type: str, written: str) -> list[str]:
    ids = []
    for identifier in re.split(r"[,;|]", written):
        identifier = identifier.strip().lstrip("*")
        if identifier.isdigit() and type in _NUMBERED_IN:
            ids.append(f"{_NUMBERED_IN[type]}:{identifier}")
        elif re.fullmatch(r"[CD]\d{6,9}", identifier):
            ids.append(f"MESH:{identifier}")
        elif identifier not in ("", "-", "-1", "None"):
            ids.append(identifier)
    return ids


def written_ids(type: str, ids: list[str]) -> str:
    """Genes and species go by their bare NCBI numbers."""
    return ";".join(identifier.removeprefix(f"{_NUMBERED_IN.get(type)}:") for identifier in ids)


def locate(text: str, start: int, end: int, mention: str) -> Span:
    """Where the mention stands. Some tools count bytes, so the nearest place that holds its words is taken."""
    if not mention or text[start:end] == mention:
        return start, end
    by_bytes = len(text.encode()[:start].decode(errors="ignore"))
    if text.startswith(mention, by_bytes):
        return by_bytes, by_bytes + len(mention)
    places = [
        place for place in (text.rfind(mention, 0, start + len(mention)), text.find(mention, start)) if place >= 0
    ]
    if not places:
        return start, end
    nearest = min(places, key=lambda place: abs(place - start))
    return nearest, nearest + len(mention)
