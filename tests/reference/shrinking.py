"""Makes a model smaller for as long as it still shows a fault."""

from dataclasses import MISSING, fields, is_dataclass, replace

from reference.comparison import compare, run_engine
from reference.description import PLENTY, Batch, Hold, Receive, Select, Send, SetCapacity, Transport, every_step
from reference.text import write

import sojourn

# Making these smaller could give a model that the generator never would.
_LEAST = {
    "capacity": 1,
    "units": 1,
    "after": 1,
    "repair": 1,
    "time": 1,
    "then": 1,
    "until": 1,
    "length": 1,
    "default": 1,
    "size": 2,
    "count": 1,
}


def explain(model):
    """The text of a small model on which the engine and the reference disagree as they do on this one, and how."""
    small = smallest_disagreement(model)
    return f"{': '.join(compare(small).difference)}\n{write(small)}"


def smallest_disagreement(model):
    """A small model with the same kind of difference, which the engine has not refused for some new reason."""
    kind, stops = compare(model).difference[0], ("until", "empty", "deadlock", "horizon", run_engine(model).stop)
    return shrink(model, lambda one: (compare(one).difference or [None])[0] == kind and run_engine(one).stop in stops)


def shrink(model, shows_fault):
    """A model for which `shows_fault` holds, and from which nothing more can be taken away."""

    def still_shows(smaller):
        try:
            return _is_whole(smaller) and shows_fault(smaller)
        except sojourn.ModelError:
            return False

    while smaller := next(filter(still_shows, _smaller(model)), None):
        model = smaller
    return model


def _is_whole(model):
    """Whether every resource that is named is declared, and has the capacity for its schedule and its requests."""
    capacities = {one.name: one.capacity for one in model.facilities}
    capacities |= {name: 1 for fleet in model.fleets for name in (fleet.name, *fleet.members)}
    for schedule in model.schedules:
        if max((capacity for time, capacity in schedule.steps if time), default=-1) != capacities.get(
            schedule.resource
        ):
            return False
    for roster in model.rosters:
        if roster.shifts[0].staff != capacities.get(roster.resource) if roster.shifts else True:
            return False
        if any(one.break_length and not 0 < one.break_at < one.length - one.break_length for one in roster.shifts):
            return False
    if any(capacities.get(one.resource) == PLENTY and not one.together for one in model.failures):
        return False
    capacities |= {pool.name: sum(capacities.get(name, 0) for name in pool.members) for pool in model.pools}
    selects = [step for job in model.jobs for step in every_step(job.steps) if isinstance(step, Select)]
    if not all(
        one.body
        and all(
            isinstance(case, Hold | Transport | Send | Receive | Batch) and case.patience is None for case in one.body
        )
        for one in selects
    ):
        return False
    holds = [step for job in model.jobs for step in every_step(job.steps) if isinstance(step, Hold)]
    fit = all(hold.units <= capacities.get(name, 0) for hold in holds for name in (*hold.resources, *hold.others))
    fit = fit and all(hold.part < hold.units for hold in holds)
    settings = [step for job in model.jobs for step in every_step(job.steps) if isinstance(step, SetCapacity)]
    fit = fit and all(one.capacity <= capacities.get(one.resource, 0) for one in settings)
    return fit and set(_named(model)) <= {*capacities, *(one.name for one in (*model.channels, *model.batchers))}


def _named(value):
    if is_dataclass(value):
        for one in fields(value):
            part = getattr(value, one.name)
            if one.name in ("resource", "resources", "crew", "fleet", "members", "others") and part:
                yield from [part] if isinstance(part, str) else part
            yield from _named(part)
    elif isinstance(value, tuple):
        for part in value:
            yield from _named(part)


def _smaller(value):
    """Copies of a description, or of a part of one, with one thing left out or made less."""
    if isinstance(value, tuple):
        for index, part in enumerate(value):
            if len(value) > 1 or is_dataclass(part):
                yield value[:index] + value[index + 1 :]
            if getattr(part, "body", ()):
                yield value[:index] + part.body + value[index + 1 :]
        for index, part in enumerate(value):
            for smaller in _smaller(part) if is_dataclass(part) else ():
                yield (*value[:index], smaller, *value[index + 1 :])
        return
    for one in fields(value):
        part = getattr(value, one.name)
        if isinstance(part, tuple):
            options = _smaller(part)
        else:
            options = [] if one.default in (MISSING, part) or one.name in ("storage", "is_node") else [one.default]
            if type(part) is int and part > _LEAST.get(one.name, 0):
                options.append(part - 1)
        for smaller in options:
            yield replace(value, **{one.name: smaller})
