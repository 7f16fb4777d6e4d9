"""Turns names, attributes and expressions into what the kernel evaluates."""

from __future__ import annotations

from collections import Counter
from contextlib import suppress
from functools import partial

from sojourn.errors import Fault, did_you_mean
from sojourn.frontends.classic import syntax
from sojourn.frontends.classic.data_streams import DataStreams
from sojourn.frontends.classic.library import LIBRARY, MATHEMATICS, OPERATORS, Procedure, library_call
from sojourn.frontends.classic.runtime import attributes, measures
from sojourn.frontends.classic.runtime.attributes import Assignable, MatrixElement, NameValue, Parameter, Savevalue
from sojourn.frontends.classic.runtime.block import BlockOperand
from sojourn.frontends.classic.runtime.entity_operands import EntityOperand, directory_of
from sojourn.frontends.classic.runtime.formulas import Evaluation
from sojourn.frontends.classic.runtime.names import Directory, Name
from sojourn.frontends.classic.runtime.operators import LibraryCall, Text, Truncate
from sojourn.frontends.classic.runtime.procedures import Invocation, Routine, Temporary
from sojourn.frontends.classic.runtime.variates import DISTRIBUTIONS, Variate
from sojourn.frontends.classic.runtime.world import World
from sojourn.frontends.classic.syntax import Node
from sojourn.kernel.block import Expression
from sojourn.kernel.expressions import arithmetic, operations
from sojourn.kernel.expressions.basic import Constant
from sojourn.kernel.expressions.logic import Not
from sojourn.kernel.expressions.random_times import Input
from sojourn.kernel.simulation import Simulation
from sojourn.kernel.values import fold

_LEVELS = {"A": measures.AVERAGE, "C": measures.ENTRIES, "M": measures.MAXIMUM, "T": measures.TIME}
# For each class of attribute, the type of entity and what is asked of it.
MEASURES = {
    **{f"{letter}{what}": (kind, which)
       for letter, kind in (("Q", "queue"), ("S", "storage"), ("C", "user chain"))
       for what, which in _LEVELS.items()},
    "Q": ("queue", measures.CONTENT), "QX": ("queue", measures.TIME_OF_OTHERS), "QZ": ("queue", measures.ZEROS),
    "S": ("storage", measures.CONTENT), "R": ("storage", measures.REMAINING), "SE": ("storage", measures.EMPTY),
    "SF": ("storage", measures.FULL), "SR": ("storage", measures.UTILISATION), "SV": ("storage", measures.AVAILABLE),
    "F": ("facility", measures.CONTENT), "FC": ("facility", measures.ENTRIES), "FI": ("facility", measures.INTERRUPTED),
    "FR": ("facility", measures.UTILISATION), "FT": ("facility", measures.TIME), "FV": ("facility", measures.AVAILABLE),
    "TB": ("table", measures.AVERAGE), "TC": ("table", measures.ENTRIES), "TD": ("table", measures.DEVIATION),
    "CH": ("user chain", measures.CONTENT), "LS": ("logic switch", measures.CONTENT),
    "GT": ("group", measures.CONTENT), "GN": ("numeric group", measures.CONTENT),
}  # fmt: skip
_FORMULAS = {"V": "variable", "BV": "bvariable", "FN": "function"}
_H_STATES = {"FU": "U", "FNU": "NU", "FNI": "NI", "FNV": "FNV", "LR": "LR", "SNE": "SNE", "SNF": "SNF", "SNV": "SNV"}
_H_INTEGERS = {"N", "W", "Q", "QC", "QM", "QZ", "S", "R", "SC", "SM", "F", "FC", "TC", "CH", "CC", "CM", "RN", "P", "X"}
_H_INTEGERS |= {"PH", "PF", "PB", "XH", "XF", "XB", "MH", "MX", "MB", "PR", "XN1", "TG1"}
_QUERIES = ("QUERYXNEXIST", "QUERYXNPARAMETER", "QUERYXNASSEMBLYSET", "QUERYXNPRIORITY", "QUERYXNM1")
_EXTERNAL = ("CALL", "CALL_INTEGER", "CALL_STRING", "CALL_DOUBLE")
# The procedures that give a command, and those that analyse a result matrix, with how many arguments each takes.
COMMANDING = {"DOCOMMAND": 1, "EXIT": 1}
ANALYSES = {"ANOVA": 3, "SE_EFFECTS": 2, "EFFECTS": 2}
_COUNTS = syntax.H_VARIATES | COMMANDING | ANALYSES


def kind_of(attribute: str) -> str:
    """Returns the type of entity that a class of attribute reads."""
    if attribute in MEASURES:
        return MEASURES[attribute][0]
    if attribute in ("P", "MP", *syntax.H_PARAMETERS):
        return "parameter"
    if attribute in ("X", *syntax.H_SAVEVALUES):
        return "savevalue"
    return _FORMULAS.get(attribute, "block")


class Translator:
    """Compiles operands into expressions, and notes how the model uses each name."""

    def __init__(self, sim: Simulation, world: World, streams: DataStreams, usual_parameter: str) -> None:
        self.sim = sim
        self.world = world
        self.streams = streams
        # The type of GPSS/H parameter that a plain P means.
        self.usual = {"parameter": usual_parameter, "savevalue": "XF", "matrix": "MX"}
        self.routines: dict[str, tuple[Routine, int]] = {}
        # The procedures that can give a command, themselves or through others.
        self.commanding: set[str] = set()
        self.temporaries: dict[str, int] = {}
        # The location of the block that is being translated, or 0; and the operands that count from theirs.
        self.location = 0
        self.relative_places: list[BlockOperand] = []
        self.places: list[tuple[BlockOperand, Name]] = []
        # GPSS/H's ampervariables, and whether each is an integer; and whether `/` of two integers truncates.
        self.ampervariables: dict[str, bool] = {}
        self.divides_integers = world.is_h
        # Where each name is first read as a value, and first names an entity of each type.
        self.read: dict[Name, Node] = {}
        self.mentioned: dict[tuple[str, Name], Node] = {}
        self.assigned: set[Name] = set()
        # How many statements assign to each name, and the stream operands of the statement being translated.
        self.writes: Counter[str] = Counter()
        self.streams_drawn: list[Expression] = []
        # What notes the value of each input of a random time, by the `id` of its node.
        self.inputs: dict[int, Input] = {}
        self.unsupported: list[Node] = []
        self.counts_blocks = False
        self.library = LIBRARY | {
            "OPEN": Procedure("it", streams.open),
            "CLOSE": Procedure("i", streams.close),
            "READ": Procedure("i", lambda number: streams.read(number) or ""),
            "WRITE": Procedure("it", streams.write),
            "SEEK": Procedure("ii", streams.seek),
        }

    def name(self, text: str) -> Name:
        """Returns the name that a text spells, which is made when it is first met."""
        key = fold(text)
        if key not in self.world.names:
            self.world.names[key] = Name(text)
        return self.world.names[key]

    def directory(self, kind: str, variety: str = "") -> Directory:
        """Returns the directory of a type of entity. GPSS/H's usual variety has the plain one."""
        variety = variety if len(variety) == 2 and variety != self.usual.get(kind, variety) else ""
        return directory_of(self.world, kind, variety)

    def _bare_name(self, node: Node) -> Name | None:
        if node.kind == "name" and fold(node.text) not in self.temporaries and not node.text.startswith("&"):
            return self.name(node.text)
        return None

    def ref(self, node: Node, kind: str, variety: str = "") -> EntityOperand:
        """Compiles an operand that names an entity of some type."""
        if node.kind == "typed":
            return self.ref(node.parts[0], kind, node.text)
        directory, name = self.directory(kind, variety), self._bare_name(node)
        if name is None:
            return EntityOperand(self.world, directory, None, self.expression(node))
        name.names_something = True
        directory.names[name] = None
        self.mentioned.setdefault((kind, name), node)
        return EntityOperand(self.world, directory, name, NameValue(self.world, name))

    def place(self, node: Node) -> BlockOperand:
        """Compiles an operand that names a block."""
        place, name = BlockOperand(self.world, self.expression(node)), self._bare_name(node)
        if name is not None:
            self.places.append((place, name))
        elif node.kind == "binary" and node.parts[0].kind == "here":
            self.relative_places.append(place)
        return place

    def stored(self, node: Node) -> Expression:
        """Compiles a value to be kept, where a bare name stands for the number of whatever it will be used to name."""
        if name := self._bare_name(node):
            name.names_something = True
        return self.expression(node)

    def expression(self, node: Node) -> Expression:
        """Translates an operand or a part of one."""
        expression = self._expression(node)
        if noting := self.inputs.get(id(node)):
            noting.expression = expression
            return noting
        return expression

    def _expression(self, node: Node) -> Expression:
        kind, text = node.kind, node.text
        if kind == "number":
            return Constant(float(text))
        if kind == "text":
            return Text(text)
        if kind == "here":
            if not self.location:
                raise Fault("* stands for a block's own location, and this is not a block", span=node.span)
            return Constant(float(self.location))
        if kind == "simple":
            return attributes.SystemAttribute(self.world, text)
        if kind == "attribute":
            return self._attribute(node)
        if kind == "call":
            return self._call(node)
        if kind in ("name", "element"):
            return self._variable(node)
        if kind in ("typed", "list"):
            raise Fault("one value is needed here", "decimals take a point, not a comma" * (kind == "list"), node.span)
        operands = [self.expression(part) for part in node.parts]
        if kind == "binary":
            whole = text == "/" and self.divides_integers and self.is_integer(node)
            return self._folded(OPERATORS["\\" if whole else text](*operands), operands)
        if kind == "minus":
            fixed = operands[0].constant
            return Constant(0.0 - fixed) if fixed == fixed else arithmetic.Subtract(Constant(0.0), operands[0])
        return Not(operands[0]) if kind == "not" else operands[0]

    def _folded(self, expression: Expression, operands: list[Expression]) -> Expression:
        """Works out an operation on constants now. One that would fail is left to do so when a transaction gets
        there.
        """
        if all(isinstance(operand, Constant) for operand in operands):
            with suppress(Fault):
                return Constant(expression.number(self.sim, self.sim.nobody))
        return expression

    def is_integer(self, node: Node) -> bool:
        """Tells whether an expression is an integer by GPSS/H's types."""
        if node.kind in ("attribute", "simple"):
            return (self.usual["parameter"] if node.text == "P" else node.text) in _H_INTEGERS
        if node.kind in ("name", "element"):
            return self.ampervariables.get(fold(node.text), True)
        if node.kind == "number":
            return node.text.isdigit()
        return node.text in ("FIX", "INT") if node.kind == "call" else all(map(self.is_integer, node.parts))

    def _variable(self, node: Node) -> Assignable:
        key = fold(node.text)
        if key.startswith("&") and key not in self.ampervariables:
            raise Fault(f"{node.text} is not declared", f"add INTEGER {node.text} or REAL {node.text}", node.span)
        own = Temporary(self.world, node.text, self.temporaries[key]) if key in self.temporaries else None
        if node.kind == "element":
            indices = [self.expression(part) for part in node.parts]
            if own is not None:
                return MatrixElement(None, own, indices)
            name = self.name(node.text)
            return MatrixElement(
                EntityOperand(self.world, self.directory("matrix"), name, NameValue(self.world, name)), None, indices
            )
        if own is not None:
            return own
        self.read.setdefault(self.name(node.text), node)
        return NameValue(self.world, self.name(node.text))

    def cell(self, node: Node) -> Assignable:
        """Compiles the left side of an assignment."""
        cell = self.expression(node)
        if not isinstance(cell, Assignable):
            raise Fault(f"{node.span.text} cannot be given a value", span=node.span)
        if isinstance(cell, NameValue):
            self.assigned.add(cell.name)
            self.writes[fold(cell.name.name)] += 1
        return cell

    def drawing_from(self, stream: Expression) -> Expression:
        """Notes that the statement draws from this stream, and returns it."""
        self.streams_drawn.append(stream)
        return stream

    def _attribute(self, node: Node) -> Expression:
        what, (entity, *indices) = node.text, node.parts
        if what in syntax.H_MATRICES and (indices or what != "MB"):
            if not indices:
                raise Fault("a matrix's element needs its row and column", f"write {node.span.text}(1,1)", node.span)
            return MatrixElement(self.ref(entity, "matrix", what), None, [self.expression(index) for index in indices])
        if what in ("RN", "FRN"):
            return attributes.RandomNumber(self.world, self.drawing_from(self.expression(entity)), what == "FRN")
        if what in ("N", "W", "MB"):
            self.counts_blocks = True
            return attributes.BlockCount(self.place(entity), what)
        if what in _H_STATES:
            return self.state(_H_STATES[what], self.ref(entity, kind_of(syntax.STATES[_H_STATES[what]][0])))
        return self.reading(what, self.ref(entity, kind_of(what), "" if what == "MP" else what))

    def reading(self, what: str, ref: EntityOperand) -> Expression:
        """Compiles an attribute of the entity that `ref` names."""
        if what in MEASURES:
            return attributes.EntityAttribute(ref, MEASURES[what][1])
        if what in _FORMULAS:
            return Evaluation(ref)
        if what == "MP":
            return arithmetic.Subtract(attributes.SystemAttribute(self.world, "AC1"), Parameter(ref))
        return Savevalue(ref) if ref.directory.kind == "savevalue" else Parameter(ref)

    def state(self, operator: str, ref: EntityOperand) -> Expression:
        """Compiles a GATE's condition, such as NU or SF, on the entity that `ref` names."""
        what, wanted = syntax.STATES[operator]
        return self.reading(what, ref) if wanted else Not(self.reading(what, ref))

    def _call(self, node: Node) -> Expression:
        name = node.text
        if name in _EXTERNAL or (name.startswith("RSM_") and name not in self.routines):
            self.unsupported.append(node)
            return LibraryCall(Procedure(None, partial(_unsupported, name)), [])
        wanted = self._argument_count(node)
        if wanted is not None and len(node.parts) != wanted:
            hint = f"they are stream, {', '.join(DISTRIBUTIONS[name].split())}" if name in DISTRIBUTIONS else ""
            message = f"{name} takes {wanted} argument{'s' * (wanted != 1)}, not {len(node.parts)}"
            raise Fault(message, hint.replace("+", ""), node.span)
        if name in _QUERIES:
            return attributes.Query(self.expression(node.parts[0]), self._queried(node))
        if name in ANALYSES and name not in self.routines:
            return self._analysis(name, *node.parts)
        arguments = [self.expression(part) for part in node.parts]
        if name in self.routines:
            return Invocation(self.world, self.routines[name][0], arguments)
        if name in COMMANDING:
            return LibraryCall(command_outside_experiment, [Text("EXIT")] if name == "EXIT" else arguments)
        if name in syntax.H_VARIATES:
            return self._h_variate(name, self.drawing_from(arguments[0]), *arguments[1:])
        if name in DISTRIBUTIONS:
            return Variate(self.world, name, self.drawing_from(arguments[0]), arguments[1:])
        if name in MATHEMATICS:
            return operations.FUNCTIONS[MATHEMATICS[name]].node(arguments[0])
        if name in LIBRARY:
            return library_call(name, arguments)
        if name in self.library:
            return LibraryCall(self.library[name], arguments)
        return arguments[0] if name == "FLT" else Truncate(arguments[0])

    def _analysis(self, name: str, matrix: Node, *others: Node) -> Expression:
        from sojourn.frontends.classic.analyses import anova, effects

        if self._bare_name(matrix):
            self.ref(matrix, "matrix")
        arguments = [self.expression(part) for part in (matrix, *others)]
        return LibraryCall(partial(anova if name == "ANOVA" else effects, self.sim, self.world), arguments)

    def _argument_count(self, node: Node) -> int | None:
        name = node.text
        if name in self.routines:
            return self.routines[name][1]
        if name in DISTRIBUTIONS:
            return 1 + len(DISTRIBUTIONS[name].split())
        if name in self.library:
            return len(self.library[name].letters or "") or None
        if name in _COUNTS:
            return _COUNTS[name]
        if name in (*MATHEMATICS, *_QUERIES, "INT", "FIX", "FLT"):
            return 2 if name == "QUERYXNPARAMETER" else 1
        hint = did_you_mean(name, [*self.routines, *DISTRIBUTIONS, *self.library, *MATHEMATICS, *_QUERIES, *_COUNTS])
        if name in syntax.H_CLASSES:
            hint = f"GPSS World writes {name}$name or {name}*parameter; for GPSS/H give --dialect gpssh"
        raise Fault(f"there is no procedure {name}", hint, node.span)

    def _queried(self, node: Node) -> Expression | None:
        if node.text == "QUERYXNPARAMETER":
            return Parameter(self.ref(node.parts[1], "parameter"))
        if node.text == "QUERYXNM1":
            return attributes.MarkTime()
        simple = {"QUERYXNASSEMBLYSET": "A1", "QUERYXNPRIORITY": "PR"}.get(node.text)
        return attributes.SystemAttribute(self.world, simple) if simple else None

    def _h_variate(self, name: str, stream: Expression, *arguments: Expression) -> Expression:
        if name == "RVEXPO":
            return Variate(self.world, "EXPONENTIAL", stream, [Constant(0.0), *arguments])
        if name == "RVNORM":
            return Variate(self.world, "NORMAL", stream, list(arguments))
        least, mode, most = arguments
        return Variate(self.world, "TRIANGULAR", stream, [least, most, mode])


def _unsupported(name: str) -> None:
    hint = "`sojourn optimize` searches for the best EQU values" if name.startswith("RSM_") else ""
    raise Fault(f"{name} is not supported", hint)


def command_outside_experiment(text: object) -> None:
    """Stands for DoCommand and Exit. An experiment carries them out itself, so whatever else gets here is wrong."""
    raise Fault("DoCommand and Exit work only in an experiment, between its STARTs", "begin one with CONDUCT")
