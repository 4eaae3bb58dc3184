"""Gives the made-up papers known facts, so that the tests of the pages do not hinge on what the models read."""

import re

from monitor.indexing import sync_index
from pipelines.document import Entity, Relation
from search.facts import sentence_number

ARABIDOPSIS = "3702"
GENES = {"FLC": ["NCBIGene:830878"], "FT": ["NCBIGene:842859"], "TFL1": []}
TYPES = {
    **dict.fromkeys(GENES, "gene"),
    **dict.fromkeys(["plasma membrane", "cytoplasm"], "location"),
    **dict.fromkeys(["amygdala", "prefrontal cortex"], "brain_region"),
}
_REPRESSION = {"type": "regulation", "directed": True, "sign": "-", "taxon": ARABIDOPSIS}
# The relation that a sentence with these words states of its first two entities
RELATIONS = {
    "represses": _REPRESSION,
    "did not repress": _REPRESSION | {"negated": True},
    "is localized": {"type": "localization", "directed": True, "taxon": ARABIDOPSIS},
    "interacts": {"type": "interaction", "directed": False, "taxon": ARABIDOPSIS},
    "projects": {"type": "connectivity", "directed": True},
}


def fix_facts(workspace, pmids):
    papers = workspace.ledger.papers
    documents = papers.documents(papers.get_many(map(str, pmids)))
    for key, document in documents.items():
        document.entities = [
            _entity(number, found) for number, found in enumerate(re.finditer("|".join(TYPES), document.text))
        ]
        document.relations = []
        for start, end in document.sentences:
            named = [entity.id for entity in document.entities if start <= entity.start < end]
            for words, fields in RELATIONS.items():
                if words in document.text[start:end]:
                    document.relations.append(Relation(head=named[0], tail=named[1], confidence=0.9, **fields))
        for entity in document.entities:
            if entity.type == "location":
                document.sentence_topics[sentence_number(document.sentences, entity.start)]["subcellular_location"] = 1
        papers.set_document(key, document)
    workspace.ledger.to_index.add(documents)
    sync_index(workspace)


def _entity(number, found):
    name = found[0]
    taxon = ARABIDOPSIS if name in GENES else None
    return Entity(f"T{number}", TYPES[name], *found.span(), ids=GENES.get(name, []), taxon=taxon)
