"""All records here are made up."""

import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import httpx
import psutil

from monitor.demo import HERE
from tests.standin import Article

LITWATCH = [sys.executable, "-m", "monitor"]


def eventually(check):
    deadline = time.monotonic() + 120
    while time.monotonic() < deadline:
        with suppress(httpx.TransportError):
            if result := check():
                return result
        time.sleep(0.1)
    raise AssertionError("it never happened")


@contextmanager
def daemon(log_file):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    with log_file.open("w") as log, subprocess.Popen([*LITWATCH, "run", "--port", str(port)], stderr=log) as process:
        try:
            yield process, f"http://127.0.0.1:{port}"
        finally:
            process.kill()


def test_the_daemon_crawls_mails_serves_and_ends_cleanly(workspace, standin, tmp_path):
    standin.add(Article(pmid=1, title="Made-up florigen study", abstract="CONSTANS activates FT in Arabidopsis."))
    watch = "[watch.plants]\nquery = 'arabidopsis'\nnotify = ['curator@example.org']\n"
    workspace.settings_file.write_text(standin.settings_toml() + watch)
    with daemon(tmp_path / "log") as (process, url):
        listening = set()

        def mailed():
            with suppress(psutil.NoSuchProcess):
                family = [psutil.Process(process.pid), *psutil.Process(process.pid).children()]
                listening.update(c.laddr for p in family for c in p.net_connections() if c.status == "LISTEN")
            return list(workspace.mail_folder.glob("*.eml"))

        beside = subprocess.Popen([*LITWATCH, "update"])
        eventually(mailed)
        assert beside.wait() == 0
        assert len(mailed()) == 1
        assert [f"http://{host}:{port}" for host, port in listening] == [url]
        assert "florigen" in httpx.get(f"{url}/search?q=florigen").text
        second = subprocess.run([*LITWATCH, "run"], capture_output=True, text=True)
        assert "already running" in second.stderr

        process.send_signal(signal.SIGTERM)
        assert process.wait(30) == 0
    assert "Traceback" not in (tmp_path / "log").read_text()


def test_a_command_that_is_stopped_ends_plainly_and_loses_nothing(workspace, litwatch):
    with subprocess.Popen([*LITWATCH, "ingest", HERE / "papers.jsonl"], stderr=subprocess.PIPE, text=True) as process:
        eventually(lambda: len(workspace.ledger.to_analyse))
        process.send_signal(signal.SIGTERM)
        assert process.communicate()[1] == "Error: Stopped. Nothing is lost: run the command again to go on.\n"
    assert "Analysed 40," in litwatch("ingest", HERE / "papers.jsonl").stderr


def test_without_pubmed_it_says_so_and_keeps_serving(workspace, standin, tmp_path, monkeypatch):
    monkeypatch.setenv("NCBI_API_KEY", "made-up-key")
    standin.down = {"eutils"}
    workspace.settings_file.write_text(standin.settings_toml() + "[watch.plants]\nquery = 'arabidopsis'\n")
    with daemon(log := tmp_path / "log") as (_, url):
        eventually(lambda: "Trying again" in log.read_text())
        page = httpx.get(f"{url}/status")
    assert page.status_code == 200
    assert "PubMed" in log.read_text()
    assert "made-up-key" not in log.read_text() + page.text
