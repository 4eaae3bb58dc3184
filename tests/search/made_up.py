"""Made-up papers, with their analysis as markup: "[CO] activates [FT]." has two mentions."""

import re

from pipelines.document import Entity, Relation, Window
from pipelines.lexicons.entry import Entry
from pipelines.paper import Paper, Passage
from search.index import IndexEntry

FT, CO, FLY_FT, NUCLEUS = "NCBIGene:842859", "NCBIGene:831441", "NCBIGene:33627", "GO:0005634"
ENTRIES = [
    Entry(FLY_FT, "gene", "ft", "7227", ["fat"]),
    Entry(FT, "gene", "FT", "3702", ["FLOWERING LOCUS T"], xrefs=["AT1G65480"]),
    Entry(CO, "gene", "CO", "3702", ["CONSTANS"]),
    Entry("NCBIGene:830878", "gene", "FLC", "3702"),
    Entry("NCBIGene:948412", "gene", "pfkA", "562", ["b3916"]),
    Entry("CHEBI:15422", "chemical", "ATP"),
    Entry("CHEBI:16761", "chemical", "ADP"),
    Entry(NUCLEUS, "location", "nucleus"),
    Entry("MI:0018", "method", "two hybrid"),
    Entry("NCBITaxon:3702", "species", "Arabidopsis thaliana", "3702"),
    Entry("NCBITaxon:7227", "species", "Drosophila melanogaster", "7227"),
    Entry("UBERON:0001897", "brain_region", "thalamus"),
    Entry("UBERON:0001926", "brain_region", "lateral geniculate", parents=["UBERON:0001897"]),
    Entry("UBERON:0002638", "brain_region", "medial pulvinar", parents=["UBERON:0001897"]),
    Entry("UBERON:0000411", "brain_region", "visual cortex"),
]
KNOWN = {name: (entry.type, [entry.id], entry.name) for entry in ENTRIES for name in entry.names}
_MENTION = re.compile(r"\[([^\]]+)\]")


def relation(kind, head, tail, **details):
    """`head` and `tail` count the paper's mentions from 0."""
    return Relation(type=kind, head=f"T{head}", tail=f"T{tail}", **{"directed": kind != "interaction", **details})


def analysed(pmid, title, abstract="", *, body=(), relations=(), scores=None, known=KNOWN, bands=None, **details):
    """`body` holds (section, text); `scores` maps a sentence's number to its topic scores."""
    found = {name: details.pop(name, {}) for name in ("organisms", "topics")}
    windows = details.pop("windows", [])
    plain = [_MENTION.sub(r"\1", text) for text in (title, abstract, *(text for _, text in body))]
    passages = [Passage(text, section) for text, (section, _) in zip(plain[2:], body, strict=True)]
    paper = Paper(str(pmid), plain[0], plain[1], passages, pmid=str(pmid), **details)
    document = paper.to_document()
    document.sentences = [found.span() for found in re.finditer(r"\S.*?(?:\.(?= )|$)", paper.text, re.MULTILINE)]
    marked = "\n".join(filter(None, (title, abstract, *(text for _, text in body))))
    for number, mention in enumerate(_MENTION.finditer(marked)):
        kind, ids, name = known.get(mention[1], ("gene", [], None))
        start = mention.start() - 2 * number
        taxon = "3702" if kind == "gene" else None
        document.entities.append(Entity(f"T{number}", kind, start, start + len(mention[1]), ids, name, taxon))
    document.relations = list(relations)
    document.organisms, document.topics = found["organisms"], found["topics"]
    document.sentence_topics = [(scores or {}).get(number, {}) for number in range(len(document.sentences))]
    document.window_topics = [Window(*window) for window in windows]
    return IndexEntry(paper, document, bands or {"plants": "review"})


def discarded(pmid, title, abstract=""):
    return IndexEntry(Paper(str(pmid), title, abstract, pmid=str(pmid)), None, {"plants": "discard"})
