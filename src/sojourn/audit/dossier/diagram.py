"""A section's flow as a picture: its blocks in a column, with the jumps between them at the left."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from sojourn.results.html.frame import WIDTH, Chart, Shape, colour
from sojourn.results.layout import figure_text

BLOCKS_DRAWN = 80
_ROW, _BOX, _LEFT, _RIGHT, _INDENT, _LANE, _LETTER = 32, 22, 84, 400, 12, 9, 6.3
_KINDS = ("passes", "takes time", "decides", "never entered")
_COLOURS = (0, 1, 2, 7)


def measured(block: Mapping[str, Any]) -> str:
    return f"{block['entries']:,}" + (f" × {figure_text(block['mean_time'])}" if block["mean_time"] else "")


def _text(text: str, x: float, y: float, anchor: str = "start", style: str = "", tip: str = "") -> Shape:
    return Shape("text", {"class": style, "x": x, "y": y, "text-anchor": anchor}, text, tip)


def flow_chart(section: Mapping[str, Any]) -> Chart:
    blocks = section["blocks"][:BLOCKS_DRAWN]
    links = [link for link in section["links"] if max(link["from"], link["to"]) < len(blocks)]
    lefts = [_LEFT + _INDENT * min(block["depth"], 8) for block in blocks]
    shapes: list[Shape] = []
    lanes: list[list[tuple[int, int]]] = []
    for link in sorted(links, key=lambda link: abs(link["to"] - link["from"])):
        origin, target = link["from"], link["to"]
        style = f"sj-line sj-thin {colour(7)}" if link["count"] else "sj-reference"
        if target == origin + 1:
            x, y = (_LEFT + _RIGHT) / 2, _ROW * target
            path = f"M{x},{y - _ROW + _BOX} V{y} m-3,-4 l3,4 l3,-4"
        else:
            low, high = sorted((origin, target))
            free = (at for at, lane in enumerate(lanes) if all(high < top or low > end for top, end in lane))
            lane = next(free, len(lanes))
            lanes += [[]] if lane == len(lanes) else []
            lanes[lane].append((low, high))
            x, y = _LEFT - _LANE * (min(lane, 3) + 1.5), _ROW * origin + 15
            path = f"M{lefts[origin]},{y} H{x} V{_ROW * target + 7} H{lefts[target]} m-4,-3 l4,3 l-4,3"
            shapes.append(_text(f"{link['count']:,}", x - 3, y + 4, "end", "sj-strong"))
        shapes.insert(0, Shape("path", {"class": style, "d": path}, tip=f"{link['count']:,}"))
    for at, (block, left) in enumerate(zip(blocks, lefts, strict=True)):
        decides = sum(link["from"] == at for link in links) > 1
        kind = 3 if not block["entries"] else 1 if block["mean_time"] else 2 if decides else 0
        box = {"x": left, "y": _ROW * at, "width": _RIGHT - left, "height": _BOX, "rx": 5}
        shapes.append(Shape("rect", {"class": f"sj-band {colour(_COLOURS[kind])}", **box}))
        label, room = f"{block['line'] or ''}  {block['text']}", int((_RIGHT - left - 12) / _LETTER)
        shown = label if len(label) <= room else f"{label[: room - 1]}…"
        shapes.append(_text(shown, left + 6, _ROW * at + 15, style="sj-strong", tip=label))
        shapes.append(_text(measured(block), _RIGHT + 8, _ROW * at + 15))
    omitted = len(section["blocks"]) - len(blocks)
    caption = f"And {omitted:,} more blocks; --json has them all." if omitted else ""
    legend = [(label, colour(index)) for label, index in zip(_KINDS, _COLOURS, strict=True)]
    return Chart(section["title"], caption, _ROW * len(blocks), shapes, legend, WIDTH)
