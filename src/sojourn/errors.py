"""What can go wrong with a model, and where."""

from __future__ import annotations

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from heapq import nsmallest
from itertools import accumulate
from typing import Any, Literal, NamedTuple

_SHOWN_WIDTH = 100
_COMPARED = 300
_CELL_FILE = re.compile(r"\S*ipykernel_\d+[/\\]\d+\.py")
_CONTROL_CHARACTERS = {code: "\ufffd" for code in (*range(32), *range(127, 160)) if code not in (9, 10)}


def printable(text: str) -> str:
    """Returns text from a model with its control characters replaced, so that it cannot drive a terminal."""
    return text.translate(_CONTROL_CHARACTERS)


def with_cells_named(text: str) -> str:
    """Returns a message with "cell" in place of the temporary files that a notebook keeps its cells in."""
    return _CELL_FILE.sub("cell", text)


def counted(count: int, noun: str) -> str:
    """Spells a count with its noun, such as "1 run" or "2,000 runs"."""
    return f"{count:,} {noun}{'s' * (count != 1)}"


def nearest(name: str, candidates: Iterable[str]) -> str:
    """The candidate that `name` is probably a slip for, or an empty string."""
    from difflib import get_close_matches

    spellings = {candidate.casefold(): candidate for candidate in candidates}
    letters = set(name.casefold())
    # Comparing takes long, so in a large model only those with most nearly the same letters are compared.
    likely = nsmallest(_COMPARED, spellings, key=lambda spelling: len(letters.symmetric_difference(spelling)))
    matches = get_close_matches(name[:100].casefold(), likely, n=1, cutoff=0.65)
    return spellings[matches[0]] if matches else ""


def did_you_mean(name: str, candidates: Iterable[str], otherwise: str = "") -> str:
    """Returns a hint that names the candidate that was probably meant, or else `otherwise`."""
    match = nearest(name, candidates)
    return f"did you mean {match}?{_look_alike(name, match)}" if match else otherwise


def _look_alike(name: str, meant: str) -> str:
    """Names a letter that was typed in another alphabet, since on the screen the two spellings may look the same."""
    for typed, right in zip(name, meant, strict=False) if len(name) == len(meant) else ():
        alphabets = [unicodedata.name(letter, "?").split()[0].title() for letter in (typed, right)]
        if typed.isalpha() and right.isalpha() and alphabets[0] != alphabets[1]:
            return f" The {typed} here is a {alphabets[0]} letter, not a {alphabets[1]} one"
    return ""


class Source:
    """The text of one model file."""

    def __init__(self, name: str, text: str) -> None:
        self.name = name
        self.text = text

    @cached_property
    def lines(self) -> list[str]:
        """The text, line by line."""
        return self.text.split("\n")

    @cached_property
    def line_starts(self) -> list[int]:
        """The offset at which each line starts."""
        return [0, *accumulate(len(line) + 1 for line in self.lines[:-1])]


class Span(NamedTuple):
    """A stretch of a source, by character offsets. Lines and columns count from 1."""

    source: Source
    start: int
    end: int

    @property
    def line(self) -> int:
        """The line on which it starts."""
        return bisect_right(self.source.line_starts, self.start)

    @property
    def column(self) -> int:
        """The column in which it starts."""
        return self.start - self.source.line_starts[self.line - 1] + 1

    @property
    def text(self) -> str:
        """The stretch itself."""
        return self.source.text[self.start : self.end]

    def __str__(self) -> str:
        return f"{self.source.name}:{self.line}:{self.column}"

    def excerpt(self) -> str:
        """The source line with this stretch underlined."""
        first = max(0, self.column - 1 - _SHOWN_WIDTH // 2) if self.column > _SHOWN_WIDTH else 0
        shown = self.source.lines[self.line - 1][first : first + _SHOWN_WIDTH + 20].replace("\t", " ")
        indent = self.column - 1 - first
        width = max(1, min(self.end - self.start, len(shown) - indent))
        return f"{self.line:>5} | {shown}\n      | {' ' * indent}{'^' * width}"


@dataclass(frozen=True, slots=True)
class Diagnostic:
    """An error or a warning about a model. As text, it shows the line, with any notes and a hint."""

    message: str
    span: Span | None = None
    hint: str = ""
    severity: Literal["error", "warning"] = "error"
    notes: tuple[str, ...] = ()

    def __str__(self) -> str:
        lines = [f"{self.severity}: {self.message}"]
        if self.span is not None:
            lines = [f"{self.span}: {lines[0]}", self.span.excerpt()]
        lines += [f"      = {note}" for note in self.notes]
        if self.hint:
            lines.append(f"      = help: {self.hint}")
        return printable("\n".join(lines))


class Fault(Exception):
    """Raised wherever a model is found to be wrong. Whoever knows the place, entity and time adds them."""

    def __init__(
        self,
        message: str,
        hint: str = "",
        span: Span | None = None,
        notes: Sequence[str] = (),
        entities: Sequence[int] = (),
    ) -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint
        self.span = span
        self.notes = tuple(notes)
        self.entities = tuple(entities)


class NoStartDate(Fault):
    """Raised for something that needs a real date, in a run that has none. Giving the run one mends it."""

    def __init__(self, what: str) -> None:
        hint = 'add RUN {UNIT:minutes, FROM:"2027-03-22"}, or give --from; in Python, unit= and from_='
        super().__init__(f"{what} needs the date at which the run starts", hint)


class SojournError(Exception):
    """The base of the errors that loading and running raise."""

    def _render_traceback_(self) -> list[str]:
        """Returns what a notebook shows in place of a traceback: the message, which has the user's own line."""
        return [f"{type(self).__name__}: {with_cells_named(str(self))}"]


class ModelError(SojournError):
    """The model cannot be read, or cannot be run as asked. Nothing was simulated."""

    def __init__(self, diagnostics: Sequence[Diagnostic]) -> None:
        super().__init__(diagnostics)
        self.diagnostics = list(diagnostics)

    def __str__(self) -> str:
        return "\n\n".join(map(str, self.diagnostics))

    @classmethod
    def saying(cls, message: str, hint: str = "", span: Span | None = None) -> ModelError:
        """Makes the error from one message."""
        return cls([Diagnostic(message, span, hint)])


class RunError(SojournError):
    """The model failed while running. `entities` are the ids of those involved."""

    def __init__(self, diagnostic: Diagnostic, time: float, entities: Sequence[int] = (), result: Any = None) -> None:
        super().__init__(diagnostic, time, entities, result)
        self.diagnostic = diagnostic
        self.time = time
        self.entities = tuple(entities)
        self.result = result

    def __str__(self) -> str:
        return str(self.diagnostic)
