"""The recogniser's network: convolutions over the tokens, then a look across the paper, then one head a type."""

from pathlib import Path

import numpy as np
import onnx
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from torch import Tensor, nn
from torch.nn import functional

from pipelines.entities.features import TOKEN_FLAGS, WORD_FLAGS
from pipelines.entities.spelling import BUCKETS

WIDTH, SPELLING_WIDTH, SHARED_WIDTH = 160, 64, 48
TAGS = 5  # outside, begin, inside, end, single


class Dropout(nn.Module):
    """Cuts its masks from one stock, because drawing them afresh takes a CPU as long as the layers do."""

    def __init__(self, rate: float) -> None:
        super().__init__()
        self.stock = ((torch.rand(1 << 22) > rate) / (1 - rate)).bfloat16()

    def forward(self, values: Tensor) -> Tensor:
        if not self.training:
            return values
        start = int(torch.randint(len(self.stock) - values.numel(), ()))
        return values * self.stock[start : start + values.numel()].view_as(values)


class Convolution(nn.Module):
    def __init__(self, reach: int, dropout: Dropout) -> None:
        super().__init__()
        self.reach, self.dropout = reach, dropout
        self.norm = nn.LayerNorm(WIDTH)
        self.linear = nn.Linear(3 * WIDTH, WIDTH)

    def forward(self, states: Tensor) -> Tensor:
        middle = self.dropout(self.norm(states))
        if self.training:
            padded = functional.pad(middle, (0, 0, self.reach, self.reach))
            window = torch.cat([padded[: -2 * self.reach], middle, padded[2 * self.reach :]], 1)
        else:  # quicker in ONNX Runtime. The start sees the text's end, as in a batch it sees the last text's.
            places = torch.arange(states.shape[0])[:, None] + torch.tensor([-self.reach, 0, self.reach])
            window = middle.index_select(0, places.flatten() % states.shape[0]).view(-1, 3 * WIDTH)
        return states + functional.gelu(self.linear(window))


class Encoder(nn.Module):
    def __init__(self, dropout: Dropout) -> None:
        super().__init__()
        self.flags = nn.Linear(TOKEN_FLAGS, WIDTH)
        self.local = nn.Sequential(*(Convolution(reach, dropout) for reach in (1, 2, 4, 1)))
        self.share = nn.Sequential(nn.LayerNorm(WIDTH), nn.Linear(WIDTH, 3 * SHARED_WIDTH), nn.GELU())
        self.gather = nn.Sequential(dropout, nn.Linear(3 * SHARED_WIDTH, WIDTH))
        self.final = nn.Sequential(Convolution(2, dropout), Convolution(1, dropout), nn.LayerNorm(WIDTH), dropout)

    def forward(
        self, words: Tensor, flags: Tensor, same_word: Tensor, antecedent: Tensor, paper: Tensor | None
    ) -> Tensor:
        """Each token also sees the other places where its word stands, its long form, and the paper as a whole."""
        states = self.local(words + self.flags(flags))
        to_word, to_short_form, to_paper = self.share(states).split(SHARED_WIDTH, 1)
        if paper is None:  # one paper, as in ONNX Runtime, which multiplies faster than it scatters
            members = (torch.arange(same_word.max() + 1)[:, None] == same_word).float()
            elsewhere = (members @ to_word / members.sum(1, keepdim=True)).index_select(0, same_word)
            whole = to_paper.mean(0, keepdim=True).expand_as(to_paper)
        else:
            elsewhere, whole = _group_mean(to_word, same_word), _group_mean(to_paper, paper)
        shared = torch.cat([elsewhere, to_short_form.index_select(0, antecedent), whole], 1)
        return self.final(states + self.gather(shared))


def _group_mean(values: Tensor, groups: Tensor) -> Tensor:
    counted = functional.pad(values.float(), (0, 1), value=1.0)
    sums = torch.zeros_like(counted).scatter_add(0, groups[:, None].expand_as(counted), counted).index_select(0, groups)
    return (sums[:, :-1] / sums[:, -1:]).to(values.dtype)


class Network(nn.Module):
    """Each head is the weights of its type plus a correction for one corpus's guidelines."""

    def __init__(self, vector_width: int, type_of_head: list[int]) -> None:
        super().__init__()
        self.spelling = nn.EmbeddingBag(BUCKETS, SPELLING_WIDTH, mode="sum", sparse=True)
        nn.init.zeros_(self.spelling.weight)
        self.word = nn.Linear(vector_width + SPELLING_WIDTH + WORD_FLAGS, WIDTH, bias=False)
        self.dropout = Dropout(0.3)
        self.encoder = Encoder(Dropout(0.15))
        self.type_of_head = type_of_head
        self.types = nn.Parameter(torch.randn(max(type_of_head) + 1, TAGS, WIDTH) * 0.01)
        self.corrections = nn.Parameter(torch.zeros(len(type_of_head), TAGS, WIDTH))
        self.biases = nn.Parameter(torch.tensor([5.0, 0, 0, 0, 0]).repeat(len(type_of_head), 1))

    def head_weights(self) -> Tensor:
        return self.types[self.type_of_head] + 0.5 * self.corrections

    def forward(self, batch: dict[str, Tensor]) -> Tensor:
        spelling = self.spelling(batch["buckets"], batch["bucket_starts"], batch["bucket_weights"])
        described = torch.cat([batch["vectors"], spelling, batch["word_flags"]], 1).bfloat16()
        with torch.autocast("cpu", torch.bfloat16):
            words = self.word(self.dropout(described.index_select(0, batch["words"])))
            states = self.encoder(words, batch["flags"], batch["same_word"], batch["antecedent"], batch["paper"])
            return functional.linear(states, self.head_weights().flatten(0, 1)).view(len(states), -1, TAGS)


class _Shipped(nn.Module):
    def __init__(self, network: Network, heads: int) -> None:
        super().__init__()
        self.encoder = network.encoder
        self.heads = nn.Linear(WIDTH, heads * TAGS)
        self.heads.weight.data = network.head_weights()[:heads].flatten(0, 1).detach()
        self.heads.bias.data = network.biases[:heads].flatten().detach()
        self.count = heads

    def forward(self, words: Tensor, flags: Tensor, same_word: Tensor, antecedent: Tensor) -> Tensor:
        return self.heads(self.encoder(words, flags, same_word, antecedent, None)).view(-1, self.count, TAGS).softmax(2)


def _quantise_before_windowing(path: Path) -> None:
    """A window holds each state three times, so this does a third of the work."""
    model = onnx.load(path)
    maker = {node.output[0]: node for node in model.graph.node}
    nodes = list(model.graph.node)
    for quantise in model.graph.node:
        if quantise.op_type == "DynamicQuantizeLinear" and (view := maker.get(quantise.input[0])):
            gather = maker.get(view.input[0])
            if gather and (gather.op_type, view.op_type) == ("Gather", "Reshape"):
                states, window, quantised = gather.input[0], view.output[0], quantise.output[0]
                quantise.input[0], quantise.output[0] = states, f"{window}_narrow"
                gather.input[0], view.output[0] = quantise.output[0], quantised
                nodes.remove(quantise)
                nodes.insert(nodes.index(gather), quantise)
    graph = model.graph
    model.graph.CopyFrom(onnx.helper.make_graph(nodes, graph.name, graph.input, graph.output, graph.initializer))
    onnx.save(model, path)


def export(network: Network, heads: int, vocabulary: list[str], vectors: np.ndarray, folder: Path) -> None:
    """Writes the first `heads` heads as int8 ONNX, and the tables that turn a word into the network's input."""
    folder.mkdir(parents=True, exist_ok=True)
    names = ["words", "flags", "same_word", "antecedent"]
    example = (torch.zeros(20, WIDTH), torch.zeros(20, TOKEN_FLAGS), torch.arange(20), torch.arange(20))
    path = folder / "recogniser.onnx"
    axes = {name: {0: "tokens"} for name in names}
    torch.onnx.export(
        _Shipped(network, heads).eval(),
        example,
        path,
        input_names=names,
        dynamic_axes=axes,
        opset_version=20,
        dynamo=False,
    )
    quantize_dynamic(
        path, path, per_channel=True, reduce_range=True, weight_type=QuantType.QInt8, op_types_to_quantize=["MatMul"]
    )
    _quantise_before_windowing(path)
    spelling = network.spelling.weight.detach().numpy()
    step = np.abs(spelling).max() / 127
    scales = np.r_[np.full(vectors.shape[1], 1 / 8), np.full(SPELLING_WIDTH, step), np.ones(WORD_FLAGS)]
    np.savez_compressed(
        folder / "words.npz",
        vocabulary=np.frombuffer("\n".join(vocabulary).encode(), np.uint8),
        vectors=vectors,
        spelling=np.rint(spelling / step).astype(np.int8),
        projection=(network.word.weight.detach().numpy() * scales).T.astype(np.float32),
    )
