"""Savevalues and parameters."""

from __future__ import annotations

from functools import partial

from sojourn.frontends.gpssplus import kinds
from sojourn.frontends.gpssplus.arguments import Arguments
from sojourn.frontends.gpssplus.catalogue import Field, block, command
from sojourn.frontends.gpssplus.naming import Target
from sojourn.kernel.block import Block, Expression
from sojourn.kernel.blocks.assignment import SetParameter, SetVariable, Update
from sojourn.kernel.expressions.access import ReadVariable
from sojourn.kernel.expressions.arithmetic import Add, Subtract
from sojourn.kernel.expressions.basic import ReadParameter
from sojourn.kernel.outputs import Output

TOPIC = "variables"

_DECLARED = Field("name", kinds.NewSavevalue(), "the savevalue", required=True)


@command(
    "INITIAL",
    "Gives a savevalue its first value. `--set name=value` replaces it before any other command reads it.",
    _DECLARED,
    Field("value", kinds.VALUE, "a number, text, array or object"),
    published=True,
)
def initial(a: Arguments) -> None:
    """The assembler works out each value when it is first needed."""


@command("COUNTER", "A savevalue that the warm-up sets back to 0.", _DECLARED._replace(name="NAME"))
def counter(a: Arguments) -> None:
    a["NAME"].is_counter = True


@command(
    "OUTPUT",
    "A savevalue that is worked out when the run ends.",
    _DECLARED,
    Field("value", kinds.Following("expression"), "its value; it may read other outputs", required=True),
    at_end=True,
)
def output(a: Arguments) -> None:
    a.assembler.setup.outputs.append(Output(a["name"], a["value"], a.statement.span))


def _assignment(method: str, a: Arguments) -> Block:
    target: Target = a["name"]
    if method in ("", "inc", "dec") and not target.keys and "id" not in a:
        source = a.expression("value")
        if isinstance(target.savevalue, ReadVariable):
            return SetVariable(target.savevalue.fixed, _combined(method, target.savevalue, source))
        if target.savevalue is None:
            return SetParameter(target.slot, _combined(method, ReadParameter(target.slot), source))
    if method == "remove" and "value" not in a and not target.keys:
        raise a.fault("name", "remove needs a value to remove, or a path that ends in one")
    operand = a["value"] if method in ("pop", "shift", "remove") else a.expression("value")
    update = Update(method, target.keys, operand, -1 if a["into"] is None else a["into"])
    update.savevalue, update.slot, update.owner = target.savevalue, target.slot, a["id"]
    return update


def _combined(method: str, current: Expression, operand: Expression) -> Expression:
    return {"inc": Add, "dec": Subtract}[method](current, operand) if method else operand


_TAKEN = Field("into", kinds.PARAMETER, "the parameter that receives the item")
_METHODS = {
    "": ("Sets {}, or a part of it. Arrays and objects are copied.", Field("value", kinds.VALUE, "the new value")),
    "inc": ("Adds to {}.", Field("value", kinds.NUMBER, "how much", default=1)),
    "dec": ("Subtracts from {}.", Field("value", kinds.NUMBER, "how much", default=1)),
    "push": ("Adds an item at the end of an array in {}.", Field("value", kinds.VALUE, "the item", required=True)),
    "pop": ("Takes the last item from an array in {}.", _TAKEN),
    "shift": ("Takes the first item from an array in {}.", _TAKEN),
    "merge": (
        "Adds an object's keys to an object in {}, or an array's items to an array.",
        Field("value", kinds.VALUE, "what to add", required=True),
    ),
    "remove": (
        "Removes a key from an object in {}, or the first equal item from an array, if it is there.",
        Field("value", kinds.VALUE, "the key or the item; without it, what the path ends in is removed"),
    ),
}

for _method, (_help, _operand) in _METHODS.items():
    for _verb, _what, _more in (
        ("SAVEVALUE", "savevalue", ()),
        ("ASSIGN", "parameter", (Field("id", kinds.NUMBER, "whose parameter, if not this entity's"),)),
    ):
        block(
            f"{_verb}.{_method}".rstrip("."),
            _help.format(f"a {_what}"),
            Field("name", kinds.Target(_what), f"the {_what}, with any path into it", required=True),
            _operand,
            *_more,
            published=_method in ("", "inc"),
            topic="variables",
        )(partial(_assignment, _method))
