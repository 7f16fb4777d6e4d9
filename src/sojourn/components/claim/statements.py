"""What a model is meant to do, in words and as conditions."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from itertools import pairwise

from sojourn.components.claim.blocks import Assert, MeasuredTime, Sigmas
from sojourn.components.claim.invariants import keep_true
from sojourn.frontends.gpssplus import kinds, naming
from sojourn.frontends.gpssplus.arguments import Arguments
from sojourn.frontends.gpssplus.catalogue import Field, block, command, declare_function
from sojourn.frontends.gpssplus.scope import Scope
from sojourn.frontends.gpssplus.syntax import Call, Comparison, Dollar, Group, Node, Number, Operation, Text, walk
from sojourn.kernel.block import Block, Expression
from sojourn.kernel.claims import Claim
from sojourn.kernel.component import Component
from sojourn.kernel.expressions.basic import Constant
from sojourn.kernel.expressions.reads import LOOKED_UP, UNKNOWN
from sojourn.kernel.values import fold

TOPIC = "claims"

_LOGIC = ("&&", "||", "!")
_SLACK = 1e-6
_FIELDS = (
    Field("condition", kinds.CONDITION, "what must be true", required=True),
    Field("text", kinds.Value("text"), "the claim in words; its $ forms are filled in when it fails"),
)


def _terms(node: Node, operators: tuple[str, ...]) -> list[Node]:
    """What the operators join, without its brackets."""
    terms: list[Node] = []
    pending = [node]
    while pending:
        node = pending.pop()
        if isinstance(node, Group):
            pending.append(node.inner)
        elif isinstance(node, Operation) and node.operator in operators:
            pending += reversed(node.arguments)
        else:
            terms.append(node)
    return terms


def _claim(a: Arguments) -> Claim:
    statement = a.statement
    condition, text = statement.nodes["condition"], statement.nodes.get("text")

    def written(node: Node) -> str:
        return " ".join(statement.span_of(node).text.split())

    wording = text.value if isinstance(text, Text) else written(text or _terms(condition, ())[0])
    verb = statement.spec.verb
    name = a.assembler.ranked(f"{statement.context.prefix}{verb}")
    eased = _eased(a.scope, condition) if a.scope.symbols.moving else condition
    test = a["condition"] if eased == condition else a.scope.expression(eased)
    claim = Claim(name, verb, test, a["text"] or Constant(wording), wording)
    claim.span = statement.span
    comparisons = [term for term in _terms(condition, _LOGIC) if isinstance(term, Comparison)]
    sides = {written(side): a.scope.expression(side) for term in comparisons for side in term.arguments}
    claim.sides = [(words, side) for words, side in sides.items() if not isinstance(side, Constant)]
    for alternative in _terms(eased, ("||",)) if verb == "EXPECT" else ():
        if pairs := _bounds(alternative):
            claim.alternatives.append(list(range(len(claim.bounds), len(claim.bounds) + len(pairs))))
            claim.bounds += [(a.scope.expression(lesser), a.scope.expression(greater)) for lesser, greater in pairs]
    return claim


def _bounds(node: Node) -> list[tuple[Node, Node]]:
    """If all that it says is that some values are below others: each pair, the lesser first."""
    pairs = []
    for term in _terms(node, ("&&",)):
        if not isinstance(term, Comparison) or any(operator[0] not in "<>" for operator in term.operators):
            return []
        for operator, (left, right) in zip(term.operators, pairwise(term.arguments), strict=True):
            pairs.append((left, right) if operator[0] == "<" else (right, left))
    return pairs


def _reads_states(scope: Scope, node: Node) -> bool:
    return any(fold(read.name) in scope.symbols.moving for read in scope.followed(node).subjects)


def _reads_system(scope: Scope, node: Node) -> bool:
    """As R$(tank,MAX,level) does."""
    named = (one.arguments[0] for one in walk(node) if isinstance(one, Dollar) and one.form == "R" and one.arguments)
    return any((symbol := naming.symbol_of(scope, name)) and symbol.kind == "system" for name in named)


def _eased(scope: Scope, node: Node, is_negated: bool = False) -> Node:
    """A state that stops at a level is a rounding error past it, so a claim that allows the level allows that too."""
    if isinstance(node, Group):
        return node._replace(inner=_eased(scope, node.inner, is_negated))
    if isinstance(node, Operation) and node.operator in _LOGIC:
        is_negated ^= node.operator == "!"
        return node._replace(arguments=tuple(_eased(scope, one, is_negated) for one in node.arguments))
    if not isinstance(node, Comparison) or not (_reads_states(scope, node) or _reads_system(scope, node)):
        return node
    at = node.start, node.end
    tests: list[Node] = []
    for operator, (left, right) in zip(node.operators, pairwise(node.arguments), strict=True):
        if ("=" in operator and operator != "!=") != is_negated:
            limits = [abs(scope.expression(side).constant) for side in (left, right)]
            size: Node = Call(*at, "max", (Number(*at, 1.0), Call(*at, "abs", (right,))))
            size = next((Number(*at, limit) for limit in limits if limit > 0), size)
            slack = Operation(*at, "*", (Number(*at, _SLACK), size))
            if operator in ("==", "!="):
                distance = Call(*at, "abs", (Operation(*at, "-", (left, right)),))
                tests.append(Comparison(*at, ("<=" if operator == "==" else ">",), (distance, slack)))
                continue
            right = Operation(*at, "+" if operator in ("<=", ">") else "-", (right, slack))
        tests.append(Comparison(*at, (operator,), (left, right)))
    return _all_of(node, tests)


def _all_of(place: Node, tests: Sequence[Node]) -> Node:
    return reduce(lambda first, second: Operation(place.start, place.end, "&&", (first, second)), tests)


def _keep_vigil(a: Arguments, claim: Claim) -> None:
    node = _eased(a.scope, a.statement.nodes["condition"])
    if parts := tuple(term for term in _terms(node, _LOGIC) if _reads_states(a.scope, term)):
        from sojourn.components.claim.invariant_crossing import InvariantCrossing
        from sojourn.components.continuous.statement_formulas import Translator

        a.sim.add(InvariantCrossing(claim.name, Translator(a.scope).condition(_all_of(node, parts), "this INVARIANT")))


@command(
    "STORY",
    "Tells in words what the blocks after it are meant to do. The audit sets it beside what they did.",
    Field("text", kinds.Verbatim("text", Text), "the words", required=True),
)
def story(a: Arguments) -> None:
    """Only the audit reads it."""


@block("ASSERT", "Fails the run unless the condition holds for the entity that passes.", *_FIELDS)
def assert_(a: Arguments) -> Block:
    claim = _claim(a)
    a.sim.add(claim)
    return Assert(claim)


@command(
    "INVARIANT",
    "Fails the run unless the condition holds after every event, once the entities that it woke have moved. "
    "One that reads continuous states must hold between events too.",
    *_FIELDS,
)
def invariant(a: Arguments) -> Component:
    claim = _claim(a)
    reads = a.scope.followed(a.statement.nodes["condition"])
    # What is found by name during the run cannot be followed from the start.
    reads.opaque |= bool(reads.kinds_read() & (LOOKED_UP | UNKNOWN))
    keep_true(a.sim, claim, reads)
    if a.scope.symbols.moving:
        _keep_vigil(a, claim)
    return claim


@command(
    "EXPECT",
    "A condition on the results, judged when the run ends. Over replications it is judged with its interval.",
    *_FIELDS,
    at_end=True,
)
def expect(a: Arguments) -> Component:
    return _claim(a)


def _measured(scope: Scope, node: Call) -> Expression:
    scope.note(drifts="MEASURED")
    return MeasuredTime()


declare_function(
    "MEASURED()", "claims", "the time that the statistics cover: since the warm-up; it needs no brackets", _measured
)
declare_function(
    "SIGMAS(count, expected)",
    "claims",
    "how many standard deviations a Poisson count lies from what was expected; over 4 about once in 15,000",
    lambda scope, node: Sigmas(*scope.expressions(node.arguments)),
)
