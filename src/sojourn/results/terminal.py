"""The report of a run, for a terminal."""

from __future__ import annotations

import io
import sys
from collections.abc import Callable, Mapping
from typing import Any

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from sojourn.errors import printable
from sojourn.results import layout
from sojourn.results.console import READABLE, readable
from sojourn.results.layout import Grid

_BAR_WIDTH = 36
_HISTOGRAMS_SHOWN = 6
_BARS_SHOWN = 60
_BLOCKS_SHOWN = 40


def plain(text: str, style: str = "") -> Text:
    """Returns text that Rich will not read as markup, and that cannot drive the terminal."""
    return Text(printable(text), style=style)


def print_grid(console: Console, grid: Grid) -> None:
    """Prints a table under its title."""
    # Stand-ins are wider than what they stand for, so they are put in before the columns are measured.
    headings, *rows = ([readable(cell, console.encoding) for cell in row] for row in (grid.headings, *grid.rows))
    console.print()
    console.print(plain(grid.title, "bold cyan"))
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 0, 0, 1), header_style="dim")
    widths = []
    for at, heading in enumerate(headings):
        # Headings wrap, and cells are never cut: a report too wide for the terminal runs over.
        widths.append(max(map(cell_len, [*heading.split(), *(row[at] for row in rows)])))
        table.add_column(plain(heading), justify="left" if at in grid.text_columns else "right", width=widths[-1])
    for row in rows:
        table.add_row(*map(plain, row))
    table.width = sum(widths) + 2 * len(widths) - 2
    console.print(table, crop=False)
    if grid.omitted:
        console.print(plain(f"and {grid.omitted:,} more; --json has them all", "dim"))


def _print_histogram(console: Console, name: str, table: Mapping[str, Any]) -> None:
    bars = layout.histogram_bars(table["histogram"])
    if len(bars) > _BARS_SHOWN:
        return
    console.print()
    console.print(plain(f"{name}: share of {'the time' if table.get('weighted_by_time') else 'the values'}", "cyan"))
    tallest = max(share for _, share in bars)
    width = max(len(label) for label, _ in bars)
    for label, share in bars:
        eighths = round(8 * _BAR_WIDTH * share / tallest)
        bar = "█" * (eighths // 8) + " ▏▎▍▌▋▊▉"[eighths % 8].strip()
        console.print(Text.assemble(f"{label:>{width}} {share:6.1%} ", (bar, "blue")), soft_wrap=True)


def print_report(console: Console, data: Mapping[str, Any]) -> None:
    """Prints the report of a run from its `Result.data`."""
    if data.get("reports"):
        # A classic model's reports, in the layout that its users know.
        console.out("\n\n\n".join(report["text"] for report in data["reports"]), highlight=False)
        if data["stop"] not in ("count", "until"):
            console.out(f"\n{layout.summary(data)[0]}", highlight=False)
        return
    console.print(plain(data["model"], "bold"), soft_wrap=True)
    for line in layout.summary(data):
        console.print(plain(line), soft_wrap=True)
    for grid in layout.figure_grids(data):
        print_grid(console, grid)
    drawn = [(name, table) for name, table in data["tables"].items() if table.get("histogram") and table["count"] > 1]
    for name, table in drawn[:_HISTOGRAMS_SHOWN]:
        _print_histogram(console, name, table)
    grids = list(layout.block_grids(data))
    # So long a list would push the figures off the screen.
    is_long = len(data["blocks"]) > _BLOCKS_SHOWN
    for grid in grids[1:] if is_long else grids:
        print_grid(console, grid)
    if is_long:
        console.print()
        console.print(plain(f"--report and --json have the entries of the {len(data['blocks']):,} blocks.", "dim"))


def printed(show: Callable[[Console], None]) -> str:
    """Returns what `show` prints on a console, in characters that standard output can take."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    with io.TextIOWrapper(io.BytesIO(), encoding, READABLE, newline="") as text:
        show(Console(file=text, width=120, force_terminal=False, force_jupyter=False))
        text.seek(0)
        return text.read()


def report_text(data: Mapping[str, Any]) -> str:
    """Returns the report of a run as plain text."""
    return printed(lambda console: print_report(console, data))
