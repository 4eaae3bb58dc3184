"""PMC's open articles, from its cloud bucket."""

import httpx
import msgspec

from monitor.sources.eutils import parse_xml, read_whole
from monitor.sources.service import BadReplyError, Patience, Service, body_of, require_success
from pipelines.paper import Paper
from pipelines.readers.jats import read_jats


class Bucket:
    def __init__(self, service: Service) -> None:
        self._service = service

    def article(self, pmcid: str, patience: Patience) -> Paper | None:
        """The newest published version, else the newest author manuscript. None if the bucket has neither."""
        listing = {"list-type": "2", "prefix": f"{pmcid}.", "delimiter": "/"}
        versions = self._service.ask("", _read_versions, patience, params=listing)
        if not versions:
            return None

        def is_manuscript(version: str) -> bool:
            return self._service.ask(f"{version}/{version}.json", _read_is_manuscript, patience)

        best = versions[0] if len(versions) == 1 else min(versions, key=is_manuscript)
        return self._service.ask(f"{best}/{best}.xml", _read_article, patience)


def _read_versions(response: httpx.Response) -> list[str]:
    require_success(response)
    prefixes = parse_xml(body_of(response), "ListBucketResult").iterfind("{*}CommonPrefixes/{*}Prefix")
    names = [(prefix.text or "").rstrip("/") for prefix in prefixes]
    return sorted(names, key=lambda name: (len(name), name), reverse=True)


def _read_is_manuscript(response: httpx.Response) -> bool:
    require_success(response)
    try:
        metadata = msgspec.json.decode(body_of(response), type=dict)
    except msgspec.DecodeError as error:
        raise BadReplyError("it was cut off, or is not JSON") from error
    return str(metadata.get("is_manuscript")).lower() in ("true", "yes", "1")  # the type is not documented


def _read_article(response: httpx.Response) -> Paper | None:
    if response.status_code == 404:
        return None
    require_success(response)
    return next((record for record in read_whole(read_jats, body_of(response)) if isinstance(record, Paper)), None)
