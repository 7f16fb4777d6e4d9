"""From rows with their roles to an `EventLog`: what cannot be used is left out, and named."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
import pandas as pd

from sojourn.files.errors import FileError
from sojourn.files.grid import CellError
from sojourn.files.options import Options
from sojourn.files.remarks import remark
from sojourn.logs.log import DAY, HOUR, WEEK, Array, EventLog, Frame
from sojourn.logs.reading.moments import numbers_of
from sojourn.logs.reading.table import Table, labels_of

MOST_ACTIVITIES = 1000
_MOST_CLASSES = 30
# A silence of this length, which is also far longer than the log's other ones, is a gap in the log.
_GAP = 4 * WEEK


def tidied(table: Table, rows: Frame, activities: list[str], resources: list[str]) -> EventLog:
    """Returns the log, as yet without attributes. Its events keep the positions of their rows as their index."""
    rows = rows.assign(**{name: False for name in ("gave_up", "is_open", "replication", "is_copy") if name not in rows})

    def without(faulty: Array, what: str) -> Frame:
        if faulty.all():
            raise FileError(f"{table.source}: it has only rows {what}")
        if faulty.any():
            first = table.frame.index[rows.index[faulty].min()]
            count = rows.index[faulty].nunique()
            remark(f"{table.source}: left out rows {what}: {count:,}, the first in {table.row_word} {first}")
        return rows[~faulty]

    rows = without((rows.case < 0) | (rows.activity < 0), "with no case or no activity")
    rows = without(rows.start.isna() & rows.end.isna() & ~rows.is_open & ~rows.gave_up, "with no time")
    only_stamp = "end" if rows.start.isna().all() else "start" if rows.end.isna().all() else None
    if (rows.end < rows.start).mean() > 0.5:
        raise FileError(f"{table.source}: most rows end before they start; swap --start and --end")
    rows = without(rows.end < rows.start, "that end before they start")
    rows = rows.assign(
        is_open=rows.is_open | (rows.end.isna() & ~rows.gave_up & (only_stamp is None)),
        start=rows.start.fillna(rows.end),
    )
    resolution = _resolution(rows.start.dropna().to_numpy(), rows.end.dropna().to_numpy())
    if resolution < 60 and only_stamp is None and not rows.queued.notna().any():
        rows["is_copy"] |= rows.duplicated(["case", "activity", "resource", "start", "end"])
    rows = without(rows.is_copy, "that repeat another")
    rows, spells = _in_spells(rows)
    rows = rows.assign(queued=np.minimum(rows.queued, rows.start)).sort_values(["start", "end"], kind="stable")
    rows["case"] = pd.factorize(rows.case)[0]
    rows["activity"], activities = renumbered(rows.activity, activities)
    rows["resource"], resources = renumbered(rows.resource, resources)
    if len(activities) > MOST_ACTIVITIES:
        raise FileError(
            f"{table.source}: it has {len(activities):,} activities, and the limit is {MOST_ACTIVITIES:,}; "
            "group them, or name another column with --activity"
        )
    events = rows.sort_values("case", kind="stable").drop(columns=["replication", "is_copy"])
    if only_stamp is None and (events.start == events.end).all():
        only_stamp = "end"
    log = EventLog(table.source, events, activities, resources, None, spells, True, resolution, only_stamp)
    log.replications = rows.replication.nunique()
    return log


def attributes_of(table: Table, events: Frame, kinds: Mapping[str, str], options: Options) -> Frame:
    """Returns a row for each case, with the columns that nearly all cases have one value in."""
    cases = events.case.to_numpy()
    found = pd.DataFrame(index=range(cases.max() + 1))
    for name, kind in kinds.items():
        column = table.frame[name]
        if kind == "number":
            try:
                values = pd.Series(numbers_of(column, options)[events.index])
            except CellError:
                continue
        else:
            codes, labels = labels_of(column)
            if len(labels) > _MOST_CLASSES:
                continue
            values = pd.Series(codes[events.index], dtype=float).replace(-1, np.nan)
        groups = values.groupby(cases)
        first = groups.first()
        if (groups.min() == groups.max()).mean() >= 0.9 and first.nunique() > 1:
            texts = None if kind == "number" else np.array([*labels, ""], object)[first.fillna(-1).astype(int)]
            found[name] = first.fillna(first.median()) if texts is None else pd.Series(texts, dtype=object)
    return found


def renumbered(codes: Frame, names: list[str]) -> tuple[Array, list[str]]:
    """Numbers the names that are still in use by their first appearance."""
    numbers, used = pd.factorize(codes.where(codes >= 0))
    return numbers, [names[int(code)] for code in used]


def _resolution(*columns: Array) -> float:
    times = np.concatenate(columns)
    for step in (DAY, HOUR, 900.0, 300.0, 60.0, 1.0):
        if (np.abs(times / step - np.round(times / step)) * step < 1e-4).mean() > 0.98:
            return step
    return 0.0


def _likely_ends(rows: Frame, is_lost: Frame) -> Array:
    """Returns the ends that some rows have lost. Taken as instant, they would make their resource seem idle.

    One ends when its case or its resource next starts, if that is soon enough, and else after its activity's mean time.
    """
    if not is_lost.any():
        return np.array([])
    rows = rows.reset_index(drop=True).sort_values("start", kind="stable")
    usual = (rows.end - rows.start).groupby(rows.activity).transform("mean").fillna(0)
    of_case, of_resource = (rows.groupby(["replication", key]).start.shift(-1) for key in ("case", "resource"))
    room = np.fmin(of_case, of_resource.where(rows.resource >= 0)) - rows.start
    return (rows.start + room.where(room <= 2 * usual, usual)).sort_index().to_numpy()[is_lost]


def _in_spells(rows: Frame) -> tuple[Frame, Array]:
    """Lays replications end to end, whole weeks apart, and gives times to what had not started or ended."""
    times = rows[["queued", "start", "end"]]
    runs = rows.replication.astype(int)
    shift = runs * WEEK * (np.ceil((times.max().max() - times.min().min()) / WEEK) + 1)
    times = times.add(shift, axis=0)
    last = times.max(axis=1).groupby(runs).transform("max")
    # Only what began lately can still be under way. An older row has merely lost its end.
    longest = (times.end - times.start).max()
    is_stale = times.end.isna() & times.queued.isna() & ~(last - times.start <= longest)
    times.loc[is_stale, "end"] = _likely_ends(rows.assign(start=times.start, end=times.end), is_stale)
    start = times.start.fillna(times.queued.where(rows.gave_up)).fillna(last)
    rows = rows.assign(
        case=rows.case + runs * (rows.case.max() + 1),
        queued=times.queued,
        start=start,
        end=times.end.fillna(last.where(rows.is_open & ~is_stale)).fillna(start),
        is_open=rows.is_open & ~is_stale,
    )
    spells: list[tuple[float, float]] = []
    for _, run in rows.groupby(runs):
        moments = np.unique(run[["queued", "start", "end"]].to_numpy())
        moments = moments[~np.isnan(moments)]
        gaps = np.diff(moments)
        breaks = np.flatnonzero(gaps > max(_GAP, 20 * np.quantile(gaps, 0.98))) if len(gaps) else np.array([], int)
        spells += zip(moments[np.append(0, breaks + 1)], moments[np.append(breaks, -1)], strict=True)
    return rows, np.array(spells)
