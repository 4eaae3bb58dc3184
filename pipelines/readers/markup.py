"""Turns inline markup into text. Italics and scripts stay in their word (CO2, Ca2+), but 10^5 never becomes 105."""

import html
import re
import unicodedata
from collections.abc import Container

from lxml.etree import Entity, _Element

# XML cannot hold these characters, so they are free to mark where a script begins.
_SUPERSCRIPT, _SUBSCRIPT = "\x01", "\x02"
_SCRIPT_MARKS = {"sup": _SUPERSCRIPT, "sub": _SUBSCRIPT, "inf": _SUBSCRIPT}
_MATH_MARKS = {"msup": [_SUPERSCRIPT], "msub": [_SUBSCRIPT], "msubsup": [_SUBSCRIPT, _SUPERSCRIPT], "mfrac": ["/"]}
_EXPONENT = re.compile(r"\x01(?<=\d\x01)(?=[-+−–]?\x01?\d)")
_INDEX = re.compile(r"\x02(?<=\d\x02)(?=\d)")
_INLINE = frozenset({
    "a", "abbrev", "b", "bold", "em", "email", "ext-link", "i", "inline-formula", "italic", "monospace",
    "named-content", "overline", "roman", "sans-serif", "sc", "span", "strike", "strong", "styled-content", "u",
    "underline", "uri", "xref", "math", "alternatives", "private-char", "inline-graphic", "target",
})  # fmt: skip
_NOT_TEXT = frozenset({"object-id", "alt-text", "annotation", "annotation-xml", "permissions"})
_TEX_BODY = re.compile(r"\\begin\{document\}(.*)\\end\{document\}", re.DOTALL)
_KNOWN_TAGS = "|".join([*_INLINE, *_SCRIPT_MARKS, "p", "br", "div", "ul", "ol", "li", "sec", "title", r"h\d"])
_TAG = re.compile(rf"""<(/?)(?:jats:)?({_KNOWN_TAGS}|mml:\w+)(?:\s+[\w:-]+=(?:"[^"<]*"|'[^'<]*'))*\s*/?>""", re.I)
_REFERENCE = re.compile(r"&#?\w+;")


def tidy(text: str) -> str:
    """The text on one line, with single plain spaces and one spelling for each accented letter."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text)
    if "  " in text or not text.isprintable():
        return " ".join(text.split())
    return text.strip()


def text_of(element: _Element | None, *, without: Container[str] = ()) -> str:
    """All the text inside an element, except that of the tags in `without`."""
    if element is None:
        return ""
    if not len(element):
        return tidy(element.text or "")
    parts: list[str] = []
    _collect(element, parts, without)
    return _resolve_scripts("".join(parts))


def strip_markup(text: str) -> str:
    """The text of a string that mixes HTML tags with bare signs, as in "<i>P</i><0.01"."""
    if "<" in text:
        text = _resolve_scripts(_TAG.sub(_replace_tag, text))
    return tidy(unescape(text))


def unescape(text: str) -> str:
    """Resolves references such as &#945;, which some publishers escape twice."""
    return _REFERENCE.sub(lambda match: html.unescape(match[0]), text) if "&" in text else text


def _replace_tag(match: re.Match[str]) -> str:
    closing, name = match[1], match[2].lower()
    if name in _SCRIPT_MARKS:
        return "" if closing else _SCRIPT_MARKS[name]
    if name in _INLINE or name.startswith("mml:"):
        return ""
    is_heading = name == "title" or name[0] == "h"
    return ": " if closing and is_heading and match.string[match.start() - 1] not in ":." else " "


def _resolve_scripts(text: str) -> str:
    if _SUPERSCRIPT in text:
        text = _EXPONENT.sub("^", text).replace(_SUPERSCRIPT, "")
    if _SUBSCRIPT in text:
        text = _INDEX.sub("_", text).replace(_SUBSCRIPT, "")
    return tidy(text)


def _collect(element: _Element, parts: list[str], without: Container[str]) -> None:
    if element.text:
        parts.append(element.text)
    for child in element:
        tag = child.tag
        if tag is Entity:  # named in a DTD, which is never loaded; JATS takes its names from HTML
            parts.append(html.unescape(child.text))
        elif not isinstance(tag, str) or tag in _NOT_TEXT:
            pass
        elif tag in without:
            parts.append("" if tag in _INLINE else " ")
        elif tag.endswith("}math"):
            parts.append(_formula(child))
        elif tag == "tex-math":
            parts.append(_tex(child))
        elif _is_raised_citation(child):
            parts.append(f" [{tidy(''.join(child.itertext())).strip('[]()')}]")
        elif tag in _SCRIPT_MARKS or tag in _INLINE:
            parts.append(_SCRIPT_MARKS.get(tag, ""))
            _collect(child, parts, without)
        else:
            parts.append(" ")
            _collect(child, parts, without)
            parts.append(" ")
        if child.tail:
            parts.append(child.tail)


def _is_raised_citation(element: _Element) -> bool:
    """Joined to its word, the citation in FLC¹² would name another gene."""
    if not len(element):
        return False
    first = element[0].tag
    return (element.tag, first) in (("sup", "xref"), ("xref", "sup")) and not (element.text or "").strip(" [(")


def _formula(element: _Element) -> str:
    name = element.tag.rpartition("}")[2] if isinstance(element.tag, str) else None
    if name is None or name in _NOT_TEXT:
        return ""
    if not len(element):
        return " " if name == "mspace" else element.text or ""
    marks = ["", *_MATH_MARKS.get(name, ())]
    return "".join((marks[n] if n < len(marks) else "") + _formula(child) for n, child in enumerate(element))


def _tex(element: _Element) -> str:
    if element.getparent().find("{*}math") is not None:
        return ""
    source = element.text or ""
    body = _TEX_BODY.search(source)
    return (body[1] if body else source).strip().strip("$")
