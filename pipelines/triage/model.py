"""A watch's trained model: papers in, verdicts out."""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from pipelines.paper import Paper
from pipelines.triage.evidence import Batch, Evidence, Reading, read_paper
from pipelines.triage.explain import explain
from pipelines.triage.keywords import KeywordMatcher
from pipelines.triage.ranker import Ranker
from pipelines.triage.report import Policy, Thresholds
from pipelines.triage.storage import read_model, write_model
from pipelines.triage.thresholds import Trial
from pipelines.triage.vectors import WordVectors
from pipelines.verdict import ONLY_A_TITLE, SAMPLED_DISCARD, Verdict

SAMPLE_ONE_IN = 50
_FILE = "triage.model"
_BATCH = 500


@dataclass
class TriageModel:
    keywords: list[str]
    rankers: dict[Reading, Ranker]
    vectors: WordVectors  # its own copy, so that it judges alike in every release
    trial: Trial
    thresholds: Thresholds

    @classmethod
    def load(cls, folder: Path, policy: Policy | None = None) -> "TriageModel":
        """With the thresholds that `policy` asks for, or else those that it was trained with."""
        model = read_model(folder / _FILE, cls)
        if policy:
            model.thresholds = model.trial.thresholds(policy)
        return model

    def save(self, folder: Path) -> None:
        write_model(folder / _FILE, self)

    @cached_property
    def matcher(self) -> KeywordMatcher:
        return KeywordMatcher(self.keywords)

    def judge(self, papers: Sequence[Paper], *, sample_discards: bool = True) -> list[Verdict]:
        """One discard in fifty, always the same ones, goes to review instead, so that misses can be counted."""
        verdicts: dict[int, Verdict] = {}
        for rows, log_odds, ranker, batch in self._weigh(papers):
            probabilities = zip(rows, self.trial.probabilities(log_odds).tolist(), strict=True)
            judged = [self._verdict(papers[row], probability, sample_discards) for row, probability in probabilities]
            reasons = explain(batch, [verdict.band in ("accept", "likely") for verdict in judged], ranker)
            for row, verdict, reason in zip(rows, judged, reasons, strict=True):
                verdict.words, verdict.sentence = reason
                verdicts[row] = max(verdicts.get(row, verdict), verdict, key=lambda each: each.probability or 0)
        return [verdicts[row] for row in range(len(papers))]

    def log_odds(self, papers: Sequence[Paper]) -> np.ndarray:
        """As if relevant and irrelevant papers were equally common."""
        highest = np.full(len(papers), -np.inf)
        for rows, log_odds, _, _ in self._weigh(papers):
            highest[rows] = np.maximum(highest[rows], log_odds)
        return highest

    def _weigh(self, papers: Sequence[Paper]) -> Iterator[tuple[list[int], np.ndarray, Ranker, Batch]]:
        """Some papers' places and log-odds, what gave them, and what that read. A paper's highest count."""
        asked: dict[Reading, list[tuple[int, Evidence]]] = {reading: [] for reading in self.rankers}
        lifting = []
        for row, paper in enumerate(papers):
            full = read_paper(paper, "full text", self.matcher) if paper.body else None
            if full and full.paragraphs and "full text" in asked:
                asked["full text"].append((row, full))
                continue
            reading: Reading = "indexed" if paper.mesh and "indexed" in asked else "abstract"
            asked[reading].append((row, read_paper(paper, reading, self.matcher)))
            if full and full.paragraphs and full.is_chosen:
                lifting.append((row, full))
        # A model that has seen no full texts knows no safe threshold for them, so they can only raise a paper.
        for reading, questions in [*asked.items(), ("abstract", lifting)]:
            ranker = self.rankers[reading]
            for start in range(0, len(questions), _BATCH):
                rows, evidence = zip(*questions[start : start + _BATCH], strict=True)
                log_odds, telling = ranker.weigh(Batch(evidence), self.vectors)
                yield list(rows), log_odds, ranker, telling

    def _verdict(self, paper: Paper, probability: float, sample_discards: bool) -> Verdict:
        verdict = Verdict(self.thresholds.band(probability), probability, keywords=self.matcher.find(paper.text))
        if verdict.band == "discard" and not (paper.abstract or paper.body):
            verdict.band, verdict.reason = "unlikely", ONLY_A_TITLE
        elif verdict.band == "discard" and sample_discards and zlib.crc32(paper.id.encode()) % SAMPLE_ONE_IN == 0:
            verdict.band, verdict.reason = "review", SAMPLED_DISCARD
        return verdict
