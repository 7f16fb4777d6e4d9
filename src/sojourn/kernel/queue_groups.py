"""For a component that has several queues, such as one at each place or for each item."""

from __future__ import annotations

import math
from typing import Any

from sojourn.kernel.queue_index import KeyInputs
from sojourn.kernel.queueing import WaitQueue
from sojourn.kernel.statistics import ratio


def copy_order(model: WaitQueue, queue: WaitQueue) -> None:
    """Has a new queue serve in the same order as another."""
    queue.order = model.order
    queue.key = model.key
    queue.key_is_own = model.key_is_own
    queue.key_inputs = None if model.key_inputs is None else KeyInputs(model.key_inputs.variables)
    queue.split = model.split
    queue.bounded = model.bounded
    queue.when_long = model.when_long
    queue.stream = model.stream


def copy_limit(model: WaitQueue, queue: WaitQueue) -> None:
    """Gives a new queue as many places as another has."""
    queue.room = None if model.room is None else model.room.copy()


def summed_figures(queues: list[WaitQueue], now: float) -> dict[str, Any]:
    """Returns the figures of several queues, taken together."""
    served = sum([queue.served for queue in queues])
    figures: dict[str, Any] = {
        "entries": served,
        "queue": sum([int(queue.length.value) for queue in queues]),
        "mean_queue": math.fsum([queue.length.mean(now) for queue in queues]),
        "mean_wait": ratio(math.fsum([queue.total_wait for queue in queues]), float(served)),
        "max_wait": max([queue.longest_wait for queue in queues]) if served > 0 else None,
        "share_waited": ratio(float(sum([queue.delayed for queue in queues])), float(served)),
        "gave_up": sum([queue.gave_up for queue in queues]),
    }
    if len(queues) > 0 and queues[0].room is not None:
        figures["dropped"] = sum([queue.dropped for queue in queues])
    return figures
