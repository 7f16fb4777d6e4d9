"""An event log in the one shape that the rest of this package reads."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

import numpy as np

from sojourn.files.almanac import holidays_of

# A pandas frame, and a NumPy array.
Frame = Any
Array = Any

HOUR = 3600.0
DAY = 24 * HOUR
WEEK = 7 * DAY
# A Monday's midnight. Times are seconds since then, by the clock on the wall.
ORIGIN = datetime(2001, 1, 1)
NOBODY = -1


@dataclass
class EventLog:
    """The activities that were done, sorted by case and time.

    Attributes:
        source: What messages call it.
        events: A row for each activity done. `case`, `activity` and `resource` count from 0, and the resource may be
            NOBODY. `queued` is NaN if it is not known. A request that `gave_up` starts and ends when it did so. One
            that `is_open` was not over when the log ended, which its times then say.
        activities: The name of each activity.
        resources: The name of each resource.
        attributes: A row for each case, with the columns that do not change within cases.
        spells: When each stretch of time that the log covers begins and ends.
        is_dated: Whether its times are dates. Otherwise 0 is a Monday's midnight.
        resolution: The step of its stamps, in seconds.
        only_stamp: "start" or "end", if it has only that of each activity.
        columns: The name of the column that has each role.
        notes: What was assumed in reading it.
        is_cut: Whether it is known to break off at its end, whatever was under way.
        case_names: What it calls each case.
        holidays: The region whose public holidays it has, if that is known.
        replications: Of a model's records, how many runs were laid end to end.
    """

    source: str
    events: Frame
    activities: list[str]
    resources: list[str]
    attributes: Frame
    spells: Array
    is_dated: bool = True
    resolution: float = 0.0
    only_stamp: str | None = None
    columns: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    is_cut: bool = False
    case_names: list[str] = field(default_factory=list)
    holidays: str | None = None
    replications: int = 1

    @property
    def cases(self) -> int:
        """How many cases it has."""
        return len(self.attributes)

    @property
    def tolerance(self) -> float:
        """Times that are no further apart than this may have been the same."""
        return max(self.resolution, 1e-3) * 1.001

    def arrivals(self) -> Array:
        """Returns when each case was first seen."""
        return first_seen(self.events).groupby(self.events.case).min().to_numpy()

    def departures(self) -> Array:
        """Returns when each case was last seen."""
        return self.events.end.groupby(self.events.case).max().to_numpy()

    def spell_of(self, times: Array) -> Array:
        """Returns the beginning and the end of the spell in which each time lies."""
        return self.spells[np.maximum(np.searchsorted(self.spells[:, 0], times, "right") - 1, 0)]

    def on_holidays(self, times: Array) -> Array:
        """Tells for each time whether it is on a public holiday."""
        days = times // DAY
        return np.isin(days, [*holidays_of(self.holidays, int(min(days)), int(max(days)))] if self.holidays else [])

    def moment(self, time: float) -> str:
        """Spells a time for a report."""
        return date_text(time) if self.is_dated else f"day {int(time // DAY) + 1}, {date_text(time)[11:]}"


def first_seen(events: Frame) -> Frame:
    """Returns the earliest time that a log has of each event."""
    return events.queued.fillna(events.start)


def with_ready(events: Frame, strands: Frame, first: Frame = np.nan) -> Frame:
    """Adds when each event was `ready`, and when it was `asked` for: when it was queued, if known, or else ready.

    It was ready when those before it in its strand had ended. A strand's first was ready at `first`.
    """
    ready = events.end.groupby(strands).cummax().groupby(strands).shift().fillna(first)
    return events.assign(ready=ready, asked=events.queued.fillna(ready))


def date_text(time: float, precision: str = "minutes") -> str:
    """Spells a time as a date."""
    return (ORIGIN + timedelta(seconds=float(time))).isoformat(" ", precision)


def duration_text(seconds: float) -> str:
    """Spells a length of time in a unit that suits it."""
    if not np.isfinite(seconds):
        return "–"
    for unit, length, least in (("d", DAY, 3), ("h", HOUR, 2), ("min", 60.0, 1.5)):
        if abs(seconds) >= least * length:
            return f"{seconds / length:,.1f} {unit}"
    return f"{seconds:.3g} s" if abs(seconds) >= 0.001 else "0"
