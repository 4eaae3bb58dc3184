"""What a curator asks of a model, and what training found out about it. Shares run from 0 to 1."""

from msgspec import Struct

from pipelines.verdict import Band

ENOUGH_STREAM = 200  # papers, to measure how rich it is


class Policy(Struct, frozen=True):
    keywords: tuple[str, ...] = ()
    max_missed: float = 0.01
    accept_precision: float = 0.9
    discard_below: float | None = None
    likely_above: float | None = None
    accept_above: float | None = None


class Thresholds(Struct, frozen=True):
    discard: float  # 0 discards nothing
    likely: float
    accept: float | None  # None accepts nothing

    def band(self, probability: float) -> Band:
        if self.accept is not None and probability >= self.accept:
            return "accept"
        if probability >= self.likely:
            return "likely"
        return "unlikely" if probability >= self.discard else "discard"


class BandFigures(Struct):
    band: Band
    share: float  # of the stream
    recall: float  # of the relevant papers
    precision: float | None  # None for an empty band


class Cost(Struct):
    """Of reading only the papers whose probability is at least `threshold`."""

    threshold: float
    saved: float
    missed: float
    precision: float


class CalibrationBin(Struct):
    predicted: float
    observed: float
    papers: int


class Report(Struct):
    """Every figure comes from scores of papers by models that had not seen them."""

    policy: Policy
    relevant: int
    irrelevant: int
    background: int  # undecided papers that stood in for rejections
    stream_share: float  # of relevant papers in the stream, which the figures allow for
    average_precision: float
    readings: dict[str, float]  # average precision by what is known of a paper: "abstract", "indexed", "full text"
    thresholds: Thresholds
    bands: list[BandFigures]
    costs: list[Cost]  # by rising threshold
    calibration: list[CalibrationBin]
    suggested_keywords: list[str]
    warnings: list[str]

    def lines(self) -> list[str]:
        background = f", with {self.background:,} undecided papers as background" if self.background else ""
        lines = [
            f"Learnt from {self.relevant:,} relevant and {self.irrelevant:,} irrelevant papers{background}.",
            f"Cross-validated, for a stream in which {self.stream_share:.1%} of papers are relevant:",
            f"  average precision {self.average_precision:.1%}",
        ]
        if len(self.readings) > 1:
            lines[-1] += f" ({self.readings['abstract']:.1%} from title and abstract alone)"
        lines += ["", "  band      probability  of all papers  recall  precision"]
        limits = self.thresholds
        starts = {"accept": limits.accept, "likely": limits.likely, "unlikely": limits.discard, "discard": 0}
        for band in self.bands:
            start = "never" if starts[band.band] is None else f"from {starts[band.band]:.3g}"
            if band.band == "discard":
                start = f"< {limits.discard:.3g}" if limits.discard else "never"
            precision = "-" if band.precision is None else f"{band.precision:.1%}"
            lines.append(f"  {band.band:<8} {start:>12} {band.share:>14.1%} {band.recall:>7.1%} {precision:>10}")
        lines += ["", "  papers missed  reading saved  threshold"]
        for cost in self.main_costs():
            lines.append(f"  {cost.missed:>13.1%} {cost.saved:>14.1%} {cost.threshold:>10.3g}")
        if self.suggested_keywords:
            lines += ["", "Keywords worth considering: " + ", ".join(self.suggested_keywords)]
        return lines + [f"Note: {warning}" for warning in self.warnings]

    def main_costs(self) -> list[Cost]:
        """The most reading that can be saved at each of some round shares of missed papers."""
        within = ([cost for cost in self.costs if cost.missed <= missed] for missed in (0, 0.01, 0.02, 0.05, 0.1, 0.2))
        return list({costs[-1].threshold: costs[-1] for costs in within}.values())
