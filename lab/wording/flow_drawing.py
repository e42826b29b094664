"""A control-flow graph as SVG. A block's left half is coloured by its estimate, its right by the exact value.

Blocks lie in rows, below all that lead to them by a forward edge. An edge that passes a row takes a narrow
place in it, so that it never crosses a block. The drawing has no style sheet and no script; edges take the
colour of the text around it.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from math import isclose, log10
from statistics import fmean
from typing import Any

from lab.analysis.flow import Edge, solve

MAX_BLOCKS = 500

_WIDTH, _HEIGHT, _ROW, _GAP = 124, 40, 76, 18
_SWEEPS = 4
_COLD, _ONCE, _HOT = (147, 190, 240), (250, 244, 222), (246, 130, 92)
_INK, _WRONG = "#1b1f27", "#d6204b"


@dataclass(eq=False)
class _Place:
    """Of a block, or with no width of an edge that passes."""

    row: int
    width: int = 0
    x: float = 0.0
    above: list["_Place"] = field(default_factory=list)
    below: list["_Place"] = field(default_factory=list)

    @property
    def top(self) -> int:
        return _GAP + self.row * _ROW


def draw(flow: Mapping[str, Any]) -> str:
    """`flow` is that key of the subject protocol. Raises ValueError if it makes no sense."""
    estimates = [float(estimate) for estimate in flow["estimates"]]
    if len(estimates) > MAX_BLOCKS:
        return _svg(420, 30, [_text(210, 20, f"{len(estimates)} blocks: at most {MAX_BLOCKS} are drawn")])
    edges: list[Edge] = [(source, target, probability) for source, target, probability in flow["edges"]]
    exact = solve(len(estimates), edges)
    blocks = [_Place(row, _WIDTH) for row in _rows(len(estimates), edges)]
    routes = [_route(blocks[source], blocks[target]) for source, target, _ in edges]
    places = [*blocks, *(place for route in routes for place in route[1:-1])]
    _spread(places)
    shapes = [_edge(edge, route) for edge, route in zip(edges, routes, strict=True)]
    shapes += [_block(index, *each) for index, each in enumerate(zip(blocks, estimates, exact, strict=True))]
    width = max(place.x + place.width / 2 for place in places) + 2 * _GAP
    return _svg(width, max(place.top for place in places) + _HEIGHT + _GAP, shapes)


def _rows(count: int, edges: Sequence[Edge]) -> list[int]:
    targets: list[list[int]] = [[] for _ in range(count)]
    for source, target, _ in edges:
        targets[source].append(target)
    finished: dict[int, int] = {}
    seen: set[int] = set()
    path: list[tuple[int, Iterator[int]]] = [(-1, iter(range(count)))]
    while path:
        block, rest = path[-1]
        if (following := next((each for each in rest if each not in seen), None)) is None:
            finished[path.pop()[0]] = len(finished)
        else:
            seen.add(following)
            path.append((following, iter(targets[following])))
    rows = [0] * count
    for block in sorted(range(count), key=finished.__getitem__, reverse=True):
        for target in targets[block]:
            if finished[target] < finished[block]:
                rows[target] = max(rows[target], rows[block] + 1)
    return rows


def _route(source: _Place, target: _Place) -> list[_Place]:
    """A back edge leaves at the bottom and arrives at the top too, so it passes the rows of both its ends."""
    if target.row > source.row:
        route = linked = [source, *map(_Place, range(source.row + 1, target.row)), target]
    else:
        route = [source, *map(_Place, range(source.row, target.row - 1, -1)), target]
        linked = route[-2:0:-1]
        linked[0].above.append(target)
        linked[-1].below.append(source)
    for upper, lower in pairwise(linked):
        upper.below.append(lower)
        lower.above.append(upper)
    return route


def _spread(places: Sequence[_Place]) -> None:
    """Sweep down and up, moving each place towards its neighbours in the row before."""
    rows: list[list[_Place]] = [[] for _ in range(max(place.row for place in places) + 1)]
    for place in places:
        rows[place.row].append(place)
    for sweep in range(2 * _SWEEPS + 1):
        for row in reversed(rows) if sweep % 2 else rows:
            for place in row:
                neighbours = place.below if sweep % 2 else place.above
                place.x = fmean(each.x for each in neighbours or [place])
            row.sort(key=lambda place: round(place.x))
            _separate(row)
    left = min(place.x - place.width / 2 for place in places) - _GAP
    for place in places:
        place.x -= left


def _separate(row: Sequence[_Place]) -> None:
    """The least movement that leaves a gap between neighbours: those that collide move as one group."""
    offsets = list(accumulate(((a.width + b.width) / 2 + _GAP for a, b in pairwise(row)), initial=0.0))
    groups: list[list[float]] = []
    for place, offset in zip(row, offsets, strict=True):
        groups.append([place.x - offset])
        while len(groups) > 1 and fmean(groups[-2]) > fmean(groups[-1]):
            groups[-2:] = [groups[-2] + groups[-1]]
    starts = [start for group in groups for start in [fmean(group)] * len(group)]
    for place, start, offset in zip(row, starts, offsets, strict=True):
        place.x = start + offset


def _edge(edge: Edge, route: Sequence[_Place]) -> str:
    source, target = route[0], route[-1]
    is_back = target.row <= source.row
    start, end = _port(source, route[1]), _port(target, route[-2])
    # Each stretch is straight: its x, the y at which it begins and ends, and whether it runs down (1) or up.
    stretches = [(start, source.top + _HEIGHT, source.top + _HEIGHT, 1)]
    for place in route[1:-1]:
        top, bottom = place.top, place.top + _HEIGHT
        stretches.append((place.x, bottom, top, -1) if is_back else (place.x, top, bottom, 1))
    stretches.append((end, target.top - 6, target.top - 6, 1))
    path = f"M{start:.0f} {source.top + _HEIGHT}"
    for (x, _, y, way), (next_x, next_y, last_y, next_way) in pairwise(stretches):
        path += (
            f"C{x:.0f} {y + 16 * way} {next_x:.0f} {next_y - 16 * next_way} {next_x:.0f} {next_y}V{last_y}"
        )
    width, dashes = 0.8 + 1.4 * edge[2], ' stroke-dasharray="5 3"' if is_back else ""
    return (
        f'<g class="edge" opacity="0.65"><title>B{edge[0]:d} to B{edge[1]:d}: {edge[2]:.6g}</title>'
        f'<path d="{path}" fill="none" stroke="currentColor" stroke-width="{width:.1f}"{dashes}/>'
        f'<path d="M{end:.0f} {target.top}l-4 -7h8z"/></g>'
    )


def _port(block: _Place, towards: _Place) -> float:
    reach = _WIDTH / 2 - 12
    return block.x + max(-reach, min(reach, (towards.x - block.x) / 2))


def _block(index: int, place: _Place, estimate: float, exact: float) -> str:
    half, agrees = _WIDTH // 2, isclose(estimate, exact, rel_tol=0.01, abs_tol=1e-30)
    outline = f'stroke="{_INK}" stroke-width="0.7"' if agrees else f'stroke="{_WRONG}" stroke-width="2.5"'
    return (
        f'<g class="block" data-block="{index}" transform="translate({place.x - half:.0f} {place.top})" '
        f'fill="{_INK}"><title>B{index}: estimated {estimate:.6g}, exact {exact:.6g}</title>'
        f'<rect width="{half}" height="{_HEIGHT}" fill="{_colour(estimate)}"/>'
        f'<rect x="{half}" width="{half}" height="{_HEIGHT}" fill="{_colour(exact)}"/>'
        f'<rect width="{_WIDTH}" height="{_HEIGHT}" fill="none" {outline}/>'
        f'<g font-weight="bold">{_text(half, 15, f"B{index}")}</g>'
        f"{_text(half // 2, 32, f'{estimate:.3g}')}{_text(half, 32, '=' if agrees else '≠')}"
        f"{_text(half * 3 // 2, 32, f'{exact:.3g}')}</g>"
    )


def _colour(frequency: float) -> str:
    """One scale for every graph, so that two can be compared: blue at a thousandth, red at a thousand."""
    heat = max(-1.0, min(1.0, log10(frequency) / 3)) if frequency > 0 else -1.0
    mixed = (
        once + (far - once) * abs(heat) for once, far in zip(_ONCE, _HOT if heat > 0 else _COLD, strict=True)
    )
    return "#" + bytes(map(round, mixed)).hex()


def _text(x: int, y: int, text: str) -> str:
    return f'<text x="{x}" y="{y}">{text}</text>'


def _svg(width: float, height: float, shapes: Sequence[str]) -> str:
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" class="flow" width="{width:.0f}" height="{height:.0f}" '
        f'viewBox="0 0 {width:.0f} {height:.0f}" role="img" aria-label="Control-flow graph: each block with '
        'its estimated and its exact frequency" fill="currentColor" font-family="sans-serif" font-size="11" '
        f'text-anchor="middle">{"".join(shapes)}</svg>'
    )
