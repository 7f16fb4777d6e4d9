"""Set-ups and REDRAW: "Set-ups" of docs/reference/suspension.md. A job's `key` is the value that it is set up for."""

from dataclasses import replace

from reference.description import Advance, Hold, SetUp, Transport, every_step

FEATURES = {"set-ups": 0.25, "redrawing": 0.15}
VALUES = range(4)


# Drawing and writing them


def with_set_ups(model, random, without):
    """The model with some of FEATURES."""
    features = {name for name, share in FEATURES.items() if random.random() < share and name not in without}
    if "set-ups" in features:
        names = [one.name for one in model.facilities if not one.storage and one.name != model.shared]
        # The reference leaves set-ups out of FINISH_IN_SHIFT, so no request has both.
        members = {one.name: one.members for one in model.pools}
        holds = [step for job in model.jobs for step in every_step(job.steps) if isinstance(step, Hold) and step.work]
        timed = {one for hold in holds for name in hold.resources for one in members.get(name, (name,))}
        chosen = [name for name in names if name not in timed and random.random() < 0.7]
        model = replace(model, setups=tuple(_set_up(random, name) for name in chosen))
    if "redrawing" in features:
        facilities = tuple(
            one if one.name == model.shared or random.random() < 0.3 else replace(one, restart=True, redraw=True)
            for one in model.facilities
        )
        jobs = tuple(replace(job, steps=_varying(job.steps)) for job in model.jobs)
        model = replace(model, facilities=facilities, jobs=jobs)
    return model


def _set_up(random, name):
    changes = [(a, b, random.randint(0, 4)) for a in VALUES for b in VALUES if a != b and random.random() < 0.4]
    listed = tuple(changes) if random.random() < 0.7 else ()
    return SetUp(name, random.randint(1, 4), listed, random.choice([None, 0, 1]))


def _varying(steps):
    def changed(step):
        if isinstance(step, Advance) and step.time:
            return replace(step, varies=True)
        return replace(step, body=_varying(step.body)) if isinstance(step, Hold | Transport) else step

    return tuple(map(changed, steps))


def written(setup):
    """The options of its SETUP."""
    options = {"RESOURCE": setup.resource, "BY": "(P$key)", "DEFAULT": setup.default, "INITIAL": setup.initial}
    return options | {"TIMES": tuple((f'"{a}"', b, time) for a, b, time in setup.times) or None}


def written_time(step):
    """In place of a random time, one that depends on when it is evaluated."""
    return f"{step.time} + floor(AC1$) % 3" if step.varies else step.time


def drawn_time(step, now):
    return step.time + int(now) % 3 * step.varies


# The rules


def _time(setup, before, after):
    if before in (None, after):
        return 0
    return next((time for a, b, time in setup.times if (a, b) == (before, after)), setup.default)


def _needed(unit, entity):
    return unit.setup_left if unit.value == entity.key else _time(unit.facility.setup, unit.value, entity.key)


def best_first(facility, units, entity):
    """As many free units as those given, in the order in which an entity takes them."""
    if not facility.setup or entity.is_repair:
        return units
    # Where a cut is about to leave fewer, the entity still chooses among all.
    unheld = [unit for unit in facility.units if unit.on_shift and not unit.holder and not unit.repairs]

    def rank(unit):
        return unit.value != entity.key, unit.value is not None, _needed(unit, entity), unit.free_since

    return sorted(units if facility.roster else unheld, key=rank)[: len(units)]


def granted(world, unit):
    """Begins the set-up of a unit that has just been granted, or takes it up again."""
    entity = unit.holder
    if not unit.facility.setup or entity.is_repair:
        return
    left = _needed(unit, entity)
    unit.facility.totals["setups"] += unit.value != entity.key and left > 0
    unit.value, unit.setup_left = entity.key, left
    if left:
        entity.setting_up.append(unit)


def review(world, entity):
    """Notes which of an entity's set-ups are running, and since when. The latest to begin is the first to stop."""
    for unit in entity.setting_up[:: -1 if entity.suspended else 1]:
        if bool(unit.setup_since) == entity.suspended:
            unit.setup_since = None if entity.suspended else world.ticket()
            unit.setup_priority = entity.priority
            world.reschedule_wear([unit])


def ended(unit):
    """Ends a holder's wait for a unit's set-up, which may be unfinished."""
    if unit.holder and unit in unit.holder.setting_up:
        unit.holder.setting_up.remove(unit)
    unit.setup_since = None


def running(world):
    return [unit for entity in world.entities for unit in entity.setting_up if unit.setup_since]
