"""A network as a matrix of sources by targets, and its picture."""

from collections import defaultdict
from math import log1p

from lxml import etree
from lxml.builder import ElementMaker

from search.networks.build import Network
from search.networks.labels import unique_names

_SVG = "http://www.w3.org/2000/svg"
_MOST_DRAWN = 50
_CELL, _LETTER, _LONGEST_LABEL = 22, 6.6, 40  # pixels, pixels, characters
_PALEST, _DARKEST = (222, 235, 247), (8, 48, 107)


def connectivity_matrix(network: Network, most: int | None = None) -> tuple[list[str], dict[tuple[int, int], int]]:
    """The names, and the distinct papers in each (source, target) cell. An edge without direction counts both ways.

    It holds the brain connections if there are any, and else all edges. Regions that were rolled up to come first.
    """
    edges = [edge for edge in network.edges if edge.fact.type == "connectivity"] or network.edges
    papers: dict[tuple[str, str], set[str]] = defaultdict(set)
    citing: dict[str, set[str]] = defaultdict(set)
    for edge in edges:
        ends = edge.head.key, edge.tail.key
        for cell in [ends] if edge.fact.directed else [ends, ends[::-1]]:
            papers[cell].update(edge.papers)
        for end in ends:
            citing[end].update(edge.papers)
    chosen = sorted(citing, key=lambda key: -len(citing[key]))
    if most and len(chosen) > most:
        # Of nodes that tie at the cut, none is more deserving than another.
        chosen = [key for key in chosen if len(citing[key]) > len(citing[chosen[most]])] or chosen[:most]
    names = unique_names(map(network.nodes.__getitem__, chosen))
    rank = {key: number for number, key in enumerate(network.rolled_up_to)}
    chosen.sort(key=lambda key: (rank.get(key, len(rank)), names[key].casefold()))
    place = {key: number for number, key in enumerate(chosen)}
    cells = {(place[a], place[b]): len(found) for (a, b), found in papers.items() if a in place and b in place}
    return [names[key] for key in place], cells


def heat_map(network: Network) -> bytes:
    names, cells = connectivity_matrix(network, _MOST_DRAWN)
    labels = [name if len(name) <= _LONGEST_LABEL else name[: _LONGEST_LABEL - 1] + "…" for name in names]
    margin = round(max(map(len, labels), default=0) * _LETTER) + 16
    left, top, side = margin, margin + 44, _CELL * len(names)
    tag = ElementMaker(namespace=_SVG, nsmap={None: _SVG})

    def text(words: str, x: float, y: float, anchor: str = "start", **style: str) -> etree._Element:
        return tag.text(words, {"text-anchor": anchor, "x": f"{x:g}", "y": f"{y:g}", **style})

    width, height = max(left + side + 16, 560), top + side + 16
    size = {"width": str(width), "height": str(height)}
    picture = tag.svg({**size, "viewBox": f"0 0 {width} {height}", "font-family": "sans-serif", "font-size": "12"})
    picture.append(tag.rect(size, fill="white"))
    picture.append(text("Papers that state a link from the row to the column", 8, 20, style="font-size:15px"))
    total = len(connectivity_matrix(network)[0])
    note = f" Of {total:,} nodes, the {len(names)} most cited are drawn." if total > len(names) else ""
    picture.append(text(f"A link without a direction counts both ways.{note}", 8, 38, fill="#555"))
    for number, label in enumerate(labels):
        middle = number * _CELL + _CELL / 2 + 4
        picture.append(text(label, left - 6, top + middle, "end"))
        picture.append(text(label, 0, 0, transform=f"translate({left + middle:g} {top - 6}) rotate(-90)"))
    grid = "".join(f"M{left} {top + at}h{side}M{left + at} {top}v{side}" for at in range(0, side + 1, _CELL))
    picture.append(tag.path(d=grid, stroke="#e4e4e4"))
    most = max(cells.values(), default=1)
    for (row, column), papers in sorted(cells.items()):
        depth = log1p(papers - 1) / log1p(most)
        colour = ",".join(
            str(round(pale + (dark - pale) * depth)) for pale, dark in zip(_PALEST, _DARKEST, strict=True)
        )
        x, y = left + column * _CELL, top + row * _CELL
        square = tag.rect(x=str(x), y=str(y), width=str(_CELL), height=str(_CELL), fill=f"rgb({colour})")
        ink = "white" if depth > 0.5 else "black"
        count = text(str(papers), x + _CELL / 2, y + 15, "middle", fill=ink, style="font-size:10px")
        picture.append(tag.g(tag.title(f"{names[row]} to {names[column]}: {papers}"), square, count))
    return etree.tostring(picture, encoding="UTF-8", xml_declaration=False, pretty_print=True)
