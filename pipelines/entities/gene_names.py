"""The ways in which papers write a gene's name, traced back to the lexicon's."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from pipelines.lexicons.keys import americanised, name_key, words_of
from pipelines.lexicons.lexicon import ARABIDOPSIS, Lexicon

# How a variant came about, from the surest to the most doubtful.
AS_WRITTEN, WITHOUT_PREFIX, RESPELT, TRIMMED, EXTENDED, LEARNT, ORTHOLOGUE = STEPS = range(7)

BACTERIAL_SYMBOL = re.compile(r"[A-Za-z][a-z]{2}(?![DR]NA|[AG]TP|NP|[OD]H|CO)[A-Z]{1,5}\d?")
_PREFIXES = {
    prefix: taxon
    for taxon, prefixes in {
        "9606": "h hu Hs hs hsa- rh", "10090": "m Mm mmu-", "10116": "r rno-", "7227": "d Dm", "8355": "x X Xl",
        "7955": "z zf", "4932": "y Sc", "4896": "Sp", "6239": "Ce", "562": "Ec", "3702": "At Ath", "4530": "Os",
        "4577": "Zm", "4565": "Ta", "4513": "Hv", "4081": "Sl Le", "4113": "St", "4097": "Nt", "4100": "Nb",
        "3847": "Gm", "3880": "Mt", "3708": "Bn", "3635": "Gh", "29760": "Vv", "3750": "Md",
    }.items()
    for prefix in prefixes.split()
}  # fmt: skip
_PREFIXED = re.compile(
    f"({'|'.join(sorted(_PREFIXES, key=len, reverse=True))})" + r"(?:(?<!X)-?(?=[A-Z].)|(?<=-)|(?<=X)(?=[a-z]{3}))(.+)"
)
_NUMERALS = dict(zip("i ii iii iv v vi vii viii ix x xi xii".split(), map(str, range(1, 13)), strict=True))  # noqa: SIM905
_LETTERS = {"alpha": "a", "beta": "b", "gamma": "g", "delta": "d", "epsilon": "e", "kappa": "k", "zeta": "z"}
_GREEK = re.compile("|".join(_LETTERS))
_NOISE = frozenset(
    {"protein", "proteins", "gene", "genes", "the", "type", "subunit", "isoform", "mrna", "human", "mouse", "rat", "of"}
)
_DECORATION = re.compile(
    r"^Δ|^(?:p-?|phospho-|si-?|sh-?|s|c-|pro-?)(?=[A-Z])|(?<=\d)p$|(?<=\d)-\d+$|-[35]p$|(?:KO|ko|tg|Tg|ox|OX|-/-|Δ|Delta)$"
)
_MUTATION = re.compile(r"[A-Z]\d{2,5}(?:[A-Z]|del|fs\w*)|rs\d{3,}")
_RESTRICTION_ENZYME = re.compile(r"[A-Z][a-z]{2}[A-Zdcf\d]{0,3} ?(?:I{1,3}|I?V|(?<=[A-Z])1)")
_DIGESTION = re.compile("restriction|digest|RFLP|polymorphism")
_LIST = re.compile(
    r"(.*?[^\W\d][- ]?)(\d+[a-zA-Z]?|[A-Z]|alpha|beta|[αβ])"
    r"((?:(?:/|,? and |, | or )-?(?:\d+[a-zA-Z]?|[A-Z]|beta|gamma|[βγ]))+)"
)


class Variant(NamedTuple):
    key: str
    step: int
    spelling: str  # to compare letter case with


def species_prefix(name: str) -> str | None:
    """The species that the "h" of hRXRα or the "At" of AtFT stands for."""
    if re.match(r"AT[1-5CM]G\d{5}", name, re.IGNORECASE):
        return ARABIDOPSIS
    prefixed = _PREFIXED.fullmatch(name)
    return _PREFIXES[prefixed[1]] if prefixed else None


def is_lookalike(name: str, text: str, lexicon: Lexicon) -> bool:
    """Mutations, the restriction enzymes that find them, and the kidneys' eGFR are spelt like genes."""
    if not (_MUTATION.fullmatch(name) or (_RESTRICTION_ENZYME.fullmatch(name) and _DIGESTION.search(text))):
        return name == "eGFR"
    return not any(hit.taxon for hit in lexicon.hits(name_key(name)))


def undecorated(word: str) -> str | None:
    """The symbol within "AtFT", "siTP53" or "Rrs1p"."""
    prefixed = _PREFIXED.fullmatch(word)
    bare = prefixed[2] if prefixed else _DECORATION.sub("", word)
    return bare if bare != word else None


def members(name: str) -> list[str]:
    """Turns "Smad1/5/8" into its three names."""
    listed = _LIST.fullmatch(name)
    if not listed:
        return [name]
    return [listed[1] + suffix for suffix in [listed[2], *re.findall(r"(?!and|or|nd|d |r )[^\W_]+", listed[3])]]


def variants(name: str) -> list[Variant]:
    found: dict[str, Variant] = {}
    for variant in _variants(name):
        found.setdefault(variant.key, variant)
    return [variant for key, variant in found.items() if key]


def _variants(name: str) -> Iterator[Variant]:
    yield Variant(name_key(name), AS_WRITTEN, name)
    if prefixed := _PREFIXED.fullmatch(name):
        yield Variant(name_key(prefixed[2]), WITHOUT_PREFIX, prefixed[2])
    bare = prefixed[2] if prefixed else name
    words = words_of(re.sub(r"\s*\([^()]*\)", "", bare))
    for step, kept in ((RESPELT, words), (TRIMMED, [word for word in words if word not in _NOISE])):
        key = "".join(kept)
        arabic = "".join(_NUMERALS.get(word, word) for word in kept)
        for respelt in (
            key,
            americanised(key),
            arabic,
            _GREEK.sub(lambda greek: _LETTERS[greek[0]], arabic),
            re.sub("^microrna", "mir", key),
        ):
            yield Variant(respelt, step, bare)
    for source in (name, bare):
        trimmed = _DECORATION.sub("", source)
        yield Variant(name_key(trimmed), TRIMMED, trimmed)
    key = name_key(bare)
    if bare.endswith("s"):
        yield Variant(key[:-1], TRIMMED, bare[:-1])
    if len(key) > 2:
        yield from (Variant(key + ending, EXTENDED, bare) for ending in ("1", "a", "protein"))
