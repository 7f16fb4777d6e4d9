"""One case's steps, and what kept it waiting at each."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from sojourn.kernel.lending.units import FAILED
from sojourn.kernel.watchers.history.load import CLOSED, LOCKED
from sojourn.results.history.schedule import NO_STEP, Schedule, name_of
from sojourn.results.layout import Grid, figure_text

CAUSES_SHOWN = 6
_STATES = {FAILED: "out of order", LOCKED: "unavailable", "off_shift": "off shift"}
_OUTCOMES = {"gave_up": "gave up", "dropped": "dropped", "cancelled": "cancelled", "open": "not ended"}


class Cause(NamedTuple):
    """For how much of a wait a resource was "held" by a `case`, had a unit "failed", or was "locked" or "off_shift"."""

    resource: str
    state: str
    case: str | None
    time: float

    def __str__(self) -> str:
        what = f"case {self.case} held {self.resource}" if self.case else f"{self.resource} was {_STATES[self.state]}"
        return f"{what} for {figure_text(self.time)}"


class Step(NamedTuple):
    """One record of a case, in the model's time. `meanwhile` has the causes of its wait, the longest first."""

    activity: str
    resource: str | None
    unit: str | None
    queued: float
    start: float | None
    end: float | None
    wait: float
    suspended: float
    outcome: str
    meanwhile: list[Cause]


@dataclass(frozen=True)
class Story:
    """The steps of one case, in the order in which it asked for them."""

    case: str
    steps: list[Step]
    schedule: Schedule = field(repr=False, compare=False)

    def _grid(self) -> Grid:
        when, rows = self.schedule.when, []
        for step in self.steps:
            causes = [str(cause) for cause in step.meanwhile[:CAUSES_SHOWN]]
            if (more := len(step.meanwhile) - CAUSES_SHOWN) > 0:
                causes.append(f"and {more:,} more")
            name = step.activity if step.unit in (None, step.activity) else f"{step.activity} ({step.unit})"
            end = _OUTCOMES.get(step.outcome) or when(step.end or 0)
            times = [when(step.queued), figure_text(step.wait), "–" if step.start is None else when(step.start)]
            rows.append([name, *times, figure_text(step.suspended), end, "; ".join(causes)])
        headings = ["Step", "Asked", "Waited", "Started", "Stood still", "Ended", "While it waited"]
        title = f"Case {self.case}" + f", with lengths of time in {self.schedule.unit}" * bool(self.schedule.unit)
        return Grid(title, headings, rows, (0, 6))

    def __str__(self) -> str:
        grid = self._grid()
        lines = [grid.title]
        for step, (name, asked, wait, start, still, end, causes) in zip(self.steps, grid.rows, strict=True):
            parts = [f"{name}: asked at {asked}", *[f"waited {wait}"] * (step.wait > 0)]
            parts += [f"started at {start}"] * (step.wait > 0 and step.start is not None)
            parts += [f"stood still for {still}"] * (step.suspended > 0)
            lines.append(", ".join([*parts, f"ended at {end}" if step.outcome == "done" else end]))
            lines += [f"  meanwhile {causes}"] * bool(causes)
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        from sojourn.results.html import Page, Section

        grid = self._grid()
        # With dates the table is too wide for a column of sentences.
        steps = Grid(grid.title, grid.headings[:-1], [row[:-1] for row in grid.rows], (0,))
        waits = [[row[0], row[-1]] for row in grid.rows if row[-1]]
        causes = [Grid(grid.headings[-1], ["Step", "Meanwhile"], waits, (0, 1))] * bool(waits)
        return Page("", [], [Section("", [steps, *causes])], "Story").fragment()


def story_of(schedule: Schedule, case: object) -> Story:
    """Returns the story of a case, or raises KeyError."""
    own = schedule.steps[schedule.steps["case"] == name_of(case)]
    if own.empty:
        span = f"from {schedule.when(schedule.since)} to {schedule.when(schedule.until)}"
        raise KeyError(f"there is no case {name_of(case)} {span}; gantt_from= chooses another part of the run")
    return Story(name_of(case), [_step(schedule, at, row) for at, row in own.to_dict("index").items()], schedule)


def _step(schedule: Schedule, at: object, row: Any) -> Step:
    known = {name: None if isinstance(cell, float) and math.isnan(cell) else cell for name, cell in row.items()}
    waited_to = row["left"] if known["start"] is None else row["start"]
    stops = schedule.stops[schedule.stops["step"] == at]
    still, reached = 0.0, -math.inf
    for start, end in zip(stops["start"], stops["end"], strict=True):
        still, reached = still + max(0.0, end - max(start, reached)), max(reached, end)
    own = [known[name] for name in ("activity", "resource", "unit", "queued", "start", "end")]
    causes = _causes(schedule, row["resource"], row["queued"], waited_to)
    return Step._make([*own, waited_to - row["queued"], still, row["outcome"], causes])


def _causes(schedule: Schedule, resource: str, start: float, end: float) -> list[Cause]:
    if end <= start:
        return []
    bars, cases = schedule.bars, schedule.steps["case"]
    bars = bars[
        (bars["start"] < end) & (bars["end"] > start) & bars["resource"].isin(schedule.members.get(resource, []))
    ]
    times: dict[tuple[str, str, str | None], float] = {}
    for member, _, state, first, last, step in bars.itertuples(index=False):
        if state in (FAILED, CLOSED, LOCKED):
            key = (member, "off_shift" if state == CLOSED else state, None)
        elif step != NO_STEP:
            key = (member, "held", cases[step])
        else:
            continue
        times[key] = times.get(key, 0.0) + min(end, last) - max(start, first)
    return sorted((Cause(*key, time) for key, time in times.items()), key=lambda cause: -cause.time)
