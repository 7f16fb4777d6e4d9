"""The charts of a run's costs, and of its staff on duty against demand over the week."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from statistics import fmean
from typing import Any

from sojourn.files.weekdays import DAYS
from sojourn.results.html import charts
from sojourn.results.html.axis import Axis
from sojourn.results.html.frame import Chart, Frame, colour
from sojourn.results.week import HOURS

_CHARTS_SHOWN = 12
_BARS_SHOWN = 15


class _Week(Axis):
    """The hours of a week, with a tick at the start of each day."""

    def __init__(self) -> None:
        super().__init__([0, HOURS], tight=True)
        self.step, self.ticks = 24, [24.0 * day for day in range(7)]

    def label(self, tick: float) -> str:
        return DAYS[int(tick) // 24]


def staffing_charts(data: Mapping[str, Any]) -> Iterator[Chart]:
    """Yields the cost of each resource, and a chart of the week for each rostered resource."""
    costs = [(name, one["cost"]) for name, one in data["resources"].items() if "cost_of" in one]
    if len(costs) > 1:
        caption = f"The highest {_BARS_SHOWN} of {len(costs):,}." if len(costs) > _BARS_SHOWN else ""
        yield charts.bars("Cost", dict(sorted(costs, key=lambda pair: -pair[1])[:_BARS_SHOWN]), caption=caption)
    for name, week in list(data.get("week", {}).items())[:_CHARTS_SHOWN]:
        yield from week_charts({f"{name} over the week": [week]})


def week_charts(weeks: Mapping[str, Sequence[Mapping[str, Any]]]) -> Iterator[Chart]:
    """Yields a chart for each title, of a resource's mean week in some runs. They are all drawn to one scale."""
    drawn = {title: _lines(runs) for title, runs in weeks.items()}
    top = max(value or 0 for lines in drawn.values() for values in lines.values() for value in values)
    for title, lines in drawn.items():
        yield _week_chart(title, lines, top)


def _lines(runs: Sequence[Mapping[str, Any]]) -> dict[str, list[float | None]]:
    def means(*figures: str) -> list[float | None]:
        hours = (
            [sum(run[one][at] for one in figures) for run in runs if run["busy"][at] is not None] for at in range(HOURS)
        )
        return [fmean(values) if values else None for values in hours]

    return {"on duty" if runs[0]["has_staff"] else "capacity": means("on_duty"), "demand": means("busy", "waiting")}


def _week_chart(title: str, lines: Mapping[str, Sequence[float | None]], top: float) -> Chart:
    frame = Frame(_Week(), Axis([0, top]), "")
    for at, (label, values) in enumerate(lines.items()):
        # A run of less than a week leaves gaps.
        for _, run in groupby(enumerate(values), lambda pair: pair[1] is None):
            points = [(hour + edge, value) for hour, value in run if value is not None for edge in (0, 1)]
            if points:
                frame.trace("polyline", f"sj-line {colour(at)}" + " sj-thin" * at, points, label)
    caption = "The mean in each hour. Demand is the units held and the requests waiting."
    legend = [(label, colour(at)) for at, label in enumerate(lines)]
    return frame.chart(title, caption, legend)
