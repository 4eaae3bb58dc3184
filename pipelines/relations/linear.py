"""A linear model over the words around a pair. It decides which sentences the encoder reads, and is blended with it."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from pathlib import Path

import numpy as np

from pipelines.relations.candidates import View

SUFFIX = re.compile(r"(?<=\w{4})(?:ions?|ing|ed|es|e|s|ly)$")
NUMBER = re.compile(r"\d+")
# Other mentions are written "@g", "@c" and so on, so that these can shorten a stretch to its skeleton.
ASIDE = re.compile(r" ?\( [^()]*\)")
LISTED = re.compile(r"(@\w)(?: (?:, |/ |- |and |or |the )*\1)+")
LIST_TAIL = re.compile(r"^(?:\) ?)?(?:(?:, |/ |and |or )+(?:the )?@\w ?)*")
LIST_HEAD = re.compile(r"(?:@\w (?:, ?|/ ?|and ?|or ?)+(?:the ?)?)?(?:@\w )?(?:\()?$")
WORDS = re.compile(r"[^\W\d_]+")
LOSS = re.compile(
    r"knock|silenc|deplet|delet|defici|loss|lack|mutant|mutation|absence|ablat|inactivat|disrupt|null|^s[ih]rna|^rnai|dominant"
)
DOWN = re.compile(
    r"repress|suppress|inhibit|^down|reduc|decreas|attenuat|abolish|abrogat|block|negativ|impair|diminish|prevent|^lower"
)
UP = re.compile(
    r"activat|induc|^up|increas|enhanc|stimulat|promot[ei](?!r)|elevat|positiv|augment|requir|restor|overexpr"
)
FILLER = frozenset({"the", "a", "an", "also", "both", "its", "their"})


def bucket(count: int) -> int:
    return count if count < 5 else 2 + count.bit_length()


def _skeleton(words: list[str]) -> str:
    return LISTED.sub(r"\1", ASIDE.sub("", " ".join([word for word in words if word not in FILLER])))


@lru_cache(maxsize=50_000)
def _tendency(word: str) -> str:
    return "0" if LOSS.search(word) else "-" if DOWN.search(word) else "+" if UP.search(word) else ""


def pair_features(view: View) -> Iterator[set[str]]:
    """The features of each pair of the view."""
    words = [
        "@" + kind[0] if kind else NUMBER.sub("0", word.lower())
        for word, kind in zip(view.words, view.types, strict=True)
    ]
    stems = {word: SUFFIX.sub("", word)[:8] for word in words}
    names = [" ".join(view.words[start:end]).lower() for start, end in view.places]
    # What surrounds a mention once the rest of its own list is left out.
    lefts = [["^", "^", "^", *LIST_HEAD.sub("", _skeleton(words[:start])).split()] for start, _ in view.places]
    rights = [[*LIST_TAIL.sub("", _skeleton(words[end:])).split(), "$", "$", "$"] for _, end in view.places]

    def around(index: int, role: str) -> list[str]:
        (start, end), left, right = view.places[index], lefts[index], rights[index]
        name = WORDS.findall(names[index]) or [""]
        return [
            f"{role}={names[index]}",
            f"{role}.last={name[-1]}",
            f"{role}.ending={name[-1][-2:]}",
            *(f"{role}.word={word}" for word in name),
            f"{role}.touch<{words[start - 1] if start else '^'}",
            f"{role}.touch>{' '.join(words[end : end + 1])}",
            f"{role}.touch>>{' '.join(words[end : end + 2])}",
            f"{role}<{left[-1]}",
            f"{role}<{left[-2]} {left[-1]}",
            f"{role}<{left[-3]} {left[-2]} {left[-1]}",
            f"{role}>{right[0]}",
            f"{role}>{right[0]} {right[1]}",
            f"{role}<>{left[-1]} {right[0]}",
            *(f"{role}.near<{stems.get(word, word)}" for word in left[-4:]),
            *(f"{role}.near>{stems.get(word, word)}" for word in right[:4]),
            f"{role}.repeats={bucket(names.count(names[index]))}",
            f"{role}.nested={sum(s < end and start < e for s, e in view.places) > 1}",
        ]

    as_first = [[*around(i, "a"), *(f"before={stems.get(word, word)}" for word in lefts[i])] for i in range(len(names))]
    as_second = [
        [*around(i, "b"), *(f"after={stems.get(word, word)}" for word in rights[i])] for i in range(len(names))
    ]
    for i, j in view.pairs:
        (_, first_end), (second_start, _) = view.places[i], view.places[j]
        gap = words[first_end:second_start]
        between = LIST_HEAD.sub("", LIST_TAIL.sub("", _skeleton(gap))).split()
        stemmed = ["^", *(stems.get(word, word) for word in between), "$"]
        left, right = lefts[i], rights[j]
        opening = f"{stems.get(left[-2], '')} {left[-1]}"
        size = bucket(len(between))
        features = {
            "bias",
            *as_first[i],
            *as_second[j],
            *(f"in={word}" for word in between),
            *(f"in{min(len(between) // 4, 2)}={stem}" for stem in stemmed),
            *(f"in2={x} {y}" for x, y in pairwise(stemmed)),
            *(f"in3={x} {y} {z}" for x, y, z in zip(stemmed, stemmed[1:], stemmed[2:], strict=False)),
            *(f"in+last={stem} {stemmed[-2]}" for stem in stemmed[1:-2] if len(stem) > 3),
            f"frame={left[-1]} {stemmed[-2]}",
            f"frame2={opening} {stemmed[-2]}",
            f"frame3={stemmed[1]} {stemmed[-2]}",
            f"frame4={stemmed[-2]} {right[0]}",
            f"frame5={left[-1]} {right[0]} {min(size, 2)}",
            f"size={size}",
            f"gap={bucket(len(gap))}",
            f"skipped={bucket(j - i)}",
            f"others={bucket(sum(word[0] == '@' for word in between))}",
            f"mentions={bucket(len(names))}",
            f"mentions,size={min(len(names), 5)} {size}",
            f"same={names[i] == names[j]} {names[i] in names[j] or names[j] in names[i]}",
            f"closer={names[i] in names[i + 1 : j]} {names[j] in names[i + 1 : j]}",
            f"brackets={gap.count('(') - gap.count(')')}",
            f"overlap={second_start < first_end}",
        }
        # Two inhibitions make an activation, which no sum of single words can express.
        ahead, inner, behind = ("".join(map(_tendency, part)) for part in (left[-5:], between, right[:6]))
        features |= {
            f"tendency={ahead[-1:]},{inner[:1]},{inner[1:][-1:]},{behind[:1]}",
            f"tendency<{ahead[-1:]},{inner[-1:]}",
            f"tendency>{inner[-2:]},{behind[:1]},{'by' in between}",
            f"flips={sum(sign != '+' for sign in ahead[-1:] + inner) % 2} {bool(inner)}",
        }
        if len(between) < 6:
            path = " ".join(stemmed)
            features |= {f"path={path}", f"path<{opening} {path}", f"path>{path} {right[0]}"}
        if len(gap) < 4:
            features.add(f"gap={' '.join(gap)}.")
        if (order := view.types[view.places[i][0]][0]) != view.types[view.places[j][1] - 1][0]:
            features = {order + feature for feature in features} | {f"any={stem}" for stem in stems.values()}
        yield features


class LinearModel:
    """Gives one logit for each column of `weights`."""

    def __init__(self, features: list[str], weights: np.ndarray) -> None:
        self.rows = {feature: row for row, feature in enumerate(features)}
        self.weights = weights.astype(np.float16)

    @classmethod
    def load(cls, path: Path) -> "LinearModel":
        with np.load(path) as arrays:
            return cls(arrays["features"].tobytes().decode().split("\0"), arrays["weights"])

    def save(self, path: Path) -> None:
        features = np.frombuffer("\0".join(self.rows).encode(), np.uint8)
        np.savez_compressed(path, features=features, weights=self.weights)

    def logits(self, features: set[str]) -> np.ndarray:
        # Sums of float16 are exact in float64, so the order of a set cannot change the result.
        rows = [row for row in map(self.rows.get, features) if row is not None]
        return self.weights[rows].sum(axis=0, dtype=np.float64)
