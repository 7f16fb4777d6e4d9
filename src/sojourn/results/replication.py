"""What a study takes from a replication. Machine code can do all of it, so that the run need not come back."""

from __future__ import annotations

from typing import Any, cast

from sojourn.kernel.lending.arbiter import LendingArbiter
from sojourn.kernel.lending.deadlock import stranded
from sojourn.kernel.outputs import output_values
from sojourn.kernel.simulation import Simulation
from sojourn.results.collect import measured
from sojourn.results.flattening import Flat, flattened


def note_queues(sim: Simulation, figures: dict[str, Any]) -> None:
    """Keeps the length of each queue at the end of the warm-up: its growth is judged from that."""
    for section in ("resources", "queues"):
        for name, own in figures[section].items():
            if "queue" in own:
                sim.first_queues.append((section, name, own["queue"]))


def with_first_queues(sim: Simulation, figures: dict[str, Any]) -> dict[str, Any]:
    """Adds the lengths that `note_queues` has kept to a run's figures."""
    for section, name, length in sim.first_queues:
        figures[section][name]["queue_after_warmup"] = length
    return figures


# The questions that machine code answers while a replication stays in its memory


def is_idle(sim: Simulation) -> bool:
    """Returns whether nothing more can happen to any entity."""
    return sim.idle()


def has_stranded(sim: Simulation) -> bool:
    """Returns whether any visible entity still waits."""
    return len(stranded(sim)) > 0


def end_warmup(sim: Simulation) -> None:
    """Starts the statistics afresh."""
    sim.active = sim.nobody
    sim.begin_measuring()


def note_own_queues(sim: Simulation) -> None:
    """Does `note_queues` with the figures as they stand."""
    note_queues(sim, measured(sim, output_values(sim, sim.outputs, final=False), False))


def last_figures(sim: Simulation) -> Flat | None:
    """Returns the figures of a run that has ended, without its blocks' labels; or None if it has a deadlock."""
    sim.active = sim.nobody
    if cast(LendingArbiter, sim.arbiter).lasting_deadlock(sim):
        return None
    figures: dict[str, Any] = {"time": sim.now}
    figures.update(measured(sim, output_values(sim, sim.outputs, final=True), False))
    return flattened(with_first_queues(sim, figures))


QUESTIONS = (is_idle, has_stranded, end_warmup, note_own_queues, last_figures)
