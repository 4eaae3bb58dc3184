"""Reads the results of a Europe PMC search, of any result type, as JSON or XML."""

from collections.abc import Iterator
from typing import Any, BinaryIO

from lxml.etree import _Element

from pipelines.paper import Paper, Record, Unreadable
from pipelines.readers import fields, safe_xml
from pipelines.readers.markup import strip_markup

ROOTS = ("responseWrapper",)
Result = dict[str, Any]


def read_europepmc_xml(stream: BinaryIO) -> Iterator[Record]:
    for result in safe_xml.elements(stream, ("result",), ROOTS, "a Europe PMC reply"):
        yield to_record(_as_json(result) or {})


def _as_json(element: _Element) -> Any:
    if not len(element):
        return element.text or ""
    if element.tag.endswith("List"):
        return {element[0].tag: [_as_json(child) for child in element.iterchildren("*")]}
    return {child.tag: _as_json(child) for child in element.iterchildren("*")}


def to_record(result: Result) -> Paper | Unreadable:
    try:
        return _paper(result)
    except (KeyError, TypeError, AttributeError) as error:
        return Unreadable(str(result.get("id", "a result")), f"a field is missing or of another kind: {error}")


def _paper(result: Result) -> Paper:
    source, own_id = result.get("source"), str(result.get("id", ""))
    issue = result.get("journalInfo") or result
    paper = Paper(
        id="",
        origin="europepmc",
        pmid=fields.clean_pmid(str(result.get("pmid") or (own_id if source == "MED" else ""))),
        pmcid=fields.clean_pmcid(result.get("pmcid") or ""),
        doi=fields.clean_doi(result.get("doi") or ""),
        preprint=source == "PPR",
        title=strip_markup(result.get("title") or ""),
        abstract=strip_markup(result.get("abstractText") or ""),
        journal=_at(issue, "journal", "title") or result.get("journalTitle") or "",
        volume=issue.get("volume") or issue.get("journalVolume") or "",
        issue=issue.get("issue") or "",
        pages=result.get("pageInfo") or "",
        authors=_authors(result),
        published=fields.parse_date(str(result.get("firstPublicationDate") or result.get("pubYear") or "")),
        created=result.get("firstIndexDate") or result.get("dateOfCreation") or "",
        revised=result.get("dateOfRevision") or "",
        mesh=[heading["descriptorName"] for heading in _at(result, "meshHeadingList", "meshHeading")],
        keywords=[strip_markup(word) for word in _at(result, "keywordList", "keyword") if word],
    )
    paper.id = paper.pmid or paper.pmcid or paper.doi or own_id
    if not paper.text:  # a list of identifiers, whose papers are still to be fetched
        paper.origin = "file"
    paper.journal = paper.journal or _at(result, "bookOrReportDetails", "publisher") or ""
    types = _at(result, "pubTypeList", "pubType") or fields.split_list(result.get("pubType") or "")
    fields.set_publication_types(paper, types)
    for link in _at(result, "commentCorrectionList", "commentCorrection"):
        kind, citation = link.get("type") or "", link.get("reference") or ""
        pmid = fields.clean_pmid(str(link.get("id"))) if link.get("source") == "MED" else None
        if kind.lower() in ("preprint of", "preprint in"):
            fields.add_same_paper(paper, pmid, citation)
        else:
            fields.add_link(paper, kind, pmid, citation)
    return paper


def _at(result: Result, outer: str, inner: str) -> Any:
    return (result.get(outer) or {}).get(inner) or []


def _authors(result: Result) -> list[str]:
    names = [
        author.get("collectiveName")
        or ", ".join(filter(None, (author.get("lastName"), author.get("firstName"))))
        or author.get("fullName")
        for author in _at(result, "authorList", "author")
    ]
    return list(filter(None, names)) or fields.split_authors(result.get("authorString") or "")
