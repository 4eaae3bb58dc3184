"""XML safety, and the limits of size and nesting. All records are made up."""

import gzip

import pytest

from pipelines.errors import LimitError
from pipelines.paper import Unreadable
from pipelines.readers import limits

WRAPPERS = {
    "PubmedArticleSet": "<PubmedArticle><MedlineCitation><PMID>1</PMID><Article><ArticleTitle>{}</ArticleTitle>"
    "</Article></MedlineCitation></PubmedArticle>",
    "article": "<body><p>{}</p></body>",
    "collection": "<document><id>1</id><passage><offset>0</offset><text>{}</text></passage></document>",
}


def xml(root, text, doctype=""):
    return f"<!DOCTYPE {root} {doctype}><{root}>{WRAPPERS[root].format(text)}</{root}>"


@pytest.mark.parametrize("root", WRAPPERS)
def test_no_external_entity_is_loaded(read, save, root):
    private = save("PRIVATE", "private.txt")
    records = read(xml(root, "Text &leak;", f'[<!ENTITY leak SYSTEM "{private.as_uri()}">]'))
    assert len(records) == 1
    assert "PRIVATE" not in repr(records)


@pytest.mark.parametrize("root", WRAPPERS)
def test_no_dtd_is_loaded(read, save, root):
    broken = save("<!ELEMENT this would stop the parser", "broken.dtd")
    assert read(xml(root, "Text", f'SYSTEM "{broken.as_uri()}"'))[0].text == "Text"


def test_entities_do_not_multiply(read):
    entities = '<!ENTITY e0 "ha">' + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    with pytest.raises(LimitError, match="entities"):
        read(xml("article", "&e9;", f"[{entities}]"))


def test_nesting(read):
    allowed, deep = ("<list><p>" * depth + "Text" + "</p></list>" * depth for depth in (125, 200))
    assert read(xml("article", allowed))[0].text == "Text"
    with pytest.raises(LimitError, match="limit of 256"):
        read(xml("article", deep))
    [record] = read(xml("PubmedArticleSet", deep))
    assert isinstance(record, Unreadable)
    assert "limit of 256" in record.reason
    with pytest.raises(LimitError, match="nested"):
        read("[" * 100_000 + "]" * 100_000)


@pytest.mark.parametrize("wrapper", [xml("PubmedArticleSet", "@"), xml("article", "@"), '{"text": "@"}\n', "@"])
def test_record_size(read, monkeypatch, wrapper):
    monkeypatch.setattr(limits, "RECORD_BYTES", limits.MB)
    with pytest.raises(LimitError, match="limit of 1 MB"):
        read(wrapper.replace("@", "word " * 700_000))


def test_a_gzip_bomb(read, monkeypatch):
    monkeypatch.setattr(limits, "RECORD_BYTES", limits.MB)
    with pytest.raises(LimitError, match="500 times"):
        read(gzip.compress(b"\n" * 8 * limits.MB))
