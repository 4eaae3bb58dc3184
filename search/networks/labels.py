"""Names as network files can carry them."""

import re
from collections import Counter
from collections.abc import Iterable

from search.facts import Node

_SPACE_OR_CONTROL = re.compile(r"[\s\x00-\x1f\x7f\ufffe\uffff]+")


def one_line(text: str) -> str:
    """Without what would break a row, or what XML forbids."""
    return _SPACE_OR_CONTROL.sub(" ", text).strip()


def unique_names(nodes: Iterable[Node]) -> dict[str, str]:
    """A name for each key. Namesakes, such as one gene in two species, get their identifier as well."""
    names = {node.key: one_line(node.name) for node in nodes}
    uses = Counter(names.values())
    return {key: name if uses[name] == 1 else f"{name} ({key})" for key, name in names.items()}
