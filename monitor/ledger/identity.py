"""When two records are the same paper, and what the paper is once both are known."""

import re
import zlib

from msgspec.structs import replace

from pipelines.paper import Paper

_AUTHORITY = {"file": 0, "europepmc": 1, "pmc": 2, "pubmed": 3}


def aliases_of(paper: Paper) -> list[str]:
    """Its global identifiers, most trusted first, then those of its stated other versions."""
    named = (("pmid", paper.pmid), ("pmcid", paper.pmcid), ("doi", paper.doi))
    return [f"{scheme}:{value}" for scheme, value in named if value] + paper.same_as


def aliases_for(typed: str) -> list[str]:
    """What an identifier that a person typed may stand for."""
    bare = re.sub(r"(?i)^(https?://[^/]+/(pmc/)?(articles/)?|(pmid|pmcid|doi)\W*)", "", typed.strip()).rstrip("/")
    return [f"pmid:{bare}", f"pmcid:{bare.upper()}", f"doi:{bare.lower()}", f"id:{typed.strip()}"]


def spare_id(paper: Paper) -> str:
    """The id of a paper whose own is taken, as when two files both number their records from 1."""
    return f"{paper.id}~{zlib.crc32(paper.text.encode()):08x}"


def is_same_paper(held: Paper, new: Paper, alias: str) -> bool:
    """Whether `new` is `held`, given that they share `alias`."""
    if alias.startswith("id:"):
        return not _differ(held.pmid, new.pmid) and not _differ(held.doi, new.doi) and _read_alike(held, new)
    stated = alias.startswith("pmid:") or alias in new.same_as or alias in held.same_as
    # Publishers give one DOI to a paper and its erratum, or to all the abstracts of a meeting.
    if stated or _differ(held.pmid, new.pmid):
        return stated
    is_unvouched = alias.startswith("doi:") and "file" in (held.origin, new.origin)
    return not (is_unvouched and _tell_different_things(held, new))


def combine(held: Paper, new: Paper) -> Paper:
    """The better record replaces the other whole, but for what only the other's source can know."""
    best, other = (new, held) if _supersedes(new, held) else (held, new)
    same_source = best.origin == other.origin and best.preprint == other.preprint
    return replace(
        best,
        title=best.title or other.title,
        abstract=best.abstract or ("" if same_source and best.origin == "pubmed" else other.abstract),
        body=_better_body(held, new).body,
        pmid=best.pmid or other.pmid,
        pmcid=best.pmcid or (other.pmcid if best.preprint == other.preprint else None),
        doi=best.doi or other.doi,
        flags=sorted({*held.flags, *new.flags}),
        same_as=sorted({*held.same_as, *new.same_as}),
    )


def _supersedes(new: Paper, held: Paper) -> bool:
    def standing(paper: Paper) -> tuple[bool, bool, int, int, str]:
        revised = paper.revised if new.revised and held.revised else ""
        return bool(paper.title or paper.abstract), not paper.preprint, _AUTHORITY[paper.origin], paper.version, revised

    return standing(new) >= standing(held)


def _better_body(held: Paper, new: Paper) -> Paper:
    def standing(paper: Paper) -> tuple[bool, bool]:
        return bool(paper.body), any(passage.section != "other" for passage in paper.body)

    stale_preprint = new.preprint and not held.preprint and held.body
    return new if standing(new) >= standing(held) and not stale_preprint else held


def _differ(first: str | None, second: str | None) -> bool:
    return bool(first and second and first != second)


def _read_alike(held: Paper, new: Paper) -> bool:
    if held.title and held.title == new.title:
        return True
    return _shared_words(held.text, new.text) >= 1 / 2


def _tell_different_things(held: Paper, new: Paper) -> bool:
    """A full text's title may be a PDF's first line, so only citations are told apart."""
    if not (held.title and new.title) or any(paper.origin == "file" and paper.body for paper in (held, new)):
        return False
    if _shared_words(held.title, new.title) >= 1 / 2:
        return False
    if held.abstract and new.abstract:
        return _shared_words(held.abstract, new.abstract) < 1 / 2
    return held.origin == new.origin


def _shared_words(first: str, second: str) -> float:
    ours, theirs = (set(re.findall(r"\w+", text.lower())) for text in (first, second))
    return len(ours & theirs) / len(ours | theirs) if ours or theirs else 1.0
