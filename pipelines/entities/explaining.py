"""What a name could mean, outside any paper."""

from pipelines.entities.gene_names import EXTENDED, members, species_prefix, variants
from pipelines.entities.regions import resolve_region
from pipelines.errors import NotFoundError
from pipelines.lexicons.entry import Entry
from pipelines.lexicons.keys import name_key
from pipelines.lexicons.lexicon import Lexicon


def explain(name: str, lexicon: Lexicon) -> list[Entry]:
    """The entries with that name or identifier, or else those that the rules for genes and regions lead to."""
    if name_key(name) in lexicon.blocked:
        raise NotFoundError(f"{name!r} is blocked. `litwatch lexicon unblock` undoes that.")
    if found := lexicon.lookup(name) or _genes(name, lexicon) or resolve_region(name, lexicon):
        return found
    near = ", ".join(dict.fromkeys(entry.name for entry in lexicon.complete(name, 5)))
    raise NotFoundError(
        f"No lexicon has {name!r}. " + (f"Nearest: {near}." if near else "It stays searchable as a name.")
    )


def _genes(name: str, lexicon: Lexicon) -> list[Entry]:
    keys = [variant.key for member in members(name) for variant in variants(member) if variant.step < EXTENDED]
    genes = lexicon.entries(hit for key in keys for hit in lexicon.hits(key) if hit.type == "gene")
    return [gene for gene in genes if gene.taxon == species_prefix(name)] or genes
