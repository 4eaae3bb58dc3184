"""Trains the relation models: python -m pipelines.training.relations DATA WORK"""

import shutil
import time
from pathlib import Path

import click
import msgspec
import numpy as np

from pipelines.relations.extractor import MODEL_FOLDER
from pipelines.relations.questions import QUESTIONS
from pipelines.training.corpora import Row, read_corpus
from pipelines.training.relations.calibration import calibrate
from pipelines.training.relations.examples import Example, read_examples
from pipelines.training.relations.export import export_encoder
from pipelines.training.relations.finetuning import LATE_FOLD, Finetuning
from pipelines.training.relations.labelled import read_labelled
from pipelines.training.relations.linear import train_linear


def _save_logits(path: Path, logits: list[np.ndarray]) -> None:
    np.save(path, np.concatenate([rows.ravel() for rows in logits]))


def _load_logits(path: Path, examples: list[Example]) -> list[np.ndarray]:
    parts = np.split(np.load(path), np.cumsum([example.answers.size for example in examples])[:-1])
    return [part.reshape(example.answers.shape) for part, example in zip(parts, examples, strict=True)]


def _labelled_rows(data: Path, work: Path) -> list[Row]:
    if not (path := work / "labelled.json").exists():
        path.write_bytes(msgspec.json.encode(list(read_labelled(data))))
    return msgspec.json.decode(path.read_bytes())


def _linear_logits(examples: list[Example], work: Path) -> list[np.ndarray]:
    """Fits the linear models, unless `work` has them. `examples` are in the order of their families."""
    logits = []
    for family in QUESTIONS:
        own = [example for example in examples if example.view.family == family]
        if not (work / f"{family}.npy").exists():
            model, unseen = train_linear(own)
            model.save(work / f"{family}.npz")
            _save_logits(work / f"{family}.npy", unseen)
        logits += _load_logits(work / f"{family}.npy", own)
    return logits


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("work", type=click.Path(file_okay=False, path_type=Path))
@click.option("--output", type=click.Path(file_okay=False, path_type=Path), default=MODEL_FOLDER)
@click.option(
    "--base-model", default="intfloat/e5-small-v2", show_default=True, help="An uncased BERT's name or folder."
)
@click.option("--minutes", default=float("inf"), help="Stop after this long. The same command resumes.")
def train(data: Path, work: Path, output: Path, base_model: str, minutes: float) -> None:
    """Train on the corpora under DATA, keeping checkpoints in WORK."""
    deadline = time.monotonic() + 60 * minutes
    for folder in (work, output):
        folder.mkdir(parents=True, exist_ok=True)
    examples = read_examples(data, _labelled_rows(data, work))
    examples.sort(key=lambda example: list(QUESTIONS).index(example.view.family))
    linear = _linear_logits(examples, work)
    finetuning = Finetuning(base_model, work / "encoder.safetensors")
    batches, early = finetuning.plan(examples, linear)
    late = [example for example in examples if example.fold == LATE_FOLD]

    def reach(step: int) -> None:
        finetuning.train(batches, step, deadline)
        if time.monotonic() > deadline:
            raise click.ClickException("Out of time. Run the same command again to go on.")

    if not (work / "late.npy").exists():
        reach(early)
        _save_logits(work / "late.npy", finetuning.logits(late))
    reach(len(batches))

    late_linear = [logits for example, logits in zip(examples, linear, strict=True) if example.fold == LATE_FOLD]
    calibration = calibrate(late, late_linear, _load_logits(work / "late.npy", late))
    (output / "calibration.json").write_bytes(msgspec.json.format(msgspec.json.encode(calibration)))
    for family in QUESTIONS:
        shutil.copy(work / f"{family}.npz", output)
    texts = (row.get("text", "") for path in sorted(data.glob("*/*.train.jsonl.gz")) for row in read_corpus(path))
    export_encoder(finetuning.network, finetuning.speller, texts, output)


train()
