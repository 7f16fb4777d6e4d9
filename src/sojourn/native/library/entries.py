"""The ways into the machine code: the start of the run, a slice of it, a question about it, and the collector."""

from typing import Any

from sojourn.native.library.intrinsics import as_float, base, load, load_half, machine, move, rare, store, word
from sojourn.native.memory import (
    BUFFER,
    CAPACITY,
    CHARACTERS,
    CONTROL_SIZE,
    DEQUE,
    DICT,
    FIRST_OBJECT,
    FLOATS,
    INDEX,
    ITEMS,
    LAYOUTS,
    LENGTH,
    LIMIT,
    LIST,
    MAILBOX,
    OTHER_SPACE,
    SET,
    SPACE,
    SPACE_SIZE,
    STATIC_END,
    STR,
    TOP,
    TUPLE,
    VEC,
)


def advance(root: Any) -> None:
    """Calls the root's `advance` with the integer and the float in the mailbox, and leaves the result there."""
    store(base(), MAILBOX, word(root.advance(load(base(), MAILBOX), as_float(load(base(), MAILBOX + 1)))))


def start(root: Any) -> None:
    """Calls the root's `start`."""
    root.start()


def answer(root: Any, question: Any) -> None:
    """Calls a function of the root, and leaves the result in the mailbox."""
    store(base(), MAILBOX, word(question(root)))


@machine
def _words(address: int) -> int:
    kind = load_half(address, 0)
    if kind == STR:
        return CHARACTERS + (load(address, LENGTH) + 1 >> 1)
    if FLOATS <= kind <= VEC:
        return ITEMS + load(address, CAPACITY)
    return load(load(base(), LAYOUTS), 2 * kind)


@machine
@rare
def _forward(address: int, start: int, stop: int, old: int) -> None:
    """Copies what some words point to out of the old space. A copied header is replaced by minus the new address."""
    for at in range(start, stop):
        target = load(address, at)
        if old <= target < old + SPACE_SIZE:
            if load(target, 0) >= 0:
                top = load(base(), TOP)
                size = 8 * _words(target)
                move(top, target, size)
                store(base(), TOP, top + size)
                store(target, 0, -top)
            store(address, at, -load(target, 0))


@machine
@rare
def _scan(address: int, end: int, old: int) -> None:
    """Forwards from each record up to the address that the control block has at `end`."""
    while address < load(base(), end):
        kind = load_half(address, 0)
        words = _words(address)
        if kind >= FIRST_OBJECT:
            layouts = load(base(), LAYOUTS)
            listed = load(layouts, 2 * kind + 1)
            while (at := load(layouts, listed)) != 0:
                _forward(address, at, at + 1, old)
                listed += 1
        elif kind in (TUPLE, VEC):
            _forward(address, ITEMS, words, old)
        elif kind in (LIST, DEQUE, DICT, SET):
            _forward(address, BUFFER, BUFFER + 1, old)
            if kind >= DICT:
                _forward(address, INDEX, INDEX + 1, old)
        address += 8 * words


def collect() -> None:
    """Copies all that can be reached from what crossed in to the other space. It runs only between slices."""
    old = load(base(), SPACE)
    fresh = load(base(), OTHER_SPACE)
    store(base(), SPACE, fresh)
    store(base(), OTHER_SPACE, old)
    store(base(), TOP, fresh)
    store(base(), LIMIT, fresh + SPACE_SIZE)
    _scan(base() + 8 * CONTROL_SIZE, STATIC_END, old)
    _scan(fresh, TOP, old)
