"""The ways in which the real services are known to answer badly. Each turns a good reply into a bad one."""

import re
from dataclasses import dataclass, field, replace


@dataclass
class Reply:
    body: bytes
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)
    hang_up_at: int | None = None  # close the connection after this many bytes of the body


def _too_fast(headers):
    def fault(reply, params):
        caller = params.get("api_key", "192.0.2.1")
        return Reply(f'{{"error":"API rate limit exceeded","api-key":"{caller}"}}'.encode(), 429, headers)

    return fault


def _fixed(status, body):
    return lambda reply, params: Reply(body, status)


def _fewer(reply, params):
    first_record = rb"<Id>\d+</Id>|<PubmedArticle>.*?</PubmedArticle>|<article .*?</article>(?=.*</pmc-articleset>)"
    return replace(reply, body=re.sub(first_record, b"", reply.body, count=1, flags=re.DOTALL))


FAULTS = {
    "429": _too_fast({}),
    "429_retry_after": _too_fast({"Retry-After": "2"}),
    "500": _fixed(500, b"Internal Server Error"),
    "error_in_200": _fixed(200, b"<eSearchResult><ERROR>Search Backend failed: no database</ERROR></eSearchResult>"),
    "timeout_as_400": _fixed(400, b"<eFetchResult><ERROR>Empty Response. Status: Timeout</ERROR></eFetchResult>"),
    "html": _fixed(200, b"<html><body><h1>Down for maintenance</h1></body></html>"),
    "prolog_only": _fixed(200, b'<?xml version="1.0" ?>\n'),
    "cut_off": lambda reply, params: replace(reply, body=reply.body[: len(reply.body) * 2 // 3]),
    "hang_up": lambda reply, params: replace(reply, hang_up_at=len(reply.body) // 2),
    "fewer": _fewer,
}
