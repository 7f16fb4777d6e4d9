"""A SCHEDULE with a CALENDAR or SHIFTS: teams of people who come, take their breaks and go."""

from __future__ import annotations

import math
from heapq import heappop, heappush
from typing import Final, final

from mypy_extensions import i64

from sojourn.components.roster.enrolment import enrol
from sojourn.components.roster.headcount import Headcount
from sojourn.components.roster.teams import ShiftsAhead, Team
from sojourn.components.roster.timetables import Phase, Timetable
from sojourn.kernel.decimals import add, later
from sojourn.kernel.entity import Entity
from sojourn.kernel.lending.capacity import Capacity
from sojourn.kernel.lending.capacity_plan import PlanCursor
from sojourn.kernel.lending.dependence import suspect_repairs
from sojourn.kernel.lending.eviction import evict, park, pass_on, unpark
from sojourn.kernel.lending.ledger import Hold, order_of, stay_at
from sojourn.kernel.lending.rota import BREAK_DUE, IN_BREAK, LEAVING, OFF_DUTY, ON_DUTY, RELIEVED, Rota
from sojourn.kernel.lending.units import Unit, Units
from sojourn.kernel.limits import UNLIMITED
from sojourn.kernel.records.states import HELD_IN_BREAK, HELD_PAST_SHIFT, PAID, WAGES, States
from sojourn.kernel.simulation import Simulation
from sojourn.kernel.state import Owned, Transient
from sojourn.kernel.statistics import Level
from sojourn.kernel.timeline import Timeline


def _step(level: Level, now: float, value: float) -> None:
    if value != level.value:
        level.set(now, value)


@final
class Roster(Rota):
    """Puts a resource's units on and off duty, team by team. No listed day is closed from `regular_from` on.

    A resource that is not taken in whole units, or has no limit, has one team and no units: only its capacity changes.
    """

    def __init__(
        self, resource: Capacity, teams: list[Team], rule: str, timeline: Timeline, regular_from: float, now: float
    ) -> None:
        super().__init__("roster", resource, rule)
        self.timeline: Final = timeline
        self.regular_from: Final = regular_from
        # The last takes those whom an edit has made needless while they were at work.
        self.teams: Final = [*[team for team in teams if team.staff > 0.0], Team("", Timetable(), 0.0)]
        self._by_name: Final = {team.name: team for team in self.teams}
        self._by_series: Final[dict[str, list[Team]]] = {}
        for team in self.teams:
            self._by_series.setdefault(team.series, []).append(team)
        self._longest: Final = max([team.timetable.longest for team in teams], default=0.0)
        self._staff: Final = math.fsum([team.staff for team in teams if team.timetable.longest > 0.0])
        self.has_costs = False
        resource.ceiling = max(resource.ceiling, self._staff)
        # How many are on a shift that has no cost of its own, and what the rest cost in an hour. Breaks count.
        self.unpriced: Final[Owned[Level]] = Level(now)
        self.wages: Final[Owned[Level]] = Level(now)
        self.held_in_break: Final[Owned[Level]] = Level(now)
        self.held_past_shift: Final[Owned[Level]] = Level(now)
        self._units: Transient[Units | None] = None
        self._count: Transient[Headcount] = Headcount()
        # The teams that have free units, and those that are paid now.
        self._with_free: Transient[dict[Team, None]] = {}
        self._paid: Transient[dict[Team, None]] = {}
        # Heaps of when each team's phase ends, by its place, and of when each late break ends.
        self._ends: Transient[list[tuple[float, int]]] = []
        self._rests: Transient[list[tuple[float, int, Unit]]] = []
        self._tickets: Transient[int] = 0

    def start(self, sim: Simulation) -> None:
        """Brings the units in line with the shifts under way. Where they are so already, it changes nothing."""
        resource, event = self.resource, self.change_event()
        due = sim.events.time_of(event) if event.pending else math.inf
        is_due, before = due == sim.now, sim.now - self.timeline.time(0.5)
        self._ends = []
        self._paid = {}
        for at, team in enumerate(self.teams):
            # Shifts change at whole seconds, and a time that is within rounding of one is taken for it.
            ending = team.timetable.phase_at(before) if due - sim.now <= sim.now - before else None
            self._enter(at, ending if ending is not None and ending.ends == due else team.timetable.phase_at(sim.now))
        sim.defer_serving()
        has_people = resource.in_whole_units and self._staff != UNLIMITED
        units = resource.manage(sim).track_units(sim) if has_people else None
        had_closed = is_due and units is not None and any(unit.duty == LEAVING for unit in units.all)
        self.take_charge(sim)
        self._pay(sim.now)
        if units is None:
            if resource.capacity.value != self._amount():
                resource.set_capacity(sim, self._amount(), self.evicts, self.hands_over)
        elif self._take_over(sim, units):
            self._settle(sim, self.teams)
        if sim.now == resource.capacity.since:
            # The declared capacity has held for no time, and is no peak.
            resource.capacity.reset(sim.now)
        if sim.watcher is not None:
            sim.watcher.resource_changed(sim, resource)
        if had_closed:
            self.close(sim)
        sim.end_deferring()
        if not is_due and not (event.pending and sim.events.time_of(event) == self._next_time()):
            event.cancel(sim)
            self.change_at(sim, self._next_time())

    def _take_over(self, sim: Simulation, units: Units) -> bool:
        """Shares the units out among the teams. Returns whether anyone's duty has changed."""
        resource = self.resource
        before = [(unit, unit.duty, unit.on_shift) for unit in units.all]
        resource.rota = None
        enrol(sim, units, self.teams)
        resource.rota = self
        self._units = units
        self._count = Headcount()
        self.ready = 0
        self._with_free = {}
        self._rests = []
        for team in self.teams:
            team.free = {}
            team.held = 0
        for unit in units.all:
            unit.counted_as = -1
        for unit in units.free.listed() + units.all:
            self.refile(unit)
        for unit in units.all:
            self._align(sim, units, unit, self.teams[unit.team].phase)
            if unit.duty == IN_BREAK and unit.rests_until >= sim.now:
                self._rest_until(unit, unit.rests_until)
        changed = before != [(unit, unit.duty, unit.on_shift) for unit in units.all]
        for shift in list(resource.manage(sim).parked):
            known = self._by_name.get(shift)
            if known is None or known.phase.duty == ON_DUTY or self.rule != "PREEMPT":
                unpark(sim, resource, shift)
                changed = True
        count = self._count
        is_late = self.evicts and count.in_break + count.past_shift > 0
        return changed or is_late or resource.capacity.value != float(count.on_duty)

    # Changes of shift.

    def _enter(self, at: i64, phase: Phase) -> None:
        team = self.teams[at]
        team.enter(phase)
        heappush(self._ends, (phase.ends, int(at)))
        if phase.duty == OFF_DUTY:
            self._paid.pop(team, None)
        else:
            self._paid[team] = None

    def _pay(self, now: float) -> None:
        unpriced = 0.0
        wages: list[float] = []
        for team in self._paid:
            times = team.phase.times
            cost = None if times is None else times.cost
            if cost is None:
                unpriced += team.staff
            else:
                wages.append(team.staff * cost)
        _step(self.unpriced, now, unpriced)
        _step(self.wages, now, math.fsum(wages))

    def _amount(self) -> float:
        team = self.teams[0]
        return team.staff if team.phase.duty == ON_DUTY else 0.0

    def _next_time(self) -> float:
        return min(self._ends[0][0], self._rests[0][0] if len(self._rests) > 0 else math.inf)

    def _ending(self, now: float) -> list[int]:
        """Takes the teams whose phases end now off the heap, and returns their places."""
        places: list[int] = []
        while self._ends[0][0] <= now:
            places.append(heappop(self._ends)[1])
        return places

    def close(self, sim: Simulation) -> None:
        units = self._units
        for at in self._ending(sim.now):
            team = self.teams[at]
            heappush(self._ends, (team.phase.ends, at))
            if team.phase.duty != ON_DUTY or not team.phase.changes_hands(team.timetable.phase_at(sim.now)):
                continue
            if units is None:
                self.resource.close_down_to(0.0)
                continue
            for unit in team.units:
                if unit.duty == ON_DUTY:
                    units.put_on(sim, unit, LEAVING)
        self.resource.measure_room()

    def change(self, sim: Simulation) -> None:
        now, units = sim.now, self._units
        changed: list[Team] = []
        for at in self._ending(now):
            team = self.teams[at]
            before, phase = team.phase, team.timetable.phase_at(now)
            self._enter(at, phase)
            if units is not None and (phase.duty != before.duty or phase.times is not before.times):
                self._move(sim, units, team, before)
                changed.append(team)
        while units is not None and len(self._rests) > 0 and self._rests[0][0] <= now:
            unit = heappop(self._rests)[2]
            if unit.rests_until == now:
                unit.rests_until = -1.0
                self._align(sim, units, unit, self.teams[unit.team].phase)
        self._pay(now)
        if units is None:
            self.resource.closing_to = math.inf
            self.resource.set_capacity(sim, self._amount(), self.evicts, self.hands_over)
        else:
            self._settle(sim, changed)
        self.change_at(sim, self._next_time())

    def _move(self, sim: Simulation, units: Units, team: Team, before: Phase) -> None:
        """Takes a team's units from one phase into the next."""
        phase = team.phase
        length = add(phase.ends, -sim.now) if phase.duty == IN_BREAK else 0.0
        is_relief = before.times is not None and phase.times is not before.times
        for unit in team.units:
            if is_relief:
                self._send_off(sim, units, unit)
                if unit.holder is not None and phase.duty == ON_DUTY:
                    units.put_on(sim, unit, RELIEVED)
            elif unit.duty == BREAK_DUE:
                unit.break_owed = add(unit.break_owed, length)
            elif length > 0.0 and unit.rests_until >= sim.now:
                self._rest_until(unit, later(unit.rests_until, length))
            self._align(sim, units, unit, phase)
        if phase.duty == ON_DUTY:
            unpark(sim, self.resource, team.name)

    def _align(self, sim: Simulation, units: Units, unit: Unit, phase: Phase) -> None:
        """Gives a unit the duty of its team, unless it is putting off a break, or making up for one."""
        duty = unit.duty
        if phase.duty == OFF_DUTY:
            if duty != OFF_DUTY:
                self._send_off(sim, units, unit)
        elif duty == BREAK_DUE or (duty == IN_BREAK and (phase.duty == IN_BREAK or unit.rests_until >= sim.now)):
            return
        elif phase.duty == ON_DUTY:
            if duty != RELIEVED and not (duty == ON_DUTY and unit.on_shift):
                units.put_on(sim, unit, ON_DUTY)
        elif self.rule == "WAIT" and unit.holder is not None:
            unit.break_owed = add(phase.ends, -sim.now)
            units.put_on(sim, unit, BREAK_DUE)
        else:
            units.put_on(sim, unit, IN_BREAK)

    def _send_off(self, sim: Simulation, units: Units, unit: Unit) -> None:
        unit.rests_until = -1.0
        units.put_on(sim, unit, OFF_DUTY)

    def _rest_until(self, unit: Unit, time: float) -> None:
        unit.rests_until = time
        self._tickets += 1
        heappush(self._rests, (time, self._tickets, unit))

    def _settle(self, sim: Simulation, teams: list[Team]) -> None:
        """Applies the rule to the work of those in some teams who have gone off, and serves the queues."""
        resource = self.resource
        resource.expect_capacity(float(self._count.on_duty), self.evicts)
        if self.evicts and self._count.in_break + self._count.past_shift > 0:
            holds = resource.manage(sim).holds
            stopped: dict[Hold, None] = {}
            for team in teams:
                for unit in team.units:
                    if unit.holder is not None and unit.duty >= RELIEVED:
                        stopped[holds[unit.holder]] = None
            for hold in sorted(stopped, key=order_of, reverse=True):
                self._stop(sim, hold)
        resource.refresh(sim)
        suspect_repairs(sim, resource)

    def _stop(self, sim: Simulation, hold: Hold) -> None:
        if self.hands_over:
            pass_on(sim, hold)
            return
        own = self.resource.manage(sim).track_units(sim).held[hold.entity]
        team = self._next_turn(self.teams[own[0].team], sim.now)
        comes_back = sim.now < team.timetable.next_work(sim.now) < math.inf
        if comes_back and len(self.teams) > 2 and all(unit.team == own[0].team for unit in own):
            park(sim, hold, team.name)
        else:
            evict(sim, hold, self._staff < hold.amount)

    def _next_turn(self, team: Team, now: float) -> Team:
        """Returns the team that next works a team's shift, which may be itself."""
        best = team
        if team.series != "":
            for other in self._by_series[team.series]:
                if other.timetable.next_work(now) < best.timetable.next_work(now):
                    best = other
        return best

    # What the units tell it.

    def given_back(self, sim: Simulation, unit: Unit) -> None:
        units, phase = self._units, self.teams[unit.team].phase
        assert units is not None
        if unit.duty == RELIEVED:
            goes_off = phase.ends == sim.now and phase.changes_hands(self.teams[unit.team].timetable.phase_at(sim.now))
            units.put_on(sim, unit, LEAVING if goes_off else ON_DUTY)
        elif unit.duty == BREAK_DUE:
            units.put_on(sim, unit, IN_BREAK)
            due = self._next_time()
            self._rest_until(unit, later(sim.now, unit.break_owed))
            if unit.rests_until < due:
                self.change_at(sim, unit.rests_until)
        else:
            units.put_on(sim, unit, unit.duty)

    def refile(self, unit: Unit) -> None:
        team = self.teams[unit.team]
        team.held += self._count.recount(unit)
        self.ready = self._count.ready
        if unit.is_free:
            if unit not in team.free:
                self._tickets += 1
                team.free[unit] = self._tickets
                self._with_free[team] = None
        elif unit in team.free:
            del team.free[unit]
            if len(team.free) == 0:
                del self._with_free[team]

    def take_stock(self, now: float, stalled: float) -> float:
        count = self._count
        if self._units is None:
            duty, held = self.teams[0].phase.duty, self.resource.occupied.value
            _step(self.held_in_break, now, held if duty == IN_BREAK else 0.0)
            _step(self.held_past_shift, now, held if duty == OFF_DUTY else 0.0)
            return super().take_stock(now, stalled)
        _step(self.resource.capacity, now, float(count.on_duty))
        _step(self.held_in_break, now, float(count.in_break))
        _step(self.held_past_shift, now, float(count.paid_overtime))
        return float(count.overtime)

    def add_states(self, sim: Simulation, states: States) -> None:
        states.follow(self.resource, PAID, self.unpriced)
        states.follow(self.resource, WAGES, self.wages)
        states.follow(self.resource, HELD_IN_BREAK, self.held_in_break)
        states.follow(self.resource, HELD_PAST_SHIFT, self.held_past_shift)

    # What the rules of serving ask.

    def choose(self, sim: Simulation, entity: Entity) -> Unit | None:
        # A victim may be waiting for something else too, on terms that are not meant for this.
        if self.wanted_shift is not None:
            wanted = self._by_name.get(self.wanted_shift) if self.wanted_shift else None
            return None if wanted is None else wanted.longest_idle()
        lasts = stay_at(sim, entity.own_request(), self.resource)
        if lasts == 0.0:
            return None
        best: Unit | None = None
        since = 0
        for team in self._with_free:
            unit = team.longest_idle()
            if (
                unit is not None
                and (best is None or team.free[unit] < since)
                and team.lasts_until(later(sim.now, lasts))
            ):
                best = unit
                since = team.free[unit]
        return best

    def free_until(self, sim: Simulation, until: float) -> float:
        if self._units is None:
            return self.resource.available() if self.teams[0].lasts_until(until) else 0.0
        free = 0.0
        for team in self._with_free:
            if team.lasts_until(until):
                free += float(len(team.free))
        return free

    def keeps_until(self, sim: Simulation, hold: Hold, until: float) -> bool:
        if self._units is None:
            return self.teams[0].lasts_until(until)
        return all(self.teams[unit.team].lasts_until(until) for unit in self._units.held[hold.entity])

    def best_to_come(self) -> float:
        return self._staff

    def longest_stretch(self) -> float:
        return self._longest

    def look_ahead(self, sim: Simulation) -> PlanCursor | None:
        cursor = ShiftsAhead(self.teams, self.timeline, self.regular_from, not self.evicts)
        return None if cursor.ends == math.inf else cursor

    def reset(self, sim: Simulation) -> None:
        for level in (self.unpriced, self.wages, self.held_in_break, self.held_past_shift):
            level.reset(sim.now)
