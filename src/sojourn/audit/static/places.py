"""A place need not be declared, so a slip in its name quietly makes a new one."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from sojourn.audit.findings import Finding
from sojourn.audit.static.outline import Outline
from sojourn.engine.values import fold
from sojourn.errors import Span
from sojourn.expressions.references import find_key
from sojourn.language import kinds
from sojourn.language.syntax import static_name

_SHORTEST, _LONGEST = 4, 60


def _shortenings(name: str) -> set[str]:
    """Two names that share one differ by a letter added, dropped, changed or moved."""
    return {name, *(name[:at] + name[at + 1 :] for at in range(len(name)))} if len(name) <= _LONGEST else set()


def _series(name: str) -> str:
    """What gate1 and gate2, or gate_a and gate_b, have in common."""
    return re.sub(r"\d+|(?<=[_.])[^\W_]$|^[^\W_](?=_)", "", name)


def similar_places(outline: Outline) -> Iterator[Finding]:
    known = {key: figure.name for key, figure in outline.sim.places.items()}
    known |= {key: symbol.name for key, symbol in outline.symbols.components.items() if key not in known}
    uses: Counter[str] = Counter()
    first: dict[str, Span] = {}
    for statement in outline.program.statements:
        if statement.spec.is_new and (name := static_name(statement.nodes.get("NAME"))):
            known.setdefault(fold(statement.context.prefix + name), name)
    for statement in outline.program.statements:
        for field, node in statement.written():
            name = static_name(node) if field.kind is kinds.PLACE else None
            if name and len(name) >= _SHORTEST and not find_key(name, statement.context.chain, known):
                key = fold(statement.context.prefix + name)
                uses[key] += 1
                first.setdefault(key, statement.span_of(node))
    if not uses:
        return
    # One name stands for each series, or a thousand numbered places would all be compared with each other.
    alike: dict[str, dict[str, str]] = defaultdict(dict)
    for key in (*(key for key in known if key in outline.sim.places), *uses):
        for shortening in _shortenings(key):
            alike[shortening].setdefault(_series(key), key)
    for key, span in first.items():
        near = {other for short in _shortenings(key) for other in alike[short].values()}
        meant = [one for one in near if _series(one) != _series(key) and (one in known or uses[one] > uses[key])]
        if meant:
            name = known.get(min(meant)) or first[min(meant)].text
            message = f"{span.text} is a new place, but its name is nearly that of {name}"
            yield Finding("similar-place", "warning", span, message, f"did you mean {name}?")
