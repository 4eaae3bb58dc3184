"""Reads the providers' own files: NCBI Gene and Taxonomy, TAIR, OBO ontologies and UniProt's locations."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby

from pipelines.errors import InputError
from pipelines.lexicons.entry import Entry
from pipelines.lexicons.lexicon import ARABIDOPSIS, TAXON_PREFIX

AGI_LOCUS = re.compile(r"AT[1-5CM]G\d{5}", re.IGNORECASE)
_DATABASES = {
    "UniProtKB/Swiss-Prot": "UniProt",
    "UniProtKB": "UniProt",
    "TAIR": "AGI",
    "Araport": "AGI",
    "FLYBASE": "FlyBase",
}
_NOT_A_GENE = {"biological-region", "unknown"}
_VAGUE_NAME = re.compile(
    r"(?:hypothetical|uncharacterized|unknown|putative|predicted)\b.*|.* (?:super)?family protein", re.I
)
_NAME_CLASSES = {"synonym", "equivalent name", "common name", "genbank common name", "acronym", "genbank acronym"}
_UNNAMED_TAXON = re.compile(r"\b(?:sp|cf|aff)\.|uncultured|unclassified|environmental|unidentified")
_TYPE_OF_ONTOLOGY = {
    "CHEBI": "chemical",
    "MI": "method",
    "GO": "location",
    "DOID": "disease",
    "MONDO": "disease",
    "PR": "gene",
}
_ROOT_OF_ONTOLOGY = {"MI": "MI:0001", "UBERON": "UBERON:0001017"}  # detection methods; the central nervous system
_OBO_SYNONYM = re.compile(r'"((?:[^"\\]|\\.)*)" *(\w*) *(\w*)')
_NOT_A_NAME = {"FORMULA", "SMILES", "InChI", "InChIKey", "Spanish", "Japanese", "German"}


def cells(line: str) -> list[str]:
    return [cell.strip().strip('"') for cell in line.split("\t")]


def read_gene_info(lines: Iterable[str]) -> Iterator[Entry]:
    for number, line in enumerate(lines, 1):
        if not line[:1].isdigit():
            continue
        row = ["" if cell == "-" else cell for cell in cells(line)]
        if len(row) < 14:
            raise InputError(f"line {number} has {len(row)} columns, where gene_info has 14 or more; is it cut off?")
        taxon, gene, symbol, locus, synonyms, references, _, _, description, kind, official, full, _, others = row[:14]
        if symbol != "NEWENTRY" and kind not in _NOT_A_GENE:
            spelt_out = [name for name in (full, description, *others.split("|")) if not _VAGUE_NAME.fullmatch(name)]
            names = [
                name for name in dict.fromkeys([symbol, official, locus, *synonyms.split("|"), *spelt_out]) if name
            ]
            xrefs = [
                *map(_reference, references.split("|")),
                f"AGI:{locus.upper()}" if AGI_LOCUS.fullmatch(locus) else "",
            ]
            yield Entry(
                f"NCBIGene:{gene}", "gene", names[0], taxon, names[1:], [], list(filter(None, dict.fromkeys(xrefs)))
            )


def _reference(written: str) -> str:
    database, _, local = written.partition(":")
    if database in ("", "Ensembl", "AllianceGenome"):
        return ""
    return local if local.startswith(f"{database}:") else f"{_DATABASES.get(database, database)}:{local}"


def read_gene2refseq(lines: Iterable[str]) -> Iterator[Entry]:
    for row in map(cells, lines):
        if len(row) > 15 and row[0].isdigit():
            curated = [f"RefSeq:{name.partition('.')[0]}" for name in (row[3], row[5]) if name.startswith(("N", "Y"))]
            yield Entry(f"NCBIGene:{row[1]}", "gene", row[15], row[0], xrefs=curated)


def read_tair_aliases(lines: Iterable[str]) -> Iterator[Entry]:
    rows = sorted((row for row in map(cells, lines) if AGI_LOCUS.fullmatch(row[0])), key=lambda row: row[0].upper())
    for locus, group in groupby(rows, key=lambda row: row[0].upper()):
        aliases = [[*row, "", ""][1:3] for row in group]
        aliases.sort(key=lambda alias: (not alias[0], alias[0].upper().startswith("AT"), not alias[1]))
        names = [symbol for symbol, _ in aliases] + [full for _, full in aliases] + [locus]
        name, *synonyms = (name for name in dict.fromkeys(names) if name not in ("", "NULL"))
        yield Entry(f"AGI:{locus}", "gene", name, ARABIDOPSIS, synonyms)


def read_taxdump(names: Iterable[str], nodes: Iterable[str] = (), merged: Iterable[str] = ()) -> Iterator[Entry]:
    """Without nodes.dmp, no strain can be lifted to its species and no higher taxon left out."""
    above = {row[0]: (row[1], row[2]) for row in _dump_rows(nodes, 3)}
    former = defaultdict(list)
    for old, new, *_ in _dump_rows(merged, 2):
        former[new].append(TAXON_PREFIX + old)
    for taxon, group in groupby(_dump_rows(names, 4), key=lambda row: row[0]):
        rows = list(group)
        name = next((row[1] for row in rows if row[3] == "scientific name"), "")
        line = [taxon]
        while line[-1] in above and above[line[-1]][1] != "species" and above[line[-1]][0] not in line:
            line.append(above[line[-1]][0])
        species = line[-1] if above.get(line[-1], ("", ""))[1] == "species" else None
        if name and not _UNNAMED_TAXON.search(name) and (species or above.get(taxon, ("", "genus"))[1] == "genus"):
            synonyms = [row[1] for row in rows if row[3] in _NAME_CLASSES]
            yield Entry(TAXON_PREFIX + taxon, "species", name, species or taxon, synonyms, xrefs=former[taxon])


def _dump_rows(lines: Iterable[str], width: int) -> Iterator[list[str]]:
    return (row for line in lines if len(row := [cell.strip() for cell in line.split("\t|")]) >= width)


def read_obo(lines: Iterable[str], kind: str | None) -> list[Entry]:
    """`kind` is needed for an ontology that is not one of the usual ones."""
    terms = [term for term in _stanzas(lines) if term["id"] and term["name"] and term["is_obsolete"] != ["true"]]
    if not terms:
        return []
    prefix = terms[len(terms) // 2]["id"][0].partition(":")[0]
    usual = "brain_region" if prefix == "UBERON" else _TYPE_OF_ONTOLOGY.get(prefix)
    if not (kind := kind or usual):
        raise InputError(f"say what kind of thing the terms of {prefix} are, such as --type plant_part")
    if prefix == "GO" and kind == usual:
        terms = [term for term in terms if term["namespace"] == ["cellular_component"]]
    entries = [_obo_entry(term, kind) for term in terms if term["id"][0].startswith(f"{prefix}:")]
    return _below(_ROOT_OF_ONTOLOGY[prefix], entries) if prefix in _ROOT_OF_ONTOLOGY and kind == usual else entries


def _stanzas(lines: Iterable[str]) -> Iterator[dict[str, list[str]]]:
    term: dict[str, list[str]] | None = None
    for line in [*lines, "[End]"]:
        if line.startswith("["):
            yield from [term] if term else []
            term = defaultdict(list) if line.strip() == "[Term]" else None
        elif term is not None and ":" in line:
            tag, _, value = line.partition(":")
            term[tag].append(value.strip())


def _obo_entry(term: dict[str, list[str]], kind: str) -> Entry:
    scopes = ("EXACT", "RELATED") if kind == "chemical" else ("EXACT",)  # ChEBI calls nearly all its synonyms related
    synonyms = [
        re.sub(r" \((?:exact|related)[^()]*\)$|\\", "", found[1])
        for found in map(_OBO_SYNONYM.match, term["synonym"])
        if found and found[2] in scopes and found[3] not in _NOT_A_NAME
    ]
    wholes = [value.removeprefix("part_of ") for value in term["relationship"] if value.startswith("part_of ")]
    parents = [value.split()[0] for value in wholes + term["is_a"] if value]
    return Entry(term["id"][0], kind, term["name"][0], None, synonyms, parents, term["alt_id"])


def _below(root: str, entries: list[Entry]) -> list[Entry]:
    children = defaultdict(list)
    for entry in entries:
        for parent in entry.parents:
            children[parent].append(entry)
    found: dict[str, Entry] = {}
    waiting = [root]
    while waiting:
        new = {entry.id: entry for entry in children[waiting.pop()] if entry.id not in found}
        found |= new
        waiting += new
    return list(found.values())


def read_uniprot_locations(lines: Iterable[str]) -> Iterator[Entry]:
    fields: dict[str, str] = defaultdict(str)
    for line in lines:
        if line.startswith("//"):
            if fields["ID"] and fields["AC"]:
                own = f"UniProt:{fields['AC'].strip()}"
                term = fields["GO"].partition(";")[0].strip()
                name, *synonyms = (name.strip(" .") for name in f"{fields['ID']};{fields['SY']}".split(";"))
                yield Entry(term or own, "location", name, None, list(filter(None, synonyms)), [], [own] * bool(term))
            fields.clear()
        else:
            fields[line[:2]] += " " + line[5:].strip()
