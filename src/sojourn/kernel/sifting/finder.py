"""Finds those in a queue who pass a WHERE."""

from __future__ import annotations

from typing import Final, cast, final

from mypy_extensions import i64

from sojourn.kernel.block import Expression
from sojourn.kernel.expressions.reads import UNKNOWN, reads
from sojourn.kernel.queueing import Request
from sojourn.kernel.sifting.plan import narrows
from sojourn.kernel.sifting.sieve import SHORT, Walk
from sojourn.kernel.sifting.sifted import Effort, Line, Sifted
from sojourn.kernel.simulation import Simulation
from sojourn.kernel.state import Transient

# Taking a waiter through an index, in and out, costs about as much as so many tests.
_UPKEEP: Final = 16


@final
class Finder:
    """Searches a resource's queue: plainly at first, and then through an index for each WHERE that is costly."""

    def __init__(self) -> None:
        self._effort: Final = Effort()
        # Under None, the index by the queue's ORDER alone.
        self._lines: Transient[dict[Expression | None, Line]] = {}
        self._ranks_are_numbers: Transient[bool] = True

    def line(self, sim: Simulation, resource: Sifted, where: Expression | None) -> Line | None:
        """Returns the index for a WHERE, if there is one or it pays to make one."""
        length = resource.queue.length.value
        if length <= float(SHORT):
            return None
        if where is not None and (len(self._lines) > 0 or self._effort.is_enough_for(length)):
            form = where.form(sim.nobody)
            where = where if form is None else form.expression
        line = self._lines.get(where)
        if line is not None and not line.spent:
            return line
        if line is not None and line.by_key != line.turns.by_key:
            self._ranks_are_numbers = False
        if not self._effort.pays_for(length) or not (where is None or narrows(where)):
            return None
        # A WHERE that may draw numbers must be tried in the order of the list.
        wants_key = self._ranks_are_numbers and (where is None or reads(where) & UNKNOWN == 0)
        line = Line(resource.queue, where, wants_key, None)
        self._lines[where] = line
        resource.keep(sim, line)
        return None if line.spent else line

    def passed_over(self, count: i64) -> None:
        """Hears that so many of those found were not wanted, since others came first in the queue's ORDER."""
        self._effort.add(_UPKEEP * count)

    def find(
        self, sim: Simulation, resource: Sifted, line: Line | None, most: i64, where: Expression | None
    ) -> list[Request]:
        """Returns the first so many who pass: in the turns of the index or, without one, as they are listed."""
        if line is not None:
            return _sift(sim, line, most, where)
        found: list[Request] = []
        steps: i64 = 0
        request = resource.queue.head
        while request is not None and len(found) < most:
            steps += 1
            if where is None or where.test(sim, request.entity):
                found.append(request)
            request = request.next
        sim.charge(steps)
        self._effort.add(steps - _UPKEEP * len(found))
        return found


def _sift(sim: Simulation, line: Line, most: i64, where: Expression | None) -> list[Request]:
    found: list[Request] = []
    walk = Walk(line.sieve, sim.nobody, most)
    while len(found) < most:
        entry = walk.next(sim)
        if entry is None:
            break
        request = cast(Request, entry.member)
        if where is None or where.test(sim, request.entity):
            found.append(request)
    return found
