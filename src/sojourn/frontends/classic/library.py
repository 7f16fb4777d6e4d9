"""The operators of classic GPSS, and its library of text and mathematical procedures."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, cast

from sojourn.errors import Fault
from sojourn.frontends.classic.runtime.numbers import numeric, textual
from sojourn.frontends.classic.runtime.operators import CallByName, Connective, Relation, Remainder, Truncate
from sojourn.kernel import limits
from sojourn.kernel.block import Expression
from sojourn.kernel.expressions import operations
from sojourn.kernel.expressions.logic import RELATIONS
from sojourn.kernel.outside import pure
from sojourn.kernel.values import checked_text

_COERCIONS: dict[str, Callable[[object], object]] = {
    "t": textual,
    "n": numeric,
    "i": lambda value: int(numeric(value)),
    "v": lambda value: value,
}


@dataclass(frozen=True)
class Procedure:
    """A library procedure, which coerces its arguments and calls a Python function.

    `letters` has one for each argument: text, number, integer or any value. None takes any number of texts.
    """

    letters: str | None
    function: Callable[..., Any]

    def __call__(self, *values: object) -> object:
        letters = self.letters or "t" * len(values)
        result = self.function(*(_COERCIONS[letter](value) for letter, value in zip(letters, values, strict=True)))
        return checked_text(result) if isinstance(result, str) else None if result is None else float(result)


def _within_limit(length: int) -> int:
    if length > limits.TEXT_LENGTH:
        raise Fault(f"a text may have at most {limits.TEXT_LENGTH:,} characters")
    return max(length, 0)


def _place(inserted: str, text: str, offset: int) -> str:
    inserted, at = inserted[max(0, 1 - offset) :], _within_limit(offset - 1)
    return text[:at].ljust(at) + inserted + text[at + len(inserted) :]


def _copies(text: str, count: int) -> str:
    return text * count if _within_limit(len(text) * count) else ""


def _data_type(value: object) -> str:
    if isinstance(value, float):
        return "INTEGER" if value.is_integer() else "REAL"
    return "STRING" if isinstance(value, str) else "UNSPECIFIED"


def _word(text: str, number: int) -> str:
    words = text.split()
    return words[number - 1] if 1 <= number <= len(words) else ""


LIBRARY = {
    "ALIGN": Procedure("tti", lambda inserted, text, offset: _place(inserted, text, offset - len(inserted) + 1)),
    "ATN": Procedure("n", math.atan),
    "CATENATE": Procedure("tt", lambda first, second: first + second),
    "COPIES": Procedure("ti", _copies),
    "DATATYPE": Procedure("v", _data_type),
    "FIND": Procedure("tt", lambda sought, text: text.find(sought) + 1),
    "LEFT": Procedure("ti", lambda text, count: text[: max(count, 0)]),
    "LENGTH": Procedure("t", len),
    "LOWERCASE": Procedure("t", str.lower),
    "PLACE": Procedure("tti", _place),
    "POLYCATENATE": Procedure(None, lambda *texts: "".join(texts)),
    "RIGHT": Procedure("ti", lambda text, count: text[-count:] if count > 0 else ""),
    "STRING": Procedure("t", str),
    "STRINGCOMPARE": Procedure("tt", lambda first, second: (first > second) - (first < second)),
    "SUBSTRING": Procedure("tii", lambda text, offset, count: text[max(offset - 1, 0) :][: max(count, 0)]),
    "TRIM": Procedure("t", str.strip),
    "UPPERCASE": Procedure("t", str.upper),
    "VALUE": Procedure("n", float),
    "WORD": Procedure("ti", _word),
}
_GIVING_NUMBERS = ("ATN", "FIND", "LENGTH", "STRINGCOMPARE", "VALUE")


@pure
def _number_from(name: str, values: list[object]) -> float:
    return cast(float, LIBRARY[name](*values))


@pure
def _text_from(name: str, values: list[object]) -> str:
    return cast(str, LIBRARY[name](*values))


def library_call(name: str, arguments: list[Expression]) -> Expression:
    """Returns the node that calls a procedure of `LIBRARY`."""
    return CallByName(_number_from if name in _GIVING_NUMBERS else _text_from, name, arguments)


# The engine's own functions, by their classic names.
MATHEMATICS = {"ABS": "abs", "COS": "cos", "EXP": "exp", "LOG": "log", "SIN": "sin", "SQR": "sqrt", "TAN": "tan"}
MATHEMATICS |= {"SQRT": "sqrt"}

# Makes the node of each binary operator. After the engine's own arithmetic come the operators that differ from it.
OPERATORS: dict[str, Callable[[Expression, Expression], Expression]] = {
    **{sign: operations.OPERATORS[sign].node for sign in "+-*/^"},
    "@": Remainder,
    "\\": lambda left, right: Truncate(operations.OPERATORS["/"].node(left, right)),
    "&": lambda left, right: Connective(left, right, False),
    "|": lambda left, right: Connective(left, right, True),
    **{sign: partial(Relation, sign) for sign in RELATIONS},
}
