"""A classic run: the commands in order, with the simulation moving during each START."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple, cast

from sojourn.errors import Fault, ModelError, RunError, Span
from sojourn.frontends.classic.data_streams import DataStreams
from sojourn.frontends.classic.macros import with_calls
from sojourn.frontends.classic.report import add_report, standard_report
from sojourn.frontends.classic.runtime import flow_blocks
from sojourn.frontends.classic.runtime.integration import Integrator
from sojourn.frontends.classic.runtime.measures import HasAttributes
from sojourn.frontends.classic.runtime.variables import Matrix, Switch
from sojourn.frontends.classic.runtime.world import World
from sojourn.frontends.classic.syntax import Statement
from sojourn.kernel.component import Component, Variable
from sojourn.kernel.conversion import to_python
from sojourn.kernel.simulation import Simulation
from sojourn.runs.model import DEFAULT_SEED
from sojourn.runs.run import Run
from sojourn.runs.setup import Setup
from sojourn.runs.standstill import Standstill

MOST_COMMANDS = 1_000_000
_KEPT_OF_A_REPORT = ("time", "warmup", "savevalues", "resources", "queues", "tables")

Action = Callable[[], object]


class Command(NamedTuple):
    """A command, and the action that carries it out.

    The run itself carries out START, RESET, CLEAR and REPORT. The action of a START gives its count, and that of
    a CONDUCT the experiment's commands.
    """

    statement: Statement
    action: Action

    @property
    def verb(self) -> str:
        """The command's verb, in capitals."""
        return self.statement.verb

    def terminations(self) -> float:
        """Evaluates the termination count of a START."""
        return cast(float, self.action())


class CommandList(Setup):
    """An assembled classic model: its simulation, and the commands that drive it."""

    def __init__(self, sim: Simulation, world: World, integrator: Integrator, streams: DataStreams) -> None:
        super().__init__(sim)
        self.world = world
        self.integrator = integrator
        self.streams = streams
        self.commands: list[Command] = []
        self.executed = 0
        # For each block that a macro has made: its `span`, which is the call, and its line in the macro.
        self.macro_lines: list[tuple[Span, Span]] = []
        # The heading of each EXPERIMENT, such as Best(Least,Most).
        self.experiments: list[str] = []
        self.user_variables: list[Variable] = []
        # The commands of the experiment under way, and the one that it waits on. The list stays at its CONDUCT.
        self.experiment: Iterator[Command] | None = None
        self._given: Command | None = None

    def upcoming(self) -> Command | None:
        """Returns the next command, or None after the last."""
        if self.experiment is not None and self._given is None:
            self._given = next(self.experiment, None)
            if self._given is None:
                self.experiment, self.world.temporaries = None, []
                self.world.command += 1
        if self._given is not None:
            return self._given
        return self.commands[self.world.command] if self.has_more else None

    @property
    def has_more(self) -> bool:
        """Whether a command is left, or an experiment is under way."""
        return self.world.command < len(self.commands)

    def pass_command(self) -> None:
        """Moves on past the upcoming command."""
        self.world.command += self.experiment is None
        self._given = None

    def execute(self) -> Command | None:
        """Carries out commands up to the next START, REPORT, RESET, CLEAR or CONDUCT, and returns that."""
        while self.executed < MOST_COMMANDS:
            self.executed += 1
            command = self.upcoming()
            self.sim.blame = command and command.statement.span
            if command is None or command.verb in ("START", "REPORT", "RESET", "CLEAR", "CONDUCT"):
                return command
            self.pass_command()
            if command.verb == "EXIT":
                self.experiment, self.world.command = None, len(self.commands)
            command.action()
        raise Fault(f"more than {MOST_COMMANDS:,} commands are carried out", "look for a DO that never ends")

    def reset_or_clear(self, command: Command) -> None:
        """Carries out a RESET, which forgets the statistics, or a CLEAR, which also empties the model."""
        sim, world = self.sim, self.world
        self.pass_command()
        if command.verb == "CLEAR":
            world.remove_everyone(sim)
            sim.events.now = world.instant = 0.0
            world.primed = False
            keeps_values = any(node and node.word == "OFF" for node in command.statement.operands)
            for part in [part for directory in world.directories.values() for part in directory.parts.values()]:
                if isinstance(part, HasAttributes):
                    part.clear(sim)
                if not keeps_values:
                    _zero(sim, part)
        sim.begin_measuring()


def _zero(sim: Simulation, part: object) -> None:
    if isinstance(part, Variable):
        part.set_number(sim, 0.0)
    elif isinstance(part, Switch):
        part.turn(sim, False)
    elif isinstance(part, Matrix) and not part.name.startswith("&"):
        part.fill(0.0)


class ClassicRun(Run):
    """A run that goes on through the model's later commands, and keeps a standard report of each START.

    `--start` replaces the count of every START. The result has the figures of the last one.
    """

    setup: CommandList

    def __init__(self, setup: CommandList, name: str, dialect: str, **settings: float | None) -> None:
        if setup.world.starts and setup.start:
            # It has been woken from a snapshot, perhaps with another count in the START that is under way.
            latest = setup.commands[setup.world.command - 1]
            setup.start = latest.terminations() if latest.verb == "START" else setup.world.count
        super().__init__(setup, name, dialect, **settings)
        self.given_start = None if settings["start"] is None else self.start

    def require_an_end(self) -> None:
        if not self.has_an_end and not self.start:
            hint = "give --start N, as you would type START N in GPSS World, or --until T"
            if self.setup.experiments:
                hint = f'give --command "CONDUCT {self.setup.experiments[0]}", or --start N to run the blocks alone'
            raise ModelError.saying("this model has no START", hint)
        super().require_an_end()

    def _advance(self, steps: int, to: float) -> bool:
        try:
            if not self.sim.started:
                self.sim.start()
                first = self._next_start()
                if first is None and self._only_analyses():
                    self.start, self.warming = None, False
                    return self._end("count")
                self._begin(first)
            return super()._advance(steps, to)
        except RecursionError:
            raise Fault("variables, functions and procedures call each other too deeply") from None

    def _only_analyses(self) -> bool:
        """Tells whether a model whose commands had no START is finished with them."""
        is_asked_to_run = self.given_start is not None or self.until is not None
        return not self.setup.can_move or ("CONDUCT" in self.setup.world.later_verbs and not is_asked_to_run)

    def _next_start(self) -> Command | None:
        script, world = self.setup, self.setup.world
        while command := script.execute():
            if command.verb == "START":
                return command
            if command.verb == "REPORT":
                self._keep_report()
                script.pass_command()
                continue
            if command.verb == "CONDUCT":
                script.experiment = cast("Iterator[Command]", command.action())
                continue
            if world.starts and world.wiped is None:
                world.wiped = self._figures(details=True)
                self._hold_records(True)
            script.reset_or_clear(command)
        return None

    def _hold_records(self, is_held: bool) -> None:
        """Like the figures, the records and the charts stay those of the last START until another begins."""
        if self.gathering is not None:
            self.gathering.held = self.gathering.so_far(self.setup.unit) if is_held else None
        if self.recording is not None:
            self.recording.held = self.recording.so_far() if is_held else None

    def _begin(self, command: Command | None) -> None:
        sim, world = self.sim, self.setup.world
        world.report_due = command is None or len(command.statement.operands) < 2 or not command.statement.operands[1]
        if command is not None:
            self.start = world.count = sim.terminations_left = self.given_start or command.terminations()
            self.setup.pass_command()
        world.starts += 1
        world.wiped = sim.blame = None
        self._hold_records(False)
        sim.stop = ""
        if not world.primed:
            self.warming = self.warmup > 0
            flow_blocks.prime(sim, world)
        self.setup.integrator.begin(sim)

    def _end(self, reason: str) -> bool:
        sim, script = self.sim, self.setup
        script.integrator.halt(sim)
        super()._end(reason)
        if reason == "count" and script.has_more:
            if script.world.report_due:
                self._keep_report()
            if command := self._next_start():
                self.stop = None
                self._standstill = Standstill(sim)
                self._begin(command)
                return False
        if script.experiment is not None:
            sim.write_log("the experiment is cut short here, since the run has ended")
        if script.writes_files:
            script.streams.save()
        return True

    def fail(self, fault: Fault) -> RunError:
        if self.setup.writes_files:
            with suppress(Fault):
                self.setup.streams.save()
        error = super().fail(fault)
        span = error.diagnostic.span
        span = next((inner for call, inner in self.setup.macro_lines if call is span), span)
        error.diagnostic = with_calls(replace(error.diagnostic, span=span))
        error.args = (error.diagnostic, *error.args[1:])
        return error

    def _report(self, figures: dict[str, Any]) -> dict[str, Any]:
        world = self.setup.world
        title, streams = f"{self.name}.{len(world.reports) + 1}", self.sim.streams
        if (streams.seed, streams.replication) != (DEFAULT_SEED, 0):
            title += f", with Sojourn's own random numbers (seed {streams.seed})"
        elif not world.wants_original_streams:
            title += ", with independent streams (--as-gpss-world gives the original ones)"
        text = standard_report(self.sim, world, title)
        return {key: figures[key] for key in _KEPT_OF_A_REPORT} | {"text": text}

    def _keep_report(self) -> None:
        world = self.setup.world
        add_report(world, self._report(self._figures(details=False)))
        world.report_due = False

    def _figures(self, details: bool) -> dict[str, Any]:
        sim, world = self.sim, self.setup.world
        self.setup.integrator.catch_up(sim)
        data = super().data(details)
        # What no transaction has come to is reported too, so that every replication has the same figures.
        for key, section in (("facility", "resources"), ("queue", "queues"), ("savevalue", "savevalues")):
            directory = world.directories.get(key)
            for name in directory.names if directory else ():
                if directory and name.number != name.number and name.name not in data[section]:
                    data[section][name.name] = _unused(sim, directory.new_entity(sim, name.name))
        data["names"] = {name.name: to_python(name.get(sim)) for name in self.setup.user_variables}
        return data

    def data(self, details: bool = True) -> dict[str, Any]:
        world = self.setup.world
        data = self._figures(details)
        if world.wiped is not None:
            data |= {key: part for key, part in world.wiped.items() if key not in ("stop", "log", "log_dropped")}
        if details:
            last = [self._report(data)] if world.report_due and self.stop is not None else []
            data["reports"] = world.reports + last
        return data


def _unused(sim: Simulation, part: object) -> object:
    if not isinstance(part, Component):
        return 0
    return ({"kind": part.kind} if part.section == "resources" else {}) | part.figures(sim)
