"""The handle by which one process refers to another."""

from __future__ import annotations

from collections.abc import Generator
from typing import TYPE_CHECKING, Any, Generic, TypeVar, cast

from sojourn.engine.conversion import from_python, to_python
from sojourn.engine.entity import Entity
from sojourn.engine.values import finite, fold
from sojourn.errors import Fault, did_you_mean
from sojourn.processes.kernel.routine import Routine, real

if TYPE_CHECKING:
    from sojourn.processes.environment import Environment

T = TypeVar("T")


class Process(Generic[T]):
    """A process, or an entity of a text model. `await process` waits for its end, and gives what it returned.

    `process["kind"]` is the parameter that a text model calls P$kind. `data` is yours, for any Python object.
    """

    def __init__(self, env: Environment, entity: Entity, routine: Routine | None) -> None:
        self.env = env
        self.id: int = entity.id
        self.born = entity.born
        self.data: Any = None
        self._entity = entity
        self._routine = routine
        self._value: T | None = None

    def __repr__(self) -> str:
        return f"<Process {self.id}{'' if self._routine is None else ' ' + self._routine.function.name}>"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Process) and other.env is self.env and other.id == self.id

    def __hash__(self) -> int:
        return self.id

    @property
    def alive(self) -> bool:
        return self._entity.id == self.id

    @property
    def cancelled(self) -> bool:
        return self._routine is not None and self._routine.cancelled

    @property
    def entity(self) -> Entity:
        """The engine's entity, for those who write verbs."""
        if not self.alive:
            raise Fault(f"process {self.id} has ended", "test `process.alive` first")
        return self._entity

    @property
    def at(self) -> str:
        """The name of the wait that it is in, or else of its function; empty once it has ended."""
        return self._entity.block.shown.name if self.alive else ""

    @property
    def priority(self) -> float:
        """Higher goes first. A waiting process whose priority is set moves to its new place in the queue."""
        return self.entity.priority

    @priority.setter
    def priority(self, priority: float) -> None:
        self.env.sim.set_priority(self.entity, finite(real(priority, "the priority")))

    def __getitem__(self, name: str) -> Any:
        sim = self.env.sim
        if fold(name) not in sim.slots:
            raise Fault(f"no process has a parameter called {name}", did_you_mean(name, sim.parameter_names))
        return to_python(self.entity.get(sim.slot(name)))

    def __setitem__(self, name: str, value: object) -> None:
        sim = self.env.sim
        self.entity.set(sim.slot(name), from_python(value))
        sim.reconsider(self._entity)

    def cancel(self) -> None:
        """Ends it: takes it out of its queue, frees what it holds, and runs its `finally` clauses."""
        if self.alive:
            current = self.env.driver.current
            was_alive = current is not None and not current.cancelled
            self.env.sim.cancel(self._entity)
            if was_alive and current is not None and current.cancelled:
                raise GeneratorExit

    def resume(self) -> bool:
        """Wakes it from `env.suspend()`. Returns whether it was suspended."""
        request = self._entity.request
        if not self.alive or request is None or request.resource is not self.env.suspended:
            return False
        self.env.suspended.admit(self.env.sim, request)
        return True

    @property
    def value(self) -> T:
        """What its function returned. It is None for one that was cancelled, or that `env.spawn` did not start."""
        if self.alive:
            raise Fault(f"process {self.id} has not ended, so it has no value yet", "await it first")
        return cast(T, self._value)

    def __await__(self) -> Generator[Any, None, T]:
        yield from self.env.wait_for(self).__await__()
        return self.value

    def follow(self, coroutine: Any) -> Generator[Any, None, None]:
        """The pauses of its coroutine, whose value is kept."""
        self._value = yield from coroutine.__await__()
