"""Channels, batches and riders."""

from __future__ import annotations

import math
from typing import Any

from sojourn.blocks import gathering as blocks
from sojourn.engine.block import Block, Expression
from sojourn.engine.component import Component
from sojourn.engine.drawing import Figure
from sojourn.engine.values import fold
from sojourn.expressions.basic import Constant
from sojourn.expressions.references import find_key
from sojourn.language import kinds, naming
from sojourn.language.arguments import Arguments
from sojourn.language.binding import Statement
from sojourn.language.catalogue import Field, Property, block, command
from sojourn.language.scope import Scope
from sojourn.language.statements import common
from sojourn.language.statements.forms import form
from sojourn.language.statements.functions import declare
from sojourn.language.symbols import Symbols
from sojourn.language.syntax import Call, Dollar, Node, static_name
from sojourn.resources.batcher import Batcher, kit_of, plain_kit
from sojourn.resources.channel import Channel


@command(
    "CHANNEL",
    "Carries values from the entities that send them to those that receive them, oldest first.",
    common.NAME,
    Field("CAPACITY", kinds.NUMBER, "the most items that it holds; no limit if left out"),
    common.ORDER,
    *common.hook_fields("an item has been sent", "an entity has received"),
    *common.LOCATION,
    declares="channel",
    properties={
        "LEVEL": Property("how many items it holds"),
        "OCCUPIED": Property("the same"),
        "LEFT": Property("the room that is free"),
        "CAPACITY": Property("its capacity"),
        "MEAN_LEVEL": Property("how many it held, averaged over time", drifts=True),
        "MAX_LEVEL": Property("the most that it held"),
        "UTILIZATION": Property("the mean level over the capacity", drifts=True),
        "SENT": Property("how many items have been sent"),
        "RECEIVED": Property("how many have been received"),
        "MEAN_STAY": Property("their mean time in it"),
        "MAX_STAY": Property("their longest time in it"),
        **{name: one._replace(help=f"of receivers: {one.help}") for name, one in common.QUEUE_PROPERTIES.items()},
        **{
            f"SEND_{name}": one._replace(help=f"of senders: {one.help}")
            for name, one in common.QUEUE_PROPERTIES.items()
            if name != "ENTRIES"
        },
    },
    new=True,
)
def channel(a: Arguments) -> Component:
    with a.blaming("CAPACITY"):
        return common.with_rules(Channel(a.name, a.sim.now, a.number("CAPACITY") if "CAPACITY" in a else math.inf), a)


_CHANNEL = Field("resource", kinds.Component("channel"), "the channel", required=True)


@block(
    "SEND",
    "Puts a value in a channel, waiting while that is full.",
    _CHANNEL,
    Field("value", kinds.VALUE, "a number, text, an array or an object", required=True),
    *common.PATIENCE,
)
def send(a: Arguments) -> Block:
    return common.patient(blocks.Send(a["resource"], a["value"]), a)


class _OfItem(kinds.Following):
    def compile(self, scope: Scope, node: Node) -> Any:
        scope.has_item = scope.has_asker = True
        return super().compile(scope, node)


@block(
    "RECEIVE",
    "Takes the oldest matching item from a channel, waiting until there is one. Whoever can be served is.",
    _CHANNEL,
    Field("parameter", kinds.PARAMETER, "where the item goes", required=True),
    Field(
        "count",
        kinds.Choice("ANY", otherwise=kinds.NUMBER),
        "gives an array instead: of so many, all together, or of every match once there is one",
    ),
    Field("WHERE", _OfItem("condition", entity=True), "only items for which this holds; ITEM$ is the item"),
    *common.PATIENCE,
)
def receive(a: Arguments) -> Block:
    every = a["count"] == "ANY"
    made = blocks.Receive(a["resource"], a["parameter"], None if every else a["count"], every, a["WHERE"])
    return common.patient(made, a)


@form("ITEM", "ITEM$", "nothing", "in the WHERE of a RECEIVE, the item; also `ITEM$.key` and `ITEM$[0]`", (0,))
def item(scope: Scope, node: Dollar) -> Expression:
    if not scope.has_item:
        raise scope.fault(node, "ITEM$ has a meaning only in the WHERE of a RECEIVE")
    return blocks.ReadItem()


@command(
    "BATCHER",
    "Where entities gather into batches. It need be declared only for its options.",
    common.NAME,
    *common.hook_fields("an entity comes to it", "a batch is complete, with its leader as P$ENTITY"),
    *common.LOCATION,
    declares="batcher",
    properties={
        "BATCHES": Property("how many batches have been completed"),
        **common.QUEUE_PROPERTIES,
        **common.RIDE_PROPERTIES,
    },
    new=True,
)
def batcher(a: Arguments) -> Component:
    return common.with_rules(Batcher(a.name, a.sim.now), a)


class _Batcher(kinds.Component):
    """A name that nothing declares is a new batcher."""

    def use(self, symbols: Symbols, statement: Statement, node: Node) -> None:
        name, context = static_name(node), statement.context
        if not name or "." in name or find_key(name, context.chain, symbols.components):
            return
        if not symbols.may_be_built(name, context, self.kinds):
            symbols.declare(symbols.components, name, "batcher", statement, node)

    def compile(self, scope: Scope, node: Node) -> Any:
        symbol, sim = naming.symbol_of(scope, node), scope.sim
        implied = symbol and symbol.statement and symbol.statement.spec.verb == "BATCH"
        if symbol and implied and fold(symbol.name) not in sim.components:
            made = Batcher(symbol.name, 0.0)
            made.span = symbol.span
            sim.add(made)
            sim.places.setdefault(fold(made.name), Figure(made.name, "BATCHER", {}, None))
        return super().compile(scope, node)


def _procedure(a: Arguments) -> str:
    section = a.assembler.flow.section
    return section.identity if section is not None and section.spec.role == "procedure" else ""


@block(
    "BATCH",
    "Waits for others. The first to have come goes on, with the ids of all in P$MEMBERS, and the rest ride with it.",
    Field("resource", _Batcher("batcher"), "where they gather", required=True),
    Field("size", kinds.NUMBER, "how many make a batch"),
    Field("BY", kinds.VALUE, "only entities with the same value of this are batched together"),
    Field("KIT", kinds.Value("{type:count, ...}"), "instead of a size: how many of each type make a batch"),
    Field("TYPE", kinds.WORD, "which part of the kit this entity is"),
    *common.PATIENCE,
    sets=["MEMBERS"],
)
def batch(a: Arguments) -> Block:
    a.refuse_together("size", "KIT")
    a.require_with("KIT", "TYPE")
    a.require_with("TYPE", "KIT")
    if "size" not in a and "KIT" not in a:
        raise a.fault("size", "BATCH needs a size or a KIT", "as in BATCH pallet,12")
    field = "KIT" if "KIT" in a else "size"
    if isinstance(a[field], Constant):
        with a.blaming(field):
            kit_of(a.value(field)) if field == "KIT" else plain_kit(a.number(field))
    made = blocks.Batch(a["resource"], a[field], a.sim.slot("MEMBERS"), _procedure(a))
    made.part, made.by = a["TYPE"], a["BY"]
    return common.patient(made, a)


@block("UNBATCH", "Lets go the other members of the latest batch that the entity leads. They carry on from here.")
def unbatch(a: Arguments) -> Block:
    return blocks.Unbatch(_procedure(a))


@block(
    "PICKUP",
    "Takes sleepers from a restroom as the entity's riders, and sets P$PICKED to how many. It never waits.",
    Field("resource", kinds.Component("restroom"), "the restroom", required=True),
    Field("count", kinds.NUMBER, "the most to take this time; all if left out"),
    Field("WHERE", kinds.WHERE, "only those for whom this holds; P$ is the sleeper's, and MY$ the carrier's"),
    sets=["PICKED"],
)
def pickup(a: Arguments) -> Block:
    if a["resource"].fixed is not None:
        a["resource"].fixed.count_rides()
    return blocks.Pickup(a["resource"], a["count"], a["WHERE"], a.sim.slot("PICKED"))


@block(
    "DROPOFF",
    "Lets off those that the entity has picked up, and sets P$DROPPED to how many. They carry on after their REST.",
    Field("WHERE", kinds.WHERE, "only those for whom this holds; P$ is the rider's, and MY$ the carrier's"),
    sets=["DROPPED"],
)
def dropoff(a: Arguments) -> Block:
    return blocks.Dropoff(a["WHERE"], a.sim.slot("DROPPED"))


def _riders(scope: Scope, node: Call) -> Expression:
    scope.note(opaque=True)
    return blocks.Riders(scope.expression(node.arguments[0]))


def _carrier(scope: Scope, node: Call) -> Expression:
    scope.note(opaque=True)
    return blocks.Carrier(scope.expression(node.arguments[0]))


declare("RIDERS(id)", "gathering", "the ids of those that an entity has picked up, or that are in its batches", _riders)
declare("CARRIER(id)", "gathering", "the id of the entity that this one rides with; 0 if there is none", _carrier)
