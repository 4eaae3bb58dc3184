"""What only the Elasticsearch index has: logins, outages, other people's indexes, and the Beam sink."""

import json
import socket
import threading
import traceback
import uuid
from functools import partial
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from elasticsearch import AuthorizationException, Elasticsearch

from pipelines.errors import ServiceError, SettingsError
from pipelines.plan import Job, Shard
from search.index import open_index
from search.profiles import entity_profile
from search.query import Query
from tests.search.made_up import analysed, discarded

SECRET = "made-up-secret"


def test_a_user_with_rights_on_litwatch_indexes_alone_can_do_everything(secure_elasticsearch, tmp_path, small_lexicon):
    login, name = secure_elasticsearch, f"litwatch-{uuid.uuid4().hex}"
    index = open_index(tmp_path, name=name, **login)
    index.write([analysed(1, "Old")])
    with index.rebuild() as fresh:
        fresh.write(analysed(number, "[FT] moves") for number in range(300))
    assert len(list(index.scan(Query("moves"), small_lexicon))) == index.count() == 300
    assert entity_profile(index, small_lexicon, "FT").papers == 300
    with Elasticsearch(
        login["url"], basic_auth=(login["username"], login["password"]), ca_certs=login["ca_file"]
    ) as user:
        with pytest.raises(AuthorizationException):
            user.cluster.health()
        (concrete,) = user.indices.get_alias(index=f"{name}*")
        user.indices.delete(index=concrete)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"password": SECRET}, "refused the login"),
        ({"ca_file": None}, "CA file"),
        ({"name": "other"}, "rights on other"),
    ],
)
def test_a_wrong_password_ca_or_name_is_explained(secure_elasticsearch, tmp_path, change, cause):
    with pytest.raises(ServiceError, match=cause) as raised:
        open_index(tmp_path, **{**secure_elasticsearch, **change}).write([discarded(1, "Anything")])
    told = "".join(traceback.format_exception(raised.value))
    assert SECRET not in told and secure_elasticsearch["password"] not in told


class _KeyChecker(BaseHTTPRequestHandler):
    """Stands in for a server that has made an API key, which the tests' real one cannot."""

    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        reply = {"timed_out": False, "_shards": {"total": 1, "successful": 1}, "hits": {"total": {"value": 7}}}
        self.send_response(200 if self.headers["Authorization"] == f"ApiKey {SECRET}" else 401)
        self.send_header("X-Elastic-Product", "Elasticsearch")
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"responses": [reply]}).encode())


def test_an_api_key_is_sent(tmp_path):
    with HTTPServer(("127.0.0.1", 0), _KeyChecker) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            url = f"http://127.0.0.1:{server.server_port}"
            assert open_index(tmp_path, url=url, api_key=SECRET).count() == 7
            with pytest.raises(ServiceError, match="refused the login"):
                open_index(tmp_path, url=url, api_key="wrong").count()
        finally:
            server.shutdown()


def test_an_unreachable_server_is_named_without_its_password(tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        with pytest.raises(ServiceError, match=f"http://{address} cannot be reached") as raised:
            open_index(tmp_path, url=f"http://me:{SECRET}@{address}").identity()
    assert SECRET not in "".join(traceback.format_exception(raised.value))


def test_a_dropped_index_is_noticed_and_a_blocked_one_fails_the_write(elasticsearch_url, index_name, tmp_path):
    index, client = open_index(tmp_path, url=elasticsearch_url, name=index_name), Elasticsearch(elasticsearch_url)
    index.write([discarded(1, "First")])
    identity = index.identity()
    client.indices.delete(index=next(iter(client.indices.get_alias(name=index_name))))
    assert (index.identity(), index.count()) == (None, 0)
    index.write([discarded(2, "Second")])
    assert index.identity() not in (None, identity)
    client.indices.put_settings(index=index_name, settings={"index.blocks.write": True})
    with pytest.raises(ServiceError, match="did not take a write"):
        index.write([discarded(3, "Third")])


def test_somebody_elses_index_is_left_alone(elasticsearch_url, index_name, tmp_path):
    index, client = open_index(tmp_path, url=elasticsearch_url, name=index_name), Elasticsearch(elasticsearch_url)
    client.index(index=index_name, id="theirs", document={"precious": True})
    with pytest.raises(SettingsError, match="not made by litwatch"):
        index.write([discarded(1, "Ours")])
    with pytest.raises(SettingsError, match="not made by litwatch"), index.rebuild():
        pass
    assert client.exists(index=index_name, id="theirs")


def test_the_beam_sink_writes_shards_and_passes_on_refusals(elasticsearch_url, index_name, tmp_path):
    import apache_beam as beam
    from apache_beam.runners.portability.fn_api_runner import FnApiRunner
    from apache_beam.testing.util import assert_that, equal_to

    from search.sink import WriteToElasticsearch

    def shard(*entries):
        return Shard("made up", [Job(entry.paper, document=entry.document) for entry in entries])

    connect = partial(open_index, tmp_path, url=elasticsearch_url, name=index_name)
    shards = [shard(analysed(1, "One"), discarded("", "No id")), shard(analysed(2, "Two")), shard(analysed(2, "Two"))]
    with beam.Pipeline(FnApiRunner()) as pipeline:
        written = pipeline | beam.Create(shards) | WriteToElasticsearch(connect)
        errors = written | beam.FlatMap(lambda shard: [(job.paper.id, "refused" in job.error) for job in shard.jobs])
        assert_that(errors, equal_to([("1", False), ("", True), ("2", False), ("2", False)]))
    assert connect().count() == 2
