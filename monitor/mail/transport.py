"""Puts mail on its way: to an SMTP server, or into a folder."""

import email.policy
import smtplib
import ssl
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from datetime import datetime
from email.errors import MessageError
from email.message import EmailMessage
from email.utils import parseaddr
from pathlib import Path
from urllib.parse import quote

from monitor.mail.outbox import Mail
from monitor.settings import MailSettings, secret
from monitor.web.guards import is_loopback
from monitor.workspace import Workspace
from pipelines.errors import ServiceError
from pipelines.saving import replace_file

IMPLICIT_TLS_PORT = 465
TIMEOUT_SECONDS = 30
_POLICY = email.policy.SMTP.clone(refold_source="none")

Send = Callable[[Mail], None]


class RefusedError(ServiceError):
    """The server is up, and said no."""


@contextmanager
def open_transport(workspace: Workspace) -> Iterator[Send]:
    """Raises ServiceError, on opening and on sending. After a RefusedError other mail can still be sent."""
    settings = workspace.settings.mail
    if not settings.host:
        yield lambda mail: _save(mail, settings.sender, workspace.mail_folder)
        return
    where = f"the mail server {settings.host}:{settings.port}"
    try:
        with closing(_connect(settings.host, settings, workspace.home)) as server:
            yield lambda mail: _submit(mail, settings.sender, server)
            with suppress(OSError):
                server.quit()
    except smtplib.SMTPAuthenticationError as error:
        raise RefusedError(
            f"The mail server refused the login ({error.smtp_code}). Check mail.username and LITWATCH_MAIL_PASSWORD."
        ) from error
    except ssl.SSLCertVerificationError as error:
        raise ServiceError(
            f"The certificate of {where} is not trusted: {error.verify_message}. For a private CA, set mail.ca_file."
        ) from error
    except OSError as error:  # smtplib's own errors are among these
        raise ServiceError(f"Cannot send through {where}: {error}. Mail waits in the outbox.") from error


def to_message(mail: Mail, sender: str) -> EmailMessage:
    letter = mail.letter
    message = EmailMessage(_POLICY)
    try:
        message["From"] = sender
        message["To"] = mail.recipient
    except (MessageError, ValueError, IndexError, AttributeError) as error:  # its parser raises all of these
        raise RefusedError(f"Cannot address a mail from {sender!r} to {mail.recipient!r}. Correct them.") from error
    # The email package would decode "=?utf-8?q?...?=" in a watch's name, and with it any line break inside.
    printable = "".join(character if character.isprintable() else " " for character in letter.subject)
    message["Subject"] = " ".join(printable.replace("=?", "= ?").split())
    message["Date"] = datetime.fromisoformat(mail.queued_at)
    message["Message-ID"] = letter.message_id
    message["Auto-Submitted"] = "auto-generated"
    # Raw, because folding a long address would turn it into encoded words, which mail clients do not follow.
    message.set_raw("List-Unsubscribe", f"<{quote(letter.unsubscribe_url, safe=':/%[]')}>")
    message["List-Unsubscribe-Post"] = "List-Unsubscribe=One-Click"
    message.set_content(letter.text, cte="quoted-printable")
    message.add_alternative(letter.html, subtype="html", cte="quoted-printable")
    return message


def _connect(host: str, settings: MailSettings, home: Path) -> smtplib.SMTP:
    try:
        context = ssl.create_default_context(cafile=home / settings.ca_file if settings.ca_file else None)
    except OSError as error:
        raise ServiceError(f"Cannot read the certificates in mail.ca_file ({settings.ca_file}): {error}.") from error
    loopback = is_loopback(host)
    if loopback and not settings.username and not settings.ca_file:
        # TLS is optional here, so a local relay's self-signed certificate must not be worse than having none.
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    password = secret("LITWATCH_MAIL_PASSWORD") or ""
    if settings.username and not password:
        raise ServiceError("mail.username is set but LITWATCH_MAIL_PASSWORD is not. Set it in the environment.")
    if settings.username and not (settings.username + password).isascii():
        raise ServiceError("mail.username and LITWATCH_MAIL_PASSWORD may hold only ASCII characters.")
    server: smtplib.SMTP
    if implicit_tls := settings.port == IMPLICIT_TLS_PORT:
        server = smtplib.SMTP_SSL(host, settings.port, timeout=TIMEOUT_SECONDS, context=context)
    else:
        server = smtplib.SMTP(host, settings.port, timeout=TIMEOUT_SECONDS)
    try:
        server.ehlo_or_helo_if_needed()
        if not implicit_tls and server.has_extn("starttls"):
            server.starttls(context=context)
        elif not implicit_tls and not loopback:
            raise ServiceError(f"The mail server {host}:{settings.port} offers no TLS. Set mail.port to 587 or 465.")
        if settings.username:
            server.login(settings.username, password)
    except BaseException:
        server.close()
        raise
    return server


def _submit(mail: Mail, sender: str, server: smtplib.SMTP) -> None:
    try:
        server.send_message(to_message(mail, sender), parseaddr(sender)[1], [mail.recipient])
    except smtplib.SMTPRecipientsRefused as error:
        raise _refusal(mail.recipient, *error.recipients[mail.recipient]) from error
    except smtplib.SMTPSenderRefused as error:
        raise _refusal(f"mail from {sender}", error.smtp_code, error.smtp_error) from error
    except smtplib.SMTPDataError as error:
        raise _refusal(f"a mail to {mail.recipient}", error.smtp_code, error.smtp_error) from error
    except smtplib.SMTPNotSupportedError as error:
        raise RefusedError(f"The mail server takes only ASCII addresses: not {sender} to {mail.recipient}.") from error


def _refusal(what: str, code: int, reply: bytes | str) -> RefusedError:
    words = reply.decode(errors="replace") if isinstance(reply, bytes) else reply
    return RefusedError(f"The mail server refused {what}: {code} {' '.join(words.split())}")


def _save(mail: Mail, sender: str, folder: Path) -> None:
    path = folder / f"{mail.queued_at[:10]}-{mail.id:05}-{quote(mail.recipient, safe='@')[:100]}.eml"
    try:
        replace_file(path, to_message(mail, sender).as_bytes())
    except OSError as error:
        raise ServiceError(f"Cannot save mail in {folder}: {error.strerror}.") from error
