"""The resources and entities of a reference run, and what can happen to them. `serving` decides who gets what."""

from itertools import count
from math import inf

from reference import batching, diverting, nodes, rosters, selecting, serving, setting_up, sharing
from reference.description import PLENTY, SetCapacity, every_step
from reference.state import Entity, Holding, Meeting, Resource, Timetable, Unit, Wear


class Ticket(int):
    """A number that also knows the `time` at which it was drawn."""


class World:
    """The state of a run. `mend` gives the script of a repair."""

    def __init__(self, model, mend):
        self.now = 0
        self.last_progress = 0  # when a job was last granted something, or at work
        self.mend = mend
        self.tickets = count()
        self.entities = []
        self.woken = []
        self.resources = {}
        self.facilities = []
        self.wear = []
        self.channels = {one.name: Meeting(one) for one in model.channels}
        self.batchers = {one.name: Meeting(one) for one in model.batchers}
        self.meetings = self.channels | self.batchers
        for one in model.facilities:
            self._add_facility(one.name, one.capacity, order=one.order, overtake=one.overtake, restart=one.restart)
            self.resources[one.name].redraw = one.redraw
        for one in model.fleets:
            queueing = {"order": one.order, "overtake": one.overtake} if one.single else {}
            for name, place in zip(one.members, one.at, strict=True):
                self._add_facility(name, 1, place=place, home=place if one.home else None, **queueing)
                self.resources[name].diverts = one.divert
        for one in (*model.pools, *(fleet for fleet in model.fleets if not fleet.single)):
            members = [self.resources[name] for name in one.members]
            self.resources[one.name] = Resource(one.name, one.order, one.overtake, one.rule, members=members)
        for one in (*model.facilities, *model.pools, *model.fleets):
            self.resources[one.name].limit, self.resources[one.name].drop = one.limit, one.drop
        for step in (step for job in model.jobs for step in every_step(job.steps) if isinstance(step, SetCapacity)):
            facility = self.resources[step.resource]
            facility.highest_set = max(facility.highest_set, step.capacity)
        for schedule in model.schedules:
            for facility in self.resources[schedule.resource].members:
                facility.timetable = Timetable(schedule)
                self.begin_step(facility)
        storages = {one.name for one in model.facilities if one.storage}
        for roster in model.rosters:
            for facility in self.resources[roster.resource].members:
                shifts = tuple(shift for shift in roster.shifts if shift.staff)
                people = [shifts] if facility.place else [(shift,) for shift in shifts for _ in range(shift.staff)]
                facility.roster = roster
                facility.is_amount = facility.name in storages and roster.as_calendar and roster.rule != "WAIT"
                facility.units = [Unit(facility, False, self.ticket(), shifts=own, duty="off") for own in people]
                facility.capacity = 0
                rosters.change(self, facility)
        for setup in model.setups:
            self.resources[setup.resource].setup = setup
            for unit in self.resources[setup.resource].units:
                unit.value = setup.initial
        if shared := self.resources.get(model.shared):
            shared.overtake, shared.seats = True, [Unit(shared, True, 0) for _ in range(sharing.SEATS)]
        for failure in model.failures:
            for facility in self.resources[failure.resource].members:
                groups = [facility.units] if failure.together else [[unit] for unit in facility.units]
                self.wear += [Wear(failure, units, failure.after, self.ticket()) for units in groups]
        if any(one.is_node for one in model.facilities):
            nodes.add_keepers(self)

    def _add_facility(self, name, capacity, **options):
        facility = self.resources[name] = Resource(name, capacity=capacity, **options)
        facility.members = [facility]
        facility.units = [Unit(facility, True, self.ticket()) for _ in range(capacity)]
        for unit in facility.units[1:]:
            unit.is_spare = capacity == PLENTY
        self.facilities.append(facility)

    def ticket(self):
        """A number that is higher than all before it, to tell what came first within an instant."""
        ticket = Ticket(next(self.tickets))
        ticket.time = self.now
        return ticket

    # Suspension

    def review(self, entity):
        """Notices that an entity has been suspended, or that its last suspension is over."""
        was_stopped, entity.stopped = entity.stopped, entity.stands_still
        setting_up.review(self, entity)
        delay = entity.delay
        if entity.stopped and not was_stopped and delay:
            delay.stopped_with = delay.left
            delay.until = self.now + delay.left if delay.on_time else None
            self.reschedule_wear(entity.units)
        elif was_stopped and not entity.stopped and delay:
            if delay.until is not None:
                delay.left = max(0, delay.until - self.now)
            if delay.drive and delay.left == delay.length:
                delay.drive.ahead = delay.drive.distance
            self.start_work(entity)
        elif was_stopped and not entity.stopped:
            self.wake(entity)

    def start_work(self, entity):
        entity.delay.scheduled = self.ticket()
        entity.delay.is_shared = bool(entity.delay.step and entity.delay.left and sharing.seats_of(entity))
        self.reschedule_wear(entity.units)

    def reschedule_wear(self, units):
        """A failure by the BUSY clock is scheduled anew whenever work on one of its units starts or stops."""
        for unit in units:
            for wear in self.wear:
                if wear.failure.clock == "BUSY" and unit in wear.units:
                    wear.scheduled = self.ticket()

    def wake(self, entity):
        if not entity.needs_a_grant and not entity.selection and entity not in self.woken:
            self.woken.append(entity)

    # Channels and batchers

    def end_wait(self, wait):
        """Ends a Wait that has been served."""
        self.leave_wait(wait)
        if wait.entity.selection:
            selecting.decide(self, wait.entity, None)
        wait.entity.won = None, wait.step
        wait.place.waits.append((wait, self.now - wait.since))
        self.last_progress = self.now

    def leave_wait(self, wait):
        wait.entity.waits.remove(wait)
        wait.place.queue.remove(wait)

    def plan_batches(self):
        for batcher in self.batchers.values():
            batching.plan(self, batcher)

    # Taking and giving back

    def leave_queues(self, request):
        request.entity.request = None
        if request.entity.selection:
            selecting.left(request)
        for resource in request.resources:
            resource.queue.remove(request)

    def grant(self, request, offer, preferred=()):
        if request.entity.selection:
            selecting.decide(self, request.entity, request)
        self.leave_queues(request)
        for resource, facilities in offer.items():
            holdings = self._take(
                request, resource, facilities, request.units, None, request.lasts, preferred=preferred
            )
            request.member = holdings[0].facility
            for counted in {resource, *(holding.facility for holding in holdings)}:
                counted.waits.append(self.now - request.since if counted is resource else 0)
        request.entity.granted = True
        self.review(request.entity)
        if request.entity.is_job:
            self.last_progress = self.now
        self.wake(request.entity)

    def restore(self, loss, facilities):
        loss.entity.holdings.remove(loss)
        # Units of one member are alike, so it is the first of them that moves.
        for other in loss.entity.holdings:
            if other.facility is loss.facility and other.lent < loss.lent:
                other.lent, loss.lent = loss.lent, other.lent
        holdings = self._take(loss.request, loss.waits_at, facilities, loss.lost, loss.taken, 0, loss.shifts)
        for holding in holdings:
            holding.through, holding.taken = loss.through, min(holding.taken, loss.taken)
            holding.lent = min(holding.lent, loss.lent)
        if loss.request.member is loss.facility:
            loss.request.member = holdings[0].facility
        self.review(loss.entity)

    def _take(self, request, resource, facilities, wanted, taken, lasts, shifts=(), preferred=()):
        entity, holdings = request.entity, []
        while wanted:
            free = {one: serving.free_units(self, one) for one in facilities if serving.room(self, [one], lasts=lasts)}
            facility = min(free, key=lambda one: serving.RULES[resource.rule](resource, one, free[one], entity))
            facility = next((one for one in preferred if one in free), facility)
            resource.last_taken = resource.members.index(facility)
            units = serving.lasting(self, facility, free[facility], lasts)
            own = [unit for unit in units if shifts and unit.shifts[0] is shifts[0]]
            units = [*own, *setting_up.best_first(facility, [one for one in units if one not in own], entity)][:wanted]
            wanted -= len(units)
            for unit in units:
                unit.holder, unit.is_spare = entity, False
                setting_up.granted(self, unit)
            self._add_spares(facility)
            holding = next((one for one in entity.holdings if one.facility is facility and one.units), None)
            if not holding:
                holding = Holding(request, resource, facility, [], self.ticket() if taken is None else taken)
                entity.holdings.append(holding)
            holding.units += units
            holding.lent = holding.lent or self.ticket()
            holdings.append(holding)
        return holdings

    def give_back(self, holdings):
        for holding in holdings:
            holding.entity.holdings.remove(holding)
            units = holding.units
            self._vacate(holding)
            for unit in reversed(units):
                for wear in self.wear:
                    if wear.failure.clock == "COUNT" and wear.left and unit in wear.units:
                        wear.left -= 1
                        if not wear.left:
                            self.fail(wear)

    def evict(self, holding, waits_at):
        holding.facility.totals["preemptions"] += 1
        self.take_away(holding, waits_at)
        if holding.facility.restart and (delay := holding.entity.delay):
            if holding.facility.redraw and delay.step:
                delay.length = setting_up.drawn_time(delay.step, self.now)
            delay.left = delay.length

    def hand_over(self, holding):
        holding.facility.totals["hand_overs"] += 1
        self.take_away(holding, holding.facility if holding.facility.place else holding.through)

    def take_away(self, holding, waits_at):
        holdings = holding.entity.holdings
        holdings.append(holdings.pop(holdings.index(holding)))  # so that losses are in the order in which they came
        holding.lost, holding.waits_at = len(holding.units), waits_at
        self._vacate(holding)
        self.review(holding.entity)

    def _vacate(self, holding):
        facility = holding.facility
        for unit in reversed(holding.units):
            setting_up.ended(unit)
            unit.holder, unit.free_since = None, self.ticket()
            self.reschedule_wear([unit])
            if facility.roster:
                rosters.given_back(self, unit)
        holding.units = []
        self._fit_units(facility)
        if facility.is_late and facility.held <= facility.capacity:
            self.start_late_step(facility)

    # Shifts

    def lasting_capacity(self, facility):
        """The capacity, less what goes off in this instant."""
        if facility.timetable and facility.timetable.ends == self.now:
            return min(facility.capacity, facility.timetable.step_at(self.now)[1])
        return facility.capacity

    def highest_capacity(self, facility):
        """The highest capacity that is still to come."""
        if not (timetable := facility.timetable):
            return len(facility.units)
        highest, time = max(facility.capacity, facility.highest_set), self.now
        for _ in timetable.schedule.steps:
            if time < inf:
                _, capacity, time = timetable.step_at(time)
                highest = max(highest, capacity)
        return highest

    def begin_step(self, facility):
        timetable = facility.timetable
        duration, facility.capacity, timetable.ends = timetable.step_at(self.now)
        if timetable.schedule.rule == "WAIT" and facility.held > facility.capacity:
            timetable.late, timetable.ends = duration, inf
        self.apply_capacity(facility, timetable.schedule.rule)

    def apply_capacity(self, facility, rule):
        """Follows a new capacity with its units, and applies the rule to what is held beyond it."""
        if rule in ("PREEMPT", "HAND_OVER"):
            surplus = facility.held - facility.capacity
            holdings = serving.preempters_last(serving.latest_first(self, [facility]))
            for holding in serving.fewest(holdings, lambda cut: sum(len(one.units) for one in cut) >= surplus):
                comes_back = self.highest_capacity(facility) >= len(holding.units)
                if rule == "HAND_OVER":
                    self.hand_over(holding)
                else:
                    self.evict(holding, facility if comes_back or facility.place else holding.through)
        self._fit_units(facility)

    def begin_hour(self, facility):
        """Applies a roster, and its rule to the work of those who go off."""
        rosters.change(self, facility)
        rule = facility.roster.rule
        for loss in (loss for entity in self.entities for loss in entity.losses if loss.facility is facility):
            loss.is_parked = loss.is_parked and rosters.duty_at(loss.shifts[0], self.now) != "on"
        has_several = len({id(unit.shifts[0]) for unit in facility.units}) > 1
        for holding in serving.latest_first(self, [facility]) if rule in ("PREEMPT", "HAND_OVER") else ():
            if all(unit.duty == "on" for unit in holding.units):
                continue
            if rule == "HAND_OVER":
                self.hand_over(holding)
                continue
            if has_several and len({id(unit.shifts[0]) for unit in holding.units}) == 1:
                holding.shifts, holding.is_parked = holding.units[0].shifts, True
            self.evict(holding, facility)

    def start_late_step(self, facility):
        timetable = facility.timetable
        timetable.ends, timetable.late = self.now + timetable.late, None

    def _fit_units(self, facility):
        """Takes off the last units that are not held, or brings back the first, to match the capacity."""
        if facility.roster:
            return
        surplus = sum(unit.on_shift for unit in facility.units) - facility.capacity
        if surplus > 0:
            for unit in [unit for unit in facility.units if unit.on_shift and not unit.holder][-surplus:]:
                unit.on_shift = False
        else:
            for unit in [unit for unit in facility.units if not unit.on_shift][:-surplus]:
                unit.on_shift, unit.free_since, unit.is_spare = True, self.ticket(), True
        self._add_spares(facility)

    def _add_spares(self, facility):
        """With no limit, a unit is added whenever all are held. Otherwise all that are on shift count."""
        unheld = [unit for unit in facility.units if unit.on_shift and not unit.holder]
        for unit in unheld[: all(one.is_spare for one in unheld)] if facility.capacity == PLENTY else unheld:
            if unit.is_spare:
                unit.is_spare, unit.free_since = False, self.ticket()

    # Failures

    def fail(self, wear):
        wear.left = None
        wear.units[0].facility.totals["failures"] += 1
        repair = Entity("repair", wear.failure.priority, is_repair=True)
        repair.script = self.mend(repair, wear)
        self.entities.append(repair)
        for unit in wear.units:
            unit.repairs.append(repair)
            if unit.holder:
                self.review(unit.holder)
        self.wake(repair)

    def mended(self, repair, wear):
        wear.left, wear.scheduled = wear.failure.after, self.ticket()
        for unit in wear.units:
            unit.repairs.remove(repair)
            unit.free_since = self.ticket()
            if unit.holder:
                self.review(unit.holder)

    # Vehicles that drive by themselves

    def plan_drives(self):
        """Notes which vehicles are about to drive home, or can drive on by themselves, and in what order.

        Returns whether one has given up the rest of its route, and so perhaps its room in a node.
        """
        for vehicle in self.facilities:
            if vehicle.route and vehicle.held and not vehicle.driver:
                diverting.stop_short(self, vehicle)
                return True
            diverting.plan(self, vehicle)
            vehicle.due_home = (vehicle.due_home or self.ticket()) if self._is_due_home(vehicle) else None
            if vehicle.trip:
                vehicle.trip.scheduled = (vehicle.trip.scheduled or self.ticket()) if self.can_drive(vehicle) else None
        return False

    def end_vehicle_wait(self, vehicle):
        entity, vehicle.awaited_by = vehicle.awaited_by, None
        entity.awaits = None
        self.wake(entity)

    def send_home(self, vehicle):
        vehicle.due_home = None
        vehicle.route = diverting.route(vehicle, vehicle.home)
        diverting.set_off_alone(self, vehicle)

    def drive_on_alone(self, delay):
        delay.drive.kind, delay.scheduled = "unattended", self.ticket()
        delay.drive.vehicle.trip = delay

    def delays(self):
        """The delays that are going on, of entities and of vehicles."""
        trips = [vehicle.trip for vehicle in self.facilities if vehicle.trip and self.can_drive(vehicle)]
        return [entity.delay for entity in self.entities if entity.working] + trips

    def can_drive(self, vehicle):
        is_cut = vehicle.capacity == 0 and (vehicle.roster or vehicle.timetable.schedule).rule in (
            "PREEMPT",
            "HAND_OVER",
        )
        return not is_cut and not vehicle.units[0].repairs

    def _is_due_home(self, vehicle):
        if vehicle.trip or vehicle.route:
            return False
        if vehicle.home in (None, vehicle.place) or vehicle.locked or not serving.free_units(self, vehicle):
            return False
        return not any(resource.queue for resource in self.resources.values() if vehicle in resource.members)
