"""Finds the paragraphs and sections of text that has only lines: plain text, and the text of a PDF."""

import re
from collections.abc import Iterator
from statistics import median

from pipelines.document import Section
from pipelines.paper import Paper, Passage, Record
from pipelines.readers import fields
from pipelines.readers.markup import tidy
from pipelines.readers.passages import LONGEST_ABSTRACT, LONGEST_TITLE, REFERENCE_HEADINGS, section_named

_HEADING = re.compile(
    r"[\dIVX.| ]*(abstract|summary|introduction|background|(?:materials? (?:and|&) )?methods(?: and materials)?|"
    r"experimental procedures|results(?: and discussion)?|discussion|conclusions?|figure legends|"
    r"references|literature cited|bibliography|acknowledge?ments?|appendix.{0,60})\s*:?",
    re.IGNORECASE,
)
_LEGEND = re.compile(r"(?:Fig(?:ure|\.)?|FIG(?:URE|\.)?|Table|TABLE) ?S?\d+ ?[.:|]? [A-Z]")
_RUN_IN_ABSTRACT = re.compile(r"abstract\s*[:.—]\s*", re.IGNORECASE)
_WIDEST_WRAPPED_LINE = 200


def read_plain_text(text: str) -> Iterator[Record]:
    """The whole file is one paper, whose first line is its title."""
    lines = [tidy(line) for line in text.strip().split("\n")]
    paper = Paper("")
    is_wrapped_on = len(lines) > 1 and lines[1][:1].islower()
    if len(lines) > 1 and len(lines[0]) <= LONGEST_TITLE and not is_wrapped_on and not _HEADING.fullmatch(lines[0]):
        paper.title = lines.pop(0)
    set_prose(paper, lines)
    prose = " ".join(passage.text for passage in paper.body)
    if not paper.abstract and len(prose) <= LONGEST_ABSTRACT and not any(passage.heading for passage in paper.body):
        paper.abstract, paper.body = prose, []
    yield fields.identified(paper, "the text")


def set_prose(paper: Paper, lines: list[str]) -> None:
    """Fill the abstract and body from the lines, without the list of references."""
    section: Section = "other"
    heading = ""
    for paragraph in _paragraphs(lines):
        if match := _HEADING.fullmatch(paragraph):
            heading = match[1]
            is_abstract = heading.lower() in ("abstract", "summary") and not paper.abstract and section == "other"
            section = "abstract" if is_abstract else section_named(heading)
        elif not paper.abstract and (match := _RUN_IN_ABSTRACT.match(paragraph)):
            paper.abstract = paragraph[match.end() :]
        elif _LEGEND.match(paragraph):
            paper.body.append(Passage(paragraph, "table" if paragraph[0] == "T" else "legend", heading))
        elif section == "abstract" and len(paper.abstract) + len(paragraph) <= LONGEST_ABSTRACT // 2:
            paper.abstract = f"{paper.abstract} {paragraph}".lstrip()
        elif heading.lower() not in REFERENCE_HEADINGS:
            section = "other" if section == "abstract" else section
            paper.body.append(Passage(paragraph, section, heading))


def _paragraphs(lines: list[str]) -> Iterator[str]:
    """A paragraph ends at a blank line, at a heading, or where a sentence ends short of the margin."""
    width = median([len(line) for line in lines if line] or [0])
    paragraph: list[str] = []
    for line in lines:
        is_heading = line[:1] == line[:1].upper() and bool(_HEADING.fullmatch(line))
        if paragraph and (not line or is_heading or _LEGEND.match(line) or _RUN_IN_ABSTRACT.match(line)):
            yield " ".join(paragraph)
            paragraph = []
        if line:
            paragraph.append(line)
        if (
            is_heading
            or len(line) > _WIDEST_WRAPPED_LINE
            or (line.endswith((".", "?", "!")) and len(line) < 0.9 * width)
        ):
            yield " ".join(paragraph)
            paragraph = []
    if paragraph:
        yield " ".join(paragraph)
