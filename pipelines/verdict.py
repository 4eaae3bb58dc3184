"""What triage says about one paper for one watch."""

from typing import Literal

from msgspec import Struct

Band = Literal["accept", "likely", "unlikely", "discard", "review"]

# Values of Verdict.reason.
SAMPLED_DISCARD = "drawn at random from the discards, to measure what they miss"
ONLY_A_TITLE = "a title alone is too little to discard a paper on"


class Verdict(Struct, omit_defaults=True):
    band: Band
    probability: float | None = None  # None while the watch has no model
    words: list[str] = []  # the words that weighed most
    sentence: str = ""  # the sentence that weighed most
    keywords: list[str] = []  # the watch's keywords that the paper holds
    reason: str = ""  # set when a rule and not the probability chose the band
