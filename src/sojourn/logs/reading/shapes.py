"""Logs with a row for each change of state, or with a column for each step, as a row for each activity done."""

from __future__ import annotations

import re
from collections import defaultdict, deque
from collections.abc import Mapping

import numpy as np
import pandas as pd

from sojourn.files.remarks import remark
from sojourn.logs.log import DAY, Array, Frame
from sojourn.logs.reading.roles import TRANSITIONS, listed, moment_named, names_a_resource, words_of
from sojourn.logs.reading.table import Table, labels_of, names_of
from sojourn.logs.reading.walk_outs import walk_outs

_CONTACT = {"seen", "saw", "by", "first", "called", "contact", "attended"}


def paired(rows: Frame, transitions: Array, source: str) -> Frame:
    """Joins the rows in which an activity was queued, started and ended. Each has its time in `end`."""
    codes, names = labels_of(transitions)
    kinds = np.array([*(TRANSITIONS.get(name.casefold(), "") for name in names), "end"])[codes]
    if others := [name for name in names if name.casefold() not in TRANSITIONS]:
        remark(f"{source}: rows that say {listed(others)} were passed over: {(kinds == '').sum():,}")
    ranks = np.select([kinds == "queued", kinds == "start"], [0, 1], 2)
    order = np.lexsort((ranks, rows.end.to_numpy(), rows.activity.to_numpy(), rows.case.to_numpy()))
    order = order[kinds[order] != ""]
    cases, activities, people, times = (rows[name].tolist() for name in ("case", "activity", "resource", "end"))
    asked: dict[tuple[int, int], deque[float]] = defaultdict(deque)
    begun: dict[tuple[int, int], list[list[float]]] = defaultdict(list)
    # Each has the position of its row, and when it was queued, started and ended.
    done: list[list[float]] = []
    for at, rank in zip(order.tolist(), ranks[order].tolist(), strict=True):
        key = cases[at], activities[at]
        if rank == 0:
            asked[key].append(times[at])
        elif rank == 1 or key not in begun:
            done.append([at, asked[key].popleft() if asked.get(key) else np.nan, times[at], np.nan])
            if rank == 1:
                begun[key].append(done[-1])
            else:
                done[-1][2:] = np.nan, times[at]
        else:
            own = next((place for place, one in enumerate(begun[key]) if people[int(one[0])] == people[at]), 0)
            one = begun[key].pop(own)
            one[0], one[3] = one[0] if people[int(one[0])] >= 0 else at, times[at]
            if not begun[key]:
                del begun[key]
    found = np.array(done).reshape(-1, 4)
    joined = rows.iloc[found[:, 0].astype(int)].assign(queued=found[:, 1], start=found[:, 2], end=found[:, 3])
    return joined.sort_index(kind="stable")


def steps_across(times: Mapping[str, Array]) -> dict[str, dict[str, str]]:
    """Returns the steps that the headings of a wide table name, each with its columns by role."""
    named = {heading: moment_named(heading) for heading in times}
    for heading, (role, thing) in named.items():
        # Beside "Doctor finished", "Seen by doctor" is a start. So is "Triage time" beside "Triage end".
        bare = " ".join(word for word in thing.split() if word not in _CONTACT)
        if role is None and bare and ("end", bare) in named.values() and ("start", bare) not in named.values():
            named[heading] = "start", bare
    steps: dict[str, dict[str, str]] = {}
    for heading, (role, thing) in named.items():
        roles = [other for other, its in named.values() if its == thing]
        # "Check in" and "Check out" are moments of their own, where "X-ray in" and "X-ray out" are one step.
        is_part = role and {"start", "end"} <= set(roles) and len(set(roles)) == len(roles)
        is_part = is_part and not re.search(r"check.?(in|out)\b", heading, re.IGNORECASE)
        words = thing if is_part or not role else " ".join(words_of(heading))
        name = _as_written(heading, words) or ("Service" if is_part else heading)
        steps.setdefault(name if is_part or name not in steps else heading, {})[role if role and is_part else "end"] = (
            heading
        )
    return steps


def _as_written(heading: str, words: str) -> str:
    found = re.search(r"[\W_]*".join(map(re.escape, words.split())), heading, re.IGNORECASE)
    return found[0].replace("_", " ") if found else words


def stacked(table: Table, times: Mapping[str, Array], roles: dict[str, str]) -> tuple[Frame, list[str], list[str]]:
    """Returns a row for each step that a wide table has a time for, and the names of the activities and resources.

    The columns that say who did a step are added to `roles`.
    """
    steps, parts = _in_order(steps_across(times), pd.DataFrame(times)), []
    people = _people(table, times, steps, roles)
    roles.pop("resource", None)
    for code, (name, columns) in enumerate(steps.items()):
        who = people.get(name)
        part = pd.DataFrame({role: times[heading] for role, heading in columns.items()})
        part = part.assign(activity=code, resource=table.frame[who].to_numpy(object) if who else "")
        part = part.reindex(columns=["activity", "resource", "queued", "start", "end"])
        lasts = "start" in columns
        parts.append(part.assign(start=part.start if lasts else part.end, lasts=lasts, gave_up=False))
        roles |= {f"{role} of {name}": heading for role, heading in [*columns.items(), ("resource", who)] if heading}
    rows = pd.concat([one for pair in zip(parts, walk_outs(table, roles, times, parts), strict=True) for one in pair])
    rows = rows.dropna(how="all", subset=["start", "end"]).drop(columns="lasts")
    rows["resource"], resources = names_of(rows.resource, table.source)
    return rows, list(steps), resources


def _in_order(steps: dict[str, dict[str, str]], times: Frame) -> dict[str, dict[str, str]]:
    """Sorts steps by the share of a case's times that come before theirs, whatever the order of the columns."""
    later = times.rank(axis=1, pct=True).mean().fillna(1.0)
    return dict(sorted(steps.items(), key=lambda step: later[list(step[1].values())].mean()))


def _people(
    table: Table, times: Mapping[str, Array], steps: dict[str, dict[str, str]], roles: Mapping[str, str]
) -> dict[str, str]:
    """Returns the column that says who did each step: one named after it, or else one filled just when it is.

    Where several steps fit a column, it belongs to that which it follows.
    """
    headings: list[str] = list(table.frame.columns)
    free = [heading for heading in headings if heading not in times and heading != roles.get("case")]
    found = {name: own[0] for name in steps if (own := [one for one in free if names_a_resource(one, name)])}
    starts = {name: columns["start"] for name, columns in steps.items() if "start" in columns}
    for heading in free:
        if heading in found.values() or not (heading == roles.get("resource") or names_a_resource(heading)):
            continue
        is_filled = labels_of(table.frame[heading])[0] >= 0
        fits = [
            ((is_filled == np.isnan(times[start])).mean(), abs(headings.index(start) - headings.index(heading)), name)
            for name, start in starts.items()
            if name not in found
        ]
        before = headings[headings.index(heading) - 1]
        if beside := [name for gap, _, name in fits if gap < 0.05 and before in steps[name].values()]:
            found[beside[0]] = heading
        elif fits and (len(starts) == 1 or (min(fits)[0] < 0.05 and (len(fits) == 1 or not is_filled.all()))):
            found[min(fits)[2]] = heading
    return found


def over_midnight(rows: Frame) -> Frame:
    """Moves to the next day the times that lie well before the first in their row, whose date they were given."""
    first = rows.start.fillna(rows.end).groupby(level=0).transform("first")
    return rows.assign(**{role: rows[role] + DAY * (rows[role] < first - DAY / 4) for role in ("start", "end")})
