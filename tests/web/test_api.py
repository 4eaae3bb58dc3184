import json

from lxml import etree
from prometheus_client.parser import text_string_to_metric_families

from monitor.workspace import Workspace
from tests.standin import Article
from tests.web.desk import FACT_PAPER, finished

WATCH = "/api/watches/flowering"
ON_FLOWERING = {"id": "a", "title": "Made-up: the floral transition", "abstract": "Long days speed flowering."}
ON_ROOTS = {"id": "b", "text": "Made-up: root hairs and nitrate uptake under salt stress."}


def ids(response):
    return [hit["id"] for hit in response.json()["hits"]]


def test_search_by_words_pair_and_a_watchs_keywords(client):
    assert ids(client.get("/api/search", params={"q": "α-helices", "topic": "", "min_confidence": ""})) == ["906"]
    hits = client.get("/api/search", params={"a": "FLC", "b": "FT"}).json()["hits"]
    assert [hit["match"] for hit in hits] == ["stated", "stated", "doubted", "paper"]
    with_keywords = ids(client.get(f"{WATCH}/search", params={"limit": 100}))
    assert FACT_PAPER in with_keywords
    assert not {"200", "400", "907"} & {*with_keywords}


def test_annotate_takes_text_or_a_file(client):
    text = "In Arabidopsis, α-tubulin is stable. The FLC protein represses the expression of the FT gene."
    [document] = client.post("/api/annotate", json={"papers": [{"text": text}]}).json()
    named = {entity["id"]: document["text"][entity["start"] : entity["end"]] for entity in document["entities"]}
    assert {"FLC", "FT"} in [{named[one["head"]], named[one["tail"]]} for one in document["relations"]]
    upload = {"file": ("one.jsonl", json.dumps({"id": "1", "text": text}))}
    assert finished(client, client.post("/api/annotate/file", files=upload))["result"] == [document]


def test_classify_takes_text_or_a_file_and_stores_nothing(client, desk):
    held = desk.ledger.papers.counts()
    flowering, roots = client.post(f"{WATCH}/classify", json={"papers": [ON_FLOWERING, ON_ROOTS]}).json()
    assert flowering["probability"] > roots["probability"]
    assert (set(flowering["keywords"]), roots["keywords"]) == ({"flowering", "floral transition"}, [])
    upload = {"file": ("two.jsonl", f"{json.dumps(ON_FLOWERING)}\n{json.dumps(ON_ROOTS)}")}
    assert finished(client, client.post(f"{WATCH}/classify/file", files=upload))["result"] == [flowering, roots]
    assert desk.ledger.papers.counts() == held


def test_a_failed_job_names_the_cause_and_the_users_own_file(client, desk):
    job = finished(client, client.post(f"{WATCH}/labels", files={"files": ("../past.xml", b"<PubmedArticleSet><Pub")}))
    assert job["state"] == "failed"
    assert "past.xml" in job["error"]
    assert str(desk.home) not in job["error"]
    assert not list(desk.scratch_folder.glob("*"))


def test_a_backlog_is_fetched_even_if_no_model_can_be_trained(client, standin):
    standin.add(Article(55, "Made-up: roots"))
    client.post("/api/watches", json={"name": "roots", "settings": {"query": "roots"}})
    job = finished(client, client.post("/api/watches/roots/crawl", json={"days": 7, "train": True}))
    assert job["result"]["training"][0].startswith("No model was trained.")
    assert [line["id"] for line in client.get("/api/watches/roots/queue").json()["papers"]] == ["55"]


def test_the_picture_says_when_it_reads_only_the_newest_papers_and_the_export_has_all(client, monkeypatch):
    assert "Only the newest" not in client.get("/network").text
    whole = client.get("/api/network/sif").text
    monkeypatch.setattr("monitor.web.routes.networks.PAPERS_DRAWN", 2)
    page = client.get("/network").text
    assert "Only the newest 2 papers" in page and "FLC represses FT" not in page
    assert client.get("/api/network/sif").text == whole and "FLC" in whole


def test_errors_are_json_and_name_the_cause(client):
    for method, path, body, status, cause in (
        ("GET", "/api/watches/flowerin/queue", None, 404, "The watches are: flowering"),
        ("GET", "/api/search?topic=flowers", None, 422, "There is no topic 'flowers'"),
        ("GET", "/api/search?watch=roots", None, 404, "No watch named 'roots'"),
        ("GET", "/api/search?since=soon", None, 422, "is not a date"),
        ("GET", "/api/search?relation=binding", None, 422, "choose from connectivity"),
        ("GET", "/api/search?qq=FT", None, 422, "qq"),
        ("GET", "/api/export/docx", None, 422, "choose from csv"),
        ("GET", "/api/papers/12", None, 404, "No paper '12'"),
        ("GET", "/api/nothing", None, 404, "nothing at this address"),
        ("GET", f"{WATCH}/train", None, 405, "Not Allowed"),
        ("POST", f"{WATCH}/decisions", {"paper": "901", "label": "good"}, 422, "'relevant'"),
        ("POST", f"{WATCH}/rollback", None, 404, "no earlier model version"),
        ("POST", f"{WATCH}/undo", {}, 404, "nothing to undo"),
        ("POST", "/api/watches", {"name": "flowering"}, 422, "already a watch"),
        ("POST", "/api/watches", {"name": "a/b"}, 422, "without slashes"),
        ("PATCH", WATCH, {"keyword": ["x"]}, 422, "Did you mean `keywords`"),
        ("PATCH", WATCH, {"notify": ["nobody"]}, 422, "mail address"),
        ("PATCH", WATCH, {"cited_by": ["cited.txt"]}, 422, "only be set in litwatch.toml"),
        ("POST", "/api/struck", {"fact": "regulation|a|>|b", "paper": "901"}, 404, "does not hold"),
        ("POST", "/api/annotate", {"papers": [{"id": "1"}]}, 422, "needs either `text`"),
        ("POST", "/api/pubmed/count", {"query": "(FT"}, 422, "bracket"),
        ("POST", "/api/pubmed/count", {"query": "FT\x06"}, 422, "control character"),
    ):
        response = client.request(method, path, json=body)
        assert (response.status_code, cause in response.json().get("error", "")) == (status, True), (
            path,
            response.text,
        )


def test_a_watch_is_edited_in_place_and_removing_it_keeps_its_decisions(client, desk):
    changed = client.patch(WATCH, json={"min_organism_share": 0.2, "keywords": None}).json()
    assert (changed["query"], changed["keywords"], changed["min_organism_share"]) == ("made-up", [], 0.2)
    assert client.delete(WATCH).status_code == 200
    assert desk.settings.watches == {}
    client.post("/api/watches", json={"name": "flowering"})
    assert len(client.get(f"{WATCH}/decisions").json()) == 16


def test_undo_takes_back_only_the_named_papers_change(client):
    for paper in ("901", "902"):
        client.post(f"{WATCH}/decisions", json={"paper": paper, "label": "relevant", "tags": [" a  b", "a b", ""]})
    assert client.post(f"{WATCH}/undo", json={"paper": "901"}).json()["paper"]["decision"] is None
    assert [line["id"] for line in client.get(f"{WATCH}/decisions", params={"tag": "a b"}).json()] == ["902"]
    assert "901" in [line["id"] for line in client.get(f"{WATCH}/queue").json()["papers"]]


def test_the_desk_works_while_a_crawl_holds_the_writer_lock(client, desk):
    [fact] = [link["fact"] for link in client.get("/api/pair?a=FLC&b=FT").json() if link["fact"]["sign"] == "-"]
    key = f"regulation|{fact['head']}|>-|{fact['tail']}"
    with Workspace.open(desk.home).writing():
        assert client.post(f"{WATCH}/decisions", json={"paper": "906", "label": "relevant"}).json()["changed"]
        striking = client.post("/api/struck", json={"fact": key})
        assert {one["paper"] for one in client.get("/api/struck").json()} == {"901", "902", "903"}
        assert client.post("/api/blocked", json={"name": "Soil"}).status_code == 202
        assert client.delete("/api/blocked", params={"name": "soil"}).status_code == 202
        for page in ("/", "/watches/flowering/review", "/search?q=FT", "/status", "/network"):
            assert client.get(page).status_code == 200
        assert client.get(f"/api/jobs/{striking.json()['id']}").json()["finished_at"] is None
    finished(client, striking)
    assert "-" not in [link["fact"]["sign"] for link in client.get("/api/pair?a=FLC&b=FT").json()]
    finished(client, client.delete("/api/struck", params={"fact": key, "paper": "902"}))
    assert [link["papers"] for link in client.get("/api/pair?a=FLC&b=FT").json() if link["fact"] == fact] == [1]


def test_alerts_feeds_and_a_recipients_own_page(client):
    reference = {"reference": ("known.tsv", "source\ttarget\nFLC\tFT\n")}
    form = {"name": "New regulators", "kind": "facts", "recipients": "ada@example.org, ben@example.org"}
    alert = client.post("/api/alerts?relation=regulation", data=form, files=reference).json()
    assert (alert["reference"], alert["query"]["relation"]) == ("known.tsv", "regulation")
    assert FACT_PAPER in [item["paper"]["id"] for item in client.get("/api/alerts/1/hits").json()]
    for feed in ("/feeds/alert/1.atom", "/feeds/watch/flowering.atom"):
        assert "Made-up: flowering in winter" in etree.fromstring(client.get(feed).content).itertext()

    def recipient(address):
        return next(one for one in client.get("/api/recipients").json() if one["address"] == address)

    curator, ada = (f"/unsubscribe/{recipient(f'{name}@example.org')['token']}" for name in ("curator", "ada"))
    assert client.post(f"{curator}/choices", data={"frequency": "weekly", "alert": [1]}).status_code == 303
    chosen = recipient("curator@example.org")
    assert (chosen["frequency"], chosen["watches"], chosen["alerts"]) == (
        "weekly",
        {"flowering": False},
        {"1": "FT news"},
    )
    assert client.post(ada, data={"List-Unsubscribe": "One-Click"}).status_code == 200
    assert client.get("/api/alerts").json()[1]["recipients"] == ["ben@example.org"]


def test_health_and_metrics_tell_a_failed_crawl_from_a_quiet_day(client):
    def sample(name):
        families = text_string_to_metric_families(client.get("/metrics").text)
        return next(sample.value for family in families for sample in family.samples if sample.name == name)

    assert client.get("/healthz").json()["status"] == "ok"
    assert client.head("/healthz").status_code == 200
    assert (sample("litwatch_watch_crawl_ok"), sample("litwatch_indexed_papers")) == (1, 31)
    client.patch(WATCH, json={"query": "(unbalanced"})
    finished(client, client.post("/api/crawl"))
    assert client.get("/healthz").json() == {"status": "degraded", "index": True, "crawl": False, "mail": True}
    assert sample("litwatch_watch_crawl_ok") == 0
    assert "has failed since" in client.get("/status").text


def test_a_mistake_in_the_settings_is_shown_until_it_is_mended(client, desk):
    good = desk.settings_file.read_text()
    desk.settings_file.write_text(good + "keyword = 1")
    assert "Did you mean" in client.get("/").text
    assert client.get("/healthz").status_code == 409
    desk.settings_file.write_text(good)
    assert client.get("/").status_code == 200
