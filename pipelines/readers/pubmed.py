"""Reads PubMed XML: efetch replies, baseline and update files, books and deletions.

Records are cut from the bytes and parsed one by one, so a malformed record costs only itself,
and the reference lists, which are half of a modern file, are never parsed.
"""

import re
from collections.abc import Iterator
from typing import BinaryIO

from lxml import etree
from lxml.etree import _Element

from pipelines.errors import InputError
from pipelines.paper import Deletion, Paper, Record, Unreadable
from pipelines.readers import fields, limits, safe_xml
from pipelines.readers.markup import text_of, tidy, unescape

ROOTS = (
    "PubmedArticleSet", "PubmedBookArticleSet", "PubmedArticle", "PubmedBookArticle",
    "MedlineCitationSet", "MedlineCitation",
)  # fmt: skip
_RECORD_START = re.compile(
    rb"<(PubmedArticle|PubmedBookArticle|MedlineCitation|Delete(?:Citation|Document)|ERROR)[\s>]"
)
_DECLARATION = re.compile(rb"<\?xml [^<>]*\?>")
_PMID = re.compile(rb"<PMID[^<>]*>\s*(\d+)")
_AFFILIATION = re.compile(rb"<AffiliationInfo>\s*<Affiliation>[^<]*+</Affiliation>\s*</AffiliationInfo>")
_WRAPPER = b'<record xmlns:mml="http://www.w3.org/1998/Math/MathML" xmlns:xlink="http://www.w3.org/1999/xlink">'
_UNLABELLED = ("", "UNLABELLED", "UNASSIGNED")

Children = dict[str, _Element]


def read_pubmed(stream: BinaryIO) -> Iterator[Record]:
    head = stream.read(limits.CHUNK_BYTES)
    root = safe_xml.check_root(head, ROOTS, "PubMed XML")
    declaration = _DECLARATION.search(head, 0, 200)
    opening = (declaration[0] if declaration else b"") + _WRAPPER
    parser = etree.XMLParser(**safe_xml.PARSER_OPTIONS)
    for number, raw in enumerate(_cut_records(head, stream, root), 1):
        yield from _parse(raw, opening, parser, number)


def _cut_records(buffer: bytes, stream: BinaryIO, root: str) -> Iterator[bytes]:
    while True:
        position = 0
        while start := _RECORD_START.search(buffer, position):
            closing = b"</%b>" % start[1]
            end = buffer.find(closing, start.end())
            if end < 0:
                break
            position = end + len(closing)
            if start[1] == b"ERROR":
                safe_xml.check_service_error(buffer[start.start() : position])
            yield buffer[start.start() : position]
        buffer = buffer[position:]
        limits.check_record_size(len(buffer))
        chunk = stream.read(max(limits.CHUNK_BYTES, len(buffer) // 2))
        if not chunk:
            break
        buffer += chunk
    is_closed = not root.endswith("Set") or re.search(rb"</%b\s*>|<%b\s*/>" % (root.encode(), root.encode()), buffer)
    if start or not is_closed:
        raise InputError("the XML is cut off; get it again")


def _parse(raw: bytes, opening: bytes, parser: etree.XMLParser, number: int) -> Iterator[Record]:
    try:
        record = etree.fromstring(b"".join((opening, _trim(raw), b"</record>")), parser)[0]
    except etree.XMLSyntaxError as error:
        # A record that lacks its end tag has swallowed the next.
        broken, *swallowed = re.split(rb"(?=<PubmedArticle>)(?!\A)", raw)
        pmid = _PMID.search(broken)
        yield Unreadable(pmid[1].decode() if pmid else f"record {number}", str(safe_xml.explain(error)))
        for following in swallowed:
            yield from _parse(following, opening, parser, number + 1)
        return
    if record.tag.startswith("Delete"):
        yield from (Deletion(text_of(pmid)) for pmid in record.iter("PMID"))
    else:
        yield _paper(record, number)


def _trim(raw: bytes) -> bytes:
    start = raw.find(b"<ReferenceList>")
    if start >= 0:
        end = raw.rfind(b"</ReferenceList>")
        # The record's last list must be this one's own end, not that of a swallowed record.
        if end > start and raw.find(b"</MedlineCitation>", start, end) < 0:
            raw = raw[:start] + raw[end + len(b"</ReferenceList>") :]
    return _AFFILIATION.sub(b"", raw)


def _children(element: _Element | None) -> Children:
    return {} if element is None else {child.tag: child for child in element}


def _paper(record: _Element, number: int) -> Paper | Unreadable:
    parts = _children(record)
    citation = _children(parts.get("MedlineCitation", parts.get("BookDocument", record)))
    data = _children(parts.get("PubmedData", parts.get("PubmedBookData")))
    article = _children(citation["Article"]) if "Article" in citation else citation
    pmid = text_of(citation.get("PMID"))
    if not pmid.isdecimal():
        return Unreadable(f"record {number}", "the record has no PMID")
    version = citation["PMID"].get("Version", "")
    paper = Paper(
        id=pmid,
        pmid=pmid,
        origin="pubmed",
        version=int(version) if version.isdecimal() else 1,
        title=unescape(text_of(article.get("ArticleTitle"))),
        abstract=_abstract(article.get("Abstract")) or _other_abstract(citation),
        authors=_authors(article.get("AuthorList")),
        revised=_date(citation.get("DateRevised")),
        created=_created(data.get("History")) or _date(citation.get("DateCreated")),
        pages=_pages(article.get("Pagination")),
        mesh=_texts(citation.get("MeshHeadingList"), "DescriptorName"),
    )
    if paper.title in ("", "[Not Available]."):
        paper.title = text_of(article.get("VernacularTitle")) or paper.title
    if "KeywordList" in citation:
        paper.keywords = _texts(citation["KeywordList"].getparent(), "Keyword")
    if "Book" in citation:
        _add_book(paper, citation["Book"])
    else:
        _add_journal(paper, article)
        fields.set_publication_types(paper, _texts(article.get("PublicationTypeList"), "PublicationType"))
    _add_identifiers(paper, data.get("ArticleIdList"), article)
    for link in citation.get("CommentsCorrectionsList", ()):
        if (kind := link.get("RefType", "")) != "Cites":
            fields.add_link(paper, kind, link.findtext("PMID"), link.findtext("RefSource", ""))
    return paper


def _texts(parent: _Element | None, tag: str) -> list[str]:
    return [] if parent is None else [text for element in parent.iter(tag) if (text := text_of(element))]


def _abstract(abstract: _Element | None) -> str:
    if abstract is None:
        return ""
    sections = []
    for section in abstract:
        if section.tag == "AbstractText":
            label = tidy(section.get("Label", ""))
            text = text_of(section)
            sections.append(text if label in _UNLABELLED else f"{label.rstrip(':')}: {text}".rstrip())
    return unescape(" ".join(filter(None, sections)))


def _other_abstract(citation: Children) -> str:
    """An abstract that came from elsewhere than the journal, in English if there is one."""
    if "OtherAbstract" not in citation:
        return ""
    others = citation["OtherAbstract"].getparent().findall("OtherAbstract")
    return _abstract(min(others, key=lambda other: other.get("Language", "eng") != "eng"))


def _authors(authors: _Element | None) -> list[str]:
    if authors is None:
        return []
    names: list[str] = []
    for part in authors.iter("LastName", "ForeName", "CollectiveName"):
        tag = part.tag
        if tag == "LastName":
            names.append(part.text or "")
        elif tag == "CollectiveName":
            names.append(text_of(part))
        elif names and (forename := part.text):
            names[-1] += ", " + forename
    return names


def _date(date: _Element | None) -> str:
    if date is None:
        return ""
    parts = {part.tag: part.text or "" for part in date}
    if "MedlineDate" in parts:
        return fields.parse_date(parts["MedlineDate"])
    return fields.iso_date(parts.get("Year", ""), parts.get("Month", ""), parts.get("Day", ""))


def _created(history: _Element | None) -> str:
    for date in () if history is None else history:
        if date.get("PubStatus") == "entrez":
            return _date(date)
    return ""


def _pages(pagination: _Element | None) -> str:
    return text_of(_children(pagination).get("MedlinePgn"))


def _add_journal(paper: Paper, article: Children) -> None:
    journal = _children(article.get("Journal"))
    issue = _children(journal.get("JournalIssue"))
    paper.journal = text_of(journal.get("Title"))
    paper.volume = text_of(issue.get("Volume"))
    paper.issue = text_of(issue.get("Issue"))
    paper.published = _date(issue.get("PubDate")) or _date(article.get("ArticleDate"))


def _add_book(paper: Paper, element: _Element) -> None:
    book = _children(element)
    paper.journal = text_of(book.get("BookTitle"))
    paper.title = paper.title or paper.journal
    paper.authors = paper.authors or _authors(book.get("AuthorList"))
    paper.published = _date(book.get("PubDate"))
    fields.set_publication_types(paper, _texts(element.getparent(), "PublicationType"))


def _add_identifiers(paper: Paper, identifiers: _Element | None, article: Children) -> None:
    for identifier in () if identifiers is None else identifiers:
        kind = identifier.get("IdType")
        if kind == "doi":
            paper.doi = fields.clean_doi(identifier.text or "")
        elif kind == "pmc":
            paper.pmcid = fields.clean_pmcid(identifier.text or "")
    if not paper.doi and "ELocationID" in article:
        paper.doi = fields.clean_doi(article["ELocationID"].getparent().findtext("ELocationID[@EIdType='doi']", ""))
