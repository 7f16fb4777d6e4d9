"""A GPSS-Plus model that has been read and checked. It can be run any number of times."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from sojourn.errors import Diagnostic, Fault, ModelError, Source, Span, did_you_mean
from sojourn.files.access import Access
from sojourn.files.options import Options
from sojourn.frontends.gpssplus import hooks, limits
from sojourn.frontends.gpssplus.assembly import Assembler
from sojourn.frontends.gpssplus.binding import Context
from sojourn.frontends.gpssplus.collecting import collect
from sojourn.frontends.gpssplus.identities import identify
from sojourn.frontends.gpssplus.reading import Reader
from sojourn.frontends.gpssplus.statements import fill_catalogue
from sojourn.frontends.gpssplus.syntax import Number
from sojourn.frontends.gpssplus.unread_outcome import unread_outcomes
from sojourn.garbage import without_collections
from sojourn.kernel.conversion import from_python, to_python
from sojourn.kernel.values import fold, type_name
from sojourn.runs.model import DEFAULT_SEED, Model
from sojourn.runs.replacing import split_replaced
from sojourn.runs.setup import Setup
from sojourn.runs.staffing import staff_among

fill_catalogue()


class Program(Model):
    """A GPSS-Plus model that has been read and checked.

    A mistake in it raises nothing until it is run: `diagnostics` holds what is wrong, so that an editor can use a
    faulty program too.
    """

    dialect = "plus"

    @without_collections()
    def __init__(
        self,
        source: Source,
        path: Path | None,
        folder: Path,
        access: Access,
        functions: Mapping[str, Callable[..., Any]],
        data: Mapping[str, object],
    ) -> None:
        self.name = source.name
        self.source = source
        self.path = path
        self.folder = folder
        self.access = access
        self.functions = {fold(name): function for name, function in functions.items()}
        self.data = {fold(name): _adopted(name, value) for name, value in data.items()}
        self.assembles_alike = not functions
        # What LOAD has read, by file and options.
        self.loaded: dict[tuple[Path, Options], object] = {}
        # What it skipped or assumed. That is on standard error already, so only an editor shows these.
        self.remarks: list[Diagnostic] = []
        reader = Reader(access)
        reader.read(source, path, folder, Context())
        self.statements = reader.statements
        # Where each verb's statements are in that list.
        self.verbs: dict[str, list[int]] = {}
        for at, statement in enumerate(self.statements):
            self.verbs.setdefault(statement.spec.verb, []).append(at)
        self.folders = reader.folders
        self.included = reader.included
        self.diagnostics = reader.errors
        self.symbols = collect(self.statements, reader.contexts, data, [] if reader.gave_up else self.diagnostics)
        self.value_errors: list[Diagnostic] = []
        self._endless: Span | None = None
        self.is_sound = False
        self._trial: Assembler | None = None
        identify(self.statements)
        if not reader.gave_up:
            trial = self._trial = self._assembled(DEFAULT_SEED, 0, {})
            self.diagnostics += trial.errors + trial.warnings
            if not self.errors:
                self.diagnostics += unread_outcomes(self.statements, trial.sim)
                found = (check(self.statements, self.symbols, trial.sim) for check in hooks.ENDLESS_CHECKS.items)
                self._endless = next(filter(None, found), None)
            self.value_errors = trial.value_errors
            self.is_sound = not (self.errors or self.value_errors)
            # A file of procedures is a sound library, though it cannot be run by itself.
            if not (self.errors or self.value_errors or trial.setup.can_move or self.symbols.procedures):
                self.diagnostics.append(self._nothing_happens())

    def _nothing_happens(self) -> Diagnostic:
        hint = "add a GENERATE, or an AGENT or TIMER that runs a procedure"
        return Diagnostic(f"nothing happens in {self.name}: it makes no entities", None, hint)

    @property
    def errors(self) -> list[Diagnostic]:
        """What stops it from running, whatever its INITIALs are set to."""
        return [one for one in self.diagnostics if one.severity == "error"]

    @property
    def warnings(self) -> list[Diagnostic]:
        """What is doubtful in it, but does not stop it from running."""
        return [one for one in self.diagnostics if one.severity == "warning"]

    def check(self) -> list[Diagnostic]:
        return in_order(self.diagnostics + self.value_errors)

    def parameters(self) -> dict[str, object]:
        sim = self._assembled(DEFAULT_SEED, 0, {}).sim
        variables = [sim.variables[key] for key in (*self.symbols.initials, *self.data)]
        return {variable.name: to_python(variable.get(sim)) for variable in variables}

    def portable(self) -> Callable[[], Model]:
        access = self.access.shipped()
        return partial(type(self), self.source, self.path, self.folder, access, self.functions, self._plain_data())

    def definition(self) -> object:
        return self.dialect, self.source.text, str(self.folder), self.functions, self._plain_data()

    def files(self) -> dict[str, str]:
        return self.access.files()

    def _plain_data(self) -> dict[str, object]:
        return {self.symbols.variables[key].name: to_python(value) for key, value in self.data.items()}

    def assemble(self, seed: int, replication: int, params: Mapping[str, object]) -> Setup:
        self._trial = None
        if self.errors:
            raise ModelError(self.check())
        params, replaced = split_replaced(params)
        staff = staff_among(params, lambda: [*self.symbols.initials, *self.data])
        own = {name: value for name, value in params.items() if name not in staff}
        initials = {self._initial(name, value): _adopted(name, value) for name, value in own.items()}
        return self._runnable(self._assembled(seed, replication, initials, staff, replaced.start), replaced.cases)

    def trial_setup(self) -> Setup:
        """Returns an unstarted run with the default seed to inspect, reusing the one that checking built."""
        trial, self._trial = self._trial, None
        return self.assemble(DEFAULT_SEED, 0, {}) if trial is None or self.errors else self._runnable(trial)

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_trial": None}

    def _runnable(self, assembler: Assembler, cases: int | None = None) -> Setup:
        if assembler.errors or assembler.value_errors:
            raise ModelError(in_order(assembler.errors + assembler.value_errors))
        if not assembler.setup.can_move:
            raise ModelError([self._nothing_happens()])
        assembler.setup.endless = assembler.setup.endless or self._endless
        try:
            assembler.setup.finish(cases)
        except Fault as fault:
            raise ModelError.saying(fault.message, fault.hint, fault.span) from None
        return assembler.setup

    def _assembled(
        self,
        seed: int,
        replication: int,
        params: Mapping[str, object],
        staff: Mapping[str, object] = {},
        start: str | None = None,
    ) -> Assembler:
        assembler = Assembler(self, seed, replication, {**self.data, **params})
        assembler.setup.staffing.take(staff)
        assembler.setup.from_ = start
        try:
            assembler.assemble()
        except RecursionError:
            hint = "put each INITIAL after those that it reads"
            assembler.errors.append(
                Diagnostic(f"the commands of {self.name} depend on each other too deeply", None, hint)
            )
        return assembler

    def _initial(self, name: str, value: object) -> str:
        key = fold(name)
        if key not in self.symbols.initials and key not in self.data:
            names = [self.symbols.variables[known].name for known in (*self.symbols.initials, *self.data)]
            hint = did_you_mean(name, names, f"it has: {', '.join(names[:20])}" if names else f"add INITIAL {name},...")
            raise ModelError.saying(f"{self.name} has no INITIAL called {name}", hint)
        statement, node = self.symbols.initials.get(key, (None, None))
        if statement and isinstance(node, Number) and isinstance(value, str):
            message = f"{name} is a number, and cannot be set to {type_name(value)}"
            raise ModelError.saying(
                message, "write numbers with a decimal point and no separators", statement.span_of(node)
            )
        return key


def _adopted(name: str, value: object) -> object:
    try:
        return from_python(value)
    except Fault as fault:
        raise ModelError.saying(f"the value given for {name} cannot be used: {fault.message}", fault.hint) from None


def in_order(diagnostics: list[Diagnostic]) -> list[Diagnostic]:
    """Sorts diagnostics by file and position, drops repeats, and keeps only as many as are shown."""
    files = list(dict.fromkeys(one.span.source for one in diagnostics if one.span))
    ordered = sorted(
        dict.fromkeys(diagnostics),
        key=lambda one: (files.index(one.span.source), one.span.start) if one.span else (-1, 0),
    )
    if len(ordered) <= limits.ERRORS_SHOWN:
        return ordered
    # Warnings must neither crowd out an error nor add up to one.
    shown = [one for one in ordered if one.severity == "error"] or ordered
    if len(shown) <= limits.ERRORS_SHOWN:
        return shown
    severity = shown[0].severity
    last = Diagnostic(f"stopped after the first {limits.ERRORS_SHOWN} {severity}s", severity=severity)
    return [*shown[: limits.ERRORS_SHOWN], last]
