"""Chooses how the first of a long queue is found under an ORDER that is an expression."""

from __future__ import annotations

from sojourn.kernel.block import Expression
from sojourn.kernel.bounded_order import BoundedOrder
from sojourn.kernel.expressions.reads import OWN, SAVEVALUES, reads_only, savevalues_read
from sojourn.kernel.queue_index import KeyInputs
from sojourn.kernel.queueing import WaitQueue
from sojourn.kernel.split_order import split_order


def index_order(queue: WaitQueue, form: Expression, overtakes: bool) -> None:
    """Gives a queue the indexes that its key allows. `form` has the key's value, and shows what that reads."""
    assert queue.key is not None
    queue.key_is_own = reads_only(form, OWN | SAVEVALUES)
    if queue.key_is_own:
        savevalues = savevalues_read(form)
        if len(savevalues) == 0:
            return
        queue.key_inputs = KeyInputs(savevalues)
    elif not overtakes:
        queue.split = split_order(queue.key, form)
    if queue.split is None:
        # A key of the waiter's own comes to this only when its savevalues change often.
        bounded = BoundedOrder(form, not queue.key_is_own, overtakes)
        queue.bounded = bounded if bounded.is_usable else None
