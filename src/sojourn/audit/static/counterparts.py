"""Waits and stoppages that nothing in the model could end."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from sojourn.audit.findings import Finding
from sojourn.audit.static.outline import Name, Names, Outline, is_patient
from sojourn.engine.values import fold
from sojourn.language.binding import Statement
from sojourn.language.syntax import Number, static_name


class Need(NamedTuple):
    """`is_fatal` if an entity is stuck for certain, and no model would mean that."""

    verb: str
    counterparts: tuple[str, ...]
    code: str
    is_fatal: bool
    message: str


_NEEDS = (
    Need("WAITUNTIL", ("WAITCHECK",), "never-checked", True, "nothing checks {}, so whoever is held here stays"),
    Need("REST", ("WAKE", "PICKUP"), "never-woken", True, "nothing wakes those who rest in {}"),
    Need("RECEIVE", ("SEND",), "never-sent", True, "nothing is ever sent to {}"),
    Need("LOCK", ("UNLOCK",), "never-unlocked", False, "{} is locked here, and nothing unlocks it"),
    Need("BELT.stop", ("BELT.start",), "never-restarted", False, "{} is stopped here, and nothing starts it again"),
)


def missing_counterparts(outline: Outline) -> Iterator[Finding]:
    automatic = Names(
        outline.name(one, one.nodes["NAME"])
        for one in outline.live("CONDITIONS", "NEWCONDITIONS")
        if "AUTO" in one.nodes and not (isinstance(flag := one.nodes["AUTO"], Number) and flag.value == 0)
    )
    for need in _NEEDS:
        served = outline.named_by(*need.counterparts)
        for statement in outline.live(need.verb):
            for name in () if is_patient(statement) else outline.subjects(statement):
                if name not in served and not (need.verb == "WAITUNTIL" and name in automatic):
                    message = need.message.format(outline.title(name, statement))
                    fatal = need.is_fatal and not outline.cancels
                    yield Finding(need.code, "error" if fatal else "warning", statement.span, message)
    yield from _unfilled(outline)


def _item(statement: Statement) -> str:
    """Empty if it is worked out."""
    return fold(static_name(statement.nodes["item"]) or "")


def _unfilled(outline: Outline) -> Iterator[Finding]:
    brought: dict[str, list[Name]] = {}
    for statement in outline.live("STOCKIN"):
        brought.setdefault(_item(statement), []).extend(outline.subjects(statement))
    stocks = {item: Names(names) for item, names in brought.items()}
    for statement in outline.live("STOCKOUT"):
        item = _item(statement)
        sources = [stocks[key] for key in (item, "") if key in stocks] if item else list(stocks.values())
        for name in outline.subjects(statement):
            if not any(name in source for source in sources):
                what = statement.span_of(statement.nodes["item"]).text
                message = f"nothing brings {what} into {outline.title(name, statement)}, so it can only run out"
                yield Finding("never-refilled", "warning", statement.span, message)
