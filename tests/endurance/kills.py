"""Kills real `litwatch update` processes, and fills their disk. The next run must end as an undisturbed one does.

python -m tests.endurance.kills [--small-disk FOLDER]
"""

import argparse
import os
import random
import resource
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path

from monitor.clock import now
from monitor.update import update
from monitor.workspace import Workspace
from tests.endurance import rig
from tests.fixtures.smtp import MailServer
from tests.standin import Preprint, StandIn

COMMAND = [sys.executable, "-c", "from monitor.cli import main; main()", "update"]
STAGES = ("any time", "crawl", "any time", "after analysis", "mail accepted")


class WatchedMailServer(MailServer):
    def __init__(self):
        super().__init__()
        self.on_message = lambda: None

    async def handle_DATA(self, server, session, envelope):
        answer = await super().handle_DATA(server, session, envelope)
        self.on_message()
        return answer


class Trials:
    """Each trial starts from a copy of one workspace, whose next update has every kind of work to do."""

    def __init__(self, folder, standin, smtp):
        self.standin, self.smtp, self.template = standin, smtp, folder / "template"
        workspace = rig.open_workspace(self.template, standin, smtp)
        today, standin.today = standin.today, standin.today - timedelta(2)
        standin.add(*(rig.made_up(number, "root and leaf") for number in range(1, 7)))
        update(workspace, now=now() - timedelta(2))
        _close(workspace)
        standin.today = today
        standin.revise(1, title="MU1: revised root study")
        standin.retract(2, 999)
        standin.delete(3)
        standin.revise(4, pmcid="PMC4", body=rig.BODY)
        standin.add_preprint(Preprint(1, "MU500: made-up root study"))
        for number in range(10, 40):
            full_text = {"pmcid": f"PMC{number}", "body": rig.BODY} if number % 3 == 0 else {}
            standin.add(rig.made_up(number, "root" if number % 2 else "leaf", **full_text))

        with self._copy(folder / "undisturbed") as home:
            started, requests = time.monotonic(), len(standin.requests)
            self._start(home).communicate()
            self.seconds, self.requests = time.monotonic() - started, len(standin.requests) - requests
            self.expected = self._state(Workspace.open(home))
            self.expected_mail = rig.told(smtp.messages)
            assert len(self.expected["index"]) == 36 and len(smtp.messages) == 4, "the undisturbed update failed"

    def kill(self, home, stage, chance):
        """Returns whether the process was still running, and what is wrong after the next update."""
        with self._copy(home):
            requests = len(self.standin.requests) + chance.randint(1, self.requests)
            fatal_message, killed = chance.randint(1, 4), threading.Event()
            ledger = Workspace.open(home).ledger
            process = self._start(home)

            def kill_at_message():
                if stage == "mail accepted" and len(self.smtp.messages) == fatal_message:
                    process.kill()
                    killed.set()

            self.smtp.on_message = kill_at_message
            moment = time.monotonic() + chance.uniform(0, self.seconds)
            reached = {
                "any time": lambda: time.monotonic() > moment,
                "crawl": lambda: len(self.standin.requests) >= requests,
                "after analysis": lambda: ledger.papers.counts().get("analysed", 0) > 6,
                "mail accepted": killed.is_set,
            }[stage]
            while process.poll() is None and not reached():
                time.sleep(0.002)
            time.sleep(chance.uniform(0, 0.2 if stage == "after analysis" else 0.005))
            ledger.db.connection.close()
            process.kill()
            process.communicate()
            self.smtp.on_message = lambda: None
            return process.returncode == -9, self._recover(home)

    def starve(self, home, free_bytes, small_disk):
        """Leaves only so much room: on a small file system if there is one, else by a limit on the size of files."""
        with self._copy(home):
            if small_disk:
                _fill(home.parent / "ballast", free_bytes)
            process = self._start(home)
            if not small_disk:
                resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (free_bytes, free_bytes))
            errors = process.communicate()[1]
            (home.parent / "ballast").unlink(missing_ok=True)
            unclear = [f"it ended in a traceback: {errors.splitlines()[-1]}"] if "Traceback" in errors else []
            return process.returncode != 0 or "wait in the ledger" in errors, unclear + self._recover(home)

    @contextmanager
    def _copy(self, home):
        shutil.copytree(self.template, home)
        self.smtp.messages.clear()
        try:
            yield home
        finally:
            shutil.rmtree(home)

    def _start(self, home):
        environment = os.environ | {"LITWATCH_HOME": str(home)}
        return subprocess.Popen(COMMAND, env=environment, stderr=subprocess.PIPE, stdout=subprocess.DEVNULL, text=True)

    def _recover(self, home):
        workspace = Workspace.open(home)
        problems = [] if update(workspace).ok else ["the next update failed"]
        state = self._state(workspace)
        problems += [f"{part} differs" for part in state if state[part] != self.expected[part]]
        distinct = {message["Message-ID"]: message for message in self.smtp.messages}
        self.repeats = len(self.smtp.messages) - len(distinct)
        if rig.told(distinct.values()) != self.expected_mail or self.repeats > 1:
            problems.append("mail differs")
        return problems

    def _state(self, workspace):
        ledger = workspace.ledger
        papers = ledger.papers.get_many(ledger.db.column("SELECT id FROM papers"))
        tables = {
            "papers": "id, pmid, state, reason, has_body",
            "verdicts": "paper, watch, mailable, mail_due, band",
            "flags": "paper, flag",
            "mailed": "paper, recipient, about",
            "outbox": "recipient, sent_at IS NULL",
            "to_analyse": "id",
            "to_index": "id",
            "pragma_integrity_check": "*",
        }
        state = {name: sorted(map(tuple, ledger.db.execute(f"SELECT {of} FROM {name}"))) for name, of in tables.items()}
        state |= {"records": papers, "analyses": ledger.papers.documents(papers), "index": rig.indexed(workspace)}
        _close(workspace)
        return state


def _close(workspace):
    workspace.index.close()
    workspace.ledger.db.connection.close()


def _fill(ballast, free_bytes):
    if shutil.disk_usage(ballast.parent).total > 2**28:
        sys.exit(f"{ballast.parent} is not on a small file system of its own, so it will not be filled.")
    ballast.write_bytes(bytes(shutil.disk_usage(ballast.parent).free - free_bytes))


@contextmanager
def trials_in(folder):
    with StandIn() as standin, WatchedMailServer() as smtp, rig.models_kept_loaded():
        yield Trials(folder, standin, smtp)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--full-disks", type=int, default=24)
    parser.add_argument("--small-disk", type=Path, help="an empty file system of about 50 MB, which will be filled")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    chance, tally = random.Random(options.seed), Counter()

    def count(trial, disturbed, problems):
        print(f"{trial}: {'; '.join(problems) or 'same state'}{'' if disturbed else ' (not disturbed)'}", flush=True)
        tally.update({"problems": len(problems), "repeats with the same Message-ID": trials.repeats})
        return disturbed

    with tempfile.TemporaryDirectory() as name, trials_in(Path(name)) as trials:
        while tally["kills"] < options.kills:
            stage = STAGES[tally["kills"] % len(STAGES)]
            tally["kills"] += count(f"kill, {stage}", *trials.kill(Path(name) / "trial", stage, chance))
        for step in range(1, options.full_disks + 1):
            home, room = (options.small_disk or Path(name)) / "trial", 40_000 * step
            tally["full disks"] += count(f"{room:,} bytes of room", *trials.starve(home, room, options.small_disk))
    print(*(f"{number} {what}" for what, number in tally.items()), sep=", ")
    sys.exit(bool(tally["problems"]))


if __name__ == "__main__":
    main()
