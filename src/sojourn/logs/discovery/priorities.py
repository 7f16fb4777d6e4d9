"""Who is served first: some classes of cases, or some of the tasks that share their staff."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from sojourn.logs.discovery.staffing import under_way
from sojourn.logs.log import EventLog, Frame

_MOST_CLASSES = 6
_FEWEST = 15
_MOST_ROWS = 100_000
# Of the starts that serving in turn would make while a task's cases queue, the share that shows that it goes first,
# and the share that shows that it does not.
_HARDLY, _OFTEN = 0.15, 0.5


class Precedence(NamedTuple):
    """The values of an attribute, from that which is served last to that which is served first."""

    attribute: str
    values: list[Any]


def find_precedence(log: EventLog, rows: Frame, attributes: Frame) -> Precedence | None:
    """Finds an attribute whose cases, while they queue, are overtaken far less often with one value than another."""
    rows = rows.dropna(subset="asked").sort_values(["asked", "start"])
    overtaken = rows.start[::-1].cummin()[::-1] < rows.start - log.tolerance
    has_queued = (rows.start > rows.asked + log.tolerance) & (rows.free < rows.start)
    best, found = 0.15, None
    for name, column in attributes.items():
        if column.nunique() <= _MOST_CLASSES:
            rates = overtaken[has_queued].groupby(column.to_numpy()[rows.case[has_queued]]).agg(["mean", "size"])
            rates = rates["mean"][rates["size"] >= _FEWEST].sort_values(ascending=False)
            if len(rates) > 1 and rates.min() < 0.3 * rates.max() and np.ptp(rates) > best:
                best, found = np.ptp(rates), Precedence(name, rates.index.tolist())
    return found


def find_urgency(log: EventLog, work: Frame, pools: dict[int, tuple[int, ...]]) -> dict[int, list[int]]:
    """Returns the tasks that each goes before: those hardly ever begun while it has a queue, though it is in theirs."""
    work = work.nsmallest(_MOST_ROWS, "start")
    asked = np.maximum(work.asked, work.free)
    waits = work.assign(start=asked + log.tolerance, end=work.start - log.tolerance)[asked.notna()]
    seen, due = {}, {}
    for task, own in waits.groupby("task"):
        rivals = work[work.team.isin(pools[task])]
        starts = pd.Series(under_way(own[own.start < own.end], rivals.start), rivals.task).groupby(level=0)
        seen[task], due[task] = starts.sum(), starts.size() * starts.mean().get(task, 0.0)
    passed, expected = (pd.DataFrame(one, index=list(seen), dtype=float) for one in (seen, due))
    # One that its staff go straight on to has no queue to judge by. Nor has one with other staff to spare.
    numbers = work.groupby("task").pool.first()[passed.index].to_numpy()
    goes_first = (passed < _HARDLY**2 * passed.T) & (numbers[:, None] == numbers)
    goes_first |= (expected >= _FEWEST) & (passed < _HARDLY * expected)
    goes_first &= ((passed >= _FEWEST) & (passed > _OFTEN * expected)).T
    is_seen = asked.notna().groupby(work.task).mean() > _OFTEN
    return {int(task): own.index[own].tolist() for task, own in goes_first.items() if own.any() and is_seen[task]}
