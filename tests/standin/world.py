"""What the services hold, and the events that change it."""

import gzip
import hashlib
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from lxml import etree

from tests.standin.records import Article, article_set


class World:
    def __init__(self):
        self.today = datetime.now(UTC).date()
        self.articles = {}
        self.pmc_only = []  # articles that PMC has and PubMed has not
        self.preprints = {}
        self.deleted = []
        self.files = {}  # path -> bytes
        self._unpublished = {}  # PMID -> article, or None for a deletion, since the last bulk file
        self._year = self.today.year % 100
        self._file_number = 0

    def add(self, *articles):
        for article in articles:
            created = article.created or self.today
            dated = replace(article, created=created, revised=article.revised or created)
            self.articles[article.pmid] = self._unpublished[article.pmid] = dated

    def load(self, path):
        """Serve the records of a PubMed XML file, as created today."""
        with gzip.open(path) if Path(path).suffix == ".gz" else Path(path).open("rb") as stream:
            for _, element in etree.iterparse(stream, tag=("PubmedArticle", "PubmedBookArticle")):
                title, abstract = (" ".join(element.xpath(f".//{tag}//text()")) for tag in ("ArticleTitle", "Abstract"))
                xml = etree.tostring(element, encoding="unicode")
                mesh = element.xpath(".//DescriptorName/text()", smart_strings=False)
                self.add(Article(int(element.findtext(".//PMID")), title, abstract, mesh=mesh, xml=xml))
                element.clear()

    def revise(self, pmid, **changes):
        self.add(replace(self.articles[pmid], **{"revised": self.today, **changes}))

    def retract(self, pmid, notice_pmid):
        article = self.articles[pmid]
        self.revise(pmid, types=[*article.types, "Retracted Publication"], links={"RetractionIn": notice_pmid})
        self.add(Article(notice_pmid, "Retraction.", types=["Retraction Notice"], links={"RetractionOf": pmid}))

    def express_concern(self, pmid, notice_pmid):
        self.revise(pmid, links={"ExpressionOfConcernIn": notice_pmid})
        self.add(Article(notice_pmid, "Concern.", links={"ExpressionOfConcernFor": pmid}))

    def delete(self, pmid):
        del self.articles[pmid]
        self.deleted.append(pmid)
        self._unpublished[pmid] = None

    def add_preprint(self, *preprints):
        for preprint in preprints:
            self.preprints[preprint.number] = replace(preprint, created=preprint.created or self.today)

    def publish_update(self):
        """Write the changes since the last bulk file as the next update file, and return its name."""
        changes, self._unpublished = self._unpublished, {}
        deleted = [pmid for pmid, article in changes.items() if article is None]
        return self._publish("updatefiles", filter(None, changes.values()), deleted)

    def publish_baseline(self, year, per_file=1000):
        """Replace all bulk files by a new year's baseline."""
        self.files = {path: body for path, body in self.files.items() if not path.startswith("/pubmed/")}
        self._year, self._file_number, self._unpublished = year % 100, 0, {}
        articles = [self.articles[pmid] for pmid in sorted(self.articles)]
        for start in range(0, len(articles), per_file):
            self._publish("baseline", articles[start : start + per_file])

    def _publish(self, folder, articles, deleted=()):
        self._file_number += 1
        name = f"pubmed{self._year:02}n{self._file_number:04}.xml.gz"
        body = gzip.compress(article_set(articles, deleted).encode(), 1)
        self.files[f"/pubmed/{folder}/{name}"] = body
        self.files[f"/pubmed/{folder}/{name}.md5"] = f"MD5({name})= {hashlib.md5(body).hexdigest()}\n".encode()
        return name
