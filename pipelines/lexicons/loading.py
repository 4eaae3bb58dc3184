"""Tells a lexicon file by its content, and compiles it into a workspace's folder."""

import io
import re
import tarfile
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import NamedTuple

from pipelines.errors import InputError, LimitError
from pipelines.lexicons import providers
from pipelines.lexicons.entry import Entry
from pipelines.lexicons.keys import name_key
from pipelines.lexicons.lab_table import read_lab_table, text_rows, type_name
from pipelines.lexicons.lexicon import ARABIDOPSIS, GENE_PREFIX, Lexicon
from pipelines.lexicons.table import SUFFIX, write_table
from pipelines.readers import limits
from pipelines.readers.files import open_file
from pipelines.readers.formats import decode

MOST_ENTRIES = 2_000_000
_GENE2REFSEQ = re.compile(r"#?tax_id\tGeneID\tstatus")
_GENE_INFO = re.compile(r"^#?tax_id\tGeneID\tSymbol|^\d+\t\d+(\t[^\t\n]+){12}", re.MULTILINE)
_TAIR = re.compile(
    r'\A"?(?:locus_)?name"?\t"?symbol"?\t"?full_name\b|^(?:AT[1-5]G\d{5}\t[^\t\n]*\t[^\t\n]*\n){100}', re.M
)
_OBO = re.compile(r"^format-version:|^\[Term\]", re.MULTILINE)
_NAMES_DUMP = re.compile(r"^\d+\t\|\t.*\t\|\tscientific name\t\|", re.MULTILINE)
_UNIPROT_LOCATIONS = re.compile(r"^AC   SL-\d+", re.MULTILINE)
_CITATIONS = re.compile(r"\A.*pubmed_id", re.IGNORECASE)


class Loaded(NamedTuple):
    name: str
    types: Counter[str]


def load_file(
    path: Path, folder: Path, *, name: str, source: str, kind: str | None = None, taxon: str | None = None
) -> Loaded:
    """Replaces the lexicon of that name, but only by a file that could be read whole.

    `taxon` picks one species from a file of many, and is the species of a lab's genes.
    """
    shipped = Lexicon()
    with _naming(path):
        found, is_own = _read(path, kind and type_name(kind), taxon, shipped)
        entries = list(_reconciled(found, taxon, shipped))
        if not entries:
            raise InputError("it holds no names" + (" of that organism" if taxon else ""))
        join_loci(entries, shipped)
    write_table(folder / f"{name}{SUFFIX}", entries, source, always_tagged=is_own)
    return Loaded(name, Counter(kind for _, kind in {(entry.id, entry.type) for entry in entries}))


def read_cited(path: Path, taxa: Iterable[str]) -> set[str]:
    """The PMIDs that gene2pubmed or TAIR's Locus_Published cites for these species, or for any if none is given."""
    wanted, lift = set(taxa), cache(Lexicon().taxon)
    with _naming(path):
        rows = map(providers.cells, _lines(path))
        header = [name_key(cell) for cell in next(rows, [])]
        if "pubmedid" not in header:
            raise InputError("it has no PubMed_ID column. Give NCBI's gene2pubmed or TAIR's Locus_Published file")
        column, by_taxon = header.index("pubmedid"), header[0] == "taxid"
        return {
            row[column]
            for row in rows
            if len(row) > column and row[column].isdecimal()
            if not wanted or (lift(row[0]) if by_taxon else ARABIDOPSIS) in wanted
        }


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise type(error)(f"{path.name}: {str(error).removeprefix(f'{path}: ')}.") from error
    except (OSError, tarfile.TarError) as error:
        raise InputError(f"{path} cannot be read: {getattr(error, 'strerror', None) or error}.") from error


def _lines(path: Path) -> Iterator[str]:
    with open_file(path) as stream:
        text = io.TextIOWrapper(stream, "utf-8", "replace")
        yield from iter(lambda: text.readline(limits.RECORD_BYTES), "")


def _read(path: Path, kind: str | None, taxon: str | None, lexicon: Lexicon) -> tuple[Iterable[Entry], bool]:
    """The entries, and whether they are a lab's own."""
    if path.is_dir():
        path = next(path.glob("names*.dmp*"), path / "names.dmp")
    with open_file(path) as stream:
        start = stream.read(100_000)
    head = start.decode(errors="replace")
    if start[257:262] == b"ustar":
        return _read_archive(path), False
    if _NAMES_DUMP.search(head):
        beside = (path.with_name(path.name.replace("names", part)) for part in ("nodes", "merged"))
        return providers.read_taxdump(
            _lines(path), *(_lines(p) if p != path and p.exists() else () for p in beside)
        ), False
    if _OBO.search(head):
        return providers.read_obo(_lines(path), kind), False
    for signature, reader in (
        (_GENE2REFSEQ, providers.read_gene2refseq),
        (_GENE_INFO, providers.read_gene_info),
        (_TAIR, providers.read_tair_aliases),
        (_UNIPROT_LOCATIONS, providers.read_uniprot_locations),
    ):
        if signature.search(head):
            return reader(_lines(path)), False
    if _CITATIONS.match(head):
        raise InputError("it lists papers, not names. Put it under a watch's `cited_by` setting")
    if re.match(r"\d+\t\|\t", head):
        raise InputError("load names.dmp instead; nodes.dmp and merged.dmp beside it are read with it")
    if re.match(r"\s*[<{]", head):
        raise InputError("it is a web page, XML or JSON. Give gene_info, TAIR's aliases, taxdump, OBO or a table")
    return read_lab_table(_table_rows(path), kind, taxon, lexicon), True


def _table_rows(path: Path) -> list[list[str]]:
    with open_file(path) as stream:
        content = limits.read_whole(stream)
    if content.startswith(b"PK\x03\x04"):
        from pipelines.readers.excel import sheet_rows

        return list(sheet_rows(content))
    return text_rows(decode(content))


def _read_archive(path: Path) -> Iterator[Entry]:
    dumps: dict[str, list[str]] = {"names.dmp": [], "nodes.dmp": [], "merged.dmp": []}
    with open_file(path) as stream, tarfile.open(fileobj=stream, mode="r|") as archive:
        for member in archive:
            if (name := Path(member.name).name) in dumps and (file := archive.extractfile(member)):
                limits.check_whole_size(member.size)
                dumps[name] = file.read().decode(errors="replace").splitlines()
    return providers.read_taxdump(*dumps.values())


def _reconciled(entries: Iterable[Entry], taxon: str | None, shipped: Lexicon) -> Iterator[Entry]:
    """Lifts genes' strains to species, and lets "Arabidopsis" and "yeast" keep their everyday meaning."""
    lift = cache(shipped.taxon)
    count = 0
    for entry in entries:
        if entry.type == "gene" and entry.taxon:
            entry.taxon = lift(entry.taxon)
            if taxon not in (None, entry.taxon):
                continue
        elif entry.type == "species":
            known = shipped.entry(entry.id)
            if not known and " " not in entry.name and shipped.taxon(entry.name):
                continue
            entry.taxon = known.taxon if known else entry.taxon
            entry.synonyms = [name for name in entry.synonyms if not shipped.hits(name_key(name))]
        if (count := count + 1) > MOST_ENTRIES:
            raise LimitError(
                f"it has more than the limit of {MOST_ENTRIES:,} entries. Choose a species with --organism"
            )
        yield entry


def join_loci(entries: list[Entry], shipped: Lexicon) -> None:
    """The shipped table knows many Arabidopsis genes by symbol alone, and TAIR knows them by locus."""
    loci = [entry for entry in entries if entry.id.startswith("AGI:")]
    claims = Counter(key for entry in loci for key in set(map(name_key, entry.names)))
    for entry in loci:
        keys = [key for key in dict.fromkeys(map(name_key, entry.names)) if claims[key] == 1]
        hits = (hit for key in keys for hit in shipped.hits(key) if hit.taxon == ARABIDOPSIS and hit.preferred)
        genes = (gene for gene in shipped.entries(hits) if gene.id.startswith(GENE_PREFIX))
        twins = [gene for gene in genes if gene.xrefs in ([], [entry.id])]
        if len(twins) == 1:
            entry.id, entry.xrefs = twins[0].id, [entry.id]
            if not providers.AGI_LOCUS.fullmatch(twins[0].name):
                entry.name, entry.synonyms = twins[0].name, [name for name in entry.names if name != twins[0].name]
