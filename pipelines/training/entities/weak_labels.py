"""Model-labelled abstracts from the fields that the corpora lack.

A first recogniser labels them where it is sure, and each field's naming conventions and the lexicon overrule it.
"""

import random
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from pipelines.entities.agreement import THRESHOLDS, Scores, agree
from pipelines.entities.features import Reading, Stretch, names_one_gene
from pipelines.entities.gene_names import BACTERIAL_SYMBOL, is_lookalike, species_prefix
from pipelines.entities.recogniser import OUTPUTS, Candidate, Recogniser
from pipelines.lexicons.keys import name_key
from pipelines.lexicons.lexicon import ARABIDOPSIS, E_COLI, HUMAN, Lexicon
from pipelines.text.tokens import FUNCTION_WORDS
from pipelines.training.entities.labels import NEURAL, OUTSIDE, UNKNOWN, blank_targets, mark, mark_locations

_PLANT = re.compile(r"Arabidopsis|\bseedlings\b")
_BACTERIUM = re.compile(r"Escherichia coli|E\. coli|Bacillus subtilis|Corynebacterium|\boperon")
_MAMMAL = re.compile(r"\b(?:[Hh]umans?|mouse|mice|murine|rats?|mammalian|patients)\b")
_FIELDS = (  # what an abstract must say, and how many to take
    (_PLANT, 2200),
    (re.compile(r"Arabidopsis.*(?:flowering|locali[sz]|cort(?:ex|ical)|buds?\b)", re.DOTALL), 600),
    (_BACTERIUM, 1100),
    (re.compile(r"\b(?:mutations?|polymorphisms?)\b.*\bgenes?\b.*\b(?:patients|family)\b", re.DOTALL), 600),
    (re.compile(r"\b(?:cortex|cortical|nucleus|nuclei|nuclear|medulla|CO)\b"), 1200),
    (re.compile(r"\b(?:METHODS|RESULTS):"), 900),
    (re.compile(""), 800),
)
_SURE, _UNSURE = 0.6, 0.1
_NEVER = re.compile(
    r"WT|FR|EC|H3K\d+\w*|[EIM]+C[59]0|[a-z]{0,3}[DR]NAs?|QTLs?|UV|LD|SD|TFs?|PRISMA|PROSPERO|MEDLINE|EMBASE|CINAHL"
    r"|ANOVA|DC3000|BL21|DE3|MG1655|BW25113|Col|No|PCR|PAGE|kDa|ORFs?|SNPs?|TILLING|CRISPR|[a-z]+iatrists?"
    r"|[a-z]+ologists?|toddlers?"
)
_HORMONE = re.compile(
    r"ABA|JA|SA|GAs?|IAA|BRs?|MeJA|(?i:auxin|ethylene|cytokinin|gibberellin|brassinosteroid|jasmonate|strigolactone)s?"
)
_PLANT_SYMBOL = re.compile(
    r"(?:[A-Z][a-z])?[A-Z]{2,7}\d{1,3}[A-Za-z]?|[A-Z][a-z][A-Z]{2,6}|A[Tt][1-5][Gg]\d{5}|miR\d+[a-z]?"
)
_HUMAN_SYMBOL = re.compile(r"[A-Z]{3,}\d+[A-Z]?\d*")
_GENE_NOUNS = {"gene", "mutation", "mutations", "polymorphism", "polymorphisms", "variants", "mRNA", "promoter"}
_NEWER_THAN_CORPORA = {"covid19": "disease", "sarscov2": "species"}
_ONLY_BESIDE = {"CO": "flowering|CONSTANS", "ER": "ERECTA", "PI": "PISTILLATA|floral", "MP": "MONOPTEROS"}
_ENGLISH = FUNCTION_WORDS | {"co", "big", "fit", "late", "like"}
_BARE_CLASS = re.compile(r"(?:protein )?(?:kinase|phosphatase|reductase|synthase|transferase|polymerase|protease)s?")


def choose_texts(texts: list[str]) -> list[str]:
    chance = random.Random(0)
    abstracts = [text for text in texts if len(text) < 3000]
    chance.shuffle(abstracts)
    chosen: dict[str, None] = {}
    for pattern, wanted in _FIELDS:
        matching = (text for text in abstracts if text not in chosen and pattern.search(text))
        chosen |= {text: None for text, _ in zip(matching, range(wanted), strict=False)}
    return list(chosen)


class WeakLabeller:
    def __init__(self, teacher: Path, lexicon: Lexicon) -> None:
        self._teacher = Recogniser(teacher, lexicon)
        self._lexicon = lexicon

    def targets(self, reading: Reading) -> np.ndarray:
        text, words = reading.tokens.text, reading.tokens.words
        candidates = self._teacher.candidates(reading)
        agreed = agree(candidates, reading)
        is_plant, is_bacterial = bool(_PLANT.search(text)), bool(_BACTERIUM.search(text))
        takes_families = (is_plant or is_bacterial) and not _MAMMAL.search(text)
        possible = {c: s for c, s in candidates.items() if takes_families or not self._is_family(c, reading)}
        allowed = _where_sure(possible, agreed, reading)
        if is_plant:
            allowed[:, OUTPUTS.index("disease")] = OUTSIDE
        if is_plant or not NEURAL.search(text):
            allowed[:, OUTPUTS.index("brain_region")] = OUTSIDE
        other = {c.first for c, score in agreed.items() if c.type != "gene" and c.first == c.last and score > 0.8}
        suspected = {words[c.first] for c in candidates if c.type in ("gene", "protein") and c.first == c.last}
        genes = set(self._genes_anywhere(reading, suspected))
        if is_plant or is_bacterial:
            symbols = (self._plant_genes if is_plant else self._bacterial_genes)(reading, suspected)
            proteins = [c[:2] for c, score in candidates.items() if c.type == "protein" and score > _SURE]
            enzymes = list(self._enzymes(reading)) if takes_families else []
            genes |= {at for at in (*symbols, *proteins * takes_families) if at[0] not in other or at[0] < at[1]}
            genes = {at for at in (*genes, *enzymes) if not _BARE_CLASS.fullmatch(reading.name(*at))}
            explained = other | {first for form in reading.short_forms for first, _ in form.uses}
            symbolic = [n not in explained and word[1:] != word[1:].lower() for n, word in enumerate(words)]
            allowed[symbolic & (allowed[:, 0] == OUTSIDE), 0] = UNKNOWN
        for first, last in _longest_apart(genes):
            _overrule(allowed, first, last, "gene", agreed)
        for first, last, key in reading.matches:
            if kind := _NEWER_THAN_CORPORA.get(key):
                _overrule(allowed, first, last, kind, agreed)
        for number, word in enumerate(words):
            is_heading = word.isupper() and len(word) > 5 and words[number + 1 : number + 2] == [":"]
            if is_heading or _NEVER.fullmatch(word) or is_lookalike(word, text, self._lexicon):
                allowed[number, : len(OUTPUTS)] = np.where(_stands_alone(number, agreed), OUTSIDE, UNKNOWN)
            elif is_plant and _HORMONE.fullmatch(word) and _stands_alone(number, agreed):
                _overrule(allowed, number, number, "chemical", agreed)
        taken = [(c.first, c.last, c.type) for c in agreed if c.type != "location"] + [(*at, "gene") for at in genes]
        places = allowed[:, OUTPUTS.index("location")]
        mark_locations(places, taken, reading, self._lexicon)
        for number, word in enumerate(words) if is_plant else ():
            if word in ("bud", "buds", "crown", "hair", "hairs"):
                places[number] = OUTSIDE
            elif word == "ER" and "ERECTA" not in text and _stands_alone(number, agreed):
                _overrule(allowed, number, number, "location", agreed)
        return allowed

    def _genes_anywhere(self, reading: Reading, suspected: set[str]) -> Iterator[Stretch]:
        for form in reading.short_forms:
            if names_one_gene(form, reading, self._lexicon):
                yield from [*reading.occurrences(*form.long), *form.uses]
        words, defined = reading.tokens.words, {form.defined_at for form in reading.short_forms}
        for number, word in enumerate(words[:-1]):
            is_called_so = words[number + 1] in _GENE_NOUNS and len(word) > 2 and word.isupper()
            if (is_called_so or (word in suspected and _HUMAN_SYMBOL.fullmatch(word))) and self._is_symbol(word, HUMAN):
                uses = reading.occurrences(number, number)
                yield from uses if defined.isdisjoint(uses) else ()

    def _plant_genes(self, reading: Reading, suspected: set[str]) -> Iterator[Stretch]:
        """Arabidopsis genes have their full names and symbols in capitals, and their mutants in lower case."""
        words, text = reading.tokens.words, reading.tokens.text
        symbols, explained = set(), set()
        for form in reading.short_forms:
            short, long = reading.name(*form.defined_at), reading.name(*form.long)
            if long.isupper() and len(long) > 5:
                symbols.add(short)
                yield from form.uses
                if not words[form.long[0] - 1].isupper() and words[form.long[0] - 1] != "-":
                    yield from reading.occurrences(*form.long)
            elif not short[-1].isdigit():
                explained.add(short)
        for word in set(words) - explained:
            bare = word[2:] if species_prefix(word) == ARABIDOPSIS and word[2:].isupper() else word
            known = len(bare) > 1 and (bare.isupper() or bare[-1].isdigit()) and self._is_symbol(bare, ARABIDOPSIS)
            if setting := _ONLY_BESIDE.get(word):
                if not re.search(setting, text) or (word == "CO" and re.search(r"CO\W?[2₂]", text)):
                    continue
            elif word.isupper() and len(word) > 5:
                known |= any(hit.taxon == ARABIDOPSIS for hit in self._lexicon.hits(name_key(word)))
            chemical = any(hit.type == "chemical" for hit in self._lexicon.hits(name_key(word)))
            if known or (_PLANT_SYMBOL.fullmatch(word) and word in suspected and not chemical):
                symbols.add(word)
        for first, last, key in reading.matches:
            if reading.name(first, last).isupper() and any(h.taxon == ARABIDOPSIS for h in self._lexicon.hits(key)):
                yield first, last
        mutants = {symbol.lower() for symbol in symbols if len(symbol) > 2 and symbol[-1].isdigit()}
        mutants |= {
            word
            for word in words
            if word.islower() and len(word) < 5 and word.upper() in symbols and word not in _ENGLISH
        }
        yield from ((n, n) for n, word in enumerate(words) if word in symbols or word in mutants)

    def _bacterial_genes(self, reading: Reading, suspected: set[str]) -> Iterator[Stretch]:
        defined = {reading.name(*form.defined_at) for form in reading.short_forms}
        for number, word in enumerate(reading.tokens.words):
            is_likely = word in suspected or (word[0].islower() and word not in defined)
            if BACTERIAL_SYMBOL.fullmatch(word) and (is_likely or self._is_symbol(word[:4], E_COLI)):
                yield number, number

    def _enzymes(self, reading: Reading) -> Iterator[Stretch]:
        single = [(n, n, name_key(word)) for n, word in enumerate(reading.tokens.words) if word.endswith("ase")]
        for first, last, key in [*reading.matches, *single]:
            entries = self._lexicon.entries(
                hit for hit in self._lexicon.hits(key) if hit.type == "gene" and not hit.taxon
            )
            if key.endswith("ase") and any(entry.id.startswith("EC:") for entry in entries):
                yield first, last

    def _is_family(self, candidate: Candidate, reading: Reading) -> bool:
        if candidate.type != "protein":
            return False
        name = reading.name(candidate.first, candidate.last)
        return not (name[-1].isdigit() or self._is_symbol(name, HUMAN))

    def _is_symbol(self, word: str, taxon: str) -> bool:
        return any(hit.taxon == taxon and hit.preferred for hit in self._lexicon.hits(name_key(word)))


def _where_sure(candidates: Scores, agreed: Scores, reading: Reading) -> np.ndarray:
    allowed = blank_targets(reading)
    allowed[:, : len(THRESHOLDS)] = OUTSIDE
    for (first, last, kind), score in (candidates | agreed).items():
        if score > _UNSURE:
            allowed[first : last + 1, OUTPUTS.index("gene" if kind == "protein" else kind)] = UNKNOWN
    for form in reading.short_forms:
        if not reading.name(*form.long).isupper():
            absent = (allowed[form.long[0] : form.long[1] + 1, : len(THRESHOLDS)] == OUTSIDE).all(0)
            agreed = {
                c: score for c, score in agreed.items() if c[:2] not in form.uses or not absent[OUTPUTS.index(c.type)]
            }
            for first, last in form.uses if reading.name(*form.defined_at).isalpha() else ():
                if first == last and _stands_alone(first, agreed):
                    allowed[first, np.flatnonzero(absent)] = OUTSIDE
    for (first, last, kind), score in agreed.items():
        if score > _SURE:
            mark(allowed[:, OUTPUTS.index(kind)], first, last)
    return allowed


def _longest_apart(stretches: set[Stretch]) -> Iterator[Stretch]:
    taken: set[int] = set()
    for first, last in sorted(stretches, key=lambda at: (at[0] - at[1], at)):
        if taken.isdisjoint(range(first, last + 1)):
            taken.update(range(first, last + 1))
            yield first, last


def _stands_alone(token: int, agreed: Scores) -> bool:
    return not any(c.first <= token <= c.last and c.first < c.last for c in agreed)


def _overrule(allowed: np.ndarray, first: int, last: int, kind: str, agreed: Scores) -> None:
    """Marks a mention, unless the teacher found another of its type that reaches further."""
    if any(
        c.type == kind and c.first <= last and first <= c.last and (c.first < first or last < c.last) for c in agreed
    ):
        return
    if first == last:
        allowed[first, : len(THRESHOLDS)] = OUTSIDE
    mark(allowed[:, OUTPUTS.index(kind)], first, last)
