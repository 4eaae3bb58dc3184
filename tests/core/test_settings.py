from datetime import UTC, datetime, timedelta
from itertools import pairwise

import pytest

from monitor.runs import Run, WatchRun, next_run
from monitor.settings.file import edit_watch, parse_settings
from pipelines.errors import SettingsError


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[watch.a]\nkeyword = ['x']", "watch.a.keyword is not a setting. Did you mean `keywords`?"),
        ("[watch.a]\nnotify = 'me@example.org'", 'watch.a.notify must be a list in square brackets, as in ["me@'),
        ("[watch.a]\nnotify = ['me']", "each item one mail address"),
        ("[watch.a]\nfull_text = 'yes'", "watch.a.full_text must be true or false"),
        ("[watch.a]\nmax_missed = 5", "watch.a.max_missed must be a number from 0 to 1"),
        ("[watch]\nquery = 'x'", "Start it with a line [watch.NAME]"),
        ("[watches.a]", "Did you mean `watch`?"),
        ("[watch.'a/b']", "cannot name a watch"),
        ("[mail]\nport = 'smtp'", "mail.port must be a number from 1 to 65535"),
        ("[mail]\npassword = 'hunter2'", "set LITWATCH_MAIL_PASSWORD"),
        ("[pubmed]\napi_key = 'hunter2'", "set NCBI_API_KEY"),
        ("[index]\nurl = 'http://me:hunter2@127.0.0.1:9200'", "index.url must be an address"),
        ("[watch.a]\ncited_by = ['https://me:hunter2@127.0.0.1/loci']", "holds no password or key"),
        ("[schedule]\nevery = '5m'", '`every` must be at least "15m"'),
        ("[watch.a]\nquery = “x”", "line 2"),
    ],
)
def test_a_mistake_names_the_key_and_the_fix_but_no_secret(text, message):
    with pytest.raises(SettingsError) as raised:
        parse_settings(text)
    assert message in str(raised.value)
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize("organism", ["Arabidopsis thalina", "999999999"])
def test_a_mistyped_organism_is_named(workspace, organism):
    workspace.settings_file.write_text(f"[watch.a]\norganisms = ['{organism}']")
    with pytest.raises(SettingsError, match=f"{organism}' is not a known organism"):
        workspace.taxa("a")


def test_init_writes_four_watches_once(workspace, litwatch):
    litwatch("init")
    assert len(workspace.settings.watches) == 4
    assert workspace.taxa("ecoli-metabolism") == ["562"]
    workspace.settings_file.write_bytes("\ufeff[watch.mine]\r\n".encode())
    litwatch("init")
    assert list(workspace.settings.watches) == ["mine"]


def test_editing_a_watch_keeps_comments_and_refuses_mistakes(workspace):
    workspace.settings_file.write_text("# mine\n[watch.a]\nquery = 'x'  # why\n")
    edit_watch(workspace.settings_file, 'b "c"', {"query": 'say "hi"\n[index]'})
    with pytest.raises(SettingsError):
        edit_watch(workspace.settings_file, "a", {"notify": ["nobody"]})
    assert "# why" in workspace.settings_file.read_text()
    assert workspace.watch('b "c"').query == 'say "hi"\n[index]'
    assert workspace.watch("a").notify == []


def test_editing_a_watch_follows_a_link_to_the_settings(workspace, tmp_path):
    (kept := tmp_path / "kept.toml").write_text("")
    workspace.settings_file.symlink_to(kept)
    edit_watch(workspace.settings_file, "a", {"query": "x"})
    assert "[watch.a]" in kept.read_text()


@pytest.mark.parametrize(
    ("host", "site"), [("0.0.0.0", "127.0.0.1"), ("::", "[::1]"), ("::1", "[::1]"), ("lab.example", "lab.example")]
)
def test_links_lead_to_where_the_pages_are_served(host, site):
    assert parse_settings(f"[web]\nhost = '{host}'").web.url == f"http://{site}:8420"


def test_a_daily_crawl_runs_once_a_day_through_both_clock_changes(berlin):
    settings, moment, days = parse_settings("[schedule]\nat = '02:30'"), datetime(2026, 1, 1, 12, tzinfo=UTC), []
    for _ in range(365):
        moment = next_run(settings, Run(moment, {}, {}), moment)
        days.append(moment.astimezone().date())
    assert {later - earlier for earlier, later in pairwise(days)} == {timedelta(days=1)}


def test_a_crawl_is_due_at_once_after_downtime_or_a_new_query_and_soon_after_a_failure():
    settings, start = parse_settings("[schedule]\nevery = '6h'\n[watch.a]\nquery = 'x'"), datetime.now(UTC)
    fine, late = Run(start, {}, {"a": "x"}), start + timedelta(days=3)
    assert next_run(settings, fine, start) == start + timedelta(hours=6)
    assert next_run(settings, fine, late) == late
    assert next_run(settings, Run(start, {}, {"a": "older"}), start) == start
    failed = Run(start, {"a": WatchRun(0, 0, "down")}, {"a": "x"}, failures_in_a_row=1)
    assert next_run(settings, failed, start) == start + timedelta(minutes=2)
