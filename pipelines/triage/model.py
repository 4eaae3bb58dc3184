"""A watch's trained model: papers in, verdicts out."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from pipelines.paper import Paper
from pipelines.triage.evidence import Batch, Evidence, Reading, read_paper
from pipelines.triage.explain import explain
from pipelines.triage.keywords import KeywordMatcher
from pipelines.triage.ranker import Ranker
from pipelines.triage.report import Thresholds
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
    def load(cls, folder: Path) -> "TriageModel":
        return read_model(folder / _FILE, cls)

    def save(self, folder: Path) -> None:
        write_model(folder / _FILE, self)

    @cached_property
    def matcher(self) -> KeywordMatcher:
        return KeywordMatcher(self.keywords)

    def judge(self, papers: Sequence[Paper], *, sample_discards: bool = True) -> list[Verdict]:
        """One discard in fifty, always the same ones, goes to review instead, so that misses can be counted."""
        verdicts = []
        for start in range(0, len(papers), _BATCH):
            batch = papers[start : start + _BATCH]
            log_odds, readings, evidence = self._weigh(batch)
            probabilities = self.trial.probabilities(log_odds).tolist()
            judged = [self._verdict(*pair, sample_discards) for pair in zip(batch, probabilities, strict=True)]
            for reading, ranker in self.rankers.items():
                rows = np.flatnonzero(readings == reading).tolist()
                in_favour = [judged[row].band in ("accept", "likely") for row in rows]
                reasons = explain([evidence[row] for row in rows], in_favour, ranker) if rows else []
                for row, (words, sentence) in zip(rows, reasons, strict=True):
                    judged[row].words, judged[row].sentence = words, sentence
            verdicts += judged
        return verdicts

    def log_odds(self, papers: Sequence[Paper]) -> np.ndarray:
        """As if relevant and irrelevant papers were equally common."""
        batches = (self._weigh(papers[start : start + _BATCH])[0] for start in range(0, len(papers), _BATCH))
        return np.concatenate([[], *batches])

    def _weigh(self, papers: Sequence[Paper]) -> tuple[np.ndarray, np.ndarray, dict[int, Evidence]]:
        """Each paper's log-odds, the reading that gave them, and what that read."""
        log_odds, readings = np.full(len(papers), -np.inf), np.full(len(papers), "", object)
        chosen: dict[int, Evidence] = {}
        asked: dict[Reading, list[tuple[int, Evidence]]] = {reading: [] for reading in self.rankers}
        lifting = []
        for row, paper in enumerate(papers):
            full = read_paper(paper, "full text", self.matcher) if paper.body else None
            if full and full.paragraphs and "full text" in asked:
                asked["full text"].append((row, full))
                continue
            reading: Reading = "indexed" if paper.mesh and "indexed" in asked else "abstract"
            asked[reading].append((row, read_paper(paper, reading, self.matcher)))
            if full and full.paragraphs and full.by_keywords:
                lifting.append((row, full))
        # A model that has seen no full texts knows no safe threshold for them, so they can only raise a paper.
        for reading, questions in [*asked.items(), ("abstract", lifting)]:
            if questions:
                answers, telling = self.rankers[reading].weigh(Batch([each for _, each in questions]), self.vectors)
                for (row, _), answer, evidence in zip(questions, answers.tolist(), telling, strict=True):
                    if answer > log_odds[row]:
                        log_odds[row], readings[row], chosen[row] = answer, reading, evidence
        return log_odds, readings, chosen

    def _verdict(self, paper: Paper, probability: float, sample_discards: bool) -> Verdict:
        verdict = Verdict(self.thresholds.band(probability), probability, keywords=self.matcher.find(paper.text))
        if verdict.band == "discard" and not (paper.abstract or paper.body):
            verdict.band, verdict.reason = "unlikely", ONLY_A_TITLE
        elif verdict.band == "discard" and sample_discards and zlib.crc32(paper.id.encode()) % SAMPLE_ONE_IN == 0:
            verdict.band, verdict.reason = "review", SAMPLED_DISCARD
        return verdict
