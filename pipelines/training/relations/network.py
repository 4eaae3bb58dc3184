"""The encoder: a pretrained BERT whose upper layers also carry one token for each pair of mentions.

A pair's token starts from its two mentions. It attends to the words, knowing where each lies relative to the pair,
and to the other pairs, knowing which mentions they share. So a sentence is read once, however many pairs it holds.
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

DISTANCES = (-8, -4, -2, -1, 0, 1, 2, 3, 5, 9)  # edges of the buckets of a word's distance from a mention
GAPS = (0, 1, 2, 3, 4, 6, 9, 14, 22)
ZONES = 2 * len(DISTANCES) + 3
SHARED = 9
LAYERS = 8
PAIR_LAYERS = 4


class Dropout(nn.Module):
    """Cuts its masks from one drawn in advance: on a CPU, drawing them costs a fifth of the training time."""

    def __init__(self, rate: float) -> None:
        super().__init__()
        self.mask = ((torch.rand(1 << 23) >= rate) / (1 - rate)).bfloat16()

    def forward(self, values: Tensor) -> Tensor:
        if not self.training:
            return values
        start = int(torch.randint(len(self.mask) - values.numel(), ()))
        return values * self.mask[start : start + values.numel()].view(values.shape)


class Layer(nn.Module):
    def __init__(self, pretrained: Any, heads: int, dropout: Dropout) -> None:
        super().__init__()
        attention = pretrained.attention.self
        parts = (attention.query, attention.key, attention.value)
        self.project = nn.Linear(parts[0].in_features, 3 * parts[0].out_features)
        self.project.load_state_dict({k: torch.cat([getattr(part, k) for part in parts]) for k in ("weight", "bias")})
        self.merge, self.merge_norm = pretrained.attention.output.dense, pretrained.attention.output.LayerNorm
        self.expand = pretrained.intermediate.dense
        self.contract, self.contract_norm = pretrained.output.dense, pretrained.output.LayerNorm
        self.heads, self.head_size, self.dropout = heads, parts[0].out_features // heads, dropout

    def forward(self, states: Tensor, bias: Tensor) -> Tensor:
        projected = self.project(states).view(states.shape[0], -1, 3 * self.heads, self.head_size).transpose(1, 2)
        query, key, value = projected.split(self.heads, dim=1)
        attention = (query @ key.transpose(2, 3) * self.head_size**-0.5 + bias).softmax(-1)
        states = self.merge_norm(states + self.dropout(self.merge((attention @ value).transpose(1, 2).flatten(2))))
        return self.contract_norm(states + self.dropout(self.contract(functional.gelu(self.expand(states)))))


def _thermometer(values: Tensor, edges: tuple[int, ...]) -> Tensor:
    return (values[..., None] >= torch.tensor(edges)).float()


def _mean_over(inside: Tensor) -> Tensor:
    return inside.float() / inside.float().sum(-1, keepdim=True).clamp(min=1)


class PairNetwork(nn.Module):
    def __init__(self, pretrained: Any, type_words: list[int], outputs: int) -> None:
        """`type_words` are the word pieces that the embeddings of MENTION_TYPES start from."""
        super().__init__()
        width, heads, source = (
            pretrained.config.hidden_size,
            pretrained.config.num_attention_heads,
            pretrained.embeddings,
        )
        self.dropout = Dropout(0.1)
        self.words, self.embedding_norm = source.word_embeddings.requires_grad_(False), source.LayerNorm
        positions = source.position_embeddings.weight + source.token_type_embeddings.weight[0]
        self.positions = nn.Embedding.from_pretrained(positions.detach())
        self.types = nn.Embedding.from_pretrained(0.7 * self.words.weight[type_words], freeze=False)
        self.types.weight.data[0] = 0
        self.layers = nn.ModuleList(Layer(layer, heads, self.dropout) for layer in pretrained.encoder.layer[:LAYERS])
        self.word_layers = len(self.layers) - PAIR_LAYERS
        self.fresh = nn.ModuleDict(
            {
                "start": nn.Linear(3 * width, width),
                "shape": nn.Linear(len(GAPS) + 1, width),
                "norm": nn.LayerNorm(width),
                "hidden": nn.Linear(3 * width, width),
                "answer": nn.Linear(width, outputs),
            }
        )
        # Each head starts out favouring one stretch: before, in, between or after the mentions.
        self.zone_bias = nn.Parameter(0.2 * torch.randn(PAIR_LAYERS, ZONES, heads))
        self.zone_bias.data[:, -3, 0::3] += 2
        self.zone_bias.data[:, -2, 1::6] += 3
        self.zone_bias.data[:, -1, 4::6] += 3
        self.shared_bias = nn.Parameter(0.5 * torch.randn(PAIR_LAYERS, SHARED, heads))
        self.shared_bias.data[:, 0] -= 3

    def freeze(self, layers: int) -> None:
        """Stops the lowest layers from learning, and with them the embeddings."""
        for part in (self.types, self.embedding_norm, *self.layers[:layers]) if layers else ():
            part.requires_grad_(False).zero_grad()

    def forward(self, bags: Tensor, types: Tensor, pairs: Tensor) -> Tensor:
        """The logits of each pair's answers.

        `pairs` holds the start, end and name number of two mentions. Padding has type -1, or end 0.
        """
        place = torch.arange(bags.shape[1])
        share = _mean_over(bags > 0) * (1 - 0.3 * (types > 0).float())[..., None]
        states = (self.words(bags) * share[..., None]).sum(2) + self.types(types.clamp(min=0)) + self.positions(place)
        states = self.dropout(self.embedding_norm(states)).to(torch.bfloat16 if self.training else torch.float32)
        padding = -1e4 * (types < 0).to(states.dtype)[:, None, None]
        for layer in self.layers[: self.word_layers]:
            states = layer(states, padding)

        start_a, end_a, name_a, start_b, end_b, name_b = pairs.split(1, dim=-1)
        in_a, in_b = (place >= start_a) & (place < end_a), (place >= start_b) & (place < end_b)
        between = (place >= end_a) & (place < start_b)
        over_a, over_b = _mean_over(in_a), _mean_over(in_b)
        shape = torch.cat([_thermometer((start_b - end_a)[..., 0], GAPS), (name_a == name_b).float()], -1)
        ingredients = torch.cat([over_a @ states, over_b @ states, _mean_over(between) @ states], -1)
        pair_states = self.fresh.norm(self.fresh.start(self.dropout(ingredients)) + self.fresh.shape(shape))

        def near(start: Tensor, end: Tensor) -> Tensor:
            return _thermometer((place - start).clamp(max=0) + (place - end + 1).clamp(min=0), DISTANCES)

        around_a = (place >= start_a - 4) & (place < end_a + 3)
        around_b = (place >= start_b - 4) & (place < end_b + 3)
        zones = torch.cat(
            [near(start_a, end_a), near(start_b, end_b), torch.stack([between, around_a, around_b], -1).float()], -1
        )
        matches = [
            x == y.transpose(1, 2) for ends in ((start_a, start_b), (name_a, name_b)) for x in ends for y in ends
        ]
        shared = torch.stack([torch.ones_like(matches[0]), *matches], -1).float()
        absent = -1e4 * (end_a == 0).to(states.dtype).transpose(1, 2)[:, None]

        words = bags.shape[1]
        states = torch.cat([states, pair_states.to(states.dtype)], 1)
        heads = self.layers[0].heads
        word_bias = torch.cat([padding, torch.full_like(absent, -1e4)], -1).expand(-1, heads, words, -1)
        for number, layer in enumerate(self.layers[self.word_layers :]):
            to_words = (zones @ self.zone_bias[number]).permute(0, 3, 1, 2) + padding
            to_pairs = (shared @ self.shared_bias[number]).permute(0, 3, 1, 2) + absent
            states = layer(states, torch.cat([word_bias, torch.cat([to_words, to_pairs], -1)], 2))
        final = torch.cat([states[:, words:], over_a @ states[:, :words], over_b @ states[:, :words]], -1)
        return self.fresh.answer(self.dropout(functional.gelu(self.fresh.hidden(self.dropout(final)))))
