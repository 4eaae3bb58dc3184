"""The words in which curators and their tools write a decision."""

import re

_SPELLINGS = {
    "relevant": "relevant, 1, 1.0, +1, +, true, yes, y, include, included, inclusion, in, accept, accepted, keep, "
    "positive, pos",
    "irrelevant": "irrelevant, 0, 0.0, false, no, n, exclude, excluded, exclusion, out, reject, rejected, discard, "
    "discarded, negative, neg, not relevant, non relevant, nonrelevant, not included",
    "unsure": "unsure, maybe, uncertain, unclear, ?",
}
_LABELS = {spelling: label for label, spellings in _SPELLINGS.items() for spelling in spellings.split(", ")}
_NAME_WORDS = {
    "relevant": r"relevant|positives?|included|accepted",
    "irrelevant": r"(?:ir|non ?|not ?)relevant|negatives?|excluded|rejected|not ?(?:included|accepted)",
}


def label_of(value: str) -> str | None:
    """ "relevant", "irrelevant" or "unsure", if the value is a decision."""
    return _LABELS.get(re.sub(r"(?<=[a-z])[\s_-]+", " ", value.strip().lower()))


def label_of_file(name: str) -> str | None:
    """The decision that a name such as Positive_3.json or "not relevant 2024.txt" states, and nothing besides.

    "gram-negative.ris" and "positive-selection.txt" name a subject, so they state none.
    """
    words = re.sub(r"[\W\d_]+", " ", name.partition(".")[0].lower()).strip()
    for label, pattern in _NAME_WORDS.items():
        if re.fullmatch(rf"(?:(?:pmids?|papers|all) )?(?:{pattern})(?: (?:pmids?|ids|papers|articles|list))?", words):
            return label
    return None
