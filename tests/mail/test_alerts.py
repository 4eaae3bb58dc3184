import shutil

import feedparser
import pytest

from monitor.alerts.feeds import alert_feed, watch_feed
from monitor.alerts.recipients import unsubscribe
from monitor.alerts.saved import create_alert, list_alerts
from monitor.indexing import sync_index
from pipelines.errors import InputError
from pipelines.paper import Passage
from search.query import Query

BOB = "bob@example.org"


def save(news, query, name="mine", **options):
    return create_alert(news.workspace, name, query, recipients=[BOB], **options)


@pytest.fixture(params=["embedded", "elasticsearch"])
def either_index(request, news):
    if request.param == "elasticsearch":
        url, name = map(request.getfixturevalue, ("elasticsearch_url", "index_name"))
        with news.workspace.settings_file.open("a") as settings:
            settings.write(f'\n[index]\nurl = "{url}"\nname = "{name}"')


@pytest.mark.usefixtures("either_index")
def test_a_saved_search_mails_matching_news_once(news, smtp):
    news.add(1, abstract="Frost came before the alert.")
    news.index_and_send()
    save(news, Query(words="frost"))
    news.add(2, "unlikely", abstract="We looked. Frost kills buds.")
    news.add(3)
    news.add(4, abstract="Frost from a file.", mail=False)
    news.index_and_send()
    news.index_and_send()

    assert news.mailed(BOB) == [[2]]
    assert "<b>Frost</b> kills buds." in smtp.to(BOB)[0].get_body("html").get_content()


def test_an_alert_shares_the_digest_with_watches(news, smtp):
    create_alert(news.workspace, "mine", Query(words="cold"), recipients=["ann@example.org"])
    news.add(1)
    news.add(2, "likely", 0.61)
    news.index_and_send()

    assert news.mailed() == [[1, 2]] and "also in mine" in smtp.texts()[0]
    assert "PMID 2 · probability 0.61 · also in flowering" in smtp.texts()[0]


def test_alerts_wait_for_the_index(news):
    save(news, Query(words="cold"))
    news.add(1)
    news.send()
    sync_index(news.workspace)
    news.workspace.index.close()
    shutil.rmtree(news.workspace.home / "index")
    assert "'mine' waits" in news.send().error
    assert (news.mailed(), news.mailed(BOB)) == ([[1]], [])

    assert news.index_and_send().error is None
    assert news.mailed(BOB) == [[1]]


@pytest.mark.usefixtures("either_index")
def test_a_fact_is_new_unless_an_earlier_paper_states_it(news, smtp):
    save(news, Query(), kind="facts")
    news.add(1, fact=("ZZA1", "ZZB1", {"sign": "+"}), mail=False)
    news.add(2, fact=("ZZC1", "ZZD1", {"negated": True}), mail=False)
    news.add(3, fact=("ZZA1", "ZZB1", {"sign": "+"}))
    news.add(4, fact=("ZZA1", "ZZB1", {}))
    news.add(5, fact=("ZZA1", "ZZB1", {"sign": "-"}))
    news.add(6, fact=("ZZC1", "ZZD1", {}))
    news.add(7, fact=("ZZC1", "ZZD1", {}))
    news.add(8, fact=("ZZE1", "ZZF1", {"speculated": True}))
    news.add(9, fact=("ZZG1", "ZZH1", {"confidence": 0.3}))
    news.index_and_send()
    news.add(10, fact=("ZZC1", "ZZD1", {}))
    news.add(11, fact=("ZZB1", "ZZA1", {"type": "interaction", "directed": False}))
    news.add(12, fact=("ZZC1", "ZZD1", {"type": "interaction", "directed": False, "physical": True}))
    news.index_and_send()

    assert [sorted(mail) for mail in news.mailed(BOB)] == [[5, 6, 7], [12]]
    assert "New: ZZA1 represses ZZB1" in smtp.texts(BOB)[0]


def test_new_facts_wait_until_earlier_papers_are_read_with_the_same_models(news):
    save(news, Query(), kind="facts")
    earlier = {"abstract": "ZZA1 acts on ZZB1.", "mail": False}
    news.add(1, **earlier)
    news.workspace.ledger.papers.set_fate("1", "analysed", model="an older one, which missed the fact")
    news.add(2, fact=("ZZA1", "ZZB1", {}))
    news.add(3, fact=("ZZC1", "ZZD1", {}))
    assert "'mine' waits: Earlier papers" in news.index_and_send().error
    assert news.mailed(BOB) == []

    news.add(1, fact=("ZZA1", "ZZB1", {}), **earlier)
    assert "'mine' waits" in news.send().error
    assert news.index_and_send().error is None
    assert news.mailed(BOB) == [[3]]


def test_facts_on_the_reference_list_are_not_new(news, tmp_path):
    known = tmp_path / "known.tsv"
    known.write_text("head\trelation\ttail\nZZA1\tregulation\tZZB1\n")
    save(news, Query(), kind="facts", reference=known)
    known.unlink()
    news.add(1, fact=("ZZA1", "ZZB1", {}))
    news.add(2, fact=("ZZC1", "ZZD1", {}))
    news.index_and_send()

    assert news.mailed(BOB) == [[2]]


def test_a_full_text_adds_facts_to_the_feed_and_striking_takes_them_out(news):
    save(news, Query(), kind="facts")
    news.add(1, fact=("ZZA1", "ZZB1", {}))
    news.index_and_send()
    body = [Passage("ZZC1 acts on ZZD1.", "results")]
    news.add(1, fact=("ZZC1", "ZZD1", {}), abstract="ZZA1 acts on ZZB1.", body=body)
    news.index_and_send()
    assert news.mailed(BOB) == [[1]]
    assert alert_feed(news.workspace, 1).count(b"New: ") == 2

    news.workspace.ledger.struck.set("1", "regulation|name:zza1|>|name:zzb1", struck=True)
    [entry] = feedparser.parse(alert_feed(news.workspace, 1)).entries
    assert "ZZC1 regulates ZZD1" in entry.summary and "ZZA1" not in entry.summary


def test_unsubscribing_from_an_alert_leaves_its_feed(news):
    save(news, Query(words="cold"))
    unsubscribe(news.workspace, BOB.upper(), alert=1)
    news.add(1)
    news.index_and_send()

    assert news.mailed(BOB) == []
    assert [entry.title for entry in feedparser.parse(alert_feed(news.workspace, 1)).entries] == ["Made-up paper 1"]


def test_a_watch_feed_puts_news_first_and_leaves_out_the_discarded(news):
    news.add(1, "likely", 0.6)
    news.add(2, "accept", 0.99, mail=False)
    news.add(3, "discard", 0.01)

    feed = feedparser.parse(watch_feed(news.workspace, "flowering"))
    assert (feed.version, feed.bozo) == ("atom10", False)
    assert [entry.link for entry in feed.entries] == [f"https://pubmed.ncbi.nlm.nih.gov/{pmid}/" for pmid in (1, 2)]


def test_markup_and_control_characters_stay_text_in_a_feed(news):
    name, title = '<b>"x" & y', '</title><script>"x"</script> ]]> &amp;'
    save(news, Query(words='cold OR "<i>x"'), name)
    news.add(1, title=f"{title}\x01\nend", abstract="Cold <img src=x> \x08here.")
    news.index_and_send()

    feed = feedparser.parse(alert_feed(news.workspace, 1), sanitize_html=False)
    assert not feed.bozo and feed.feed.title == f"litwatch: {name}" and "<i>x" in feed.feed.subtitle
    assert feed.entries[0].title.split() == [*title.split(), "end"]
    assert "&lt;img src=x&gt;" in feed.entries[0].content[0].value


@pytest.mark.parametrize(
    ("name", "query", "address", "message"),
    [
        ("MINE", Query(words="x"), BOB, "already an alert"),
        (" ", Query(words="x"), BOB, "needs a name"),
        ("new", Query(), BOB, "every paper"),
        ("new", Query(species="Zzyzx"), BOB, "Zzyzx"),
        ("new", Query(topic="flowers"), BOB, "no topic"),
        ("new", Query(words="x"), f"{BOB}\nBcc: eve@example.org", "not a mail address"),
    ],
)
def test_a_bad_alert_is_refused_whole(news, name, query, address, message):
    save(news, Query(words="cold"))
    with pytest.raises(InputError, match=message):
        create_alert(news.workspace, name, query, recipients=[address])
    assert [alert.name for alert in list_alerts(news.workspace)] == ["mine"]


def test_the_commands(news, litwatch):
    litwatch("alert", "add", "buds", "--topic", "flowering", "--notify", BOB)
    litwatch("alert", "frequency", BOB, "Weekly")
    litwatch("alert", "subscribe", "ann@example.org", "--alert", "buds")
    litwatch("alert", "unsubscribe", "ann@example.org", "--watch", "flowering")

    assert litwatch("alert", "list").stdout.splitlines() == [
        "buds: on flowering, scoring at least 0.5 (0 papers so far)",
        "ann@example.org, immediate: watch flowering (off), alert buds",
        "bob@example.org, weekly: alert buds",
    ]
    litwatch("alert", "remove", "buds")
    assert "There are none yet" in litwatch("alert", "remove", "buds", exit_code=1).stderr
