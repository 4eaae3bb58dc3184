"""What the conventions of gene names add to the recogniser's reading."""

import re

from pipelines.document import Span
from pipelines.entities.agreement import THRESHOLDS, Scores, best_apart
from pipelines.entities.features import Reading
from pipelines.entities.recogniser import Candidate
from pipelines.lexicons.keys import name_key
from pipelines.lexicons.lexicon import Lexicon

_SAID_SO = 0.9
_FUSED_MUTATION = re.compile(r"(?<=[A-Za-z]{3})[A-Z](\d{2,4})[A-Z]$")


def with_declared(candidates: Scores, reading: Reading, lexicon: Lexicon) -> Scores:
    """A known symbol before the word "gene" is one, as in "the APC gene" or "polyposis coli (APC) gene"."""
    words, declared = reading.tokens.words, {}
    for noun in reading.places.get("gene", ()):
        at = noun - 2 if words[noun - 1] == ")" else noun - 1
        if at < 0 or len(words[at]) < 3 or words[at][1:].islower():
            continue
        is_apart = reading.tokens.gaps[at] or words[at - 1] == "(" or at == 0
        ends_longer = (
            c.type == "gene" and c.first < at == c.last and s > THRESHOLDS["gene"] for c, s in candidates.items()
        )
        if (
            is_apart
            and not any(ends_longer)
            and any(h.taxon and h.preferred for h in lexicon.hits(name_key(words[at])))
        ):
            symbol = Candidate(at, at, "gene")
            declared[symbol] = max(candidates.get(symbol, 0.0), _SAID_SO)
    return candidates | declared


def with_arms(scores: Scores, reading: Reading) -> Scores:
    """The "-5p" of "miR-21-5p" belongs to the name."""
    words = reading.tokens.words

    def whole(c: Candidate) -> Candidate:
        has_arm = c.type == "gene" and words[c.last + 1 : c.last + 3] in (["-", "3p"], ["-", "5p"])
        return c._replace(last=c.last + 2) if has_arm else c

    return best_apart({whole(candidate): score for candidate, score in scores.items()})


def outside_genes(scores: Scores) -> Scores:
    """The name "dihydrofolate reductase" says nothing of dihydrofolate, nor "tumor necrosis factor" of tumours."""
    gene_at = {token: c for c in scores if c.type == "gene" for token in range(c.first, c.last + 1)}
    return {
        c: score
        for c, score in scores.items()
        if c.type in ("gene", "species") or not ((gene := gene_at.get(c.first)) and c.last <= gene.last)
    }


def without_mutation(gene: Candidate, reading: Reading, lexicon: Lexicon) -> Span:
    """The gene of "BRAFV600E" is BRAF."""
    start, end = reading.span(gene.first, gene.last)
    name = reading.name(gene.first, gene.last)
    if (mutation := _FUSED_MUTATION.search(name)) and not lexicon.hits(name_key(name)):
        bare = name[: mutation.start()]
        if len(mutation[1]) > 2 or lexicon.hits(name_key(bare)):  # but not "SORTING23A"
            return start, start + len(bare)
    return start, end
