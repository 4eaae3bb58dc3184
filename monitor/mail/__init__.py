"""Digests, retraction notices and outage warnings, sent through an outbox in the ledger."""

from datetime import datetime

from msgspec import Struct

from monitor.mail.outbox import Outbox
from monitor.workspace import Workspace
from pipelines.errors import ServiceError


class MailReport(Struct):
    queued: int
    sent: int
    waiting: int
    error: str | None


def send_news(workspace: Workspace, *, now: datetime, failing: dict[str, tuple[datetime, str]]) -> MailReport:
    """Composes all mail that is due, then delivers the outbox. What fails now is tried again by the next call.

    `failing` maps each watch whose crawl is failing to (since when, the error).
    """
    from monitor.alerts.matching import match_alerts
    from monitor.mail.digests import collect_news, queue_digests
    from monitor.mail.notices import queue_outage_warnings, queue_retractions

    outbox = Outbox(workspace.ledger.db)
    with workspace.writing():
        collect_news(workspace)
        alert_errors = match_alerts(workspace, now)
        queued = queue_digests(workspace, now) + queue_retractions(workspace, now)
        queued += queue_outage_warnings(workspace, failing, now)
        sent = _deliver(workspace, outbox, now)
        status = outbox.status()
    return MailReport(queued, sent, status.waiting, " ".join(filter(None, [status.error, *alert_errors])) or None)


def _deliver(workspace: Workspace, outbox: Outbox, now: datetime) -> int:
    if not (due := outbox.due(now)):
        return 0
    from monitor.mail.transport import RefusedError, open_transport

    sent = 0
    try:
        with open_transport(workspace) as send:
            for mail in filter(None, map(outbox.get, due)):
                try:
                    send(mail)
                except RefusedError as error:
                    outbox.mark_failed([mail.id], str(error), now, refused=True)
                else:
                    outbox.mark_sent(mail.id, now)
                    sent += 1
    except ServiceError as error:
        outbox.mark_failed(due, str(error), now, refused=isinstance(error, RefusedError))
    return sent
