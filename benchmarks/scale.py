"""Grows a workspace to 600,000 renumbered papers, and prints what each step costs and what the daemon then holds.

python benchmarks/scale.py UPDATE_FILE.xml.gz
"""

import os
import socket
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

import httpx
import msgspec
import psutil
from commands import LITWATCH, timed, workspace

from pipelines.paper import Paper
from pipelines.readers import read_records

STEP, STEPS = 60_000, 10
SETTINGS = '[lexicons]\nfetch = false\n[watch.plants]\nkeywords = ["Arabidopsis", "flowering"]\n'  # nothing to crawl
PAGES = ("", "status", "search?q=cell&include_discarded=true", "search?q=flowering", "entity?name=FT", "network")


def write_step(papers: list[Paper], step: int, target: Path) -> None:
    with target.open("wb") as file:
        for pmid, paper in enumerate(islice(cycle(papers), STEP), step * STEP + 1):
            own = {"id": str(pmid), "pmid": str(pmid), "doi": f"10.5555/{pmid}", "pmcid": None, "same_as": []}
            file.write(msgspec.json.encode(msgspec.structs.replace(paper, **own)) + b"\n")


def idle_daemon_megabytes(home: Path) -> float:
    """With its children, after it has served some pages."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    environment = os.environ | {"LITWATCH_HOME": str(home)}
    with subprocess.Popen([LITWATCH, "run", "--port", str(port)], env=environment, stderr=subprocess.DEVNULL) as daemon:
        try:
            with httpx.Client(transport=httpx.HTTPTransport(retries=8), timeout=60, follow_redirects=True) as client:
                for page in PAGES:
                    client.get(f"http://127.0.0.1:{port}/{page}").raise_for_status()
            time.sleep(4)
            process = psutil.Process(daemon.pid)
            return sum(member.memory_info().rss for member in (process, *process.children(recursive=True))) / 2**20
        finally:
            daemon.terminate()


def main(file: Path, scratch: Path) -> None:
    papers = [record for record in read_records(file) if isinstance(record, Paper)]
    home = workspace(scratch / "home", SETTINGS)
    print(f"| papers | `ingest` of the last {STEP:,} | `status` | idle daemon | disk |\n" + "| --- " * 5 + "|")
    for step in range(STEPS):
        write_step(papers, step, scratch / "step.jsonl")
        ingest = timed([LITWATCH, "ingest", scratch / "step.jsonl"], cores=2, home=home)
        status = timed([LITWATCH, "status"], cores=2, home=home)
        daemon = f"{idle_daemon_megabytes(home):.0f} MB" if step in (0, STEPS - 1) else ""
        disk = sum(path.stat().st_size for path in home.rglob("*")) / 2**20
        print(f"| {(step + 1) * STEP:,} | {ingest} | {status} | {daemon} | {disk:,.0f} MB |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(sys.argv[1]), Path(folder))
