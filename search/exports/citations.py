"""RIS and PMID lists."""

from collections.abc import Iterable, Iterator

from search.exports.row import Row, one_line

_ASREVIEW = {"relevant": "ASReview_relevant", "irrelevant": "ASReview_irrelevant"}


def write_pmids(rows: Iterable[Row]) -> Iterator[bytes]:
    return (f"{row.paper.pmid}\n".encode() for row in rows if row.paper.pmid)


def write_ris(rows: Iterable[Row]) -> Iterator[bytes]:
    for row in rows:
        lines = [f"{tag}  - {one_line(value)}\r\n" for tag, value in _ris_fields(row) if value]
        yield "".join((*lines, "ER  - \r\n\r\n")).encode()


def _ris_fields(row: Row) -> Iterator[tuple[str, str | None]]:
    paper = row.paper
    first_page, _, last_page = paper.pages.partition("-")
    yield "TY", "JOUR"
    yield "TI", paper.title
    yield from (("AU", author) for author in paper.authors)
    yield "T2", paper.journal
    yield "PY", paper.published[:4]
    yield "DA", paper.published.replace("-", "/")
    yield "VL", paper.volume
    yield "IS", paper.issue
    yield "SP", first_page
    yield "EP", last_page
    yield "AB", paper.abstract
    yield from (("KW", keyword) for keyword in paper.keywords)
    yield "DO", paper.doi
    yield "AN", paper.pmid
    yield "DB", paper.pmid and "PubMed"
    yield "C2", paper.pmcid
    yield "UR", row.url
    yield "M3", "Preprint" if paper.preprint else ""
    yield "N1", _ASREVIEW.get(row.decision)
    own_notes = [
        ("id", paper.id if paper.id != (paper.pmid or paper.pmcid or paper.doi) else ""),
        ("decision", row.decision if row.decision not in _ASREVIEW else ""),
        *(("flag", flag) for flag in paper.flags),
        *(("tag", tag) for tag in row.tags),
        *(("note", line) for line in row.note.splitlines()),
    ]
    yield from (("N1", f"litwatch {name}: {value}") for name, value in own_notes if value.strip())
