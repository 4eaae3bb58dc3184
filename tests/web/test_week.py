"""A curator's week, in a browser, from an empty workspace."""

import csv
import gzip
import json
import re
from datetime import date, timedelta

import pytest
from playwright.sync_api import expect

from monitor.processing import process
from tests.standin import Article
from tests.web.desk import CURATED, FACT_PAPER, FULL_TEXT_PAPER, QUIET, curated, made_up, served
from tests.web.facts import fix_facts

SLOW = 180_000  # milliseconds, for jobs on a busy machine
MISSED = Article(999, "Made-up: a late bloomer", "Thale cress mutants bloomed late.", created=date(2020, 1, 1))


@pytest.fixture
def stream(request):
    """Real Arabidopsis abstracts on flowering, and others with WhiteText's. Without the corpora, made-up ones."""
    try:
        data = request.getfixturevalue("data")
    except pytest.skip.Exception:
        return made_up(1000, 45, relevant=True), made_up(2000, 45, relevant=False)

    def records(name):
        with gzip.open(data / f"{name}.train.jsonl.gz") as file:
            return [json.loads(line) for line in file]

    plants = [(Article(int(one["pmid"]), "", one["abstract"]), one) for one in records("triage/arabidopsis_topics")]
    brains = [Article(int(one["pmid"]), *one["text"].split("\n", 1)) for one in records("neuro/whitetext_re")[:15]]
    relevant = [article for article, record in plants if "flowering" in record["labels"]]
    others = [article for article, record in plants if "flowering" not in record["labels"]]
    return relevant[:45], others[:30] + brains


def test_the_week(stream, workspace, standin, smtp, page, tmp_path):
    relevant, irrelevant = stream
    past = {"relevant": relevant[:12], "irrelevant": irrelevant[:12]}
    for article in [*past["relevant"], *past["irrelevant"]]:
        article.created = date.today() - timedelta(days=400)
    standin.add(*relevant, *irrelevant, *curated(), MISSED)
    decisions = tmp_path / "past.csv"
    decisions.write_text("PMID;Decision\n" + "".join(f"{one.pmid};{label}\n" for label in past for one in past[label]))

    with served(workspace) as client:
        site = str(client.base_url)
        settings = [standin.settings_toml(), smtp.settings_toml(), QUIET, f'[web]\npublic_url = "{site}"\n']
        workspace.settings_file.write_text("".join(settings))
        page.goto(site)
        day_one(page, decisions)
        monday(page, smtp, workspace)
        fix_facts(workspace, CURATED)
        tuesday(page)
        wednesday(page, client, workspace)
        thursday(page)
        friday(page, workspace)
        any_day(page, smtp)


def link(page, name):
    return page.get_by_role("link", name=name, exact=True).first


def button(page, name):
    return page.get_by_role("button", name=name, exact=True).first


def panel(page, heading):
    return page.locator("section", has=page.get_by_role("heading", level=2, name=heading))


def work_ends(page, jobs=1):
    expect(page.locator(".notice:is(.done, .failed)")).to_have_count(jobs, timeout=SLOW)
    assert page.locator(".notice.failed").all_inner_texts() == []


def start_work(page, control):
    with page.expect_navigation():
        control.click()
    work_ends(page)


def choose(page, label, typed, *, option):
    page.get_by_role("combobox", name=label, exact=True).fill(typed)
    page.get_by_role("option").filter(has_text=option).first.click()


def day_one(page, decisions):
    link(page, "New watch").click()
    page.get_by_label("Name", exact=True).fill("flowering")
    page.get_by_label("PubMed query").fill("arabidopsis OR neurons OR rat OR the OR in")
    page.get_by_label("Keywords").fill("flowering\nfloral transition")
    page.get_by_label("Organisms").fill("Arabidopsis thalyana")
    page.get_by_label("Mail the digest to").fill("curator@example.org")
    page.get_by_label("Files of past decisions").set_input_files(decisions)
    button(page, "Count papers").click()
    expect(page.locator("#counted")).to_have_text("PubMed finds 97 in all, and 73 in the last 30 days.")

    button(page, "Create watch").click()
    expect(page.get_by_role("alert")).to_contain_text("'Arabidopsis thalyana' is not a known organism")
    page.get_by_label("Organisms").fill("Arabidopsis thaliana")
    button(page, "Create watch").click()
    work_ends(page, jobs=2)

    shown = page.locator("td .badge").all_inner_texts()
    probabilities = [float(re.search(r"[\d.]+", text)[0]) for text in shown]
    assert len(probabilities) == 50
    assert probabilities == sorted(probabilities, reverse=True)
    assert probabilities[0] > probabilities[-1]
    costs = panel(page, "What each threshold costs")
    expect(costs).to_contain_text("Relevant missed")
    assert costs.get_by_role("button", name="Use").count() >= 1


def monday(page, smtp, workspace):
    [digest] = smtp.texts("curator@example.org")
    assert "probability 0." in digest and "no model yet" not in digest
    page.goto(re.search(r"http://\S+/review(?=\s)", digest)[0])
    decided = lambda: {one.paper: one for one in workspace.ledger.decisions.latest("flowering")}  # noqa: E731
    paper = page.locator("#reading article")
    expect(paper.locator(".reason")).to_contain_text("Weighed most")
    expect(paper.locator(".prose mark").first).to_have_text(re.compile("flor|flower", re.IGNORECASE))
    expect(paper.locator(".prose .entity").first).to_be_visible()
    place = button(page, "Relevant").bounding_box()

    first = paper.get_attribute("data-paper")
    for key, text in (("t", "reuses earlier data"), ("n", "ask Ruth; figure 2 is unclear")):
        page.keyboard.press(key)
        page.keyboard.type(text)
        page.keyboard.press("Enter")
    page.keyboard.press("i")
    expect(paper).not_to_have_attribute("data-paper", first)
    page.keyboard.press("z")
    expect(paper).to_have_attribute("data-paper", first)
    assert decided()[first].label is None

    wanted = {}
    for number in range(60):
        current = paper.get_attribute("data-paper")
        text = paper.inner_text().lower()
        wanted[current] = "unsure" if number == 7 else "relevant" if number < 25 or "flower" in text else "irrelevant"
        if number == 1:
            page.keyboard.press("1")
        page.keyboard.press(wanted[current][0])
        page.wait_for_selector(f'#reading article:not([data-paper="{current}"])')
    assert button(page, "Relevant").bounding_box() == place
    assert len(wanted) == 60
    assert {key: one.label for key, one in decided().items() if one.source == "review"} == wanted
    assert decided()[first].note == "ask Ruth; figure 2 is unclear"

    link(page, "Decisions").click()
    link(page, "reuses earlier data").click()
    expect(page.get_by_role("combobox")).to_have_count(2)
    page.get_by_label(f"Decision on {first} ").select_option("unsure")
    expect(page.locator("#toast")).to_have_text("Saved")
    assert (decided()[first].label, decided()[first].tags) == ("unsure", ["reuses earlier data"])


def tuesday(page):
    link(page, "Entities").click()
    field = page.get_by_role("combobox").first
    field.fill("p53")
    for species in ("Homo sapiens", "Mus musculus"):
        expect(page.get_by_role("option").filter(has_text=species).first).to_be_visible()
    field.fill("FT")
    expect(page.get_by_role("option").first).to_contain_text("Arabidopsis thaliana")
    field.press("ArrowDown")
    field.press("Enter")

    expect(page.get_by_role("heading", level=1)).to_have_text("FT")
    identifier = page.locator("main code").first.inner_text()
    expect(panel(page, "Partners")).to_contain_text("FLC represses FT")
    expect(panel(page, "Locations")).to_contain_text("FT localises to cytoplasm")
    expect(page.locator(".years a").last).to_have_attribute("title", re.compile(rf"{date.today().year}: \d+ papers"))
    expect(page.get_by_role("heading", name="Subcellular location")).to_be_visible()

    link(page, "Sentences in Results and legends").click()
    sentence = page.locator(".evidence > p")
    expect(sentence).to_have_text(["The FT protein is localized to the cytoplasm."], use_inner_text=True)
    button(page, "Paragraph").click()
    expect(sentence).to_have_text(curated()[4].body, use_inner_text=True)
    button(page, "Copy").click()
    expect(page.locator("#toast")).to_contain_text("Copied")
    paper, identifiers, quoted = page.evaluate("navigator.clipboard.readText()").split("\t")
    assert (paper, quoted) == (f"PMID:{FULL_TEXT_PAPER}", "“The FT protein is localized to the cytoplasm.”")
    assert f"{identifier} (FT)" in identifiers


def wednesday(page, client, workspace):
    link(page, "Entities").click()
    choose(page, "A", "FLC", option="Arabidopsis")
    choose(page, "B", "FT", option="Arabidopsis")
    button(page, "Show relations").click()
    stated = page.get_by_role("row").filter(has_text="FLC represses FT")
    expect(stated).to_contain_text("A. thaliana")
    expect(stated).to_contain_text(re.compile(r"\d denied"))
    papers = int(stated.get_by_role("cell").nth(2).inner_text())
    assert papers >= 2
    expect(page.locator(".group").first).to_have_text("A relation is stated")
    expect(page.locator(".group").last).to_contain_text("Named in the same")
    pair = page.url

    page.locator("main").get_by_role("link", name="Network").click()
    page.locator(".edge", has_text="FLC represses FT").focus()
    page.keyboard.press("Enter")
    expect(page.locator("#sentences section:visible h2")).to_have_text("FLC represses FT")
    expect(page.locator("#sentences section:visible")).to_contain_text("The FLC protein did not repress")
    page.goto(f"{client.base_url}/network?entity=amygdala&relation=connectivity&q=made-up")
    expect(page.locator("#sentences")).to_contain_text("The amygdala projects to the prefrontal cortex in the rat.")

    page.goto(pair)
    start_work(page, page.locator(".hit", has_text=f"PMID {FACT_PAPER}").get_by_role("button", name="Strike").first)
    expect(stated.get_by_role("cell").nth(2)).to_have_text(str(papers - 1))

    page.goto(f"{client.base_url}/entity?name=TFL1")
    link(page, "Block name").click()
    before = client.get(f"/api/papers/{FACT_PAPER}").json()["document"]["model"]
    start_work(page, button(page, "Block"))
    page.goto(f"{client.base_url}/papers/906")
    expect(page.locator(".prose .entity", has_text="FT")).to_be_visible()
    expect(page.locator(".prose .entity", has_text="TFL1")).to_have_count(0)

    process(workspace)
    assert client.get("/api/search?entity=TFL1").json()["total"] == 0
    fix_facts(workspace, CURATED)
    struck, kept = (client.get(f"/api/papers/{pmid}").json()["document"] for pmid in (FACT_PAPER, 902))
    assert struck["model"] != before, "the paper was not read again"
    assert (len(struck["relations"]), len(kept["relations"])) == (0, 1)


def thursday(page):
    link(page, "Missed?").click()
    page.get_by_label("PMID, PMCID or DOI").fill(str(MISSED.pmid))
    button(page, "Trace").click()
    expect(page.locator(".dropped").last).to_contain_text("flowering: The query does not match it.")
    start_work(page, button(page, "Add to flowering"))
    expect(page.locator(".steps")).to_contain_text("Marked relevant")
    page.get_by_label("Search papers").fill("bloomer")
    page.keyboard.press("Enter")
    expect(page.locator(".hit .title")).to_have_text([MISSED.title])


def downloaded(page, menu, choice):
    page.locator("summary", has_text=menu).click()
    with page.expect_download() as download:
        page.locator(".menu[open]").get_by_role("link", name=choice).click()
    return download.value.path().read_text("utf-8-sig")


def friday(page, workspace):
    link(page, "Watches").click()
    link(page, "flowering").click()
    link(page, "Model").click()
    start_work(page, button(page, "Retrain"))
    expect(page.locator(".figures")).to_contain_text("Version 2")
    expect(page.locator(".plot")).to_have_text([re.compile("version 2.*version 1")] * 3)
    start_work(page, button(page, "Roll back to version 1"))
    expect(page.locator(".figures")).to_contain_text("Version 1")

    link(page, "Backlog").click()
    rows = list(csv.DictReader(downloaded(page, "Export accepted", "CSV").splitlines(keepends=True)))
    exported = {value for row in rows for name, value in row.items() if name.lower() == "pmid"}
    decisions = workspace.ledger.decisions.latest("flowering")
    assert {one.paper for one in decisions if one.paper in exported} == {
        one.paper for one in decisions if one.label == "relevant"
    }
    page.locator("main").get_by_role("link", name="Network").click()
    assert re.search(r"^FLC\t\S+\tFT$", downloaded(page, "Export", "SIF"), re.MULTILINE)


def any_day(page, smtp):
    link(page, "Status").click()
    start_work(page, button(page, "Crawl now"))
    expect(page.locator("section", has_text="Next").first).to_contain_text(re.compile(r"Last\s*today"))
    expect(page.get_by_role("row").filter(has_text="Complete")).to_contain_text("flowering")
    expect(page.locator("section", has_text="Sent").first).to_contain_text(re.compile(rf"Sent\s*{len(smtp.messages)}"))
