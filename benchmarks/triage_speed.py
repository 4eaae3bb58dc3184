"""Times `label`, `train` and `classify` as whole commands, in processor seconds on one core.

python benchmarks/triage_speed.py DATA_FOLDER
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from pipelines.training.corpora import read_corpus


def litwatch(home: Path, *arguments: str | Path) -> tuple[float, int]:
    """Seconds taken, and lines printed."""
    start = sum(os.times()[2:4])
    command = [Path(sys.executable).with_name("litwatch"), *arguments]
    done = subprocess.run(command, env=os.environ | {"LITWATCH_HOME": str(home)}, capture_output=True, check=True)
    return sum(os.times()[2:4]) - start, done.stdout.count(b"\n")


def classify(home: Path, watch: str, file: Path, what: str) -> None:
    seconds, records = litwatch(home, "classify", watch, file)
    print(f"| classify {records:,} {what} | {seconds:.1f} | {records / seconds:,.0f} |")


def write(path: Path, rows: list[dict]) -> Path:
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


if __name__ == "__main__":
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    data = Path(sys.argv[1])
    suba, articles = read_corpus(data / "triage/suba.train.jsonl.gz"), sorted(data.glob("pubmed/jats/*/*"))
    print("| command | seconds | records a second |\n| --- | --- | --- |")
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        (home / "litwatch.toml").write_text('[watch.abstracts]\n[watch.full]\nkeywords = ["phylogeny", "bootstrap"]\n')
        seconds, _ = litwatch(home, "label", "abstracts", write(home / "decided.jsonl", suba[:10_000]))
        print(f"| label 10,000 abstracts | {seconds:.1f} | {10_000 / seconds:,.0f} |")
        print(f"| train on them | {litwatch(home, 'train', 'abstracts')[0]:.1f} | |")
        classify(home, "abstracts", write(home / "one.jsonl", suba[-1:]), "abstract")
        classify(home, "abstracts", write(home / "rest.jsonl", suba[10_000:]), "abstracts")
        classify(home, "abstracts", data / "triage/arabidopsis_unlabelled.train.jsonl.gz", "abstracts")

        (copies := home / "jats").mkdir()
        for number, article in enumerate(articles):
            (copies / f"{number}-{article.name}").write_bytes(article.read_bytes())
        litwatch(home, "label", "full", "--relevant", *articles[::2])  # any labels serve for timing
        litwatch(home, "label", "full", "--irrelevant", *articles[1::2])
        print(f"| train on {len(articles)} full texts | {litwatch(home, 'train', 'full')[0]:.1f} | |")
        classify(home, "full", copies, "JATS full texts")
