"""Opening hours and numbers of staff through the week, from when work was and was not begun."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sojourn.logs.log import HOUR, WEEK, Array, EventLog, Frame
from sojourn.logs.week import ALWAYS, PER_DAY, SLOT, SLOTS, coverage

# Costs are in the units of a log-likelihood. A change is likeliest on the hour, and then at the half.
_CHANGE = np.tile([4.0, 6.5, 5.0, 6.5], 24)
_PATTERN = 3.0
_OWN_CALENDAR = 6.0
# What it takes to show that a day is off.
_FEWEST_WEEKS, _FEWEST_DUE = 3, 6
_LONGEST_SPELL_OF_WORK = 12 * HOUR
_GROUPS_OF_DAYS = np.array([*np.eye(7), [1] * 7, [1] * 5 + [0] * 2, [1] * 4 + [0] * 3, [0] * 5 + [1] * 2])


class Evidence(NamedTuple):
    """For each slot of the week, on how many dates work was begun in it, and on how many none was."""

    begun: Array
    silent: Array

    def costs(self, usual: bool = False) -> Array:
        """Returns the cost of taking each slot for closed, and for open.

        Hours are open unless hardly anything is begun in them. The `usual` ones have half the normal rate or more.
        """
        begun, seen = (np.reshape(one, (7, 24, -1)).sum(axis=2) for one in (self.begun, self.begun + self.silent))
        in_use = begun.any(axis=1)[:, None] & begun.any(axis=0)
        rate = begun.sum() / max(seen[in_use].sum(), 1)
        if usual:
            return np.stack([2.0 * self.begun, min(rate, 0.8) * self.silent], axis=1)
        # Silence may be a day off, and so says little, unless work is begun in nearly every slot.
        silence = 1.0 if rate > 0.85 else min(-0.5 * np.log1p(-rate), 0.4)
        return np.stack([8.0 * self.begun, silence * self.silent], axis=1)

    def without_days_off(self, hours: Array, share: float = 0.0) -> Array:
        """Closes the days that have at most this share of the starts that their hours should, week after week.

        Hours that are shared with others, or kept to few kinds of day, can have such.
        """
        begun, seen = ((one * hours).reshape(7, PER_DAY) for one in (self.begun, self.begun + self.silent))
        due = seen.sum(axis=1) * begun.sum() / max(seen.sum(), 1)
        is_off = (seen.max(axis=1) >= _FEWEST_WEEKS) & (due * (1 - share) ** 2 >= _FEWEST_DUE)
        return hours & ~np.repeat(is_off & (begun.sum(axis=1) <= share * due), PER_DAY)


def spells_with(log: EventLog, work: Frame) -> Array:
    """Returns the part of each of the log's spells from the first to nearly the last start of some events.

    A log fills and empties at its ends, and silence there is no sign of being closed.
    """
    starts = work.start.groupby(log.spell_of(work.start.to_numpy())[:, 0])
    spells = np.stack([starts.min(), np.maximum(starts.quantile(0.95), starts.max() - 2 * HOUR)], axis=1)
    return spells + np.array([0, max(log.resolution - 1, 0)])


def evidence_of(log: EventLog, work: Frame, spells: Array) -> Evidence:
    """Returns what events show of some spells. Whoever is at work, for a `typical` time, need start nothing more."""
    starts = work.start.to_numpy()
    begun = _slots(starts, starts + max(log.resolution - 1, 0))
    busy = _slots(
        starts, np.minimum(work.end.to_numpy(), starts + np.minimum(3 * work.typical, _LONGEST_SPELL_OF_WORK))
    )
    # People come and go, and are silent before and after.
    first, last = starts.min() - WEEK, starts.max() + WEEK
    covered = coverage(np.clip(spells[(spells[:, 1] >= first) & (spells[:, 0] <= last)], first, last))
    active = np.bincount(np.union1d(begun, busy) % SLOTS, minlength=SLOTS)
    return Evidence(np.bincount(begun % SLOTS, minlength=SLOTS), np.maximum(covered - active, 0))


def _slots(starts: Array, ends: Array) -> Array:
    """Returns the slots, counted from time 0, that some stretches of time touch."""
    first = (starts // SLOT).astype(np.int64)
    counts = np.maximum(((np.asarray(ends) - 1e-3) // SLOT).astype(np.int64) - first, 0) + 1
    return np.unique(np.repeat(first - np.cumsum(counts) + counts, counts) + np.arange(counts.sum()))


def opening_hours(costs: Array, covered: Array) -> Array:
    """Returns the hours that cost least. Those that the log does not cover are as on its other days, or else open."""
    days = weekly_levels(costs + np.array([1e-6, 0])).astype(bool).reshape(7, PER_DAY)
    seen = covered.reshape(7, PER_DAY) > 0
    working = (days & seen).any(axis=1)[:, None] & seen
    elsewhere = 2 * (days & working).sum(axis=0) >= working.sum(axis=0)
    # A day that was seen, and silent, for most of the usual hours is closed for the rest of them too.
    is_off = ~working.any(axis=1) & (2 * (seen & elsewhere).sum(axis=1) > elsewhere.sum())
    hours = np.where(seen, days, elsewhere & ~is_off[:, None]).ravel()
    return hours if hours.any() else ALWAYS


def shared_hours(costs: Sequence[Array], covered: Array) -> list[Array]:
    """Returns the hours of each of several who may keep the same. One gets its own only if they clearly differ."""
    known = [opening_hours(sum(costs), covered)]
    for own in sorted(costs, key=lambda one: -one[:, 0].sum()) if len(costs) > 1 else ():
        shared = min(_cost(own, hours) for hours in known)
        if shared > own.min(axis=1).sum() + _OWN_CALENDAR + _CHANGE.min():
            hours = opening_hours(own, covered)
            changes = sum(_changes(day) for day in np.unique(hours.reshape(7, PER_DAY), axis=0))
            if _cost(own, hours) + changes + _OWN_CALENDAR < shared:
                known.append(hours)
    chosen = [int(np.argmin([_cost(own, hours) for hours in known])) for own in costs]
    if len(known) > 1:
        for at in set(chosen):
            known[at] = opening_hours(sum(own for own, its in zip(costs, chosen, strict=True) if its == at), covered)
    return [known[at] for at in chosen]


def _cost(costs: Array, hours: Array) -> float:
    return float(np.where(hours, costs[:, 1], costs[:, 0]).sum())


def _changes(day: Array) -> float:
    return float(_CHANGE[day != np.roll(day, 1)].sum())


def weekly_levels(costs: Array, stiffness: float = 0.0) -> Array:
    """Returns the levels that make the sum of `costs[slot, level]` least, with few changes and kinds of day.

    A change costs `stiffness` more for each day that has it.
    """
    by_day = costs.reshape(7, PER_DAY, -1)
    patterns = np.array([np.zeros(PER_DAY, int), np.full(PER_DAY, costs.shape[1] - 1)])
    groups = _GROUPS_OF_DAYS
    for _ in range(2):
        paths = _cheapest_paths(np.tensordot(groups, by_day, 1), stiffness * groups.sum(axis=1))
        patterns = np.unique(np.concatenate([patterns, paths]), axis=0)
        fits = by_day[:, np.arange(PER_DAY), patterns].sum(axis=2)
        fits += stiffness * (patterns != np.roll(patterns, 1, axis=1)).sum(axis=1)
        kept = _few_patterns(fits, np.array([_changes(one) + _PATTERN for one in patterns]))
        chosen = kept[fits[:, kept].argmin(axis=1)]
        groups = (chosen == np.unique(chosen)[:, None]).astype(float)
    return patterns[chosen].ravel()


def _few_patterns(fits: Array, prices: Array) -> Array:
    """Takes or drops one pattern of a day at a time, for as long as that lowers the cost of the week."""
    kept, least = np.zeros(len(prices), bool), np.inf
    while True:
        trials = kept ^ np.eye(len(prices), dtype=bool)
        totals = np.where(trials[:, None], fits, np.inf).min(axis=2).sum(axis=1) + trials @ prices
        if totals.min() >= least:
            return np.flatnonzero(kept)
        kept, least = trials[totals.argmin()], totals.min()


def _cheapest_paths(costs: Array, dearer: Array) -> Array:
    """Viterbi's algorithm, for each of several days. A day is wrapped in its own halves, since it has no ends."""
    slots = np.arange(-PER_DAY // 2, PER_DAY + PER_DAY // 2) % PER_DAY
    totals = np.zeros((len(slots) + 1, len(costs), costs.shape[2]))
    prices = _CHANGE[slots, None] + dearer
    for at, slot in enumerate(slots):
        totals[at + 1] = np.minimum(totals[at], (totals[at].min(axis=1) + prices[at])[:, None]) + costs[:, slot]
    days, best = np.arange(len(costs)), totals.argmin(axis=2)
    changes = totals > totals.min(axis=2, keepdims=True) + np.append(prices, prices[:1], axis=0)[:, :, None]
    path = np.empty((len(slots), len(costs)), int)
    level = best[-1]
    for at in range(len(slots) - 1, PER_DAY // 2 - 1, -1):
        path[at] = level
        level = np.where(changes[at, days, level], best[at], level)
    return path[PER_DAY // 2 : PER_DAY // 2 + PER_DAY].T
