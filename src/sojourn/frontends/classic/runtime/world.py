"""The state of a classic run, and the order in which its transactions move.

The clock, the event queue and the run loop are the kernel's. Both event chains are that queue: the current events
chain is the part that is due now. What differs is that time ties are shuffled, and that a transaction of higher
priority takes over between two blocks.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Final, cast, final

from librt.vecs import vec
from mypy_extensions import i64

from sojourn.errors import Fault
from sojourn.frontends.classic.runtime.names import Directory, Name
from sojourn.frontends.classic.runtime.numbers import counted
from sojourn.frontends.classic.runtime.random_streams import HStream, IndependentStream, RandomStream, WorldStream
from sojourn.frontends.classic.runtime.transaction import ChainMembership, Transaction, transaction_of
from sojourn.kernel.block import Block, Expression
from sojourn.kernel.component import Component, Subject
from sojourn.kernel.entity import Entity
from sojourn.kernel.events import Event
from sojourn.kernel.resource import Resource
from sojourn.kernel.simulation import Simulation
from sojourn.kernel.state import Owned, Saved, Transient
from sojourn.kernel.streams import UNIFORM, Stream, Streams
from sojourn.kernel.values import number_text

if TYPE_CHECKING:
    from sojourn.frontends.classic.runtime.block import ClassicBlock

NESTING: Final = 100
_ORIGINAL: Final = Streams(1, 0).key
_H_SPACING: Final = 100000
_LOW_STREAMS: Final = 32


def _scheduling_order(event: Event) -> int:
    return event.sequence


def _last_listener(subject: Subject) -> Subject | None:
    listeners = subject.listeners
    if listeners is None or len(listeners) == 0:
        return None
    last, _ = listeners.popitem()
    listeners[last] = None
    return last


@final
class World(Component):
    """Holds a classic run's blocks, names and random streams, and moves transactions between its chains."""

    def __init__(self, sim: Simulation, is_h: bool) -> None:
        super().__init__("classic world", "world", "")
        # Whether it follows GPSS/H where that differs from GPSS World.
        self.is_h: Final = is_h
        self.blocks: list[ClassicBlock] = []
        # Every name by its folded spelling; those that have been given a number from 10000 up; each type's entities.
        self.names: Saved[dict[str, Name]] = {}
        self.numbered: Saved[dict[int, Name]] = {}
        self.directories: Saved[dict[str, Directory]] = {}
        # Whether a plain run, which has the default seed, draws the original program's numbers.
        self.wants_original_streams: Saved[bool] = True
        self.first_stream: Saved[RandomStream] = _new_stream(sim, is_h, True, 1, 0)
        self.streams: Saved[dict[int, RandomStream]] = {}
        # The streams with low numbers again, to be found without a look-up.
        self._unseeded: Final = RandomStream()
        self._low_streams: Final[Transient[vec[RandomStream]]] = vec[RandomStream]([self._unseeded] * _LOW_STREAMS)
        # The seed and replication that the streams belong to. A restored run may have others.
        self.seeded_for: Saved[str] = sim.streams.key
        # The expression of each VARIABLE, FUNCTION and TABLE in the text, by a key that survives edits.
        self.definitions: dict[str, Expression] = {}
        # The time at which the current events chain was last filled. The clock's retry chain hears of each.
        self.instant: Saved[float] = 0.0
        self.clock: Final[Owned[Subject]] = Subject("clock")
        # Whether a transaction of higher priority than the moving one is ready.
        self.overtaken: Saved[bool] = False
        # Whether nothing in the model can reorder the current events chain, whose front may then bypass the heap.
        self.is_first_come = False
        # While a block that may refuse is being tried: what it has read.
        self.is_testing: Transient[bool] = False
        self.read_by_test: Transient[list[Subject]] = []
        # Whether nothing in the model takes hold of just any transaction that waits, so that the refused may form
        # files; and whether something does of the owners of facilities or the members of groups, who then may not.
        self.allows_files = False
        self.meddles = False
        # The arguments and temporaries of the procedure that is running, and how deep calls are nested.
        self.temporaries: Transient[list[object]] = []
        self.depth: Transient[i64] = 0
        self.statements_run: Transient[i64] = 0
        # The next command, and those that are left once the definitions at the top have been carried out.
        self.command: Saved[i64] = 0
        self.first_later_command: i64 = 0
        self.later_verbs: list[str] = []
        # How many STARTs there have been, the count of the latest, and whether the generators have been primed.
        self.starts: Saved[i64] = 0
        self.count: Saved[float] = 1.0
        self.primed: Saved[bool] = False
        self.data_streams: Saved[dict[str, Any]] = {}
        self.reports: Saved[list[dict[str, Any]]] = []
        # Whether the START under way prints a report; and the figures that a later RESET or CLEAR wiped.
        self.report_due: Saved[bool] = False
        self.wiped: Saved[dict[str, Any] | None] = None

    def reset(self, sim: Simulation) -> None:
        for block in self.blocks:
            block.entries = block.current

    def stream(self, sim: Simulation, number: float) -> RandomStream:
        """Returns the random stream with this number, which is made when it is first used."""
        if number == 1.0:
            return self.first_stream
        if 2.0 <= number < _LOW_STREAMS:
            generator = self._low_streams[i64(number)]
            if generator is not self._unseeded:
                return generator
        return self._other_stream(sim, number)

    def _other_stream(self, sim: Simulation, number: float) -> RandomStream:
        index = counted(number, "the number of a random stream", 1)
        if index != 1 and index not in self.streams:
            sim.count_part()
            self.seed(sim, index, 0)
        return self.first_stream if index == 1 else self.streams[index]

    def seed(self, sim: Simulation, index: int, state: int) -> None:
        """Starts a random stream afresh, as RMULT does. A state of 0 is the stream's usual first one."""
        self.use(index, _new_stream(sim, self.is_h, self.wants_original_streams, index, state))

    def use(self, index: int, generator: RandomStream) -> None:
        """Makes a generator the stream with this number."""
        if index == 1:
            self.first_stream = generator
        else:
            self.streams[index] = generator
            if index < _LOW_STREAMS:
                self._low_streams[index] = generator

    def block_at(self, number: float) -> ClassicBlock:
        """Returns the block at a location, counted from 1."""
        if not 1.0 <= number < float(len(self.blocks) + 1):
            raise Fault(f"there is no block {number_text(number)}: the model has {len(self.blocks)}")
        return self.blocks[i64(number) - 1]

    def enter_call(self) -> None:
        """Counts one more nested call of a variable, function or procedure. The caller lowers `depth` afterwards."""
        if self.depth == 0:
            self.statements_run = 0
        self.depth += 1
        self.count_statement()
        if self.depth > NESTING:
            raise Fault(f"variables, functions and procedures call each other more than {NESTING} deep")

    def count_statement(self) -> None:
        """Counts one step of the present evaluation, and stops one that never ends."""
        self.statements_run += 1
        if self.statements_run > 20_000_000:
            raise Fault("one evaluation takes more than 20,000,000 steps", "look for a loop that never ends")

    def create(
        self, sim: Simulation, origin: Block, born: float, priority: float, destination: ClassicBlock
    ) -> Transaction:
        """Makes a transaction that is to enter `destination` first. It is not scheduled yet."""
        entity = sim.population.create(origin, born, priority, False)
        if entity.request is None:
            entity.request = Transaction(entity)
        transaction = transaction_of(entity)
        transaction.destination = destination
        transaction.family = entity.id
        transaction.marked = born
        transaction.assigned = 0
        transaction.was_refused = False
        transaction.traced = False
        return transaction

    def destroy(self, sim: Simulation, entity: Entity) -> None:
        """Ends a transaction. It may be inside a queue or a storage, whose contents then stay as they are."""
        if entity.holds_anything():
            for resource, _ in entity.all_held():
                if resource.kind == "facility":
                    raise Fault(f"the transaction ends while it owns facility {resource.name}", "RELEASE it first")
                entity.set_held(resource, 0.0)
        transaction = transaction_of(entity)
        chains = transaction.chains
        if chains is not None:
            transaction.chains = None
            for group in chains.groups:
                del group.members[transaction]
                group.announce(sim)
            for facility in chains.claims:
                facility.interrupted.remove(transaction)
        entity.block.abandoned(sim)
        sim.end(entity)

    def make_ready(self, sim: Simulation, entity: Entity) -> None:
        """Puts a transaction on the current events chain, behind those of its priority."""
        if self.is_first_come and not sim.events.is_more_due():
            sim.wake(entity)
            return
        sim.events.insert(sim.events.now, entity)
        if entity.priority > sim.active.priority:
            self.reconsider()

    def reconsider(self) -> None:
        """Has the moving transaction give way, before its next block, to any of higher priority.

        In GPSS/H it goes on all the same, until it stops.
        """
        self.overtaken = not self.is_h

    def may_move(self, sim: Simulation, entity: Entity) -> bool:
        """Tells whether a transaction that the event queue has given may move now.

        The first of a new instant is put back if others are tied with it.
        """
        self.overtaken = False
        events = sim.events
        if events.now == self.instant:
            return True
        self.instant = events.now
        if self.clock.listeners is None and not events.is_more_due():
            return True
        self._fill_current_chain(sim, entity)
        return False

    def _fill_current_chain(self, sim: Simulation, first: Entity) -> None:
        """Puts the transactions that are due together on the current events chain: shuffled, or in GPSS/H as
        scheduled.
        """
        events = sim.events
        due: list[Event] = [first]
        while events.next_time() == events.now:
            due.append(events.take())
        due.sort(key=_scheduling_order)
        tied = [event for event in due if isinstance(event, Entity)]
        sim.charge(len(due))
        while tied:
            events.insert(events.now, tied.pop(0 if self.is_h else self.first_stream.below(len(tied))))
        for event in due:
            if not isinstance(event, Entity):
                events.insert(events.now, event)
        self.clock.announce(sim)

    def begin_test(self) -> None:
        """Starts noting what is read, so that a refused transaction can wait for it to change."""
        if len(self.read_by_test) > 0:
            self.read_by_test.clear()
        self.is_testing = True

    def retry_later(self, sim: Simulation, entity: Entity, block: ClassicBlock) -> None:
        """Puts a transaction that a block has refused on the retry chain of everything that the test has just read."""
        if not self.read_by_test:
            raise Fault(
                "the transaction is refused for good: nothing that this test reads can change while it waits",
                "give the test an exit, or test a savevalue instead of a parameter or an EQU name",
            )
        chains = transaction_of(entity).membership(self)
        ahead = self._refused_likewise(chains, block) if self.allows_files else None
        if (ahead is not None or chains.behind is not None) and not block.treats_all_alike(sim):
            ahead = None
            self.call_next(sim, chains)
        if ahead is not None:
            ahead.lead(chains)
            return
        for subject in self.read_by_test:
            subject.subscribe(chains)
            chains.retried_on.append(subject)

    def _refused_likewise(self, chains: ChainMembership, block: ClassicBlock) -> ChainMembership | None:
        """The one that a transaction would stand right behind on all its retry chains, if that waits for the same."""
        other = _last_listener(self.read_by_test[0])
        if not isinstance(other, ChainMembership) or not other.is_retried_on(self.read_by_test):
            return None
        transaction = other.transaction
        is_alike = (
            transaction.entity.priority == chains.transaction.entity.priority
            and (transaction.destination or transaction.entity.block) is block
            and all(_last_listener(subject) is other for subject in self.read_by_test)
        )
        return other if is_alike and not (self.meddles and (other.is_exposed() or chains.is_exposed())) else None

    def call_next(self, sim: Simulation, first: ChainMembership) -> None:
        """Has the next of a file lead that, from the place on the current events chain that its first has left."""
        following = first.behind
        if following is None:
            return
        following.last = None if first.last is following else first.last
        first.behind = None
        first.last = None
        if self.is_first_come:
            sim.wake_first(following.transaction.entity)
        else:
            sim.events.insert_ahead(sim.events.now, following.transaction.entity)

    def admit(self, sim: Simulation, resource: Resource, transaction: Transaction) -> None:
        """Takes a transaction off a delay or pending chain, and into the block that refused it."""
        entity = transaction.entity
        resource.queue.remove(sim.events.now, transaction)
        transaction.resource = None
        block = cast("ClassicBlock", transaction.destination)
        if block.has_move_hooks or self.is_h:
            cast("ClassicBlock", entity.block).count_move(sim, entity, block)
        else:
            # The same, without the cost of checking the cast.
            entity.block.abandoned(sim)
            block.current += 1
        if sim.watcher is not None:
            sim.watcher.entering(sim, entity, block)
        block.entries += 1
        entity.block = block
        transaction.destination = block.following
        if not entity.pending and entity is not sim.active:
            self.make_ready(sim, entity)

    def take_off_future_chain(self, sim: Simulation, entity: Entity) -> float:
        """Cancels a transaction's delay. Returns what was left of it, or -1 if it was in none."""
        left = sim.events.time_of(entity) - sim.now if entity.pending else 0.0
        if left <= 0.0:
            return -1.0
        sim.events.cancel(entity)
        return left

    def detach(self, sim: Simulation, transaction: Transaction) -> None:
        """Takes a transaction off its delay, pending, user, match and retry chains."""
        resource = transaction.resource
        if resource is not None:
            resource.queue.remove(sim.now, transaction)
            transaction.resource = None
            sim.tell("withdraw", transaction.entity, resource, transaction.amount)
        chains = transaction.chains
        if chains is not None:
            chains.stop_listening()
            chains.delay_left = -1.0
            chains.stalled = False
            if chains.chain is not None:
                chains.chain.remove(sim, chains.chain.members.index(transaction))
            if chains.meeting is not None:
                chains.meeting.leave_match_chain(transaction)

    def displace(self, sim: Simulation, transaction: Transaction, destination: ClassicBlock) -> None:
        """Takes a transaction from wherever it waits, and sends it to another block."""
        entity = transaction.entity
        self.take_off_future_chain(sim, entity)
        self.detach(sim, transaction)
        transaction.destination = destination
        if not entity.pending and entity is not sim.active:
            self.make_ready(sim, entity)

    def remove_everyone(self, sim: Simulation) -> None:
        """Ends every transaction, as CLEAR does."""
        if sim.recorder is not None:
            sim.recorder.cut_short(sim)
        everyone = sim.population.alive()
        for entity in everyone[::-1]:
            self.detach(sim, transaction_of(entity))
        for entity in everyone:
            sim.events.cancel(entity)
            for resource, _ in entity.all_held():
                entity.set_held(resource, 0.0)
            self.destroy(sim, entity)
        sim.population.created = 0


def _new_stream(sim: Simulation, is_h: bool, original: bool, index: int, state: int) -> RandomStream:
    """Makes a stream: the original program's if that is wanted and the run is a plain one, else an independent one."""
    if not original or sim.streams.key != _ORIGINAL:
        return IndependentStream(Stream(sim.streams, f"RN{index} {state}", UNIFORM))
    if is_h:
        return HStream(state or index * _H_SPACING)
    return WorldStream(state or (index - 1) % 2147483646 + 1)
