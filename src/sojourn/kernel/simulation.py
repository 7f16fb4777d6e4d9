"""The state of one run, and the operations that blocks and components are built from. `loop` moves it."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Callable
from typing import TYPE_CHECKING, Final, final

from mypy_extensions import i64

from sojourn.errors import Fault
from sojourn.kernel import lifecycle, limits, loop
from sojourn.kernel.arbiter import Arbiter
from sojourn.kernel.block import Block
from sojourn.kernel.component import Component, Subject, Variable, WorkingClock
from sojourn.kernel.decimals import add
from sojourn.kernel.entity import READY, Entity
from sojourn.kernel.events import DELAY, YIELD, EventQueue
from sojourn.kernel.notices import Notices
from sojourn.kernel.population import Population
from sojourn.kernel.state import Owned, Saved, Transient
from sojourn.kernel.streams import Streams
from sojourn.kernel.suspension import freeze_delay, share_delay
from sojourn.kernel.values import fold
from sojourn.kernel.watchers.base import Both, Watcher

if TYPE_CHECKING:
    from sojourn.errors import Span
    from sojourn.kernel.blocks.cases import Cases
    from sojourn.kernel.frames import Frame
    from sojourn.kernel.outputs import Output
    from sojourn.kernel.procedure import Procedure
    from sojourn.kernel.records.recorder import Recorder
    from sojourn.kernel.resource import Resource
    from sojourn.kernel.timeline import Timeline
    from sojourn.kernel.watchers.drawing import Figure


@final
class Simulation:
    """One run of a model: its clock, events, entities and named parts. Blocks and components get it as `sim`."""

    def __init__(self, seed: int = 1, replication: int = 0) -> None:
        self.events: Final[Saved[EventQueue]] = EventQueue()
        # Stands in where an expression is evaluated for no entity.
        self.nobody: Final = Entity(Block())
        self.population: Final[Owned[Population]] = Population(self.nobody)
        self.notices: Final = Notices()
        self.watcher: Watcher | None = None
        # It is among the watchers too.
        self.recorder: Recorder | None = None
        # Blocks and events left in this slice.
        self.budget: Transient[i64] = 0
        # The parts of this slice that went on heavy work, and that a pause gave up.
        self.charged: Transient[i64] = 0
        self.unused: Transient[i64] = 0
        # How many of the pending events are Background ones.
        self.background: Saved[i64] = 0
        # The entities that have been woken and have not moved yet.
        self.ready: Saved[i64] = 0
        self.first_ready: Saved[Entity] = self.nobody
        self.last_ready: Saved[Entity] = self.nobody
        # Whether the arbiter wants to look at the run when this instant ends.
        self.review_due: Transient[bool] = True
        # Whether a joint request has waited in a queue with an ORDER of its own, which a ring of them needs.
        self.rings_possible: Transient[bool] = False
        self.arbiter = Arbiter()
        self.spare_frames: Transient[Frame | None] = None
        # Counts of visible entities since the statistics were reset.
        self.arrived: Saved[i64] = 0
        self.ended: Saved[i64] = 0
        self.requests: Saved[i64] = 0
        self.terminations_left: float = math.inf
        # The entity that is moving and, when a slice ends before it stops, the block that it enters next.
        self.active: Saved[Entity] = self.nobody
        self.upcoming: Saved[Block | None] = None
        self.upcoming_announced: Transient[bool] = False
        # Whose parameters MY$ reads, what ITEM$ is, and who wants to know which names an expression resolves.
        self.asker: Transient[Entity] = self.nobody
        self.item: Transient[object] = 0.0
        self.reader: Transient[Subject | None] = None
        # The declaration at fault if something fails now, when that is not the active entity's block.
        self.blame: Transient[Span | None] = None
        self.read_a_blank: Transient[bool] = False

        self.streams: Saved[Streams] = Streams(seed, replication)
        # Its dates and hours of the day, if the model uses any.
        self.timeline: Timeline | None = None
        self.cases: Cases | None = None
        # By folded name.
        self.variables: dict[str, Variable] = {}
        self.components: dict[str, Component] = {}
        self.procedures: dict[str, Procedure] = {}
        self.outputs: list[Output] = []
        self.slots: dict[str, int] = {}
        self.parameter_names: list[str] = []
        self.entity_slot: i64 = -1
        # The blocks of the model's text, in order.
        self.blocks: list[Block] = []
        self.places: dict[str, Figure] = {}
        self.graphics: dict[str, Figure] = {}
        self.started: Transient[bool] = False
        # Why the run ended itself: "count" or "stop"; "" while it has not.
        self.stop: Saved[str] = ""
        # With a time limit, Background events happen even when there are no others.
        self.has_time_limit = False
        # How many subscriptions and unanswered requests the outside world may yet answer.
        self.inputs_awaited: Transient[i64] = 0
        # What every facility and storage must be ready for, because the model does it to ones found by name.
        self.ledgers_wanted = False
        self.states_wanted = False
        self.capacities_vary = False
        self.measured_from: Saved[float] = 0.0
        self.reports_classes = True
        # In a study: the section, name and length of each queue at the end of the warm-up.
        self.first_queues: Transient[list[tuple[str, str, object]]] = []
        self.log: Saved[deque[tuple[float, str]]] = deque(maxlen=limits.LOG_LINES)
        self.lines_logged: Saved[i64] = 0
        self.printer: Callable[[float, str], None] | None = None
        self._parts: Transient[i64] = 0
        # Those of the request that the active entity is making, until it is granted or queued.
        self.terms: Transient[object] = None
        self.deferrals: Transient[i64] = 0
        # The id of the entity that a full queue has just turned away, until its block has seen that.
        self.turned_away: Transient[i64] = 0
        # Counts the grants and other changes after which an ORDER's expression is evaluated again.
        self.changes: Transient[i64] = 0
        self._unsettled: Transient[list[Resource]] = []
        # The ids of companions whose entities have ended.
        self.to_cancel: Transient[deque[int]] = deque()

    @property
    def now(self) -> float:
        """The time on the model's clock."""
        return self.events.now

    def advance(self, steps: i64, until: float) -> bool:
        """Runs a slice of about `steps` blocks and events, none after `until`. Returns whether it stopped early."""
        return loop.advance(self, steps, until)

    def idle(self) -> bool:
        """Returns whether nothing more can happen to any entity."""
        return loop.idle(self)

    # The parts of the model

    def slot(self, name: str) -> i64:
        """Returns where entities keep the parameter of this name, which is made if it is new."""
        key = fold(name)
        if key not in self.slots:
            self.slots[key] = len(self.parameter_names)
            self.parameter_names.append(name)
        return self.slots[key]

    def count_part(self) -> None:
        """Counts one more named thing, and raises Fault if the model has too many."""
        self._parts += 1
        self.charge(50)
        if self._parts > limits.NAMED_PARTS:
            raise Fault(f"a model may have at most {limits.NAMED_PARTS:,} resources, tables, items and savevalues")

    def add_variable(self, variable: Variable) -> None:
        """Adds a savevalue to the model."""
        self.count_part()
        self.variables[fold(variable.name)] = variable

    def drop_last_variable(self) -> None:
        """Undoes the latest `add_variable`."""
        self.variables.popitem()
        self._parts -= 1

    def add(self, component: Component) -> None:
        """Adds a component under a name that must be free, and starts it if the run is under way."""
        key = fold(component.name)
        if key in self.components:
            raise Fault(f"there is already a {self.components[key].kind} called {component.name}")
        self.count_part()
        self.components[key] = component
        if self.started:
            component.start(self)
            if self.recorder is not None:
                self.recorder.states.look_at(self, component)

    def start(self) -> None:
        """Starts the components and then the blocks, which schedule the first events."""
        self.started = True
        for component in list(self.components.values()):
            self.blame = component.span
            component.start(self)
        for block in self.blocks:
            self.blame = block.span
            block.start(self)
        self.blame = None

    def reset_statistics(self) -> None:
        """Forgets all that has been measured, as at the end of a warm-up."""
        self.measured_from = self.now
        self.arrived = 0
        self.ended = 0
        for block in self.blocks:
            block.entries = 0
        for variable in self.variables.values():
            if variable.is_counter:
                variable.set_number(self, 0.0)
        for component in self.components.values():
            component.reset(self)
        if self.watcher is not None:
            self.watcher.statistics_reset(self)

    def begin_measuring(self) -> None:
        """Resets the statistics, and lets what follows one hear that it is 0 again."""
        self.reset_statistics()
        for component in list(self.components.values()):
            component.announce(self)

    def blank(self) -> float:
        """Returns what a model reads for a figure that has no value, such as the mean of nothing."""
        self.read_a_blank = True
        return 0.0

    # Watchers and the log

    def watch(self, watcher: Watcher) -> None:
        """Adds a watcher, which hears of everything after those that are there."""
        self.watcher = watcher if self.watcher is None else Both(self.watcher, watcher)

    def tell(self, what: str, entity: Entity, subject: Component | None, amount: float) -> None:
        """Tells the watchers that something has happened, as `Watcher.happened` describes."""
        if self.watcher is not None:
            self.watcher.happened(self, what, entity, subject, amount)

    def write_log(self, text: str) -> None:
        """Adds a line to the model's log, and prints it if there is a printer."""
        self.lines_logged += 1
        self.log.append((self.now, text))
        self.charge(20)
        if self.printer is not None:
            self.printer(self.now, text)

    # Ending a slice, or the run

    def charge(self, steps: i64) -> None:
        """Counts work that is worth many steps, so that a slice stays short."""
        self.budget -= steps
        self.charged += steps

    def pause(self) -> None:
        """Ends the slice after the present block."""
        self.unused += max(self.budget, 0)
        self.budget = min(self.budget, 0)

    def finish(self, reason: str) -> None:
        """Ends the run after the present block."""
        self.stop = reason
        self.pause()

    def count_termination(self, count: float) -> None:
        """Counts towards START, and ends the run when that is reached."""
        self.terminations_left -= count
        if self.terminations_left <= 1e-9:
            self.finish("count")

    # Delays

    def delay(self, entity: Entity, duration: float) -> None:
        """Schedules the entity's next move after `duration`. A delay of 0 lets the others of this instant go first."""
        time = self.events.time_after(duration)
        entity.rank = DELAY if duration > 0.0 else YIELD
        self.events.insert(time, entity)
        self._delayed(entity, duration, time, None)

    def delay_until(self, entity: Entity, time: float) -> None:
        """Delays an entity until a time, which no suspension puts off."""
        entity.block.ends_on_time = True
        entity.rank = DELAY if time > self.now else YIELD
        self.events.at(time, entity)
        self._delayed(entity, add(time, -self.now), time, None)

    def delay_working(self, entity: Entity, duration: float, clock: WorkingClock) -> None:
        """Delays an entity for a time that passes only while a calendar is open, also after a suspension."""
        time = clock.after_working(self.now, duration)
        entity.rank = DELAY if time > self.now else YIELD
        entity.extra()
        entity.observed = True
        self.events.insert(time, entity)
        self._delayed(entity, duration, time, clock)

    def _delayed(self, entity: Entity, duration: float, time: float, clock: WorkingClock | None) -> None:
        entity.delay_length = duration
        self.tell("delay", entity, None, duration if clock is None else time - self.now)
        if entity.observed:
            if entity.extras is not None:
                entity.extras.delay_clock = clock
                entity.extras.restarts = 0
                entity.extras.longest_done = 0.0
                entity.extras.new_length = -1.0
            self.tell_holdings(entity, time)
            if entity.halted:
                freeze_delay(self, entity)
            elif entity.extras is not None and entity.extras.processor is not None:
                share_delay(self, entity)

    def tell_holdings(self, entity: Entity, until: float) -> None:
        """Tells each resource that the entity holds until when it works."""
        if entity.held is not None:
            entity.held.holder_works(self, entity, until)
        holding = entity.holdings
        while holding is not None:
            if holding.resource is not None:
                holding.resource.holder_works(self, entity, until)
            holding = holding.next

    def unschedule(self, entity: Entity) -> None:
        """Takes the entity's next move out of the event queue, if it is there."""
        if self.events.cancel(entity):
            if entity.block.in_background:
                self.background -= 1
        elif entity.extras is not None and entity.extras.processor is not None:
            entity.extras.processor.stop(self, entity)

    # Serving queues

    def settle(self, resources: list[Resource]) -> None:
        """Serves the resources, now or, if this is called from serving others, after those: recursion could crash."""
        self.defer_serving()
        self._unsettled.extend(resources)
        self.end_deferring()

    def defer_serving(self) -> None:
        """Starts a change of several steps, such as giving back two things, that must not be served half way."""
        self.deferrals += 1

    def end_deferring(self) -> None:
        """Ends what `defer_serving` started. The outermost call serves all that was put off."""
        if self.deferrals == 1 and len(self._unsettled) > 0:
            self._serve_unsettled()
        self.deferrals -= 1

    def _serve_unsettled(self) -> None:
        while len(self._unsettled) > 0:
            changed = self._unsettled
            self._unsettled = []
            lent = changed
            if len(changed) > 1 or not changed[0].is_lent:
                lent = [resource for resource in changed if resource.is_lent]
            if len(lent) > 0:
                self.arbiter.serve(self, lent)
            for resource in changed:
                if not resource.is_lent:
                    resource.serve_now(self)

    def press_claim(self, entity: Entity) -> None:
        """Lets a victim preempt, if it may, now that it lacks nothing else."""
        extras = entity.extras
        if extras is not None and extras.suspensions == 1 and len(extras.reclaims) == 1:
            resource = extras.reclaims[0].resource
            if resource is not None and len(resource.queue.preempters) > 0:
                self.settle([resource])

    # Waking, starting and ending entities

    def wake(self, entity: Entity) -> None:
        """Has the entity move in this instant, once the active one and those woken before it have stopped."""
        if entity.index >= 0:
            self.events.cancel(entity)
        entity.index = READY
        if self.ready == 0:
            self.first_ready = entity
        else:
            self.last_ready.next_in_line = entity
        self.last_ready = entity
        self.ready += 1

    def wake_first(self, entity: Entity) -> None:
        """Has the active entity, which is about to stop, go on before any other."""
        entity.index = READY
        if self.ready == 0:
            self.last_ready = entity
        else:
            entity.next_in_line = self.first_ready
        self.first_ready = entity
        self.ready += 1

    def woken(self) -> list[Entity]:
        """Returns the entities that will move before the next event, in order."""
        found: list[Entity] = []
        entity = self.first_ready
        for _ in range(self.ready):
            if entity.id != 0:
                found.append(entity)
            entity = entity.next_in_line
        return found

    def react(self, procedure: Procedure | None, cause: Entity) -> None:
        """Has a new virtual entity run a hook's procedure, if there is one, with the parameters of its cause."""
        if procedure is not None:
            if procedure.noting is not None:
                procedure.noting.value(self, cause)
            self.wake(lifecycle.offspring(self, procedure, cause, True))

    def begin(self, entity: Entity) -> None:
        """Counts an entity's arrival and tells the watchers, when it first moves."""
        if not entity.virtual:
            self.arrived += 1
        self.tell("start", entity, None, 0.0)

    def end(self, entity: Entity) -> None:
        """Ends the active entity, which must have given everything back."""
        if entity.holds_anything():
            raise _still_holding(entity)
        self.remove(entity)

    def remove(self, entity: Entity) -> None:
        """Counts the end of an entity that holds and awaits nothing, and keeps its object for another."""
        if not entity.virtual:
            self.ended += 1
            if self.cases is not None:
                self.cases.note_end(self, entity)
        extras = entity.extras
        if extras is not None and extras.load is not None:
            extras.load.give_back(self, entity)
        self.tell("end", entity, None, 0.0)
        self.population.retire(entity)
        entity.halted = False
        entity.observed = False
        if entity.extras is not None:
            lifecycle.end_relations(self, entity)
        if entity.index == READY:
            entity.halted = True
        else:
            self.population.recycle(entity)


def _still_holding(entity: Entity) -> Fault:
    held = " and ".join(f"{resource.kind} {resource.name}" for resource, _ in entity.all_held())
    return Fault(f"the entity ends while still in {held}", "RELEASE, LEAVE or DEPART it first, on every path")
