"""The steps of cases and the bars of resources, over the part of a run that the Gantt chart shows."""

from __future__ import annotations

import heapq
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from sojourn.kernel.conversion import plain_number
from sojourn.kernel.lending.units import IDLE, OFF_SHIFT, WORKING
from sojourn.kernel.timeline import Timeline
from sojourn.results.records.columns import RecordTable
from sojourn.results.records.kept import Kept
from sojourn.results.records.recording import RunRecords

if TYPE_CHECKING:
    from pandas import DataFrame

STOPPED = "stopped"
# The bars of a resource that is closed or locked are in no one lane.
NO_STEP = NO_LANE = -1
# The chart draws the lanes of a resource thin if it has more than so many.
_WIDE_LANES = 6
_BAR = ["resource", "lane", "state", "start", "end", "step"]
_SPELL = ["resource", "state", "start", "end", "step", "entity_id"]


@dataclass(frozen=True)
class Schedule:
    """The records from `since` to `until`. `members` lists the resources whose units each resource lends."""

    records: RunRecords
    closed: list[tuple[str, str, float, float]]
    members: dict[str, list[str]]
    since: float
    until: float
    timeline: Timeline | None
    unit: str | None

    def when(self, time: float) -> str:
        """Writes a time as a date, if the run has dates."""
        return (self.timeline.shown(time) if self.timeline else "") or f"{round(time, 6):,.10g}"

    @cached_property
    def steps(self) -> DataFrame:
        """A row for each request, in their order, as it stood at `until`. `left` is when its wait or work stops."""
        from sojourn.results.records.frames import frame_of

        # The parameters are left out, since they may have the names of the columns that are added here.
        steps = frame_of(RecordTable([self.records], bare=True), False).sort_values("request_id", ignore_index=True)
        steps["case"] = [name_of(case) for case in steps["case"].tolist()]
        steps["queued"] = steps["queued"].fillna(steps["start"].clip(upper=self.since)).fillna(self.since)
        left = steps["end"].where(steps["start"].notna(), steps["queued"] + steps["wait"]).fillna(np.inf)
        is_cut = left > self.until
        steps["outcome"] = steps["outcome"].where(~is_cut, "open")
        steps["left"] = left.clip(upper=self.until)
        steps["start"] = steps["start"].where(steps["start"] <= self.until)
        steps["end"] = steps["end"].where(~is_cut)
        return steps

    @cached_property
    def _states(self) -> DataFrame:
        return Kept([self.records]).states(False)

    @cached_property
    def _spells(self) -> DataFrame:
        """A request that has no states held its units from its start to its end."""
        import pandas as pd

        steps, states = self.steps.reset_index(names="step"), self._states
        told = states[states["kind"] == "request"].merge(steps[["request_id", "step"]], on="request_id")
        plain = steps[steps["unit"].notna() & steps["start"].notna() & ~steps["step"].isin(told["step"])]
        plain = plain.assign(resource=plain["unit"], state="held", end=plain["left"])
        spells = pd.concat([told[_SPELL], plain[_SPELL]], ignore_index=True).sort_values("step", kind="stable")
        return self._clipped(spells)

    @cached_property
    def _unit_states(self) -> DataFrame:
        """Each stretch in one state and with one holder is one row."""
        states = self._states[self._states["kind"] == "unit"].sort_values(["resource", "unit", "start"])
        same = states[["resource", "unit", "state", "entity_id"]]
        is_first = (same != same.shift()).any(axis=1)
        ends = states["end"][is_first.shift(-1, fill_value=True)].to_numpy()
        return states[is_first].assign(end=ends).rename(columns={"unit": "lane"})

    @cached_property
    def stops(self) -> DataFrame:
        """A row for each time that a step stood still after its start."""
        stops = self._spells[self._spells["state"] != "held"]
        return stops[["step", "start", "end"]].drop_duplicates().sort_values(["step", "start"])

    @cached_property
    def bars(self) -> DataFrame:
        """A row for each stretch that a lane of a resource spent in one state, with the step that held it."""
        import pandas as pd

        held = self._spells[self._spells["state"].isin(["held", "stalled"])].sort_values("start", kind="stable")
        states = self._clipped(self._unit_states)
        loose = held[~held["resource"].isin(states["resource"])].copy()
        loose["state"] = np.where(loose["state"] == "held", WORKING, STOPPED)
        loose["lane"] = _lanes(loose)
        states["lane"] = states.groupby("resource")["lane"].rank(method="dense") - 1
        if len(many := states.loc[states["lane"] >= _WIDE_LANES, "resource"].unique()):
            packs = states["resource"].isin(many)
            states = pd.concat([states[~packs], *(_packed(own) for _, own in states[packs].groupby("resource"))])
        states = states[states["state"] != IDLE].sort_values("start", kind="stable")
        states = pd.merge_asof(
            states, held[["resource", "entity_id", "start", "step"]], on="start", by=["resource", "entity_id"]
        )
        closed = pd.DataFrame(self.closed, columns=["resource", "state", "start", "end"]).assign(
            lane=NO_LANE, step=NO_STEP
        )
        bars = pd.concat([loose[_BAR], states[_BAR], self._clipped(closed)[_BAR]]).fillna({"step": NO_STEP})
        bars = bars.astype({"lane": int, "step": int, "start": float, "end": float})
        return bars.sort_values(["resource", "lane", "start"], ignore_index=True)

    def _clipped(self, stretches: DataFrame) -> DataFrame:
        start, end = (
            stretches["start"].fillna(self.since).clip(lower=self.since),
            stretches["end"].clip(upper=self.until),
        )
        return stretches.assign(start=start, end=end)[end > start]


def name_of(case: object) -> str:
    """Writes a case as the records do."""
    return str(plain_number(case) if isinstance(case, float) else case)


def _packed(states: DataFrame) -> DataFrame:
    """Lets a resource's units share lanes by turns, if that halves them. A roster has many, and few at a time."""
    import pandas as pd

    on = states[states["state"] != OFF_SHIFT]
    turn = ((on["lane"] != on["lane"].shift()) | (on["start"] != on["end"].shift())).cumsum()
    turns = (
        on.groupby(turn).agg({"resource": "first", "start": "min", "end": "max"}).sort_values("start", kind="stable")
    )
    turns["lane"] = _lanes(turns)
    if not 0 < 2 * turns["lane"].nunique() <= states["lane"].nunique():
        return states
    before = turns.assign(
        start=turns.groupby("lane")["end"].shift(fill_value=states["start"].min()), end=turns["start"]
    )
    after = turns.groupby("lane").tail(1).assign(start=lambda last: last["end"], end=states["end"].max())
    off = pd.concat([before, after]).assign(state=OFF_SHIFT, entity_id=0)
    return pd.concat([on.assign(lane=turn.map(turns["lane"])), off[off["end"] > off["start"]]])


def _lanes(holds: DataFrame) -> list[int]:
    """Puts each of some holds, in the order of their starts, in the first lane of its resource that is free."""
    lanes: list[int] = []
    known: dict[str, tuple[list[tuple[float, int]], list[int]]] = {}
    for resource, start, end in zip(*(holds[name].tolist() for name in ("resource", "start", "end")), strict=True):
        taken, free = known.setdefault(resource, ([], []))
        while taken and taken[0][0] <= start:
            heapq.heappush(free, heapq.heappop(taken)[1])
        lanes.append(heapq.heappop(free) if free else len(taken))
        heapq.heappush(taken, (end, lanes[-1]))
    return lanes
