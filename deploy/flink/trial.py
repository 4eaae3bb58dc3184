"""Shows that a backfill on Flink ends as a local one does, also when a task manager is killed in mid-run.

    deploy/flink/cluster fetch PARTS && .ci/elasticsearch start 9220 && .ci/elasticsearch stop 9220
    sudo unshare --net .venv/bin/python deploy/flink/trial.py PARTS FILE...

It starts Elasticsearch, a job manager, two task managers and Beam's job server. The job server listens on every
interface, so the trial runs only in a network namespace that has loopback alone. Give it six files or more.
"""

import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path

import httpx

from monitor.indexing import entries
from monitor.workspace import Workspace

HERE = Path(__file__).resolve().parent
BIN = Path(sys.executable).parent
ELASTICSEARCH = HERE.parents[1] / ".ci" / "elasticsearch"
ON_FLINK = [
    "runner=PortableRunner",
    "job_endpoint=127.0.0.1:8099",
    "parallelism=2",
    "sdk_location=container",
    "environment_type=PROCESS",
    f"environment_options=process_command={BIN / 'litwatch-beam-worker'}",
]


def wait_for(what: str, check: Callable[[], object]) -> None:
    for _ in range(1200):
        with suppress(OSError, httpx.HTTPError):
            if check():
                return
        time.sleep(0.25)
    sys.exit(f"Gave up waiting for {what}.")


def start_backfill(home: Path, files: list[str], options: list[str]) -> subprocess.Popen[bytes]:
    home.mkdir()
    (home / "litwatch.toml").write_text(f'[index]\nurl = "http://127.0.0.1:9220"\nname = "litwatch-{home.name}"\n')
    command = [BIN / "litwatch", "backfill", *files, "--results", home / "results", *(f"--beam={o}" for o in options)]
    return subprocess.Popen(command, env=os.environ | {"LITWATCH_HOME": str(home)})


def outcome(home: Path, process: subprocess.Popen[bytes]) -> tuple[object, ...]:
    if process.wait():
        sys.exit(f"The {home.name} backfill failed.")
    workspace = Workspace.open(home)
    ids = [key for batch in workspace.ledger.papers.batches(1000) for key in batch]
    indexed = [workspace.index.get(key) for key in ids]
    print(json.dumps({"run": home.name, **workspace.ledger.papers.counts(), "indexed": workspace.index.count()}))
    return sorted(entries(workspace.ledger, ids), key=lambda entry: entry.paper.id), indexed, workspace.index.count()


def main(parts: str, *files: str) -> None:
    if [name for _, name in socket.if_nameindex() if name != "lo" and _is_up(name)]:
        sys.exit(__doc__)
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))

        def start(part: str) -> subprocess.Popen[bytes]:
            log = stack.enter_context(Path(parts, f"{part}.log").open("ab"))
            process = subprocess.Popen([HERE / "cluster", part, parts], stdout=log, stderr=log)
            stack.callback(process.kill)
            return process

        stack.callback(subprocess.run, [ELASTICSEARCH, "stop", "9220"])
        subprocess.run([ELASTICSEARCH, "start", "9220"], check=True, stdout=subprocess.DEVNULL)
        local = outcome(scratch / "local", start_backfill(scratch / "local", list(files), []))

        _, _, *task_managers = map(start, ("jobmanager", "jobserver", "taskmanager", "taskmanager"))
        wait_for("Flink", lambda: httpx.get("http://127.0.0.1:8081/overview").json()["taskmanagers"] == 2)
        wait_for("the job server", lambda: socket.create_connection(("127.0.0.1", 8099)))
        flink = outcome(scratch / "flink", start_backfill(scratch / "flink", list(files), ON_FLINK))

        running = start_backfill(scratch / "killed", list(files), ON_FLINK)
        wait_for("a first shard", lambda: list(scratch.glob("killed/results/*/*.json")))
        task_managers[0].kill()
        finished_at_kill = len(list(scratch.glob("killed/results/*/*.json")))
        start("taskmanager")
        killed = outcome(scratch / "killed", running)
        shards = len(list(scratch.glob("killed/results/*/*.json")))
        print(f"Killed a task manager after {finished_at_kill} of {shards} shards.")
        print(f"Same as the local run: on Flink {flink == local}, after the kill {killed == local}.")
        sys.exit(not (flink == killed == local and finished_at_kill < shards))


def _is_up(interface: str) -> bool:
    return bool(subprocess.check_output(["ip", "link", "show", "dev", interface, "up"]))


if __name__ == "__main__":
    main(*sys.argv[1:])
