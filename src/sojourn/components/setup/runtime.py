"""A SETUP: each unit of a facility is set up for a value, and takes time to change to another."""

from __future__ import annotations

import math
from typing import Any, Final, cast, final

from mypy_extensions import i64

from sojourn.components.setup.times import Duration, Times
from sojourn.errors import Fault, Span
from sojourn.kernel.block import Expression, number_of
from sojourn.kernel.decimals import add
from sojourn.kernel.entity import Entity
from sojourn.kernel.events import bad_delay
from sojourn.kernel.expressions.basic import Constant
from sojourn.kernel.expressions.random_times import record_of
from sojourn.kernel.expressions.references import Reference
from sojourn.kernel.lending.capacity import Capacity
from sojourn.kernel.lending.faults import units_of
from sojourn.kernel.lending.keeper import UnitKeeper
from sojourn.kernel.lending.seizable import Seizable
from sojourn.kernel.lending.units import Unit, Units
from sojourn.kernel.order_kinds import ByKind
from sojourn.kernel.pacing import Preparation
from sojourn.kernel.simulation import Simulation
from sojourn.kernel.state import Saved, Transient
from sojourn.kernel.suspension import begin_preparation, end_preparation
from sojourn.kernel.tree import Node, Tree
from sojourn.kernel.values import fold

# The state of a unit that is being set up.
SETUP: Final = "setup"
# The value of a unit that has had no job.
UNUSED: Final = ""


@final
class Setting(Preparation):
    """What one unit is set up for. As an event, it is the end of its set-up."""

    def __init__(self, owner: SetUp, unit: Unit) -> None:
        super().__init__()
        self.owner = owner
        self.unit = unit
        # A unit has its new value from the start of the set-up.
        self.value: Saved[str] = owner.initial
        # What was left of the set-up when it last started or stopped, and who stands still for it.
        self.left: Saved[float] = 0.0
        self.holder: Saved[Entity | None] = None
        # For forecasts: the value before, the whole time, and what that and its factor read when they were drawn.
        self.before: Saved[str] = UNUSED
        self.length: Saved[float] = 0.0
        self.record: Saved[list[object]] = []
        self.factor_record: Saved[list[object]] = []
        # Its place among the free units of its value.
        self.node: Transient[Node[Setting] | None] = None

    def describe(self) -> str:
        return f"set-up of {self.owner.facility.name} for {self.value}"

    def go_on(self, sim: Simulation) -> None:
        end = sim.events.time_after(self.left)
        self.priority = 0.0 if self.holder is None else self.holder.priority
        sim.events.at(end, self)
        self.owner.units(sim).works(sim, self.unit, end, SETUP)

    def stop(self, sim: Simulation) -> None:
        if self.pending:
            self.left = max(0.0, add(sim.events.time_of(self), -sim.now))
            sim.events.cancel(self)
            self.owner.units(sim).works(sim, self.unit, sim.now, SETUP)

    def abandon(self, sim: Simulation) -> None:
        self.stop(sim)
        holder = self.holder
        if holder is not None:
            self.holder = None
            end_preparation(sim, holder, self)

    def fire(self, sim: Simulation) -> Entity | None:
        self.left = 0.0
        self.abandon(sim)
        return None


@final
class SetUp(UnitKeeper):
    """The set-ups of one facility. `by` gives an entity's value, and each time is multiplied by `factor`."""

    def __init__(self, facility: Capacity, by: Expression, times: Times, factor: Duration, initial: str) -> None:
        super().__init__(f"the set-ups of {facility.name}", "setup", "")
        if facility.kind != "facility":
            raise Fault(f"{facility.kind} {facility.name} cannot be set up: only a facility can")
        if facility.is_time_shared:
            raise Fault(f"{facility.name} has SHARING, so it cannot be set up", "its units serve all users at once")
        facility.require_limit("it has a SETUP, which an unused unit never needs")
        self.facility: Final = facility
        self.by: Final = by
        self.times: Final = times
        self.factor: Final = factor
        self.initial: Final = initial
        self.settings: Saved[dict[Unit, Setting]] = {}
        self.count: Saved[i64] = 0
        # The free units by value, those with least left to do and then the longest idle first; and how many units
        # have each value. They are made when first needed, which is after any snapshot has been laid over the units.
        self._shelves: Transient[dict[str, Tree[Setting]]] = {}
        self._values: Transient[dict[str, int]] = {}
        self._is_indexed: Transient[bool] = False
        self._shelved: Transient[i64] = 0
        # The value that `choose` has worked out for the grant under way, so that BY is evaluated once.
        self._wanted: Transient[str] = UNUSED

    def start(self, sim: Simulation) -> None:
        self.units(sim).keeper = self

    def units(self, sim: Simulation) -> Units:
        """The units of its facility."""
        return self.facility.manage(sim).track_units(sim)

    def reset(self, sim: Simulation) -> None:
        self.count = 0

    def add_figures(self, figures: dict[str, Any]) -> None:
        figures["time_in"].setdefault(SETUP, 0.0)
        figures["setups"] = int(self.count)

    def facts(self) -> list[str]:
        changing = [one.value for one in self.settings.values() if one.holder is not None]
        ready = [one.value for one in self.settings.values() if one.left == 0.0 and one.value != UNUSED]
        return [*_fact("setting up for", changing), *_fact("set up for", ready)]

    # The free units.

    def _setting(self, unit: Unit) -> Setting:
        setting = self.settings.get(unit)
        if setting is None:
            setting = Setting(self, unit)
            self.settings[unit] = setting
            self._count(setting.value, 1)
        return setting

    def _count(self, value: str, change: int) -> None:
        count = self._values.get(value, 0) + change
        if count > 0:
            self._values[value] = count
        elif value in self._values:
            del self._values[value]

    def _index(self, sim: Simulation) -> None:
        if self._is_indexed:
            return
        self._is_indexed = True
        self._values = {}
        for setting in self.settings.values():
            self._count(setting.value, 1)
        for unit in self.units(sim).free.listed():
            self.refile(unit)

    def refile(self, unit: Unit) -> None:
        if not self._is_indexed:
            return
        setting = self._setting(unit)
        node = setting.node
        if unit.is_free and node is None:
            shelf = self._shelves.get(setting.value)
            if shelf is None:
                shelf = Tree()
                self._shelves[setting.value] = shelf
            self._shelved += 1
            setting.node = shelf.add(Node(setting, setting.left, self._shelved))
        elif not unit.is_free and node is not None:
            shelf = self._shelves[setting.value]
            shelf.remove(node)
            setting.node = None
            if shelf.count == 0:
                del self._shelves[setting.value]

    # How long a set-up is expected to take.

    def _number(self, sim: Simulation, entity: Entity, time: Expression) -> float:
        blame = sim.blame
        sim.blame = self.span
        number = number_of(time, sim, entity)
        if not 0.0 <= number < math.inf:
            raise bad_delay(number, "set-up time")
        sim.blame = blame
        return number

    def value_of(self, sim: Simulation, entity: Entity) -> str:
        """Returns the value that an entity needs a unit to be set up for."""
        blame = sim.blame
        sim.blame = self.span
        value = self.times.label(self.by.value(sim, entity))
        sim.blame = blame
        return value

    def _mean(self, sim: Simulation, entity: Entity, before: str, after: str) -> float:
        if before in (after, UNUSED):
            return 0.0
        time = self._number(sim, entity, self.times.between(before, after).mean)
        return time * self._number(sim, entity, self.factor.mean)

    def _expected(self, sim: Simulation, entity: Entity, setting: Setting, value: str) -> float:
        if setting.value != value:
            return self._mean(sim, entity, setting.value, value)
        # What is left of a random time is not known before it has passed.
        if setting.left == 0.0 or setting.length == 0.0:
            return 0.0
        return self._mean(sim, entity, setting.before, value) * setting.left / setting.length

    def _best(self, sim: Simulation, entity: Entity, value: str) -> Setting | None:
        """The free unit that has a value, or else one that has had no job, or else the quickest to change."""
        shelf = self._shelves.get(value)
        if shelf is None:
            shelf = self._shelves.get(UNUSED)
        if shelf is not None and shelf.first is not None:
            return shelf.first.item
        if len(self.times.listed) == 0 or len(self._shelves) == 1:
            unit = self.units(sim).free.first
            return None if unit is None else self.settings[unit]
        best: Node[Setting] | None = None
        least = math.inf
        for before, others in self._shelves.items():
            node, time = others.first, self._mean(sim, entity, before, value)
            if node is not None and (best is None or time < least or (time == least and node.tie < best.tie)):
                best, least = node, time
        return None if best is None else best.item

    def expected_time(self, sim: Simulation, entity: Entity) -> float:
        """The mean time of an entity's set-up: on the unit that it would get now or, if none is free, on the best."""
        self._index(sim)
        value = self.value_of(sim, entity)
        setting = self._best(sim, entity, value)
        if setting is not None:
            return self._expected(sim, entity, setting, value)
        least = math.inf if len(self._values) > 0 else self._mean(sim, entity, self.initial, value)
        for before in self._values:
            least = min(least, self._mean(sim, entity, before, value))
        return least

    def lead_time(self, sim: Simulation, entity: Entity) -> float:
        """The longest that it could be: which unit an entity gets depends on who stays long enough."""
        self._index(sim)
        value = self.value_of(sim, entity)
        longest = 0.0
        for shelf in self._shelves.values():
            last = shelf.last()
            if last is not None:
                longest = max(longest, self._expected(sim, entity, last.item, value))
        return longest if len(self._shelves) > 0 else self.expected_time(sim, entity)

    # Setting up.

    def choose(self, sim: Simulation, entity: Entity) -> Unit | None:
        if entity.block.mends is not None:
            return None
        self._index(sim)
        self._wanted = self.value_of(sim, entity)
        setting = self._best(sim, entity, self._wanted)
        return None if setting is None else setting.unit

    def assigned(self, sim: Simulation, unit: Unit, entity: Entity) -> None:
        if entity.block.mends is not None:
            return
        setting = self._setting(unit)
        value = self.value_of(sim, entity) if self._wanted == UNUSED else self._wanted
        self._wanted = UNUSED
        if value != setting.value:
            self._change(sim, entity, setting, value)
        if setting.left > 0.0:
            setting.holder = entity
            begin_preparation(sim, entity, setting)
            sim.tell("setup", entity, self, setting.left)

    def _change(self, sim: Simulation, entity: Entity, setting: Setting, value: str) -> None:
        before = setting.value
        self._count(before, -1)
        self._count(value, 1)
        setting.before, setting.value = before, value
        setting.length = 0.0
        if before != UNUSED:
            time = self.times.between(before, value).time
            setting.length = self._number(sim, entity, time) * self._number(sim, entity, self.factor.time)
            setting.record, setting.factor_record = record_of(time), record_of(self.factor.time)
        setting.left = setting.length
        if setting.length > 0.0:
            self.count += 1
            if sim.recorder is not None:
                sim.recorder.counted(sim, self.facility, "setup")

    def vacated(self, sim: Simulation, unit: Unit) -> None:
        setting = self.settings.get(unit)
        if setting is not None and setting.holder is not None:
            setting.abandon(sim)


def _fact(words: str, values: list[str]) -> list[str]:
    named = list(dict.fromkeys(values))
    if len(named) == 0:
        return []
    return [f"{words} {', '.join(named) if len(named) <= 3 else f'{len(named)} values'}"]


def add_setup(sim: Simulation, setup: SetUp, span: Span | None) -> None:
    """Adds a facility's set-ups to a run, as declared at a place in the model."""
    if fold(setup.name) in sim.components:
        raise Fault(f"{setup.facility.name} has set-ups already", "give it one SETUP, by itself or through one pool")
    setup.span = span
    sim.add(setup)


def setup_of(facility: Capacity) -> SetUp | None:
    """Returns the set-ups of a facility, if it has any."""
    units = units_of(facility)
    keeper = None if units is None else units.keeper
    return keeper if isinstance(keeper, SetUp) else None


def time_to_set_up(sim: Simulation, entity: Entity, resource: Seizable) -> float:
    """Returns the set-up that an entity can expect: of a pool, at the best free member or else the best of all."""
    members = resource.members
    if len(members) > 1:
        free = resource.free_members()
        members = free if len(free) > 0 else members
    least = math.inf
    for member in members:
        setup = setup_of(member)
        least = min(least, 0.0 if setup is None else setup.expected_time(sim, entity))
    return least


@final
class SetupTime(ByKind):
    """SETUP_TIME: the set-up that the entity can expect at a facility or a pool."""

    def __init__(self, resource: Reference) -> None:
        super().__init__()
        self.resource: Final = resource
        # One for each SETUP statement, which the members of a pool mostly share.
        self._setups: Final[Transient[dict[Expression, SetUp]]] = {}

    def number(self, sim: Simulation, entity: Entity) -> float:
        return time_to_set_up(sim, entity, cast(Seizable, self.resource.get(sim, entity)))

    def goes_by(self, sim: Simulation) -> list[Expression] | None:
        if not isinstance(self.resource.name, Constant):
            return None
        for member in cast(Seizable, self.resource.get(sim, sim.nobody)).members:
            setup = setup_of(member)
            if setup is None:
                return None
            if setup.by not in self._setups and not (setup.times.are_common() and setup.factor.is_common()):
                return None
            self._setups[setup.by] = setup
        return list(self._setups)

    def kind_of(self, sim: Simulation, entity: Entity) -> str:
        return "\n".join([setup.value_of(sim, entity) for setup in self._setups.values()])
