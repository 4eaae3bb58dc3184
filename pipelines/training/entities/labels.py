"""Turns corpora that each label a few types, each in its own way, into targets for the recogniser's heads.

A target is the set of tags that a token may have, as bits. What a corpus does not label allows every tag.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pipelines.entities.features import Reading
from pipelines.entities.gene_names import TRIMMED, variants
from pipelines.entities.recogniser import OUTPUTS
from pipelines.lexicons.keys import singulars
from pipelines.lexicons.lexicon import Lexicon
from pipelines.training.corpora import Row, is_development, read_corpus

OUTSIDE, BEGIN, INSIDE, END, SINGLE = (1 << tag for tag in range(5))
UNKNOWN = 31


class Corpus(NamedTuple):
    files: str
    passes: float  # how often an epoch reads it
    heads: dict[str, str]  # head -> the corpus's labels that it learns. "gene/x" is a gene by the guidelines of x.


_NCBI_GENES = {"family": "gene_family", "protein": "gene gene_family"}
_GENETICS = {"gene": "gene", "disease/genetics": "disease", "species": "species", "variant": "variant"}
_DRUGPROT = {"chemical/drugprot": "chemical"}
_DRUGPROT_GENES = {"gene/drugprot": "gene", "protein/drugprot": "gene gene_family gene_or_family"}
_DRUGPROT_LABELS = {"GENE-N": "gene_family", "GENE": "gene_or_family"}
CORPORA = {
    "nlmgene": Corpus("entities/nlmgene.*", 1.3, {"gene": "gene", "cell": "cell"} | _NCBI_GENES),
    "gnormplus": Corpus("entities/gnormplus.*", 0.8, {"gene/gnormplus": "gene"} | _NCBI_GENES),
    "tmvar3": Corpus("entities/tmvar3.*", 1.5, _GENETICS),
    "biored": Corpus("entities/biored.*", 1.2, _GENETICS | {"chemical": "chemical"}),
    "species_assignment": Corpus("entities/species_assignment.*", 0.4, {"protein": "gene"}),
    "bc2gm": Corpus("entities/bc2gm.*", 0.3, {"protein/bc2gm": "gene"}),
    "bc5cdr": Corpus("entities/bc5cdr.*", 0.8, {"chemical": "chemical", "disease": "disease"}),
    "ncbi_disease": Corpus("entities/ncbi_disease.*", 0.4, {"disease/genetics": "disease"}),
    "s800_revised": Corpus(
        "entities/s800_revised.*", 0.5, {"species": "species genus", "taxon": "higher_taxon strain"}
    ),
    "linnaeus": Corpus("entities/linnaeus.*", 0.05, {"species/linnaeus": "species"}),
    "whitetext_ner": Corpus("neuro/whitetext_ner.*", 1.3, {"brain_region": "brain_region"}),
    "loctext": Corpus("relations/loctext.*", 2, {"gene": "gene", "location": "location"}),
    "drugprot": Corpus("relations/drugprot.*", 0.35, _DRUGPROT_GENES | _DRUGPROT),
    "aimed": Corpus("relations/aimed.*", 0.7, {"gene/aimed": "gene"}),
    "genia2013": Corpus("relations/genia2013.*", 0.25, {"gene/genia": "gene"}),
    "pathway_curation": Corpus("relations/pathway_curation.*", 0.4, {"protein/pathway": "gene"} | _DRUGPROT),
    "seedev": Corpus("relations/seedev.*", 0.7, {"gene/seedev": "gene"}),
}
HEADS = list(dict.fromkeys([*OUTPUTS, *(head for corpus in CORPORA.values() for head in corpus.heads)]))

_PEOPLE = re.compile(
    r"(in|out)?patients?|(wo)?m[ae]n|child(ren)?|boys?|girls?|people|persons?|infants?|participants?", re.I
)
NEURAL = re.compile(
    r"neur|brain|cerebr|cerebell|spinal|retin|nerv|hippocamp|thalam|striat|nigra|pituit|CNS|seizure|amygd|olfact",
    re.I,
)
_EXPANDED = re.compile(r"(?<=\S)\(([^\s()]{2,10})\) ")
_NOTHING_ELSE = {"brain_region", "cell", "cell_line", "variant"}  # no part of these is a mention of another type
_PLAIN_PLACE = re.compile(
    r"(?:(?:inner|outer) )?(?:nucle(?:us|i|ar|ol\w+|oplasm\w*)|cyto(?:plasm|sol|skelet)\w*|mitochondri\w+"
    r"|golgi(?: \w+)?"
    r"|(?:chloro|chromo|etio|amylo|tono|apo|phragmo)plast\w*|plastid\w*|thylakoids?|vacuol\w+"
    r"|periplasm\w*|cili(?:a|um)|microtubules"
    r"|(?:perox[iy]|lyso|endo|centro|melano|autophago|chromo)som\w+|centromer\w+|kinetochores?"
    r"|plasmodesma\w*|membranes?|endoplasmic reticulum|trans - golgi network"
    r"|cell (?:walls?|surface|membranes?)|extracellular matrix|plasma(?= )|lipid \w+)"
    r"(?: (?:inner |outer )?(?:membranes?|envelope|matrix|stroma|lumen|pores?|speckles?|intermembrane space))?"
)
_EVERYDAY_PLACE = re.compile(
    r"nucle(?:us|i|ar)|membranes?|envelopes?|spindles?|buds?|stromal?|crown|dendritic|secreted|ciliary|er"
)
_NO_PLACE = re.compile(
    r"chromosomes? (?:\d|[xyiv]+$)|nuclear (?:factor|magnetic|receptor|medicine|hormone)"
    r"|dendritic cell|stromal cell|crown"
)
_LONGEST_ROW = 4000


def corpus_rows(data: Path, pattern: str, *, development: bool = False) -> list[Row]:
    rows = [row for path in sorted(data.glob(pattern)) for row in read_corpus(path)]
    return [row for row in rows if is_development(row) == development]


def pieces(row: Row) -> Iterator[Row]:
    """Cuts a full text into stretches the size of a long abstract."""
    text, start = row["text"], 0
    while start < len(text):
        end = text.find(". ", start + _LONGEST_ROW) + 1 or len(text)
        inside = (entity for entity in row["entities"] if start <= entity["start"] and entity["end"] <= end)
        moved = [entity | {"start": entity["start"] - start, "end": entity["end"] - start} for entity in inside]
        yield {"text": text[start:end], "entities": moved}
        start = end


def as_published(row: Row, reading: Reading) -> Row:
    """Undoes WhiteText's expansion of abbreviations: "the subthalamic nucleus(STh) " was "the STh"."""
    text, entities = row["text"], row["entities"]
    for short, (start, end) in reversed(reading.definitions):
        if not _EXPANDED.match(text, end):
            continue
        name, stop = text[slice(*short)], short[1] + 2

        def moved(offset: int, start: int = start, stop: int = stop, length: int = len(name)) -> int:
            return offset if offset <= start else max(offset, stop) - stop + start + length

        entities = [
            entity | {"start": moved(entity["start"]), "end": moved(entity["end"])}
            for entity in entities
            if not (start < entity["start"] < stop or start < entity["end"] < end)
        ]
        text = text[:start] + name + text[stop:]
    return {"text": text, "entities": entities}


def doubting_families(row: Row, lexicon: Lexicon) -> Row:
    """BioRED calls families genes too, so only a name that the lexicon has for one gene is surely one."""

    def doubted(entity: Row) -> Row:
        keys = (
            variant.key for variant in variants(row["text"][entity["start"] : entity["end"]]) if variant.step < TRIMMED
        )
        is_sure = entity["type"] != "gene" or any(hit.taxon for key in keys for hit in lexicon.hits(key))
        return entity if is_sure else entity | {"type": "gene_or_family"}

    return row | {"entities": list(map(doubted, row["entities"]))}


def targets(row: Row, heads: dict[str, str], reading: Reading, lexicon: Lexicon) -> np.ndarray:
    allowed = blank_targets(reading)
    mentions = sorted(_mentions(row, reading, lexicon), key=lambda mention: mention[0] - mention[1])
    _rule_out(allowed, mentions, reading, lexicon)
    for first, last, label in mentions if "family" in heads else ():  # single genes and families are told apart
        if label == "gene":
            mark(allowed[:, HEADS.index("gene")], first, last)
        elif label in ("gene_family", "domain"):
            allowed[first : last + 1, HEADS.index("gene")] = OUTSIDE
    for head, labels in heads.items():
        column = allowed[:, HEADS.index(head)]
        column[:] = OUTSIDE
        for first, last, label in mentions:
            if label in labels.split() and (column[first : last + 1] == OUTSIDE).all():
                mark(column, first, last)
            elif label == "gene_or_family" and head.startswith("gene"):
                column[first : last + 1] = UNKNOWN
    return allowed


def blank_targets(reading: Reading) -> np.ndarray:
    return np.full((len(reading.tokens), len(HEADS)), UNKNOWN, np.uint8)


def mark(column: np.ndarray, first: int, last: int) -> None:
    column[first : last + 1] = INSIDE
    column[first], column[last] = (BEGIN, END) if first < last else (SINGLE, SINGLE)


def _mentions(row: Row, reading: Reading, lexicon: Lexicon) -> Iterator[tuple[int, int, str]]:
    for entity in row["entities"]:
        name = row["text"][entity["start"] : entity["end"]]
        label = _DRUGPROT_LABELS.get(entity.get("source_type", ""), entity["type"])
        if label == "higher_taxon" and name.lower() == "yeast":
            label = "species"
        first, last = reading.stretch(entity["start"], entity["end"])
        if first <= last and not (label == "species" and _PEOPLE.fullmatch(name)):
            yield first, last, label


def _rule_out(allowed: np.ndarray, mentions: list[tuple[int, int, str]], reading: Reading, lexicon: Lexicon) -> None:
    """What can be said about the types that a corpus does not label."""
    shipped = allowed[:, : len(OUTPUTS)]
    regions = {last for _, last, label in mentions if label == "brain_region"}
    named = [(*use, "brain_region") for form in reading.short_forms if form.long[1] in regions for use in form.uses]
    for first, last, label in mentions + named:
        own = ("gene", "protein") if label.startswith("gene") else ("species" if label == "genus" else label,)
        others = [number for number, kind in enumerate(OUTPUTS) if kind not in own]
        if label in _NOTHING_ELSE or (first == last and own[0] in OUTPUTS):
            shipped[first : last + 1, others] = OUTSIDE
    if not NEURAL.search(reading.tokens.text):
        shipped[:, OUTPUTS.index("brain_region")] = OUTSIDE
    mark_locations(shipped[:, OUTPUTS.index("location")], mentions + named, reading, lexicon)


def mark_locations(
    column: np.ndarray, mentions: list[tuple[int, int, str]], reading: Reading, lexicon: Lexicon
) -> None:
    """Only 68 abstracts label locations. Elsewhere the plainest names count, in papers about genes."""
    words = [word.lower() for word in reading.tokens.words] + [""]
    listed = [(n, n) for n, word in enumerate(words[:-1]) if _is_listed([word, *singulars(word)], "location", lexicon)]
    listed += [(first, last) for first, last, key in reading.matches if _is_listed([key], "location", lexicon)]
    labels = {label for *_, label in mentions}
    has_genes = any(label.startswith("gene") for label in labels)
    is_cell_biology = has_genes and "brain_region" not in labels
    is_neural = NEURAL.search(reading.tokens.text)
    column[:] = OUTSIDE
    for first, last in listed:
        column[first : last + 1] = UNKNOWN
    for first, last in sorted(listed, key=lambda at: at[1] - at[0]):
        name = " ".join(words[first : last + 2])
        if _NO_PLACE.match(name) or (not is_cell_biology and first == last and _EVERYDAY_PLACE.fullmatch(words[first])):
            column[first : last + 1] = UNKNOWN if has_genes and not _NO_PLACE.match(name) else OUTSIDE
        elif is_neural and first == last and words[first] in ("nucleus", "nuclei"):
            column[first] = UNKNOWN
        elif is_cell_biology and _PLAIN_PLACE.fullmatch(" ".join(words[first : last + 1])):
            mark(column, first, last)
        elif first < last:
            column[first : last + 1] = UNKNOWN
    for form in reading.short_forms:
        ending = column[form.long[1]]
        for first, last in form.uses:
            column[first : last + 1] = OUTSIDE if ending == OUTSIDE else UNKNOWN
            if ending in (END, SINGLE) and column[form.long[0]] in (BEGIN, SINGLE):
                mark(column, first, last)
    regions = [
        (m.first, m.last, "brain_region") for m in reading.matches if _is_listed([m.key], "brain_region", lexicon)
    ]
    for first, last, label in mentions + (regions if is_neural else []):
        if label.startswith("gene") or label in ("disease", "brain_region"):
            column[first : last + 1] = OUTSIDE


def _is_listed(keys: list[str], kind: str, lexicon: Lexicon) -> bool:
    return any(hit.type == kind for key in keys for hit in lexicon.hits(key))
