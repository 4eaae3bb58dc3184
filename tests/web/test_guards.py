"""Safe by default: the address, the Host, other sites, the login and the limits."""

import pytest
from fastapi.testclient import TestClient

from monitor.jobs import Jobs
from monitor.web import guards
from monitor.web.app import create_app
from pipelines.errors import SettingsError
from tests.web.desk import pages

PASSWORD = "made-up pässword"
NEW_WATCH = {"name": "roots"}


@pytest.fixture
def visit(workspace, monkeypatch):
    """Makes a client of an app that believes it is served on `host`. No socket is opened."""
    jobs = Jobs()
    monkeypatch.delenv("LITWATCH_WEB_PASSWORD", raising=False)

    def client(host="127.0.0.1", password=None):
        if password:
            monkeypatch.setenv("LITWATCH_WEB_PASSWORD", password)
        return TestClient(create_app(workspace, jobs, host=host), base_url="http://127.0.0.1:8420")

    yield client
    jobs.close()


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.7", "lab.example.org", "127.0.0.1.example.org"])
def test_refuses_to_start_off_loopback_without_a_login(visit, host):
    with pytest.raises(SettingsError, match="LITWATCH_WEB_PASSWORD"):
        visit(host)


def test_only_its_own_host_names_are_served(visit, workspace):
    workspace.settings_file.write_text('[web]\npublic_url = "https://papers.example.org"')
    client = visit()
    for host in ("localhost:8420", "127.0.0.1:9000", "[::1]:8420", "LOCALHOST", "papers.example.org"):
        assert client.get("/api/watches", headers={"Host": host}).status_code == 200, host
    for host in ("other.example", "localhost.other.example", "127.0.0.1.other.example", "192.0.2.7", "[", ""):
        for path in ("/", "/api/watches", "/healthz"):
            response = client.get(path, headers={"Host": host})
            assert (response.status_code, "web.public_url" in response.text) == (403, True), host


def test_another_sites_page_can_neither_change_nor_read(visit, workspace):
    client = visit()
    for headers in (
        {"Origin": "https://other.example"},
        {"Origin": "http://127.0.0.1:9000"},
        {"Origin": "null"},
        {"Referer": "https://other.example/page"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"},
        {"Sec-Fetch-Site": "same-site"},
    ):
        assert client.post("/api/watches", json=NEW_WATCH, headers=headers).status_code == 403, headers
    assert workspace.settings.watches == {}
    for destination in ("empty", "image", "script", "iframe"):
        headers = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": destination}
        assert client.get("/api/status", headers=headers).status_code == 403

    from_webmail = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document", "Referer": "https://mail.example/"}
    assert client.get("/", headers=from_webmail).status_code == 200
    own = {"Origin": "http://127.0.0.1:8420", "Sec-Fetch-Site": "same-origin"}
    assert client.post("/api/watches", json=NEW_WATCH, headers=own).status_code == 201


def test_a_password_guards_all_but_health_and_unsubscribing(visit):
    client = visit("0.0.0.0", PASSWORD)
    for path in ("/", "/search", "/api/status", "/api/openapi.json", "/metrics", "/feeds/watch/x.atom", "/healthz2"):
        response = client.get(path)
        assert (response.status_code, response.headers["WWW-Authenticate"][:5]) == (401, "Basic"), path
    assert client.get("/", auth=("litwatch", "wrong")).status_code == 401
    assert client.get("/", auth=("somebody", PASSWORD)).status_code == 401
    assert client.get("/healthz").status_code == 200
    assert client.get("/unsubscribe/unknown").status_code == 404

    client.auth = ("litwatch", PASSWORD)
    assert client.get("/", headers={"Host": "192.0.2.7:8420"}).status_code == 200
    assert client.get("/", headers={"Host": "other.example"}).status_code == 403
    assert not [path for path in ("/status", "/metrics", "/api/status") if PASSWORD in client.get(path).text]


def test_wrong_passwords_are_limited(visit):
    client = visit("0.0.0.0", PASSWORD)
    tries = range(guards.MAX_WRONG_PASSWORDS + 1)
    assert {client.get("/api/status", auth=("litwatch", "0")).status_code for _ in tries} == {401}
    answers = [client.get("/api/status", auth=("litwatch", str(number))) for number in tries]
    assert [answer.status_code for answer in answers] == [401] * guards.MAX_WRONG_PASSWORDS + [429]
    assert "10 wrong passwords a minute" in answers[-1].json()["error"]


def test_limits_name_themselves(client, desk, monkeypatch):
    monkeypatch.setattr(guards, "MAX_UPLOAD_MB", 2)
    monkeypatch.setattr(guards, "MAX_BODY_MB", 1)
    as_json = {"Content-Type": "application/json"}
    undeclared = (b" " * 100_000 for _ in range(11))
    for response, status, limit in (
        (client.post("/api/watches/flowering/labels", files={"files": b"1\n" * 1_000_001}), 413, "limit of 2 MB"),
        (client.post("/api/annotate", content=b" " * 1_000_001, headers=as_json), 413, "limit of 1 MB"),
        (client.post("/api/annotate", content=undeclared, headers=as_json), 413, "limit of 1 MB"),
        (client.post("/api/annotate", json={"papers": [{"text": "FT"}] * 101}), 422, "at most 100"),
        (client.get("/api/search", params={"q": "a" * 2001}), 422, "at most 2000"),
        (client.get("/api/search", params={"q": "(" * 30 + "a" + ")" * 30}), 422, "20"),
        (client.get("/api/search", params={"entity": ["a" * 2000] * 17}), 414, "32,000"),
        (client.get("/api/search", params={"offset": 9999}), 422, "10,000"),
    ):
        assert (response.status_code, limit in response.json()["error"]) == (status, True), response.text
    assert client.post("/api/annotate", content=b"[" * 100_000, headers=as_json).status_code in (400, 422)
    assert client.jobs.recent() == []


def test_a_get_changes_nothing(client, desk):
    def stored():
        return list(desk.ledger.db.connection.iterdump()), desk.settings_file.read_text(), desk.index.count()

    token = client.get("/api/recipients").json()[0]["token"]
    before = stored()
    values = {"name": "flowering", "paper": "901", "alert": 1, "token": token, "job_id": "0"}
    parameters = {"name": "FT", "text": "FT", "id": "901", "paper": "901", "a": "FLC", "b": "FT"}
    described = client.get("/api/openapi.json").json()["paths"]
    for path in [*pages(), *(path for path in described if "get" in described[path])]:
        address = path.replace(":path", "").format(**values, format="tsv" if "network" in path else "csv")
        required = [
            one["name"]
            for one in described.get(path, {}).get("get", {}).get("parameters", [])
            if one["required"] and one["in"] == "query"
        ]
        wanted = parameters.keys() & required if path in described else parameters
        response = client.get(address, params={name: parameters[name] for name in wanted})
        assert response.status_code == (404 if "job_id" in path else 200), (address, response.text)
        if "text/html" in response.headers["Content-Type"] and not path.endswith("/card"):
            assert "ncbi.nlm.nih.gov/About/disclaimer.html" in response.text
    assert stored() == before
    assert client.jobs.recent() == []
    assert not list(desk.scratch_folder.glob("*"))
