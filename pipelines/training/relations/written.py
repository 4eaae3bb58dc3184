"""Reads written.txt: made-up, model-labelled sentences on what the public corpora lack."""

import random
import re
import string
from collections.abc import Iterator
from itertools import product
from pathlib import Path

from pipelines.training.corpora import Row

SENTENCES_PER_PATTERN = 10
MENTION = re.compile(r"\[([gclb]) ([^\[\]]+)\]")
TYPES = {"g": "gene", "c": "chemical", "l": "location", "b": "brain_region"}
LABELS: dict[str, Row] = {
    "up": {"type": "regulation", "sign": "+"},
    "down": {"type": "regulation", "sign": "-"},
    "regulates": {"type": "regulation"},
    "interacts": {"type": "interaction"},
    "in": {"type": "localization"},
    "makes": {"type": "production"},
    "uses": {"type": "consumption"},
    "projects": {"type": "connectivity"},
    "connected": {"type": "connectivity", "directed": False},
}


def parse_labels(labels: str) -> Iterator[Row]:
    for label, heads, tails in re.findall(r"(\w+) ([\d,]+)>([\d,]+)", labels):
        for head, tail in product(heads.split(","), tails.split(",")):
            yield {"head": f"T{head}", "tail": f"T{tail}", "directed": True, **LABELS[label]}


def parse_written(line: str) -> Row:
    """Reads "[g A] activates [g B] and [g C]. :: up 1>2,3". Mentions are numbered from 1."""
    marked, _, labels = line.partition(" ::")
    text, entities, position = "", [], 0
    for number, match in enumerate(MENTION.finditer(marked), 1):
        text += marked[position : match.start()]
        entities.append({"id": f"T{number}", "type": TYPES[match[1]], "start": len(text), "end": len(text + match[2])})
        text, position = text + match[2], match.end()
    text += marked[position:]
    relations = list(parse_labels(labels))
    return {"id": text, "text": text, "sentences": [[0, len(text)]], "entities": entities, "relations": relations}


def _fill(pattern: str, chance: random.Random) -> str:
    def name(_: re.Match[str]) -> str:
        letters = "".join(chance.choices(string.ascii_uppercase, k=3))
        return f"[g {letters}{chance.choice(['', '1', '2', '4', '12'])}]"

    chosen = re.sub(r"\{(.*?)\}", lambda choices: chance.choice(choices[1].split("|")), pattern)
    return re.sub(r"\[g \?\]", name, chosen)


def read_written() -> Iterator[Row]:
    chance = random.Random(0)
    for line in Path(__file__).with_suffix(".txt").read_text(encoding="utf-8").splitlines():
        if line and not line.startswith("#"):
            yield from map(parse_written, dict.fromkeys(_fill(line, chance) for _ in range(SENTENCES_PER_PATTERN)))
