"""Crowds with Python tests and orders: indexes serve as plain searches do, for work that does not grow."""

import math
from dataclasses import dataclass
from functools import partial
from types import SimpleNamespace
from typing import NamedTuple

import pytest
from support import lines_to

import sojourn
from sojourn import processes as sp
from sojourn.frontends.python.reading.forms import Forms
from sojourn.kernel.lending.arbiter import LendingArbiter


class Letter(NamedTuple):
    to: int
    size: float


@dataclass
class Parcel:
    to: int
    size: float


class Shop:
    def __init__(self, env):
        self.env, self.called, self.ready = env, 0, set()

    def is_shut(self):
        return self.called < 0

    def has_called(self, ticket):
        return self.called >= ticket

    @property
    def hours(self):
        return self.env.now


async def on_a_savevalue(env, shop, ticket):
    await env.wait_until(lambda: shop.count.value >= ticket)


async def on_an_attribute_in_a_loop(env, shop, ticket):
    for last in (ticket - 0.5, ticket):
        await env.wait_until(lambda: last <= shop.called and not shop.is_shut())  # noqa: B023


async def on_a_key(env, shop, ticket):
    def is_my_turn():
        return shop.board.get("now") == ("ticket", ticket)

    await env.wait_until(is_my_turn)


async def on_a_method(env, shop, ticket):
    await env.wait_until(partial(shop.has_called, ticket))


async def on_a_parameter(env, shop, ticket):
    me = env.process
    await env.wait_until(lambda: shop.called >= me["ticket"])


async def on_the_clock(env, shop, ticket):
    came = env.now
    await env.wait_until(lambda: env.now - came >= ticket - came + 0.25 or shop.called < 0)


async def on_a_distance(env, shop, ticket):
    await env.wait_until(lambda: abs(shop.called - ticket) < 0.5)


async def on_a_stock(env, shop, ticket):
    item = f"i{ticket % 3}"
    await env.wait_until(lambda: shop.store.level(item) >= ticket)


async def on_a_call_beside_many(env, shop, ticket):
    if ticket % 1000 > 100:
        await env.wait_until(lambda: shop.is_shut())
    await env.delay(max(0, ticket - env.now))


async def for_a_letter(env, shop, ticket):
    await shop.letters.receive(where=lambda letter: letter.to == ticket and letter.size < 9)


async def for_two_parcels(env, shop, ticket):
    await shop.parcels.receive_many(2, where=lambda parcel, to=ticket: parcel.to == to)


async def for_a_parcel(env, shop, ticket):
    await shop.parcels.receive(where=lambda parcel: parcel.to == ticket and shop.called >= 0)


async def to_be_woken(env, shop, ticket):
    await shop.lobby.hold()


async def at_a_machine(env, shop, ticket):
    await shop.machine.use(1)


async def on_a_set(env, shop, ticket):
    await env.wait_until(lambda: ticket in shop.ready)


async def on_a_hidden_clock(env, shop, ticket):
    await env.wait_until(lambda: shop.hours >= ticket + 0.25)


async def on_what_another_rebinds(env, shop, ticket):
    wanted = ticket + 1000

    def hurry():
        nonlocal wanted
        wanted = ticket

    env.schedule(hurry, after=ticket % 7 + 0.5)
    await env.wait_until(lambda: shop.called >= wanted)


async def on_what_another_changes(env, shop, ticket):
    job = SimpleNamespace(ticket=ticket + 1000)
    env.schedule(setattr, job, "ticket", ticket, after=ticket % 7 + 0.5)
    await env.wait_until(lambda: shop.called >= job.ticket)


async def for_a_parcel_that_changes(env, shop, ticket):
    parcel = Parcel(-1, 0)
    await env.delay(ticket % 7)
    if ticket % 4 == 0:
        await shop.returns.send(parcel)
        env.schedule(setattr, parcel, "to", ticket, after=ticket % 3 + 0.5)
    await shop.returns.receive(where=lambda one: one.to == ticket)


INDEXED = [
    on_a_savevalue,
    on_an_attribute_in_a_loop,
    on_a_key,
    on_a_method,
    on_a_parameter,
    on_the_clock,
    on_a_distance,
    on_a_stock,
    on_a_call_beside_many,
    for_a_letter,
    for_a_parcel,
    for_two_parcels,
    to_be_woken,
]
SCANNED = [on_a_set, on_a_hidden_clock, on_what_another_rebinds, on_what_another_changes, for_a_parcel_that_changes]
ORDERS = {
    "slack": lambda env, shop: lambda job: job["ticket"] - job["work"] - env.now,
    "built-ins": lambda env, shop: lambda job: (min(job["ticket"], 1e9), job.born),
    "critical ratio": lambda env, shop: lambda job: (job["ticket"] - env.now) / job["work"],
    "weights": lambda env, shop: lambda job: shop.weights[job["colour"]] * job["ticket"],
    "set-up": lambda env, shop: lambda job: (shop.machine.setup_time(job), job.born),
    "tardiness": lambda env, shop: lambda job: -math.exp(-max(job["ticket"] - env.now, 0) / 9) / job["work"],
}
# These must be called for each waiter.
OPAQUE_ORDERS = {
    "data": lambda env, shop: lambda job: job.data["due"] - env.now,
    "data, then more": lambda env, shop: lambda job: (job.data["due"] // 9, job["work"]),
    "priority": lambda env, shop: lambda job: job["work"] - job.priority,
    "a call": lambda env, shop: lambda job: job["work"] + shop.has_called(job["ticket"]),
    "a table": lambda env, shop: lambda job: shop.weights[job["ticket"] % 2] + job["work"] / 9,
    "texts": lambda env, shop: lambda job: str(job["work"]) + str(shop.called % 2),
}
CASES = [(wait, "") for wait in INDEXED] + [(at_a_machine, order) for order in ORDERS]


def crowd(wait, order, n, served):
    """n processes wait for their tickets, of which one is called in each unit of time."""

    @sp.model(until=200)
    def model(env):
        shop = Shop(env)
        shop.count, shop.board, shop.weights = sp.Counter(env, "count"), {}, [1, 1]
        shop.store, shop.lobby = sp.Stock(env, "store"), sp.HoldQueue(env, "lobby")
        shop.letters, shop.parcels, shop.returns = (sp.Channel(env, name) for name in ("letters", "parcels", "returns"))
        shop.machine = sp.Facility(
            env, "machine", order=(ORDERS | OPAQUE_ORDERS)[order](env, shop) if order else "fifo"
        )
        shop.machine.setup("colour", default=0.1)

        async def customer(ticket):
            me = env.process
            while True:
                me["ticket"], me["colour"], me["work"] = ticket, ticket % 2, 1 + ticket * 7 % 13 / 10
                me.data, me.priority = {"due": ticket * 11 % 97}, ticket % 3
                if wait is for_a_letter and ticket % 9 == 0:
                    await shop.letters.send(Letter(-ticket, 0))
                await wait(env, shop, ticket)
                served.append((env.now, me.id))
                ticket += n

        async def call():
            called = shop.called = shop.called + 1
            shop.count.add()
            shop.ready.add(called)
            shop.board["now"] = ("ticket", called)
            shop.weights[0] = 1 + called % 3 / 10
            shop.lobby.wake(where=lambda process: process["ticket"] <= called)
            await shop.store.put(3, f"i{called % 3}")
            if wait is for_a_letter:
                await shop.letters.send(Letter(called, 1))
            if wait is for_a_parcel_that_changes:
                await shop.returns.send(mine := Parcel(0, 1))
                await shop.returns.receive(where=lambda one: one is mine)
            for _ in range(2 * (wait is for_two_parcels) + (wait is for_a_parcel)):
                await shop.parcels.send(Parcel(called, 1))

        for ticket in range(n):
            env.spawn(customer(1 + ticket * 7 % n))
        env.generate(call, every=1)

    return model


@pytest.mark.parametrize(
    ("wait", "order"), CASES + [(wait, "") for wait in SCANNED] + [(at_a_machine, order) for order in OPAQUE_ORDERS]
)
def test_forms_serve_as_the_functions_do(wait, order, monkeypatch):
    indexed, scanned = [], []
    crowd(wait, order, 150 if order else 60, indexed).run(until=75)
    monkeypatch.setattr(Forms, "of", lambda *_: None)
    monkeypatch.setattr(Forms, "likeness", lambda _, function: str(id(function)))
    crowd(wait, order, 150 if order else 60, scanned).run(until=75)
    assert indexed == scanned
    assert len(indexed) > 40


@pytest.mark.skipif(sojourn.COMPILED, reason="compiled code has no lines to count")
@pytest.mark.parametrize(("wait", "order"), CASES)
def test_work_does_not_grow_with_the_crowd(wait, order, monkeypatch):
    monkeypatch.setattr(LendingArbiter, "search_all", lambda self, sim: None)
    lines = []
    for n in (60, 600):
        run = crowd(wait, order, n, []).start()
        run.complete(to=30)
        lines.append(lines_to(run, 50))
    assert lines[1] < 2 * lines[0]


def test_a_function_with_no_source_is_called_for_each():
    waits = {}
    exec("async def wait(env, shop, ticket): await env.wait_until(lambda: shop.called >= ticket)", waits)
    served = []
    crowd(waits["wait"], "", 60, served).run(until=30.5)
    assert [time for time, _ in served] == list(range(1, 31))
