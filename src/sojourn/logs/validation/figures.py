"""The figures by which a log and a run are compared."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from sojourn.logs.discovery.staffing import under_way
from sojourn.logs.log import DAY, HOUR, Frame, first_seen, with_ready

START, END = "(start)", "(end)"
KEYS = ["kind", "by", "subject", "detail"]
_NUMBERS = ("value", "error", "size")
_FEWEST = 5
_Rows = list[tuple[Any, ...]]


def figures_of(events: Frame, activities: Collection[str], resources: Collection[str]) -> Frame:
    """Returns each figure's `value`, its sampling `error`, and the `size` of its sample, indexed by `KEYS`.

    `events` are those of an `EventLog`, with categories of names for their activities and resources. Only the given
    `activities` and `resources` get figures by the hour.
    """
    events = with_ready(events, events.case).assign(seen=first_seen(events))
    cases = events.groupby("case").agg(arrival=("seen", "min"), end=("end", "max"), is_open=("is_open", "any"))
    cases = cases.assign(all="", stay=cases.end - cases.arrival, hour=_hour(cases.arrival), day=_weekday(cases.arrival))
    events = events.assign(
        duration=(events.end - events.start).mask(events.is_open | events.gave_up),
        wait=(events.start - events.asked).clip(lower=0).mask(events.gave_up),
        delay=(events.queued - events.ready).clip(lower=0),
        hour=_hour(events.start),
        day=_weekday(events.start),
    )
    begun = events[~events.gave_up & ~(events.is_open & (events.start == events.end))]
    served = begun[begun.resource.isin(resources)]
    waits = begun[["wait"]].assign(all="", hour=_hour(begun.start - begun.wait.fillna(0)))
    over = cases[~cases.is_open]
    parts = [
        _counts("arrivals", cases, "all"),
        _shares("arrivals by hour", cases, "all", "hour"),
        _shares("arrivals by weekday", cases, "all", "day"),
        _shares("route", _transitions(events), "activity", "next"),
        _counts("volume", begun, "activity"),
        _counts("volume", served, "resource"),
        _shares("giving up", events.assign(gave_up=events.gave_up.astype(int)), "activity", "gave_up"),
        _means("delay", events, "delay", "activity"),
        _means("time in system", over, "stay", "all"),
        _means("time in system by hour", over, "stay", "all", "hour"),
        _means("wait by hour", waits, "wait", "all", "hour"),
        _quantile("longest times in system", over, "stay", "all"),
        _quantile("longest durations", begun, "duration", "activity"),
    ]
    for by, rows, busiest in (("activity", begun, activities), ("resource", served, resources)):
        parts += [_means(kind, rows, kind, by) for kind in ("duration", "wait")]
        rows = rows[rows[by].isin(busiest)]
        parts += [_shares("starts by hour", rows, by, "hour"), _at_work(rows, by)]
        parts.append(_shares("starts by weekday", rows, by, "day"))
    table = pd.DataFrame([row for part in parts for row in part], columns=[*KEYS, *_NUMBERS], dtype=object)
    return table.astype(dict.fromkeys(_NUMBERS, float)).set_index(KEYS)


def _hour(times: Any) -> Any:
    return np.floor(times / HOUR).astype(int) % 24


def _weekday(times: Any) -> Any:
    return np.floor(times / DAY).astype(int) % 7


def _rows(kind: str, by: str, value: Any, error: Any, size: Any) -> _Rows:
    keys = [key if isinstance(key, tuple) else (key, "") for key in value.index.tolist()]
    numbers = np.stack(np.broadcast_arrays(value, error, size), axis=1).astype(float).tolist()
    return [
        (kind, by, subject, detail if isinstance(detail, str) else int(detail), *own)
        for (subject, detail), own in zip(keys, numbers, strict=True)
    ]


def _counts(kind: str, rows: Frame, by: str) -> _Rows:
    return _rows(kind, by, rows.groupby(by, observed=True).size(), np.nan, np.nan)


def _shares(kind: str, rows: Frame, by: str, detail: str) -> _Rows:
    counts = rows.groupby([by, detail], observed=True).size()
    totals = counts.groupby(level=0, observed=True).transform("sum")
    return _rows(kind, by, counts / totals, np.nan, totals)


def _means(kind: str, rows: Frame, column: str, by: str, *detail: str) -> _Rows:
    found = rows.groupby([by, *detail], observed=True)[column].agg(["mean", "sem", "count"])
    found = found[found["count"] >= _FEWEST]
    return _rows(kind, by, found["mean"], found["sem"], found["count"])


def _quantile(kind: str, rows: Frame, column: str, by: str) -> _Rows:
    """Gives the time that nine in ten keep within."""
    groups = rows.groupby(by, observed=True)[column]
    found = groups.agg(["sem", "count"]).assign(value=groups.quantile(0.9))
    found = found[found["count"] >= 4 * _FEWEST]
    return _rows(kind, by, found.value, 2 * found["sem"], found["count"])


def _transitions(events: Frame) -> Frame:
    # Activities that start together stand in the order of their names, whichever a log lists first. Giving up
    # comes before what it leads to.
    order = np.lexsort((events.activity.cat.codes, ~events.gave_up, events.end, events.start, events.case))
    names = events.activity.cat.categories.union([START, END])
    rows = events[["case", "is_open"]].assign(activity=events.activity.cat.set_categories(names)).iloc[order]
    firsts = rows.drop_duplicates("case")
    firsts = firsts.assign(next=firsts.activity, activity=pd.Series(START, firsts.index, rows.activity.dtype))
    rows = rows.assign(next=rows.groupby("case").activity.shift(-1).fillna(END))[~rows.is_open]
    return pd.concat([firsts, rows])


def _at_work(rows: Frame, by: str) -> _Rows:
    """Gives for each hour of the day the most who are at work at once, as a mean over the days with a start in it."""
    rows = rows.loc[rows.end > rows.start, [by, "hour", "start", "end"]]
    busy = np.zeros(len(rows))
    for places in rows.groupby(by, observed=True).indices.values():
        own = rows.iloc[places]
        busy[places] = under_way(own, own.start)
    peaks = rows.assign(busy=busy).groupby([by, "hour", rows.start // DAY], observed=True).busy.max()
    peaks = peaks.groupby(level=[0, 1], observed=True).agg(["mean", "count"])
    return _rows("at work by hour", by, peaks["mean"], np.nan, peaks["count"])
