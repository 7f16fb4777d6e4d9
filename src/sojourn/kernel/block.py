"""The step of a model that an entity executes, and the expression that a step evaluates."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from mypy_extensions import i64, mypyc_attr

from sojourn.kernel.state import Saved
from sojourn.kernel.values import as_number

if TYPE_CHECKING:
    from sojourn.errors import Span
    from sojourn.kernel.alternatives import Alternative
    from sojourn.kernel.component import Component
    from sojourn.kernel.entity import Entity
    from sojourn.kernel.following import Followed
    from sojourn.kernel.resource import Resource
    from sojourn.kernel.simulation import Simulation


@mypyc_attr(allow_interpreted_subclasses=True)
class Block:
    """A step of a model, which entities enter one at a time. Subclasses give `run`.

    By itself it does nothing, which is all that a drawing block does to a run.
    """

    def __init__(self) -> None:
        self.next: Block | None = None
        self.entries: Saved[i64] = 0
        self.verb = ""
        self.name = ""
        self.context = ""
        # Stays the same when the model is edited elsewhere.
        self.identity = ""
        self.span: Span | None = None
        # Drawing options, which only a watcher evaluates.
        self.cues: dict[str, Expression] | None = None
        # Whether an entity here is only scheduled, and so not yet inside the model.
        self.is_origin = False
        # What the time that an entity spends here is called, in the states of the facilities that it holds.
        self.activity = ""
        # Whether an entity here only serves the model, as a repair does, and so keeps no run alive by itself.
        self.in_background = False
        # For a repair, what it mends.
        self.mends: Resource | None = None
        # Whether a delay here is until a time, which a suspension does not put off.
        self.ends_on_time = False
        # The block of the model's text that this one is a part of, if it is not one itself.
        self.part_of: Block | None = None

    @property
    def shown(self) -> Block:
        """The block of the model's text that this one is, or is a part of."""
        return self if self.part_of is None else self.part_of

    def present_span(self) -> Span | None:
        """The source at which an entity here stands."""
        return self.shown.span

    def start(self, sim: Simulation) -> None:
        """Called once, when the run starts."""

    def run(self, sim: Simulation, entity: Entity) -> Block | None:
        """Returns the block that the entity enters next, or None if it waits or has ended."""
        return self.next

    def resume(self, sim: Simulation, entity: Entity) -> Block | None:
        """Like `run`, for an entity that was waiting here."""
        return self.next

    def gave_up(self, sim: Simulation, entity: Entity) -> None:
        """The patience of an entity waiting here has run out. It resumes next."""

    def dropped(self, sim: Simulation, entity: Entity) -> None:
        """An entity here has found a queue full, or been pushed out of one. It resumes next."""
        self.gave_up(sim, entity)

    def can_be_case(self) -> bool:
        """Whether it has an `alternative`, and so can be the wait of a CASE of a SELECT."""
        return False

    def alternative(self, sim: Simulation, entity: Entity) -> Alternative:
        """Evaluates its operands, and returns the wait that `run` would begin."""
        raise NotImplementedError

    def won(self, entity: Entity, plan: object) -> None:
        """Its alternative, which had this `plan`, has won a selection."""

    def selected(self, sim: Simulation, entity: Entity, wait: Block) -> None:
        """The case with this wait has won a selection that the entity began here."""

    def abandoned(self, sim: Simulation) -> None:
        """An entity that was here has been cancelled, and is gone."""

    def is_work(self) -> bool:
        """Returns whether a delay here is an amount of work, which takes longer on a shared facility."""
        return False

    def draw_again(self, sim: Simulation, entity: Entity) -> float:
        """Returns a new length for an entity's delay here: a new draw if it can make one, and else the same."""
        return entity.delay_length

    def stands_for(self) -> str:
        """Returns what a message calls an entity here that acts for a part of the model; otherwise ""."""
        return "" if self.mends is None else f"the repair of {self.mends.name}"

    def may_be_called_off(self) -> bool:
        """Whether what others do may yet end the wait of an entity here, with nothing granted."""
        return False

    def takes(self) -> list[Component | None]:
        """Returns what an entity takes here and must give back. None stands for something that only a run can tell."""
        return []

    def gives_back(self) -> list[Component | None]:
        """Returns what an entity gives back here, in the same way."""
        return []

    def successors(self) -> list[Block]:
        """Where an entity can go from here. A call leads both into its procedure and past it."""
        return [] if self.next is None else [self.next]


def waypoint(after: Block, before: Block) -> Block:
    """Returns a block that does nothing, for an entity to stand at that was stopped between two others."""
    block = Block()
    block.part_of = after
    block.next = before
    return block


@mypyc_attr(allow_interpreted_subclasses=True)
class Expression:
    """A formula that is evaluated for an entity. Subclasses give `value`, and override the rest to be quicker."""

    def __init__(self) -> None:
        # The value of a numeric constant, which callers can take without a call; NaN for anything else.
        self.constant: float = math.nan

    def value(self, sim: Simulation, entity: Entity) -> object:
        """Returns the value: a number, a text, an array or an object."""
        raise NotImplementedError

    def number(self, sim: Simulation, entity: Entity) -> float:
        """Returns the value, or raises Fault if it is not a number."""
        return as_number(self.value(sim, entity))

    def test(self, sim: Simulation, entity: Entity) -> bool:
        """Returns the value as a condition, which holds unless it is 0."""
        return self.number(sim, entity) != 0.0

    def peek(self, sim: Simulation, entity: Entity) -> float:
        """Returns the number; or NaN, with nothing evaluated, if the value may be something else."""
        return math.nan

    def serial(self, sim: Simulation, entity: Entity) -> i64:
        """Returns a small whole number that settles the value, as P$i does for "desk_P$i"; or -1."""
        return -1

    def form(self, entity: Entity) -> Followed | None:
        """Of a Python function, as the entity uses it: an expression that shows what it reads, if there is one."""
        return None


def number_of(expression: Expression, sim: Simulation, entity: Entity) -> float:
    """Returns an expression's number, without a call if it is a constant."""
    constant = expression.constant
    return constant if constant == constant else expression.number(sim, entity)
