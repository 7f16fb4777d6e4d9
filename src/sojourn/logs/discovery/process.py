"""Everything that a log shows of its process, in one `Process`."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from sojourn.logs.discovery.arrivals import Arrivals, find_arrivals
from sojourn.logs.discovery.backlog import find_backlog
from sojourn.logs.discovery.drift import change_in_shares
from sojourn.logs.discovery.edges import Edges, find_edges
from sojourn.logs.discovery.hours import evidence_of, shared_hours, spells_with
from sojourn.logs.discovery.patience import Patience, find_patience
from sojourn.logs.discovery.resources import Resources, find_resources
from sojourn.logs.discovery.rostered import GivenRoster
from sojourn.logs.discovery.rules import Past, Rule, classes_of
from sojourn.logs.discovery.single_stamps import with_durations
from sojourn.logs.discovery.steps import NONE, Step, find_steps
from sojourn.logs.discovery.tasks import Tasks, find_tasks
from sojourn.logs.discovery.waits import between_bounds, unseen_waits
from sojourn.logs.log import NOBODY, Array, EventLog, Frame, duration_text, first_seen
from sojourn.logs.week import ALWAYS, coverage, open_until, openings_until

# A delay is fixed if, of at least so many, this share are the same.
_FEW_DELAYS, _FIXED = 5, 0.8
# A day with this share of the usual starts is no usual one.
_SELDOM = 0.3
_ATTRIBUTES = {"is", "above"}
_FOR_ROUTES = {"gave_up", "last", "branch", "before", "times", *_ATTRIBUTES}
_FOR_TIMES = {"last", *_ATTRIBUTES}


class Wait(NamedTuple):
    """The mean wait before a step, by what it was for."""

    outside: float = 0.0
    calendar: float = 0.0
    resource: float = 0.0


@dataclass
class Behaviour:
    """What a case does in one step. Times are in seconds.

    Attributes:
        count: How often the log has it.
        route: The next step.
        wait: What the log's waits before it were for.
        delay: The wait for the outside world.
        is_delay_known: Whether the log has that wait itself, and not only bounds on it.
        delay_factor: What trial runs found that wait should be multiplied by, where it `is_estimated`.
        delay_hours: The hours in which that wait counts.
        duration: The time that the work takes.
        patience: The time after which a case leaves the queue.
        branches: For a fork, the first steps of its branches.
    """

    count: int
    route: Rule
    wait: Wait = field(default_factory=Wait)
    delay: Rule | None = None
    is_delay_known: bool = False
    delay_factor: float = 1.0
    delay_hours: Array = field(default_factory=ALWAYS.copy)
    duration: Rule | None = None
    patience: Patience | None = None
    branches: Rule | None = None

    def is_estimated(self, leaf: Rule) -> bool:
        """Tells whether a leaf of the delay may be scaled: the log neither has it, nor shows it to be fixed."""
        if leaf.branches or self.is_delay_known or not len(times := leaf.outcomes[leaf.outcomes > 0]):
            return False
        return len(times) < _FEW_DELAYS or bool(np.isclose(times, np.median(times), rtol=0.02).mean() < _FIXED)


@dataclass
class Process:
    """A process as a log shows it.

    `rows` are those of `find_steps`, and `notes` say what was assumed. All its routes and times have held `since` then.
    """

    log: EventLog
    edges: Edges
    tasks: Tasks
    steps: list[Step]
    rows: Frame
    resources: Resources
    arrivals: Arrivals
    first: Rule
    roster: GivenRoster | None
    behaviours: dict[int, Behaviour] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    since: float = -np.inf

    def waits_of_a_case(self) -> Wait:
        """Returns the mean waits of a case, over all its steps."""
        counts = self.rows.asked.notna().groupby(self.rows.step).sum()
        waits = np.array([self.behaviours[step].wait for step in counts.index])
        return Wait(*(counts.to_numpy() @ waits / self.log.cases).tolist())

    def label(self, step: int) -> str:
        """Returns what a report calls a step."""
        kind, of = self.steps[step]
        if kind == "fork":
            return " and ".join(self.tasks.names[branch[0]] for branch in self.tasks.blocks[of])
        return f"end of {self.tasks.names[of]}" if kind == "give" else self.tasks.names[of]


def discover(log: EventLog, roster: GivenRoster | None = None) -> Process:
    """Finds the process behind a log."""
    edges = find_edges(log)
    arrivals = log.arrivals()
    attributes = _telling_attributes(log, arrivals)
    tasks, steps, rows, resources = find_work(log, attributes, roster)
    born, stays = arrivals[rows.case], (log.departures() - arrivals)[rows.case]
    rows["weight"] = edges.weights(stays, rows.start.to_numpy() - born)
    rows["route_weight"] = edges.weights(stays, rows.next_start.fillna(rows.end).to_numpy() - born)
    rows = rows.join(resources.work[["free", "worked"]], on="event")

    past = Past(rows, attributes)
    firsts = rows[(rows["last"] == NONE) & (rows.strand == rows.case) & ~edges.lacks_start[rows.case]]
    are_exact = (firsts.queued.notna() | ~(firsts.free < firsts.start)).mean() > 0.9
    first = past.rule(firsts, firsts.step.to_numpy(), firsts.weight.to_numpy(), _ATTRIBUTES)
    came = arrivals.copy()
    if resources.teams and not log.only_stamp:
        unseen = firsts.event.map(unseen_waits(resources.work, log.tolerance)).fillna(0)
        came[firsts.case] = np.maximum(came[firsts.case] - unseen, log.spell_of(came[firsts.case])[:, 0])
    staffed = np.any([resources.hours_of(task) for task in firsts.task.unique()], axis=0)
    pattern = find_arrivals(log, edges, came, are_exact, staffed)
    if backlog := find_backlog(log, resources, firsts):
        pattern = pattern._replace(backlog=backlog, notes=[])
    process = Process(log, edges, tasks, steps, rows, resources, pattern, first, roster)
    process.notes += edges.notes() + process.arrivals.notes
    finder = _Behaviours(process, past)
    process.behaviours = {int(step): finder.behaviour(step, taken) for step, taken in rows.groupby("step")}
    process.notes += _drift_in_stays(process)
    return process


def find_work(
    log: EventLog, attributes: Frame, roster: GivenRoster | None
) -> tuple[Tasks, list[Step], Frame, Resources]:
    """Returns the tasks, the steps, a row for each step that was taken, and who did the work."""
    tasks, events = find_tasks(replace(log, events=with_durations(log)) if log.only_stamp else log)
    steps, rows = find_steps(tasks, events)
    own = rows[(rows.step == rows.task)].set_index("event")
    return tasks, steps, rows, find_resources(log, tasks, events.assign(asked=own.asked), attributes, roster)


def _telling_attributes(log: EventLog, arrivals: Array) -> Frame:
    """Leaves out serial numbers and readings of the clock."""
    order = pd.Series(arrivals).rank()
    kept = [
        name
        for name, column in log.attributes.items()
        if column.dtype == object or abs(column.rank().corr(order)) < 0.9
    ]
    return log.attributes[kept]


class _Behaviours:
    """Fits what cases do in each step."""

    def __init__(self, process: Process, past: Past) -> None:
        self.process, self.past, self.log = process, past, process.log
        self.random = np.random.default_rng(0)
        begun = process.rows[(process.rows.task != NONE) & ~process.rows.is_open].assign(typical=0.0)
        evidence = {
            step: evidence_of(self.log, rows, spells_with(self.log, rows)) for step, rows in begun.groupby("step")
        }
        costs = [one.costs(usual=True) for one in evidence.values()]
        shared = shared_hours(costs, coverage(self.log.spells)) if costs else []
        self.usual_hours = {
            step: one.without_days_off(hours, _SELDOM)
            for (step, one), hours in zip(evidence.items(), shared, strict=True)
        }
        stays = self.log.departures() - self.log.arrivals()
        self.stay, self.margin = float(stays.mean()), float(np.quantile(stays, 0.95))

    def behaviour(self, step: int, rows: Frame) -> Behaviour:
        kind = self.process.steps[step].kind
        found = Behaviour(len(rows), self._route(step, rows))
        if kind == "fork":
            whole = _or_all(rows, ~self.process.edges.lacks_end[rows.case])
            found.branches = self.past.rule(whole, whole.branches.to_numpy(), whole.weight.to_numpy(), _FOR_TIMES)
            rows = rows[rows.task != NONE]
        # A case's first wait is known only if the log has when it was queued.
        waits = rows.assign(ready=rows.ready.fillna(rows.queued))
        self._fit_wait(found, step, waits[waits.ready.notna() & (~rows.is_open | rows.queued.notna())])
        if kind == "work":
            found.duration = self._duration(step, _or_all(rows, ~rows.is_open & ~rows.gave_up))
        if rows.gave_up.any():
            order = self.process.resources.precedence.get(step)
            classes = order and self.log.attributes[order.attribute].to_numpy()[rows.case]
            waited = (rows.start - rows.asked).clip(lower=0).fillna(0).to_numpy()
            found.patience = find_patience(waited, rows.gave_up.to_numpy(bool), classes, self.log.tolerance)
        return found

    def _since_change(self, rows: Frame, labels: Array) -> float | None:
        """Returns when the labels changed. Near the ends of the log they differ anyway, so it does not look there."""
        starts = rows.start.to_numpy()
        inner = (starts >= self.log.spells[0, 0] + self.margin) & (starts <= self.log.spells[-1, 1] - self.margin)
        return change_in_shares(starts[inner], labels[inner])

    def _from(self, since: float, rows: Frame) -> Frame:
        self.process.since = max(self.process.since, since)
        return rows[rows.start >= since]

    def _route(self, step: int, rows: Frame) -> Rule:
        rows = _or_all(rows, (rows.next != NONE) | ~self.process.edges.lacks_end[rows.case])
        if since := self._since_change(rows, rows.next.to_numpy()):
            label, when = self.process.label(step), self.log.moment(since)
            self.process.notes.append(
                f'The route after "{label}" drifts. The model has it as it has been since {when}.'
            )
            rows = self._from(since, rows)
        return self.past.rule(rows, rows.next.to_numpy(), rows.route_weight.to_numpy(), _FOR_ROUTES)

    def _duration(self, step: int, rows: Frame) -> Rule:
        times = rows.worked.fillna(rows.end - rows.start)
        if since := self._since_change(rows, classes_of(times.to_numpy())):
            early, late = times[rows.start < since].mean(), times[rows.start >= since].mean()
            if abs(late - early) > 0.1 * early:
                self.process.notes.append(
                    f'The time of "{self.process.label(step)}" drifts, from {duration_text(early)} to '
                    f"{duration_text(late)}. The model has it as it has been since {self.log.moment(since)}."
                )
                rows = self._from(since, rows)
        times = times[rows.index].to_numpy()
        # The model draws this time by itself, so the log's ends hide it only as far as it lengthens a usual case.
        weights = self.process.edges.weights(self.stay + times - times.mean(), times)
        return self.past.rule(rows, times, weights, _FOR_TIMES, is_time=True)

    def _fit_wait(self, found: Behaviour, step: int, rows: Frame) -> None:
        if rows.empty:
            return
        process, tolerance = self.process, self.log.tolerance
        start = rows.start.to_numpy()
        ready = np.minimum(rows.ready.to_numpy(), start)
        is_served = rows.resource.to_numpy() != NOBODY
        earliest = np.clip(np.where(is_served, rows.free.fillna(rows.start), start), ready, start)
        latest = np.clip(first_seen(rows), ready, start)
        earliest = np.where(rows.queued.notna(), latest, earliest)
        # If what waited through a night is not begun first thing in the morning, its delay stood still too.
        usual = self.usual_hours.get(step, ALWAYS)
        overnight = openings_until(usual, start) > openings_until(usual, ready)
        if overnight.sum() >= max(3, 0.02 * len(rows)) and (earliest >= start - tolerance)[overnight].mean() > 0.5:
            found.delay_hours = usual
        low, high = (
            open_until(found.delay_hours, one) - open_until(found.delay_hours, ready) for one in (earliest, latest)
        )
        low = np.round(low, 3)
        delays = between_bounds(low, high, max(self.log.resolution / 2, 1e-3), self.random)
        weights = rows.weight.to_numpy()
        if delays.mean() > tolerance / 10:
            found.delay = self.past.rule(rows, delays, weights, _FOR_TIMES, is_time=True)
            found.is_delay_known = bool(rows.queued.notna().mean() > 0.95)

        has_queued = is_served | rows.gave_up.to_numpy()
        hours = process.resources.hours_of(int(rows.task.mode().iloc[0]) if is_served.any() else NONE)
        asked = (
            np.minimum(ready + delays, start) if found.delay_hours.all() else np.where(delays > low, latest, earliest)
        )
        queued = (open_until(hours, start) - open_until(hours, asked)) * has_queued
        found.wait = Wait(
            float(delays.mean()), float(max(0, (start - ready - delays - queued).mean())), float(queued.mean())
        )


def _or_all(rows: Frame, chosen: Array) -> Frame:
    return rows[chosen] if chosen.any() else rows


def _drift_in_stays(process: Process) -> list[str]:
    log = process.log
    arrivals = log.arrivals()
    stays = log.departures() - arrivals
    inner = (arrivals <= log.spells[-1, 1] - np.quantile(stays, 0.95)) & ~process.edges.lacks_start
    if not inner.any() or not (since := change_in_shares(arrivals[inner], classes_of(stays[inner]))):
        return []
    early, late = stays[inner & (arrivals < since)].mean(), stays[inner & (arrivals >= since)].mean()
    if min(early, late) > 0.75 * max(early, late):
        return []
    return [
        f"Cases took {duration_text(early)} before {log.moment(since)}, and {duration_text(late)} since. The model "
        "follows that only as far as its queues do: its delays are those of the whole log."
    ]
