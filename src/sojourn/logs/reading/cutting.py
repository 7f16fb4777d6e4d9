"""A log as it stood at an earlier moment."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from sojourn.errors import Fault, ModelError
from sojourn.files.almanac import read_date
from sojourn.files.stamps import SECOND
from sojourn.logs.log import EventLog, first_seen
from sojourn.logs.reading.tidying import renumbered


def moment_of(date: object, what: str) -> float:
    """Returns a date as a time of a log, or raises ModelError."""
    try:
        return read_date(str(date)).wall / SECOND
    except Fault as fault:
        raise ModelError.saying(f"{what}: {fault.message}", fault.hint) from None


def as_it_stood(log: EventLog, date: object) -> EventLog:
    """Returns what a log had at a date: nothing later, and what was under way then without its end."""
    now = moment_of(date, "as of")
    if not log.is_dated or now < log.spells[0, 0]:
        begins = f"begins at {log.moment(log.spells[0, 0])}" if log.is_dated else "has no dates"
        raise ModelError.saying(f"{log.source} {begins}, so it had nothing at {date}")
    events = log.events[first_seen(log.events) <= now]
    is_later = events.end > now
    cases, numbers = np.unique(events.case, return_inverse=True)
    activities, resources = events.activity, events.resource.mask(events.start > now, -1)
    events = events.assign(
        case=numbers,
        start=events.start.clip(upper=now),
        end=events.end.mask(is_later | events.is_open, now),
        is_open=events.is_open | is_later,
        gave_up=events.gave_up & ~is_later,
    ).reset_index(drop=True)
    events["activity"], activities = renumbered(activities, log.activities)
    events["resource"], resources = renumbered(resources, log.resources)
    spells = log.spells[log.spells[:, 0] <= now].copy()
    spells[-1, 1] = now
    return replace(
        log,
        events=events,
        activities=activities,
        resources=resources,
        attributes=log.attributes.iloc[cases].reset_index(drop=True),
        case_names=[log.case_names[case] for case in cases],
        spells=spells,
        is_cut=now < log.spells[-1, 1],
    )
