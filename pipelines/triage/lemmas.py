"""Reduces the inflected forms of a word to one key, by rule: "trace", "traced" and "tracing" give "trac"."""

import re

_IRREGULAR = {
    "mice": "mouse", "leaves": "leaf", "children": "child", "women": "woman", "men": "man", "feet": "foot",
    "teeth": "tooth", "calves": "calf", "halves": "half", "genera": "genus", "loci": "locus", "foci": "focus",
    "nuclei": "nucleus", "nucleoli": "nucleolus", "fungi": "fungus", "stimuli": "stimulus", "gyri": "gyrus",
    "sulci": "sulcus", "calli": "callus", "bacilli": "bacillus", "glomeruli": "glomerulus", "villi": "villus",
    "colliculi": "colliculus", "hippocampi": "hippocampus", "thalami": "thalamus", "somata": "soma",
    "stomata": "stoma", "plasmodesmata": "plasmodesma", "mitochondria": "mitochondrion", "ganglia": "ganglion",
    "criteria": "criterion", "phenomena": "phenomenon", "taxa": "taxon", "bacteria": "bacterium", "cilia": "cilium",
    "flagella": "flagellum", "primordia": "primordium", "epithelia": "epithelium", "filopodia": "filopodium",
    "media": "medium", "spectra": "spectrum", "septa": "septum", "cortices": "cortex", "apices": "apex",
    "matrices": "matrix", "indices": "index", "helices": "helix", "axes": "axis", "testes": "testis",
    "analyses": "analysis", "hypotheses": "hypothesis", "diagnoses": "diagnosis", "metastases": "metastasis",
    "mitoses": "mitosis", "syntheses": "synthesis", "bound": "bind", "grew": "grow", "grown": "grow",
    "drew": "draw", "drawn": "draw", "fed": "feed", "bred": "breed", "shown": "show", "frozen": "freeze",
    "used": "use", "using": "use", "aged": "age", "aging": "age", "ageing": "age", "died": "die", "dying": "die",
}  # fmt: skip
# These only look inflected.
_WHOLE = frozenset({"species", "series", "seedling", "sibling", "during", "aids", "news", "lens", "bias", "herring"})
_VERB = re.compile(r"(.*[aeiouy].*?)(?:ing|(?<!e)ed)")
_ENDINGS = ("", "e", "s", "es", "ed", "ing", "ae", "y", "ies", "ied")


def lemma(word: str) -> str:
    """The key of a lower-case word. It need not be a word itself."""
    word = _IRREGULAR.get(word, word)
    if len(word) < 4 or word in _WHOLE or not word.isalpha():
        return word
    if len(word) > 4 and word.endswith(("ies", "ied")):
        word = word[:-3] + "y"
    elif len(word) > 4 and word.endswith("xes"):
        word = word[:-2]
    elif word.endswith("s") and not word.endswith(("ss", "us", "is")):
        word = word[:-1]
    if word not in _WHOLE and (verb := _VERB.fullmatch(word)) and len(verb[1]) > 2:
        word = verb[1]
        if len(word) == 3:
            return word + "e" if word[-1] not in "wxy" and word[0] not in "aeiou" else word  # "coding", but "fixed"
        if len(word) == 4 and word[-1] == word[-2] and word[-1] not in "lsfz":
            return word[:-1]  # "mapped", but "filled"
    if len(word) > 4 and word.endswith("e"):
        word = word[:-1]
    if len(word) > 4 and word[-1] == word[-2] and word[-1] != "s":
        word = word[:-1]  # "labelled" and "labeled"
    return word


def inflections(word: str) -> set[str]:
    """Every spelling that has the same lemma as a lower-case word."""
    key = lemma(word)
    candidates = {stem + ending for stem in (key, key[:-1], key + key[-1]) for ending in _ENDINGS}
    return {word} | {form for form in candidates | _IRREGULAR.keys() if lemma(form) == key}
