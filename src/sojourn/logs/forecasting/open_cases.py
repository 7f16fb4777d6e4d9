"""The cases that a log may have open, each with some draws of where it is in a model."""

from __future__ import annotations

import math
from collections import Counter
from typing import NamedTuple

import numpy as np
import pandas as pd

from sojourn.errors import ModelError, counted
from sojourn.kernel.simulation import Simulation
from sojourn.kernel.values import fold
from sojourn.logs.discovery.process import find_work
from sojourn.logs.forecasting.lateness import late_shares, settled_after
from sojourn.logs.forecasting.placing import blocks_of
from sojourn.logs.forecasting.replay import Done, Evidence, Replay, activities_at
from sojourn.logs.forecasting.strands import Stepper, Strand
from sojourn.logs.log import Array, EventLog, Frame, date_text
from sojourn.logs.reading.roles import listed
from sojourn.logs.simulation import Simulator, sources_of
from sojourn.logs.validation.window import plain_name
from sojourn.logs.writing.text import Names

# Going back through the cases that were last seen at one activity, it stops after so many that have surely ended.
_ENDED_IN_A_ROW = 10
# An activity is served in turn if, of at least so many cases, no more than this share were overtaken.
_LEAST_TURNS, _OUT_OF_TURN = 30, 0.01


class OpenCase(NamedTuple):
    """A case of the log, its last activity, when it was last seen, and how it may stand now."""

    number: int
    activity: str
    seen: float
    draws: list[Strand]

    def chance(self) -> float:
        """Returns the share of the draws in which it has not ended."""
        return sum(bool(draw.alive()) for draw in self.draws) / len(self.draws)

    def place(self) -> str:
        """Says where it most likely is, if it has not ended."""
        return Counter(_place(one) for draw in self.draws for one in draw.alive()[-1:]).most_common(1)[0][0]


def _place(strand: Strand) -> str:
    assert strand.at is not None
    names = activities_at(strand.at)
    if math.isnan(strand.due):
        return f"waits for {names[0]}" if names else "waits"
    held = [name for hold in strand.holds if hold.end == math.inf for name in activities_at(hold.block)]
    return f"in {(names or held)[-1]}" if names or held else "in a delay"


class OpenCases:
    """Finds the `cases` that may be open at the end of a log. `notes` say what did not fit the model."""

    def __init__(self, simulator: Simulator, sim: Simulation, draws: int, all_open: bool) -> None:
        self.simulator, self.log, self.sim = simulator, simulator.log, sim
        self.blocks, self.stepper = blocks_of(sim), Stepper(sim)
        assert sim.timeline is not None
        log, self.now = self.log, sim.timeline.time_at(date_text(self.log.spells[-1, 1], "milliseconds"))
        free = {} if all_open else {name: self._on_the_clock(time) for name, time in _last_free(log).items()}
        evidence = Evidence(self.now, free, log.only_stamp == "end", all_open)
        self.replay = Replay(self.stepper, sources_of(sim), self.blocks, evidence)
        self.notes: list[str] = []
        self.cases: list[OpenCase] = []
        self._overdue, names = 0, Names()
        slots = {column: sim.slots.get(fold(names.attribute(column))) for column in log.attributes}
        self._columns = {slot: log.attributes[column].tolist() for column, slot in slots.items() if slot is not None}
        self._find(self._events(), draws, all_open)
        if self.replay.strays:
            strays = counted(self.replay.strays, "logged step")
            self.notes.append(f"The model has no way to {strays}, which the forecast passes over.")
        if self._overdue:
            self.notes.append(
                f"{counted(self._overdue, 'case')} waited or worked longer than the model ever has them do, "
                "and go on at once. Leave out any that were closed without a row in the log."
            )

    def _on_the_clock(self, times: Array) -> Array:
        return self.now + (times - self.log.spells[-1, 1]) / self.simulator.seconds

    def _events(self) -> Frame:
        """Returns the events whose activity the model has, with a `Done`'s columns."""
        log, known = self.log, {name for names in self.replay.names.values() for name in names}
        names = np.array([plain_name(name) for name in log.activities], object)
        lacking = [name for name, plain in zip(log.activities, names, strict=True) if plain not in known]
        if len(lacking) == len(names) or not self.replay.sources:
            raise ModelError.saying(
                f"{self.simulator.model.name} has no GENERATE whose cases do any of {listed(lacking)}",
                'give each USE, SEIZE or ADVANCE the name of its activity, as in {NAME:"Check in"}',
            )
        self.notes += [f"The model lacks these activities, which were passed over: {listed(lacking)}."] * bool(lacking)
        events = log.events.assign(name=names[log.events.activity]).drop_duplicates(["case", "name", "start", "end"])
        events = events[events.name.isin(known)]
        queued, start, end = (self._on_the_clock(events[name]) for name in ("queued", "start", "end"))
        is_queueing = events.is_open & (events.start == events.end) & events.queued.notna()
        end = end.mask(events.is_open, math.inf) * (math.nan if log.only_stamp == "start" else 1)
        return events.assign(queued=queued, start=start.mask(is_queueing, math.inf), end=end, seen=events.end)

    def _find(self, events: Frame, draws: int, all_open: bool) -> None:
        log, cases = self.log, events.groupby("case")
        lasts = cases.agg(activity=("activity", "last"), seen=("seen", "max"), is_open=("is_open", "any"))
        # No case is taken to have ended for its silence alone while another has gone on after one as long.
        ages = self.now - self._on_the_clock(events.seen)
        events = events.assign(age=ages, gap=cases.start.shift(-1).clip(upper=self.now) - (self.now - ages))
        longest = np.maximum(events.groupby("activity").gap.max(), settled_after(events))
        lasts["is_recent"] = self.now - self._on_the_clock(lasts.seen) <= lasts.activity.map(longest)
        rows = list(events[["name", "queued", "start", "end", "gave_up"]].itertuples(index=False, name=None))
        arrivals, places = self._on_the_clock(log.arrivals()), cases.indices
        ended: Counter[int] = Counter()
        drawn: list[tuple[OpenCase, Strand]] = []
        for number, activity, seen, is_open, is_recent in lasts.sort_values("seen", ascending=False).itertuples():
            if ended[activity] >= _ENDED_IN_A_ROW and not (is_open or is_recent or all_open):
                continue
            self._know(number)
            past = self.replay.past(float(arrivals[number]), [Done(*rows[at]) for at in places[number]])
            found = [] if past is None else self._draws(past, draws)
            ended[activity] = ended[activity] * is_open if any(draw.alive() for draw in found) else ended[activity] + 1
            if past is not None:
                drawn.append((OpenCase(number, log.activities[activity], seen, found), past))
        self._keep_the_late(drawn, events)
        self.cases = sorted((case for case, _ in drawn if case.chance()), key=lambda case: case.number)

    def _know(self, number: int) -> None:
        self.stepper.knowing({slot: values[number] for slot, values in self._columns.items()})

    def _draws(self, past: Strand, count: int) -> list[Strand]:
        found = self.replay.presents(past, count)
        self._overdue += not found
        return found or [self.replay.overdue(past) for _ in range(count)]

    def _keep_the_late(self, drawn: list[tuple[OpenCase, Strand]], events: Frame) -> None:
        """Has some draws go on that had ended, where more cases seem to have ended than usually do."""
        chances = events.case.map({case.number: case.chance() for case, _ in drawn}).fillna(0.0)
        shares = late_shares(events.assign(ended=(1 - chances) * events.gap.isna())).groupby(events.case).last()
        random, late = np.random.default_rng(0), 0.0
        for case, past in drawn:
            self._know(case.number)
            late -= case.chance()
            for at in np.flatnonzero(random.random(len(case.draws)) < shares[case.number]):
                if not case.draws[at].alive():
                    case.draws[at] = self.replay.overdue(past)
            late += case.chance()
        if round(late):
            self.notes.append(
                "More cases have fallen silent lately than usually end, so about "
                f"{round(late):,} of them are taken to be late, and to go on."
            )


def _last_free(log: EventLog) -> dict[str, float]:
    """Returns, for each activity that has staff, the time up to which whoever asked would have been begun.

    That is when one of them last had nothing to do or, if later, when the latest to be served in turn asked.
    """
    tasks, _, _, resources = find_work(log, pd.DataFrame(), None)
    turns = {task: _last_turn(work, log.tolerance) for task, work in resources.work.groupby("task")}
    found: dict[str, float] = {}
    for task in resources.pools:
        name, free = plain_name(tasks.names[task]), resources.last_free(task, log.spells[-1, 1], log.tolerance)
        found[name] = min(found.get(name, math.inf), max(free, turns.get(task, -math.inf)) - log.tolerance)
    return found


def _last_turn(work: Frame, tolerance: float) -> float:
    """Returns the time before which all who asked have been served, if the work shows that they are served in turn."""
    asked = work.sort_values(["start", "asked"]).asked.dropna()
    leads = asked.cummax() - asked
    if len(asked) < _LEAST_TURNS or (leads > tolerance).mean() > _OUT_OF_TURN:
        return -math.inf
    return float(asked.max() - leads.max())
