"""The words in which curators and their tools write a decision."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

from pipelines.paper import Paper, Record
from pipelines.readers import fields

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
_UNDECIDED = ("-1", "-1.0", "undecided", "not seen")  # -1 is ASReview's mark for a record that nobody saw
_NOTED = re.compile(r"ASReview_(relevant|irrelevant)|RAYYAN-INCLUSION: \{(.*?)\}")


def label_of(value: str) -> str | None:
    """ "relevant", "irrelevant" or "unsure", if the value is a decision."""
    words = unicodedata.normalize("NFKC", value).strip().rstrip(".!").lower()
    return _LABELS.get(re.sub(r"(?<=[a-z])[\s_-]+", " ", words))


def labels_in_cell(cell: str) -> list[str]:
    """Decisions in their one spelling; any other word, such as a topic, as it is."""
    return [label_of(value) or value for value in fields.split_list(cell) if value.lower() not in _UNDECIDED]


def labels_in_note(note: str) -> list[str]:
    """The decision that ASReview or Rayyan left in a note."""
    votes = [vote for own, team in _NOTED.findall(note) for vote in (own, *re.findall(r'=>\s*"(\w+)"', team))]
    return agreed(votes)


def agreed(votes: list[str]) -> list[str]:
    """The one decision among the words, if any. Screeners who disagree make it "unsure"."""
    labels = {label for vote in votes if (label := label_of(vote))}
    return ["unsure"] if len(labels) > 1 else list(labels)


def labelled(records: Iterable[Record], label: str | None) -> Iterator[Record]:
    """The records, with the label on each paper that states none of its own."""
    for record in records:
        if label and isinstance(record, Paper) and not record.labels:
            record.labels = [label]
        yield record


def label_of_file(name: str) -> str | None:
    """The decision that a name such as Positive_3.json or "not relevant 2024.txt" states, and nothing besides.

    "gram-negative.ris" and "positive-selection.txt" name a subject, so they state none.
    """
    words = re.sub(r"[\W\d_]+", " ", name.partition(".")[0].lower()).strip()
    for label, pattern in _NAME_WORDS.items():
        if re.fullmatch(rf"(?:(?:pmids?|papers|all) )?(?:{pattern})(?: (?:pmids?|ids|papers|articles|list))?", words):
            return label
    return None
