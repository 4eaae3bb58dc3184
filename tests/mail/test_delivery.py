import email
import email.policy
import ssl
from datetime import timedelta

import pytest
import trustme
from aiosmtpd.smtp import AuthResult

from monitor.mail import transport
from monitor.mail.outbox import Outbox
from tests.fixtures.smtp import MailServer

WATCH = '[watch.flowering]\nnotify = ["ann@example.org", "bob@example.org"]'
LOGIN = 'username = "lab"\nca_file = "ca.pem"\n'

pytestmark = pytest.mark.filterwarnings("ignore:Session.login_data", "ignore:Requiring AUTH while not requiring TLS")


@pytest.fixture
def tls(workspace, monkeypatch):
    """The server's side of a private CA, whose certificate is the workspace's ca.pem."""
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(workspace.home / "ca.pem")
    monkeypatch.setenv("LITWATCH_MAIL_PASSWORD", "made-up secret")
    return context


def check_login(server, session, envelope, mechanism, data):
    return AuthResult(success=(data.login, data.password) == (b"lab", b"made-up secret"), handled=False)


def starttls_server(context):
    return MailServer(tls_context=context, require_starttls=True, auth_required=True, authenticator=check_login)


def send_through(news, server, extra=""):
    news.configure(WATCH, server.settings_toml() + extra)
    news.add(1)
    return news.send()


def test_a_server_that_is_down_loses_nothing(news, smtp):
    smtp.stop()
    for pmid in range(1, 6):
        news.add(pmid)
        report = news.send()
    assert (report.sent, report.waiting) == (0, 5) and f"127.0.0.1:{smtp.port}" in report.error
    smtp.start()

    assert (news.send().sent, news.send().sent) == (5, 0)
    assert news.mailed() == [[1], [2], [3], [4], [5]]
    assert Outbox(news.workspace.ledger.db).status().error is None


def test_a_refused_recipient_blocks_nobody_and_is_soon_asked_only_hourly(news, smtp):
    smtp.refused = {"ann@example.org"}
    report = send_through(news, smtp)
    assert (report.sent, report.waiting) == (1, 1) and "refused ann@example.org: 550" in report.error
    for _ in range(5):
        news.send()
    assert smtp.refusals == 3

    smtp.refused = set()
    news.now += timedelta(hours=1)
    news.send()
    assert news.mailed() == news.mailed("bob@example.org") == [[1]]


@pytest.mark.parametrize("address", ["a@[b", '\\"@x', "(@)", "a@b:c", ":@.", "jö@example.org"])
@pytest.mark.parametrize("mail", [None, ""])
def test_an_odd_address_blocks_nobody(news, address, mail):
    news.configure(f'[watch.flowering]\nnotify = ["{address}", "zoe@example.org"]', mail)
    news.add(1)
    news.send()

    history = Outbox(news.workspace.ledger.db).history("1")
    assert [bool(mailing.sent_at) for mailing in history if mailing.recipient == "zoe@example.org"] == [True]


def test_a_crash_after_the_server_accepted_repeats_the_message_id(news, smtp, monkeypatch):
    def crash(*_):
        raise KeyboardInterrupt

    news.add(1)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Outbox, "mark_sent", crash)
        news.send()
    news.now += timedelta(hours=1)
    news.add(2)
    news.send()

    first, repeat, other = (message["Message-ID"] for message in smtp.messages)
    assert first == repeat != other and news.mailed() == [[1], [1], [2]]


def test_a_crash_while_composing_loses_nothing(news, monkeypatch):
    def crash(*_):
        raise KeyboardInterrupt

    news.add(1)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Outbox, "add", crash)
        news.send()
    news.send()

    assert news.mailed() == [[1]]


def test_without_a_host_mail_is_saved(news):
    news.configure(WATCH, 'mail.sender = "Lab α <lab@example.org>"')
    news.add(1)
    news.send()

    files = sorted(news.workspace.mail_folder.iterdir())
    assert [file.suffix for file in files] == [".eml", ".eml"]
    message = email.message_from_bytes(files[0].read_bytes(), policy=email.policy.default)
    assert message["From"] == "Lab α <lab@example.org>" and "PMID 1" in message.get_body("plain").get_content()


def test_starttls_and_login(news, tls):
    with starttls_server(tls) as server:
        assert send_through(news, server, LOGIN).error is None
    assert len(server.messages) == 2


def test_implicit_tls_and_login(news, tls, monkeypatch):
    with MailServer(ssl_context=tls, auth_required=True, auth_require_tls=False, authenticator=check_login) as server:
        monkeypatch.setattr(transport, "IMPLICIT_TLS_PORT", server.port)
        assert send_through(news, server, LOGIN).error is None
    assert len(server.messages) == 2


@pytest.mark.parametrize(
    ("settings", "password", "advice"),
    [
        (LOGIN, "wrong secret", "refused the login (535)"),
        (LOGIN, "", "LITWATCH_MAIL_PASSWORD is not"),
        ('username = "lab"', "made-up secret", "set mail.ca_file"),
        ('ca_file = "absent.pem"', "", "Cannot read the certificates"),
    ],
)
def test_a_failed_login_or_certificate_names_the_fix(news, tls, monkeypatch, settings, password, advice):
    monkeypatch.setenv("LITWATCH_MAIL_PASSWORD", password)
    with starttls_server(tls) as server:
        report = send_through(news, server, settings)
    assert advice in report.error and "secret" not in report.error
    assert (report.waiting, server.messages) == (2, [])


def test_a_local_relay_may_have_a_self_signed_certificate(news, tls):
    with MailServer(tls_context=tls, require_starttls=True) as server:
        assert send_through(news, server).sent == 2


def test_beyond_loopback_nothing_is_sent_without_tls(news, smtp, monkeypatch):
    monkeypatch.setattr(transport, "is_loopback", lambda _: False)

    assert "offers no TLS" in send_through(news, smtp).error
    assert not smtp.messages
