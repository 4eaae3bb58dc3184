"""Reads JATS full texts: sections, with legends and tables apart from the prose, and no references or reviews."""

import re
from collections.abc import Iterator
from typing import BinaryIO

from lxml.etree import QName, _Element

from pipelines.document import Section
from pipelines.errors import InputError
from pipelines.paper import Paper, Passage, Record, Unreadable
from pipelines.readers import fields, safe_xml
from pipelines.readers.markup import text_of
from pipelines.readers.passages import REFERENCE_HEADINGS, section_named

ROOTS = ("article", "pmc-articleset", "OAI-PMH")
_FIGURES = frozenset({
    "fig", "fig-group", "table-wrap", "table-wrap-group", "supplementary-material", "media", "graphic",
    "chem-struct-wrap",
})  # fmt: skip
_SET_APART = _FIGURES | {"boxed-text", "list", "def-list", "table", "array", "fn", "ref-list", "speech", "statement"}
_PROSE = frozenset({"p", "def-item", "disp-formula", "preformat", "code", "verse-group", "attrib", "speech"})
_SECTIONS = frozenset({"sec", "app", "notes", "boxed-text", "abstract"})
_LEFT_OUT = frozenset({"ref-list", "sec-meta", "title", "label", "caption", "permissions", "sub-article", "response"})
_PAPERWORK = re.compile(
    r"contribution|interest|disclosure|funding|acknowledg|peer review|reviewer|references|publisher|"
    r"additional information",
    re.IGNORECASE,
)
_DATE_KINDS = ("ppub", "epub-ppub", "epub", "pub", "collection", "preprint", "epreprint")
_LINK_KINDS = {
    "retracted-article": "retraction of",
    "retraction-forward": "retraction in",
    "object-of-concern": "expression of concern for",
}


def read_jats(stream: BinaryIO) -> Iterator[Record]:
    """An article with front matter alone has an empty body."""
    for number, element in enumerate(safe_xml.elements(stream, ("article", "error", "ERROR"), ROOTS, "JATS"), 1):
        name = QName(element)
        if name.localname == "ERROR":
            raise InputError(f"the service answered with an error: {text_of(element)}")
        if name.localname == "error":  # PMC's answer for one article that it lacks
            pmcid = fields.clean_pmcid(element.get("id") or element.get("pmcid") or "")
            yield Unreadable(pmcid or f"article {number}", text_of(element))
            continue
        if name.namespace:
            for part in element.iter(f"{{{name.namespace}}}*"):
                part.tag = QName(part).localname
        yield fields.identified(_paper(element), f"article {number}")


def _paper(article: _Element) -> Paper:
    paper = Paper("", origin="pmc", journal=text_of(article.find("front/journal-meta//journal-title")))
    meta = article.find("front/article-meta")
    summaries = []
    if meta is not None:
        _add_citation(paper, meta)
        _add_links(paper, meta, article.get("article-type", ""))
        summaries = sorted(meta.findall("abstract"), key=_rank_of_abstract)
    if summaries:
        paper.abstract = _abstract(summaries[0])
    for body in article.iterfind("body"):
        if body.find("supplementary-material[@content-type='scanned-pages']") is None:
            paper.body += _passages(body, "other", "")
    if paper.body:
        for part in (
            *article.xpath("back/sec | back/app-group | back/notes | floats-group | floats-wrap"),
            *summaries[1:],
        ):
            if not _PAPERWORK.search(text_of(part.find("title")) + part.get("notes-type", "")):
                paper.body += _passages(part, "other", "")
    return paper


def _add_citation(paper: Paper, meta: _Element) -> None:
    ids = {element.get("pub-id-type"): text_of(element) for element in reversed(meta.findall("article-id"))}
    paper.pmid = fields.clean_pmid(ids.get("pmid", ""))
    paper.pmcid = fields.clean_pmcid(ids.get("pmcid") or ids.get("pmc", ""))
    paper.doi = fields.clean_doi(ids.get("doi", ""))
    titles = meta.xpath("title-group/article-title | title-group/subtitle")
    paper.title = ": ".join(filter(None, (text_of(title, without=("xref", "fn")) for title in titles)))
    paper.authors = [name for author in meta.iterfind("contrib-group/contrib") if (name := _author(author))]
    paper.keywords = [word for keyword in meta.iterfind("kwd-group/kwd") if (word := text_of(keyword))]
    paper.volume, paper.issue = text_of(meta.find("volume")), text_of(meta.find("issue"))
    pages = filter(None, (text_of(meta.find("fpage")), text_of(meta.find("lpage"))))
    paper.pages = "-".join(dict.fromkeys(pages)) or text_of(meta.find("elocation-id"))
    dates = {date.get("pub-type") or date.get("date-type"): date for date in reversed(meta.findall("pub-date"))}
    date = next((dates[kind] for kind in (*_DATE_KINDS, *dates) if kind in dates), None)
    if date is not None:
        paper.published = fields.iso_date(*(text_of(date.find(part)) for part in ("year", "month", "day")))


def _author(contributor: _Element) -> str:
    if contributor.get("contrib-type", "author") != "author":
        return ""
    if (group := contributor.find("collab")) is not None:
        return text_of(group, without=("contrib-group", "xref"))
    parts = (text_of(contributor.find(".//surname")), text_of(contributor.find(".//given-names")))
    return ", ".join(filter(None, parts)) or text_of(contributor.find("string-name"))


def _add_links(paper: Paper, meta: _Element, article_type: str) -> None:
    version = meta.xpath("string(.//article-version[@article-version-type='status'])")
    paper.preprint = "preprint" in (article_type, version) or fields.is_preprint_server(paper.journal)
    for link in meta.iterfind("related-article"):
        kind = link.get("related-article-type", "")
        target = link.get("{http://www.w3.org/1999/xlink}href", "")
        stated = (
            target if link.get("ext-link-type") == "pubmed" else link.findtext(".//pub-id[@pub-id-type='pmid']", "")
        )
        pmid = fields.clean_pmid(stated)
        if kind == "preprint":
            fields.add_same_paper(paper, pmid, target)
        elif kind == "expression-of-concern" and article_type != kind:
            fields.add_flag(paper, "concern")
        else:
            fields.add_link(paper, _LINK_KINDS.get(kind, ""), pmid)


def _rank_of_abstract(abstract: _Element) -> tuple[bool, bool]:
    kind = abstract.get("abstract-type")
    return kind in ("graphical", "toc", "teaser", "precis"), kind not in (None, "normal", "structured")


def _abstract(abstract: _Element) -> str:
    parts = []
    for part in abstract.iterchildren("sec", "p", "list"):
        if part.tag == "sec":
            label = text_of(part.find("title")).rstrip(":. ")
            parts.append(f"{label}: {_abstract(part)}" if label else _abstract(part))
        elif not (text := text_of(part, without=_FIGURES)).startswith("DOI:"):
            parts.append(text)
    return " ".join(filter(None, parts)) if parts else text_of(abstract, without=_FIGURES | {"title"})


def _passages(element: _Element, section: Section, heading: str) -> list[Passage]:
    return [passage for passage in _walk(element, section, heading) if passage.text]


def _walk(element: _Element, section: Section, heading: str) -> Iterator[Passage]:
    tag = element.tag
    if not isinstance(tag, str) or tag in _LEFT_OUT:
        return
    if tag in _PROSE:
        yield Passage(text_of(element, without=_SET_APART), section, heading)
        yield from _walk_set_apart(element, section, heading)
        return
    if tag == "tr" or tag.rpartition("}")[2] == "row":  # XHTML's or OASIS's
        cells = [text_of(cell) for cell in element.iterchildren("td", "th", "{*}entry")]
        yield Passage(" | ".join(cells) if any(cells) else "", "table", heading)
        return
    if tag in _FIGURES:
        section = "table" if tag == "table-wrap" else "legend"
        heading = text_of(element.find("label")) or heading
    elif tag in _SECTIONS and (title := text_of(element.find("title"))):
        if title.lower() in REFERENCE_HEADINGS:
            return
        kind = section_named(title)
        if section == "other" and not heading:
            section = kind if kind != "other" else section_named(element.get("sec-type", ""))
        if heading or kind == "other":  # a subheading often states the finding
            yield Passage(title, section, title)
        heading = title
    for caption in element.iterchildren("caption"):
        yield Passage(text_of(caption, without=_FIGURES), "legend" if tag in _FIGURES else section, heading)
        yield from _walk_set_apart(caption, section, heading, _FIGURES)
    for child in element:
        yield from _walk(child, section, heading)


def _walk_set_apart(
    element: _Element, section: Section, heading: str, tags: frozenset[str] = _SET_APART
) -> Iterator[Passage]:
    """The figures, tables and lists that sit inside a paragraph."""
    for child in element:
        if child.tag in tags:
            yield from _walk(child, section, heading)
        elif len(child):
            yield from _walk_set_apart(child, section, heading, tags)
