"""Pauses the garbage collector, and calls it when a large run is over."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_SMALL_CROWD = 10_000
# A crowd is worth going through all objects for if it has an entity for so many of those.
_OBJECTS_AN_ENTITY = 12


@contextmanager
def without_collections() -> Iterator[None]:
    """The collector would go over a large model or run again and again, and find nothing."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


def collect_crowd(entities: int) -> None:
    """Frees the runs that have been dropped, if the last had many entities.

    They were made while the collector was paused, so by its own count it would let several such runs pile up.
    """
    if entities > _SMALL_CROWD and entities * _OBJECTS_AN_ENTITY > sys.getallocatedblocks() and gc.isenabled():
        gc.collect()
