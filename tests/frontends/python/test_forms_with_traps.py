"""Python functions that mean more than their text shows are served in a long queue as in a short one."""

import enum
import math
import random
import runpy
from collections import defaultdict
from dataclasses import dataclass
from functools import partial
from types import SimpleNamespace
from typing import ClassVar, NamedTuple

import numpy as np
import pytest

from sojourn import processes as sp
from sojourn.frontends.python.reading.values import is_frozen

CROWD = 60


class Board:
    called = 0


@dataclass(frozen=True)
class WithMethod:
    ticket: int

    def level(self):
        return Board.called - self.ticket


@dataclass(frozen=True)
class WithClassVariable:
    ticket: int
    called: ClassVar[int] = 0


@dataclass(frozen=True)
class WithTruth:
    ticket: int

    def __bool__(self):
        return Board.called >= self.ticket


@dataclass(frozen=True, eq=False)
class Token:
    colour: str = "red"


class Job(NamedTuple):
    colour: str = "red"

    def describe(self):
        return self.colour


class WithProperty(enum.Enum):
    DESK = 1

    @property
    def called(self):
        return Board.called


class WithList(enum.Enum):
    DESK = [0]  # noqa: RUF012


class Shop:
    def __init__(self, env):
        self.called, self.things, self.done, self.current = 0, {}, set(), None
        self.env, self.random, self.stays, self.post = env, random.Random(1), defaultdict(int), sp.Channel(env, "post")

    @property
    def coin(self):
        return self.random.random()

    def is_lucky(self):
        return self.env.rng.random() < 0.02

    async def call(self):
        called = self.called = Board.called = WithClassVariable.called = WithList.DESK.value[0] = self.called + 1
        self.current = self.things.get(called)
        self.done.add(self.current)
        self.stays.pop(called, None)
        await self.post.send(WithMethod(called + 3))


def by_a_chosen_function(shop, ticket):
    pick, times = ((min, 1), (max, 2), (sum, 3))[ticket % 3]
    bar = ticket * times
    return lambda: pick([shop.called, 2 * shop.called]) >= bar


def by_a_token(shop, ticket):
    token = shop.things[ticket] = Token()
    return lambda: token in shop.done


def by_identity(shop, ticket):
    job = shop.things[ticket] = Job()
    return lambda: (shop.current is not job) + 1 == 1


def by_a_default(shop, ticket):
    shop.stays[ticket] = 0
    return lambda: ticket not in shop.stays or shop.stays[ticket] > ticket


# Each gives a test that is first true at the time of its ticket.
TESTS = {
    "method": lambda shop, ticket: lambda own=WithMethod(ticket): own.level() >= 0,
    "class variable": lambda shop, ticket: lambda own=WithClassVariable(ticket): own.called >= own.ticket,
    "truth": lambda shop, ticket: lambda own=WithTruth(ticket): own and shop.called > 0,
    "property": lambda shop, ticket: lambda own=WithProperty.DESK: own.called >= ticket,
    "list": lambda shop, ticket: lambda own=WithList.DESK: own.value[0] >= ticket,
    "float32": lambda shop, ticket: partial(lambda own: shop.called / 10 >= own, np.float32(ticket / 10)),
    "chosen function": by_a_chosen_function,
    "token": by_a_token,
    "identity": by_identity,
    "default": by_a_default,
}


def times_served(wait, until=40.5):
    served = {}

    @sp.model(until=until)
    def model(env):
        Board.called = WithClassVariable.called = WithList.DESK.value[0] = 0
        shop = Shop(env)

        async def customer(ticket):
            await wait(env, shop, ticket)
            served[ticket] = env.now

        for ticket in range(CROWD, 0, -1):
            env.spawn(customer(ticket))
        env.generate(shop.call, every=1)

    model.run()
    return served


@pytest.mark.parametrize("name", TESTS)
def test_each_passes_when_its_test_turns_true(name):
    served = times_served(lambda env, shop, ticket: env.wait_until(TESTS[name](shop, ticket)))
    assert served == {ticket: ticket for ticket in range(1, 41)}


def test_an_item_is_received_when_its_method_allows():
    served = times_served(
        lambda env, shop, ticket: shop.post.receive(where=lambda item: item.level() >= 0 and item.ticket == ticket)
    )
    assert served == {ticket: ticket for ticket in range(4, 41)}


@pytest.mark.parametrize(
    "make",
    [
        lambda shop: lambda: shop.random.random() < 0.02,
        lambda shop: lambda: shop.coin < 0.02,
        lambda shop: shop.is_lucky,
        lambda shop: partial(lambda draw: draw() < 0.02, sp.Random(shop.env, "luck")),
    ],
)
def test_a_test_that_draws_is_tried_for_each(make):
    def served(wrap):
        tests = []

        def wait(env, shop, ticket):
            tests.append(tests[0] if tests else make(shop))
            return env.wait_until(wrap(tests[0]))

        return times_served(wait, 10.5)

    class Apart(SimpleNamespace):
        def __call__(self):
            return self.test()

    shared = served(lambda test: test)
    assert shared == served(lambda test: Apart(test=test))
    assert len(shared) > 10


def test_plain_records_are_still_indexed():
    colour = enum.Enum("colour", "RED")
    plain = [Token(), Job(), colour.RED, enum.IntEnum("size", "S").S, enum.StrEnum("size", "S").S, np.int64(1), math.pi]
    assert all(is_frozen(one) for one in plain)


def test_a_file_that_is_edited_after_import_runs_as_it_was(tmp_path):
    text = """
async def wait(env, shop, ticket):
    wanted = 1000
    def hurry():
        nonlocal wanted
        wanted = ticket
    env.schedule(hurry, after=0.5)
    await env.wait_until(lambda: shop.called >= wanted)
"""
    file = tmp_path / "waits.py"
    file.write_text(text)
    wait = runpy.run_path(str(file))["wait"]
    file.write_text(text.replace("nonlocal wanted", "pass"))
    assert times_served(wait) == {ticket: ticket for ticket in range(1, 41)}
