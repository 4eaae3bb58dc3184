"""The index in Elasticsearch, behind an alias. It asks only about its own indexes, so it needs no cluster rights."""

import os
import re
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import elasticsearch
import msgspec
from msgspec import Struct

from pipelines.errors import LimitError, ServiceError, SettingsError
from search.conditions import Condition, Order
from search.rows import FORMAT, Row
from search.stores import Found
from search.stores.elastic_queries import Json, definition, to_query, to_sort, to_tally

_BULK_BYTES, _BULKS_AT_ONCE = 5_000_000, 2
_SCAN_PAGE = 250
_QUESTION_SECONDS, _WRITE_SECONDS, _GREETING_SECONDS = 15, 300, 5


class Server(Struct, frozen=True):
    url: str
    username: str | None = None
    password: str | None = None
    api_key: str | None = None
    ca_file: Path | str | None = None

    def __repr__(self) -> str:
        """The address, without any login."""
        return re.sub(r"(?<=//).*@|^[^/]*@", "", self.url)

    def connect(self) -> elasticsearch.Elasticsearch:
        options: Json = {"request_timeout": _QUESTION_SECONDS, "max_retries": 1}
        if self.api_key:
            options["api_key"] = self.api_key
        elif self.username:
            options["basic_auth"] = (self.username, self.password or "")
        try:
            address = urlsplit(self.url)
            if self.ca_file and address.scheme == "https":
                if not Path(self.ca_file).is_file():
                    raise SettingsError(f"The index's CA file {self.ca_file} does not exist.")
                options["ca_certs"] = str(self.ca_file)
            if address.port is None:
                address = address._replace(netloc=f"{address.netloc}:{443 if address.scheme == 'https' else 80}")
            return elasticsearch.Elasticsearch(address.geturl(), **options)
        except ValueError:
            raise SettingsError(f"The index's url {self!r} should look like http://127.0.0.1:9200.") from None


class ElasticStore:
    def __init__(self, server: Server, alias: str) -> None:
        self._server = server
        self._alias = alias
        self._connected: elasticsearch.Elasticsearch | None = None
        self._connecting = threading.Lock()

    @contextmanager
    def _client(self) -> Iterator[elasticsearch.Elasticsearch]:
        with self._connecting:
            self._connected = client = self._connected or self._server.connect()
        try:
            yield client
        except (elasticsearch.ApiError, elasticsearch.TransportError) as error:
            raise self._explain(error) from None  # the cause would carry the request's headers

    def _explain(self, error: Exception) -> Exception:
        server = f"Elasticsearch at {self._server!r}"
        match error:
            case elasticsearch.AuthenticationException():
                return ServiceError(
                    f"{server} refused the login. Check the index's user name and password, or API key."
                )
            case elasticsearch.AuthorizationException():
                return ServiceError(f"{server} denied the request. The user needs all rights on {self._alias}*.")
            case elasticsearch.SSLError():
                return ServiceError(f"{server} could not be verified. Check https in the url, and the index's CA file.")
            case elasticsearch.UnsupportedProductError():
                return ServiceError(f"The server at {self._server!r} is not Elasticsearch 8 or later. Check the url.")
            case elasticsearch.ApiError() if re.search("too_many_(nested_)?clauses|maxClauseCount", str(error.body)):
                return LimitError(f"The query has more terms than {server} allows. Split it into several.")
            case elasticsearch.ApiError():
                return ServiceError(f"{server} answered {error.status_code}: {_reason(error.body)}")
            case elasticsearch.ConnectionTimeout():
                return ServiceError(f"{server} did not answer in time.")
        return ServiceError(f"{server} cannot be reached. Check that it runs, and the index's url.")

    def _indexes(self, pattern: str) -> Json:
        with self._client() as client:
            ask = client.options(request_timeout=_GREETING_SECONDS).indices.get
            kept = ["*.settings.index.uuid", "*.mappings._meta"]
            return dict(ask(index=pattern, ignore_unavailable=True, filter_path=kept))

    def _in_use(self) -> Json:
        indexes = self._indexes(self._alias)
        if foreign := [name for name in indexes if not self._is_own(name)]:
            raise SettingsError(f"The index {foreign[0]} was not made by litwatch. Choose another name for the index.")
        return indexes

    def _is_own(self, index: str) -> bool:
        return bool(re.fullmatch(re.escape(self._alias.removesuffix("-next")) + r"-v\d+-[0-9a-f]{12}", index))

    def identity(self) -> str | None:
        for index in self._in_use().values():
            if index["mappings"]["_meta"]["format"] == FORMAT:
                return index["settings"]["index"]["uuid"]
        return None

    def _create(self, name: str, alias: str) -> None:
        with self._client() as client:
            try:
                client.indices.create(index=name, aliases={alias: {}}, **definition())
            except elasticsearch.BadRequestError as error:
                if error.error != "resource_already_exists_exception":
                    raise
                client.indices.put_alias(index=name, name=alias)

    def _drop(self, names: list[str]) -> None:
        with self._client() as client:
            for name in names:
                client.indices.delete(index=name, ignore_unavailable=True)

    def write(self, rows: Sequence[Row], deleted_ids: Sequence[str]) -> dict[str, str]:
        if self.identity() is None:
            if self._alias.endswith("-next"):
                raise ServiceError("The index that was being rebuilt has gone. Run `litwatch reindex` again.")
            first = f"{self._alias}-v{FORMAT}-{0:012x}"  # one name, so that workers that start together agree
            self._drop([name for name in self._in_use() if f"-v{FORMAT}-" not in name])
            self._create(first, self._alias)
        refused: dict[str, str] = {}
        with self._client() as client:
            patient = client.options(request_timeout=_WRITE_SECONDS)
            kept = ["errors", "items.*._id", "items.*.status", "items.*.error"]
            send = partial(patient.bulk, index=self._alias, require_alias=True, filter_path=kept)
            with ThreadPoolExecutor(_BULKS_AT_ONCE) as pool:
                for reply in pool.map(lambda lines: send(operations=lines), _bulks(rows, deleted_ids)):
                    refused.update(self._refusals(reply["items"]))
            if rows or deleted_ids:
                patient.indices.refresh(index=self._alias)
        return refused

    def _refusals(self, items: list[Json]) -> Iterator[tuple[str, str]]:
        """Only a bad document is refused. A full disk or a busy server fails the write, which is then tried again."""
        for item in items:
            for result in item.values():
                if "error" in result and result["status"] != 400:
                    raise ServiceError(f"Elasticsearch at {self._server!r} did not take a write: {_reason(result)}")
                if "error" in result:
                    yield result["_id"], _reason(result)

    def _whole(self, reply: Any) -> Any:
        if "error" in reply or reply["timed_out"] or reply["_shards"]["successful"] < reply["_shards"]["total"]:
            raise ServiceError(f"Elasticsearch at {self._server!r} gave only part of an answer. Try again.")
        return reply

    def _search(self, body: Json) -> Any:
        with self._client() as client:
            ask = partial(client.search, index=self._alias, ignore_unavailable=True, body=body)
            with suppress(ServiceError, elasticsearch.ApiError):  # a rebuild may have swapped the index meanwhile
                return self._whole(ask())
            return self._whole(ask())

    def find(self, where: Condition, order: Order | None, offset: int, limit: int) -> tuple[int, list[Found]]:
        body = {"query": to_query(where), "sort": to_sort(order), "from": offset, "size": limit}
        hits = self._search({**body, "track_total_hits": True})["hits"]
        return hits["total"]["value"], [_found(hit) for hit in hits["hits"]]

    def scan(self, where: Condition, order: Order | None) -> Iterator[Found]:
        body: Json = {"query": to_query(where), "sort": to_sort(order), "size": _SCAN_PAGE}
        if len(hits := self._search(body)["hits"]["hits"]) < _SCAN_PAGE:
            yield from map(_found, hits)
            return
        with self._client() as client:
            moment = client.open_point_in_time(index=self._alias, keep_alive="10m")["id"]
            try:
                while hits:
                    reply = self._whole(client.search(body={**body, "pit": {"id": moment, "keep_alive": "10m"}}))
                    moment, hits = reply["pit_id"], reply["hits"]["hits"]
                    for hit in hits:
                        body["search_after"] = hit["sort"]
                        yield _found(hit)
            finally:
                with suppress(elasticsearch.ApiError, elasticsearch.TransportError):  # it expires by itself
                    client.close_point_in_time(id=moment)

    def counts(self, conditions: Sequence[Condition]) -> list[int]:
        searches: list[Json] = []
        for condition in conditions:
            searches += [
                {"ignore_unavailable": True},
                {"query": to_query(condition), "size": 0, "track_total_hits": True},
            ]
        with self._client() as client:
            replies = client.msearch(index=self._alias, searches=searches)["responses"] if searches else []
        return [self._whole(reply)["hits"]["total"]["value"] for reply in replies]

    def tally(self, field: str, prefix: str, where: Condition, limit: int) -> list[tuple[str, int]]:
        reply = self._search(to_tally(field, prefix, where, limit))
        buckets = reply["aggregations"]["values"]["buckets"] if "aggregations" in reply else []
        return [(bucket["key"], bucket["doc_count"]) for bucket in buckets]

    @contextmanager
    def rebuild(self) -> Iterator["ElasticStore"]:
        name, staging = f"{self._alias}-v{FORMAT}-{os.urandom(6).hex()}", f"{self._alias}-next"
        fresh = ElasticStore(self._server, staging)
        self._in_use()  # a foreign index of this name is refused before any work
        self._drop(list(fresh._in_use()))  # what a killed rebuild left
        self._create(name, staging)
        try:
            yield fresh
            actions: list[Json] = [
                {"remove": {"index": name, "alias": staging}},
                {"add": {"index": name, "alias": self._alias}},
                *({"remove_index": {"index": old}} for old in self._in_use()),
            ]
            with self._client() as client:
                client.indices.update_aliases(actions=actions)
        finally:
            with suppress(ServiceError):  # else the next rebuild removes it
                self._drop(list(fresh._in_use()))
            fresh.close()

    def close(self) -> None:
        with self._connecting:
            if self._connected:
                self._connected.close()
            self._connected = None


def _found(hit: Json) -> Found:
    return hit["sort"][0], hit["_source"]["record"]


def _reason(body: Any) -> str:
    error = body.get("error") if isinstance(body, dict) else None
    if not isinstance(error, dict):
        return "no reason given"
    error = (error.get("root_cause") or [error])[0]
    return str(error.get("reason") or error.get("type"))[:300]


def _bulks(rows: Sequence[Row], deleted_ids: Sequence[str]) -> Iterator[Any]:
    encode = msgspec.json.encode
    lines = [encode({"delete": {"_id": paper_id}}) for paper_id in deleted_ids]
    size = 0
    for row in rows:
        source = encode({**row.fields, "units": row.units, "record": row.record.decode()})
        if lines and size + len(source) > _BULK_BYTES:
            yield lines
            lines, size = [], 0
        lines += [encode({"index": {"_id": row.fields["id"]}}), source]
        size += len(source)
    if lines:
        yield lines
