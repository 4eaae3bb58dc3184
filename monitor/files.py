"""Reads users' files in bounded batches, and fetches the papers that they only list."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from monitor.ledger.papers import Papers
from monitor.settings import Settings
from pipelines.batches import read_batches
from pipelines.errors import InputError, ServiceError
from pipelines.paper import Paper, Record, Unreadable
from pipelines.readers import list_files


def read_papers(settings: Settings, paths: Sequence[Path], problems: list[str]) -> Iterator[Paper]:
    """Every paper that can be had. What could not is described in `problems`."""
    for file in list_files(paths):
        missing: list[str] = []
        try:
            for batch in read_batches(file):
                for record in fetch_listed(settings, batch, missing):
                    if isinstance(record, Paper):
                        yield record
                    elif isinstance(record, Unreadable):
                        problems.append(f"{file}: {record.id}: {record.reason}")
        except (InputError, ServiceError) as error:
            problems.append(str(error))
        if missing:
            problems.append(f"PubMed does not have: {', '.join(missing)}.")


def fetch_listed(
    settings: Settings, records: list[Record], missing: list[str], held: Papers | None = None
) -> list[Record]:
    """Replaces bare identifiers by their papers, from `held` or else from PubMed. Adds unknown PMIDs to `missing`."""
    listed = {n: record for n, record in enumerate(records) if isinstance(record, Paper) and record.is_bare}
    found: dict[int, Record] = {}
    if held:
        ids = {n: key for n, paper in listed.items() if (key := held.find(_identifier(paper)))}
        papers = held.get_many(ids.values())
        found = {n: papers[key] for n, key in ids.items() if key in papers}
    if unknown := {n: paper.pmid for n, paper in listed.items() if paper.pmid and n not in found}:
        from monitor.sources import fetch_papers

        fetched = fetch_papers(settings, unknown.values())
        came: list[Paper | Unreadable] = [*fetched.papers, *fetched.unreadable]
        by_pmid = {record.id: record for record in came}
        found |= {n: by_pmid[pmid] for n, pmid in unknown.items() if pmid in by_pmid}
        missing += fetched.missing
    for n, paper in listed.items():
        if not paper.pmid and n not in found:
            found[n] = Unreadable(paper.id, "it has no title, text or PMID, and matches no paper in the workspace")
    return [found.get(n, record) for n, record in enumerate(records) if n in found or n not in listed]


def _identifier(paper: Paper) -> str:
    return f"PMID {paper.pmid}" if paper.pmid else paper.pmcid or paper.doi or paper.id
