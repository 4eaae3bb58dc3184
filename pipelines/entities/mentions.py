"""A text's mentions: those that the recogniser finds, and those that a table lists."""

import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from pipelines.document import Entity, Span
from pipelines.entities.agreement import THRESHOLDS, Scores, agree
from pipelines.entities.features import Reading
from pipelines.entities.gene_mentions import outside_genes, with_arms, with_declared, without_mutation
from pipelines.entities.gene_names import is_lookalike
from pipelines.entities.matching import Match, word_key
from pipelines.entities.recogniser import Candidate, Recogniser
from pipelines.lexicons.keys import name_key
from pipelines.lexicons.lexicon import Lexicon
from pipelines.lexicons.table import Hit

# Organisms that only lend their name to a method or a reagent.
REAGENT = re.compile(
    r"horseradish|firefly luc|renilla|wheat[- ]germ|phaseolus vulgaris\W+leu[ck]o|(?:cholera|pertussis) toxin"
    r"|(?:bovine|calf|horse|goat) serum|yeast[- ](?:one|two|three|[123]|extract)\b"
    r"|(?:pseudo)?rabies virus\W+(?:trac|inject|label)",
    re.IGNORECASE,
)
_SHORTEST_IN_ANY_CASE = 5


class MentionFinder:
    def __init__(self, folder: Path, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._recogniser = Recogniser(folder, lexicon)
        self._listed_as = lru_cache(maxsize=100_000)(self._listing)
        self._key_if_listed = lru_cache(maxsize=100_000)(self._word_listing)

    def find(self, reading: Reading) -> list[Entity]:
        candidates = with_declared(self._recogniser.candidates(reading), reading, self._lexicon)
        scores = outside_genes(with_arms(agree(candidates, reading), reading))
        scores = {candidate: score for candidate, score in scores.items() if not self._misleads(candidate, reading)}
        for listed, is_own in self._listed(reading):
            _add_listed(scores, listed, is_own)
        if self._lexicon.blocked:
            scores = {c: score for c, score in scores.items() if not self._is_blocked(reading.name(c.first, c.last))}
        ordered = sorted(scores, key=lambda candidate: (candidate.first, -candidate.last, candidate.type))
        return [
            Entity(f"T{number}", c.type, *self._span(c, reading), confidence=round(scores[c], 3))
            for number, c in enumerate(ordered, 1)
        ]

    def _span(self, candidate: Candidate, reading: Reading) -> Span:
        if candidate.type == "gene":
            return without_mutation(candidate, reading, self._lexicon)
        return reading.span(candidate.first, candidate.last)

    def _misleads(self, candidate: Candidate, reading: Reading) -> bool:
        first, last, kind = candidate
        if kind == "species":
            return bool(REAGENT.match(reading.tokens.text, reading.tokens.starts[first]))
        return kind == "gene" and is_lookalike(reading.name(first, last), reading.tokens.text, self._lexicon)

    def _is_blocked(self, name: str) -> bool:
        return not self._lexicon.blocked.isdisjoint([name_key(name), name_key(name.removesuffix("s"))])

    def _listed(self, reading: Reading) -> Iterator[tuple[Candidate, bool]]:
        """Methods, a lab's own names and the types that no recogniser knows; and whether each is a lab's own."""
        words = enumerate(map(self._key_if_listed, reading.tokens.words))
        matches = [Match(n, n, key) for n, key in words if key] + [m for m in reading.matches if self._listed_as(m.key)]
        found: dict[tuple[int, int], Hit] = {}
        reached = -1
        for first, last, key in sorted(matches, key=lambda match: (match.first, -match.last)):
            hits = (hit for hit in self._listed_as(key) if self._fits(reading.name(first, last), key, hit))
            if first > reached and (hit := next(hits, None)):
                found[first, last], reached = hit, last
        for form in reading.short_forms if found else ():
            meant = next((hit for (_, last), hit in found.items() if last == form.long[1]), None)
            for use in form.uses:
                if meant and meant.type not in THRESHOLDS:
                    found[use] = meant
                elif use in found and not found[use].table.header.always_tagged:
                    del found[use]
        return ((Candidate(*at, hit.type), hit.table.header.always_tagged) for at, hit in found.items())

    def _fits(self, name: str, key: str, hit: Hit) -> bool:
        """A short name must be written as the table has it: "ChIP" is a method, but "chip" and "CHIP" are not."""
        if name.count("(") != name.count(")"):
            return False
        if len(key) >= _SHORTEST_IN_ANY_CASE or not key.isalpha():
            return True
        letters = "".join(filter(str.isalpha, name))[: len(key)]
        spellings = {"".join(filter(str.isalpha, known)) for known in self._lexicon.unpack(hit).names}
        return not spellings.isdisjoint([letters, letters[0].lower() + letters[1:]])

    def _listing(self, key: str) -> list[Hit]:
        hits = self._lexicon.hits(key)
        return [hit for hit in hits if hit.table.header.always_tagged or hit.type not in THRESHOLDS]

    def _word_listing(self, word: str) -> str | None:
        keys = word_key(word, self._lexicon), name_key(word.removesuffix("s"))
        return next((key for key in keys if key and self._listed_as(key)), None)


def _add_listed(scores: Scores, listed: Candidate, is_own: bool) -> None:
    """A lab's name displaces the recogniser's reading of the same words; any other yields to a longer mention."""
    touching = [c for c in scores if c.first <= listed.last and listed.first <= c.last]
    within = [c for c in touching if listed.first <= c.first and c.last <= listed.last]
    rivals = [c for c in touching if c.type == listed.type and c not in within]
    if not is_own and any(c not in within or c[:2] == listed[:2] for c in touching if c.type == "gene"):
        return
    for candidate in within + rivals:
        if candidate.type == listed.type or candidate[:2] == listed[:2]:
            del scores[candidate]
    scores[listed] = 1.0
