"""A claim about a model, and what became of it in a run."""

from __future__ import annotations

from typing import Any, Final, final

from mypy_extensions import i64

from sojourn.errors import Fault
from sojourn.kernel.block import Expression
from sojourn.kernel.component import Component
from sojourn.kernel.entity import Entity
from sojourn.kernel.simulation import Simulation
from sojourn.kernel.state import Saved, Transient
from sojourn.kernel.values import as_text, number_text


@final
class Claim(Component):
    """An ASSERT, INVARIANT or EXPECT: a condition that should hold, with counts of its checks and failures.

    `wording` is the author's text as written, and `text` gives it with its `$` forms filled in.
    """

    def __init__(self, name: str, verb: str, condition: Expression, text: Expression, wording: str) -> None:
        super().__init__(name, "claim", "claims")
        self.verb: Final = verb
        # Whether it is judged when the run ends, and over several runs.
        self.is_expectation: Final = verb == "EXPECT"
        self.condition: Final = condition
        self.text: Final = text
        self.wording: Final = wording
        # The sides of its comparisons, as written, whose values explain a failure.
        self.sides: list[tuple[str, Expression]] = []
        # Pairs of values of which it says that the first is below the second.
        self.bounds: list[tuple[Expression, Expression]] = []
        # Each way for it to hold by those alone: the bounds that must all be kept.
        self.alternatives: list[list[int]] = []
        self.checks: Saved[i64] = 0
        self.failures: Saved[i64] = 0
        # An audit lets the run go on after a failure, and is told of the first.
        self.on_failure: Any = None
        # Of an INVARIANT: its place among them, and the entity that has made it false.
        self.place = 0
        self.culprit: Transient[i64] = 0
        # If it is tested only when what it reads has changed: the list that it then joins, and whether it is on that.
        self.due: list[Claim] | None = None
        self.is_due: Transient[bool] = False

    def hear(self, sim: Simulation) -> None:
        if self.due is not None and not self.is_due:
            self.is_due = True
            self.due.append(self)

    def violation(self, sim: Simulation, entity: Entity) -> Fault:
        """Returns the error that says the claim is false, with the values of what it compares."""
        notes: list[str] = []
        text = self.wording
        try:
            text = as_text(self.text.value(sim, entity))
            for written, side in self.sides:
                value = side.value(sim, entity)
                notes.append(f"{written} is {number_text(value) if isinstance(value, float) else as_text(value)}")
        except Fault:
            # What the condition never evaluated, behind an AND or an OR, may have no value.
            pass
        return Fault(
            f"{self.verb} failed: {text}", "correct the model, or the claim if that is wrong", self.span, notes
        )

    def fail(self, sim: Simulation, entity: Entity, culprit: i64) -> None:
        """Counts a failure, and stops the run unless `on_failure` is set. `culprit` is an entity's id, or 0."""
        self.failures += 1
        if self.on_failure is not None and self.failures > 1:
            return
        fault = self.violation(sim, entity)
        if entity is sim.nobody:
            fault.notes += (f"entity {culprit} made it false",) if culprit > 0 else ()
            fault.entities = (int(culprit),) if culprit > 0 else ()
            sim.active = sim.nobody
        if self.on_failure is None:
            raise fault
        self.on_failure(fault)

    def unmet(self, sim: Simulation) -> Fault | None:
        """Returns the error that says why an EXPECT does not hold now, or None if it does."""
        try:
            return None if self.condition.test(sim, sim.nobody) else self.violation(sim, sim.nobody)
        except Fault as fault:
            return Fault(f"EXPECT failed: {self.wording}", fault.hint, self.span, [fault.message])

    def figures(self, sim: Simulation) -> dict[str, Any]:
        if not self.is_expectation:
            return {"held": int(self.failures == 0) if self.checks > 0 else None}
        sim.read_a_blank = False
        try:
            holds = self.condition.test(sim, sim.nobody)
        except Fault:
            holds = False
        # The mean of an empty table reads as 0, which would be below any limit.
        if holds and sim.read_a_blank:
            return {"held": None, "margins": [None] * len(self.bounds)}
        margins: list[float | None] = []
        for lesser, greater in self.bounds:
            try:
                margins.append(greater.number(sim, sim.nobody) - lesser.number(sim, sim.nobody))
            except Fault:
                margins.append(None)
        return {"held": int(holds), "margins": margins}

    def details(self, sim: Simulation) -> dict[str, Any]:
        line = None if self.span is None else self.span.line
        return {"verb": self.verb, "line": line, "text": self.wording}


def claims_of(sim: Simulation) -> list[Claim]:
    """Returns a run's claims, in the order in which they were declared."""
    return [component for component in sim.components.values() if isinstance(component, Claim)]
