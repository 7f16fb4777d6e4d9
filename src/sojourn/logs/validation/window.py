"""Cuts a run's records as the log was cut, and gives them no more detail than it has."""

from __future__ import annotations

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from sojourn.logs.discovery.edges import find_edges
from sojourn.logs.log import EventLog, Frame, first_seen

_TIMES = ["queued", "start", "end"]


def plain_name(name: str) -> str:
    """Returns a name without what a model may have to spell differently: case, blanks and signs."""
    return re.sub(r"[\W_]+", "", name).casefold() or name


class Window:
    """The stretch of time that a log covers, and how it treats the cases at its ends.

    Attributes:
        until: How long a run must last to be cut in the same way.
        arrivals: When the log's cases arrived.
        events: The log's own events, as `of` gives those of a run.
    """

    def __init__(self, log: EventLog) -> None:
        # A run has the time of every request, so a log that has only some is compared without them.
        self.has_requests = bool(log.events.queued.notna().mean() > 0.95)
        if not self.has_requests:
            log = replace(log, events=log.events.assign(queued=np.nan))
        self.log, edges = log, find_edges(log)
        arrivals, departures = log.arrivals(), log.departures()
        self.spells = log.spells[:1] if log.replications > 1 else log.spells
        is_kept = ~edges.lacks_start & (arrivals <= self.spells[-1, 1])
        self.arrivals, self.end = arrivals[is_kept], self.spells[-1, 1]
        self.ending, self.left_out = edges.ending, int(edges.lacks_start.sum())
        self.last_arrival = self.arrivals.max() if self.ending == "whole" else self.end
        self.until = self.end + (0 if self.ending == "cut" else (departures - arrivals)[is_kept].max())
        self.events = self._named(log, log.events[is_kept[log.events.case]])

    def of(self, run: EventLog) -> Frame:
        """Returns the events that the log would have had of a run, with the log's names for what it knows."""
        log, events = self.log, run.events
        if not self.has_requests:
            is_unfinished = events.is_open.groupby(events.case).transform("any")
            is_unseen = events.is_open & ((events.start == events.end) | ~log.events.is_open.any())
            is_unseen |= events.gave_up & ~log.events.gave_up.any()
            events = events[~is_unseen & ~(is_unfinished & (self.ending != "cut"))].assign(queued=np.nan)
            if log.only_stamp:
                events = events.assign(start=events[log.only_stamp], end=events[log.only_stamp])
            if log.resolution:
                events[_TIMES] = (events[_TIMES] + 1e-4) // log.resolution * log.resolution
        arrival = first_seen(events).groupby(events.case).transform("min")
        begins, ends = log.spell_of(arrival.to_numpy()).T
        is_inside = (arrival >= np.maximum(begins, self.arrivals.min())) & (
            arrival <= np.minimum(ends, self.last_arrival)
        )
        if self.ending == "finished":
            is_inside &= events.end.groupby(events.case).transform("max") <= self.end
        return self._named(run, events[is_inside])

    def _named(self, log: EventLog, events: Frame) -> Frame:
        columns = {}
        for column, own, known in (
            ("activity", log.activities, self.log.activities),
            ("resource", log.resources, self.log.resources),
        ):
            spellings = {plain_name(name): name for name in known}
            names = [name if name in known else spellings.get(plain_name(name), name) for name in own]
            columns[column] = pd.Categorical([*names, ""])[events[column].to_numpy()]
        return events.assign(**columns).sort_values(["case", "start", "end"], kind="stable")
