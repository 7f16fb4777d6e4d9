"""A classic transaction: what it has beyond the kernel's entity."""

from __future__ import annotations

from typing import TYPE_CHECKING, cast, final

from mypy_extensions import i64

from sojourn.kernel.component import Subject
from sojourn.kernel.entity import Entity
from sojourn.kernel.queueing import Request
from sojourn.kernel.state import Saved, SavedSince2, Transient

if TYPE_CHECKING:
    from sojourn.frontends.classic.runtime.block import ClassicBlock
    from sojourn.frontends.classic.runtime.equipment import Facility
    from sojourn.frontends.classic.runtime.user_chains import TransactionGroup, UserChain
    from sojourn.frontends.classic.runtime.world import World
    from sojourn.kernel.simulation import Simulation


@final
class Transaction(Request):
    """A transaction's destination, assembly set and mark time.

    It is the entity's own request, so it can stand in a delay chain, and is used again along with the entity.
    """

    def __init__(self, entity: Entity) -> None:
        super().__init__(entity)
        # The block that it tries when it next moves; None while a TRANSFER has yet to choose.
        self.destination: Saved[ClassicBlock | None] = None
        # Its assembly set and its mark time.
        self.family: Saved[i64] = 0
        self.marked: Saved[float] = 0.0
        # A bit for each parameter's slot that has been given a value.
        self.assigned: Saved[int] = 0
        # The delay indicator, which TRANSFER SIM reads.
        self.was_refused: Saved[bool] = False
        self.traced: Saved[bool] = False
        self.chains: Saved[ChainMembership | None] = None

    def membership(self, world: World) -> ChainMembership:
        """Returns its record of the rarer chains, which is made when it is first needed."""
        chains = self.chains
        if chains is None:
            chains = ChainMembership(world, self)
            self.chains = chains
        return chains

    def is_preempted(self) -> bool:
        """Tells whether it is on the interrupt chain of any facility."""
        return self.chains is not None and len(self.chains.claims) > 0

    def has(self, slot: i64) -> bool:
        """Tells whether the parameter in this slot has been given a value."""
        return (self.assigned >> int(slot)) & 1 != 0

    def store(self, slot: i64, number: float) -> None:
        """Gives a parameter a number."""
        self.assigned |= 1 << int(slot)
        self.entity.set_number(slot, number)
        if self.chains is not None:
            self.chains.parameter_changed(slot)

    def store_value(self, slot: i64, value: object) -> None:
        """Gives a parameter a number or a text."""
        self.assigned |= 1 << int(slot)
        self.entity.set(slot, value)
        if self.chains is not None:
            self.chains.parameter_changed(slot)


@final
class ChainMembership(Subject):
    """Which retry, user, match and interrupt chains and groups a transaction is on. Few ever need one.

    It listens to what a refused test has read, and makes the transaction ready when any of that changes.

    Those that are refused one after another by a test that treats all alike form a *file*. Only its first is on the
    retry chains or the current events chain. The rest count as standing right behind it, and are not tried while it
    is refused.
    """

    def __init__(self, world: World, transaction: Transaction) -> None:
        super().__init__("")
        self.world = world
        self.transaction = transaction
        # Those on whose retry chains it is, its user chain, and its groups.
        self.retried_on: Transient[list[Subject]] = []
        # The next in its file and, of the first, the last.
        self.behind: SavedSince2[ChainMembership | None] = None
        self.last: SavedSince2[ChainMembership | None] = None
        self.chain: Saved[UserChain | None] = None
        self.groups: Saved[list[TransactionGroup]] = []
        # The block on whose match chain it is, and how many more of its family it waits for.
        self.meeting: Saved[ClassicBlock | None] = None
        self.missing: Saved[i64] = 0
        # The facilities that it was preempted from, what is left of its delay or -1, and whether it is due to move.
        self.claims: Saved[list[Facility]] = []
        self.delay_left: Saved[float] = -1.0
        self.stalled: Saved[bool] = False
        # The block that it is performing for an EXECUTE, and where it goes afterwards.
        self.executed: Saved[ClassicBlock | None] = None
        self.returns_to: Saved[ClassicBlock | None] = None

    def hear(self, sim: Simulation) -> None:
        self.stop_listening()
        self.world.make_ready(sim, self.transaction.entity)
        # Those that are due at the start of an instant are shuffled one by one.
        if self.behind is not None and sim.events.now != self.world.instant:
            for other in self.leave_file():
                self.world.make_ready(sim, other.transaction.entity)

    def followers(self) -> list[ChainMembership]:
        """Returns those behind it in its file."""
        found: list[ChainMembership] = []
        other = self.behind
        while other is not None:
            found.append(other)
            other = other.behind
        return found

    def leave_file(self) -> list[ChainMembership]:
        """Breaks up the file that it leads, and returns the others."""
        others = self.followers()
        for one in [self, *others]:
            one.behind = None
        self.last = None
        return others

    def lead(self, other: ChainMembership) -> None:
        """Puts another, and those whom that leads, at the end of its file."""
        (self.last or self).behind = other
        self.last = other.last or other
        other.last = None

    def is_exposed(self) -> bool:
        """Tells whether a PREEMPT, FUNAVAIL or ALTER could take hold of the transaction while it waits."""
        held = self.transaction.entity.all_held()
        return len(self.claims) + len(self.groups) > 0 or any(resource.kind == "facility" for resource, _ in held)

    def is_retried_on(self, subjects: list[Subject]) -> bool:
        """Tells whether it is on the retry chains of just these."""
        own = self.retried_on
        return len(own) == len(subjects) and all(own[at] is subjects[at] for at in range(len(own)))

    def parameter_changed(self, slot: i64) -> None:
        """Drops its user chain's index, if that is by this parameter."""
        chain = self.chain
        if chain is not None and chain.index is not None and chain.index.slot == slot:
            chain.index = None

    def stop_listening(self) -> None:
        """Takes the transaction off all its retry chains."""
        for subject in self.retried_on:
            listeners = subject.listeners
            if listeners is not None:
                listeners.pop(self, None)
                if not listeners:
                    subject.listeners = None
        self.retried_on.clear()


def transaction_of(entity: Entity) -> Transaction:
    """Returns the classic side of one of the kernel's entities."""
    return cast(Transaction, entity.request)
