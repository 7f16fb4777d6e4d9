"""Signs that people take turns by no weekly roster, so that their hours add up to more than are ever there."""

from __future__ import annotations

import numpy as np

from sojourn.logs.discovery.waits import breath_of
from sojourn.logs.log import DAY, HOUR, Array, Frame
from sojourn.logs.week import slot_of


def work_piles_up(work: Frame, is_spare: Array, tolerance: float) -> bool:
    """Tells whether people often go straight on to a case that has waited, while by the rosters someone `is_spare`."""
    start, end, breath = work.start.to_numpy(), work.end.to_numpy(), breath_of(work, tolerance)
    has_waited = ((work.start - work.asked > 2 * breath) & ~work.is_kept).to_numpy()
    since = np.zeros(len(work))
    for rows in work.groupby("resource").indices.values():
        ended = np.append(-np.inf, np.sort(end[rows]))
        since[rows] = start[rows] - ended[np.searchsorted(ended, start[rows], "right") - 1]
    # Chance would put as many starts in the next stretch of the same length.
    straight, by_chance = np.histogram(since[has_waited & is_spare], [0, breath, 2 * breath])[0]
    return bool(straight - by_chance > max(4 * np.sqrt(straight + by_chance), 0.1 * has_waited.sum()))


def shifts_rotate(work: Frame, hours: dict[int, Array]) -> bool:
    """Tells whether people get far less of their team's work 12 hours after a start than 24, though open at both."""
    everyone, lags = np.sort(work.start), np.array([[DAY / 2], [DAY]])
    own, whole = np.zeros((2, 2))
    for person, rows in work[work.resource.isin(hours)].groupby("resource"):
        starts = np.sort(rows.start)
        later = starts + lags
        later = later[:, hours[person][slot_of(later)].all(axis=0)]
        own += _near(starts, later).sum(axis=1)
        whole += _near(everyone, later).sum(axis=1)
    expected = own[1] * whole[0] / max(whole[1], 1)
    return bool(own[0] < min(0.5 * expected, expected - 4 * np.sqrt(expected)))


def _near(starts: Array, times: Array) -> Array:
    return np.searchsorted(starts, times + 2 * HOUR) - np.searchsorted(starts, times - 2 * HOUR)
