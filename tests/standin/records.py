"""Made-up records, and how each service would write them."""

from dataclasses import dataclass, field
from datetime import date
from html import escape


@dataclass
class Article:
    pmid: int
    title: str = "A made-up paper"
    abstract: str = ""
    created: date | None = None  # the stand-in's today
    revised: date | None = None  # when it was created
    entered: date | None = None  # a backdated entry date
    journal: str = "Journal of Made-Up Results"
    doi: str | None = None
    pmcid: str | None = None
    body: list[str] = field(default_factory=list)  # empty: PMC has front matter only
    released: date | None = None  # when PMC released the body; by default when the record was created
    mesh: list[str] = field(default_factory=list)
    types: list[str] = field(default_factory=lambda: ["Journal Article"])
    links: dict[str, int] = field(default_factory=dict)  # {"RetractionIn": PMID}
    version: int = 1
    xml: str = ""  # served as it is, in place of the fields above

    def pubmed_xml(self):
        if self.xml:
            return self.xml
        ids = {"pubmed": self.pmid, "doi": self.doi, "pmc": self.pmcid}
        return (
            f'<PubmedArticle><MedlineCitation><PMID Version="{self.version}">{self.pmid}</PMID>'
            f"<DateRevised>{_day(self.revised)}</DateRevised>"
            f"<Article><Journal><JournalIssue><PubDate>{_day(self.entered or self.created)}</PubDate></JournalIssue>"
            f"<Title>{escape(self.journal)}</Title></Journal><ArticleTitle>{escape(self.title)}</ArticleTitle>"
            f"<Abstract><AbstractText>{escape(self.abstract)}</AbstractText></Abstract>"
            "<AuthorList><Author><LastName>Example</LastName><Initials>A</Initials></Author></AuthorList>"
            f"<PublicationTypeList>{_each('<PublicationType>{}</PublicationType>', self.types)}</PublicationTypeList>"
            "</Article><CommentsCorrectionsList>"
            + "".join(
                f'<CommentsCorrections RefType="{kind}"><PMID Version="1">{pmid}</PMID></CommentsCorrections>'
                for kind, pmid in self.links.items()
            )
            + "</CommentsCorrectionsList><MeshHeadingList>"
            + _each("<MeshHeading><DescriptorName>{}</DescriptorName></MeshHeading>", self.mesh)
            + "</MeshHeadingList></MedlineCitation><PubmedData><History>"
            f'<PubMedPubDate PubStatus="entrez">{_day(self.created)}</PubMedPubDate>'
            f'<PubMedPubDate PubStatus="pubmed">{_day(self.entered or self.created)}</PubMedPubDate>'
            "</History><ArticleIdList>"
            + "".join(f'<ArticleId IdType="{kind}">{value}</ArticleId>' for kind, value in ids.items() if value)
            + "</ArticleIdList></PubmedData></PubmedArticle>"
        )

    def jats_xml(self):
        ids = {"pmid": self.pmid, "pmcid": self.pmcid, "doi": self.doi}
        body = f"<body><sec><title>Results</title>{_each('<p>{}</p>', self.body)}</sec></body>" if self.body else ""
        return (
            '<article article-type="research-article"><front><journal-meta><journal-title-group>'
            f"<journal-title>{escape(self.journal)}</journal-title></journal-title-group></journal-meta><article-meta>"
            + "".join(f'<article-id pub-id-type="{kind}">{value}</article-id>' for kind, value in ids.items() if value)
            + f"<title-group><article-title>{escape(self.title)}</article-title></title-group>"
            f"<abstract><p>{escape(self.abstract)}</p></abstract></article-meta></front>{body}</article>"
        )


@dataclass
class Preprint:
    number: int
    title: str = "A made-up preprint"
    abstract: str = ""
    created: date | None = None
    doi: str | None = None
    published_as: int | None = None  # the PMID of its journal version

    def core_json(self):
        result = {
            "id": f"PPR{self.number}",
            "source": "PPR",
            "doi": self.doi or f"10.5555/made-up.{self.number}",
            "title": self.title,
            "abstractText": self.abstract,
            "authorString": "Example A.",
            "pubTypeList": {"pubType": ["Preprint"]},
            "bookOrReportDetails": {"publisher": "Made-Up Preprints"},
            "firstIndexDate": self.created.isoformat(),
            "firstPublicationDate": self.created.isoformat(),
        }
        if self.published_as:
            link = {"source": "MED", "id": str(self.published_as), "type": "Preprint of"}
            result["commentCorrectionList"] = {"commentCorrection": [link]}
        return result


def article_set(articles, deleted=()):
    deletions = _each('<PMID Version="1">{}</PMID>', map(str, deleted))
    return (
        '<?xml version="1.0" ?>\n<PubmedArticleSet>'
        + "".join(article.pubmed_xml() for article in articles)
        + (f"<DeleteCitation>{deletions}</DeleteCitation>" if deletions else "")
        + "</PubmedArticleSet>"
    )


def _day(day):
    return f"<Year>{day.year}</Year><Month>{day.month:02}</Month><Day>{day.day:02}</Day>"


def _each(template, texts):
    return "".join(template.format(escape(text)) for text in texts)
