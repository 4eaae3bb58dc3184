"""The shipped lexicon and a workspace's own, searched as one."""

import hashlib
import re
from collections.abc import Iterable
from copy import copy
from functools import lru_cache
from itertools import islice
from pathlib import Path

from pipelines.lexicons.entry import ENTITY_TYPES, Entry
from pipelines.lexicons.keys import name_key, singulars
from pipelines.lexicons.table import SUFFIX, Hit, Table

SHIPPED = Path(__file__).parents[1] / "models" / "lexicons"
BLOCKED = "blocked.txt"
HUMAN, MOUSE, RAT, ARABIDOPSIS, E_COLI = "9606", "10090", "10116", "3702", "562"
MAMMALS = frozenset({HUMAN, MOUSE, RAT})  # those that most papers are about
GENE_PREFIX, TAXON_PREFIX = "NCBIGene:", "NCBITaxon:"
_TAXON_NUMBER = re.compile(r"(?:ncbitaxon:|txid|taxon:)?\s*(\d+)", re.IGNORECASE)
_PREFIXES = {prefix.lower(): prefix for prefix in ("NCBIGene", "NCBITaxon", "FlyBase", "WormBase", "method")}
_COMPLETIONS_WEIGHED = 2000


def blocked_names(folder: Path | None) -> list[str]:
    if folder is None or not (folder / BLOCKED).exists():
        return []
    return [name for line in (folder / BLOCKED).read_text(encoding="utf-8-sig").splitlines() if (name := line.strip())]


class Lexicon:
    """A snapshot: open it again to see what was loaded or blocked since."""

    def __init__(self, folder: Path | None = None) -> None:
        self.loaded = [Table(path) for path in sorted(folder.glob(f"*{SUFFIX}"))] if folder else []
        self.loaded.sort(key=lambda table: not table.header.always_tagged)
        self.tables = self.loaded + [Table(path) for path in sorted(SHIPPED.glob(f"*{SUFFIX}"))]
        self.blocked = frozenset(map(name_key, blocked_names(folder)))
        self.hits = lru_cache(maxsize=50_000)(self._hits)
        self.tables_starting = lru_cache(maxsize=50_000)(self._tables_starting)
        self.entry = lru_cache(maxsize=20_000)(self._entry)
        self.unpack = lru_cache(maxsize=20_000)(self._unpack)

    @property
    def version(self) -> str:
        parts = [table.header.digest for table in self.tables] + sorted(self.blocked)
        return hashlib.sha256(" ".join(parts).encode()).hexdigest()[:12]

    @property
    def types(self) -> list[str]:
        return list(dict.fromkeys([*ENTITY_TYPES, *(kind for table in self.loaded for kind, _ in table.header.groups)]))

    def lookup(self, name_or_identifier: str) -> list[Entry]:
        """The entries with that identifier or name, in any case or spelling. The closest come first."""
        text = name_or_identifier.strip()
        prefix, _, local = text.partition(":")
        prefix = _PREFIXES.get(prefix.lower(), prefix.upper())
        for identifier in (text, f"{prefix}:{local}", f"{prefix}:{local.upper()}"):
            if entry := self.entry(identifier):
                return [entry]
        key = name_key(text)
        hits = next(filter(None, map(self.hits, [key, *singulars(key)])), [])
        return sorted(self.entries(hits), key=lambda entry: (text not in entry.names, name_key(entry.name) != key))

    def entries(self, hits: Iterable[Hit]) -> list[Entry]:
        return list({entry.id: entry for entry in map(self.unpack, hits)}.values())

    def complete(self, prefix: str, limit: int = 10) -> list[Entry]:
        """Entries with a name that starts with `prefix`, shortest names first."""
        if not (start := name_key(prefix)):
            return []
        keys = {key for table in self.tables for key in islice(table.keys.iterkeys(start), _COMPLETIONS_WEIGHED)}
        found: dict[str, Entry] = {}
        for key in sorted(keys | {start}, key=lambda key: (len(key), key)):
            found |= {entry.id: entry for entry in self.entries(sorted(self.hits(key), key=lambda h: not h.preferred))}
            if len(found) >= limit:
                break
        return list(found.values())[:limit]

    def ancestors(self, identifier: str) -> list[str]:
        """Everything that the entry is a kind or a part of, nearest first."""
        found = [identifier]
        for current in found:
            if entry := self.entry(current):
                found.extend(parent for parent in entry.parents if parent not in found)
        return found[1:]

    def taxon(self, name_or_id: str) -> str | None:
        """The NCBI Taxonomy number of an organism, with strains lifted to their species."""
        if number := _TAXON_NUMBER.fullmatch(name_or_id.strip()):
            entry = self.entry(TAXON_PREFIX + number[1])
            return entry.taxon if entry else number[1]
        organisms = [entry for entry in self.lookup(name_or_id) if entry.type == "species"]
        return organisms[0].taxon if organisms else None

    def organism_names(self, taxon: str) -> list[str]:
        """The words by which papers name an organism."""
        entry = self.entry(TAXON_PREFIX + taxon)
        if entry is None:
            return []
        return list(dict.fromkeys([*entry.names, abbreviated_binomial(entry.name) or entry.name]))

    def _hits(self, key: str) -> list[Hit]:
        return [] if key in self.blocked else [hit for table in self.tables for hit in table.hits(key)]

    def _tables_starting(self, start: str) -> list[Table]:
        return [table for table in self.tables if next(table.keys.iterkeys(start), None)]

    def _entry(self, identifier: str) -> Entry | None:
        found = [entry for table in self.tables if (entry := table.entry(identifier))]
        for other in found[1:]:
            found[0].absorb(other)
        return found[0] if found else None

    def _unpack(self, hit: Hit) -> Entry:
        entry = hit.table.at(hit.number)
        if not self.loaded and hit.table is self.tables[0] and hit.taxon != ARABIDOPSIS:  # nothing to join it with
            return entry
        if entry.taxon and entry.type == "gene" and not entry.id.startswith(GENE_PREFIX):
            for citing in self.hits(name_key(entry.id)):  # NCBI's entry for a gene that TAIR or SGD also lists
                if citing.table.at(citing.number).id.startswith(GENE_PREFIX):
                    gene = copy(self.unpack(citing))  # the cached entry must not change
                    gene.absorb(entry)
                    return gene
        return self.entry(entry.id) or entry


def abbreviated_binomial(name: str) -> str | None:
    """Turns "Arabidopsis thaliana" into "A. thaliana"."""
    binomial = re.fullmatch(r"([A-Z])[a-z]+ ([a-z]{3,})", name)
    return f"{binomial[1]}. {binomial[2]}" if binomial and not name.endswith("virus") else None
