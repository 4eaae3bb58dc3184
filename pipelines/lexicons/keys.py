"""Folds the spellings of a name into the key that lexicons are searched by."""

import re
import unicodedata
from collections.abc import Iterator

from pipelines.text.tokens import FUNCTION_WORDS

_GREEK_NAMES = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho sigma sigma tau"
    " upsilon phi chi psi omega"
)
_GREEK = {ord("α") + number: name for number, name in enumerate(_GREEK_NAMES.split())} | {ord("ß"): "beta"}
_WORD = re.compile(r"[^\W_]+")
_NOT_WORD = re.compile(r"[\W_]+")

# Latin and English forms of anatomical words, and adjectives that no ending connects to their noun.
_SAME_STEM = {
    "cortic": "cortex", "neocortic": "neocortex", "nuclear": "nucle",
    "amygdaloid": "amygdal", "amygdalar": "amygdal", "cerebellar": "cerebell", "collicular": "collicul",
    "habenular": "habenul", "insular": "insul", "medullary": "medull", "pontine": "pon", "pont": "pon",
    "pontin": "pon", "olivary": "oliv", "mesencephal": "midbrain", "bodies": "body", "grey": "gray",
    "bulbar": "bulb", "part": "", "par": "", "division": "", "subdivision": "", "portion": "",
}  # fmt: skip
_ENDING = re.compile(r"(?<=\w{3})(?:alis|ales|ale|al|ic|us|um|is|ae|es|on|a|i|e|s)$")
_AMERICAN = {
    "tumour": "tumor", "aemi": "emi", "haem": "hem", "oedem": "edem", "oesoph": "esoph", "oestr": "estr",
    "rrhoea": "rrhea", "sulph": "sulf", "centre": "center",
}  # fmt: skip
_BRITISH = re.compile("|".join(_AMERICAN))
_PLURALS = (("ies", "y"), ("s", ""), ("es", ""), ("ae", "a"), ("i", "us"), ("a", "um"), ("a", "on"), ("es", "is"))


def fold(text: str) -> str:
    """Lower case without accents, with Greek letters spelt out."""
    if text.isascii():
        return text.lower()
    letters = unicodedata.normalize("NFKD", text).lower().translate(_GREEK)
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def name_key(name: str) -> str:
    """One key for "IL-1β", "IL1 beta" and "il-1beta"."""
    return _NOT_WORD.sub("", fold(name))


def americanised(key: str) -> str:
    return _BRITISH.sub(lambda british: _AMERICAN[british[0]], key)


def words_of(name: str) -> list[str]:
    return _WORD.findall(fold(name))


def singulars(key: str) -> Iterator[str]:
    if len(key) > 3:
        yield from (key.removesuffix(plural) + singular for plural, singular in _PLURALS if key.endswith(plural))


def stems_of(name: str) -> list[str]:
    words = words_of(name.lower().replace("mamill", "mammill"))
    stems = (word if word in _SAME_STEM else _ENDING.sub("", word) for word in words if word not in FUNCTION_WORDS)
    return [kept for stem in stems if (kept := _SAME_STEM.get(stem, stem))]


def bag_key(stems: list[str]) -> str:
    """One key for "lateral thalamic nuclei" and "nucleus lateralis thalami". No name's own key starts like it."""
    return "~" + " ".join(sorted(set(stems)))
