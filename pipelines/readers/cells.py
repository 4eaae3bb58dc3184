"""Keeps a spreadsheet from taking a CSV cell for a formula, or a gene such as SEPT2 for a date."""

import re

_NOT_TAKEN_AS_TEXT = re.compile(
    r"'*(?:\s*[=+\-@]|[\t\r]"
    r"|(?:(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}[- ]?\d{1,4}|\d+e\d+|\d\d?[-/]\d+)\Z)",
    re.IGNORECASE,
)


def guard(text: str) -> str:
    return f"'{text}" if _NOT_TAKEN_AS_TEXT.match(text) else text


def unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _NOT_TAKEN_AS_TEXT.match(cell) else cell
