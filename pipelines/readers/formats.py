"""Tells a format by its content. The readers that need a large library are imported only for their format."""

import io
import re
from collections.abc import Iterator
from contextlib import suppress

from pipelines.errors import InputError
from pipelines.paper import Record
from pipelines.readers import bioc, europepmc, jats, limits, pmids, pubmed, pubtator, ris, safe_xml, table
from pipelines.readers.json_files import read_json
from pipelines.readers.prose import read_plain_text

_XML_READERS = {
    **dict.fromkeys(pubmed.ROOTS, pubmed.read_pubmed),
    **dict.fromkeys(jats.ROOTS, jats.read_jats),
    **dict.fromkeys(bioc.ROOTS, bioc.read_bioc_xml),
    **dict.fromkeys(europepmc.ROOTS, europepmc.read_europepmc_xml),
}
_XML = re.compile(rb"\s*<[?!A-Za-z]")
_JSON = re.compile(rb'\s*(?:\{\s*["}]|\[\s*(?:[\[{"\]]|\d+\s*,|\d+\s*\]\s*\Z))')
_MEDLINE = re.compile(r"^[ \t]*(?:PMID- *\d|OWN - )", re.MULTILINE)
_PUBMED_TEXT = re.compile(r"\s*1[.:] \w")
_CITED_PMID = re.compile(r"^PMID: (\d+)|\. PMID:\s+(\d+)[.;](?:\s+PMCID:\s+PMC\d+\.)?\s*$", re.MULTILINE)
_OTHER_CITATIONS = re.compile(r"\A\s*(?:%0 |FN (?:Clarivate|Thomson|ISI)|\{\\rtf)|^@\w+\s*\{[^,\s]*,\s*$", re.MULTILINE)
_FENCED = re.compile(r"```\w*\n(.*)```", re.DOTALL)
_LEADING_COMMENTS = re.compile(r"\A(?:\s*+(?://|#).*\n)++")
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f]")
_HEAD_CHARACTERS = 200_000


def read_stream(stream: io.BufferedReader) -> Iterator[Record]:
    head = stream.peek()
    if _XML.match(head):
        root = safe_xml.check_root(head, _XML_READERS, "PubMed XML, JATS or BioC")
        yield from _XML_READERS[root](stream)
    elif _JSON.match(head):
        yield from read_json(stream)
    elif head.lstrip().startswith(b"%PDF-"):
        from pipelines.readers.pdf import read_pdf

        yield from read_pdf(limits.read_whole(stream))
    elif head.startswith(b"PK\x03\x04"):
        from pipelines.readers.excel import read_excel

        yield from read_excel(limits.read_whole(stream))
    elif head.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError("it is an old or password-protected Office file; save it as .xlsx or CSV")
    else:
        content = stream.read(limits.WHOLE_FILE_BYTES + 1)
        limits.check_whole_size(len(content))
        try:
            stream.read(1)
        except InputError:  # the gzip is cut off, and so is the last record
            records: list[Record] = []
            with suppress(InputError):
                records += _read_text(decode(content.rpartition(b"\n")[0]))
            yield from records[:-1]
            raise
        yield from _read_text(decode(content))


def decode(content: bytes) -> str:
    """The text, with "\\n" for every kind of line break."""
    from bs4 import UnicodeDammit

    text = UnicodeDammit(content or b"\n", user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    sample = text[:10_000]
    if len(_CONTROL.findall(sample)) > 2 + len(sample) // 50:
        raise InputError("it is neither text nor a known format; if it is text, save it as UTF-8")
    return re.sub(r"\r+\n?", "\n", text).replace("\0", "").lstrip("\ufeff").rstrip("\x1a")


def _read_text(text: str) -> Iterator[Record]:
    if fenced := _FENCED.fullmatch(text.strip()):
        text = fenced[1]
    head = text[:_HEAD_CHARACTERS]
    if not text.strip():
        raise InputError("it is empty")
    uncommented = _LEADING_COMMENTS.sub("", text)
    if _XML.match(start := uncommented[:100].encode()) or _JSON.match(start):  # under a comment, or saved as UTF-16
        content = re.sub(r"\A\s*<\?xml[^<>]*>", "", uncommented).encode().lstrip()
        return read_stream(io.BufferedReader(io.BytesIO(content), limits.CHUNK_BYTES))
    if ris.RECORD_START.search(head):
        return ris.read_ris(text)
    if _MEDLINE.search(head):
        from pipelines.readers.medline import read_medline

        return read_medline(text)
    if pubtator.TITLE_LINE.search(head):
        return pubtator.read_pubtator(text)
    if _OTHER_CITATIONS.search(head):
        raise InputError("BibTeX, RTF and the tagged text of EndNote and Web of Science are not read; export RIS")
    if separator := table.find_separator(head):
        return table.read_rows(table.split_rows(text, separator, strict=True))
    if _PUBMED_TEXT.match(head) and _CITED_PMID.search(head):  # PubMed's "Abstract (text)" and "Summary (text)"
        return pmids.read_pmid_list(map("".join, _CITED_PMID.findall(text)))
    if pmids.is_pmid_list(head.split("\n")):
        return pmids.read_pmid_list(text.split("\n"))
    if table.looks_like_table(head):
        raise InputError(table.NO_HEADER)
    limits.check_record_size(len(text))
    return read_plain_text(text)
