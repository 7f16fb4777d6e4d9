"""SELECT and the priority of a delay: the rules of docs/guides/choosing.md, and how they are written and drawn."""

from dataclasses import replace

from reference import batching, exchanging, figures, queue_rules, serving
from reference.description import Advance, Batch, Hold, Select, Transport
from reference.state import Delay, Request, Selection, Wait

FEATURES = {"selecting": 0.35, "delay priorities": 0.2}

# The rules


def begin(world, entity, step):
    """Grants the first case that can be granted at once, and returns whether there was one. If not, begins them all."""
    selection = entity.selection = Selection(None if step.patience is None else world.now + step.patience)
    cases = [best(world, case) for case in step.body]
    for case in cases:
        if not isinstance(case, Hold | Transport):
            if _meets_at_once(world, wait := _join_meeting(world, entity, case)):
                return True
            world.leave_wait(wait)
            continue
        request = _join(world, entity, case)
        if serving.grant_at_once(world, request):
            return True
        world.leave_queues(request)
    for case in cases:
        if not isinstance(case, Hold | Transport):
            wait = _join_meeting(world, entity, case)
            if isinstance(case, Batch):
                batching.came(world, wait)
            continue
        request = _join(world, entity, case)
        # An earlier case may have pushed out whoever was in the way.
        if serving.grant_at_once(world, request):
            return True
        queue_rules.find_places(world, request)
    selection.scheduled = world.ticket()
    if step.time is not None:
        entity.delay = Delay(step.time, step.time, 0, step=Advance(step.time))
        world.start_work(entity)
    selection.is_begun = True
    if not entity.needs_a_grant and not entity.delay:
        entity.selection = None
        world.wake(entity)
    return False


def best(world, step):
    """A Hold that has `others` as one of the BEST resource, the first on a tie. Any other step as it is."""

    def load(name):
        resource = world.resources[name]
        return figures.queue(world, resource) + sum(map(figures.held, resource.members))

    if not isinstance(step, Hold) or not step.others:
        return step
    return replace(step, resources=(min((*step.resources, *step.others), key=load),))


def _join_meeting(world, entity, step):
    wait = Wait(entity, world.meetings[step.resource], step, world.ticket(), world.now)
    entity.waits.append(wait)
    wait.place.queue.append(wait)
    return wait


def _meets_at_once(world, wait):
    if isinstance(wait.step, Batch):
        if is_met := batching.fills(wait):
            batching.came(world, wait)
            batching.form(world, wait)
    elif is_met := exchanging.can_go_on(wait.place, wait.step):
        exchanging.exchange(world, wait)
        while exchanging.serve(world, wait.place):
            pass
    return is_met


def _join(world, entity, case):
    hold = case
    if isinstance(case, Transport):
        hold, entity.place = Hold((case.fleet,), priority=case.priority), case.start
    resources = [world.resources[name] for name in hold.resources]
    priority = entity.priority if hold.priority is None else hold.priority
    request = Request(entity, resources, hold.units, priority, hold.preempt, world.ticket(), world.now, None, hold.work)
    request.has_own_priority = hold.priority is not None
    entity.selection.cases[request] = case
    entity.request = next(iter(entity.selection.cases))
    for resource in resources:
        resource.queue.append(request)
    return request


def left(request):
    """Hears that a case has left its queues. A selection that has nothing left to wait for is over."""
    entity = request.entity
    selection = entity.selection
    del selection.cases[request]
    entity.request = next(iter(selection.cases), None)
    if selection.is_begun and not entity.needs_a_grant and not entity.delay:
        entity.selection = None


def decide(world, entity, winner):
    """Ends a selection in favour of a request or, with None, of its delay or of a Wait that has left its queue."""
    entity.won = winner, entity.selection.cases.get(winner)
    withdraw(world, entity, winner, is_won=True)


def give_up(world, entity):
    for resource in {resource for request in entity.selection.cases for resource in request.resources}:
        resource.totals["gave_up"] += 1
    for place, line in {(wait.place, wait.line) for wait in entity.waits}:
        place.totals[f"{line}gave_up"] += 1
    withdraw(world, entity)
    world.wake(entity)
    serving.settle(world)


def _discount(world, request, is_beaten):
    """Takes the time of a case that is leaving out of its queues: if it is beaten, or the entity stays in them."""
    for resource in request.resources:
        if is_beaten or any(one.entity is request.entity and one is not request for one in resource.queue):
            resource.totals["queue"] -= world.now - request.since


def withdraw(world, entity, winner=None, is_won=False):
    """Ends a selection, and takes all its cases but the winner out of their queues."""
    cases, entity.selection = entity.selection.cases, None
    for request in cases:
        if request is not winner:
            _discount(world, request, is_won)
            world.leave_queues(request)
    for wait in list(entity.waits):
        world.leave_wait(wait)
        if is_won or any((one.place, one.line) == (wait.place, wait.line) for one in entity.waits):
            wait.place.totals[f"{wait.line}queue"] -= world.now - wait.since
    entity.request = winner
    if entity.delay:
        entity.delay = None
        world.reschedule_wear(entity.units)


# Writing them


def written(step, lines_of, note):
    """The lines of a Select. P$OK is 0 after it only if no case has won."""
    cases = [lines_of(hold) for hold in step.body]
    cases += [] if step.time is None else [[f"ADVANCE {step.time}", note("waited")]]
    lines = ["ASSIGN OK,1", "SELECT" + ("" if step.patience is None else f" {{PATIENCE:{step.patience}}}")]
    for case in cases:
        lines += ["  CASE", *(f"    {line}" for line in [*case, "ASSIGN OK,1"]), "  ENDCASE"]
    return [*lines, "ENDSELECT", "IF (P$OK == 0)", f"  {note('gave up')}", "ENDIF"]


# Drawing them


def with_selections(model, random, without):
    """The model in which some Holds and Transports have alternatives, and some delays a priority."""
    features = {name for name, share in FEATURES.items() if random.random() < share and name not in without}
    members = {one.name: (one.name,) for one in model.facilities} | {one.name: one.members for one in model.pools}
    capacities = {one.name: one.capacity for one in model.facilities}
    storages = {one.name for one in model.facilities if one.storage}

    def free(held):
        return [name for name in members if held.isdisjoint(members[name]) and model.shared not in members[name]]

    def steps(listed, held):
        return tuple(step(one, held) for one in listed)

    def step(one, held):
        if isinstance(one, Advance) and "delay priorities" in features and random.random() < 0.5:
            return replace(one, priority=random.randint(-1, 3))
        if isinstance(one, Transport) and "selecting" in features and random.random() < 0.5:
            cases = [replace(one, patience=None), *(other(Hold(()), [name]) for name in free(held)[:1])]
            random.shuffle(cases)
            return Select(tuple(cases), random.choice([None, random.randint(0, 6)]), one.patience)
        if not isinstance(one, Hold):
            return one
        one = replace(one, body=steps(one.body, held | {member for name in one.resources for member in members[name]}))
        names = free(held)
        keeps_order = not held or "any order" not in without
        if "selecting" not in features or one.move_on or not names or not keeps_order or random.random() < 0.4:
            return one
        cases = [replace(one, patience=None), *(other(one, names) for _ in range(random.choice([0, 1, 1, 1, 2])))]
        random.shuffle(cases)
        return Select(tuple(cases), random.choice([None, None, random.randint(0, 6)]), one.patience)

    def other(hold, names):
        chosen = [random.choice(names)]
        partner = random.choice(names)
        is_apart = set(members[partner]).isdisjoint(members[chosen[0]]) and storages.isdisjoint([partner, *chosen])
        chosen += [partner] if is_apart and len(hold.resources) > 1 else []
        most = min(sum(capacities[member] for member in members[name]) for name in chosen)
        return Hold(
            tuple(chosen),
            (Advance(random.randint(1, 5)),),
            units=random.choice([1, random.randint(1, min(most, 3))]),
            priority=random.choice([None, hold.priority, random.randint(0, 3)]),
            preempt=hold.preempt and len(chosen) == 1 and random.random() < 0.5,
        )

    return replace(model, jobs=tuple(replace(job, steps=steps(job.steps, frozenset())) for job in model.jobs))
