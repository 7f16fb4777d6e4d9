"""Cases that are later than usual, and so look like cases that have ended.

No one case shows which it is. But about the same share of an activity's cases end with it, however late the rest are.
So if far more than that share of some days' cases seem to have ended, the others are still to come.
"""

from __future__ import annotations

import numpy as np

from sojourn.logs.log import Frame

_FEWEST = 30
# Each span of silences is half the next, and there are so many.
_SPANS = 6
_BEYOND_CHANCE = 3.0


def settled_after(events: Frame) -> Frame:
    """Returns for each activity the silence after which even a late case would have gone on."""
    return 2 * events.groupby("activity").gap.quantile(0.99)


def late_shares(events: Frame) -> Frame:
    """Returns for each event the share of the seeming endings, among others like it, that are none.

    Events have their `activity`, their `age`, the `gap` until their case's next one if that has come, and the chance
    that their case has `ended` with them.
    """
    settled = events.activity.map(settled_after(events))
    is_old = events.age > settled
    old = events.gap[is_old].isna().groupby(events.activity).agg(["sum", "size"])
    old = old[old["size"] >= _FEWEST]
    recent = events[~is_old & (settled > 0) & events.activity.isin(old.index)]
    spans = np.floor(np.log2((recent.age / settled[recent.index]).clip(lower=2.0**-_SPANS)))
    groups = recent.ended.groupby([recent.activity, spans])
    seeming, sizes = groups.transform("sum"), groups.transform("size")
    usual, known = (recent.activity.map(one) for one in ((old["sum"] + 0.5) / (old["size"] + 1), old["size"]))
    # Each event has its part of its group's excess and variance, so that they can be summed over all.
    excess = seeming / sizes - usual
    variance = usual * (1 - usual) * (1 + recent.groupby("activity").age.transform("size") / known)
    shares = (excess * sizes / seeming).clip(lower=0)
    if _is_beyond_chance(excess.sum(), variance.sum()):
        shares *= excess.sum() / excess.clip(lower=0).sum()
    else:
        shares *= _is_beyond_chance(excess * sizes, variance * sizes)
    return shares.reindex(events.index).fillna(0.0)


def _is_beyond_chance(excess: Frame, variance: Frame) -> Frame:
    return excess > _BEYOND_CHANCE * np.sqrt(variance) + 1
