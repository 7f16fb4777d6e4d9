"""Builds one simulation, and its list of commands, from a classic model's statements."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import pairwise

from sojourn.errors import Diagnostic, Fault, Span, did_you_mean
from sojourn.frontends.classic import blocks, commands, experiments
from sojourn.frontends.classic.context import BuildContext, ParsedModel
from sojourn.frontends.classic.macros import Expansion, as_called
from sojourn.frontends.classic.operands import Operands
from sojourn.frontends.classic.procedure_compiling import ProcedureCompiler, commanding
from sojourn.frontends.classic.run import Command
from sojourn.frontends.classic.runtime.block import ClassicBlock
from sojourn.frontends.classic.runtime.flow_blocks import Generate
from sojourn.frontends.classic.runtime.names import Name
from sojourn.frontends.classic.runtime.procedures import Routine
from sojourn.frontends.classic.stream_usage import draws_from_several
from sojourn.frontends.classic.syntax import Statement, walk
from sojourn.kernel.block import Expression
from sojourn.kernel.values import fold

_NEED_DEFINITIONS = ("storage", "table", "function", "variable", "bvariable", "matrix")
# The blocks that can move a transaction that waits, or change its priority.
_MEDDLING = {"ALTER", "PREEMPT", "FUNAVAIL", "DISPLACE"}
_REORDERING = _MEDDLING | {"PRIORITY", "INTEGRATE"}
_PROCEDURES = ("PROCEDURE", "EXPERIMENT")
_LANDMARKS = ("SEIZE", "RELEASE", "PREEMPT", "RETURN", "ENTER", "LEAVE", "QUEUE", "DEPART", "LINK")


class Assembler(BuildContext):
    """Builds each command, procedure and block of a model, links them, and collects the errors."""

    def __init__(self, model: ParsedModel, seed: int, replication: int, params: Mapping[str, float | str]) -> None:
        super().__init__(model, seed, replication, params)
        self.is_experiment = model.is_experiment
        # The stream operands of each statement, by its `id`.
        self.streams_drawn: dict[int, list[Expression]] = {}
        self.errors: list[Diagnostic] = []

    @contextmanager
    def _collecting(self, statement: Statement) -> Iterator[Operands]:
        self.translator.streams_drawn = self.streams_drawn.setdefault(id(statement), [])
        try:
            yield Operands(self, statement)
        except Fault as fault:
            self.errors.append(Diagnostic(fault.message, fault.span or statement.span, fault.hint))

    def _note_real_names(self) -> None:
        for statement in self.statements:
            name, values = statement.label, statement.operands
            if statement.verb == "INITIAL" and values and values[0] and values[0].parts:
                name, values = values[0].parts[0], values[1:]
            if name and not statement.is_block and any(map(self.is_real, filter(None, values))):
                self.real_names.add(fold(name.text))

    def assemble(self) -> None:
        """Builds the model into `setup`. It is whole only if `errors` is empty afterwards."""
        written = [statement for statement in self.statements if statement.is_block]
        procedures = {Operands(self, one).label.word: one for one in self.statements if one.verb in _PROCEDURES}
        self._name_blocks(written)
        self._note_real_names()
        self.translator.routines = {name: (Routine(), len(one.operands)) for name, one in procedures.items()}
        self.setup.experiments = [
            " ".join(one.span.text.split()[1:]) for one in procedures.values() if one.verb == "EXPERIMENT"
        ]
        self.translator.commanding = commanding(procedures)
        self._commands([one for one in self.statements if not one.is_block and one.verb not in _PROCEDURES])
        for statement in procedures.values():
            with self._collecting(statement) as a:
                ProcedureCompiler(self.translator, self.translator.routines[a.label.word][0]).write(statement)
        for location, statement in enumerate(written, 1):
            self.translator.location = location
            with self._collecting(statement) as a:
                self._place(blocks.BUILDERS[statement.verb](a), a)
        self.translator.location = 0
        if not self.errors:
            self._link()
            self._identify(written)
            self._set_undefined()
            self._choose_generator()

    def _choose_generator(self) -> None:
        """Gives a model that draws from several streams independent ones, where the original program's are not.

        GPSS World's streams are correlated. GPSS/H's lie far apart, unless an RMULT moves them.
        Runs from seeds such as 11, 22 and 33 are correlated in the same way, so experiments get independent ones too.
        """
        if self.as_gpss_world or (self.world.is_h and "RMULT" not in self.verbs):
            return
        values = {key: value.constant for key, (_, value) in self.settings.items() if value is not None}
        values |= {key: value for key, value in self.params.items() if isinstance(value, float)}
        if self.is_experiment or draws_from_several(
            self.statements, self.streams_drawn, values, self.translator.writes
        ):
            self.world.wants_original_streams = False
            self.world.seed(self.sim, 1, 0)

    def _name_blocks(self, written: list[Statement]) -> None:
        for location, statement in enumerate(written, 1):
            if label := statement.label:
                if fold(label.text) in self.labels:
                    first = written[self.labels[fold(label.text)] - 1].span
                    message = f"{label.text} already labels the block at line {first.line}"
                    in_macro = isinstance(label.span.source, Expansion)
                    hint = "give each call its own label as an operand, or write *+n" if in_macro else ""
                    self.errors.append(Diagnostic(message, label.span, hint))
                self.labels[fold(label.text)] = location
                self.translator.name(label.text).number = float(location)

    def _commands(self, statements: list[Statement]) -> None:
        listed = self.setup.commands
        control = commands.Control(listed)
        ended = False
        for statement in statements:
            ended |= statement.verb in ("END", "EXIT") and not statement.is_typed
            if ended and not statement.is_typed:
                continue
            with self._collecting(statement) as a:
                if statement.verb in commands.CONTROL:
                    control.add(a)
                else:
                    build = experiments.conduct if statement.verb == "CONDUCT" else commands.build
                    listed.append(Command(statement, build(a)))
        for statement, _, _ in control.open:
            self.errors.append(Diagnostic(f"this {statement.verb} has no END{statement.verb}", statement.span))

    def _place(self, block: ClassicBlock, a: Operands) -> None:
        label = a.statement.label
        block.verb, block.span, block.name, block.exits = a.verb, a.statement.span, label.text if label else "", a.exits
        if isinstance(a.statement.span.source, Expansion):
            # Breakpoints and drawings go by the line of the call. Only an error shows the macro's own line.
            block.span = Span(*as_called(a.statement.span))
            self.setup.macro_lines.append((block.span, a.statement.span))
        self.world.blocks.append(block)
        self.sim.blocks.append(block)
        block.location = len(self.world.blocks)

    def _link(self) -> None:
        blocks = self.world.blocks
        for block, following in pairwise(blocks):
            block.next = block.following = following
        for place, name in self.translator.places:
            if fold(name.name) in self.labels:
                place.block = blocks[self.labels[fold(name.name)] - 1]
        for place in self.translator.relative_places:
            if 1 <= place.expression.constant <= len(blocks):
                place.block = self.world.block_at(place.expression.constant)
        if self.translator.counts_blocks or self.verbs & {"TRACE", "EXECUTE"}:
            for block in blocks:
                block.has_move_hooks = True
        has_priorities = any(isinstance(block, Generate) and block.priority.constant != 0 for block in blocks)
        self.world.is_first_come = not (self.world.is_h or has_priorities or self.verbs & _REORDERING)
        self.world.allows_files = not self.verbs & {"DISPLACE", "EXECUTE"}
        self.world.meddles = bool(self.verbs & _MEDDLING)
        assigned = self.translator.assigned
        self.setup.user_variables += [name for name in self.world.names.values() if name in assigned]
        self.setup.can_move = bool(self.verbs & {"GENERATE", "INTEGRATE"})

    def _identify(self, written: list[Statement]) -> None:
        """Gives each block an identity that survives edits: its label, or else its verb, nearest resource and rank."""
        ranks: Counter[str] = Counter()
        nearest = [""] * len(written)
        start = 0
        for at, statement in enumerate(written):
            start = at if statement.verb == "GENERATE" else start
            nearest[at] = nearest[at - 1] if at > start else ""
            if statement.verb in _LANDMARKS and statement.operands[0]:
                name = fold(statement.operands[0].span.text)
                first = at if nearest[at] else start
                nearest[first : at + 1] = [name] * (at + 1 - first)
        for block, near in zip(self.world.blocks, nearest, strict=True):
            place = f"block {fold(block.name)}" if block.name else f"/{block.verb}/{near}"
            ranks[place] += 1
            block.identity = f"{place}#{ranks[place]}"
            if isinstance(block, Generate):
                block.origin.identity = f"{block.identity}/part#1"
                self.setup.parts.append(block.origin)

    def _undefined(self) -> list[Name]:
        translator = self.translator
        unset = [name for name in translator.read if name.number != name.number and name not in translator.assigned]
        return [name for name in unset if not name.names_something]

    def _set_undefined(self) -> None:
        """Lets --set give a value to each name that has none. GPSS World's users type such EQUs just before the
        START.
        """
        for name in self._undefined():
            self.settings.setdefault(fold(name.name), (name.name, None))
            if fold(name.name) in self.params:
                name.set(self.sim, self.params[fold(name.name)])

    def _words_of_commands(self) -> set[str]:
        """Returns the words in the texts of the procedures that a CONDUCT may run, whose commands may define them."""
        bodies = [one.body for one in self.statements if one.label and one.label.word in self.translator.commanding]
        texts = [node.text for body in bodies for node in walk(body) if node.kind == "text"]
        return set(re.findall(r"\w+", fold(" ".join(texts)))) if "CONDUCT" in self.verbs else set()

    def warnings(self) -> Iterator[Diagnostic]:
        """Yields what fails only if a transaction gets there, and so does not stop GPSS World from starting either."""
        translator, known = self.translator, [name.name for name in self.world.names.values()]
        destinations = {name for _, name in translator.places}
        commanded = self._words_of_commands()
        for name in [name for name in self._undefined() if fold(name.name) not in commanded][:30]:
            span, others = translator.read[name].span, [other for other in known if other != name.name]
            if name in destinations:
                yield Diagnostic(f"no block is labelled {name.name}", span, did_you_mean(name.name, others), "warning")
            else:
                hint = did_you_mean(name.name, others, f"give it one with EQU, or with --set {name.name}=...")
                yield Diagnostic(f"{name.name} has no value", span, hint, "warning")
        for node in translator.unsupported:
            yield Diagnostic(f"{node.text} is not supported", node.span, "the run stops if it is called", "warning")
        needed = set(_NEED_DEFINITIONS) - ({"storage"} if self.world.is_h else set())
        for (kind, name), node in translator.mentioned.items():
            is_given = (kind, name) in self.defined or name in translator.assigned or fold(name.name) in commanded
            if kind in needed and not is_given:
                hint = f"add {name.name} {kind.upper()} ... before the START"
                yield Diagnostic(f"{kind} {name.name} is not defined", node.span, hint, "warning")
