"""The `$` forms: reading variables, the clock, entities and resources."""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i64

from sojourn.errors import Fault
from sojourn.kernel.block import Expression
from sojourn.kernel.component import Variable
from sojourn.kernel.decimals import add, snapped
from sojourn.kernel.entity import Entity
from sojourn.kernel.expressions.basic import Logical, Numeric
from sojourn.kernel.expressions.references import Reference, find_key, unknown
from sojourn.kernel.simulation import Simulation
from sojourn.kernel.values import as_number, as_text, fold
from sojourn.kernel.watchers.drawing import Figure


@final
class ReadOthersParameter(Expression):
    """Reads a parameter of the entity with a given id or, with no id, of the one that asks in a WHERE."""

    def __init__(self, slot: i64, owner: Expression | None) -> None:
        super().__init__()
        self.slot: i64 = slot
        self.owner = owner

    def value(self, sim: Simulation, entity: Entity) -> object:
        owner = self.owner
        return (sim.asker if owner is None else sim.population.require(owner.number(sim, entity))).get(self.slot)


@final
class ReadItem(Expression):
    """ITEM$: the item that a WHERE is being tried on."""

    def value(self, sim: Simulation, entity: Entity) -> object:
        return sim.item


class Savevalue(Expression):
    """Reads a savevalue. Subclasses say which."""

    def variable(self, sim: Simulation, entity: Entity) -> Variable:
        """Returns the savevalue's variable, which a block may then change."""
        raise NotImplementedError

    def value(self, sim: Simulation, entity: Entity) -> object:
        return self.variable(sim, entity).get(sim)


@final
class ReadVariable(Savevalue):
    """Reads a savevalue that is known before the run."""

    def __init__(self, fixed: Variable) -> None:
        super().__init__()
        self.fixed: Final = fixed

    def variable(self, sim: Simulation, entity: Entity) -> Variable:
        return self.fixed

    def number(self, sim: Simulation, entity: Entity) -> float:
        number = self.fixed.number
        return number if number == number else as_number(self.fixed.get(sim))

    def peek(self, sim: Simulation, entity: Entity) -> float:
        return self.fixed.number


@final
class NamedVariable(Savevalue):
    """A savevalue whose name is worked out during the run. With a `home` context, it is made at its first use."""

    def __init__(self, name: Expression, contexts: list[str], home: str | None) -> None:
        super().__init__()
        self.name = name
        self.contexts = contexts
        self.home = home

    def variable(self, sim: Simulation, entity: Entity) -> Variable:
        name = as_text(self.name.value(sim, entity))
        key = find_key(name, self.contexts, sim.variables)
        if not key:
            if self.home is None:
                raise unknown("savevalue", name, [variable.name for variable in sim.variables.values()])
            key = fold(self.home + name)
            sim.add_variable(Variable(self.home + name))
        variable = sim.variables[key]
        if sim.reader is not None:
            variable.subscribe(sim.reader)
        return variable


@final
class Failing(Expression):
    """A read that turned out to have nothing behind it, which is an error only if it is reached."""

    def __init__(self, message: str, hint: str) -> None:
        super().__init__()
        self.message = message
        self.hint = hint

    def value(self, sim: Simulation, entity: Entity) -> object:
        raise Fault(self.message, self.hint)


@final
class Clock(Numeric):
    """Reads the simulated time."""

    def number(self, sim: Simulation, entity: Entity) -> float:
        return sim.now


@final
class Age(Numeric):
    """Reads the time since the entity was made."""

    def number(self, sim: Simulation, entity: Entity) -> float:
        return age_at(sim.events.now, entity.born)


def age_at(now: float, born: float) -> float:
    """Returns the time from a birth until now."""
    # A stay of 5 must be 5 whenever it began, or it falls on either side of a bin's edge by chance.
    return snapped(now - born, 2.0 * now) or now - born


@final
class Birth(Numeric):
    """The time at which the entity was made."""

    def number(self, sim: Simulation, entity: Entity) -> float:
        return entity.born


@final
class WhenAged(Numeric):
    """The time at which the entity reaches an age."""

    def __init__(self, age: Expression) -> None:
        super().__init__()
        self.age = age

    def number(self, sim: Simulation, entity: Entity) -> float:
        return add(entity.born, self.age.number(sim, entity))


@final
class Identity(Numeric):
    """Reads the entity's id."""

    def number(self, sim: Simulation, entity: Entity) -> float:
        return float(entity.id)


@final
class Alive(Logical):
    """Tests whether an entity with a given id exists."""

    def __init__(self, who: Expression) -> None:
        super().__init__()
        self.who = who

    def test(self, sim: Simulation, entity: Entity) -> bool:
        return sim.population.find(self.who.number(sim, entity)) is not None


@final
class Whereabouts(Expression):
    """Reads the NAME of the block where the entity with a given id is."""

    def __init__(self, who: Expression) -> None:
        super().__init__()
        self.who = who

    def value(self, sim: Simulation, entity: Entity) -> object:
        other = sim.population.find(self.who.number(sim, entity))
        return "" if other is None else other.block.shown.name


@final
class Measure(Numeric):
    """Reads a component's property that is a number and takes no argument."""

    def __init__(self, component: Reference, what: str) -> None:
        super().__init__()
        self.component: Final = component
        self.what: Final = what

    def number(self, sim: Simulation, entity: Entity) -> float:
        return self.component.get(sim, entity).measure(sim, self.what)


@final
class Inspect(Expression):
    """Reads a component's property that takes an argument, or need not be a number."""

    def __init__(self, component: Reference, what: str, argument: Expression | None) -> None:
        super().__init__()
        self.component: Final = component
        self.what: Final = what
        self.argument = argument

    def value(self, sim: Simulation, entity: Entity) -> object:
        component = self.component.get(sim, entity)
        argument = None if self.argument is None else self.argument.value(sim, entity)
        return component.inspect(sim, entity, self.what, argument)


@final
class MeasureClass(Expression):
    """Reads a number that a component keeps for one of its classes."""

    def __init__(self, component: Reference, what: str, key: Expression, argument: Expression | None) -> None:
        super().__init__()
        self.component: Final = component
        self.what: Final = what
        self.key: Final = key
        self.argument = argument

    def value(self, sim: Simulation, entity: Entity) -> object:
        component = self.component.get(sim, entity)
        argument = None if self.argument is None else self.argument.value(sim, entity)
        return component.measure_class(sim, self.what, self.key.value(sim, entity), argument)


@final
class DrawnName(Expression):
    """The full name of a place or a graphic. An undeclared place belongs to the innermost context."""

    def __init__(self, name: Expression, contexts: list[str], figures: dict[str, Figure], home: str) -> None:
        super().__init__()
        self.name = name
        self.contexts = contexts
        self.figures = figures
        self.home = home

    def value(self, sim: Simulation, entity: Entity) -> object:
        name = as_text(self.name.value(sim, entity))
        key = find_key(name, self.contexts, self.figures)
        return self.figures[key].name if key else self.home + name
