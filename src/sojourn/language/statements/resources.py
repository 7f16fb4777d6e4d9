"""Facilities and storages."""

from __future__ import annotations

from sojourn.blocks.holding import Lock, Release, Seize
from sojourn.engine.block import Block
from sojourn.engine.component import Component
from sojourn.language import kinds
from sojourn.language.arguments import Arguments
from sojourn.language.catalogue import Field, Property, block, command
from sojourn.language.statements import common
from sojourn.resources.facility import Facility
from sojourn.resources.storage import Storage

CAPACITY_PROPERTIES = {
    "OCCUPIED": Property("how much is held"),
    "LEFT": Property("how much is free"),
    "CAPACITY": Property("its capacity"),
    "UTILIZATION": Property("the share of its capacity that was held, over time", drifts=True),
    "MEAN_OCCUPIED": Property("how much was held, averaged over time", drifts=True),
    "MAX_OCCUPIED": Property("the most that was held"),
    "LOCKED": Property("1 while it is locked"),
    **common.QUEUE_PROPERTIES,
}
_RULES = (common.ORDER, common.OVERTAKE, *common.hook_fields("an entity is let in", "an entity gives some back"))


@command(
    "FACILITY",
    "Servers that entities take in whole units. One that is seized but never declared has capacity 1.",
    common.NAME,
    Field("CAPACITY", kinds.NUMBER, "how many units it has", default=1),
    *_RULES,
    *common.LOCATION,
    declares="facility",
    properties=CAPACITY_PROPERTIES,
    new=True,
    published=True,
)
def facility(a: Arguments) -> Component:
    with a.blaming("CAPACITY"):
        return common.with_rules(Facility(a.name, a.sim.now, a.number("CAPACITY")), a)


@command(
    "STORAGE",
    "Room that entities take by any amount, and give back.",
    common.NAME,
    Field("CAPACITY", kinds.NUMBER, "how much it holds", required=True),
    *_RULES,
    *common.LOCATION,
    declares="storage",
    properties=CAPACITY_PROPERTIES,
    new=True,
    published=True,
)
def storage(a: Arguments) -> Component:
    with a.blaming("CAPACITY"):
        return common.with_rules(Storage(a.name, a.sim.now, a.number("CAPACITY")), a)


_STORAGE = Field("resource", kinds.Component("storage"), "the storage", required=True)


@block(
    "ENTER",
    "Waits for an amount of a storage, and takes it.",
    _STORAGE,
    Field("amount", kinds.NUMBER, "how much", default=1),
    published=True,
)
@block(
    "SEIZE",
    "Waits for units of a facility, and takes them.",
    Field("resource", kinds.Component("facility", implicit=True), "the facility", required=True),
    Field("amount", kinds.NUMBER, "how many units: all or none", default=1),
    published=True,
)
def seize(a: Arguments) -> Block:
    return Seize(a["resource"], a["amount"], None)


_PART = Field("amount", kinds.NUMBER, "how much; all that the entity holds of it if left out")


@block("LEAVE", "Gives back what the entity took of a storage.", _STORAGE, _PART, published=True)
@block(
    "RELEASE",
    "Gives back what the entity took of a facility. The next in line moves when this entity stops.",
    Field("resource", kinds.Component("facility"), "the facility", required=True),
    _PART,
    published=True,
)
def release(a: Arguments) -> Block:
    return Release(a["resource"], a["amount"])


_LOCKED = Field("resource", kinds.Component("facility", "storage"), "the facility or storage", required=True)


@block("UNLOCK", "Lifts a lock, and admits those who wait.", _LOCKED, published=True)
@block(
    "LOCK",
    "Lets nobody new in, while those inside finish. Anyone may lock, and twice is as once.",
    _LOCKED,
    published=True,
)
def lock(a: Arguments) -> Block:
    return Lock(a["resource"], a.statement.spec.verb == "LOCK")
