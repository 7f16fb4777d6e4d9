"""Each case as strands of steps that follow one another. A fork is one step, and each of its branches a strand."""

from __future__ import annotations

from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from sojourn.logs.discovery.tasks import Tasks
from sojourn.logs.log import NOBODY, Frame, with_ready

# In place of a step: before a strand's first, or after its last.
NONE = -1
# Branches begin together if their starts are no further apart than this share of their wait.
_TOGETHER = 0.1
_FEWEST = 10


class Step(NamedTuple):
    """Doing a task, taking or giving back what a hold keeps, or doing the branches of a block. `of` is its number."""

    kind: Literal["work", "take", "give", "fork"]
    of: int


def find_steps(tasks: Tasks, events: Frame) -> tuple[list[Step], Frame]:
    """Returns the steps, of which the first are the tasks, and a row for each that was taken.

    The rows are in the order of their `strand`. Besides an event's columns, a row has its `step`, those that came
    `last`, `before` that and `next`, and when it was `ready` and `asked` for. A fork's row
    has the first steps of its `branches`, and `event` is the index of any other's event.
    """
    steps = [Step("take" if task in tasks.holds else "work", task) for task in range(len(tasks.names))]
    rows = events[~events.task.isin(tasks.leads)].assign(step=events.task, event=events.index.to_series(), tie=1)
    rows = _with_holds_split(rows, tasks, steps).reset_index(drop=True)
    block_of, branch_of = np.full((2, len(steps)), NONE)
    for block, branches in enumerate(tasks.blocks):
        for branch, members in enumerate(branches):
            block_of[members], branch_of[members] = block, branch
    rows["block"], rows["branch"] = block_of[rows.step], branch_of[rows.step]
    rows["visit"] = ((rows.case.diff() != 0) | (rows.block.diff() != 0)).cumsum()
    inside = rows[rows.block != NONE].sort_values(["visit", "branch"], kind="stable")
    forks = _forks(inside, len(steps))
    steps += [Step("fork", block) for block in range(len(tasks.blocks))]

    main = pd.concat([rows[rows.block == NONE], forks]).sort_index() if len(forks) else rows.assign(branches=None)
    main = _linked(main.assign(strand=main.case))
    if inside.empty:
        return steps, main.reset_index(drop=True)
    strands = main.case.max() + ((inside.visit.diff() != 0) | (inside.branch.diff() != 0)).cumsum()
    forked = main.loc[forks.index].set_index("visit")
    inside = _linked(inside.assign(strand=strands), inside.visit.map(forked.ready.fillna(forked.start)))
    return steps, _with_shared_waits(pd.concat([main, inside], ignore_index=True))


def _with_shared_waits(rows: Frame) -> Frame:
    """Gives a fork the wait before its first branch, if its branches begin together after waiting for the same thing.

    The fork then has the task, the resource and the event of that branch, by which its wait is judged.
    """
    heads = rows[(rows.strand != rows.case) & (rows["last"] == NONE) & rows.queued.isna()].sort_values("start")
    visits = heads.groupby("visit").agg(
        block=("block", "first"), ready=("ready", "min"), first=("start", "min"), last=("start", "max"),
        branches=("start", "size"),
    )  # fmt: skip
    several = visits[(visits.branches > 1) & (visits["last"] > visits.ready)]
    is_together = several["last"] - several["first"] < _TOGETHER * (several["last"] - several.ready)
    blocks = is_together.groupby(several.block).agg(["mean", "size"]).query("mean > 0.5 and size >= @_FEWEST").index
    heads = heads[heads.block.isin(blocks)]
    forks = rows.visit[rows.branches.notna() & rows.visit.isin(heads.visit)]
    firsts = heads.drop_duplicates("visit").set_index("visit")
    for column in ("task", "resource", "event"):
        rows.loc[forks.index, column] = forks.map(firsts[column])
    rows.loc[heads.index, "ready"] = heads.visit.map(firsts.start)
    return rows


def _with_holds_split(rows: Frame, tasks: Tasks, steps: list[Step]) -> Frame:
    if not tasks.holds:
        return rows
    gives = {task: len(steps) + at for at, task in enumerate(sorted(tasks.holds))}
    steps += [Step("give", task) for task in gives]
    is_hold = rows.task.isin(tasks.holds)
    given = rows[is_hold & ~rows.gave_up & ~rows.is_open]
    given = given.assign(step=given.task.map(gives), start=given.end, queued=np.nan, resource=NOBODY, tie=2)
    rows = rows.assign(end=rows.end.mask(is_hold, rows.start), tie=rows.tie.mask(is_hold, 0))
    # Whoever gives up does so before giving back what was held meanwhile.
    rows = pd.concat([rows, given], ignore_index=True)
    rows["turn"] = rows.queued.where(rows.gave_up).fillna(rows.start)
    return rows.sort_values(["case", "turn", "end", "tie"], kind="stable").drop(columns="turn")


def _forks(inside: Frame, first_step: int) -> Frame:
    """Returns a row for each visit to a block, with the index of the visit's first row."""
    visits = inside.assign(place=inside.index).groupby("visit", as_index=False)
    forks = visits.agg(
        place=("place", "min"), case=("case", "first"), block=("block", "first"), start=("start", "min"),
        end=("end", "max"), is_open=("is_open", "any"),
    )  # fmt: skip
    branches: dict[int, tuple[int, ...]] = {}
    firsts = inside.drop_duplicates(["visit", "branch"])
    for visit, step in zip(firsts.visit.tolist(), firsts.step.tolist(), strict=True):
        branches[visit] = (*branches.get(visit, ()), step)
    forks = forks.assign(step=first_step + forks.block, branches=pd.Series(list(branches.values()), dtype=object))
    return forks.assign(gave_up=False, resource=NOBODY, task=NONE, event=NONE).set_index("place")


def _linked(rows: Frame, first: Frame = np.nan) -> Frame:
    strands = rows.groupby("strand")
    return with_ready(rows, rows.strand, first).assign(
        last=strands.step.shift(1, fill_value=NONE),
        before=strands.step.shift(2, fill_value=NONE),
        next=strands.step.shift(-1, fill_value=NONE),
        next_start=strands.start.shift(-1),
    )
