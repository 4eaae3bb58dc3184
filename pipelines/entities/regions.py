"""Identifies brain regions, whose names are freely reordered, coordinated and qualified."""

import re
from collections.abc import Iterator

from pipelines.lexicons.entry import Entry
from pipelines.lexicons.keys import bag_key, name_key, stems_of
from pipelines.lexicons.lexicon import Lexicon

_ASIDE = re.compile(r"\s*\([^()]*\)")
_CONJUNCTION = re.compile(r",? (?:and/or|and|or) |, |/")
_PART_OF = re.compile(r" (?:of|in) (?:the )?")
_SAYS_NOTHING = frozenset(stems_of("nucleus area region complex formation layer zone field lobe gyrus body system"))
# Many regions have a "central nucleus" or a "dorsal zone".
_MERE_POSITION = frozenset(
    stems_of(
        "central medial lateral dorsal ventral anterior posterior superior inferior rostral caudal oval tuberal deep"
    )
)
_NOUNS = stems_of("nucleus area cortex")
_MOST_WORDS = 12


def resolve_region(name: str, lexicon: Lexicon) -> list[Entry]:
    """The regions that a name lists. One that is not in the lexicon gives the region that its name says it lies in."""
    name = _ASIDE.sub("", name)
    if whole := _exact(name, lexicon):
        return [whole]
    found = filter(None, (_enclosing(part, lexicon) for part in _conjuncts(name, lexicon)))
    return list({entry.id: entry for entry in found}.values())


def _conjuncts(name: str, lexicon: Lexicon) -> Iterator[str]:
    """Turns "medial and lateral septal nuclei" into "medial septal nuclei" and "lateral septal nuclei"."""
    parts = [part.split() for part in _CONJUNCTION.split(name) if part.strip()]
    if not parts:
        return
    first, last = parts[0], parts[-1]
    for part in parts:
        shared_end = [part + last[cut:] for cut in range(1, len(last))] if part is not last else []
        shared_start = [first[:cut] + part for cut in range(len(first) - 1, 0, -1)] if part is not first else []
        readings = [" ".join(words) for words in (*shared_end, *shared_start, part)]
        yield next((reading for reading in readings if _exact(reading, lexicon)), readings[0 if shared_end else -1])


def _enclosing(name: str, lexicon: Lexicon) -> Entry | None:
    """Drops qualifiers from the left: "caudal pole of the left lateral amygdala" lies in the lateral amygdala."""
    words = name.split()[-_MOST_WORDS:]
    for cut in range(len(words)):
        if entry := _exact(" ".join(words[cut:]), lexicon):
            return entry
    before, *after = _PART_OF.split(name, maxsplit=1)
    if after:
        return _enclosing(before, lexicon)
    return _enclosing(" ".join(words[:-1]), lexicon) if words and set(stems_of(words[-1])) <= _SAYS_NOTHING else None


def _exact(name: str, lexicon: Lexicon) -> Entry | None:
    stems, key = stems_of(name), name_key(name)
    if set(stems) <= _SAYS_NOTHING | _MERE_POSITION:
        return None
    entries = _regions(key, lexicon) or _regions(bag_key(stems), lexicon)
    if len(name) < 5 and not name.islower():
        entries = [entry for entry in entries if name in entry.names or name.lower() in entry.names]
    elif not entries:  # "lateral habenular" and "prelimbic" leave their noun out
        completed = {e.id: e for noun in _NOUNS for e in _regions(bag_key([*stems, noun]), lexicon)}
        entries = list(completed.values()) if len(completed) == 1 else []
    return min(entries, key=lambda entry: (name_key(entry.name) != key, -len(entry.xrefs), entry.id), default=None)


def _regions(key: str, lexicon: Lexicon) -> list[Entry]:
    return lexicon.entries(hit for hit in lexicon.hits(key) if hit.type == "brain_region")
