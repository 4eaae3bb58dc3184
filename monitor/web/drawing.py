"""Draws a network: each connected part is spread by stress majorisation, and the parts are set side by side."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

STEP = np.array([112.0, 78.0])  # an edge's length in pixels: labels are wider than they are tall
MARGIN = np.array([68.0, 42.0])  # round each part
LABEL = np.array([104.0, 50.0])
LABEL_RISE = 18  # labels stand above their nodes, so the top needs more of the margin
LEAST_SIZE = np.array([600.0, 430.0])
NODE_GAP = 10  # between an edge's end and its node's centre
BEND = 26  # between edges that join the same two nodes
GRID = 10
ROUNDS = 200
Array = NDArray[np.float64]


class Picture(NamedTuple):
    view_box: str
    places: dict[str, tuple[int, int]]
    paths: list[str]  # SVG path data, one for each edge


def draw(edges: Sequence[tuple[str, str]]) -> Picture:
    """The same edges always give the same picture."""
    keys = list(dict.fromkeys(key for edge in edges for key in edge))
    numbered = [(keys.index(head), keys.index(tail)) for head, tail in edges]
    points = _side_by_side(_distances(numbered, len(keys)))
    content = points.max(axis=0) + MARGIN
    size = np.maximum(content, LEAST_SIZE)
    corner = (content - size) / 2 - [0, LABEL_RISE]
    view_box = " ".join(f"{number:.0f}" for number in (*corner, *size))
    places = {key: (round(x), round(y)) for key, (x, y) in zip(keys, points, strict=True)}
    return Picture(view_box, places, _paths(numbered, points))


def _distances(edges: list[tuple[int, int]], size: int) -> Array:
    distances = np.full((size, size), np.inf)
    degrees = Counter(node for pair in set(map(frozenset, edges)) for node in pair)
    for a, b in edges:
        distances[a, b] = distances[b, a] = max(1, (degrees[a] + degrees[b]) ** 0.5 / 2.2)  # a hub needs room
    np.fill_diagonal(distances, 0)
    for via in range(size):
        distances = np.minimum(distances, distances[:, via, None] + distances[via])
    return distances


def _side_by_side(distances: Array) -> Array:
    parts = sorted({tuple(np.flatnonzero(np.isfinite(row))) for row in distances}, key=lambda part: (-len(part), part))
    shapes = [_spread(distances[np.ix_(part, part)]) for part in parts]
    sizes = [shape.max(axis=0) + MARGIN for shape in shapes]
    widest = max(size[0] for size in sizes)
    tries = [_packed(sizes, widest + extra) for extra in range(0, 1200, 100)]
    corners = min(tries, key=lambda corners: ((corners + sizes).max(axis=0) / LEAST_SIZE).max())
    points = np.zeros((len(distances), 2))
    for part, shape, corner in zip(parts, shapes, corners, strict=True):
        points[list(part)] = shape + corner
    return points


def _packed(sizes: list[Array], width: float) -> Array:
    """Top left corners for boxes, each put as high as it can go."""
    skyline = np.zeros(int(width) // GRID + 1)
    corners = []
    for wide, tall in sizes:
        columns = int(wide) // GRID + 1
        floors = np.lib.stride_tricks.sliding_window_view(skyline, columns).max(axis=1)
        left = int(floors.argmin())
        corners.append((left * GRID, floors[left]))
        skyline[left : left + columns] = floors[left] + tall
    return np.array(corners)


def _spread(distances: Array) -> Array:
    weights = np.divide(1, distances**2, out=np.zeros_like(distances), where=distances > 0)
    solver = np.linalg.pinv(np.diag(weights.sum(axis=1)) - weights)
    points = np.random.default_rng(0).normal(size=(len(distances), 2))
    for _ in range(ROUNDS):
        gaps = points[:, None] - points
        pull = weights * distances / np.maximum(np.linalg.norm(gaps, axis=2), 1e-9)
        points = solver @ (pull[..., None] * gaps).sum(axis=1)
    points = points @ np.linalg.svd(points)[2].T  # its long side lies flat
    points = _apart(points * STEP)
    return points - points.min(axis=0) + MARGIN


def _apart(points: Array) -> Array:
    """Pushes nodes away from each other until their labels have room."""
    for _ in range(ROUNDS // 4):
        gaps = (points[:, None] - points) / LABEL
        lengths = np.maximum(np.linalg.norm(gaps, axis=2, keepdims=True), 1e-9)
        points = points + (gaps / lengths * np.maximum(1 - lengths, 0)).sum(axis=1) * LABEL / 3
    return points


def _paths(edges: list[tuple[int, int]], points: Array) -> list[str]:
    alike, drawn = Counter(map(frozenset, edges)), Counter[frozenset[int]]()
    degrees = Counter(node for edge in edges for node in edge)
    gaps = {node: NODE_GAP + min(degree, 16) for node, degree in degrees.items()}  # a hub's arrowheads need room
    paths = []
    for head, tail in edges:
        start, end, pair = points[head], points[tail], frozenset((head, tail))
        if head == tail:
            loop = 44 + 14 * drawn[pair]
            paths.append(f"M{start[0] - 6:.0f},{start[1] + 9:.0f}c-30,{loop} 42,{loop} 12,2")
        else:
            across = _unit(points[max(pair)] - points[min(pair)])[::-1] * [1, -1]
            middle = (start + end) / 2 + across * BEND * (drawn[pair] - (alike[pair] - 1) / 2)
            start, end = (points[node] + _unit(middle - points[node]) * gaps[node] for node in (head, tail))
            paths.append("M{:.0f},{:.0f}Q{:.0f},{:.0f} {:.0f},{:.0f}".format(*start, *middle, *end))
        drawn[pair] += 1
    return paths


def _unit(vector: Array) -> Array:
    return vector / max(float(np.linalg.norm(vector)), 1e-9)
