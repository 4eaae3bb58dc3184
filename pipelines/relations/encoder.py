"""Runs the fine-tuned encoder: once for each view, for all of its pairs."""

from pathlib import Path

import numpy as np
import onnxruntime
import zstandard

from pipelines.relations.candidates import FAMILIES, View
from pipelines.relations.pieces import BAG, Speller
from pipelines.relations.questions import QUESTIONS

MENTION_TYPES = ["", *dict.fromkeys(kind for row, *_ in FAMILIES.values() for kind in (row.head, row.tail))]
COLUMNS = [question for questions in QUESTIONS.values() for question in questions]
FAMILY_COLUMNS = {family: [COLUMNS.index(name) for name in questions] for family, questions in QUESTIONS.items()}
POSITIONS = 512
WORDS_BEFORE, WORDS_AFTER = 15, 12  # the first and the last mention; the rest is not read


def encoder_inputs(view: View, speller: Speller) -> dict[str, np.ndarray]:
    bags, types, position_of = [speller.opening], [0], []
    read = range(view.places[0][0] - WORDS_BEFORE, max(end for _, end in view.places) + WORDS_AFTER)
    for index, (word, kind) in enumerate(zip(view.words, view.types, strict=True)):
        position_of.append(len(bags))
        found = speller.bags(word, bool(kind)) if index in read else []
        if len(bags) + len(view.words) - len(position_of) + BAG >= POSITIONS:
            found = found[:1]
        bags += found
        types += [MENTION_TYPES.index(kind)] * len(found)
    position_of.append(len(bags))
    names = [" ".join(view.words[start:end]).lower() for start, end in view.places]
    ends = [
        (position_of[start], position_of[end], names.index(name))
        for (start, end), name in zip(view.places, names, strict=True)
    ]
    return {
        "bags": np.array([*bags, speller.closing], np.int64),
        "types": np.array([*types, 0], np.int64),
        "pairs": np.array([(*ends[i], *ends[j]) for i, j in view.pairs], np.int64),
    }


class Encoder:
    def __init__(self, folder: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        graph = zstandard.decompress((folder / "encoder.onnx.zst").read_bytes())
        self._session = onnxruntime.InferenceSession(
            graph,
            options,
            providers=["CPUExecutionProvider"],
            disabled_optimizers=["SkipLayerNormFusion"],  # the fused kernel is the slower one
        )
        self._speller = Speller((folder / "vocabulary.txt").read_text(encoding="utf-8").split("\n"))

    def logits(self, view: View) -> np.ndarray:
        """Pair x question. Views are not batched, since int8 scales would then depend on the other views."""
        inputs = {name: array[None] for name, array in encoder_inputs(view, self._speller).items()}
        return self._session.run(None, inputs)[0][0][:, FAMILY_COLUMNS[view.family]]
