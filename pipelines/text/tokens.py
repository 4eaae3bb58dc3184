"""The tokens that mentions begin and end on."""

import re
from itertools import accumulate

TOKEN = re.compile(r"([^\W_]+|\S)")

FUNCTION_WORDS = frozenset(
    """a about after all also an and are as at be been between both but by can could did do does during each for from
    had has have here however if in into is it its may more most no nor not of on only or other our such than that the
    their then there these they this those through thus to under using via was we were when where whereas whether which
    while who will with within without""".split()  # noqa: SIM905
)


class Tokens:
    """A text's runs of letters and digits, and each other character that is not a space."""

    def __init__(self, text: str) -> None:
        pieces = TOKEN.split(text)
        edges = list(accumulate(map(len, pieces)))
        self.text = text
        self.words: list[str] = pieces[1::2]
        self.gaps: list[str] = pieces[:-1:2]  # the space before each
        self.starts = edges[:-1:2]
        self.ends = edges[1::2]

    def __len__(self) -> int:
        return len(self.words)
