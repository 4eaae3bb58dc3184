"""Runs whole commands on chosen cores, for their time and the peak memory of their largest process. Linux only."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

LITWATCH = str(Path(sys.executable).with_name("litwatch"))
KEYWORD_WATCH = '[watch.plants]\nquery = "arabidopsis"\nkeywords = ["Arabidopsis", "flowering", "floral transition"]\n'


class Timing(NamedTuple):
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:.0f} MB"


def timed(command: Sequence[object], *, cores: int, home: Path | None = None, times: int = 1) -> Timing:
    """The median run."""
    allowed = ",".join(map(str, sorted(os.sched_getaffinity(0))[:cores]))
    environment = os.environ | {"LITWATCH_HOME": str(home or Path(tempfile.gettempdir(), "litwatch-no-workspace"))}
    runs = []
    for _ in range(times):
        with tempfile.NamedTemporaryFile("r") as usage:
            start = time.perf_counter()
            wrapped = ["taskset", "-c", allowed, "time", "-f", "%M", "-o", usage.name, *map(str, command)]
            done = subprocess.run(wrapped, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
            if done.returncode:
                sys.exit(done.stderr.decode())
            runs.append(Timing(time.perf_counter() - start, int(usage.read()) / 1024))
    return statistics.median_low(runs)


def workspace(home: Path, settings: str) -> Path:
    home.mkdir()
    (home / "litwatch.toml").write_text(settings)
    return home
