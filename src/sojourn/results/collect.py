"""Reads the figures out of a simulation, without changing it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Final

from sojourn.errors import Fault
from sojourn.kernel.block import Block
from sojourn.kernel.census import census
from sojourn.kernel.conversion import to_python
from sojourn.kernel.simulation import Simulation
from sojourn.kernel.values import Array, Record

SECTIONS: Final = ("resources", "queues", "tables", "plots")
# Without details, a savevalue with more items is taken for data, and only its size is given.
BRIEF_ITEMS: Final = 500


def collect(sim: Simulation, outputs: Mapping[str, object], details: bool) -> dict[str, Any]:
    """Returns the figures of a simulation by section. `details` adds what is bulky, such as histograms and the log."""
    found = measured(sim, outputs, details)
    found["blocks"] = [
        label | counts for label, counts in zip(labels_of_blocks(sim, details), found["blocks"], strict=True)
    ]
    if details:
        found["log"] = [{"time": time, "text": text} for time, text in sim.log]
        found["log_dropped"] = sim.lines_logged - len(sim.log)
    return found


def measured(sim: Simulation, outputs: Mapping[str, object], details: bool) -> dict[str, Any]:
    """Returns the part of what `collect` does that machine code can work out: all but the log and blocks' labels."""
    found: dict[str, Any] = {"savevalues": {**_savevalues(sim, details), **outputs}}
    for section in SECTIONS:
        found[section] = {}
    for component in sim.components.values():
        if component.section:
            figures: dict[str, Any] = {"kind": component.kind} if component.section == "resources" else {}
            figures.update(component.figures(sim))
            if sim.reports_classes:
                figures.update(component.class_figures(sim))
            if details:
                figures.update(component.details(sim))
            found.setdefault(component.section, {})[component.name] = figures
    for component in sim.components.values():
        component.add_results(sim, found, details)
    current, virtual = census(sim)
    found["entities"] = {
        "arrived": sim.arrived,
        "ended": sim.ended,
        "inside": sum(current.values()) - virtual,
        "virtual": virtual,
    }
    found["blocks"] = [{"entries": block.entries, "current": current.get(block, 0)} for block in sim.blocks]
    return found


def labels_of_blocks(sim: Simulation, details: bool) -> list[dict[str, Any]]:
    """Returns what each block is called, and where it stands."""
    main = sim.blocks[0].span.source if sim.blocks and sim.blocks[0].span else None
    several_files = details and any(block.span and block.span.source is not main for block in sim.blocks)
    return [_label(block, several_files, details) for block in sim.blocks]


def _savevalues(sim: Simulation, details: bool) -> dict[str, object]:
    values: dict[str, object] = {}
    for variable in sim.variables.values():
        try:
            value = variable.get(sim)
            size = value.length if isinstance(value, Array) else len(value.fields) if isinstance(value, Record) else 0
            values[variable.name] = to_python(value) if details or size <= BRIEF_ITEMS else f"({size:,} items)"
        except Fault as fault:
            values[variable.name] = f"(not shown: {fault.message})"
    return values


def _label(block: Block, with_file: bool, details: bool) -> dict[str, Any]:
    span = block.span
    row: dict[str, Any] = {
        "line": None if span is None else span.line,
        "name": block.name or block.verb,
        "verb": block.verb,
    }
    if details and span:
        row["text"] = " ".join(span.text[:200].split())
        row |= {"file": span.source.name} if with_file else {}
        row |= {"context": block.context} if block.context else {}
    return row
