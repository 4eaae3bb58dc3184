"""Parses XML without loading a DTD or an entity, and within the limits."""

import re
from collections.abc import Collection, Iterator
from typing import BinaryIO

from lxml import etree

from pipelines.errors import InputError, LimitError
from pipelines.readers import limits
from pipelines.readers.markup import tidy

# Leave collect_ids alone: turning it off makes libxml2 load the DTD after all.
PARSER_OPTIONS = {
    "resolve_entities": False,
    "load_dtd": False,
    "no_network": True,
    "remove_comments": True,
    "remove_pis": True,
}
_COMMENT_OR_TAG = re.compile(rb"<!--.*?(?:-->|\Z)|<(?:[\w.-]+:)?([A-Za-z][\w.-]*)", re.DOTALL)
_SERVICE_ERROR = re.compile(rb"<error\b[^<>]*>(.*?)</error>", re.DOTALL | re.IGNORECASE)
_SERVICE_ERROR_BYTES = 4096


def root_name(head: bytes) -> str:
    return next((match[1].decode() for match in _COMMENT_OR_TAG.finditer(head) if match[1]), "")


def check_root(head: bytes, roots: Collection[str], format_name: str) -> str:
    """The name of the root element, which must be one of `roots`."""
    root = root_name(head)
    if root in roots:
        return root
    check_service_error(head)
    if root.lower() == "html":
        raise InputError(f"it is an HTML page, not {format_name}")
    if root:
        raise InputError(f"it is XML with the root <{root}>, not {format_name}")
    raise InputError(f"it is empty, cut off or not {format_name}")


def check_service_error(content: bytes) -> None:
    if error := _SERVICE_ERROR.search(content[:_SERVICE_ERROR_BYTES]):
        message = tidy(re.sub(r"<[^<>]*>", " ", error[1].decode(errors="replace")))
        raise InputError(f"the service answered with an error: {message}")


def explain(error: etree.XMLSyntaxError) -> InputError:
    if "depth" in error.msg:
        return LimitError(f"the XML is nested deeper than the limit of {limits.XML_DEPTH} elements")
    if "XML_PARSE_HUGE" in error.msg:
        return LimitError("one text in the XML is longer than the limit of 10 MB")
    if "amplification" in error.msg:
        return LimitError("the XML declares entities that expand past the parser's limit")
    return InputError(f"the XML is cut off or malformed: {error.msg}")


def elements(
    stream: BinaryIO, tags: Collection[str], roots: Collection[str], format_name: str
) -> Iterator[etree._Element]:
    """Each whole element named in `tags`. It is emptied once the next is asked for."""
    chunk = stream.read(limits.CHUNK_BYTES)
    check_root(chunk, roots, format_name)
    chunk = chunk.lstrip()
    parser = etree.XMLPullParser(tag=[f"{{*}}{tag}" for tag in tags], **PARSER_OPTIONS)
    pending = 0
    while True:
        pending += len(chunk)
        limits.check_record_size(pending)
        failure = None
        try:
            parser.feed(chunk) if chunk else parser.close()
        except etree.XMLSyntaxError as error:
            failure = error
        for _, element in parser.read_events():
            pending = 0
            yield element
            element.clear()
            while element.getprevious() is not None and element.getparent() is not None:
                del element.getparent()[0]
        if failure:
            raise explain(failure) from failure
        if not chunk:
            return
        chunk = stream.read(limits.CHUNK_BYTES)
