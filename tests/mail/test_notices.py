from datetime import timedelta

from monitor.alerts.recipients import unsubscribe
from pipelines.paper import Paper

ANN, BOB = "ann@example.org", "bob@example.org"


def publish_notice(news, pmid, flag):
    notice = Paper(f"9{pmid}{len(flag)}", title="A made-up notice", notices={str(pmid): flag})
    news.workspace.ledger.store([notice], None, source="test")


def subjects(smtp, address):
    return [message["Subject"].removeprefix("[litwatch] ") for message in smtp.to(address)]


def test_whoever_was_sent_or_accepted_a_paper_hears_once_of_each_notice(news, smtp):
    news.configure(f'[watch.flowering]\nnotify = ["{ANN}"]\n[watch.roots]\nnotify = ["{BOB}"]')
    news.add(1)
    news.add(2, "discard")
    news.send()
    for watch in ("flowering", "roots"):
        news.workspace.ledger.decisions.record(watch, "1", "relevant")
    for flag in ("concern", "retracted"):
        publish_notice(news, 1, flag)
        publish_notice(news, 2, flag)
        news.send()
        news.send()

    notices = ["Expression of concern about 1 paper", "1 paper retracted"]
    assert subjects(smtp, ANN)[1:] == subjects(smtp, BOB) == notices
    assert news.mailed(BOB) == [[1], [1]]
    assert "marked relevant in roots" in smtp.texts(BOB)[1]


def test_a_paper_that_arrives_retracted_says_so_and_needs_no_notice(news, smtp):
    news.add(1, flags=["retracted"])
    news.send()
    publish_notice(news, 1, "concern")
    news.send()

    [digest] = smtp.texts()
    assert "* RETRACTED: Made-up paper 1" in digest


def test_no_notice_goes_to_someone_who_stopped_all_mail(news, smtp):
    news.add(1)
    news.send()
    unsubscribe(news.workspace, ANN)
    publish_notice(news, 1, "retracted")

    assert news.send().queued == 0


def test_each_outage_of_two_days_is_mailed_once_to_readers_and_admins(news, smtp):
    news.configure(f'admin = ["{BOB}", "{ANN.upper()}"]\n[watch.flowering]\nnotify = ["{ANN}"]')
    for _ in range(2):
        since, sent = news.now, []
        for _ in range(5):
            sent.append(news.send(flowering=(since, "PubMed answered 503.")).sent)
            news.now += timedelta(hours=23, minutes=59)
        assert sent == [0, 0, 2, 0, 0]

    assert subjects(smtp, BOB) == ["The crawl keeps failing: flowering"] * 2
    assert "PubMed answered 503." in smtp.texts(ANN)[0]
