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
    """Replaces bare PMIDs by their papers, from `held` or else from PubMed. Adds unknown ones to `missing`."""
    listed = list(filter(None, map(_bare_pmid, records)))
    if not listed:
        return records
    found: dict[str, Record] = {}
    if held:
        ids = held.by_pmid(listed)
        papers = held.get_many(ids.values())
        found = {pmid: papers[key] for pmid, key in ids.items() if key in papers}
    if unknown := [pmid for pmid in listed if pmid not in found]:
        from monitor.sources import fetch_papers

        fetched = fetch_papers(settings, unknown)
        found |= {record.id: record for record in (*fetched.papers, *fetched.unreadable)}
        missing += fetched.missing
    replaced = (found.get(pmid) if (pmid := _bare_pmid(record)) else record for record in records)
    return [record for record in replaced if record]


def _bare_pmid(record: Record) -> str | None:
    bare = isinstance(record, Paper) and record.origin == "file" and not any(record.passages())
    return record.pmid if isinstance(record, Paper) and bare else None
