"""Reads the text of a PDF as one paper."""

import re
import threading
from collections import Counter
from collections.abc import Iterator

import pypdfium2 as pdfium

from pipelines.errors import InputError, LimitError
from pipelines.paper import Paper, Record
from pipelines.readers import fields, limits
from pipelines.readers.markup import strip_markup, tidy
from pipelines.readers.prose import set_prose

_PDFIUM = threading.Lock()  # the library must not be called from two threads at once
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "\xad": None})
_BROKEN_WORD = re.compile(r"\b(\w+)[\ufffe\x02]\s*(\w*)")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]")
_ARTICLE_KIND = re.compile(r"^(?:(?:research|review|original) article|short communication|case report) ", re.IGNORECASE)
_MARGIN_LINES = 3


def read_pdf(content: bytes) -> Iterator[Record]:
    try:
        with _PDFIUM, pdfium.PdfDocument(content) as document:
            if len(document) > limits.PDF_PAGES:
                raise LimitError(f"the PDF has more than the limit of {limits.PDF_PAGES} pages")
            pages = [page.get_textpage().get_text_range() for page in document]
            metadata = document.get_metadata_dict()
            largest = _largest_text(document[0].get_textpage()) if pages else ""
    except pdfium.PdfiumError as error:
        raise InputError(f"the PDF is cut off, damaged or locked by a password: {error}") from error
    if not any(map(str.strip, pages)):
        raise InputError("the PDF holds no text; if it is a scan, run it through OCR first")
    words = set(re.findall(r"\w+(?:-\w+)?", " ".join(pages).lower()))
    pages = [_clean(page, words) for page in pages]
    stated = strip_markup(metadata.get("Title", ""))
    is_printed = len(stated.split()) > 3 and _letters(stated) in _letters(pages[0])
    paper = Paper("", title=stated if is_printed else tidy(_clean(largest, words)), doi=_own_doi(pages, metadata))
    set_prose(paper, _without_running_lines(pages))
    yield fields.identified(paper, "the PDF")


def _clean(page: str, words: set[str]) -> str:
    def join(match: re.Match[str]) -> str:
        """A hyphen at the end of a line stays if it is part of a name, or the paper writes it elsewhere."""
        first, second = match.groups()
        keeps_hyphen = f"{first}-{second}".lower() in words or not (first[-1].islower() and second[:1].islower())
        return f"{first}-{second}" if keeps_hyphen else first + second

    return _CONTROL.sub("", _BROKEN_WORD.sub(join, page.translate(_LIGATURES)))


def _letters(text: str) -> str:
    return re.sub(r"[\W\d_]", "", text.lower())


def _largest_text(page: pdfium.PdfTextPage) -> str:
    """The first run of several words in the page's largest type."""
    runs: list[tuple[int, list[str]]] = []
    for index in range(min(page.count_chars(), 20_000)):
        character = page.get_text_range(index, 1)
        _, bottom, _, top = page.get_charbox(index, loose=True)
        size = round(top - bottom)
        leeway = 0 if runs and runs[-1][1][-1] == "\n" else 1  # italics within a line differ a little
        if not runs or (character.isalnum() and abs(size - runs[-1][0]) > leeway):
            runs.append((size, []))
        runs[-1][1].append(character)
    texts = [(size, tidy("".join(run))) for size, run in runs]
    whole = tidy(page.get_text_range())
    titles = [
        (size, text)
        for size, text in texts
        # The journal's name may be larger still, but it is also cited with a year.
        if 3 < len(text.split()) < 60 and not re.search(rf"{re.escape(text)}\W+(?:19|20)\d\d", whole)
    ]
    return _ARTICLE_KIND.sub("", max(titles, key=lambda title: title[0], default=(0, ""))[1]).rstrip(" *†")


def _own_doi(pages: list[str], metadata: dict[str, str]) -> str | None:
    """A DOI in the text may be a reference's, so it counts only if it is the one DOI above the references on page 1."""
    if doi := fields.clean_doi(f"{metadata.get('Subject', '')} {metadata.get('Title', '')}"):
        return doi
    front = re.split(r"(?im)^\W*(?:references?|literature cited|bibliography)\W*$", pages[0])[0]
    dois = set(filter(None, map(fields.clean_doi, front.split())))
    return dois.pop() if len(dois) == 1 else None


def _without_running_lines(pages: list[str]) -> list[str]:
    """The lines of all pages, less the heads, feet and page numbers that recur at their edges."""
    split = [[line for line in map(tidy, page.split("\n")) if line] for page in pages]
    edges = [{*lines[:_MARGIN_LINES], *lines[-_MARGIN_LINES:]} for lines in split]
    counts = Counter(key for edge in edges for key in set(map(_letters, edge)))
    least = max(3, len(pages) // 3)
    return [
        line
        for lines, edge in zip(split, edges, strict=True)
        for line in lines
        if line not in edge or counts[_letters(line)] < least
    ]
