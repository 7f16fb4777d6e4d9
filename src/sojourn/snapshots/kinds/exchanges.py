"""Where entities wait for each other or for goods: conditions, restrooms, stocks, channels and batches."""

from __future__ import annotations

from itertools import pairwise
from typing import TYPE_CHECKING, Any

from sojourn.blocks.gathering import Receive
from sojourn.engine.component import Component
from sojourn.engine.queueing import FIFO, WaitQueue
from sojourn.engine.resource import Resource
from sojourn.engine.simulation import Simulation
from sojourn.engine.values import fold
from sojourn.resources import conditions
from sojourn.resources.batcher import Batcher, Ticket
from sojourn.resources.channel import Channel, Inlet, Item, Order
from sojourn.resources.conditions import Conditions
from sojourn.resources.ending import Ending
from sojourn.resources.restroom import Restroom
from sojourn.resources.riding import Load, Rides, Seat
from sojourn.resources.stock import Counter, Stock
from sojourn.snapshots.codecs import FLAG, LATE, NUMBER, SLOT, TEXT, VALUE, WHOLE, Group, ListOf, Made, Ref
from sojourn.snapshots.kinds.basics import LEVEL, RESOURCE, SUBJECT, serve
from sojourn.snapshots.kinds.entities import ENTITY, REQUEST
from sojourn.snapshots.schema import Declared, component, kind

if TYPE_CHECKING:
    from sojourn.snapshots.tables import Reader

_CAPACITY = {"capacity": Declared(lambda sim, part: part.capacity)}


def _alarm(reader: Reader, held: Conditions) -> object:
    held.alarm = conditions._Alarm(held) if held.automatic else None
    return held.alarm


component("conditions", Group(Conditions, RESOURCE), edited=serve)
kind("alarm", Group(conditions._Alarm), _alarm, {"conditions": Ref(Conditions)})
kind("ending", Group(Ending, RESOURCE, name=TEXT), lambda reader, ids: Ending(0.0, ids), {"ids": ListOf(WHOLE)})

component("restroom", Group(Restroom, RESOURCE), parts=lambda room: [room.rides])
kind(
    "rides",
    Group(Rides, riding=LEVEL, boarded=WHOLE, finished=WHOLE, total_time=NUMBER),
    lambda reader, origin: origin.count_rides() if isinstance(origin, Restroom) else origin.rides,
    {"origin": Ref(Component)},
)
kind(
    "seat",
    Group(Seat, REQUEST),
    lambda reader, entity, rides: Seat(entity, rides),
    {"entity": ENTITY, "rides": Ref(Rides)},
)
kind(
    "load",
    Group(Load, RESOURCE, earlier=Ref(Resource, optional=True)),
    lambda reader, carrier, is_batch: Load(0.0, carrier, is_batch),
    {"carrier": ENTITY, "is_batch": FLAG},
)


def _put_tickets(sim: Simulation, batcher: Batcher, tickets: list[Ticket]) -> None:
    for ticket in dict.fromkeys(tickets):
        line = batcher.groups.setdefault(ticket.group, {}).setdefault(ticket.part, WaitQueue(sim.now))
        line.order = FIFO
        line.add(sim.now, ticket)
        batcher.tickets[ticket.entity] = ticket


kind(
    "ticket",
    Group(Ticket, arrival=WHOLE),
    lambda reader, entity, group, part, slot: Ticket(entity, group, part, slot),
    {"entity": ENTITY, "group": VALUE, "part": TEXT, "members_slot": SLOT},
)
_TICKETS = ListOf(Ref(Ticket)).via(lambda sim, one: one.tickets.values(), _put_tickets, "tickets groups", LATE)
component("batcher", Group(Batcher, RESOURCE, tickets=_TICKETS, batches=WHOLE), parts=lambda one: [one.rides])


def _put_shelves(sim: Simulation, stock: Stock, items: list[str]) -> None:
    stock.shelves = {fold(item): stock.shelf(sim, item) for item in items} | stock.shelves


def _stock_edited(sim: Simulation, stock: Stock) -> None:
    stock.total.set(sim.now, sum((shelf.level.value for shelf in stock.shelves.values()), 0.0))
    stock.unsettled += [shelf.outward for shelf in stock.shelves.values()]
    stock.settle(sim)


def _counter(reader: Reader, stock: Stock, item: str, inward: bool) -> Counter:
    shelf = stock.shelf(reader.sim, item)
    return shelf.inward if inward else shelf.outward


component(
    "stock",
    Group(
        Stock,
        SUBJECT,
        total=LEVEL,
        items=ListOf(TEXT).via(
            lambda sim, stock: [one.item for one in stock.shelves.values()], _put_shelves, "shelves"
        ),
        delivering=ListOf(Ref(Counter), dict.fromkeys).at("_delivering"),
    ),
    parts=lambda stock: [one for shelf in stock.shelves.values() for one in (shelf.inward, shelf.outward)],
    edited=_stock_edited,
    declared=_CAPACITY,
)
kind(
    "counter",
    Group(Counter, RESOURCE, level=LEVEL, moved=NUMBER),
    _counter,
    {"stock": Ref(Stock), "item": TEXT, "inward": FLAG},
)


def _put_items(sim: Simulation, channel: Channel, items: list[Item]) -> None:
    for earlier, later in pairwise(items):
        earlier.next, later.previous = later, earlier
    if items:
        channel.oldest, channel.newest = items[0], items[-1]


def _renew_orders(sim: Simulation, channel: Channel) -> None:
    """What a receiver asks for is in its block."""
    orders: list[Any] = channel.queue.requests()
    for order in orders:
        block = order.entity.block
        if isinstance(block, Receive):
            order.where, order.slot = block.condition, block.slot
            for subject in () if block.condition is None else block.condition.subjects:
                subject.subscribe(channel)


def _channel_edited(sim: Simulation, channel: Channel) -> None:
    channel.hear(sim)
    channel.serve(sim)


_ITEM = Made(Item, Group(Item, value=VALUE, since=NUMBER, serial=WHOLE))
component(
    "channel",
    Group(
        Channel,
        RESOURCE,
        level=LEVEL,
        items=ListOf(_ITEM).via(lambda sim, channel: channel.items(), _put_items, "oldest newest"),
        serial=WHOLE,
        received=WHOLE,
        total_stay=NUMBER,
        longest_stay=NUMBER,
        unsteady=FLAG,
    ),
    parts=lambda channel: [channel.inlet],
    woken=_renew_orders,
    edited=_channel_edited,
    declared=_CAPACITY,
)
kind("inlet", Group(Inlet, RESOURCE), lambda reader, channel: channel.inlet, {"channel": Ref(Channel)})
kind(
    "order",
    Group(Order, REQUEST, value=VALUE, slot=SLOT, count=WHOLE, seen=WHOLE),
    lambda reader, entity: Order(entity),
    {"entity": ENTITY},
)
