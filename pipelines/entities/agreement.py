"""Chooses a paper's mentions from the candidates, so that a name keeps one reading and a short form its long form's."""

from collections import defaultdict

from pipelines.entities.features import Reading, ShortForm, Stretch
from pipelines.entities.recogniser import Candidate

Scores = dict[Candidate, float]

THRESHOLDS = {"gene": 0.35, "species": 0.35, "brain_region": 0.33, "chemical": 0.42, "disease": 0.38, "location": 0.35}
_WORTH_SPREADING = 0.25
_WEIGHT_OF_OTHERS = 0.5
_WEIGHT_OF_LONG_FORM, _WEIGHT_OF_SHORT_FORM = 0.5, 0.6
_SURE = 0.7


def agree(candidates: Scores, reading: Reading) -> Scores:
    scores = {candidate: score for candidate, score in candidates.items() if candidate.type in THRESHOLDS}
    _spread(scores, reading)
    ends: dict[int, list[Candidate]] = {form.long[1]: [] for form in reading.short_forms}
    for candidate in scores if ends else ():
        for token in ends.keys() & range(candidate.first, candidate.last + 1):
            ends[token].append(candidate)
    for form in reading.short_forms:
        _follow_short_form(scores, form, ends[form.long[1]])
        _follow_long_form(scores, form, ends[form.long[1]], reading)
    return best_apart(_one_reading(scores, reading))


def _spread(scores: Scores, reading: Reading) -> None:
    """Moves each occurrence of a name towards the mean of all that do not lie within a longer name."""
    likely = best_apart({c: score for c, score in scores.items() if score > _WORTH_SPREADING})
    covering = {(token, c.type): c for c in likely for token in range(c.first, c.last + 1)}
    for (_, kind), candidate in {(reading.name(c.first, c.last), c.type): c for c in likely}.items():
        free = []
        for first, last in reading.occurrences(candidate.first, candidate.last):
            around = covering.get((first, kind)) or covering.get((last, kind))
            if not around or (first <= around.first and around.last <= last):
                free.append(Candidate(first, last, kind))
        mean = sum(scores.get(occurrence, 0.0) for occurrence in free) / len(free)
        for occurrence in free:
            own = scores.get(occurrence, 0.0)
            scores[occurrence] = own + _WEIGHT_OF_OTHERS * (mean - own)


def _follow_short_form(scores: Scores, form: ShortForm, at_its_end: list[Candidate]) -> None:
    """A gene's full name may be any words at all, such as "sonic hedgehog (Shh)"."""
    short = sum(scores.get(Candidate(*use, "gene"), 0.0) for use in form.uses) / len(form.uses)
    rivals = (scores.get(c, 0.0) for c in at_its_end if c.type in ("gene", "disease"))
    if short > _SURE and max(rivals, default=0.0) < THRESHOLDS["gene"]:
        scores[Candidate(*form.long, "gene")] = _WEIGHT_OF_SHORT_FORM * short
        at_its_end[:] = dict.fromkeys([*at_its_end, Candidate(*form.long, "gene")])


def _follow_long_form(scores: Scores, form: ShortForm, at_its_end: list[Candidate], reading: Reading) -> None:
    first, last = form.long
    of_long: dict[str, float] = defaultdict(float)
    for candidate in at_its_end:
        if candidate.first <= first + 1 or candidate.first < last:
            of_long[candidate.type] += scores.get(candidate, 0.0) * (1 if candidate.first <= first else 0.7)
    for kind in THRESHOLDS:
        own = [scores.get(Candidate(*use, kind), 0.0) for use in form.uses]
        long = min(of_long[kind], 1.0)
        if not (long or any(own)):
            continue
        for use, score in zip(form.uses, own, strict=True):
            if kind != "brain_region":
                scores[Candidate(*use, kind)] = score + _WEIGHT_OF_LONG_FORM * (long - score) * (
                    1 if long > score else 0.5
                )
            elif _glosses(use, form, reading):
                scores.pop(Candidate(*use, kind), None)
            else:
                scores[Candidate(*use, kind)] = max(score, 0.9 * long)


def _glosses(use: Stretch, form: ShortForm, reading: Reading) -> bool:
    """In "the subthalamic nucleus (STh)", anatomists count one mention."""
    words = reading.tokens.words
    return words[use[0] - 1] == "(" and words[use[0] - 2].lower() == words[form.long[1]].lower()


def _one_reading(scores: Scores, reading: Reading) -> Scores:
    passed = {candidate: score for candidate, score in scores.items() if score >= THRESHOLDS[candidate.type]}
    votes: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for candidate, score in best_apart(passed).items():
        votes[reading.name(candidate.first, candidate.last)][candidate.type] += score
    reading_of = {name: max(kinds, key=kinds.__getitem__) for name, kinds in votes.items()}
    return {c: score for c, score in passed.items() if reading_of.get(reading.name(c.first, c.last)) == c.type}


def best_apart(scores: Scores) -> Scores:
    """The best candidates that do not overlap another of their type."""
    taken: set[tuple[int, str]] = set()
    kept = {}
    for candidate in sorted(scores, key=scores.__getitem__, reverse=True):
        tokens = [(token, candidate.type) for token in range(candidate.first, candidate.last + 1)]
        if taken.isdisjoint(tokens):
            taken.update(tokens)
            kept[candidate] = scores[candidate]
    return kept
