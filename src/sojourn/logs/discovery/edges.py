"""Cases that the ends of a log cut off or left out, and weights that make up for them."""

from __future__ import annotations

from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from sojourn.errors import counted
from sojourn.logs.log import Array, EventLog, Frame

_HEAVIEST = 4.0
# If this many cases should have outlasted the log and none did, those that did were left out of it.
_MISSING = 2.0
# An activity ends cases if so many stayed silent for longer than cases take, or this share of all did for good.
# Otherwise its silences are only the longest waits after it.
_FEWEST_ENDINGS, _MOSTLY = 3, 0.3


class Edges(NamedTuple):
    """How a log ends, and which of its cases lack their beginning or their end.

    It ends "whole" if each case was followed to its end, "cut" if some break off, and "finished" if it has only those
    that were over in time. Nearly all cases are shorter than `reach`.
    """

    ending: Literal["whole", "cut", "finished"]
    lacks_start: Array
    lacks_end: Array
    length: float
    reach: float

    def weights(self, stays: Array, ages: Array) -> Array:
        """Returns how many events each stands for, from its case's time in the system and its age at that event."""
        needed = {"whole": 0 * ages, "cut": ages, "finished": stays}[self.ending]
        return 1 / np.maximum(1 - needed / self.length, 1 / _HEAVIEST)

    def notes(self) -> list[str]:
        """Says what was corrected."""
        notes = []
        if began := int(self.lacks_start.sum()):
            notes.append(f"{counted(began, 'case')} began before the log did, and do not count as arrivals.")
        if self.ending == "cut":
            broken = counted(int(self.lacks_end.sum()), "case")
            notes.append(f"The end of the log cuts off {broken}. Their last step does not count as an ending.")
        if self.ending == "finished":
            notes.append("The log seems to hold only cases that ended within it, which favours short ones.")
        if self.ending != "whole" and self.reach > 0.02 * self.length:
            notes[-1] += " Long cases were given more weight; any that are longer than the log cannot be seen."
        return notes


def find_edges(log: EventLog) -> Edges:
    """Finds out how the log begins and ends."""
    events, arrivals, departures = log.events, log.arrivals(), log.departures()
    stays, (begins, ends) = departures - arrivals, log.spell_of(arrivals).T
    length = max(float(np.median(ends - begins)), 1.0)
    reach = min(float(np.quantile(stays, 0.95)), length / 2)
    cases = events.case.to_numpy()
    firsts, lasts = events.groupby("case").start.idxmin(), events[::-1].groupby("case").end.idxmax()
    lacks_start = _are_cut(events, firsts.to_numpy(), events.start.to_numpy() <= begins[cases] + reach)
    lacks_end = _are_cut(events, lasts.to_numpy(), events.end.to_numpy() >= ends[cases] - reach)
    if lacks_end.any() or events.is_open.any() or log.is_cut:
        lacks_end = _go_on(events, ends[cases] - events.end.to_numpy(), reach)
        lacks_end[cases[events.is_open]] = True
        return Edges("cut", lacks_start, lacks_end, length, reach)
    early = np.sort(stays[arrivals <= (begins + ends) / 2])
    outlasting = (1 - np.searchsorted(early, ends - arrivals, "right") / len(early)).sum()
    # A log that follows each case to its end goes on long after its last arrival.
    is_finished = outlasting >= _MISSING * len(log.spells) and (ends - arrivals).min() < np.quantile(early, 0.75)
    return Edges("finished" if is_finished else "whole", lacks_start, lacks_end, length, reach)


def _go_on(events: Frame, silences: Array, reach: float) -> Array:
    """Draws which cases go on after a cut. `silences` are the times from the end of each event to the cut."""
    rows = events.assign(silence=silences).sort_values(["case", "end"], kind="stable")
    # A log with nothing under way has an activity only once that has ended.
    gaps = rows["start" if rows.is_open.any() else "end"].groupby(rows.case).shift(-1) - rows.end
    rows = rows.assign(time=gaps.fillna(rows.silence), is_last=gaps.isna())
    lasts = rows[rows.is_last]
    if (mark := _mark_of_the_end(rows)) is not None:
        return ~(rows.activity == mark).groupby(rows.case).any().to_numpy()
    chances = pd.Series(1.0, rows.index)
    for _, own in rows[~rows.is_open].sort_values(["time", "is_last"]).groupby("activity"):
        # Kaplan and Meier's share that is still silent after each time. Those that stay so have ended.
        silent = np.cumprod(1 - ~own.is_last.to_numpy() / np.arange(len(own), 0, -1))
        long = own.is_last[own.time > reach]
        if silent[-1] > _MOSTLY or long.sum() >= max(_FEWEST_ENDINGS, 2 * (~long).sum()):
            chances[own.index] = 1 - silent[-1] / silent
    return np.random.default_rng(0).random(len(lasts)) < chances[lasts.index].to_numpy()


def _mark_of_the_end(rows: Frame) -> int | None:
    """Returns the activity that only says that a case is over: the one final activity, logged as any other ends."""
    own = rows.groupby("activity").is_last
    finals = own.size().index[(own.mean() > 0.9) & (own.size() >= 2 * _FEWEST_ENDINGS)]
    if len(finals) != 1:
        return None
    before = rows.groupby("case")[["activity", "end"]].shift()[is_final := rows.activity == finals[0]]
    is_mark = (before.end == rows.end[is_final]).mean() > 0.9 and before.activity.nunique() > 1
    return int(finals[0]) if is_mark else None


def _are_cut(events: Frame, outer: Array, is_near: Array) -> Array:
    """Tells for each case whether its `outer` event is near the edge, and of an activity seldom so elsewhere."""
    activities = events.activity.to_numpy()

    def count(chosen: Array) -> Array:
        return np.bincount(activities[chosen], minlength=activities.max() + 1)

    far, near, ended = count(~is_near), count(is_near), count(outer[is_near[outer]])
    usual = count(outer[~is_near[outer]]) / np.maximum(far, 1)
    expected = near * (usual + 0.5 / np.maximum(far, 1))
    is_odd = (far >= 5) & (ended > 2 * near * usual)
    is_rare = (far >= 5) & (usual < 0.05)
    is_sure = ended[is_rare].sum() > 2 * expected[is_rare].sum() + 3 * np.sqrt(expected[is_rare].sum())
    return is_near[outer] & is_odd[activities[outer]] & is_sure
