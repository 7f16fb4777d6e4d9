"""Processes that take a new case whenever they can, so that their log shows no arrivals of its own."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from sojourn.logs.discovery.resources import Resources
from sojourn.logs.log import EventLog, Frame
from sojourn.logs.week import open_until

_FEWEST = 100
_UNSEEN_QUEUE = 2.0


class Backlog(NamedTuple):
    """The `task` that always has work waiting, and the mean `length` of the queue for its pool."""

    task: int
    length: float


def find_backlog(log: EventLog, resources: Resources, firsts: Frame) -> Backlog | None:
    """Returns the backlog, if the pool that does the `firsts` of the cases is never idle, yet keeps up with them."""
    if len(firsts) < _FEWEST or log.only_stamp or (task := int(firsts.task.mode().iloc[0])) not in resources.pools:
        return None
    pool = resources.pools[task]
    alike = [one for one, its in resources.pools.items() if its == pool]
    if (firsts.task.isin(alike) & (firsts.free < firsts.start)).mean() < 0.99:
        return None
    work, hours = resources.work[resources.work.team.isin(pool)], resources.hours_of(task)
    asked, start, end = (
        open_until(hours, one.fillna(work.start).to_numpy()) for one in (work.asked, work.start, work.end)
    )
    on_duty = np.diff(open_until(sum(resources.teams[team].capacity() for team in pool), log.spells)).sum()
    if (end - start).sum() < 0.97 * on_duty:
        return None
    waits = (start - asked)[work.asked.notna()]
    if not len(waits):
        return Backlog(task, _UNSEEN_QUEUE)
    length = float(waits.mean() * len(work) / np.diff(open_until(hours, log.spells)).sum())
    # A queue of cases that come by themselves, and which never runs dry, wanders far higher.
    return Backlog(task, max(length, 1.0)) if length < np.sqrt(len(work)) / 5 else None
