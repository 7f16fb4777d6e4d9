"""Splits each wait into one for the outside world, one for opening hours and one for a resource.

Work that was ready would have been begun when someone was free for it. So the outside world took at least until the
last such moment before the start, and at most until the start. Turnbull's estimator makes a distribution of such
bounds.
"""

from __future__ import annotations

import numpy as np

from sojourn.logs.log import WEEK, Array, Frame
from sojourn.logs.week import SLOT

_ROUNDS = 100


def breath_of(work: Frame, tolerance: float) -> float:
    """Returns the longest pause between two tasks that is not being free."""
    return float(max(tolerance, min(0.1 * (work.end - work.start).mean(), 600)))


def last_free(work: Frame, capacity: Array, times: Array, tolerance: float) -> Array:
    """Returns the last moment up to each time at which this `work` left some of the weekly `capacity` free."""
    first = min(times.min(), work.start.min()) // WEEK - 1
    weeks = np.arange(first, max(times.max(), work.end.max()) // WEEK + 2)
    rises = np.diff(capacity.astype(int), prepend=int(capacity[-1]))
    shifts = (weeks[:, None] * WEEK + np.flatnonzero(rises) * SLOT).ravel()
    moments = np.concatenate([[first * WEEK - 1, np.inf], shifts, work.start, work.end])
    ones = np.ones(len(work), int)
    changes = np.concatenate([[int(capacity[-1]), -(10**9)], np.tile(rises[rises != 0], len(weeks)), -ones, ones])
    moments, places = np.unique(moments, return_inverse=True)
    turns = np.diff((np.bincount(places, changes).cumsum() > 0).astype(int), prepend=0)
    begins, ends = moments[turns > 0], moments[turns < 0]
    is_long = ends - begins > breath_of(work, tolerance)
    begins, ends = np.append(-np.inf, begins[is_long]), np.append(-np.inf, ends[is_long])
    return np.minimum(ends[np.searchsorted(begins, times - tolerance) - 1], times)


def unseen_waits(work: Frame, tolerance: float) -> Frame:
    """Estimates how long cases queued for their first activity, before the log saw them.

    Where a pool serves in the order of asking, each waited about as long as those served just before and after it.
    """
    waits = work.start[work.asked.isna() & (work.free < work.start)] * 0
    for _, rows in work.groupby("pool"):
        seen = rows.dropna(subset="asked").sort_values(["start", "asked"])
        hidden = rows.loc[rows.index.intersection(waits.index)]
        is_in_turn = seen.asked >= seen.asked.cummax() - tolerance
        if len(seen) >= max(20, 0.2 * len(hidden)) and is_in_turn.mean() > 0.95:
            came = np.interp(hidden.start, seen.start, seen.asked.cummax())
            waits[hidden.index] = hidden.start - np.clip(came, hidden.free, hidden.start)
    return waits


def between_bounds(low: Array, high: Array, tolerance: float, random: np.random.Generator) -> Array:
    """Draws a value between each pair of bounds, from the distribution under which all the pairs are likeliest.

    All of that lies in the stretches from a lower bound to an upper one with no other bound between them.
    """
    lefts, rights = np.unique(low), np.unique(high := np.maximum(low, high + tolerance))
    rights = rights[np.searchsorted(rights, lefts)]
    is_innermost = rights < np.append(lefts[1:], np.inf)
    lefts, rights = lefts[is_innermost], rights[is_innermost]
    first, beyond = np.searchsorted(lefts, low), np.searchsorted(rights, high, "right")
    mass = np.full(len(lefts), 1 / len(lefts))
    for _ in range(_ROUNDS):
        below = np.append(0, np.cumsum(mass))
        shares = 1 / np.maximum(below[beyond] - below[first], 1e-12)
        covering = np.bincount(first, shares, len(below)) - np.bincount(beyond, shares, len(below))
        mass *= np.maximum(np.cumsum(covering)[:-1], 0) / len(low)
    below = np.append(0, np.cumsum(mass))
    drawn = np.clip(np.searchsorted(below, random.uniform(below[first], below[beyond]), "right") - 1, first, beyond - 1)
    widths = np.maximum(rights - lefts - 2 * tolerance, 0) * (lefts > 0)
    return lefts[drawn] + widths[drawn] * random.random(len(low))
