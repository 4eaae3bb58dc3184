"""The whole product on forty made-up papers, without a network."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from platformdirs import user_cache_path

from monitor import clock
from monitor.intake import chooser
from monitor.learning.training import train_watch
from monitor.processing import process
from monitor.update import send_mail
from monitor.workspace import Workspace
from pipelines.errors import InputError
from pipelines.paper import Paper
from pipelines.readers import read_records

HERE = Path(__file__).parent
MARKER = "this-is-the-demo"
TAUGHT_WATCH = "flowering"
QUESTIONS = (
    ("Does CONSTANS regulate FT? Stated relations come first.", "search --pair CO FT --limit 2"),
    ("Where does the basolateral amygdala project?", "search amygdala --relation connectivity --limit 2"),
    ("Which sentences are most about localisation?", "search --topic subcellular_location --limit 2"),
    ("What became of one paper?", "why made-up-17"),
    ("And all in all:", "status"),
)


def fresh_workspace(folder: Path | None) -> Workspace:
    """Never the user's own: only an earlier demo is ever replaced."""
    home = (folder or user_cache_path("litwatch", appauthor=False) / "demo").absolute()
    if (home / MARKER).exists():
        with Workspace(home).without_other_daemon():
            pass
        shutil.rmtree(home)
    elif home.exists() and any(home.iterdir()):
        raise InputError(f"{home} is not empty. Give the demo a new folder.")
    home.mkdir(parents=True, exist_ok=True)
    (home / MARKER).touch()
    shutil.copyfile(HERE / "litwatch.toml", home / "litwatch.toml")
    return Workspace.open(home)


def tour(workspace: Workspace) -> Iterator[str]:
    ledger, choose = workspace.ledger, chooser(workspace)
    papers = [record for record in read_records(HERE / "papers.jsonl") if isinstance(record, Paper)]
    past, news = [paper for paper in papers if paper.labels], [paper for paper in papers if not paper.labels]
    yield f"The {len(papers)} papers of this demo are made up. Its workspace is {workspace.home}\n"

    for paper, key in zip(past, ledger.store(past, choose, source="demo").ids, strict=True):
        ledger.decisions.record(TAUGHT_WATCH, key, "relevant" if "relevant" in paper.labels else "irrelevant")
    train_watch(workspace, TAUGHT_WATCH)
    yield f"1. The watch '{TAUGHT_WATCH}' learnt from {len(past)} past decisions."
    ledger.store(news, choose, source="demo", mail=True)
    yield f"2. {len(news)} new papers arrived. {' '.join(process(workspace).lines())}"
    send_mail(workspace, clock.now())
    for digest in sorted(workspace.mail_folder.glob("*.eml")):
        yield f"3. The curator's digest is {digest}"

    for question, command in QUESTIONS:
        yield f"\n# {question}\n$ litwatch {command}"
        yield _output_of(command, workspace)
    yield f"\nAsk your own: LITWATCH_HOME={workspace.home} litwatch search pyruvate"


def _output_of(command: str, workspace: Workspace) -> str:
    environment = os.environ | {"LITWATCH_HOME": str(workspace.home), "PYTHONIOENCODING": "utf-8"}
    arguments = [sys.executable, "-P", "-m", "monitor", *command.split()]
    return subprocess.run(arguments, env=environment, capture_output=True, encoding="utf-8", check=True).stdout.rstrip()
