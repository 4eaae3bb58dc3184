"""Fine-tunes the encoder on a CPU, in runs that can be stopped and resumed."""

import copy
import multiprocessing
import os
import random
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence
from tqdm import tqdm
from transformers import AutoModel, AutoTokenizer

from pipelines.relations.encoder import COLUMNS, FAMILY_COLUMNS, MENTION_TYPES, encoder_inputs
from pipelines.relations.pieces import Speller
from pipelines.relations.questions import stated_columns
from pipelines.training.relations.examples import SIDE_TYPES, Example
from pipelines.training.relations.network import PairNetwork

Item = dict[str, Tensor]

BATCH_POSITIONS = 640
MOST_WORKERS = 4
WARM_UP = 0.05
# The lowest layers stop learning at these shares of the training, which saves a fifth of its time.
FREEZE_AT = (0.15, 0.15, 0.5, 0.7)
MENTION_DROPOUT = 0.2
TYPE_WORDS = {"": "the", "gene": "protein", "brain_region": "region"}
# One fold joins only for the last part of training, so that the blend can be fitted on sentences not yet seen.
LATE_FOLD = 0
LATE_SHARE = 0.3
LATE_PASSES = 0.6  # of the passes that the other folds get


class Finetuning:
    def __init__(self, base_model: str, checkpoint: Path) -> None:
        torch.manual_seed(0)
        torch.set_num_threads(1)
        numbers = AutoTokenizer.from_pretrained(base_model).get_vocab()
        self.speller, self._checkpoint = Speller(sorted(numbers, key=numbers.get)), checkpoint
        type_words = [numbers[TYPE_WORDS.get(kind, kind)] for kind in MENTION_TYPES]
        pretrained = copy.deepcopy(AutoModel.from_pretrained(base_model))  # out of the mapped file, to be shared
        self.network = PairNetwork(pretrained, type_words, len(COLUMNS) + len(SIDE_TYPES))
        trained = {name: values for name, values in self.network.named_parameters() if values.requires_grad}
        groups: dict[float, list[Tensor]] = {}
        for name, values in trained.items():
            rate = 1e-2 if name.endswith("_bias") else 4e-4 if name.startswith(("fresh", "types")) else 1e-4
            groups.setdefault(rate, []).append(values)
        self._optimiser = torch.optim.AdamW(
            [{"params": group, "peak": rate} for rate, group in groups.items()], betas=(0.9, 0.98), fused=True
        )
        self.steps_done = torch.zeros((), dtype=torch.int64)
        self._state = {"steps_done": self.steps_done}
        for name, values in trained.items():
            moments = {
                "step": torch.zeros(()),
                "exp_avg": torch.zeros_like(values),
                "exp_avg_sq": torch.zeros_like(values),
            }
            self._optimiser.state[values] = moments
            self._state |= {name: values.data, **{f"{name}/{key}": moment for key, moment in moments.items()}}
        if checkpoint.exists():
            for name, saved in load_file(checkpoint).items():
                self._state[name].copy_(saved)

    def item(self, example: Example) -> Item:
        answers = np.full((len(example.answers), len(COLUMNS)), np.nan, np.float32)
        answers[:, FAMILY_COLUMNS[example.view.family]] = example.answers
        arrays = encoder_inputs(example.view, self.speller) | {
            "answers": np.hstack([answers, example.side_answers]),
            # The pairs of one sentence are far from independent evidence.
            "weights": np.full(len(answers), example.corpus.weight * len(answers) ** -0.3, np.float32),
        }
        return {name: torch.from_numpy(array) for name, array in arrays.items()}

    def plan(self, examples: Sequence[Example], linear: Sequence[np.ndarray]) -> tuple[list[list[Item]], int]:
        """All batches in order, and how many come before the late fold joins. `linear` tells what is easy."""
        chance = random.Random(0)
        rounds: list[list[Item]] = [[] for _ in range(10)]
        late = round(len(rounds) * (1 - LATE_SHARE))
        for example, logits in zip(examples, linear, strict=True):
            stated = stated_columns(example.view.family)
            passes, first = example.corpus.passes, 0
            if not (example.answers[:, stated] == 1).any():
                passes *= np.clip(10 * np.exp(logits[:, stated].max()), 0.05, 1)
            if example.fold == LATE_FOLD:
                passes, first = passes * LATE_PASSES, late
            item = self.item(example)
            for turn in np.arange(chance.random(), passes):
                rounds[first + int(turn / passes * (len(rounds) - first))].append(item)
        batched = [_batches(items, chance) for items in rounds]
        return [batch for batches in batched for batch in batches], sum(map(len, batched[:late]))

    def train(self, batches: list[list[Item]], until: int, deadline: float) -> None:
        """One process a core updates shared weights without locks, so none waits for another."""
        for values in self._state.values():
            values.share_memory_()
        context = multiprocessing.get_context("fork")
        arguments = (batches, until, deadline, context.Lock())
        cores = sorted(os.sched_getaffinity(0))[:MOST_WORKERS]
        workers = [context.Process(target=self._work, args=(core, *arguments)) for core in cores]
        for worker in workers:
            worker.start()
        with tqdm(total=len(batches), initial=int(self.steps_done), unit="batch", mininterval=10) as progress:
            for worker in workers:
                while worker.is_alive():
                    worker.join(1)
                    progress.update(int(self.steps_done) - progress.n)
        if any(worker.exitcode for worker in workers):
            raise RuntimeError("A training process failed; its error is shown above.")
        save_file(self._state, self._checkpoint)

    def _work(self, core: int, batches: list[list[Item]], until: int, deadline: float, lock: Any) -> None:
        os.sched_setaffinity(0, {core})  # left to itself, Linux may keep forked workers on one core
        torch.manual_seed(os.getpid())
        torch.set_flush_denormal(True)
        self.network.train()
        while time.monotonic() < deadline:
            with lock:
                if (step := int(self.steps_done)) >= until:
                    return
                self.steps_done += 1
            done = (step + 1) / len(batches)
            self.network.freeze(sum(done > share for share in FREEZE_AT))
            for group in self._optimiser.param_groups:
                group["lr"] = group["peak"] * min(done / WARM_UP, (1 - done) / (1 - WARM_UP))
            self._loss(_collate(batches[step])).backward()
            torch.nn.utils.clip_grad_norm_(self.network.parameters(), 1.0, foreach=True)
            self._optimiser.step()
            self._optimiser.zero_grad(set_to_none=False)  # fresh memory for every step is slow

    def _loss(self, batch: Item) -> Tensor:
        hidden = (batch["types"] > 0) & (torch.rand(batch["types"].shape) < MENTION_DROPOUT)
        with torch.autocast("cpu", torch.bfloat16):
            logits = self.network(batch["bags"] * ~hidden[..., None], batch["types"], batch["pairs"])
        weights = ~batch["answers"].isnan() * batch["weights"][..., None]
        weights[..., len(COLUMNS) :] *= 0.3
        truth = batch["answers"].nan_to_num()
        return functional.binary_cross_entropy_with_logits(logits.float(), truth, weights, reduction="sum") / 30

    def logits(self, examples: Sequence[Example]) -> list[np.ndarray]:
        self.network.eval()
        items = [self.item(example) for example in examples]
        with torch.no_grad(), torch.autocast("cpu", torch.bfloat16):
            for members in _batches(items, random.Random(0)):
                batch = _collate(members)
                for item, rows in zip(
                    members, self.network(batch["bags"], batch["types"], batch["pairs"]), strict=True
                ):
                    item["logits"] = rows[: len(item["pairs"])].float()
        return [
            item["logits"].numpy()[:, FAMILY_COLUMNS[e.view.family]] for item, e in zip(items, examples, strict=True)
        ]


def _batches(items: list[Item], chance: random.Random) -> list[list[Item]]:
    """Batches sentences of like length and number of pairs, which need little padding."""
    groups: dict[int, list[Item]] = {}
    for item in sorted(items, key=lambda item: len(item["types"]) + 3 * chance.random()):
        groups.setdefault(int(1.5 * np.log2(len(item["pairs"]) + 3)), []).append(item)
    batches: list[list[Item]] = []
    for group in groups.values():
        batches.append([])
        for item in group:
            if batches[-1] and (len(batches[-1]) + 1) * (len(item["types"]) + len(item["pairs"])) > BATCH_POSITIONS:
                batches.append([])
            batches[-1].append(item)
    chance.shuffle(batches)
    return batches


def _collate(items: list[Item]) -> Item:
    padding = {"bags": 0, "types": -1, "pairs": 0, "answers": np.nan, "weights": 0}
    return {name: pad_sequence([item[name] for item in items], True, value) for name, value in padding.items()}
