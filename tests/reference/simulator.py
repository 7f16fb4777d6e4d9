"""The reference simulator: the clock, the order of docs/reference/simultaneous-events.md, and a job's steps.

It is written from the docs and imports nothing of Sojourn. It keeps no event queue and no index, and looks at
everything after each change. An entity's script is a generator, which yields when the entity stops.
"""

from collections import Counter, namedtuple
from functools import partial
from math import inf

from reference import (
    adjusting,
    batching,
    diverting,
    figures,
    giving_way,
    nodes,
    queue_rules,
    selecting,
    serving,
    setting_up,
    sharing,
)
from reference.description import (
    Advance,
    AdvanceUntil,
    Batch,
    Cancel,
    Hold,
    Interrupt,
    Lock,
    Receive,
    Select,
    Send,
    SetCapacity,
    SetPriority,
    Transport,
    Unlock,
    every_step,
)
from reference.state import Delay, Entity, Request
from reference.world import World

DELAY, FAILURE, SHIFTS, ARRIVAL, YIELD, PATIENCE, HOME = range(7)

# Events sort in the order in which they happen. `rank` is minus the priority.
Event = namedtuple("Event", "due_in kind rank scheduled action")


class Simulator:
    """A run of a model's description. `log` has what the jobs noted, and `remedies` counts those that were applied."""

    def __init__(self, model):
        self.model = model
        self.world = World(model, self._repair)
        self.coming = list(model.jobs)
        self.log = []
        self.plays_on = False
        self.remedies = Counter()
        steps = [step for job in model.jobs for step in every_step(job.steps)]
        self.may_meddle = any(isinstance(step, Cancel | SetPriority) and step.job for step in steps)

    # The clock

    def run(self, limit):
        """Runs no further than `limit`, and returns why it ended: "deadlock", "empty" or "until"."""
        world = self.world
        while True:
            if self._instant() == "deadlock":
                return "deadlock"
            is_over = self._is_over()
            if (is_over or world.now == limit) and giving_way.deadlocked(world):
                return "deadlock"
            if is_over:
                return "empty"
            if world.now == limit:
                return "until"
            self._pass(min([limit - world.now, *(event.due_in for event in self._events())]))

    def may_break(self, stuck):
        """Whether the model may yet break a deadlock: by CANCEL, PRIORITY, or diverting a vehicle in it."""
        vehicles = [one.vehicle for one in stuck if one.vehicle]
        return self.may_meddle or any(one.diverts and not one.driver and not one.held for one in vehicles)

    def _is_over(self):
        world = self.world
        if self.model.until is not None or self.coming or any(entity.is_job for entity in world.entities):
            return False
        # The docs leave open when a run ends in which only vehicles wait, so it is then followed as a stalled one.
        self.plays_on = self.plays_on or any(nodes.is_waiting(world, one) for one in world.facilities)
        moving = ((one.trip and world.can_drive(one)) or one.due_home or one.due_on for one in world.facilities)
        return not self.plays_on and not any(moving)

    def _instant(self):
        """Plays out the present instant, unless it ends in a "deadlock"."""
        world = self.world
        while True:
            while world.woken:
                self._move(world.woken.pop(0))
            event = min(
                (event for event in self._events() if event.due_in == 0), key=lambda one: one[:-1], default=None
            )
            is_ending = not event or event.kind >= PATIENCE
            if is_ending and (remedy := giving_way.remedy(world)):
                self.remedies[remedy] += 1
                serving.settle(world)
            elif is_ending and (stuck := giving_way.deadlocked(world)) and not self.may_break(stuck):
                return "deadlock"
            elif event and not self._is_over():
                event.action()
            else:
                return None

    def _events(self):
        return map(Event._make, self._pending())

    def _pending(self):
        world = self.world
        for entity in world.entities:
            if entity.working and not entity.delay.is_shared:
                delay = entity.delay
                kind = (DELAY, -(entity.priority if delay.tie is None else delay.tie)) if delay.length else (YIELD, 0)
                if delay.step and delay.step.priority is not None:
                    kind = kind[0], -delay.step.priority
                yield delay.left, *kind, delay.scheduled, partial(self._end_delay, entity)
            if (selection := entity.selection) and selection.deadline is not None:
                give_up = partial(selecting.give_up, world, entity)
                yield selection.deadline - world.now, PATIENCE, -entity.priority, selection.scheduled, give_up
            if (request := entity.request) and request.deadline is not None:
                give_up = partial(self._give_up, request)
                scheduled = request.scheduled or request.arrival
                yield request.deadline - world.now, PATIENCE, -entity.priority, scheduled, give_up
        for unit in setting_up.running(world):
            yield unit.setup_left, DELAY, -unit.setup_priority, unit.setup_since, partial(self._end_set_up, unit)
        if (due_in := sharing.next_end(world)) is not None:
            yield due_in, DELAY, -inf, 0, partial(sharing.finish, world)
        for wear in world.wear:
            if wear.running:
                yield wear.left, FAILURE, 0, wear.scheduled, partial(self._fail, wear)
        for facility in world.facilities:
            if facility.timetable:
                yield facility.timetable.ends - world.now, SHIFTS, 0, 0, self._change_shifts
            if facility.roster:
                yield facility.looked_at + 1 - world.now, SHIFTS, 0, 0, self._change_shifts
            if facility.trip and world.can_drive(facility):
                yield facility.trip.left, DELAY, 0, facility.trip.scheduled, partial(self._end_trip, facility)
            if facility.due_on:
                kind = PATIENCE if facility.diverts else DELAY
                yield 0, kind, 0, facility.due_on, partial(diverting.set_off_alone, world, facility)
            if facility.due_home:
                yield 0, HOME, 0, facility.due_home, partial(world.send_home, facility)
        for batcher in world.batchers.values():
            for group, (time, scheduled) in batcher.closings.items():
                yield time - world.now, PATIENCE, -inf, scheduled, partial(self._close, batcher, group)
        for number, job in enumerate(self.coming):
            yield job.at - world.now, ARRIVAL, -job.priority, number, partial(self._arrive, job)

    def _pass(self, time):
        world = self.world
        figures.measure(world, time)
        world.now += time
        paces = {entity.delay: sharing.pace(world, entity) for entity in sharing.at_work(world)}
        for running in (*world.delays(), *(wear for wear in world.wear if wear.running)):
            running.left -= time * paces.get(running, 1)
        for unit in setting_up.running(world):
            unit.setup_left -= time
        is_working = any(one.working and not one.is_repair and paces.get(one.delay, 1) for one in world.entities)
        if is_working or any(not unit.holder.needs_a_grant for unit in setting_up.running(world)):
            world.last_progress = world.now

    # Events

    def _arrive(self, job):
        self.coming.remove(job)
        entity = Entity(job.name, job.priority, job.key)
        entity.script = self._steps(entity, job.steps, None)
        self.world.entities.append(entity)
        self.world.wake(entity)

    def _end_delay(self, entity):
        if drive := entity.delay.drive:
            drive.vehicle.place = drive.to
        entity.delay = None
        self.world.woken.append(entity)

    def _end_set_up(self, unit):
        setting_up.ended(unit)
        self.world.reschedule_wear([unit])
        self.world.review(unit.holder)

    def _end_trip(self, vehicle):
        vehicle.place, vehicle.trip = vehicle.trip.drive.to, None
        if vehicle.awaited_by:
            self.world.end_vehicle_wait(vehicle)
        if vehicle.route and not vehicle.diverts:
            diverting.set_off_alone(self.world, vehicle)
        serving.settle(self.world)

    def _close(self, batcher, group):
        batching.close(self.world, batcher, group)
        serving.settle(self.world)

    def _fail(self, wear):
        self.world.fail(wear)
        serving.settle(self.world)

    def _give_up(self, request):
        for resource in request.resources:
            resource.totals["gave_up"] += 1
        self.world.leave_queues(request)
        self.world.wake(request.entity)
        serving.settle(self.world)

    def _change_shifts(self):
        for facility in self.world.facilities:
            if facility.timetable and facility.timetable.ends == self.world.now:
                self.world.begin_step(facility)
            elif facility.roster:
                self.world.begin_hour(facility)
        serving.settle(self.world)

    def _move(self, entity):
        if entity.stands_still:
            serving.settle(self.world)
        elif next(entity.script, "ended") == "ended":
            self.world.entities.remove(entity)

    # Scripts

    def _note(self, entity, what, outcome=0):
        self.log.append([entity.name, self.world.now, what, outcome])

    def _job(self, name):
        return next((entity for entity in self.world.entities if entity.name == name), None)

    def _changed(self, entity):
        """Serves whoever can now be served. The entity that made the change stops if that has suspended it."""
        serving.settle(self.world)
        if entity in self.world.woken:
            self.world.woken.remove(entity)
        if entity.stands_still or entity.carrier:
            yield

    def _delay(self, entity, time, **kind):
        entity.delay = Delay(time, time, 0, **kind)
        self.world.start_work(entity)
        yield

    def _seize(self, entity, names, units=1, priority=None, preempt=False, patience=None, lasts=0):
        """Waits for the resources, and returns the request if it was granted."""
        world = self.world
        resources = [world.resources[name] for name in names]
        rank = entity.priority if priority is None else priority
        deadline = None if patience is None else world.now + patience
        request = Request(entity, resources, units, rank, preempt, world.ticket(), world.now, deadline, lasts)
        request.has_own_priority = priority is not None
        entity.request, entity.granted = request, False
        for resource in resources:
            resource.queue.append(request)
        if serving.grant_at_once(world, request):
            yield from self._changed(entity)
        else:
            queue_rules.find_places(world, request)
            serving.settle(world)
            yield
        return request if entity.granted else None

    def _release(self, entity, request):
        holdings = [holding for holding in reversed(entity.holdings) if holding.request is request]
        self.world.give_back(sorted(holdings, key=lambda holding: request.resources.index(holding.through)))
        yield from self._changed(entity)

    def _steps(self, entity, steps, around):
        """Does the steps. `around` is the request of the Hold that they stand in."""
        world = self.world
        for step in steps:
            match step:
                case Advance():
                    yield from self._delay(entity, setting_up.drawn_time(step, world.now), step=step)
                    self._note(entity, "advanced")
                case AdvanceUntil(time) if time > world.now:
                    yield from self._delay(entity, time - world.now, on_time=True)
                    self._note(entity, "advanced")
                case Lock(name) | Unlock(name):
                    world.resources[name].locked = isinstance(step, Lock)
                    yield from self._changed(entity)
                case SetCapacity(name, capacity, preempt):
                    world.resources[name].capacity = capacity
                    world.apply_capacity(world.resources[name], "PREEMPT" if preempt else "IGNORE")
                    yield from self._changed(entity)
                case SetPriority(priority, job) if other := self._job(job or entity.name):
                    adjusting.set_priority(world, other, priority)
                    yield from self._changed(entity)
                case Cancel(job) if other := self._job(job):
                    self._cancel(other)
                    if entity not in world.entities:
                        serving.settle(world)
                        yield
                    yield from self._changed(entity)
                case Interrupt():
                    yield from self._interrupt(entity, step)
                case Hold():
                    yield from self._hold(entity, selecting.best(world, step), around)
                case Select():
                    yield from self._select(entity, step, around)
                case Send() | Receive() | Batch():
                    yield from self._select(entity, Select((step,), patience=step.patience), around)
                case Transport():
                    yield from self._transport(entity, step)

    def _hold(self, entity, step, around):
        terms = step.priority, step.preempt, step.patience, step.work
        request = yield from self._seize(entity, step.resources, step.units, *terms)
        if not request:
            self._note(entity, "gave up")
        else:
            yield from self._use(entity, step, around, request)

    def _select(self, entity, step, around):
        world, entity.won = self.world, None
        if selecting.begin(world, entity, step):
            yield from self._changed(entity)
        else:
            serving.settle(world)
            yield
        if entity.selection:
            selecting.decide(world, entity, None)
            yield from self._changed(entity)
            self._note(entity, "waited")
        elif entity.won and not entity.won[0]:
            yield from self._meet(entity, entity.won[1])
        elif entity.won:
            request, case = entity.won
            is_ride = isinstance(case, Transport)
            yield from self._ride(entity, case, request) if is_ride else self._use(entity, case, around, request)
        else:
            self._note(entity, "gave up")

    def _meet(self, entity, step):
        if not isinstance(step, Batch):
            self._note(entity, "sent" if isinstance(step, Send) else "received", entity.got)
            return
        if entity.got:
            self._note(entity, "led", entity.got)
            yield from self._steps(entity, step.body, None)
            batching.unbatch(self.world, entity)
        self._note(entity, "unbatched")

    def _use(self, entity, step, around, request):
        if step.work:
            yield from self._delay(entity, step.work)
            yield from self._release(entity, request)
            self._note(entity, "used")
            return
        member = request.member.name if len(step.resources) == 1 and request.resources[0].is_pool else 0
        self._note(entity, "took", step.resources[0] if step.others else member)
        if step.move_on:
            yield from self._release(entity, around)
        yield from self._steps(entity, step.body, request)
        if step.part:
            self.world.give_back(adjusting.parts_of(request, step.part))
            yield from self._changed(entity)
            yield from self._steps(entity, [Advance(2)], request)
        outcome = queue_rules.give_to_last(self.world, request) if step.give else None
        yield from self._release(entity, request)
        if outcome is not None:
            self._note(entity, "gave", outcome)

    def _transport(self, entity, step):
        entity.place = step.start
        request = yield from self._seize(entity, [step.fleet], priority=step.priority, patience=step.patience)
        if request:
            yield from self._ride(entity, step, request)
        else:
            self._note(entity, "gave up")

    def _ride(self, entity, step, request):
        asked_at = request.since
        while not (yield from self._drive(entity, request, step, step.start, "empty")):
            yield from self._release(entity, request)
            left = None if step.patience is None else max(0, asked_at + step.patience - self.world.now)
            request = yield from self._seize(entity, [step.fleet], priority=step.priority, patience=left)
            if not request:
                self._note(entity, "gave up")
                return
        if step.load:
            yield from self._delay(entity, step.load, tie=step.priority)
        yield from self._drive(entity, request, step, step.to, "loaded")
        yield from self._steps(entity, step.body, None)
        if step.unload:
            yield from self._delay(entity, step.unload, tie=step.priority)
        yield from self._release(entity, request)
        self._note(entity, "carried")

    def _drive(self, entity, request, step, to, kind):
        """Drives the vehicle of a transport, and returns whether it got there without being diverted."""
        vehicle = request.member
        if vehicle.trip:
            vehicle.awaited_by, entity.awaits = entity, vehicle
            yield
        vehicle.route, vehicle.driver = diverting.route(vehicle, to), entity
        while vehicle.route:
            if not nodes.has_room_ahead(self.world, vehicle, entity.priority):
                vehicle.awaited_by, entity.awaits = entity, vehicle
                yield
                if kind == "empty" and diverting.is_wanted_above(self.world, vehicle, request.priority):
                    nodes.leave(self.world, vehicle, vehicle.route[0])
                    break
            drive = diverting.next_drive(vehicle, kind)
            nodes.leave(self.world, vehicle, vehicle.place)
            if vehicle.keeper:
                serving.settle(self.world)
            yield from self._delay(entity, drive.distance, drive=drive, tie=step.priority)
            if kind == "empty" and diverting.is_wanted_above(self.world, vehicle, request.priority):
                break
        has_arrived, vehicle.route, vehicle.driver = not vehicle.route, [], None
        return has_arrived

    def _interrupt(self, entity, step):
        other = self._job(step.job)
        if not other or not other.delay:
            self._note(entity, "interrupted", 0)
            return
        other.interrupters[entity] = step.then
        self.world.review(other)
        yield from self._delay(entity, step.time)
        self._end_interruption(entity)
        yield from self._changed(entity)
        self._note(entity, "interrupted", 1)

    def _end_interruption(self, caller):
        for other in self.world.entities:
            if caller in other.interrupters:
                then = other.interrupters.pop(caller)
                if other.delay and then == "RESTART":
                    other.delay.left = other.delay.length
                elif other.delay and then != "RESUME":
                    other.delay.left, other.delay.until = then, None
                self.world.review(other)

    def _cancel(self, entity):
        world = self.world
        world.entities.remove(entity)
        if entity in world.woken:
            world.woken.remove(entity)
        if entity.selection:
            selecting.withdraw(world, entity)
        if entity.request:
            world.leave_queues(entity.request)
        if entity.delay and entity.delay.drive:
            if entity.stopped:
                entity.delay.left = entity.delay.stopped_with
            world.drive_on_alone(entity.delay)
        if entity.awaits:
            entity.awaits.awaited_by = None
        for vehicle in [one for one in world.facilities if one.driver is entity]:
            vehicle.driver = None
            nodes.lose_driver(world, vehicle)
        for riders in entity.carrier.loads if entity.carrier else ():
            riders[:] = [one for one in riders if one is not entity]
        self._end_interruption(entity)
        world.give_back(list(entity.holdings))
        for rider in [one for riders in entity.loads[::-1] for one in riders]:
            serving.settle(world)
            self._cancel(rider)

    def _repair(self, entity, wear):
        failure = wear.failure
        if failure.hand_over:
            for unit in wear.units:
                if unit.holder:
                    self.world.hand_over(next(one for one in unit.holder.holdings if unit in one.units))
            serving.settle(self.world)
        request = (yield from self._seize(entity, [failure.crew])) if failure.crew else None
        yield from self._delay(entity, failure.repair)
        self.world.mended(entity, wear)
        yield from self._release(entity, request)
