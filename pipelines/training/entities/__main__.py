"""Trains every entity model: python -m pipelines.training.entities DATA WORK

Each step leaves its result in WORK, so a run that was interrupted goes on where it stopped.
"""

import argparse
import random
from pathlib import Path

from tqdm import tqdm

from pipelines.entities.tagger import MODEL_FOLDER
from pipelines.training.entities.abstracts import unlabelled_texts
from pipelines.training.entities.examples import Examples
from pipelines.training.entities.genes import fit_gene_rankers
from pipelines.training.entities.recogniser import fit
from pipelines.training.entities.vectors import learn_vectors
from pipelines.training.entities.weak_labels import WeakLabeller, choose_texts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of corpora")
    parser.add_argument("work", type=Path, help="a folder for vectors and checkpoints")
    parser.add_argument("--output", type=Path, default=MODEL_FOLDER)
    parser.add_argument("--teacher-epochs", type=int, default=5)
    parser.add_argument("--epochs", type=int, default=12)
    arguments = parser.parse_args()
    work = arguments.work
    work.mkdir(parents=True, exist_ok=True)

    texts = unlabelled_texts(arguments.data)
    if not (work / "vectors.npz").exists():
        learn_vectors(texts, work / "vectors.npz")
    examples = Examples(work / "vectors.npz")
    examples.add_corpora(arguments.data)
    fit(examples, arguments.teacher_epochs, work / "teacher.safetensors", work / "teacher")
    labeller, chance = WeakLabeller(work / "teacher", examples.lexicon), random.Random(0)
    for text in tqdm(choose_texts(texts), "Labelling"):
        examples.add_weak(text, labeller.targets(examples.read(text)), chance)
    fit(examples, arguments.epochs, work / "recogniser.safetensors", arguments.output, work / "teacher.safetensors")
    fit_gene_rankers(arguments.data, texts, arguments.output)


if __name__ == "__main__":
    main()
