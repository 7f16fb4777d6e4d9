"""Takes a process through one of the engine's activities."""

from __future__ import annotations

from collections.abc import Callable, Generator, Mapping
from inspect import isawaitable
from typing import Any

from sojourn.errors import Fault
from sojourn.processes.environment import Environment
from sojourn.resources.activity import Activity
from sojourn.resources.space import Place, space_of

Interlude = Callable[[], object]


def place_called(env: Environment, name: object) -> Place:
    """A resource stands for the place of its name."""
    text = getattr(name, "name", name)
    if not isinstance(text, str):
        raise Fault(f"a place is given by its name, not as {name!r:.60}")
    return space_of(env.sim).place(env.sim, text)


class Journey:
    """What a verb returns after `env.begin`. `interludes` are the functions for the points at which it is `calling`."""

    def __init__(self, env: Environment, activity: Activity, interludes: Mapping[int, Interlude | None] = {}) -> None:
        self.env = env
        self.routine = env.driver.running("a journey")
        self.activity = activity
        self.interludes = interludes
        self._step()

    def _step(self) -> None:
        self.done = self.activity.step(self.env.sim, self.routine.entity)
        self.pause = self.env.driver.wait(self.routine, self.done or self.activity.calling != 0)

    def __await__(self) -> Generator[Any, None, None]:
        yield from self.pause.__await__()
        while not self.done:
            if self.activity.calling and (interlude := self.interludes[self.activity.calling]):
                routine = self.routine
                verb, point = routine.verb, routine.part_of
                if isawaitable(result := interlude()):
                    yield from result.__await__()
                self.env.driver.running(verb)
                routine.verb, routine.part_of = verb, point
            self._step()
            yield from self.pause.__await__()
