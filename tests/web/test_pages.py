"""What the browser makes of odd text, a small screen and a server that has gone."""

from email import message_from_bytes, policy
from urllib.parse import quote, urlencode

import pytest
from lxml import etree
from playwright.sync_api import expect

from monitor.indexing import reindex
from tests.standin import Article
from tests.web.desk import finished, pages, served
from tests.web.facts import fix_facts

MARKUP = """<img src=x onerror=alert(1)> "double" 'single' & {{7*7}} %s ?#`"""
TITLE = f"Made-up </title></script>{MARKUP}\r\nBcc: spy@example.org"
QUERY = f"{MARKUP}\n*:* \\ ~2 ^3 [a TO b] /x/"


def addresses(client, watch, paper, alert, **parameters):
    token = client.get("/api/recipients").json()[0]["token"]
    values = {"name": quote(watch, safe=""), "paper": paper, "alert": alert, "token": token}
    for path in pages():
        if not path.endswith((".atom", "/card", "/healthz", "/metrics")):
            given = urlencode(parameters.get(path.strip("/"), {}))
            yield f"{client.base_url}{path.replace(':path', '').format(**values)}?{given}"


@pytest.mark.parametrize("store", ["embedded", "elasticsearch"])
def test_markup_quotes_and_line_breaks_stay_text(store, request, desk, client, standin, page):
    if store == "elasticsearch":
        url, name = request.getfixturevalue("elasticsearch_url"), request.getfixturevalue("index_name")
        desk.settings_file.write_text(f'{desk.settings_file.read_text()}[index]\nurl = "{url}"\nname = "{name}"\n')
        reindex(desk)
    watch = f"/api/watches/{quote(MARKUP, safe='')}"
    standin.add(Article(77, TITLE, f"In Arabidopsis, FLC represses FT {MARKUP}.", journal=MARKUP))
    settings = {"query": "onerror", "keywords": [MARKUP], "notify": ["odd@example.org"]}
    client.delete("/api/watches/flowering")
    assert client.post("/api/watches", json={"name": MARKUP, "settings": settings}).status_code == 201
    alert = client.post("/api/alerts", params={"q": MARKUP}, data={"name": MARKUP}).json()["id"]
    assert finished(client, client.post("/api/crawl"))["state"] == "done"
    fix_facts(desk, [77])
    client.post(f"{watch}/decisions", json={"paper": "77", "label": None, "tags": [MARKUP], "note": TITLE})

    found = {words: client.get("/api/search", params={"q": words}).json() for words in (MARKUP, QUERY, "*:*")}
    assert [[hit["id"] for hit in results["hits"]] for results in found.values()] == [["77"], [], []]
    for field in ("entity", "a", "journal"):
        assert client.get("/api/search", params={field: QUERY}).json()["total"] == 0
    assert client.get("/api/search", params={"watch": MARKUP, "journal": MARKUP}).json()["total"] == 1

    given = {"search": {"q": MARKUP}, "pair": {"a": "FLC", "b": "FT"}, "entity": {"name": QUERY}, "why": {"id": "77"}}
    showing = 0
    for address in addresses(client, MARKUP, "77", alert, **given):
        assert page.goto(address).status == (404 if "/entity" in address else 200), address
        assert page.locator("img[onerror]").count() == 0, address
        showing += MARKUP in page.locator("main").text_content()
    assert showing >= 12
    page.goto(f"{client.base_url}{watch.removeprefix('/api')}/review")
    expect(page.locator("#tags [aria-pressed=true]")).to_contain_text(MARKUP)
    page.keyboard.press("r")
    expect(page.get_by_text("Nothing left to review")).to_be_visible()

    for feed in (f"/feeds/watch/{quote(MARKUP, safe='')}.atom", f"/feeds/alert/{alert}.atom"):
        titles = etree.fromstring(client.get(feed).content).findall(".//{*}title")
        assert [MARKUP in title.text for title in titles] == [True, True]
    assert "\n" not in client.get(f"{watch}/export/ris").headers["Content-Disposition"]
    mails = [message_from_bytes(path.read_bytes(), policy=policy.default) for path in desk.mail_folder.glob("*.eml")]
    [mail] = [mail for mail in mails if mail["To"] == "odd@example.org"]
    assert (mail["Bcc"], MARKUP in mail["Subject"]) == (None, True)
    assert "<img" not in mail.get_body(["html"]).get_content()


def test_every_page_fits_a_phone_and_names_its_controls(client, page):
    page.set_viewport_size({"width": 360, "height": 640})
    given = {"search": {"q": "FT"}, "pair": {"a": "FLC", "b": "FT"}, "entity": {"name": "FT"}, "why": {"id": "901"}}
    unnamed = """[...document.querySelectorAll("input:not([type=hidden]), select, textarea, button")]
                 .filter((one) => !one.labels.length && !one.ariaLabel && !one.matches("button:not(:empty)"))"""
    for address in addresses(client, "flowering", "905", 1, **given):
        assert page.goto(address).ok
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, address
        assert page.evaluate(f"{unnamed}.map((one) => one.outerHTML)") == [], address
    page.goto(f"{client.base_url}/watches/flowering/review?paper=905")
    for name in ("Relevant", "Irrelevant", "Unsure", "Undo"):
        expect(page.get_by_role("button", name=name, exact=True)).to_be_in_viewport(ratio=1)


def test_a_decision_that_was_not_saved_says_so_and_the_paper_stays(desk, page):
    with served(desk) as client:
        page.goto(f"{client.base_url}/watches/flowering/review?paper=901", wait_until="networkidle")
    page.keyboard.press("r")
    expect(page.locator("#toast")).to_contain_text("nothing was saved")
    expect(page.locator("#reading article")).to_have_attribute("data-paper", "901")


def test_undo_outlasts_a_reload_and_a_note_is_kept_when_the_page_is_left(client, desk, page):
    page.goto(f"{client.base_url}/watches/flowering/review?paper=901")
    page.keyboard.press("r")
    expect(page.locator("#reading article")).not_to_have_attribute("data-paper", "901")
    page.goto(f"{client.base_url}/watches/flowering/review")
    page.keyboard.press("z")
    page.wait_for_url("**/review?paper=901")
    assert desk.ledger.decisions.of(["901"]) == {}

    page.keyboard.press("n")
    page.keyboard.type("half a thou")
    page.get_by_role("link", name="Status").click()
    page.goto(f"{client.base_url}/watches/flowering/review?paper=901")
    expect(page.get_by_label("Note")).to_have_value("half a thou")


def test_a_match_in_a_title_is_marked_there_and_not_repeated(client, page):
    page.goto(f"{client.base_url}/search?q=winter+leaves")
    expect(page.locator(".hit h3 mark")).to_have_text(["winter"])
    expect(page.locator(".evidence mark")).to_have_text(["leaves"])


def test_a_search_is_saved_as_an_alert(client, page):
    page.goto(f"{client.base_url}/search?q=winter&a=FLC&b=FT&min_confidence=0.5")
    page.get_by_role("button", name="Save as alert").click()
    page.get_by_label("Name", exact=True).fill("FT news")
    page.get_by_label("Mail to").fill("ada@example.org")
    page.get_by_role("button", name="Save alert").click()
    expect(page.get_by_role("alert")).to_contain_text("already an alert named")
    page.get_by_label("Name", exact=True).fill("Winter")
    page.get_by_role("button", name="Save alert").click()
    page.get_by_label("How often ada@example.org").select_option("weekly")
    expect(page.locator("#toast")).to_have_text("Saved")
    assert client.get("/api/alerts").json()[1]["query"] == {
        "words": "winter",
        "pair": ["FLC", "FT"],
        "min_confidence": 0.5,
    }
    assert client.get("/api/recipients").json()[0]["frequency"] == "weekly"


def test_an_impatient_second_press_or_click_decides_no_unseen_paper(client, desk, page):
    page.goto(f"{client.base_url}/watches/flowering/review?paper=901")
    with desk.ledger.db.transaction():  # saving has to wait for this
        page.keyboard.press("i")
        page.keyboard.press("i")
    expect(page.locator("#toast")).to_contain_text("was not applied")
    second = page.locator("#reading article").get_attribute("data-paper")
    page.get_by_role("button", name="Irrelevant").dblclick(delay=150)
    expect(page.locator("#reading article")).not_to_have_attribute("data-paper", second)
    assert [one.paper for one in desk.ledger.decisions.latest("flowering") if one.source == "review"] == [second, "901"]
