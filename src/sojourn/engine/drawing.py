"""What a model declares for the canvas. The engine only keeps it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, final

if TYPE_CHECKING:
    from sojourn.errors import Span


@final
class Figure:
    """A place or a graphic. `options` are plain values by upper-case key; X and Y include the context's shift."""

    def __init__(self, name: str, verb: str, options: dict[str, Any], span: Span | None) -> None:
        self.name = name
        self.verb = verb
        self.options = options
        self.span = span
