"""What litwatch.toml can hold. Every key is optional; secrets come from the environment."""

import os
from datetime import time, timedelta
from typing import Annotated

from msgspec import Meta, Struct, field

Url = Annotated[
    str,
    Meta(
        pattern=r"^https?://[^\s@?]+\Z",
        description='an address that starts with "http://" or "https://" and holds no password or key',
    ),
]
Port = Annotated[int, Meta(ge=1, le=65535, description="a number from 1 to 65535")]
Share = Annotated[float, Meta(ge=0, le=1, description="a number from 0 to 1, such as 0.05 for 5%")]
Address = Annotated[
    str, Meta(pattern=r"^[^\s@<>,;]+@[^\s@<>,;]+\Z", description='one mail address, such as "curator@example.org"')
]
Interval = Annotated[str, Meta(pattern=r"^\d{1,4} ?[mhd]\Z", description='an interval such as "15m", "6h" or "1d"')]
PathOrUrl = Annotated[
    str,
    Meta(
        pattern=r"^(?:(?!.*://).*\S.*|https?://[^\s@?]+)\Z",
        description='a path, or an address that starts with "https://" and holds no password or key',
    ),
]
IndexName = Annotated[str, Meta(pattern=r"^[a-z][a-z0-9_-]*\Z", description="lower-case letters, digits, - and _")]
Text = Annotated[str, Meta(min_length=1, pattern=r"\S", description="text that is not empty")]

SHORTEST_INTERVAL = timedelta(minutes=15)
SECRETS = (
    "NCBI_API_KEY",
    "LITWATCH_INDEX_PASSWORD",
    "LITWATCH_INDEX_API_KEY",
    "LITWATCH_MAIL_PASSWORD",
    "LITWATCH_WEB_PASSWORD",
)


def secret(name: str) -> str | None:
    return os.environ.get(name, "").strip() or None  # one read from a file ends in a line break


class _Section(Struct, forbid_unknown_fields=True, frozen=True):
    pass


class PubmedSettings(_Section, frozen=True):
    base_url: Url = "https://eutils.ncbi.nlm.nih.gov/entrez/eutils/"
    email: Address | None = None
    requests_per_second: Annotated[float, Meta(gt=0, description="a number above 0")] | None = None


class PmcSettings(_Section, frozen=True):
    bucket_url: Url = "https://pmc-oa-opendata.s3.amazonaws.com/"


class EuropePmcSettings(_Section, frozen=True):
    base_url: Url = "https://www.ebi.ac.uk/europepmc/webservices/rest/"


class BulkSettings(_Section, frozen=True):
    base_url: Url = "https://ftp.ncbi.nlm.nih.gov/pubmed/"
    follow: bool = False


class LexiconSettings(_Section, frozen=True):
    fetch: bool = True
    gene_info_url: Url = "https://ftp.ncbi.nlm.nih.gov/gene/DATA/GENE_INFO/"


class IndexSettings(_Section, frozen=True):
    url: Url | None = None
    name: IndexName | None = None
    username: str | None = None
    ca_file: str | None = None


class MailSettings(_Section, frozen=True):
    host: Text | None = None
    port: Port = 587
    sender: Text = "litwatch@localhost"
    username: str | None = None
    ca_file: str | None = None
    admin: list[Address] = []


class WebSettings(_Section, frozen=True):
    host: Text = "127.0.0.1"
    port: Port = 8420
    public_url: Url | None = None
    username: Text = "litwatch"

    @property
    def url(self) -> str:
        """Where links in mail and feeds lead, without a closing slash."""
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(self.host, self.host)
        site = f"[{host}]" if ":" in host else host
        return (self.public_url or f"http://{site}:{self.port}").rstrip("/")


class ScheduleSettings(_Section, frozen=True):
    every: Interval = "1d"
    at: Annotated[str, Meta(pattern=r"^([01]?\d|2[0-3]):[0-5]\d\Z", description='a time such as "06:00"')] = "06:00"

    def __post_init__(self) -> None:
        if self.interval < SHORTEST_INTERVAL:
            raise ValueError('`every` must be at least "15m"')

    @property
    def interval(self) -> timedelta:
        unit = {"m": "minutes", "h": "hours", "d": "days"}[self.every[-1]]
        return timedelta(**{unit: int(self.every[:-1])})

    @property
    def time_of_day(self) -> time:
        return time.fromisoformat(self.at.zfill(5))


class AnalysisSettings(_Section, frozen=True):
    workers: Annotated[int, Meta(ge=1, description="a number from 1 up")] | None = None


class Watch(_Section, frozen=True):
    query: Annotated[str, Meta(max_length=20_000, description="a query of at most 20,000 characters")] = ""
    keywords: list[Text] = []
    organisms: list[Text] = []
    notify: list[Address] = []
    full_text: bool = True
    preprints: bool = False
    search_pmc: bool = False
    preprint_query: str = ""
    cited_by: list[PathOrUrl] = []
    min_organism_share: Share = 0.0
    max_missed: Share = 0.01
    accept_precision: Share = 0.9
    discard_below: Share | None = None
    likely_above: Share | None = None
    accept_above: Share | None = None
    retrain_after: Annotated[int, Meta(ge=0, description="a number of decisions, or 0 for never")] = 25

    def __post_init__(self) -> None:
        fixed = [t for t in (self.discard_below, self.likely_above, self.accept_above) if t is not None]
        if fixed != sorted(fixed):
            raise ValueError("`discard_below`, `likely_above` and `accept_above` must rise in that order")
        if self.min_organism_share and not self.organisms:
            raise ValueError("`min_organism_share` needs `organisms`")


class Settings(_Section, frozen=True):
    pubmed: PubmedSettings = PubmedSettings()
    pmc: PmcSettings = PmcSettings()
    europepmc: EuropePmcSettings = EuropePmcSettings()
    bulk: BulkSettings = BulkSettings()
    lexicons: LexiconSettings = LexiconSettings()
    index: IndexSettings = IndexSettings()
    mail: MailSettings = MailSettings()
    web: WebSettings = WebSettings()
    schedule: ScheduleSettings = ScheduleSettings()
    analysis: AnalysisSettings = AnalysisSettings()
    watches: dict[str, Watch] = field(default_factory=dict, name="watch")
