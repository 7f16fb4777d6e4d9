"""Conditions, restrooms, stocks and state machines."""

from __future__ import annotations

import math

from sojourn.blocks.signalling import MoveStock, Pass, Signal, WaitCheck, Wake
from sojourn.engine.block import Block
from sojourn.engine.component import Component
from sojourn.engine.values import as_name, as_number, as_record, fold
from sojourn.language import kinds, naming
from sojourn.language.arguments import Arguments
from sojourn.language.catalogue import Field, Property, block, command
from sojourn.language.statements import common
from sojourn.resources.conditions import Conditions
from sojourn.resources.restroom import Restroom
from sojourn.resources.state_machine import StateMachine
from sojourn.resources.stock import Stock

_PASSAGE_HOOKS = common.hook_fields("an entity comes to it", "an entity goes on from it")


@command(
    "CONDITIONS",
    "Holds entities until an expression is true for them.",
    common.NAME,
    Field("EXPRESSION", kinds.Following("condition", entity=True), "P$ in it is the held entity's", required=True),
    Field("AUTO", kinds.FLAG, "1 tests the held entities again whenever something that it reads changes"),
    *_PASSAGE_HOOKS,
    *common.LOCATION,
    declares="conditions",
    properties=common.QUEUE_PROPERTIES,
    new=True,
    published=True,
)
def conditions(a: Arguments) -> Component:
    automatic = a.flag("AUTO")
    made = common.with_rules(Conditions(a.name, a.sim.now, a["EXPRESSION"], automatic), a)
    if automatic and any(fold(read.name) in a.scope.symbols.moving for read in a["EXPRESSION"].subjects):
        from sojourn.language.systems import follow_states

        follow_states(a, made)
    elif automatic and (drifting := a["EXPRESSION"].drifts):
        hint = "compare AC1$ or M1$ by itself with a time, as in (AC1$ >= X$opens), or run WAITCHECK from a TIMER"
        raise a.fault("EXPRESSION", f"AUTO cannot follow {drifting}, which changes all the time", hint)
    return made


_CONDITIONS = Field("resource", kinds.Component("conditions"), "the conditions", required=True)
_RESTROOM = Field("resource", kinds.Component("restroom"), "the restroom", required=True)


@block("REST", "Sleeps in a restroom until it is woken.", _RESTROOM, *common.PATIENCE)
@block(
    "WAITUNTIL",
    "Passes if the condition holds, whoever else is held; otherwise waits.",
    _CONDITIONS,
    *common.PATIENCE,
    published=True,
)
def wait(a: Arguments) -> Block:
    return common.patient(Pass(a["resource"]), a)


@block("WAITCHECK", "Tests each held entity now, and frees those that pass, for good.", _CONDITIONS, published=True)
def waitcheck(a: Arguments) -> Block:
    return WaitCheck(a["resource"])


@command(
    "RESTROOM",
    "A place where entities sleep until another wakes them.",
    common.NAME,
    common.ORDER,
    *_PASSAGE_HOOKS,
    *common.LOCATION,
    declares="restroom",
    properties={"OCCUPIED": Property("how many are asleep"), **common.QUEUE_PROPERTIES, **common.RIDE_PROPERTIES},
    new=True,
)
def restroom(a: Arguments) -> Component:
    return common.with_rules(Restroom(a.name, a.sim.now), a)


@block(
    "WAKE",
    "Wakes sleepers, and sets P$WOKEN to how many. A WAKE that nobody hears is gone.",
    _RESTROOM,
    Field("count", kinds.NUMBER, "the most to wake; all if left out"),
    Field("WHERE", kinds.WHERE, "only those for whom this holds; P$ is the sleeper's, and MY$ the waker's"),
    Field("ENTITY", kinds.NUMBER, "only the entity with this id"),
    sets=["WOKEN"],
)
def wake(a: Arguments) -> Block:
    return Wake(a["resource"], a["count"], a["WHERE"], a["ENTITY"], a.sim.slot("WOKEN"))


def _of_item(help: str, *, optional: bool = True, drifts: bool = False) -> Property:
    return Property(help, "item", optional, drifts=drifts)


@command(
    "STOCK",
    "Goods that outlive the entities that bring and take them. Each item has its own queue.",
    common.NAME,
    Field("ITEMS", kinds.Value("{item:level, ...}"), "the levels at the start; any other item starts at 0"),
    Field("CAPACITY", kinds.NUMBER, "the most that it holds of all items together; no limit if left out"),
    common.ORDER,
    common.OVERTAKE,
    *common.hook_fields("goods have been brought in", "goods have been taken out"),
    *common.LOCATION,
    declares="stock",
    properties={
        "LEVEL": _of_item("how much there is"),
        "MEAN_LEVEL": _of_item("that, averaged over time", drifts=True),
        "MAX_LEVEL": _of_item("the most that there was"),
        "RECEIVED": _of_item("how much has been brought in", optional=False),
        "ISSUED": _of_item("how much has been taken out", optional=False),
        "QUEUE": _of_item("how many are waiting to take"),
        "ENTRIES": _of_item("how many have taken"),
        "MEAN_WAIT": _of_item("their mean wait"),
        "SHARE_WAITED": _of_item("the share of them that had to wait"),
        "MEAN_QUEUE": _of_item("the number waiting, averaged over time", drifts=True),
        "GAVE_UP": _of_item("how many ran out of patience"),
        "OCCUPIED": Property("the level of all items together"),
        "LEFT": Property("the room that is free"),
        "CAPACITY": Property("its capacity"),
        "UTILIZATION": Property("the mean level over the capacity", drifts=True),
    },
    new=True,
)
def stock(a: Arguments) -> Component:
    with a.blaming("CAPACITY"):
        made = Stock(a.name, a.sim.now, a.number("CAPACITY") if "CAPACITY" in a else math.inf)
    common.with_rules(made.rules, a)
    if "ITEMS" in a:
        with a.blaming("ITEMS"):
            items = a.value("ITEMS", as_record)
            for key, level in items.fields.items():
                made.fill(a.sim, items.spellings[key], as_number(level))
    return made


_MOVED = (
    Field("resource", kinds.Component("stock"), "the stock", required=True),
    Field("item", kinds.WORD, "which item", required=True),
    Field("amount", kinds.NUMBER, "how much", default=1),
    *common.PATIENCE,
)


@block("STOCKOUT", "Takes goods from a stock, waiting until there are enough.", *_MOVED)
@block("STOCKIN", "Brings goods into a stock, waiting until there is room.", *_MOVED)
def move_stock(a: Arguments) -> Block:
    naming.check_item(a.scope, a["resource"], a.statement.nodes["item"])
    return common.patient(MoveStock(a["resource"], a["item"], a["amount"], a.statement.spec.verb == "STOCKIN"), a)


_TRANSITION = kinds.Options(
    "a transition",
    Field("FROM", kinds.WORD, "the state that it leaves; any if left out"),
    Field("INPUT", kinds.WORD, "the input that it answers", required=True),
    Field("TO", kinds.WORD, "the state that it leads to", required=True),
    Field("GUARD", kinds.PERSONAL, "it is taken only if this holds; P$ is the sender's"),
    Field("TRIGGER", kinds.REACTION, "runs when it has been taken"),
)


@command(
    "FSM",
    "A state machine. On an input it takes the first transition from its state whose guard holds.",
    common.NAME,
    Field("INITIAL", kinds.WORD, "its first state", required=True),
    Field("TRANSITIONS", kinds.ListOf(_TRANSITION), "its transitions", required=True),
    Field("LOCAL", kinds.FLAG, "1 gives each entity its own state"),
    *common.LOCATION,
    declares="fsm",
    properties={
        "STATE": Property("its state, as text", is_number=False),
        "TIME_IN": Property("the time spent in a state so far", "state", drifts=True),
        "ENTRIES": Property("how many transitions have been taken"),
    },
    new=True,
)
def fsm(a: Arguments) -> Component:
    machine = StateMachine(a.name, a.sim.now, a.text("INITIAL"), a.flag("LOCAL"))
    for fields in a["TRANSITIONS"]:
        words = {key: as_name(a.evaluate(key, fields[key])) for key in ("FROM", "INPUT", "TO") if key in fields}
        machine.add(words.get("FROM"), words["INPUT"], words["TO"], fields.get("GUARD"), fields.get("TRIGGER"))
    return machine


@block(
    "STATE",
    "Sends an input to a state machine. An input with no transition changes nothing.",
    Field("machine", kinds.Component("fsm", landmark=False), "the state machine", required=True),
    Field("input", kinds.WORD, "the input", required=True),
)
def state(a: Arguments) -> Block:
    return Signal(a["machine"], a["input"])
