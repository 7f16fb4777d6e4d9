"""Pairs a channel's items with its receivers through indexes of both, once there are many."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final, cast, final

from mypy_extensions import i64

from sojourn.components.channel.orders import ONE, Item, Order
from sojourn.kernel.expressions.reads import ASKER, ITEM, OWN, UNKNOWN
from sojourn.kernel.following import Followed
from sojourn.kernel.ordering import in_rank_order
from sojourn.kernel.queueing import RANDOM, Request
from sojourn.kernel.sifting.bounds import Entry, Limits, gather, inserted, place, removed
from sojourn.kernel.sifting.sieve import ALL, Sieve, Walk
from sojourn.kernel.sifting.sifted import Mirror, Turns
from sojourn.kernel.simulation import Simulation

if TYPE_CHECKING:
    from sojourn.components.channel.runtime import Channel

_RECEIVER: Final = OWN | ASKER


@final
class _Group:
    """The indexes for one WHERE.

    A pair that `unpaired` or `lasting` does not find can never match, whatever the clock and the savevalues do.
    """

    def __init__(self, where: Followed, channel: Channel) -> None:
        self.where: Final = where
        test = where.expression
        # The receivers and the items by the whole test.
        self.receivers: Final = Sieve(test, _RECEIVER, UNKNOWN - 1 - _RECEIVER, channel)
        self.items: Final = Sieve(test, ITEM, UNKNOWN - 1 - ITEM, channel)
        self.reads_more: Final = where.kinds_read() & ~(_RECEIVER | ITEM) != 0
        self.lasting: Final = Sieve(test, ITEM, _RECEIVER, None)
        # The receivers that may have a pair, and so need another look when the rest of the test may have changed.
        self.paired: Final = Sieve(test, _RECEIVER, UNKNOWN - 1 - _RECEIVER - ITEM, channel)
        self.unpaired: Final = Sieve(test, _RECEIVER, ITEM, None)
        self.in_doubt = True

    def can_keep(self, item: Item) -> bool:
        """Whether an item's values can be kept. What Python sends may change as it lies."""
        is_frozen = self.where.is_frozen
        return not item.is_python or (is_frozen is not None and is_frozen(item.value))

    def show(self, sim: Simulation, item: Item) -> None:
        sim.item = item.seen_by(self.where.is_frozen is not None)

    def add_item(self, sim: Simulation, item: Item, newest_first: bool) -> None:
        self.show(sim, item)
        known = self.can_keep(item)
        rank = item.rank if isinstance(item.rank, float) else 0.0
        tie = -item.serial if newest_first else item.serial
        self.items.add(sim, sim.nobody, item, rank, tie, known)
        if self.reads_more and known:
            self.lasting.add(sim, sim.nobody, item, rank, tie)

    def pair(self, sim: Simulation, entry: Entry) -> None:
        order = cast(Order, entry.member)
        self.unpaired.remove(order)
        _file(sim, self.paired, entry)

    def unpair(self, sim: Simulation, entry: Entry) -> None:
        self.paired.remove(entry.member)
        if self.reads_more:
            _file(sim, self.unpaired, entry)


def _file(sim: Simulation, sieve: Sieve, entry: Entry) -> None:
    order = cast(Order, entry.member)
    sim.asker = order.entity
    sieve.add(sim, order.entity, order, entry.rank, entry.tie)


@final
class Matcher(Mirror):
    """Knows which receivers can be served.

    One with a WHERE can be only if it matches a `fresh` item, or is paired in a group that is in doubt. An item that
    may change stays fresh.
    """

    def __init__(self, channel: Channel) -> None:
        super().__init__()
        self.channel: Final = channel
        self.turns: Final = Turns(channel.queue, channel.ranks_are_numbers)
        self.by_key: Final = self.turns.by_key
        self.groups: dict[Followed, _Group] = {}
        # The receivers that have no WHERE, by how many items they need.
        self.plain: Entry | None = None
        self.entries: dict[Request, Entry] = {}
        self.fresh: dict[Item, None] = {}

    def form_of(self, order: Order, where: Followed) -> Followed | None:
        """Returns what an order's WHERE is indexed by; None if it must be tried for every pair."""
        form = order.form or where.expression.form(order.entity) or where
        order.form = form
        can_read_items = form.is_frozen is not None or not self.channel.has_had_python
        return form if can_read_items and not self.spent and form.kinds_read() & UNKNOWN == 0 else None

    def _group(self, sim: Simulation, where: Followed) -> _Group:
        group = self.groups.get(where)
        if group is None:
            group = _Group(where, self.channel)
            self.groups[where] = group
            for item in self.channel.items():
                group.add_item(sim, item, self.channel.newest_first)
                if not group.can_keep(item):
                    self.fresh[item] = None
        return group

    def add(self, sim: Simulation, request: Request) -> None:
        order = cast(Order, request)
        where = order.where
        entry = Entry(order, self.turns.rank(sim, order), self.turns.tie(order), [float(order.least())])
        if self.turns.by_key != self.by_key:
            self.channel.ranks_are_numbers = False
            self.spent = True
        form = None if where is None else self.form_of(order, where)
        if self.spent or (where is not None and form is None):
            self.spent = True
            return
        self.entries[order] = entry
        if form is None:
            self.plain = inserted(self.plain, entry)
            return
        group = self._group(sim, form)
        _file(sim, group.receivers, entry)
        order.seen = 0
        order.lacks = 0
        group.pair(sim, entry)

    def remove(self, request: Request) -> None:
        entry = self.entries.pop(request, None)
        if entry is not None:
            order = cast(Order, request)
            if order.form is None:
                self.plain = removed(self.plain, entry)
            else:
                group = self.groups[order.form]
                group.receivers.remove(order)
                group.paired.remove(order)
                group.unpaired.remove(order)

    def add_item(self, sim: Simulation, item: Item) -> None:
        """Hears that an item has been sent."""
        if len(self.groups) > 0:
            if item.is_python and any(form.is_frozen is None for form in self.groups):
                self.spent = True
            if not self.spent:
                self.fresh[item] = None
                for group in self.groups.values():
                    group.add_item(sim, item, self.channel.newest_first)

    def remove_item(self, item: Item) -> None:
        """Hears that an item has been taken."""
        self.fresh.pop(item, None)
        for group in self.groups.values():
            group.lasting.remove(item)
            group.items.remove(item)

    def doubt(self) -> None:
        """Hears that something that a WHERE reads has changed."""
        for group in self.groups.values():
            group.in_doubt = True

    def matches(self, sim: Simulation, order: Order, where: Followed, form: Followed) -> list[Item]:
        """Returns the first items that match, in the channel's order, as many as the order takes."""
        most = 1 if order.count == ONE else order.count if order.count >= 0 else ALL
        group = self._group(sim, form)
        sim.asker = order.entity
        # The indexes keep items in order only by a number.
        oldest = self.channel.oldest
        is_listed_in_order = oldest is None or oldest.rank is None or isinstance(oldest.rank, float)
        enough = most if is_listed_in_order else ALL
        walk = Walk(group.items, order.entity, enough)
        found: list[Item] = []
        while len(found) != enough:
            entry = walk.next(sim)
            if entry is None:
                break
            if self.channel.wanted(sim, order, where, cast(Item, entry.member)):
                found.append(cast(Item, entry.member))
        if is_listed_in_order:
            return found
        return [found[at] for at in in_rank_order([item.rank for item in found])[:most]]

    def next_served(self, sim: Simulation) -> Request | None:
        """Returns the receiver that is to be served now, if any."""
        queue = self.channel.queue
        most = 1 if self.by_key or queue.order < RANDOM else ALL
        fitting: list[Entry] = []
        gather(self.plain, Limits([self.channel.level.value], [], []), most, fitting)
        for group in self.groups.values():
            if group.in_doubt or not self.channel.is_steady(group.where):
                group.in_doubt = self._try_paired(sim, group, most, fitting)
        if len(self.fresh) > 0:
            for item in list(self.fresh):
                is_wanted = False
                for group in self.groups.values():
                    is_wanted = self._offer(sim, group, item, most, fitting) or is_wanted
                    is_wanted = is_wanted or not group.can_keep(item)
                if not is_wanted:
                    del self.fresh[item]
        if len(fitting) == 0:
            return None
        requests = [cast(Request, entry.member) for entry in fitting]
        return requests[0] if most == 1 else queue.best_of(sim, requests)

    def _try_paired(self, sim: Simulation, group: _Group, most: i64, fitting: list[Entry]) -> bool:
        """Adds the paired receivers that fit, and returns whether there are any."""
        walk = Walk(group.paired, sim.nobody, most)
        alone: list[Entry] = []
        count: i64 = 0
        while count != most:
            entry = walk.next(sim)
            if entry is None:
                break
            order = cast(Order, entry.member)
            order.lacks = 0
            sim.asker = order.entity
            if group.reads_more and len(group.lasting.first(sim, order.entity, 1)) == 0:
                alone.append(entry)
            elif self.channel.can_serve(sim, order):
                place(entry, most, fitting)
                count += 1
            elif not group.reads_more:
                alone.append(entry)
        for entry in alone:
            group.unpair(sim, entry)
        return count > 0

    def _offer(self, sim: Simulation, group: _Group, item: Item, most: i64, fitting: list[Entry]) -> bool:
        """Adds the receivers that fit with this item, and returns whether there are any."""
        if group.reads_more:
            group.show(sim, item)
            for unpaired in group.unpaired.first(sim, sim.nobody, ALL):
                group.pair(sim, unpaired)
        walk = Walk(group.receivers, sim.nobody, most)
        count: i64 = 0
        while count != most:
            group.show(sim, item)
            entry = walk.next(sim)
            if entry is None:
                break
            order = cast(Order, entry.member)
            if float(order.least()) > self.channel.level.value:
                order.lacks = 0
            elif self.channel.wanted(sim, order, order.where or group.where, item):
                order.lacks -= 1
                if order.lacks <= 0 and self.channel.can_serve(sim, order):
                    place(entry, most, fitting)
                    count += 1
        return count > 0
