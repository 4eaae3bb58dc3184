"""One spelling for the identifiers, dates and notices that every format writes in its own way."""

import hashlib
import re
import unicodedata
from datetime import date, timedelta
from typing import get_args
from urllib.parse import unquote

from pipelines.paper import Flag, Paper, Unreadable

_PMID = re.compile(
    r"(?:pmid|pubmed|medline|med)?[:\s']*0*([1-9]\d{0,8}|[1-9]\d?(?:[,.'’\s]\d{3}){2})(?:[.,]00?)?"
    r"|\S*(?:pubmed\.ncbi\.nlm\.nih\.gov|ncbi\.nlm\.nih\.gov/pubmed)/(\d{1,9})(?:[/?#]\S*)?",
    re.IGNORECASE,
)
_PMCID = re.compile(r"(?:PMC)?(\d+)(?:\.\d+)?", re.IGNORECASE)
_DOI = re.compile(r"10\.\d{4,9}(?:\.\d{1,9}){0,3}/\S+")
_MONTH_NAMES = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTHS = {
    spelling: f"{number:02}"
    for number, name in enumerate(_MONTH_NAMES, 1)
    for spelling in (name, str(number), f"{number:02}")
}
_YEAR = r"(?<!\d)(?P<year>1[6-9]\d\d|2[01]\d\d)"
_MONTH = rf"(?P<month>(?:{'|'.join(_MONTH_NAMES)})[a-z]*)"
_DATES = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"{_YEAR}[-/. ]+(?P<month>\d\d?(?!\d)|(?:{'|'.join(_MONTH_NAMES)})[a-z]*)(?:[-/. ]+(?P<day>\d\d?)(?!\d))?",
        rf"{_YEAR}(?P<month>\d\d)(?P<day>\d\d)(?!\d)",
        rf"{_MONTH}\.? (?P<day>\d\d?)(?:st|nd|rd|th)?,? {_YEAR}",
        rf"(?:(?P<day>\d\d?)(?:st|nd|rd|th)?[-/. ]+)?{_MONTH}[-/., ]+{_YEAR}",
        rf"^(?P<day>\d\d?(?=\.)|1[3-9]|[23]\d)[-/.] ?(?P<month>\d\d?)[-/.] ?{_YEAR}",
        rf"^(?P<month>\d\d?)[-/](?P<day>1[3-9]|[23]\d)[-/]{_YEAR}",
        rf"{_YEAR}(?!\d)",
    )
]
_PREPRINT_SERVER = re.compile(r"(?:bio|med|chem|psya|a)rxiv|res sq|research square|ssrn|preprints\.org", re.IGNORECASE)

# PubMed's kinds of link, in lower case and without spaces, as its XML, MEDLINE and Europe PMC all name them.
_FLAGGED_BY: dict[str, Flag] = {
    "retractionin": "retracted",
    "retractedandrepublishedin": "retracted",
    "expressionofconcernin": "concern",
}
_NOTICE_OF: dict[str, Flag] = {
    "retractionof": "retracted",
    "retractedandrepublishedfrom": "retracted",
    "expressionofconcernfor": "concern",
}


def clean_pmid(value: str) -> str | None:
    match = _PMID.fullmatch(unicodedata.normalize("NFKC", value).strip())
    return match and re.sub(r"\D", "", match[1] or match[2])


def likely_pmid(value: str) -> str | None:
    """For a number that nothing calls a PMID. A short one is more likely a year, a score or a file's own count."""
    pmid = clean_pmid(value)
    return pmid if pmid and len(pmid) >= 5 else None


def not_a_pmid(value: str) -> str:
    if re.match(r"\d[.,]\d+e\+?\d+", value, re.IGNORECASE):
        return f'a spreadsheet has rounded the PMID to "{value}"; format the column as text and save it again'
    return f'"{value[:60]}" is not a PMID'


def is_missing(value: str) -> bool:
    return value.lower() in ("", "na", "n/a", "#n/a", "nan", "null", "none", "-", "[no abstract available]")


def clean_pmcid(value: str) -> str | None:
    match = _PMCID.fullmatch(value.strip())
    return match and f"PMC{match[1]}"


def find_pmcid(text: str) -> str | None:
    match = re.search(r"\bPMC\d+", text)
    return match and match[0]


def clean_doi(value: str) -> str | None:
    match = _DOI.search(unquote(value) if "://" in value else value)
    return match and match[0].lower().rstrip(".,;")


def iso_date(year: str, month: str = "", day: str = "") -> str:
    """As much of YYYY-MM-DD as the parts state. A season is no month."""
    number = _MONTHS.get(month[:3].lower())
    if not year or number is None:
        return year
    return f"{year}-{number}-{day:0>2}" if day.isdigit() and 1 <= int(day) <= 31 else f"{year}-{number}"


def parse_date(value: str) -> str:
    """A date in any usual spelling. Of 01/02/2024, which has two readings, only the year is taken."""
    if re.fullmatch(r"[1-5]\d{4}", value):  # a spreadsheet's count of days
        return str(date(1899, 12, 30) + timedelta(int(value)))
    for pattern in _DATES:
        if match := pattern.search(value):
            return iso_date(**match.groupdict(""))
    return ""


def add_flag(paper: Paper, flag: Flag) -> None:
    if flag not in paper.flags:
        paper.flags.append(flag)


def add_named_flag(paper: Paper, name: str) -> None:
    for flag in get_args(Flag):
        if flag == name:
            add_flag(paper, flag)


def set_publication_types(paper: Paper, types: list[str]) -> None:
    paper.publication_types = types
    for name in map(str.lower, types):
        if name == "preprint":
            paper.preprint = True
        elif name == "retracted publication":
            add_flag(paper, "retracted")


def add_link(paper: Paper, kind: str, pmid: str | None, citation: str = "") -> None:
    """Take in a link such as "Retraction of". The paper's publication types must be set already."""
    kind = kind.replace(" ", "").lower()
    if kind in _FLAGGED_BY:
        add_flag(paper, _FLAGGED_BY[kind])
    elif kind in _NOTICE_OF:
        if pmid:
            paper.notices[pmid] = _NOTICE_OF[kind]
    # Updates of reviews and guidelines are linked in the same way, and those are new papers.
    elif (kind == "updatein" and paper.preprint) or (kind == "updateof" and is_preprint_server(citation)):
        add_same_paper(paper, pmid, citation)


def add_same_paper(paper: Paper, pmid: str | None, citation: str) -> None:
    if pmid:
        paper.same_as.append(f"pmid:{pmid}")
    if doi := clean_doi(citation):
        paper.same_as.append(f"doi:{doi}")


def is_preprint_server(journal: str) -> bool:
    return bool(_PREPRINT_SERVER.match(journal))


def identified(paper: Paper, place: str) -> Paper | Unreadable:
    """The paper with an id, unless it has neither text nor an identifier to fetch it by."""
    identifier = paper.pmid or paper.pmcid or paper.doi
    if not identifier and not paper.text.strip():
        return Unreadable(paper.id or place, "the record has no title, text, PMID or DOI")
    paper.id = paper.id or identifier or "text-" + hashlib.sha256(paper.text.encode()).hexdigest()[:16]
    return paper


def split_list(value: str) -> list[str]:
    return [item for part in re.split(r"[;\n]", value) if (item := part.strip())]


def split_authors(value: str) -> list[str]:
    """Names between semicolons, or PubMed's "Smith J, van Dijk AB." """
    names = value.removesuffix(".").split(", ")
    if ";" not in value and re.search(r" [A-Z]{1,4}$", names[0]):
        return [re.sub(r" (?=[A-Z]{1,4}$)", ", ", name) for name in names]
    return split_list(value)
