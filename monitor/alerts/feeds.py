"""Atom feeds (RFC 4287) of a watch's or an alert's latest papers."""

import uuid
from html import escape

from lxml import etree
from lxml.builder import ElementMaker

from monitor.alerts.items import Item, latest_hits, watch_items
from monitor.alerts.saved import get_alert
from monitor.clock import stamp
from monitor.web.links import feed_path, watch_path
from monitor.workspace import Workspace
from pipelines.verdict import SAMPLED_DISCARD
from search.exports.row import xml_safe

MOST_ENTRIES = 200
_ATOM = "http://www.w3.org/2005/Atom"
_element = ElementMaker(namespace=_ATOM, nsmap={None: _ATOM})


def watch_feed(workspace: Workspace, name: str) -> bytes:
    """Crawled papers come ahead of those from files, so that a backfill does not push the news out."""
    query = workspace.watch(name).query
    ids = workspace.ledger.db.column(
        """SELECT paper FROM verdicts WHERE watch = ? AND band IN ('accept', 'likely', 'review')
           AND json_extract(detail, '$.reason') IS NOT ?
           ORDER BY mailable DESC, taken_at DESC, rank DESC, paper LIMIT ?""",
        [name, SAMPLED_DISCARD, MOST_ENTRIES],
    )
    verdicts = workspace.ledger.verdicts.of(ids)
    items = watch_items(workspace, name, [verdicts[paper][name] for paper in ids])
    return _feed(workspace, name, query, feed_path("watch", name), watch_path(name), items)


def alert_feed(workspace: Workspace, alert_id: int) -> bytes:
    alert = get_alert(workspace, alert_id)
    items = latest_hits(workspace, alert.id, MOST_ENTRIES)
    return _feed(workspace, alert.name, alert.describe(), feed_path("alert", alert.id), f"/alerts/{alert.id}", items)


def _feed(workspace: Workspace, name: str, about: str, own_path: str, page_path: str, items: list[Item]) -> bytes:
    site = workspace.settings.web.url
    feed = _element.feed(
        _text("id", _urn(own_path)),
        _text("title", f"litwatch: {name}"),
        _text("subtitle", about),
        _text("updated", max((item.at for item in items), default=stamp())),
        _element.author(_text("name", "litwatch")),
        _element.link(rel="self", href=site + own_path),
        _element.link(rel="alternate", href=site + page_path),
        *(_entry(item, site, own_path) for item in items),
    )
    return etree.tostring(feed, xml_declaration=True, encoding="utf-8", pretty_print=True)


def _entry(item: Item, site: str, own_path: str) -> etree._Element:
    sentence = "".join(f"<b>{escape(text)}</b>" if marked else escape(text) for text, marked in item.lead)
    facts = [f"<b>New: {escape('; '.join(claims))}</b><br>{escape(said)}" for said, claims in item.claims.items()]
    link = f'<a href="{escape(site + item.path)}">Open in litwatch</a>'
    paragraphs = [escape(" · ".join(item.details)), sentence, *facts, link]
    return _element.entry(
        _text("id", _urn(f"{own_path}#{item.paper.id}")),
        _text("title", ": ".join([*item.warnings, item.title])),
        _text("updated", item.at),
        *(_element.author(_text("name", author)) for author in item.paper.authors[:3]),
        _element.link(rel="alternate", href=item.source[1] if item.source else site + item.path),
        _text("content", "".join(f"<p>{paragraph}</p>" for paragraph in paragraphs if paragraph), type="html"),
    )


def _text(tag: str, text: str, **attributes: str) -> etree._Element:
    return _element(tag, xml_safe(text), **attributes)


def _urn(path: str) -> str:
    """Free of the site's address, so that readers show nothing twice when that changes."""
    return uuid.uuid5(uuid.NAMESPACE_URL, f"litwatch:{path}").urn
