"""JATS, PDF and plain text. All articles are made up."""

import io

import pytest

from pipelines.errors import InputError
from pipelines.paper import Unreadable
from pipelines.readers.jats import read_jats

FRONT = """<front><journal-meta><journal-title>Made Up</journal-title></journal-meta><article-meta>
  <article-id pub-id-type="pmc">77</article-id><article-id pub-id-type="pmid">5</article-id>
  <title-group><article-title>On <italic>FLC</italic><xref ref-type="fn">*</xref> in cold</article-title></title-group>
  <contrib-group><contrib contrib-type="author"><name><surname>Doe</surname><given-names>Jo</given-names></name>
  </contrib><contrib contrib-type="editor"><name><surname>Roe</surname></name></contrib>
  <contrib><collab>Flora Group<contrib-group><contrib><name><surname>Poe</surname></name></contrib></contrib-group>
  </collab></contrib></contrib-group>
  <pub-date pub-type="epub"><day>2</day><month>3</month><year>2020</year></pub-date>
  <abstract abstract-type="teaser"><p>A teaser.</p></abstract>
  <abstract><sec><title>Aim</title><p>To see &alpha;.</p></sec></abstract></article-meta></front>"""
ARTICLE = f"""<!DOCTYPE article SYSTEM "absent.dtd"><article>{FRONT}<body>
  <sec><title>2. Results</title><sec><title>Cold silences FLC</title>
    <p>We saw FLC<sup><xref ref-type="bibr">12</xref></sup> fall.<fig><label>Figure 1</label>
      <caption><title>Levels.</title><p>Bars show means.</p></caption></fig> It stayed low.
      <table-wrap><label>Table 1</label><caption><p>Counts.</p></caption>
      <table><tr><td>FT</td><td>3</td></tr><tr><td>CO</td><td>4</td></tr></table></table-wrap></p>
    <list><list-item><p>An item.</p></list-item></list></sec></sec>
  <sec sec-type="methods"><title>What we did</title><p>We grew plants.</p></sec></body>
  <back><ack><p>Thanks.</p></ack><sec><title>Competing interests</title><p>None.</p></sec>
  <ref-list><ref><article-title>Cited</article-title><pub-id pub-id-type="doi">10.5555/x</pub-id></ref>
  </ref-list></back>
  <floats-group><fig><caption><p>A late legend.</p></caption></fig></floats-group>
  <sub-article><body><p>The reviewer doubts it.</p></body></sub-article></article>"""


def test_prose_legends_and_tables_stand_apart(read):
    [paper] = read(ARTICLE)
    assert (paper.id, paper.pmcid, paper.doi, paper.published) == ("5", "PMC77", None, "2020-03-02")
    assert (paper.title, paper.abstract) == ("On FLC in cold", "Aim: To see α.")
    assert paper.authors == ["Doe, Jo", "Flora Group"]
    assert [(passage.section, passage.text) for passage in paper.body] == [
        ("results", "Cold silences FLC"),
        ("results", "We saw FLC [12] fall. It stayed low."),
        ("legend", "Levels. Bars show means."),
        ("legend", "Counts."),
        ("table", "FT | 3"),
        ("table", "CO | 4"),
        ("results", "An item."),
        ("methods", "What we did"),
        ("methods", "We grew plants."),
        ("legend", "A late legend."),
        ("other", "A teaser."),
    ]


def test_front_matter_alone_has_no_body(read):
    closed = f"<article>{FRONT.replace('&alpha;', 'it')}</article>"
    paper, missing = read(f'<pmc-articleset>{closed}<error id="9">Not available</error></pmc-articleset>')
    assert (paper.abstract, paper.body) == ("Aim: To see it.", [])
    assert missing == Unreadable("PMC9", "Not available")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (ARTICLE[:-40], "cut off"),
        ("<html><p>Busy</p></html>", "HTML"),
        ("<pmc-articleset><ERROR>Backend failed</ERROR></pmc-articleset>", "Backend failed"),
    ],
)
def test_a_dead_service_is_not_a_closed_paper(content, message):
    with pytest.raises(InputError, match=message):
        list(read_jats(io.BytesIO(content.encode())))


def test_plain_text_is_unwrapped(read):
    [short] = read("A made-up title\r\nCold weather silences\r\nFLC in winter.\r\n")
    assert (short.title, short.abstract) == ("A made-up title", "Cold weather silences FLC in winter.")
    [long] = read("A title\n\nAbstract\nIn short.\n\nMethods\nWe grew plants.\n\nReferences\nDoe J, 2020.\n")
    assert (long.abstract, [(p.section, p.text) for p in long.body]) == ("In short.", [("methods", "We grew plants.")])


def pdf(*lines):
    drawing = " ".join(f"BT /F {size} Tf 50 {750 - 30 * n} Td ({text}) Tj ET" for n, (size, text) in enumerate(lines))
    return f"""%PDF-1.4
1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj
2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj
3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R
/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>> endobj
4 0 obj <</Length {len(drawing)}>> stream
{drawing}
endstream endobj
trailer <</Root 1 0 R>>"""


def test_pdf(read):
    lines = ["Results", "Cold weather causes vernali-", "zation in plants.", "References", "Doe J. doi:10.5555/cited"]
    [paper] = read(pdf((20, "A made-up title on cold"), *((10, line) for line in lines)))
    assert (paper.title, paper.doi) == ("A made-up title on cold", None)
    assert (paper.body[-1].section, paper.body[-1].text) == ("results", "Cold weather causes vernalization in plants.")


@pytest.mark.parametrize(("content", "message"), [(pdf(), "OCR"), ("%PDF-1.4 and no more", "damaged")])
def test_a_pdf_without_text_is_refused(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_rarer_forms_of_abstract_table_and_references(read):
    [paper] = read("""<article xmlns:o="urn:oasis"><front><article-meta>
        <abstract><title>Summary</title>No <italic>paragraph</italic>.</abstract></article-meta></front><body>
        <table-wrap><o:table><o:tbody><o:row><o:entry>FT</o:entry><o:entry>3</o:entry></o:row></o:tbody></o:table>
        </table-wrap><sec><title>References</title><p>Example A (2020).</p></sec></body></article>""")
    assert (paper.abstract, [(part.text, part.section) for part in paper.body]) == (
        "No paragraph.",
        [("FT | 3", "table")],
    )
