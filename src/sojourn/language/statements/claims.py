"""What a model is meant to do, in words and as conditions."""

from __future__ import annotations

from itertools import pairwise

from sojourn.blocks.claims import Assert, Claim, Invariant, MeasuredTime, Sigmas
from sojourn.engine.block import Block, Expression
from sojourn.engine.component import Component
from sojourn.expressions.basic import Constant
from sojourn.language import kinds
from sojourn.language.arguments import Arguments
from sojourn.language.catalogue import Field, block, command
from sojourn.language.scope import Scope
from sojourn.language.statements.functions import declare
from sojourn.language.syntax import Call, Comparison, Group, Node, Operation, Text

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

    wording = text.value if isinstance(text, Text) else written(text or condition)
    verb = statement.spec.verb
    name = a.assembler.ranked(f"{statement.context.prefix}{verb}")
    claim = Claim(name, verb, a["condition"], a["text"] or Constant(wording), wording)
    claim.span = statement.span
    comparisons = [term for term in _terms(condition, ("&&", "||", "!")) if isinstance(term, Comparison)]
    sides = {side: a.scope.expression(side) for term in comparisons for side in term.arguments}
    claim.sides = list({written(node): side for node, side in sides.items() if not isinstance(side, Constant)}.items())
    if _terms(condition, ("&&",)) == comparisons and all(
        operator[0] in "<>" for term in comparisons for operator in term.operators
    ):
        claim.bounds = [
            (sides[left], sides[right]) if operator[0] == "<" else (sides[right], sides[left])
            for term in comparisons
            for operator, (left, right) in zip(term.operators, pairwise(term.arguments), strict=True)
        ]
    return claim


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
    "Fails the run unless the condition holds after every event, once the entities that it woke have moved.",
    *_FIELDS,
)
def invariant(a: Arguments) -> Component:
    claim = _claim(a)
    a.sim.watch(Invariant(claim))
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


declare(
    "MEASURED()", "claims", "the time that the statistics cover: since the warm-up; it needs no brackets", _measured
)
declare(
    "SIGMAS(count, expected)",
    "claims",
    "how many standard deviations a Poisson count lies from what was expected; over 4 about once in 15,000",
    lambda scope, node: Sigmas(*scope.expressions(node.arguments)),
)
