"""Blocks and branches that no run took."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from sojourn.audit.execution.following import Flows
from sojourn.audit.execution.trials import Trial
from sojourn.audit.findings import Finding
from sojourn.audit.static.outline import Outline
from sojourn.blocks.claims import Assert
from sojourn.blocks.control import Branch, Return
from sojourn.blocks.flow import Terminate
from sojourn.engine.block import Block


def untaken(trials: Sequence[Trial], flows: Flows, outline: Outline | None) -> Iterator[Finding]:
    entries = sum((trial.entries for trial in trials), Counter[str]())
    blocks = trials[0].blocks
    runs = f"{len(trials)} run{'s' * (len(trials) > 1)}"
    ignored = set() if outline is None else _beyond_a_run(outline)
    # A block of a file that is included several times counts as taken if any of its copies was.
    taken = {str(block.span) for block in blocks if entries[block.identity] or flows.entries[block.identity]}
    stretches: list[list[Block]] = [[]]
    for block in blocks:
        if str(block.span) in taken or block.identity in ignored:
            stretches.append([])
        elif stretches[-1] or not isinstance(block, Terminate | Return | Assert):
            stretches[-1].append(block)
    for first, *rest in filter(None, stretches):
        more = f", or the {len(rest)} block{'s' * (len(rest) > 1)} after it," if rest else ""
        yield Finding("never-executed", "warning", first.span, f"no entity executed this{more} in {runs}")
    ways_in = Counter(other for block in blocks for other in block.successors())
    for block in blocks:
        body = block.next if isinstance(block, Branch) and block.verb in ("IF", "ELSEIF") else None
        if body and ways_in[body] == 1 and entries[body.identity] == entries[block.identity] > 0:
            message = f"this condition held all {entries[block.identity]:,} times that it was tested, in {runs}"
            yield Finding("one-way-branch", "note", block.span, message)


def _beyond_a_run(outline: Outline) -> set[str]:
    """The blocks that are unreachable, and so reported already, or that wait for a user or the plant."""
    outside = ("SLIDER", "BUTTON", "RUN", "BRIDGE_SUBSCRIBE")
    launches = [(by, found) for by, found in outline.launches.items() if by.spec.verb in outside]
    optional = outline.reach(procedure for _, found in launches for _, procedure in found)
    return {block.identity for block in outline.statement_of if block in optional or block not in outline.reachable}
