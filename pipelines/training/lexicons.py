"""Compiles the shipped lexicon: python -m pipelines.training.lexicons DATA"""

import argparse
import csv
import gzip
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from pipelines.lexicons.entry import Entry
from pipelines.lexicons.keys import bag_key, name_key, stems_of
from pipelines.lexicons.lexicon import ARABIDOPSIS, E_COLI, SHIPPED, TAXON_PREFIX, Lexicon, abbreviated_binomial
from pipelines.lexicons.loading import join_loci
from pipelines.lexicons.providers import AGI_LOCUS
from pipelines.lexicons.table import SUFFIX, write_table
from pipelines.lexicons.tables import own_table

Row = dict[str, str]

_SOURCE = "compiled by pipelines.training.lexicons"
# Arthropods, molluscs, seed plants, fishes, mushrooms, lichens and the like: most of the species, few of the papers.
_VAST_CLADES = {
    f"{TAXON_PREFIX}{number}"
    for number in (6656, 6447, 58024, 7898, 6340, 8509, 8292, 3208, 147547, 241806, 6073, 7586, 6040, 5204, 147549)
}
_PLACEHOLDER_GENE = re.compile(
    r"LOC\d+|Gm\d+|RGD\d+|.*Rik\d*|(?:si|zgc|wu|im|sb):.*|.*-ps\d*|21ur-.*|Os\d\dg\d+|\w+_\w+|.*\.\d+"
)
_HOMOLOGENE_SPECIES = {"10116", "4932", "7227", "6239", "4896", "4530", "9031", "9913", "9615", "8364"}
_NERVOUS_SYSTEM = {"UBERON:0001017", "UBERON:0000955", "UBERON:0002240", "UBERON:0000966"}
_ABSTRACT_REGION = re.compile(
    r"regional part of|segment of|subdivision of|anatomical|multi-|\b(?:future|presumptive|left|right)\b"
)


def rows(path: Path) -> Iterator[Row]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        yield from csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE)


def listed(row: Row, *columns: str) -> list[str]:
    return list(dict.fromkeys(item for column in columns for item in (row.get(column) or "").split("|") if item))


def entry_of(row: Row, kind: str, *name_columns: str, longest: int = 70) -> Entry:
    """Keeps one spelling of each name, and none too long to stand in a sentence."""
    names = {name_key(row["name"]): row["name"]}
    for name in listed(row, "synonyms", *name_columns):
        if len(name) <= longest:
            names.setdefault(name_key(name), name)
    return Entry(row["id"], kind, row["name"], synonyms=list(names.values())[1:])


def merged(entries: Iterable[Entry], others: Iterable[Entry]) -> list[Entry]:
    """Joins each of `others` to the entry of the same name, if there is one."""
    kept = list(entries)
    known = {(e.taxon, name_key(name)): e for e in kept if e.type != "gene" for name in e.synonyms if len(name) > 5}
    known |= {(entry.taxon, name_key(entry.name)): entry for entry in reversed(kept)}
    for other in others:
        if twin := known.get((other.taxon, name_key(other.name))):
            twin.absorb(other)
        else:
            kept.append(other)
    return kept


def genes(folder: Path) -> Iterator[Entry]:
    def read(name: str) -> Iterator[Entry]:
        for row in rows(folder / f"genes_{name}.tsv.gz"):
            if name == "homologene" and row["taxon"] not in _HOMOLOGENE_SPECIES:
                continue
            if re.search("pseudo|biological|piRNA", row["gene_type"]) or _PLACEHOLDER_GENE.fullmatch(row["name"]):
                continue
            entry = entry_of(row, "gene", "full_names", longest=60)
            entry.taxon = E_COLI if name == "ecoli" else row["taxon"]
            entry.synonyms = [synonym for synonym in entry.synonyms if not _PLACEHOLDER_GENE.fullmatch(synonym)]
            entry.xrefs = [f"AGI:{name.upper()}" for name in entry.names if AGI_LOCUS.fullmatch(name)]
            yield entry

    for name in ("human", "mouse", "ecoli", "arabidopsis", "zebrafish"):
        yield from read(name)
    yield from merged(read("homologene"), (entry for name in ("rat", "yeast", "fly", "worm") for entry in read(name)))


def families(folder: Path) -> list[Entry]:
    named = [entry_of(row, "gene") for row in rows(folder / "protein_families.tsv.gz")]
    enzymes = [entry_of(row, "gene") for row in rows(folder / "enzymes.tsv.gz") if row["id"].count(".") == 3]
    return merged(enzymes + named, mesh(folder, "gene", r"D12\.776|D08\.811|D12\.644\.(276|360)"))


def mesh(folder: Path, kind: str, branches: str, but: str = "$^") -> Iterator[Entry]:
    for row in rows(folder / "mesh.tsv.gz"):
        numbers = listed(row, "tree_numbers")
        if any(re.match(branches, number) for number in numbers) and not any(re.match(but, n) for n in numbers):
            entry = entry_of(row, kind)
            entry.synonyms = [name for name in entry.synonyms if ", " not in name]
            if entry.name.count(", ") in (1, 2):
                entry.synonyms.append(" ".join(reversed(entry.name.split(", "))))
            if entry.name.endswith(" Neoplasms"):
                entry.synonyms.append(entry.name.replace("Neoplasms", "cancer"))
            yield entry


def with_own_names(entries: Iterable[Entry], table: str) -> Iterator[Entry]:
    """Adds the names in one of the project's tables, and takes them from any other entry."""
    own = {row["id"]: listed(row, "synonyms") for row in own_table(table)}
    taken = {name for names in own.values() for name in names}
    for entry in entries:
        entry.synonyms = [name for name in entry.synonyms if name not in taken] + own.get(entry.id, [])
        yield entry


def chemicals(folder: Path) -> list[Entry]:
    small = (
        entry_of(row, "chemical", longest=45)
        for row in rows(folder / "chebi.tsv.gz")
        if len(row["name"]) <= (60 if row["synonyms"] else 32) and not re.search(r"\d:\d|^LSM-|->", row["name"])
    )
    neutral_first = sorted(small, key=lambda entry: (entry.name.endswith(")"), int(entry.id.partition(":")[2])))
    return merged(neutral_first, mesh(folder, "chemical", "D", but=r"D12\.776|D08\.811|D12\.644\.(276|360)"))


def locations(folder: Path) -> Iterator[Entry]:
    for row in rows(folder / "go_cellular_component.tsv.gz"):
        entry = entry_of(row, "location")
        entry.parents = listed(row, "part_of", "parent")
        if "complex" not in entry.name:
            yield entry


def organisms(folder: Path) -> Iterator[Entry]:
    table = {row["id"]: row for row in rows(folder / "taxonomy.tsv.gz")}
    everyday = {row["id"]: listed(row, "synonyms") for row in own_table("organisms")}
    taken = {name_key(name) for names in everyday.values() for name in names}
    studied = {row["name"] for row in rows(folder / "mesh.tsv.gz")}
    known_genera = {row["name"].split()[0] for row in table.values() if row["common_names"]}

    def lineage(row: Row) -> Iterator[Row]:
        yield row
        while row["parent"] in table and row["parent"] != row["id"]:
            row = table[row["parent"]]
            yield row

    for identifier, row in table.items():
        line = list(lineage(row))
        species = next((above for above in line if above["rank"] == "species"), None)
        if identifier not in everyday and not row["common_names"]:
            if row["rank"] in ("subspecies", "varietas") or not (species or row["rank"] == "genus"):
                continue
            obscure = row["name"].split()[0] not in known_genera or (species and not row["synonyms"])
            if obscure and row["name"] not in studied and any(above["id"] in _VAST_CLADES for above in line):
                continue
        entry = entry_of(row, "species", "common_names", longest=45)
        entry.taxon = (row if identifier in everyday else species or row)["id"].removeprefix(TAXON_PREFIX)
        names = [name for name in entry.synonyms if name_key(name) not in taken and not re.search(r"\d{3}|sp\.", name)]
        entry.synonyms = everyday.get(identifier, []) + names
        if (row["common_names"] or identifier in everyday) and (short := abbreviated_binomial(entry.name)):
            entry.synonyms += [short] if name_key(short) not in taken else []
        if identifier in everyday or name_key(entry.name) not in taken:
            yield entry


def brain_regions(atlases: Path, folder: Path) -> list[Entry]:
    table = {row["id"]: row for row in rows(atlases / "uberon_nervous_system.tsv.gz")}

    def parents(identifier: str) -> list[str]:
        """Skips the abstract classes that stand between a region and the one around it."""
        found = []
        for parent in filter(table.__contains__, listed(table[identifier], "parent")):
            found += parents(parent) if _ABSTRACT_REGION.search(table[parent]["name"]) else [parent]
        return list(dict.fromkeys(found))

    regions = []
    for identifier, row in table.items():
        if not _ABSTRACT_REGION.search(row["name"]):
            regions.append(entry_of(row, "brain_region", "abbreviation"))
            regions[-1].parents = parents(identifier)
    regions = list(with_own_names(regions, "brain_regions"))
    by_stems = defaultdict(list)
    for region in regions:
        for name in region.names:
            by_stems[bag_key(stems_of(name))].append(region)
    others = list(mesh(folder, "brain_region", r"A08\.186\.211"))
    for row in rows(atlases / "waxholm_rat.tsv.gz"):
        row |= {"id": row["id"].replace("WHSSDatlas_", "WHS:"), "name": row["name"].removesuffix(", unspecified")}
        others.append(entry_of(row, "brain_region"))
    for other in others:
        if twins := by_stems.get(bag_key(stems_of(other.name))):
            twins[0].absorb(Entry(other.id, other.type, other.name))
        elif other.id.startswith("WHS:"):
            regions.append(other)
    return regions


def write_supplement() -> None:
    """What the packaged tables lack: the best-known Arabidopsis genes in full, and everyday names of microbes."""
    path = SHIPPED / f"supplement{SUFFIX}"
    path.unlink(missing_ok=True)
    entries = [Entry(r["id"], "gene", r["name"], ARABIDOPSIS, listed(r, "synonyms")) for r in own_table("arabidopsis")]
    join_loci(entries, Lexicon())
    for row in own_table("microbes"):
        entries.append(
            Entry(row["id"], "species", row["name"], row["id"].removeprefix(TAXON_PREFIX), listed(row, "synonyms"))
        )
    entries.append(Entry(f"{TAXON_PREFIX}83333", "species", "E. coli str. K-12", E_COLI))  # UniProt's number for it
    write_table(path, entries, _SOURCE)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds lexicons/packaged and neuro/lexicons/packaged")
    data = parser.parse_args().data
    folder = data / "lexicons" / "packaged"
    entries = [
        *genes(folder),
        *families(folder),
        *with_own_names(chemicals(folder), "chemicals"),
        *with_own_names(mesh(folder, "disease", r"C(?!22)|F03|F01\.145\.126\.(350|980)|F01\.470\.132$"), "diseases"),
        *with_own_names(locations(folder), "locations"),
        *organisms(folder),
        *brain_regions(data / "neuro" / "lexicons" / "packaged", folder),
        *(entry_of(row, "method") for row in own_table("methods")),
    ]
    print(write_table(SHIPPED / f"shipped{SUFFIX}", entries, _SOURCE), "entries")
    write_supplement()


if __name__ == "__main__":
    main()
