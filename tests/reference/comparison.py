"""Runs a model in the engine and in the reference, and says where they differ."""

from collections import Counter
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import zip_longest
from math import isclose

from reference import figures, giving_way
from reference.simulator import Simulator
from reference.text import write

import sojourn

# A model with no time limit is followed this far. Its jobs need far less, unless they can never finish.
HORIZON = 200
_MEETINGS = ("batches", "part_batches", "send_queue")


@dataclass
class Outcome:
    """How the engine's run ended: "until", "empty", "deadlock", "horizon", or the message of any other error."""

    stop: str
    time: float
    log: list
    resources: dict


@dataclass
class Verdict:
    """The first `difference`, as its kind and the details, or None; and counts of what the run `met`."""

    difference: tuple | None
    met: Counter = field(default_factory=Counter)


def run_engine(model):
    """The Outcome of the model in Sojourn."""
    run = sojourn.parse(write(model)).start()
    try:
        if not any(run.advance(10_000, to=HORIZON) for _ in range(100)):
            return Outcome("the clock stands still", run.result().time, [], {})
        result, stop = run.result(), run.stop or "horizon"
    except sojourn.RunError as error:
        message = error.diagnostic.message
        result, stop = error.result, "deadlock" if "deadlock" in message.lower() else message
    except Exception as error:
        return Outcome(repr(error), run.sim.now, [], {})
    return Outcome(stop, result.time, result.savevalues["log"], result.data["resources"])


def compare(model):
    """The Verdict on a model."""
    engine = run_engine(model)
    reference, stop = _run_reference(model, engine)
    met = Counter([f"ended: {stop}", *reference.remedies])
    counted = ("preemptions", "hand_overs", "failures", "overtime", "gave_up", "setups", "dropped")
    met.update(name for name in counted if _any_total(reference, name))
    met.update(name for place in reference.world.meetings.values() for name in _MEETINGS if place.totals[name])
    met.update({"waited at a node" for one in reference.world.facilities if one.totals["time_blocked"]})
    met.update({f"gave: {line[3]}" for line in reference.log if line[2] == "gave"})
    return Verdict(next(_differences(model, engine, reference, stop), None), met)


def _run_reference(model, engine):
    """The reference's run, and how it ended.

    With no time limit, the reference plays on to the horizon where the engine sees that nobody will move again. So it
    may meet, or lose sight of, a deadlock after that. Then its state at the engine's end counts, if no job got further.
    """
    reference = Simulator(model)
    stop = reference.run(HORIZON if model.until is None else model.until)
    world = reference.world
    if model.until is not None:
        return reference, stop
    if stop == "until":
        has_ended = engine.stop == "empty" and world.last_progress <= engine.time
        stop = "endless" if world.last_progress > HORIZON / 2 and not has_ended else "stalled"
    if "deadlock" in (stop, engine.stop) and engine.time < world.now:
        earlier = _run_to(model, engine.time)
        stuck = giving_way.deadlocked(earlier.world)
        left = [one for one in earlier.world.entities if one.is_job and one not in stuck]
        all_stuck = stuck and not earlier.coming and all(one.waits and one.needs_a_grant for one in left)
        if world.last_progress <= engine.time or all_stuck:
            return earlier, "deadlock" if stuck else "stalled"
    return reference, stop


def _run_to(model, time):
    reference = Simulator(model)
    reference.run(Fraction(time).limit_denominator(10**6))
    return reference


def _any_total(reference, name):
    return any(resource.totals[name] for resource in reference.world.resources.values())


def _rounded(note):
    """Shared work ends at times such as 10/3, which only the reference has exactly."""
    return note and [note[0], round(float(note[1]), 9), *note[2:]]


def _differences(model, engine, reference, stop):
    for ours, theirs in zip_longest(reference.log, engine.log):
        if _rounded(ours) != _rounded(theirs):
            yield "log", f"the reference notes {ours}, the engine {theirs}, which ends {engine.stop} at {engine.time}"
    # The docs leave open how soon a run sees that those who are left will never be served.
    may_break = stop == "deadlock" and reference.may_break(giving_way.deadlocked(reference.world))
    left_waiting = stop == "stalled" or (may_break and model.until is None)
    allowed = {"stalled": ("empty", "horizon"), "endless": ("horizon",)}.get(stop, (stop,))
    if engine.stop not in allowed or not (left_waiting or isclose(engine.time, reference.world.now)):
        yield "end", f"the reference: {stop} at {reference.world.now}; the engine: {engine.stop} at {engine.time}"
    if left_waiting:
        reference = _run_to(model, engine.time)
    world = reference.world
    for name, place in world.meetings.items():
        yield from _unlike(name, figures.of_meeting(world, place), engine.resources[name])
    for name, resource in world.resources.items():
        reported = engine.resources[name]
        reported = reported | {f"time_in.{state}": time for state, time in reported.get("time_in", {}).items()}
        expected = figures.over_time(world, resource) | ({} if left_waiting else figures.counts(world, resource))
        if (reported["utilization"] or 0) > 1:
            yield "utilization", f"{name} has {reported['utilization']!r}"
        yield from _unlike(name, expected, reported)


def _unlike(name, expected, reported):
    for figure, ours in expected.items():
        # Only a facility with a schedule or a failure reports its states, and only one in use its overtime.
        if figure.startswith("time_in") and "time_in" not in reported:
            continue
        theirs = reported.get(figure, 0)
        if ours != theirs and (None in (ours, theirs) or not isclose(ours, theirs, abs_tol=1e-9)):
            yield figure, f"{name} has {ours} in the reference, and {theirs} in the engine"
