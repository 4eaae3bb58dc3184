"""The sign of a plain loss-of-function statement, which the models do not always turn round."""

import re
from typing import Literal

from pipelines.document import Span
from pipelines.relations.cues import LISTED, Wording

LOSS = r"(?:loss|lack|absence|deficiency|knock(?: - )?(?:down|out)|silencing|depletion|deletion|ablation|disruption)"
LOST_BEFORE = re.compile(
    rf"\b{LOSS}(?: of function| - of - function)? (?:of|in) (?:the |endogenous )?$|\b(?:silencing|lacking) $"
)
LOST_AFTER = re.compile(
    rf"@(?: - \d+)? (?:- )?(?:{LOSS}|mutants?|null|deficient|depleted|silenced|rnai|s[ih]rna)\b(?! of)"
)
GAINED = re.compile(r"\b(?:activated|active|gain - of - function)(?: \w+)? $")
RISES = re.compile(r"\b(?:increas|elevat|enhanc|induc|up(?: - )?regulat|higher|derepress|promot(?!er)|activat)\w*")
FALLS = re.compile(
    r"\b(?:decreas|reduc|lower|diminish|down(?: - )?regulat|suppress|repress(?!or)|inhibit(?!or)|abolish|attenuat)\w*"
)
# Anything that makes it more than one cause and one effect.
INVOLVED = re.compile(
    r"@|;|- (?:induced|mediated)|\b(?:but|whereas|while|which|that|not|no|loss|via|through|methylation)\b"
    r"|\b(?:revers|rescu|block|prevent|abrogat|impair)"
)


def sign_after_loss(wording: Wording, extent: Span, regulator_first: bool) -> Literal["+", "-"] | None:
    """If the target rises when the regulator is lost, that is repression. A gain-of-function mutant is no loss."""
    text, (first, last) = wording.text, extent
    regulator = first if regulator_first else last - 1
    if not (LOST_BEFORE.search(text, 0, regulator) or LOST_AFTER.match(text, regulator)):
        return None
    between = LISTED.sub("@", text[first:last])[1:-1]
    rises, falls = (len(words.findall(between)) for words in (RISES, FALLS))
    if INVOLVED.search(between) or rises + falls != 1:
        return None
    return "+" if bool(rises) == bool(GAINED.search(text, 0, regulator)) else "-"
