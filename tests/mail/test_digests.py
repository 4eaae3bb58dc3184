import re
from datetime import timedelta

import lxml.html
import pytest

from monitor.alerts.feeds import watch_feed
from monitor.alerts.recipients import recipient_by_token, set_frequency, subscribe, unsubscribe
from monitor.mail import MailReport
from monitor.mail.outbox import Outbox
from pipelines.errors import InputError, NotFoundError
from pipelines.paper import Deletion, Passage
from pipelines.verdict import ONLY_A_TITLE, SAMPLED_DISCARD, Verdict

ANN, BOB = "ann@example.org", "bob@example.org"
TWO_WATCHES = f'[watch.flowering]\nnotify = ["{ANN}", "{BOB}"]\n[watch.roots]\nnotify = ["{ANN.upper()}"]'


def test_a_digest_lists_accepted_then_likely_papers_with_their_evidence(news, smtp):
    for pmid, band, probability in [(1, "likely", 0.6), (2, "accept", 0.91), (3, "accept", 0.97), (4, "unlikely", 0.2)]:
        news.add(pmid, band, probability)
    news.add(5, "discard", 0.01)

    assert news.send() == MailReport(queued=1, sent=1, waiting=0, error=None)

    assert news.mailed() == [[3, 2, 1]]
    [message] = smtp.messages
    assert message["Subject"] == "[litwatch] 3 new papers: flowering"
    for part in (smtp.texts()[0], message.get_body("html").get_content()):
        assert "probability 0.97" in part and "https://pubmed.ncbi.nlm.nih.gov/3/" in part
        assert part.index("PMID 2") < part.index("likely") < part.index("PMID 1")
    assert "Cold delays flowering." in smtp.texts()[0]
    assert "Cold delays <b>flowering</b>." in message.get_body("html").get_content()


def test_nothing_new_sends_nothing(news):
    news.add(1)
    news.send()
    news.add(1, title="A made-up revision")
    news.add(1, body=[Passage("Its made-up full text.", "results")])
    news.add(2, mail=False)
    news.workspace.ledger.verdicts.use_model("flowering", 2)

    assert news.send() == MailReport(0, 0, 0, None)


def test_each_person_gets_one_digest_and_each_paper_once(news, smtp):
    news.configure(TWO_WATCHES)
    news.add(1, "likely")
    news.add(1, "accept", watch="roots")
    news.add(2)
    news.send()
    news.add(2, watch="roots")
    news.send()

    assert len(smtp.messages) == 2
    [anns] = smtp.texts(ANN) + smtp.texts(ANN.upper())
    assert anns.count("PMID 1") == anns.count("PMID 2") == 1 and "also in flowering" in anns
    assert news.mailed(BOB) == [[2, 1]]


def test_a_journal_version_of_a_mailed_preprint_is_not_mailed(news):
    news.add(1, preprint=True)
    news.send()
    news.add(2, same_as=["pmid:1"], body=[Passage("Its made-up full text.", "results")])
    news.send()

    assert news.mailed() == [[1]]
    assert [mailing.recipient for mailing in Outbox(news.workspace.ledger.db).history("2")] == [ANN]


def test_without_a_model_the_best_are_listed_with_how_to_teach_it(news, smtp):
    for pmid in range(1, 54):
        news.add(pmid, "review", pmid / 100)
    news.send()

    assert news.mailed() == [list(range(53, 3, -1))]
    assert smtp.messages[0]["Subject"] == "[litwatch] The best 50 of 53 new papers: flowering"
    assert "To teach it" in smtp.texts()[0]
    assert "See 3 more: http://127.0.0.1:8420/watches/flowering/review" in smtp.texts()[0]


@pytest.mark.parametrize(("accepted", "all_listed"), [(200, True), (450, False)])
def test_a_long_digest_stays_under_the_size_at_which_gmail_clips(news, smtp, accepted, all_listed):
    text = {"title": "Made-up: " + "long title " * 9, "abstract": "Cold delays flowering" + " a lot" * 30 + "."}
    with news.workspace.ledger.db.transaction():
        for pmid in range(1, accepted + 1):
            news.add(pmid, "accept", 1 - pmid / 1000, **text)
        news.add(999, "likely", 0.5, **text)
    news.send()

    part = smtp.messages[0].get_body("html")
    assert len(part.as_bytes()) < 102_000
    [listed] = news.mailed()
    assert listed == [int(pmid) for pmid in re.findall(r"PMID (\d+)", part.get_content())]
    assert listed == [*range(1, len(listed)), 999] and len(listed) > 200
    assert part.get_content().count("<b>flowering</b>") > 10
    assert (len(listed) == accepted + 1) == all_listed
    assert (f"See {accepted + 1 - len(listed)} more" in part.get_content()) != all_listed


def test_a_trained_watch_mails_no_sampled_discard_and_never_says_that_it_has_no_model(news, smtp):
    verdicts = news.workspace.ledger.verdicts
    verdicts.use_model("flowering", 1)
    news.add(1, "unlikely", 0.2)
    for pmid, reason in (("2", SAMPLED_DISCARD), ("3", ONLY_A_TITLE)):
        news.add(pmid)
        verdicts.judge(pmid, "flowering", Verdict("review", 0.01, reason=reason), rank=0.01, model=1)
    news.send()

    assert news.mailed() == [[1, 3]]
    assert "to check" in smtp.texts()[0] and "no model" not in smtp.texts()[0]
    assert re.findall(rb"PMID (\d+)", watch_feed(news.workspace, "flowering")) == [b"3"]


def test_a_model_that_likes_nothing_does_not_silence_the_watch(news):
    for pmid in range(1, 8):
        news.add(pmid, "unlikely", pmid / 100)
    news.send()

    assert news.mailed() == [[7, 6, 5, 4, 3]]


@pytest.mark.usefixtures("berlin")
@pytest.mark.parametrize(("frequency", "hours"), [("daily", [17, 41, 65, 89, 113, 137, 161]), ("weekly", [137])])
def test_daily_and_weekly_digests_gather_the_news_until_six_in_the_morning(news, frequency, hours):
    set_frequency(news.workspace, ANN, frequency, now=news.now)
    sent_at = []
    for hour in range(1, 170):
        news.now += timedelta(hours=1)
        if hour % 10 == 1:
            news.add(hour)
        sent_at += [hour] * news.send().sent

    assert sent_at == hours
    assert sorted(pmid for mail in news.mailed() for pmid in mail) == list(range(1, hours[-1] + 1, 10))


def test_papers_deleted_or_rejected_while_they_wait_are_left_out(news):
    set_frequency(news.workspace, ANN, "weekly", now=news.now)
    for pmid in (1, 2, 3):
        news.add(pmid)
    news.send()
    news.workspace.ledger.store([Deletion("1")], None, source="test")
    news.workspace.ledger.decisions.record("flowering", "2", "irrelevant")
    news.now += timedelta(days=7)
    news.send()

    assert news.mailed() == [[3]]


def test_a_paper_that_is_being_judged_again_waits_for_the_next_digest(news):
    set_frequency(news.workspace, ANN, "daily", now=news.now)
    news.add(1)
    news.send()
    news.workspace.ledger.verdicts.reopen("1", mail_again=False)
    news.now += timedelta(days=1)
    assert news.send().queued == 0
    news.add(1)
    news.send()

    assert news.mailed() == [[1]]


def test_the_link_in_a_mail_unsubscribes_its_recipient_alone(news, smtp):
    news.configure(TWO_WATCHES, smtp.settings_toml() + f'[web]\npublic_url = "https://{"lab." * 20}example.org/"')
    news.add(1)
    news.send()
    header = dict(smtp.to(BOB)[0].raw_items())["List-Unsubscribe"]
    assert header.startswith("<https://lab.")
    token = header.removesuffix(">").rpartition("/unsubscribe/")[2]
    assert header[1:-1] in smtp.texts(BOB)[0]

    unsubscribe(news.workspace, recipient_by_token(news.workspace, token).address)
    news.add(2)
    news.send()

    assert (news.mailed(ANN), news.mailed(BOB)) == ([[1], [2]], [[1]])
    with pytest.raises(NotFoundError):
        recipient_by_token(news.workspace, "")
    with pytest.raises(InputError, match="stopped all mail"):
        subscribe(news.workspace, BOB, watch="flowering")


def test_one_watch_can_be_turned_off_and_on(news):
    unsubscribe(news.workspace, ANN, watch="flowering")
    news.add(1)
    news.send()
    subscribe(news.workspace, ANN, watch="flowering")
    news.add(2)
    news.send()

    assert news.mailed() == [[2]]


@pytest.mark.parametrize(
    "name", ['<i>&amp; \\"q\\"', "=?utf-8?q?a=0D=0ABcc:_eve@example.org?=", "Blüte α\\u2028Bcc: eve@example.org"]
)
def test_markup_and_line_breaks_stay_text(news, smtp, name):
    news.configure(f'[watch."{name}"]\nnotify = ["{ANN}"]')
    [watch] = news.workspace.settings.watches
    title = '<script>alert("x")</script> {{ 7 * 7 }}\r\nBcc: eve@example.org'
    news.add(1, watch=watch, title=title, abstract="Made up: p <img src=x> q.", journal="<u>J</u>")
    news.send()

    [message] = smtp.messages
    assert "Bcc" not in message and not message.defects and len(message["Subject"].splitlines()) == 1
    page = lxml.html.fromstring(message.get_body("html").get_content())
    assert not page.xpath("//script | //img | //i | //u")
    assert " ".join(title.split()) in page.text_content() and watch in page.text_content()
