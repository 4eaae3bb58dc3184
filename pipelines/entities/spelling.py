"""What a word's spelling says about it, for words that the recogniser has seen and those it has not."""

import re
import zlib

from pipelines.lexicons.keys import fold

BUCKETS = 32_749
_DIGITS = re.compile(r"\d+")
_SHAPES = str.maketrans(
    dict.fromkeys("abcdefghijklmnopqrstuvwxyz", "x")
    | dict.fromkeys("ABCDEFGHIJKLMNOPQRSTUVWXYZ", "X")
    | dict.fromkeys("0123456789", "0")
    | dict.fromkeys("αβγδεζηθικλμνξπρστφχψω", "g")
)
_LONG_RUN = re.compile(r"(.)\1{3,}")
_DASHES = str.maketrans("‐‑‒–−′’‘“”", "-----'''\"\"")


def shape(word: str) -> str:
    return _LONG_RUN.sub(r"\1\1\1", word.translate(_SHAPES))[:8]


def forms(word: str) -> list[str]:
    """Ever vaguer names for a word. It gets the vector of the first that is in the vocabulary."""
    plain = word.translate(_DASHES)
    plain = plain.lower() if plain[1:].islower() and plain.isalpha() else plain
    masked, outline = _DIGITS.sub("#", fold(plain)), shape(plain)
    return [plain, masked, f"<{outline}>{masked[-3:]}", f"<{outline}>", "<>"]


def buckets(word: str) -> list[int]:
    """Hashes of the word, its shape and its pieces."""
    folded = fold(word.translate(_DASHES))[:40]
    marked = f"<{_DIGITS.sub('#', folded)}>"
    pieces = [f"w {folded}", f"s {shape(word)}", f"l {min(len(word), 12)}{word[0].isupper()}{word.isupper()}"]
    pieces += [marked[:3], marked[-2:], marked[-3:], marked[-4:], marked[-6:]]
    pieces += [marked[start : start + 4] for start in range(len(marked) - 4)]
    return [zlib.crc32(piece.encode(errors="replace")) % BUCKETS for piece in pieces]
