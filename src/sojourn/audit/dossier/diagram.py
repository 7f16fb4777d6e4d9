"""Lays a network out in rows from the top down, with its arrows led between the boxes."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from graphlib import TopologicalSorter
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

from sojourn.audit.dossier.network import Box, Network

BOX_WIDTH, BOX_HEIGHT = 184, 64
_ROW, _GAP, _LANE, _MARGIN, _LOOP = 128, 22, 30, 8, 64
_HEAD = 8
_SWEEPS = 8
_TITLE_SHOWN = 22

Move = tuple[int, int]
Point = tuple[float, float]


class Placed(NamedTuple):
    box: Box
    title: str
    x: float
    y: float


class Arrow(NamedTuple):
    """Its path runs downwards, with a head at each end that entities went to."""

    path: str
    width: float
    label: str
    place: Point
    points_down: bool
    points_up: bool


class Diagram(NamedTuple):
    width: float
    height: float
    boxes: list[Placed]
    arrows: list[Arrow]


@dataclass(eq=False)
class _Spot:
    """A box, or the room that an arrow needs as it passes a row. `after` is further room at its right."""

    row: int
    width: float
    after: float = 0.0
    x: float = 0.0
    above: list[_Spot] = field(default_factory=list)
    below: list[_Spot] = field(default_factory=list)


def _rows(network: Network) -> list[int]:
    """The busiest moves point down; one that would close a circle is left to point up."""
    later: list[set[int]] = [{at} for at in range(len(network.boxes))]
    before: dict[int, list[int]] = {at: [] for at in range(len(network.boxes))}
    for origin, target in network.moves:
        if origin != target:
            upper, lower = (target, origin) if origin in later[target] else (origin, target)
            before[lower].append(upper)
            for reached in (one for one in later if upper in one):
                reached |= later[lower]
    rows = [0] * len(before)
    for at in TopologicalSorter(before).static_order():
        rows[at] = max((rows[upper] + 1 for upper in before[at]), default=0)
    for at in (at for at, uppers in before.items() if not uppers):
        rows[at] = min((rows[lower] - 1 for lower, uppers in before.items() if at in uppers), default=0)
    return rows


def _spread(row: list[_Spot], wanted: list[float]) -> None:
    """Puts each spot as near to where it is wanted as its neighbours allow, by pooling those that would overlap."""
    offsets = [0.0]
    for left, right in pairwise(row):
        offsets.append(offsets[-1] + (left.width + right.width) / 2 + left.after + _GAP)
    pools: list[list[float]] = []
    for place, offset in zip(wanted, offsets, strict=True):
        pools.append([place - offset])
        while len(pools) > 1 and fmean(pools[-2]) > fmean(pools[-1]):
            pools[-2:] = [pools[-2] + pools[-1]]
    for spot, base, offset in zip(row, (fmean(pool) for pool in pools for _ in pool), offsets, strict=True):
        spot.x = base + offset


def _arrange(spots: list[_Spot]) -> None:
    rows: dict[int, list[_Spot]] = defaultdict(list)
    for spot in spots:
        rows[spot.row].append(spot)
    for sweep in range(_SWEEPS + 1):
        is_down = sweep % 2 == 0
        for number in sorted(rows, reverse=not is_down):
            guides = {spot: (spot.above if is_down else spot.below) or [spot] for spot in rows[number]}
            wanted = {spot: fmean(guide.x for guide in own) for spot, own in guides.items()}
            rows[number].sort(key=wanted.__getitem__)
            _spread(rows[number], [wanted[spot] for spot in rows[number]])
    left = min(spot.x - spot.width / 2 for spot in spots) - _MARGIN
    for spot in spots:
        spot.x -= left


def _top(spot: _Spot) -> float:
    return _MARGIN + _ROW * spot.row


def _ports(chains: dict[Move, list[_Spot]]) -> dict[tuple[Move, int], float]:
    """Where each arrow leaves its upper box (0) and meets its lower one (-1), in an order that keeps them apart."""
    sides: dict[tuple[_Spot, int], list[tuple[float, Move]]] = defaultdict(list)
    for move, chain in chains.items():
        sides[chain[0], 0].append((chain[1].x, move))
        sides[chain[-1], -1].append((chain[-2].x, move))
    ports = {}
    for (spot, end), arrows in sides.items():
        pitch = min(56.0, (BOX_WIDTH - 30) / len(arrows))
        for at, (_, move) in enumerate(sorted(arrows)):
            ports[move, end] = spot.x + pitch * (at - (len(arrows) - 1) / 2)
    return ports


def _curve(points: list[Point]) -> str:
    pieces = [f"M{points[0][0]:.1f},{points[0][1]:.1f}"]
    for (x0, y0), (x1, y1) in pairwise(points):
        pieces.append(f"C{x0:.1f},{(y0 + y1) / 2:.1f} {x1:.1f},{(y0 + y1) / 2:.1f} {x1:.1f},{y1:.1f}")
    return " ".join(pieces)


def _label_place(points: list[Point], taken: list[Point]) -> Point:
    """The first place along the arrow that is clear of the other labels; its middle is preferred."""
    places = [
        (x0 + (x1 - x0) * t * t * (3 - 2 * t), y0 + (y1 - y0) * t * (1.5 - 1.5 * t + t * t))
        for t in (0.5, 0.25, 0.7)
        for (x0, y0), (x1, y1) in [*pairwise(points)][1::2] + [*pairwise(points)][::2]
    ]
    clear = (one for one in places if all(abs(one[0] - x) > 60 or abs(one[1] - y) > 13 for x, y in taken))
    taken.append(next(clear, places[0]))
    return round(taken[-1][0], 1), round(taken[-1][1], 1)


def _arrows(network: Network, boxes: list[_Spot], chains: dict[Move, list[_Spot]]) -> Iterator[Arrow]:
    def width(count: int) -> float:
        return round(1 + 3 * math.sqrt(count / max(network.moves.values())), 1)

    ports = _ports(chains)
    labels: list[Point] = []
    for move, (upper, *between, lower) in chains.items():
        down, up = network.moves.get(move, 0), network.moves.get(move[::-1], 0)
        points = [(ports[move, 0], _top(upper) + BOX_HEIGHT + _HEAD * bool(up))]
        points += [(spot.x, _top(spot) + drop) for spot in between for drop in (0, BOX_HEIGHT)]
        points.append((ports[move, -1], _top(lower) - _HEAD * bool(down)))
        label = f"↓{down:,} ↑{up:,}" if down and up else f"{down + up:,}"
        yield Arrow(_curve(points), width(max(down, up)), label, _label_place(points, labels), bool(down), bool(up))
    for at, box in enumerate(boxes):
        if count := network.moves.get((at, at)):
            x, y = round(box.x + BOX_WIDTH / 2, 1), _top(box)
            path = f"M{x},{y + 46} c48,14 48,-36 {_HEAD},-28"
            yield Arrow(path, width(count), f"{count:,}", (x + 40, y + 8), True, False)


def diagram_of(network: Network) -> Diagram:
    boxes = [_Spot(row, BOX_WIDTH, _LOOP * ((at, at) in network.moves)) for at, row in enumerate(_rows(network))]
    chains: dict[Move, list[_Spot]] = {}
    for move in (move for move in network.moves if move[0] != move[1]):
        first, last = sorted(move, key=lambda at: boxes[at].row)
        if (first, last) in chains:
            continue
        upper, lower = boxes[first], boxes[last]
        chains[first, last] = [upper, *(_Spot(row, _LANE) for row in range(upper.row + 1, lower.row)), lower]
        for higher, next_down in pairwise(chains[first, last]):
            higher.below.append(next_down)
            next_down.above.append(higher)
    spots = [*boxes, *(spot for chain in chains.values() for spot in chain[1:-1])]
    _arrange(spots)
    arrows = list(_arrows(network, boxes, chains))
    placed = [
        Placed(box, _shortened(box.title), round(spot.x - BOX_WIDTH / 2, 1), _top(spot))
        for box, spot in zip(network.boxes, boxes, strict=True)
    ]
    width = max(spot.x + spot.width / 2 + spot.after for spot in spots) + _MARGIN
    return Diagram(round(width), max(map(_top, spots)) + BOX_HEIGHT + _MARGIN, placed, arrows)


def _shortened(title: str) -> str:
    """Long names tend to differ at their ends, so the middle goes."""
    half = _TITLE_SHOWN // 2
    return title if len(title) <= _TITLE_SHOWN else f"{title[: half - 1]}…{title[-half:]}"
