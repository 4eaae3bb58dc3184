"""Writes the trained network as a small int8 ONNX graph, with its vocabulary."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import onnx
import torch
import zstandard
from onnx import numpy_helper
from onnxruntime.quantization import QuantType, quantize_dynamic

from pipelines.relations.pieces import Speller
from pipelines.training.relations.network import PairNetwork

VOCABULARY = 14_000
# Embeddings bear coarser steps than int8 has, and then compress well.
EMBEDDING_STEP = 4


def prune_vocabulary(speller: Speller, texts: Iterable[str]) -> dict[str, int]:
    """The pieces that the texts use most, with the marks and single characters, which can spell anything."""
    counts: Counter[int] = Counter()
    for word, count in Counter(word for text in texts for word in text.split()).items():
        counts.update(dict.fromkeys(speller.pieces(word), count))
    common = {number for number, _ in counts.most_common(VOCABULARY)}
    return {
        piece: number
        for piece, number in speller.numbers.items()
        if number in common or piece in ("[PAD]", "[UNK]", "[CLS]", "[SEP]") or len(piece.removeprefix("##")) == 1
    }


def export_encoder(network: PairNetwork, speller: Speller, texts: Iterable[str], folder: Path) -> None:
    """Prunes `network` in place."""
    kept = prune_vocabulary(speller, texts)
    (folder / "vocabulary.txt").write_text("\n".join(kept), encoding="utf-8")
    network.words = torch.nn.Embedding.from_pretrained(network.words.weight[list(kept.values())])
    sample = {
        "bags": torch.ones(1, 9, 6, dtype=torch.int64),
        "types": torch.zeros(1, 9, dtype=torch.int64),
        "pairs": torch.tensor([[[1, 2, 0, 4, 5, 1], [1, 2, 0, 6, 7, 2]]]),
    }
    with TemporaryDirectory() as scratch:
        exact, small = Path(scratch) / "exact.onnx", Path(scratch) / "small.onnx"
        torch.onnx.export(
            network.eval(),
            tuple(sample.values()),
            exact,
            input_names=list(sample),
            output_names=["logits"],
            dynamic_axes={"bags": {1: "words"}, "types": {1: "words"}, "pairs": {1: "pairs"}, "logits": {1: "pairs"}},
            opset_version=17,
            dynamo=False,
        )
        graph = onnx.load(exact)
        # Seven bits cannot overflow on processors without VNNI, so that all machines give the same answers.
        quantize_dynamic(
            exact,
            small,
            op_types_to_quantize=["MatMul", "Gather"],
            per_channel=True,
            reduce_range=True,
            weight_type=QuantType.QInt8,
            nodes_to_exclude=[node.name for node in graph.graph.node if _needs_precision(node)],
        )
        graph = onnx.load(small)
    for weights in graph.graph.initializer:
        if weights.name == "words.weight_quantized":
            values = numpy_helper.to_array(weights)
            coarse = np.clip(np.round(values / EMBEDDING_STEP) * EMBEDDING_STEP, values.min(), values.max())
            weights.CopyFrom(numpy_helper.from_array(coarse.astype(values.dtype), weights.name))
    (folder / "encoder.onnx.zst").write_bytes(zstandard.compress(graph.SerializeToString(), 1))


def _needs_precision(node: onnx.NodeProto) -> bool:
    large = ("/layers.", "/start/", "/hidden/", "/words/", "/positions/")
    return not node.name.startswith(large)
