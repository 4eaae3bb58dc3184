"""PubMed XML. All records are made up."""

import gzip
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipelines.errors import InputError
from pipelines.paper import Deletion, Paper, Unreadable
from pipelines.readers import limits, read_records
from pipelines.readers.markup import strip_markup
from pipelines.readers.pubmed import read_pubmed


def article(pmid=1, title="A made-up title.", inside="", citation="", data="", version=1):
    return (
        f'<PubmedArticle><MedlineCitation><PMID Version="{version}">{pmid}</PMID>'
        f"<Article><ArticleTitle>{title}</ArticleTitle>{inside}</Article>{citation}</MedlineCitation>"
        f"<PubmedData>{data}</PubmedData></PubmedArticle>"
    )


def reply(*records):
    return f'<?xml version="1.0"?>\n<PubmedArticleSet>{"".join(records)}</PubmedArticleSet>'.encode()


def parse(*records):
    return list(read_pubmed(io.BytesIO(reply(*records))))


def link(kind, pmid, source="Made Up J. 2020"):
    return (
        f'<CommentsCorrectionsList><CommentsCorrections RefType="{kind}"><RefSource>{source}</RefSource>'
        f"<PMID>{pmid}</PMID></CommentsCorrections></CommentsCorrectionsList>"
    )


def test_every_field_is_read():
    inside = """
        <Journal><JournalIssue><Volume>3</Volume><Issue>2</Issue>
          <PubDate><Year>2020</Year><Month>Feb</Month><Day>3</Day></PubDate></JournalIssue>
          <Title>Made Up</Title></Journal>
        <Pagination><MedlinePgn>5-9</MedlinePgn></Pagination>
        <Abstract><AbstractText Label="AIM">To see.</AbstractText><AbstractText Label="UNLABELLED">It
          worked.</AbstractText><CopyrightInformation>© Nobody</CopyrightInformation></Abstract>
        <AuthorList><Author><LastName>Doe</LastName><ForeName>Jo</ForeName>
          <AffiliationInfo><Affiliation>Nowhere</Affiliation></AffiliationInfo></Author>
          <Author><CollectiveName>The <i>Flora</i> Group</CollectiveName></Author></AuthorList>
        <PublicationTypeList><PublicationType>Review</PublicationType></PublicationTypeList>"""
    citation = """<DateRevised><Year>2021</Year><Month>01</Month><Day>02</Day></DateRevised>
        <MeshHeadingList><MeshHeading><DescriptorName>Flowers</DescriptorName></MeshHeading></MeshHeadingList>
        <KeywordList><Keyword>cold</Keyword></KeywordList><KeywordList><Keyword>light</Keyword></KeywordList>"""
    data = """<History><PubMedPubDate PubStatus="pubmed"><Year>2010</Year></PubMedPubDate>
        <PubMedPubDate PubStatus="entrez"><Year>2020</Year><Month>3</Month><Day>4</Day></PubMedPubDate></History>
        <ArticleIdList><ArticleId IdType="doi">10.5555/AB</ArticleId><ArticleId IdType="pmc">PMC9</ArticleId>
        </ArticleIdList>"""
    assert parse(article(7, "Title.", inside, citation, data, version=2)) == [
        Paper(
            "7", "Title.", "AIM: To see. It worked.", pmid="7", pmcid="PMC9", doi="10.5555/ab", version=2,
            origin="pubmed", journal="Made Up", volume="3", issue="2", pages="5-9",
            authors=["Doe, Jo", "The Flora Group"], published="2020-02-03", created="2020-03-04", revised="2021-01-02",
            publication_types=["Review"], mesh=["Flowers"], keywords=["cold", "light"],
        )
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("The <i>FLC</i> gene of <i>A. <b>thaliana</b></i> is off", "The FLC gene of A. thaliana is off"),
        ("Ca<sup>2+</sup> and CO<sub>2</sub>", "Ca2+ and CO2"),
        ("10<sup>5</sup> cells at 10<sup>-3</sup> M", "10^5 cells at 10^-3 M"),
        ("10<sup>−</sup><sup>3</sup> and 10<sup><i>4</i></sup>", "10^−3 and 10^4"),
        ("p53<sup>-/-</sup> on the 2<sup>nd</sup> day, 3<sub>10</sub> helix", "p53-/- on the 2nd day, 3_10 helix"),
        ("<i>P</i>&lt;0.01 &amp; more", "P<0.01 & more"),
    ],
)
def test_markup_becomes_text(markup, text):
    assert parse(article(title=markup))[0].title == text
    assert strip_markup(markup) == text


def test_mathml_keeps_its_exponent():
    math = "<mml:math><mml:msup>\n<mml:mn>10</mml:mn>\n<mml:mn>6</mml:mn></mml:msup></mml:math>"
    assert parse(article(title=f"Over {math} seeds"))[0].title == "Over 10^6 seeds"


def test_a_twice_escaped_letter_is_resolved():
    assert parse(article(title="R&amp;D on &amp;#945;-amylase"))[0].title == "R&D on α-amylase"


def test_bare_signs_are_not_tags():
    text = "<h4>Results</h4>Low (P<0.001, a<b and c>d) in <i>ft</i>.<h4>End:</h4>Done"
    assert strip_markup(text) == "Results: Low (P<0.001, a<b and c>d) in ft. End: Done"


def test_a_references_doi_is_not_the_papers():
    references = (
        '<ReferenceList><Reference><ArticleIdList><ArticleId IdType="doi">10.5555/other</ArticleId>'
        "</ArticleIdList></Reference></ReferenceList>"
    )
    assert parse(article(data=references))[0].doi is None


def test_notices_flags_and_preprints():
    preprint = "<PublicationTypeList><PublicationType>Preprint</PublicationType></PublicationTypeList>"
    retracted, notice, concern, early, late, review = parse(
        article(1, citation=link("RetractionIn", 2)),
        article(2, citation=link("RetractionOf", 1)),
        article(3, citation=link("ExpressionOfConcernFor", 1)),
        article(4, inside=preprint, citation=link("UpdateIn", 5)),
        article(5, citation=link("UpdateOf", 4, "bioRxiv. 2020")),
        article(6, citation=link("UpdateOf", 5)),
    )
    assert (retracted.flags, notice.flags) == (["retracted"], [])
    assert (notice.notices, concern.notices) == ({"1": "retracted"}, {"1": "concern"})
    assert (early.preprint, early.same_as, late.same_as, review.same_as) == (True, ["pmid:5"], ["pmid:4"], [])


def test_books_versions_and_deletions():
    book, first, second, deletion = parse(
        "<PubmedBookArticle><BookDocument><PMID>8</PMID><Book><BookTitle>A Book</BookTitle>"
        "<PubDate><Year>1999</Year></PubDate></Book></BookDocument></PubmedBookArticle>",
        article(9),
        article(9, version=2),
        "<DeleteCitation><PMID>3</PMID></DeleteCitation>",
    )
    assert (book.title, book.published) == ("A Book", "1999")
    assert (first.version, second.version, deletion) == (1, 2, Deletion("3"))


def test_a_bad_record_costs_only_itself():
    unclosed = article(4).removesuffix("</PubmedArticle>")
    records = parse(article(1), article(2, "a <i>broken title"), article(""), unclosed, article(5))
    assert [(type(record), record.id) for record in records] == [
        (Paper, "1"), (Unreadable, "2"), (Unreadable, "record 3"), (Unreadable, "4"), (Paper, "5"),
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b'<?xml version="1.0"?>', "cut off"),
        (b"<!DOCTYPE html><html><body>Busy</body></html>", "HTML page"),
        (b"<eFetchResult><ERROR>Backend failed</ERROR></eFetchResult>", "Backend failed"),
        (reply(article(), "<ERROR>Timed out</ERROR>"), "Timed out"),
    ],
)
def test_a_failed_reply_is_not_an_empty_one(content, message):
    with pytest.raises(InputError, match=message):
        list(read_pubmed(io.BytesIO(content)))


def test_no_hits():
    assert parse() == list(read_pubmed(io.BytesIO(b"<PubmedArticleSet/>"))) == []


THREE = reply(*(article(pmid) for pmid in (1, 2, 3)))


@given(st.integers(0, len(THREE) - 1))
def test_a_cut_anywhere_is_noticed_after_the_whole_records(length):
    records = []
    with pytest.raises(InputError):
        records += read_pubmed(io.BytesIO(THREE[:length]))
    assert len(records) == THREE[:length].count(b"</PubmedArticle>")


@given(st.integers(50, 400))
def test_chunk_edges_do_not_matter(size):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(limits, "CHUNK_BYTES", size)
        assert [paper.id for paper in read_pubmed(io.BytesIO(THREE))] == ["1", "2", "3"]


def test_a_cut_gzip_gives_its_whole_records_first(save):
    packed = gzip.compress(reply(*(article(pmid) for pmid in range(1, 9000))))
    records = []
    with pytest.raises(InputError, match="cut off"):
        records += read_records(save(packed[: len(packed) // 2]))
    assert 4000 < len(records) < 5000


def test_a_declared_encoding_is_honoured(read):
    content = f'<?xml version="1.0" encoding="ISO-8859-1"?><PubmedArticleSet>{article(1, "Müller")}</PubmedArticleSet>'
    assert read(content.encode("latin-1"))[0].title == "Müller"
