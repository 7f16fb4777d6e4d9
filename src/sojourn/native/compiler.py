"""Compiles a simulation's `advance` for one model. Only the hints here know anything of simulation."""

from __future__ import annotations

import math
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from sojourn.garbage import without_collections
from sojourn.kernel import events, streams
from sojourn.kernel.block import Block, Expression
from sojourn.kernel.component import Subject
from sojourn.kernel.entity import Entity
from sojourn.kernel.events import Event
from sojourn.kernel.frames import Frame
from sojourn.kernel.queueing import Request
from sojourn.kernel.simulation import Simulation
from sojourn.kernel.streams import Stream, Streams
from sojourn.kernel.values import Container
from sojourn.native import foresight, machine, variates
from sojourn.native.artefact import Artefact, Program
from sojourn.native.evaluate import calls, statements
from sojourn.native.evaluate.evaluation import Instance, Unit
from sojourn.native.known import Hints
from sojourn.native.library import entries
from sojourn.native.linking import link
from sojourn.native.profiling import with_counters, with_weights
from sojourn.native.state import Mismatch, NativeState, Trap
from sojourn.native.world import World
from sojourn.results.replication import QUESTIONS

_MOST_BLOCKS = 150
_PROVEN_OF_QUEUE = ("insert", "take_known", "next_time", "_vacate", "_fill_vacancy", "_replay")
_RECURSION = 20_000
_FEWEST_COUNTS = 1000
_SLICE = 10_000
_REHEARSED_STEPS = 1_000_000
_REHEARSED_SECONDS = 0.1

Notice = Callable[[], object]


def _hints(sim: Simulation) -> Hints:
    cold = {id(block) for block in sorted(sim.blocks, key=lambda block: -block.entries)[_MOST_BLOCKS:]}
    return Hints(
        code=(Block, Expression),
        shared=(Subject, Stream, Event),
        passing=(Entity, Request, Container, Frame),
        data=(Streams,),
        changing=("Saved", "Transient"),
        labels=("name", "context", "identity"),
        between_slices=("start", "reset"),
        interpreters=("Tape.run",),
        proven=("_fill_exponential", *(f"EventQueue.{name}" for name in _PROVEN_OF_QUEUE)),
        is_cold=lambda step: id(step) in cold,
        questions=QUESTIONS,
        stand_ins={streams._next_batch: variates.next_batch, events._foresee: foresight.foresee},
    )


def translate(
    sim: Simulation, earlier: Artefact | None = None, from_start: bool = False, evaluated: Notice = tuple
) -> Program:
    """Returns the program for a run that is between two slices.

    Args:
        sim: The run.
        earlier: Code that did not fit the run. Only what the two runs agree on is taken as constant.
        from_start: Whether the run has yet to start, and the code is to start it too.
        evaluated: Is called when the first part of the work is over.
    """
    return translate_any(sim, _hints(sim), earlier, from_start, evaluated)


@without_collections()
def translate_any(
    root: Any, hints: Hints, earlier: Artefact | None = None, from_start: bool = False, evaluated: Notice = tuple
) -> Program:
    """Returns the program for any object that has a method `advance(steps, until)`."""
    avoided: set[tuple[type, str]] = set()
    while True:
        world = World(root, hints, earlier.plan if earlier else None, avoided)
        unit, ways_in = _evaluate(world, from_start)
        # Code that knows an object by a path which it changes itself would not fit the run a moment later.
        if not (unsteady := world.unsteady_fields()):
            break
        avoided |= unsteady
    evaluated()
    program = link(unit, ways_in)
    program.plan.can_start = from_start
    counts = _rehearse(program, root, hints.questions)
    return program if counts is None else replace(program, ir=with_weights(program.ir, counts))


def _evaluate(world: World, from_start: bool) -> tuple[Unit, dict[str, Instance]]:
    """Returns all the code that the entries lead to, and those by name."""
    unit = Unit(world, statements.follow)
    ways_in = {}
    for entry in [entries.start] * from_start + [entries.advance, entries.collect]:
        function = calls.source_of(entry)
        ways_in[function.name] = unit.add(function, [world.root for _ in function.parameters])
    # The evaluator's calls are as deep as the source's calls and blocks together.
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(max(limit, _RECURSION))
    try:
        unit.settle()
        # These read nearly every field, so they wait until those have stopped growing.
        for question in world.hints.questions if from_start else ():
            ways_in[question.__name__] = unit.add(calls.source_of(entries.answer), [world.root, world.thing(question)])
        unit.settle()
    finally:
        sys.setrecursionlimit(limit)
    return unit, ways_in


def _rehearse(program: Program, root: Any, questions: Sequence[Callable[[Any], Any]]) -> list[int] | None:
    """Runs a quick build on a copy of the state, and returns its counts, unless a trap has cut it too short."""
    ir, length = with_counters(program.ir)
    artefact = Artefact(machine.object_code(ir, quick=True), program.plan)
    loaded = machine.Loaded(artefact.code)
    steps = 0
    try:
        state = NativeState(artefact, root, loaded)
        if program.plan.can_start:
            state.start()
        began = time.process_time()
        while steps < _REHEARSED_STEPS and time.process_time() - began < _REHEARSED_SECONDS:
            if state.call(_SLICE, math.inf):
                break
            steps += _SLICE
        for question in questions if program.plan.can_start else ():
            state.ask(question.__name__)
    except (Trap, Mismatch):
        if steps < _REHEARSED_STEPS // 10:
            return None
    counts = loaded.numbers("counts", length)
    return counts if sum(counts) > _FEWEST_COUNTS else None


def assemble(program: Program) -> Artefact:
    """Returns the machine code of a program. It touches no run."""
    return Artefact(machine.object_code(program.ir), program.plan)
