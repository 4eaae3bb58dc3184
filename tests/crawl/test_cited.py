from tests.standin import Article


def test_a_database_s_citations_are_taken_and_only_later_ones_are_news(crawler, standin):
    crawler.configure('[watch.roots]\norganisms = ["Arabidopsis thaliana"]\ncited_by = ["gene2pubmed"]')
    standin.add(*(Article(pmid, created=crawler.ago(5000)) for pmid in (1, 2, 3)))
    citations = crawler.workspace.home / "gene2pubmed"
    assert list(crawler.run().failed_extras) == ["cited papers for roots"]
    citations.write_text("#tax_id\tGeneID\tPubMed_ID\n3702\t10\t1\n3702\t10\t77\n9606\t20\t2\n")
    assert not crawler.run().failed_extras
    assert (crawler.taken(), crawler.news()) == ({1}, set())
    citations.write_text(citations.read_text() + "3702\t11\t3\n")
    crawler.wait(30)
    crawler.run()
    assert (crawler.taken(), crawler.news()) == ({1, 3}, {3})
