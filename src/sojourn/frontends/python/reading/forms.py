"""Gives a simple Python function a form: the engine's expression with the same outline, whose leaves are Python.

`lambda: called.value >= ticket` becomes a comparison of something shared with a value of the waiter's own. A form only
rules waiters out. Whoever is left is tested by the function itself.
"""

from __future__ import annotations

import ast
import builtins
import copy
import math
from collections import ChainMap
from collections.abc import Callable
from contextlib import suppress
from functools import partial, reduce
from itertools import count
from types import FunctionType, MethodType
from typing import Any

from sojourn.frontends.python.clock_reading import ClockWatch, without_clock
from sojourn.frontends.python.driver.handles import Handle
from sojourn.frontends.python.driver.verbs import ComputedPart, Timing, as_rank
from sojourn.frontends.python.expressions import likeness
from sojourn.frontends.python.reading import CHOOSING, RANKING, RECEIVING, WAITING
from sojourn.frontends.python.reading.effects import Effects, effects_of
from sojourn.frontends.python.reading.source import ARGUMENT, Bound, bound
from sojourn.frontends.python.reading.values import METHODS, as_key, as_name, as_number, as_truth, is_frozen
from sojourn.kernel.block import Expression
from sojourn.kernel.entity import Entity
from sojourn.kernel.expressions import arithmetic
from sojourn.kernel.expressions.access import Clock
from sojourn.kernel.expressions.basic import Constant
from sojourn.kernel.expressions.choosing import Conditional
from sojourn.kernel.expressions.logic import Compare, Junction
from sojourn.kernel.expressions.reads import CLOCK, ITEM, LOOKED_UP, OWN, UNKNOWN
from sojourn.kernel.expressions.structures import MakeArray
from sojourn.kernel.following import Followed
from sojourn.kernel.sifting.plan import narrows

# What a variable holds, and so what reading it reads. A `_SAME` object is the same for all waiters.
_ITEM, _PROCESS, _FIXED, _VALUE, _SAME, _OBJECT = range(6)
_READS = (ITEM, OWN, 0, OWN, LOOKED_UP, OWN | LOOKED_UP)
# Calls that are taken to change nothing.
_FUNCTIONS = ("abs", "all", "any", "bool", "float", "int", "isinstance", "len", "max", "min", "round", "str", "sum")
_PLAIN_NODES = (ast.BinOp, ast.UnaryOp, ast.BoolOp, ast.Compare, ast.IfExp, ast.Tuple, ast.List, ast.Set, ast.Slice)
_RELATIONS = {ast.Eq: "==", ast.Is: "==", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="}
_OPERATORS = {
    ast.Add: arithmetic.Add,
    ast.Sub: arithmetic.Subtract,
    ast.Mult: arithmetic.Multiply,
    ast.Div: arithmetic.Divide,
}


class Forms:
    """The forms of one run's functions. Those with the same code, and the same kinds of variable, share one."""

    def __init__(self, env: Timing) -> None:
        self.env = env
        # The first function of each code, which keeps alive what the keys have the ids of.
        self._firsts: dict[tuple[int, int], Bound] = {}
        self._shapes: dict[tuple[int, ...], _Shape] = {}
        self._effects: dict[tuple[object, ...], Effects] = {}
        self._serials = count()

    def of(self, function: Callable[..., object], role: int, entity: Entity) -> Followed | None:
        """Returns a function's form, if it has a useful one. From now on the form evaluates it for this entity."""
        parts = bound(function)
        if parts is None or parts.body is None or any(self._effects_of(function, parts)):
            return None
        code = id(parts.function.__code__), id(parts.function.__globals__)
        first = self._firsts.setdefault(code, parts)
        holds = {name: _holds(name, parts, first, role, entity) for name in parts.values}
        # A rank stays in use while others of the same code are.
        key = (*code, role, id(function) if role == RANKING else len(parts.cells), *holds.values())
        shape = self._shapes.get(key)
        if shape is None:
            shape = self._shapes[key] = _Shape(self.env, parts, holds, role)
        if role < CHOOSING:
            shape.own_values[entity] = list(parts.values.values())
        else:
            shape.values = list(parts.values.values())
        return shape.form

    def likeness(self, function: Callable[..., object]) -> str:
        """Does what `likeness` does, but goes by the values of the variables that cannot change.

        A function that may draw is like no other, nor like itself.
        """
        parts = bound(function)
        if self._effects_of(function, parts).draws:
            return f"#{next(self._serials)}"
        if parts is None or isinstance(function, partial):
            return likeness(function)
        values = [parts.function.__code__, parts.function.__globals__, *parts.values.values()]
        return " ".join([repr(value) if type(value) in (int, float, str) else f"@{id(value)}" for value in values])

    def _effects_of(self, function: object, parts: Bound | None) -> Effects:
        """One function stands for all that have the same code, and the same kinds of thing in their variables."""
        values = [function] if parts is None else [parts.function, *parts.values.values()]
        key = tuple([one.__code__ if type(one) is FunctionType else type(one) for one in map(_unbound, values)])
        if key not in self._effects:
            self._effects[key] = effects_of(function)
        return self._effects[key]


def _unbound(value: Any) -> Any:
    return value.__func__ if type(value) is MethodType else value


def _holds(name: str, parts: Bound, first: Bound, role: int, entity: Entity) -> int:
    value = parts.values[name]
    if value is ARGUMENT:
        return _ITEM if role == RECEIVING else _PROCESS
    if role >= CHOOSING:
        return _FIXED if role == RANKING and is_frozen(value) else _SAME
    if is_frozen(value):
        return _VALUE
    if isinstance(value, Handle) and value.id == entity.id:
        return _PROCESS
    return _SAME if value is first.values.get(name) else _OBJECT


def _operands(node: ast.AST) -> list[ast.expr]:
    if isinstance(node, ast.Call):
        owner = [node.func.value] if isinstance(node.func, ast.Attribute) else []
        return [*owner, *node.args, *[keyword.value for keyword in node.keywords]]
    return [child for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr)]


class _Shape:
    """The form of some functions, and the values of each one's variables."""

    def __init__(self, env: Timing, parts: Bound, holds: dict[str, int], role: int) -> None:
        self.env, self.parts, self.holds, self.role = env, parts, holds, role
        self.values = list(parts.values.values())
        self.own_values: dict[Entity, list[Any]] = {}
        self.form: Followed | None = None
        body = parts.body
        arguments = [at for at, value in enumerate(self.values) if value is ARGUMENT]
        if body is None or arguments != ([] if role == WAITING else arguments[:1] or [0]):
            return
        self.argument = arguments[0] if arguments else -1
        if role == RANKING:
            keys = [self._rank(one) for one in body.elts] if isinstance(body, ast.Tuple | ast.List) else None
            self.form = Followed(self._rank(body) if keys is None else MakeArray(keys))
            return
        form = Followed(self._test(body))
        form.is_frozen = is_frozen
        form.drifts = "Python's variables" if self._reads(body) & (LOOKED_UP | CLOCK) else ""
        if narrows(form.expression) and (role != WAITING or self._find_thresholds(body, form)):
            self.form = form

    def _reads(self, node: ast.expr) -> int:
        """The flags of `reads` for a part of the function."""
        if isinstance(node, ast.Name):
            if node.id in self.holds:
                return _READS[self.holds[node.id]]
            return 0 if self._value(node) is math else LOOKED_UP
        if isinstance(node, ast.Attribute):
            if node.attr == "now" and self._value(node.value) is self.env:
                return CLOCK
            is_process = isinstance(node.value, ast.Name) and self.holds.get(node.value.id) == _PROCESS
            if node.attr.startswith("__") or (is_process and node.attr not in ("id", "born")):
                return UNKNOWN
        elif isinstance(node, ast.Call):
            if not self._called(node):
                return UNKNOWN
        elif not isinstance(node, (ast.Constant, ast.Subscript, ast.JoinedStr, ast.FormattedValue, *_PLAIN_NODES)):
            return UNKNOWN
        return reduce(int.__or__, map(self._reads, _operands(node)), 0)

    def _value(self, node: ast.expr) -> Any:
        """What a name, or a chain of plain attributes, stands for now; None if that cannot be told."""
        if isinstance(node, ast.Attribute):
            return getattr(self._value(node.value), "__dict__", {}).get(node.attr)
        if not isinstance(node, ast.Name):
            return None
        if node.id in self.parts.cells:
            with suppress(ValueError):
                return self.parts.values[node.id].cell_contents
        return ChainMap(self.parts.values, self.parts.function.__globals__, vars(builtins)).get(node.id)

    def _called(self, call: ast.Call) -> str:
        """The name of the function that a call is of, if that changes nothing; or else ""."""
        function = self._value(call.func)
        name = getattr(function, "__name__", "")
        # A variable that holds `min` for this waiter may hold `max` for another, or later.
        is_named = ast.unparse(call.func).rpartition(".")[2] == name
        if is_named and function is (vars(builtins) if name in _FUNCTIONS else vars(math)).get(name, call):
            return name
        return call.func.attr if isinstance(call.func, ast.Attribute) and call.func.attr in METHODS else ""

    def _is_mixed(self, node: ast.expr) -> bool:
        found = self._reads(node)
        return (found & (OWN | ITEM) != 0 and found not in (OWN, ITEM)) or found & UNKNOWN != 0

    def _test(self, node: ast.expr) -> Expression:
        """An expression that is true whenever a part of the function is."""
        if self._is_mixed(node):
            if isinstance(node, ast.BoolOp):
                join = partial(Junction, either=isinstance(node.op, ast.Or))
                return reduce(join, map(self._test, node.values))
            if isinstance(node, ast.Compare) and all(type(one) in _RELATIONS for one in node.ops):
                sides = [node.left, *node.comparators]
                pairs = map(self._comparison, node.ops, sides, sides[1:])
                return reduce(partial(Junction, either=False), pairs)
        return self._leaf(node, as_truth)

    def _comparison(self, operator: ast.cmpop, left: ast.expr, right: ast.expr) -> Expression:
        relation = _RELATIONS[type(operator)]
        if relation == "==":
            return Compare(relation, self._leaf(left, as_key), self._leaf(right, as_key))
        return Compare(relation, self._number(left), self._number(right))

    def _rank(self, node: ast.expr) -> Expression:
        return self._number(node) if self._is_mixed(node) else self._leaf(node, as_rank)

    def _number(self, node: ast.expr) -> Expression:
        if not self._is_mixed(node):
            return self._leaf(node, as_number)
        if isinstance(node, ast.BinOp) and type(node.op) in _OPERATORS:
            return _OPERATORS[type(node.op)](self._number(node.left), self._number(node.right))
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Pow) and getattr(node.right, "value", 0) == 2:
            return arithmetic.Power(self._number(node.left), Constant(2.0))
        if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
            return arithmetic.Subtract(Constant(0.0), self._number(node.operand))
        if isinstance(node, ast.Compare) and len(node.ops) == 1 and _RELATIONS.get(type(node.ops[0]), "==") != "==":
            return self._comparison(node.ops[0], node.left, node.comparators[0])
        if isinstance(node, ast.IfExp):
            return Conditional(self._number(node.test), self._number(node.body), self._number(node.orelse))
        if isinstance(node, ast.Call) and node.args and not node.keywords:
            name = self._called(node)
            if name in ("min", "max") and len(node.args) > 1:
                return arithmetic.Extreme([self._number(one) for one in node.args], name == "max")
            if name in ("abs", "exp"):
                return arithmetic.Unary(name, self._number(node.args[0]))
            if self.role == RANKING and isinstance(node.func, ast.Attribute):
                # A part's method of the process may have an expression of the engine's.
                made = getattr(self._value(node.func.value), f"_{node.func.attr}_expression", None)
                if made is not None and self._value(node.args[0]) is ARGUMENT:
                    return made()  # type: ignore[no-any-return]
        return self._leaf(node, as_number)

    def _leaf(self, node: ast.expr, convert: Callable[[Any], object]) -> Expression:
        """A part that Python evaluates. One that mixes kinds of thing has the waiter's and the item's as operands."""
        found = self._reads(node)
        if found == CLOCK and isinstance(node, ast.Attribute) and convert is not as_truth:
            return Clock()
        evaluate = self._evaluator(node, convert)
        if found in (OWN, ITEM) or found & UNKNOWN:
            return ComputedPart(found, [], evaluate)
        return ComputedPart(found & ~(OWN | ITEM), self._own_parts(node), evaluate)

    def _own_parts(self, node: ast.expr) -> list[Expression]:
        found = self._reads(node)
        if found in (OWN, ITEM):
            return [self._leaf(node, as_name)]
        if found & (OWN | ITEM) == 0:
            return []
        if isinstance(node, ast.Name):
            at = list(self.holds).index(node.id)
            return [ComputedPart(OWN, [], lambda entity: str(id(self.own_values[entity][at])))]
        return [part for operand in _operands(node) for part in self._own_parts(operand)]

    def _evaluator(self, node: ast.expr, convert: Callable[[Any], object]) -> Callable[[Entity], object]:
        env, function, found = self.env, self._compiled(node), self._reads(node)
        is_own = found & OWN != 0

        def evaluate(entity: Entity) -> Any:
            values = self.own_values[entity] if is_own and self.role < CHOOSING else self.values
            if self.role == RECEIVING:
                values[self.argument] = env.sim.item
            elif is_own and self.role >= CHOOSING:
                values[self.argument] = env.driver.process_of(entity)
            return convert(function(*values))

        if self.role == WAITING and found & (LOOKED_UP | CLOCK) == LOOKED_UP:
            # A test that reads the clock through a property must be tried, to show when it is to be tried again.
            return lambda entity: env.driver.call(without_clock, (env, partial(evaluate, entity)))
        return lambda entity: env.driver.call(evaluate, (entity,))

    def _compiled(self, node: ast.expr) -> Callable[..., Any]:
        """A part as a function of all the variables."""
        names = [ast.arg(name) for name in self.holds]
        arguments = ast.arguments(posonlyargs=names, args=[], kwonlyargs=[], kw_defaults=[], defaults=[])
        body = _OpenCells(self.parts.cells).visit(copy.deepcopy(node))
        tree = ast.fix_missing_locations(ast.Expression(ast.copy_location(ast.Lambda(arguments, body), node)))
        function = self.parts.function
        return eval(compile(tree, function.__code__.co_filename, "eval"), function.__globals__)  # type: ignore[no-any-return]

    def _find_thresholds(self, node: ast.expr, form: Followed) -> bool:
        """Lists the times with which a false test compares the clock. Returns False if they may change."""
        if self._reads(node) & CLOCK == 0:
            return True
        if isinstance(node, ast.BoolOp):
            first, *rest = node.values
            if isinstance(node.op, ast.Or):
                return all(self._find_thresholds(one, form) for one in node.values)
            is_first = isinstance(first, ast.Compare) and not any(self._reads(one) & CLOCK for one in rest)
            return is_first and self._find_thresholds(first, form)
        is_plain = not any(isinstance(one, ast.Call | ast.IfExp | ast.BoolOp) for one in ast.walk(node))
        if not (isinstance(node, ast.Compare) and len(node.ops) == 1 and is_plain) or self._reads(node) & ~OWN != CLOCK:
            return False
        test, watch = self._evaluator(node, as_truth), ClockWatch(self.env)
        form.thresholds.append(ComputedPart(OWN, [], lambda entity: watch.time_compared(partial(test, entity))))
        return True


class _OpenCells(ast.NodeTransformer):
    """Has some variables read from their cells."""

    def __init__(self, cells: set[str]) -> None:
        self.cells = cells

    def visit_Name(self, node: ast.Name) -> ast.expr:
        return ast.Attribute(node, "cell_contents", ast.Load()) if node.id in self.cells else node
