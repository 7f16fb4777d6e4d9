"""Trial runs of a draft on its log's own arrivals, which set its delays so that cases wait as long as in the log.

Delays are fitted net of the waits for hours and staff that the log shows. Where the draft's rosters and habits make
other waits than the real ones did, or it puts activities in a row that overlapped, only a run can tell by how much.
"""

from __future__ import annotations

import warnings
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from sojourn.logs.discovery.process import Behaviour, Process
from sojourn.logs.log import EventLog, Frame, duration_text, first_seen, with_ready
from sojourn.logs.simulation import Simulator
from sojourn.logs.week import open_until
from sojourn.runs.model import DEFAULT_SEED, Model

_TRIALS = 4
# A trial repeats a small log until it has about the first number of events, and takes no more than the second.
_ENOUGH_EVENTS, _MOST_EVENTS = 6000, 12_000
_MOST_RUNS = 6
_BATCHES = 10
# As a share of the mean stay.
_HARMLESS = 0.03
_LEAST_FACTOR, _GREATEST_FACTOR = 0.1, 1.5
_HEAVIEST = 10.0
# A queue for busy people swells and ebbs too slowly for batches to show, by about this share.
_SWELL = 1 / 3


class _Outcome(NamedTuple):
    """A trial of some factors.

    Attributes:
        factors: That of each activity's delay.
        parts: For each activity, the `wait` that it adds to a case, how much of that is a `delay` that may be
            scaled, the `excess` over the log, and the `noise` in that.
        excess: How much longer a case waits than in the log.
        noise: The standard deviation that chance gives the excess.
    """

    factors: Frame
    parts: Frame
    excess: float
    noise: float


def calibrate(process: Process, model_of: Callable[[Process], Model]) -> None:
    """Sets the `delay_factor` of each behaviour, and notes what that did and what it could not do."""
    if not process.resources.teams or process.arrivals.backlog or not any(b.delay for b in process.behaviours.values()):
        return
    trial = _Trial(process, model_of)
    if len(trial.arrivals) < 2 * _BATCHES or trial.wanted.empty:
        return
    harmless = _HARMLESS * trial.stay
    first = trial.run(pd.Series(1.0, trial.wanted.index))
    if abs(first.excess) < max(harmless, 1.5 * first.noise) or (first.excess < 0 and not trial.may_lengthen):
        return
    best = min(_search(trial, first, harmless), key=lambda one: abs(one.excess))
    _set_factors(process, best.factors)
    if best is not first:
        process.notes.append(
            f"In a trial run on the log's arrivals, a case waited {_more_or_less(first.excess)} than in the log. "
            "The factors before the times of the delays make up for that."
        )
    if abs(best.excess) > max(3 * harmless, 2 * best.noise):
        process.notes.append(
            f"A case waits {_more_or_less(best.excess)} in the model than in the log, which its delays cannot make up "
            "for. Check the rosters, and how much each person does at once."
        )


def _estimated_share(behaviour: Behaviour) -> float:
    assert behaviour.delay is not None
    totals = [(leaf.outcomes @ leaf.weights, leaf) for leaf in behaviour.delay.nodes() if not leaf.branches]
    return float(sum(total for total, leaf in totals if behaviour.is_estimated(leaf)) / sum(one for one, _ in totals))


def _more_or_less(excess: float) -> str:
    return f"{duration_text(abs(excess))} {'more' if excess > 0 else 'less'}"


def _set_factors(process: Process, factors: Frame) -> None:
    for step, one in process.behaviours.items():
        if one.delay:
            one.delay_factor = float(factors.get(_delayed_by(process, step), 1.0))


def _delayed_by(process: Process, step: int) -> str:
    """Returns the activity that a step's delay comes before. For a fork, that is the one that most often begins it."""
    if process.steps[step].kind != "fork":
        return process.label(step)
    return process.label(int(process.rows.task[process.rows.step == step].mode().iloc[-1]))


def _search(trial: _Trial, last: _Outcome, harmless: float) -> list[_Outcome]:
    """Returns the trials of the secant method, from the `last` on."""
    outcomes = [last]
    # A longer delay runs into more nights, so waits grow by more than it does.
    gain = float(np.clip(last.parts.wait.sum() / max(last.parts.delay.sum(), 1e-9), 1, 2))
    while len(outcomes) < _TRIALS and abs(last.excess) >= harmless:
        factors = (last.factors * _corrections(last.parts, gain)).round(2)
        factors = factors.clip(_LEAST_FACTOR, _GREATEST_FACTOR if trial.may_lengthen else 1.0)
        change = float((factors / last.factors - 1) @ last.parts.delay)
        if abs(gain * change) < harmless / 2:
            break
        outcomes.append(trial.run(factors))
        gain = float(np.clip((outcomes[-1].excess - last.excess) / change, gain / 2, gain * 3))
        last = outcomes[-1]
    return outcomes


def _corrections(parts: Frame, gain: float) -> Frame:
    """Returns by what to multiply each delay. It answers for its own excess beyond chance, and shares in the rest."""
    own = parts.excess / gain * (1 - (2 * parts.noise / parts.excess) ** 2).clip(lower=0).fillna(0)
    left = parts.delay - own.clip(-0.5 * parts.delay, 0.8 * parts.delay)
    common = (parts.delay.sum() - parts.excess.sum() / gain) / max(left.sum(), 1e-9)
    return (left * common / parts.delay).fillna(1.0)


class _Trial:
    """Cases of a log to be run again, and cut as it was: the first in its fullest spell since anything drifted.

    Attributes:
        wanted: For each activity, its `count` in a case and the mean `wait` before it.
        estimated: For each activity, the share of its delay that a factor changes.
        may_lengthen: Whether a run that waits too little shows that delays are too short. It does not if it is emptier
            than the log, or if the log lacks its long cases, so that longer delays would mostly be cut off unseen.
    """

    def __init__(self, process: Process, model_of: Callable[[Process], Model]) -> None:
        self.process, self.model_of, self.log = process, model_of, (log := process.log)
        arrivals = log.arrivals()
        ends = log.spell_of(arrivals)[:, 1]
        self.end = float(pd.Series(ends).mode().iloc[0])
        cases = np.flatnonzero((ends == self.end) & ~process.edges.lacks_start & (arrivals >= process.since))
        cases = cases[np.argsort(arrivals[cases], kind="stable")]
        sizes = np.cumsum(np.bincount(log.events.case)[cases])
        taken = cases[sizes <= _MOST_EVENTS]
        is_partial, self.arrivals = len(taken) < 0.95 * (ends == self.end).sum(), arrivals[taken]
        self.runs = int(np.clip(round(_ENOUGH_EVENTS / sizes.max(initial=1)), 1, _MOST_RUNS))
        stays = log.departures() - arrivals
        # One wrong date must not make a run last for decades.
        self.stay, self.longest = float(stays.mean()), float(min(stays.max(), 50 * np.quantile(stays, 0.95)))
        self.may_lengthen = not is_partial and process.edges.ending != "finished" and self.longest == stays.max()
        delayed = {step: one for step, one in process.behaviours.items() if one.delay}
        self.estimated = pd.Series({_delayed_by(process, step): _estimated_share(one) for step, one in delayed.items()})
        events = self._waits(log)
        waits = events[events.case.isin(taken)].groupby("activity").wait
        self.wanted = pd.DataFrame({"count": waits.size() / max(len(taken), 1), "wait": waits.mean()})
        if is_partial:
            # The delays are those of the whole log, and a quiet beginning must not shorten them.
            self.wanted["wait"] = self.wanted.wait.clip(lower=events.groupby("activity").wait.mean())

    def run(self, factors: Frame) -> _Outcome:
        """Runs the draft with these factors on its delays, and the same random numbers each time."""
        _set_factors(self.process, factors)
        simulator = Simulator(self.model_of(self.process), self.log, DEFAULT_SEED, {})
        ending = self.process.edges.ending
        until = self.arrivals[-1] + 2 * self.longest
        until = min(until, self.end) if ending == "cut" else until
        with warnings.catch_warnings(action="ignore"):
            runs = [run for number in range(self.runs) if (run := simulator.run(number, until, self.arrivals))]
        events = pd.concat([self._as_logged(run).assign(run=number) for number, run in enumerate(runs)])
        events = events[events.activity.isin(self.wanted.index)]
        if events.empty:
            return _Outcome(factors, pd.DataFrame(0.0, factors.index, ["wait", "delay", "excess", "noise"]), 0.0, 0.0)
        # Each activity counts as often as it does in the log, so that chance in the routes has no say.
        share = events.weight / events.groupby("activity").weight.transform("sum")
        share *= events.activity.map(self.wanted["count"])
        parts = events[["wait", "delay"]].mul(share, axis=0).groupby(events.activity).sum()
        parts["delay"] *= self.estimated.reindex(parts.index, fill_value=0.0)
        noise, overall = self._noise(events, share)
        parts = parts.assign(excess=parts.wait - self.wanted.prod(axis=1), noise=noise)
        return _Outcome(factors, parts.reindex(factors.index, fill_value=0.0), float(parts.excess.sum()), overall)

    def _noise(self, events: Frame, share: Frame) -> tuple[Frame, float]:
        """Returns how far chance parts the runs from the log, for each activity and for all together."""
        means = events.groupby("activity")[["queue", "delay"]].transform("mean")
        # The log has its own luck in the queues. Its delays are the sample that the model draws from.
        drawn = ((share * (events.delay - means.delay)) ** 2).groupby(events.activity).sum()
        batch = np.searchsorted(self.arrivals, events.arrival) * _BATCHES // (len(self.arrivals) + 1)
        luck = (share * (events.queue - means.queue)).groupby([events.run, batch, events.activity]).sum()
        luck = luck.unstack(fill_value=0.0) * np.sqrt(self.runs + 1)
        if self.runs > 1:
            # What all runs have in common comes from the arrivals, which the log has too.
            luck = (luck - luck.groupby(level=1).transform("mean")) * np.sqrt(self.runs / (self.runs - 1))
        swell = pd.Series(0.0, drawn.index)
        for task, name in enumerate(self.process.tasks.names):
            if (chosen := events.activity == name).any():
                hours, own = self.process.resources.hours_of(task), events[chosen]
                asked, start = (open_until(hours, one.to_numpy()) for one in (first_seen(own), own.start))
                swell[name] = _SWELL * (start - asked) @ share[chosen].to_numpy()
        overall = np.sqrt((luck.sum(axis=1) ** 2).sum() + drawn.sum() + swell.sum() ** 2)
        return np.sqrt((luck**2).sum() + drawn + swell**2), float(overall)

    def _as_logged(self, run: EventLog) -> Frame:
        """Returns the waits that the log would have of a run, each with a `weight`."""
        arrivals, departures = run.arrivals(), run.departures()
        weights = np.ones(run.cases)
        if self.process.edges.ending == "finished":
            # The log's arrivals are only those that ended in time, so each that does so again stands for several.
            in_time = np.searchsorted(np.sort(departures - arrivals), self.end - arrivals, "right") / run.cases
            weights = (departures <= self.end) / np.maximum(in_time, 1 / _HEAVIEST)
        events = self._waits(run)
        return events.assign(weight=weights[events.case], arrival=arrivals[events.case]).query("weight > 0")

    def _waits(self, log: EventLog) -> Frame:
        """Returns the time that each event adds to its case besides its work, which is less than 0 if it overlaps."""
        tasks, events = self.process.tasks, log.events
        events = events.assign(activity=np.array(log.activities, object)[events.activity])
        events = events[~events.is_open & ~events.activity.isin([tasks.names[task] for task in tasks.holds])]
        if stamp := self.log.only_stamp:
            events = events.assign(start=events[stamp], end=events[stamp]).sort_values(["case", "start"], kind="stable")
        ready = with_ready(events, events.case).ready
        wait = np.maximum(events.end - ready, 0) - (events.end - events.start)
        delay = (first_seen(events) - ready).clip(lower=0)
        return events.assign(wait=wait, delay=delay, queue=wait - delay)[ready.notna()]
