"""Alerts, their recipients, and the feeds."""

from pathlib import Path
from typing import Annotated

import fastapi
from fastapi import Form, Request, Response, UploadFile
from fastapi.responses import RedirectResponse
from pydantic import Field

from monitor.alerts import recipients as mailing
from monitor.alerts import saved
from monitor.alerts.feeds import alert_feed, watch_feed
from monitor.alerts.items import Item, latest_hits
from monitor.alerts.recipients import Frequency, Recipient
from monitor.alerts.saved import Alert, Kind
from monitor.web.files import with_uploads
from monitor.web.parameters import Body, Filters, Limit, Text
from monitor.web.rendering import render
from monitor.web.routes.search import query_form
from monitor.web.routing import Api, Pages, TheWorkspace
from search.query import Query

pages, api = Pages(), Api("Alerts")

ATOM = "application/atom+xml"


class Subscriber(Body):
    address: Text


class Pace(Subscriber):
    frequency: Frequency = Field(description='"never" stops all mail')


@api.get("/alerts")
def list_alerts(workspace: TheWorkspace) -> list[Alert]:
    """Saved searches and new-fact alerts."""
    return saved.list_alerts(workspace)


@api.post("/alerts", status_code=201)
def create_alert(
    workspace: TheWorkspace,
    given: Annotated[Filters, fastapi.Query()],
    name: Annotated[Text, Form()],
    kind: Annotated[Kind, Form()] = "search",
    recipients: Annotated[Text, Form(description="Mail addresses, separated by commas")] = "",
    reference: UploadFile | None = None,
) -> Alert:
    """Saves the search in the address as an alert. `reference` lists the facts that the lab already knows."""
    query, addresses = given.checked(workspace), recipients.replace(",", " ").replace(";", " ").split()

    def create(paths: list[Path]) -> Alert:
        known = next(iter(paths), None)
        return saved.create_alert(workspace, name, query, kind=kind, recipients=addresses, reference=known)

    return with_uploads(workspace, [reference] if reference else [], create)()


@api.delete("/alerts/{alert}")
def delete_alert(workspace: TheWorkspace, alert: int) -> Alert:
    """Removes an alert, its feed and its subscriptions."""
    deleted = saved.get_alert(workspace, alert)
    saved.delete_alert(workspace, alert)
    return deleted


@api.get("/alerts/{alert}/hits")
def alert_hits(workspace: TheWorkspace, alert: int, limit: Limit = 100) -> list[Item]:
    """What an alert has found, newest first."""
    return latest_hits(workspace, saved.get_alert(workspace, alert).id, limit)


@api.post("/alerts/{alert}/recipients")
def subscribe(workspace: TheWorkspace, alert: int, given: Subscriber) -> Alert:
    """Mails an alert to one more address."""
    mailing.subscribe(workspace, given.address, alert=alert)
    return saved.get_alert(workspace, alert)


@api.delete("/alerts/{alert}/recipients")
def unsubscribe(workspace: TheWorkspace, alert: int, address: Text) -> Alert:
    """Stops mailing an alert to an address."""
    mailing.unsubscribe(workspace, address, alert=alert)
    return saved.get_alert(workspace, alert)


@api.get("/recipients")
def list_recipients(workspace: TheWorkspace) -> list[Recipient]:
    """Who gets mail, about what, and how often."""
    return mailing.list_recipients(workspace)


@api.put("/recipients")
def set_frequency(workspace: TheWorkspace, given: Pace) -> Recipient:
    """Sets how often an address gets mail."""
    mailing.set_frequency(workspace, given.address, given.frequency)
    return mailing.get_recipient(workspace, given.address.strip())


@pages.get("/alerts")
def alerts_page(request: Request, workspace: TheWorkspace) -> Response:
    alerts = [(alert, query_form(workspace, alert.query)["description"]) for alert in list_alerts(workspace)]
    return render(request, "alerts", alerts=alerts, recipients=list_recipients(workspace), everything=Query())


@pages.get("/alerts/{alert}")
def alert_page(request: Request, workspace: TheWorkspace, alert: int) -> Response:
    found = saved.get_alert(workspace, alert)
    return render(
        request, "alert", alert=found, items=alert_hits(workspace, alert), **query_form(workspace, found.query)
    )


@pages.get("/feeds/watch/{name}.atom")
def feed_of_watch(workspace: TheWorkspace, name: str) -> Response:
    return Response(watch_feed(workspace, name), media_type=ATOM)


@pages.get("/feeds/alert/{alert}.atom")
def feed_of_alert(workspace: TheWorkspace, alert: int) -> Response:
    return Response(alert_feed(workspace, alert), media_type=ATOM)


# A recipient's own pages need neither login nor JavaScript: the token in the mail's link stands for the person.


@pages.get("/unsubscribe/{token}")
def choices_page(request: Request, workspace: TheWorkspace, token: str, saved: bool = False) -> Response:
    return render(request, "unsubscribe", recipient=mailing.recipient_by_token(workspace, token), saved=saved)


@pages.post("/unsubscribe/{token}")
def stop_all_mail(request: Request, workspace: TheWorkspace, token: str) -> Response:
    """Also what a mail program's own button calls, and that must not be redirected (RFC 8058)."""
    mailing.unsubscribe(workspace, mailing.recipient_by_token(workspace, token).address)
    return choices_page(request, workspace, token)


@pages.post("/unsubscribe/{token}/choices")
def save_choices(
    workspace: TheWorkspace,
    token: str,
    frequency: Annotated[Frequency, Form()],
    watch: Annotated[tuple[str, ...], Form()] = (),
    alert: Annotated[tuple[int, ...], Form()] = (),
) -> Response:
    recipient = mailing.recipient_by_token(workspace, token)
    mailing.set_frequency(workspace, recipient.address, frequency)
    if frequency != "never":
        for name in recipient.watches:
            (mailing.subscribe if name in watch else mailing.unsubscribe)(workspace, recipient.address, watch=name)
        for dropped in recipient.alerts.keys() - alert:
            mailing.unsubscribe(workspace, recipient.address, alert=dropped)
    return RedirectResponse(f"/unsubscribe/{recipient.token}?saved=true", 303)
