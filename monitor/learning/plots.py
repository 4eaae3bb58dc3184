"""Draws what training found, as SVG that a page can hold inline and a browser can open alone."""

from collections.abc import Callable, Mapping
from html import escape
from typing import NamedTuple

from pipelines.errors import NotFoundError
from pipelines.triage.report import Report
from pipelines.verdict import Band

Point = tuple[float, float]
_COLOURS = ("#1f77b4", "#d9730d", "#7b61a8", "#2a9d6a")
_DASHES = ("none", "6 3", "2 3", "8 3 2 3")
_LEFT, _TOP, _WIDTH, _HEIGHT = 56, 32, 300, 200


class _Kind(NamedTuple):
    title: str
    x_label: str
    y_label: str
    line: Callable[[Report], list[Point]]
    marks: Callable[[Report], list[tuple[str, Point]]]
    x_end: float = 1.0


def _band_edges(report: Report) -> dict[Band, Point]:
    """For each band that holds papers: the share of the stream in it or above, and their recall."""
    edges, read, recall = {}, 0.0, 0.0
    for band in report.bands:
        read, recall = read + band.share, recall + band.recall
        if band.share:
            edges[band.band] = read, recall
    return edges


def _precision_marks(report: Report) -> list[tuple[str, Point]]:
    edges = _band_edges(report).items()
    return [
        (band, (recall, recall * report.stream_share / read))
        for band, (read, recall) in edges
        if band in ("accept", "likely")
    ]


def _saving_marks(report: Report) -> list[tuple[str, Point]]:
    discard = report.bands[-1]
    return [("discard", (discard.recall, discard.share))] if discard.share else []


def _saving_line(report: Report) -> list[Point]:
    points = [(cost.missed, cost.saved) for cost in report.costs]
    # Steps, since nothing more is saved until the next relevant paper is given up.
    ends = [missed for missed, _ in points[1:]] + [1.0]
    return [
        (min(x, 0.2), saved)
        for (missed, saved), end in zip(points, ends, strict=True)
        if missed <= 0.2
        for x in (missed, end)
    ]


def _calibration_line(report: Report) -> list[Point]:
    return [(each.predicted, each.observed) for each in report.calibration if each.papers >= 5]


_KINDS = {
    "precision-recall": _Kind(
        "Precision and recall",
        "Relevant papers found",
        "Papers read that are relevant",
        lambda report: [(1 - cost.missed, cost.precision) for cost in report.costs],
        _precision_marks,
    ),
    "reading-saved": _Kind(
        "Reading saved against papers missed",
        "Relevant papers missed",
        "Reading saved",
        _saving_line,
        _saving_marks,
        0.2,
    ),
    "calibration": _Kind(
        "Calibration",
        "Probability given",
        "Papers that were relevant",
        _calibration_line,
        lambda report: [("", point) for point in _calibration_line(report)],
    ),
}
KINDS = tuple(_KINDS)


def plot(kind: str, reports: Mapping[str, Report]) -> str:
    """One line for each named report. The first also has its bands marked."""
    if kind not in _KINDS:
        raise NotFoundError(f"There is no plot named {kind!r}. The plots are: {', '.join(KINDS)}.")
    drawn = _KINDS[kind]

    def place(point: Point) -> Point:
        return round(_LEFT + min(point[0] / drawn.x_end, 1) * _WIDTH, 1), round(_TOP + (1 - point[1]) * _HEIGHT, 1)

    parts = _frame(drawn)
    if kind == "calibration":
        parts.append(_path([place((0, 0)), place((1, 1))], 'stroke="currentColor" opacity=".4" stroke-dasharray="3 3"'))
    for number, (name, report) in enumerate(reports.items()):
        colour, dashes = _COLOURS[number % len(_COLOURS)], _DASHES[number % len(_DASHES)]
        style = f'stroke="{colour}" stroke-width="2" stroke-dasharray="{dashes}"'
        x, y = _LEFT + 150.0 * (number % 2), _TOP + _HEIGHT + 56.0 + 16 * (number // 2)
        parts += [_path([*map(place, drawn.line(report))], style), _path([(x, y), (x + 20, y)], style)]
        parts.append(_text(x + 26, y + 4, name, "start"))
        for label, point in drawn.marks(report) if number == 0 else []:
            x, y = place(point)
            leftwards = x > _LEFT + 60  # below and to the left, the curves leave room
            parts.append(f'<circle cx="{x}" cy="{y}" r="3.5" fill="{colour}"/>')
            parts.append(_text(x + (-8 if leftwards else 8), y + 14, label, "end" if leftwards else "start"))
    box = f"0 0 {_LEFT + _WIDTH + 24} {_TOP + _HEIGHT + 52 + 16 * ((len(reports) + 1) // 2)}"
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{box}" role="img" aria-label="{drawn.title}" '
        f'font-family="system-ui, sans-serif" font-size="11" fill="currentColor">{"".join(parts)}</svg>'
    )


def _frame(drawn: _Kind) -> list[str]:
    bottom, middle = _TOP + _HEIGHT, _LEFT + _WIDTH / 2
    parts = [
        _text(middle, 16, drawn.title, extra='font-size="13" font-weight="600"'),
        _text(middle, bottom + 34, drawn.x_label),
        _text(-_TOP - _HEIGHT / 2, 13, drawn.y_label, extra='transform="rotate(-90)"'),
    ]
    for share in (0, 0.25, 0.5, 0.75, 1):
        x, y = _LEFT + share * _WIDTH, bottom - share * _HEIGHT
        for ends in ([(x, _TOP), (x, bottom)], [(_LEFT, y), (_LEFT + _WIDTH, y)]):
            parts.append(_path([*ends], 'stroke="currentColor" opacity=".15"'))
        parts += [_text(x, bottom + 16, f"{share * drawn.x_end:.0%}"), _text(_LEFT - 6, y + 4, f"{share:.0%}", "end")]
    return parts


def _path(points: list[Point], style: str) -> str:
    return f'<polyline points="{" ".join(f"{x},{y}" for x, y in points)}" fill="none" {style}/>'


def _text(x: float, y: float, text: str, anchor: str = "middle", extra: str = "") -> str:
    return f'<text x="{x:g}" y="{y:g}" text-anchor="{anchor}" {extra}>{escape(text)}</text>'
