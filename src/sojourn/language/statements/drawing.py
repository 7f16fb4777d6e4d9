"""What is drawn on the canvas. None of it changes a result."""

from __future__ import annotations

from sojourn.engine.block import Block
from sojourn.language import kinds
from sojourn.language.arguments import Arguments
from sojourn.language.catalogue import Field, block, command
from sojourn.language.statements import common


@command(
    "POSITION",
    "A named place that entities glide to.",
    common.NAME,
    *common.LOCATION,
    Field("TYPE", kinds.WORD, "what it stands for, such as TERMINATE for an exit", drawing=True),
    declares="position",
    new=True,
    published=True,
)
def position(a: Arguments) -> None:
    """Its drawing options are all that there is to it."""


_LOOK = (
    *common.LOCATION[:2],
    Field("TEXT", kinds.VALUE, "the text that it shows", drawing=True),
)


@command(
    "GRAPHIC",
    "A text on the canvas.",
    common.NAME,
    Field("TYPE", kinds.Choice("TEXT"), "what it is", drawing=True),
    *_LOOK,
    declares="graphic",
    new=True,
    published=True,
)
def graphic(a: Arguments) -> None:
    """Its drawing options are all that there is to it."""


@block(
    "MOVE",
    "Changes a graphic.",
    Field("NAME", kinds.Graphic(), "the graphic", required=True, drawing=True),
    *_LOOK,
    published=True,
)
@block(
    "MOD", "Changes how the entity is drawn.", Field("COLOR", kinds.COLOUR, "its colour", drawing=True), published=True
)
def redraw(a: Arguments) -> Block:
    return Block()
