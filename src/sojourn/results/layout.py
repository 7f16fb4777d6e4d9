"""The report of a run as titled grids of text, for the terminal and for pages alike."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from sojourn.declare import looks, registry
from sojourn.declare.looks import Column, Listing, Named, Report

if TYPE_CHECKING:
    from sojourn.kernel.timeline import Timeline

ROWS_SHOWN = 200

_ENDINGS = {
    "count": "ended when START's count was reached",
    "until": "ended at its time limit",
    "empty": "ended when nothing more could happen",
    "stop": "ended by STOP",
    "interrupted": "interrupted, so these figures are of an unfinished run",
    "error": "failed",
    None: "still running",
}
# The dicts in a result's data that are no section of components.
_NOT_SECTIONS = {"savevalues", "entities", "live", "names"}


class Marked(str):
    """A cell that stands out on a page."""

    is_marked = True


class Grid(NamedTuple):
    """A table of text under a title.

    Attributes:
        title: The words above it.
        headings: One for each column.
        rows: The cells, row by row.
        text_columns: The numbers of the columns that are aligned left. The others are aligned right.
        omitted: How many further rows were cut.
    """

    title: str
    headings: list[str]
    rows: list[list[str]]
    text_columns: tuple[int, ...] = (0,)
    omitted: int = 0


def figure_text(figure: object, share: bool = False) -> str:
    """Writes a figure with four significant digits, or all of its whole part. A `share` is a percentage."""
    if figure is None:
        return "–"
    if isinstance(figure, Mapping):
        return ", ".join(f"{name} {figure_text(value)}" for name, value in figure.items())
    if not isinstance(figure, int | float):
        return str(figure)
    if share:
        return f"{figure:.1%}"
    if 1000 <= abs(figure) < 1e15:
        return f"{figure:,.0f}"
    return f"{figure:.4g}"


def value_text(value: object) -> str:
    """Writes a savevalue's value in at most about 100 characters."""
    if value is None or isinstance(value, float):
        return "–" if value is None else f"{value:.10g}"
    text = json.dumps(value[:100] if isinstance(value, list | str) else value, ensure_ascii=False)
    size = f" ({len(value):,} items)" if isinstance(value, list | dict) else ""
    return text if len(text) <= 100 else f"{text[:80]}…{size}"


def shortened(name: str, most: int) -> str:
    """Cuts a name to `most` characters. Long names tend to differ at their ends, so the middle goes."""
    half = most // 2
    return name if len(name) <= most else f"{name[: half - 1]}…{name[-half:]}"


def timeline_in(data: Mapping[str, Any]) -> Timeline | None:
    """Returns the timeline of a run's result, or None if the run has no dates."""
    if not (dates := data.get("dates")) or not dates["to"]:
        return None
    from sojourn.kernel.timeline import Timeline

    return Timeline(dates["unit_seconds"], dates["from"], dates["zone"] or "")


def date_in(data: Mapping[str, Any], time: float) -> str:
    """Returns the date of a time in a run's result, or "" if the run has no dates."""
    timeline = timeline_in(data)
    return "" if timeline is None else timeline.shown(time)


def summary(data: Mapping[str, Any]) -> list[str]:
    """Returns the sentences that open a report: how and when the run ended, and how many entities it had."""
    unit = f" {data['unit']}" if data["unit"] else ""
    entities = data["entities"]
    lines = [f"Time {data['time']:,.10g}{unit}, {_ENDINGS[data['stop']]}. Seed {data['seed']}."]
    if dates := data.get("dates"):
        zone = f" ({dates['zone']})" if dates["zone"] else ""
        lines.append(f"From {dates['from']}{' to ' * bool(dates['to'])}{dates['to']}{zone}.")
    if data["warmup"]:
        start = date_in(data, data["warmup"]) or f"time {data['warmup']:,.10g}"
        lines.append(f"Statistics are measured from {start}, after the warm-up.")
    if live := data.get("live"):
        paced = "Followed the wall clock for {seconds:,.1f} s at speed {speed:g}; "
        lines.append((paced + "lag {mean_lag:.3f} s on average, {max_lag:.3f} s at most.").format_map(live))
    virtual = f" (and {entities['virtual']:,} virtual)" if entities["virtual"] else ""
    counts = "{arrived:,} arrived, {ended:,} ended, {inside:,} still inside".format_map(entities)
    lines.append(f"Entities: {counts}{virtual}.")
    if left := data.get("left_waiting"):
        lines.append(f"Left waiting, since nothing more can free them: {'; '.join(left)}.")
    return lines


def grid(title: str, headings: Sequence[str], rows: Sequence[list[str]], texts: Sequence[int] = (0,)) -> Grid:
    """Returns a table of the first rows, which says how many more there are. `texts` are its columns of text."""
    return Grid(title, list(headings), list(rows[:ROWS_SHOWN]), tuple(texts), max(0, len(rows) - ROWS_SHOWN))


def _listing_grid(listing: Listing) -> Grid:
    declared = {key: Column(one) if isinstance(one, str) else one for key, one in listing.columns.items()}
    columns = {
        key: one for key, one in declared.items() if not one.optional or any(row.get(key) for row in listing.rows)
    }
    rows = [
        [figure_text(one.read(row) if one.read else row.get(key), one.share) for key, one in columns.items()]
        for row in listing.rows
    ]
    texts = tuple(at for at, one in enumerate(columns.values()) if one.text)
    return grid(listing.title, [one.heading for one in columns.values()], rows, texts)


def _resource_listings(resources: Named) -> Iterator[Listing]:
    by_kind: dict[str, dict[str, looks.Figures]] = {}
    for name, figures in resources.items():
        parts = {f"{name}: {item}": own for item, own in figures.get("items", {}).items()}
        by_kind.setdefault(figures["kind"], {}).update(parts or {name: figures})
    for kind, named in by_kind.items():
        report = looks.REPORTS.get(kind) or Report(kind.capitalize(), looks.WAITED_AT)
        yield looks.by_name(report.title, report.columns, named)
        if report.more:
            yield from report.more(named)


def _load_views(data: Mapping[str, Any]) -> None:
    """Imports Sojourn's own views, and those of other packages only if the data has something that ours lack."""
    registry.load_own("view")
    kinds = {one["kind"] for one in data["resources"].values()}
    sections = {key for key, value in data.items() if isinstance(value, Mapping)} - _NOT_SECTIONS
    if kinds - looks.REPORTS.keys() or sections - {section for _, section, _ in looks.SECTION_REPORTS}:
        registry.load("view")


def _where(block: Mapping[str, Any]) -> str:
    return (
        f"{block.get('context') or block['file']}:{block['line']}"
        if "file" in block or "context" in block
        else str(block["line"])
    )


def figure_grids(data: Mapping[str, Any]) -> Iterator[Grid]:
    """Yields the tables that the components' views declare, and then that of the savevalues."""
    _load_views(data)
    yield from map(_listing_grid, _resource_listings(data["resources"]))
    for _, section, listings in sorted(looks.SECTION_REPORTS, key=lambda declared: declared[:2]):
        if data.get(section):
            yield from map(_listing_grid, listings(data[section], data))
    if data["savevalues"]:
        yield grid(
            "Savevalues",
            ["Name", "Value"],
            [[name, value_text(value)] for name, value in data["savevalues"].items()],
            (0, 1),
        )


def block_grids(data: Mapping[str, Any]) -> Iterator[Grid]:
    """Yields the table of each block's entries, and that of the blocks where entities still are."""

    def row(block: Mapping[str, Any]) -> list[str]:
        text = block.get("text", block["name"])
        return [_where(block), text if len(text) <= 52 else f"{text[:51]}…"]

    blocks = data["blocks"]
    if blocks:
        rows = [
            [*row(block), f"{block['entries']:,}", f"{block['current']:,}" if block["current"] else ""]
            for block in blocks
        ]
        yield grid("Blocks", ["Line", "Block", "Entries", "Here now"], rows, (1,))
    occupied = sorted((block for block in blocks if block["current"]), key=lambda block: -block["current"])
    if occupied:
        yield grid(
            "Still inside",
            ["Line", "Block", "Entities"],
            [[*row(block), f"{block['current']:,}"] for block in occupied],
            (1,),
        )


def histogram_bars(histogram: Mapping[str, Any]) -> list[tuple[str, float]]:
    """Returns a label and a share of the whole for each bin, and for each overflow that has anything."""
    edges = [f"{edge:.10g}" for edge in histogram["edges"]]
    bars = [
        (f"{low} to {high}", count) for low, high, count in zip(edges, edges[1:], histogram["counts"], strict=False)
    ]
    if histogram["below"]:
        bars.insert(0, (f"below {edges[0]}", histogram["below"]))
    if histogram["above"]:
        bars.append((f"{edges[-1]} and up", histogram["above"]))
    total = sum(count for _, count in bars)
    return [(label, count / total) for label, count in bars]
