"""Fits the recogniser's network. A run that is interrupted goes on from its last epoch."""

import multiprocessing
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor
from tqdm import tqdm

from pipelines.entities.recogniser import OUTPUTS
from pipelines.training.entities.examples import BATCH_TOKENS, Examples
from pipelines.training.entities.labels import HEADS, UNKNOWN
from pipelines.training.entities.network import TAGS, Network, export

_WORKERS = 2  # processes that update the same weights; the layers are too small to be split among threads
_WARM_UP_STEPS, _COOLING = 40, 0.7


def fit(examples: Examples, epochs: int, checkpoint: Path, folder: Path, start_from: Path | None = None) -> None:
    torch.manual_seed(0)
    torch.set_num_threads(1)
    examples.describe_words()
    types = list(dict.fromkeys(head.partition("/")[0] for head in HEADS))
    network = Network(examples.vectors.shape[1], [types.index(head.partition("/")[0]) for head in HEADS])
    done = 0
    if source := checkpoint if checkpoint.exists() else start_from:
        state = load_file(source)
        finished = int(state.pop("epochs"))
        done = finished if source == checkpoint else 0
        network.load_state_dict(state)
    shared = network.share_memory(), examples, range(done, epochs), checkpoint
    workers = [multiprocessing.get_context("fork").Process(target=_work, args=(n, *shared)) for n in range(_WORKERS)]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
    if any(worker.exitcode for worker in workers):
        raise SystemExit("Training stopped. The same command goes on from the last epoch.")
    export(network, len(OUTPUTS), examples.vocabulary, examples.vectors, folder)


def _work(number: int, network: Network, examples: Examples, epochs: range, checkpoint: Path) -> None:
    torch.manual_seed(_WORKERS * epochs.start + number)
    optimisers = _optimisers(network)
    rates = [(group, group["lr"]) for optimiser in optimisers for group in optimiser.param_groups]
    steps = sum(len(example.words) * example.passes for example in examples.all) / BATCH_TOKENS / _WORKERS
    for epoch in epochs:
        batches = examples.batches(np.random.default_rng([epoch, number]), 1 / _WORKERS)
        for step, batch in enumerate(tqdm(batches, f"Epoch {epoch + 1}", int(steps), mininterval=20, disable=number)):
            warmth = ((epoch - epochs.start) * steps + step + 1) / _WARM_UP_STEPS
            left = 1.01 - (epoch + min(step / steps, 1)) / epochs.stop
            for group, rate in rates:
                group["lr"] = rate * min(1, warmth, left / _COOLING)
            _loss(network, batch).backward()
            for optimiser in optimisers:
                optimiser.step()
                optimiser.zero_grad()
        if number == 0:
            save_file(network.state_dict() | {"epochs": torch.tensor(epoch + 1)}, checkpoint)


def _loss(network: Network, batch: dict[str, Tensor]) -> Tensor:
    """How unlikely the network finds the tags that are allowed."""
    allowed = batch["allowed"].flatten()
    (judged,) = (allowed != UNKNOWN).nonzero(as_tuple=True)
    scores = network(batch).flatten(0, 1).index_select(0, judged).float() + network.biases.index_select(
        0, judged % len(HEADS)
    )
    scores = scores.T.contiguous()
    forbidden = allowed[judged] >> torch.arange(TAGS, dtype=torch.uint8)[:, None] & 1 == 0
    return (scores.logsumexp(0) - scores.masked_fill(forbidden, -50).logsumexp(0)).sum() / BATCH_TOKENS


def _optimisers(network: Network) -> list[torch.optim.Optimizer]:
    parameters = dict(network.named_parameters())
    spelling = parameters.pop("spelling.weight")
    matrices = [
        parameters.pop(name)
        for name in list(parameters)
        if parameters[name].dim() == 2 and name.startswith("encoder") and "flags" not in name
    ]
    return [
        torch.optim.Muon(matrices, lr=0.008, weight_decay=0.03, momentum=0.9, ns_steps=4),
        torch.optim.AdamW(parameters.values(), lr=0.003, betas=(0.9, 0.98), weight_decay=0.01, fused=True),
        torch.optim.Adagrad([spelling], lr=0.05, eps=1e-4),
    ]
