"""Bridges: what is still to be sent, and how far each source has been read. Never an address or a secret."""

from __future__ import annotations

from typing import Any

from sojourn.blocks.bridge import Bridge
from sojourn.blocks.bridging import Feed
from sojourn.connectors.state import restore_bridge, save_bridge
from sojourn.engine.simulation import Simulation
from sojourn.snapshots.codecs import DATA, LAST, Group
from sojourn.snapshots.kinds.basics import SUBJECT
from sojourn.snapshots.schema import component

_COVERED = (
    "serial writes reads messages failed skipped outages problem remembered unsent waiting late subscriptions positions"
)


def _restore(sim: Simulation, bridge: Bridge, state: Any) -> None:
    for listeners in bridge.subscriptions.values():
        listeners[:] = [
            one for one in listeners if not isinstance(one, Feed) or float(one.block.made) < one.block.limit
        ]
    restore_bridge(bridge, sim, state)


component("bridge", Group(Bridge, SUBJECT, state=DATA.via(lambda sim, one: save_bridge(one), _restore, _COVERED, LAST)))
