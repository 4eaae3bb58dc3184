"""Measures in use how many relevant papers are discarded, from the random sample of discards that goes to review."""

from collections import Counter
from statistics import NormalDist

from msgspec import Struct

from monitor.workspace import Workspace
from pipelines.verdict import SAMPLED_DISCARD


class MissRate(Struct):
    discarded: int
    sampled: int
    decided: int  # of the sampled
    relevant: int  # of the decided
    found: int  # relevant papers that review found outside the sample

    @property
    def missed(self) -> float | None:
        """The estimated share of relevant papers that were discarded."""
        if not self.decided:
            return None
        lost = self.discarded * self.relevant / self.decided
        return lost / (lost + self.found + self.relevant) if lost else 0.0

    @property
    def most_lost(self) -> int:
        """The 95% upper limit, by Wilson's interval, of the number of relevant papers among the discards."""
        if not self.decided:
            return self.discarded
        z = NormalDist().inv_cdf(0.95)
        spread = z * (self.relevant * (1 - self.relevant / self.decided) + z**2 / 4) ** 0.5
        return round(self.discarded * (self.relevant + z**2 / 2 + spread) / (self.decided + z**2))

    def line(self) -> str:
        if not self.discarded and not self.sampled:
            return "Nothing has been discarded."
        if self.missed is None:
            return f"{self.discarded:,} papers discarded. Decide on the {self.sampled:,} sampled to measure misses."
        return (
            f"{self.relevant:,} of {self.decided:,} sampled discards were relevant: about {self.missed:.1%} of "
            f"relevant papers are missed, and at most {self.most_lost:,} lie among the {self.discarded:,} discards."
        )


def measured_misses(workspace: Workspace, watch: str) -> MissRate:
    workspace.watch(watch)
    ledger, sample = workspace.ledger, _sample(workspace, watch)
    reviewed = [decision for decision in ledger.decisions.latest(watch) if decision.source == "review"]
    tally = Counter((decision.paper in sample, decision.label) for decision in reviewed)
    return MissRate(
        discarded=ledger.verdicts.counts(watch, undecided=True).get("discard", 0),
        sampled=len(sample),
        decided=tally[True, "relevant"] + tally[True, "irrelevant"],
        relevant=tally[True, "relevant"],
        found=tally[False, "relevant"],
    )


def remember_sample(workspace: Workspace, watch: str) -> None:
    """A new model has learnt from the sample's misses and no longer discards them, but they must still count."""
    sample = _sample(workspace, watch)
    decided = [paper for paper, by_watch in workspace.ledger.decisions.of(sample).items() if watch in by_watch]
    workspace.ledger.state.set(f"sampled/{watch}", sorted(decided))


def _sample(workspace: Workspace, watch: str) -> set[str]:
    # A paper that the model learnt from is no test of it.
    sql = """SELECT paper FROM verdicts AS v WHERE watch = ?1 AND band = 'review'
             AND json_extract(detail, '$.reason') = ?2 AND NOT EXISTS (SELECT 1 FROM decision_log
             WHERE paper = v.paper AND watch = ?1 AND (source != 'review' OR id <= ?3))"""
    ledger = workspace.ledger
    current = ledger.db.column(sql, [watch, SAMPLED_DISCARD, ledger.state.get(f"learnt/{watch}") or 0])
    return {*current, *(ledger.state.get(f"sampled/{watch}") or [])}
