"""One run of a Python model: its clock, its processes and its event queue."""

from __future__ import annotations

import math
from collections.abc import Awaitable, Callable, Coroutine, Iterable, Sequence
from functools import cached_property, partial
from hashlib import blake2b
from typing import TYPE_CHECKING, Any, TypeVar, cast

from sojourn.errors import Fault
from sojourn.frontends.python import arrivals, blame, hooks
from sojourn.frontends.python.callbacks import Callback
from sojourn.frontends.python.clock_reading import ClockWatch, Reading, unforeseeable
from sojourn.frontends.python.driver import handles
from sojourn.frontends.python.driver.awaitables import Outcome, Steps
from sojourn.frontends.python.driver.routine import Launch, real
from sojourn.frontends.python.driver.seizing import Allocation, Seizing, seize_all
from sojourn.frontends.python.driver.verbs import Computed, Drawing, Timing, require_function
from sojourn.frontends.python.expressions import Varying, expression, predicate
from sojourn.frontends.python.first import First
from sojourn.frontends.python.fitted import Fitted
from sojourn.frontends.python.process import Process
from sojourn.frontends.python.reading import WAITING
from sojourn.kernel import streams
from sojourn.kernel.alternatives import Alternative, Delaying, Outliving, Passing
from sojourn.kernel.blocks.arrivals import Generate, Rates, Spread
from sojourn.kernel.component import WorkingClock
from sojourn.kernel.decimals import add
from sojourn.kernel.entity import Entity
from sojourn.kernel.events import bad_delay
from sojourn.kernel.following import Followed
from sojourn.kernel.lending.seizable import release_all
from sojourn.kernel.moments import point_in_time
from sojourn.kernel.passage import Passage
from sojourn.kernel.values import finite, fold, whole
from sojourn.runs.run import Point as Point
from sojourn.runs.setup import Setup
from sojourn.runs.timed_rows import give_rows

if TYPE_CHECKING:
    from numpy.random import Generator

    from sojourn.frontends.python.reading.forms import Forms
    from sojourn.frontends.python.variables import Savevalue

T = TypeVar("T")
Time = float | Drawing | Fitted


class Environment(Timing):
    """One run of a Python model, as its function is given it: the clock, the processes and the event queue.

    Every wait takes a `name`, which shows in the results and in `process.at`. Every wait in a queue takes a `patience`
    or a `deadline`, and raises GaveUp if that comes first. A wait in which the process is aborted raises Interrupted.
    """

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup.sim, Process)
        self.setup = setup
        self._tests: dict[Entity, Callable[[], object]] = {}
        setup.closers.append(self._close)

    if TYPE_CHECKING:

        @property
        def now(self) -> float:
            """The simulated time."""

        @property
        def process(self) -> Process[Any]:
            """The process that is running."""

    @property
    def measured(self) -> float:
        """The time that the statistics cover: since the warm-up."""
        now, since = self.now, self.sim.measured_from
        return now - since if isinstance(now, Reading) else add(now, -since)

    @cached_property
    def rng(self) -> Generator:
        """A NumPy generator that is seeded from the run's seed and replication.

        It is one stream for all its uses. `env.rng.spawn(n)` gives n independent ones, for arrivals and services apart.
        """
        generator = self._generator()
        self.setup.on_reseed.append(partial(self._reseed, generator))
        return generator

    def _reseed(self, generator: Generator) -> None:
        generator.bit_generator.state = self._generator().bit_generator.state

    def _generator(self) -> Generator:
        from numpy.random import PCG64DXSM, Generator

        digest = blake2b(f"{self.sim.streams.key} rng".encode(), digest_size=32).digest()
        return Generator(PCG64DXSM(int.from_bytes(digest, "little")))

    def spawn(
        self,
        coroutine: Coroutine[Any, Any, T],
        *,
        after: Time | None = None,
        priority: float | None = None,
        visible: bool = True,
        attached: bool = False,
        count: float = 0,
    ) -> Process[T]:
        """Starts a process, which first moves when the running one stops. It has its parent's parameters.

        Args:
            coroutine: A call of an `async def`, such as `customer()`.
            after: A time to wait before it starts, or a distribution.
            priority: Its priority, if not its parent's. Higher goes first.
            visible: Whether it is drawn, and counted as an entity.
            attached: Whether it is cancelled when its parent ends.
            count: How much its end counts towards the run's `start`.

        Returns:
            The new process. Awaiting it gives what its function returns.
        """
        process: Process[T] = handles.spawn(self.driver, coroutine, after, priority, visible, attached, count)
        self.setup.can_move = True
        if count:
            self.setup.can_count = True
        return process

    def generate(
        self,
        function: Callable[[], Coroutine[Any, Any, object]],
        every: Varying | None = None,
        *,
        first: Varying | Point | None = None,
        limit: float | None = None,
        priority: Varying = 0,
        batch: Varying | None = None,
        spread: Varying | None = None,
        rates: Sequence[tuple[float, float]] | Any = None,
        rows: Any = None,
        time: str | None = None,
        repeat: bool = False,
        scale: float = 1,
        calendar: Any = None,
        count: float = 0,
        name: str | None = None,
    ) -> None:
        """Starts a process again and again: at intervals, as a Poisson stream, or for the rows of a table.

        Args:
            function: An `async def`, which is called with no arguments for each arrival.
            every: The time between arrivals: a number, a distribution or a function.
            first: The time to the first arrival, or its date. By default, one interval.
            limit: How many processes to start in all. `math.inf` says that something else ends the run.
            priority: The priority of each: a number, a distribution or a function.
            batch: How many arrive together.
            spread: Each starts up to this much later than it is due, uniformly. That puts no other arrival off.
            rates: Pairs of a duration and an arrival rate, from time 0, instead of `every`. Or a table, as dicts or a
                data frame, of `weekday`, `hour`, `rate` and perhaps `class`, which becomes `process["class"]`. Or the
                rates that `fit` has found.
            rows: A data frame, or a list of dicts. One process starts for each row, with the columns as its parameters.
            time: The column of `rows` with the times of arrival, or two as "date+time", instead of `every`. Dates are
                placed by the run's start and zone.
            repeat: Whether the `rates` cycle for ever. Otherwise they end the stream. A table by the hour always does.
            scale: Multiplies the `rates`.
            calendar: A `Calendar`. The generator's clock stands still while it is closed, and nobody arrives.
            count: How much the end of each counts towards the run's `start`.
            name: Its name in the results. By default, the function's.
        """
        if not callable(function):
            getattr(function, "close", bool)()
            raise Fault("generate needs a function that it can call for each arrival", "leave out the brackets")
        name = name or getattr(function, "__name__", "arrivals")
        most = math.inf if limit in (None, math.inf) else float(whole(real(limit, "the limit"), "the limit"))
        clock = None if calendar is None else getattr(calendar, "component", calendar)
        if clock is not None and not isinstance(clock, WorkingClock):
            raise Fault(f"calendar= takes a Calendar, not {calendar!r:.60}")
        rank = expression(self, priority, "the priority")
        records = None if rows is None else arrivals.rows_of(self.sim, rows)
        if records is not None:
            most = min(most, float(len(records)))
        if time is not None:
            arrivals.check_timed(time, rows, every=every, first=first, batch=batch, rates=rates, calendar=calendar)
        if hasattr(rates, "as_rates"):
            rates, repeats = cast(Any, rates).as_rates(self.setup.unit)
            repeat = repeat or repeats
        if rates is None:
            pace = arrivals.interval_pace(self, every, first, repeat, scale, most, clock)
        elif every is not None or first is not None:
            raise Fault("rates= cannot be given together with every= or first=")
        else:
            pace, rank = arrivals.rate_pace(self, name, rates, repeat, scale, clock, rank)
        late = None
        if spread is not None:
            stream = self.sim.streams.stream(f"block {fold(name)}/spread#1", streams.UNIFORM)
            late = Spread(expression(self, spread, "the spread"), stream)
        source = Generate(pace, late, most, rank)
        source.clock = clock
        if records is not None:
            give_rows(source, records, time, self.setup)
        source.batch = None if batch is None else expression(self, batch, "the size of a batch")
        source.next = launch = Launch(self.driver, function, self._counted(count))
        launch.part_of = self.driver.add_row(source, "GENERATE", name, blame.caller())
        self.setup.can_move = True
        if limit is None and rows is None and (not isinstance(pace, Rates) or pace.repeat):
            self.setup.endless = self.setup.endless or source.span
        if self.sim.started:
            source.start(self.sim)

    def _counted(self, count: float) -> float:
        counted = handles.counted(count)
        self.setup.can_count |= counted > 0.0
        return counted

    def schedule(
        self,
        function: Callable[..., object],
        *arguments: object,
        after: Time | None = None,
        at: float | str | None = None,
        priority: float = 0,
    ) -> Callback:
        """Calls a plain function later. The function cannot wait, but it can spawn, wake and cancel.

        Args:
            function: What to call.
            *arguments: What to call it with.
            after: How long from now: a time, or a distribution.
            at: The time or date, instead of `after`.
            priority: Of callbacks due at one time, the higher goes first.

        Returns:
            The callback, by which the call can be moved or cancelled.
        """
        callback = Callback(self.driver, function, arguments, finite(real(priority, "the priority")))
        callback.move(after=cast(Any, self.driver.drawn(after)), at=at)
        self.setup.can_move = True
        return callback

    def delay_until(
        self, time: Point, *, name: str | None = None, state: str = "", priority: float | None = None
    ) -> Awaitable[None]:
        """Waits for the clock to reach a time.

        Args:
            time: The time or date, which cannot be in the past.
            name: What this wait is called in the results and in `process.at`.
            state: What the time is called in the states of the facilities that the process holds.
            priority: Of delays that end together, the higher ends first. By default, the process's.
        """
        self.begin("delay_until", name).block.activity = fold(state)
        end = real(point_in_time(self.sim, time), "the time")
        if not end < math.inf:
            raise bad_delay(end, "time")
        delay = Delaying(self.sim, end, True, None)
        delay.priority = None if priority is None else finite(real(priority, "the priority"))
        return self.attempt(delay)

    def time_at(self, date: Point | None) -> float:
        """Returns the time at a date.

        Args:
            date: Such as `"2027-03-22 08:30"`, or a `datetime`. A time stands for itself, and None for now.
        """
        if isinstance(self.now if date is None else date, Reading) and self.reading is not None:
            raise unforeseeable()
        return self.now if date is None else finite(real(point_in_time(self.sim, date), "the time"))

    def date(self, time: Point | None = None) -> str:
        """Returns the local date and time, as `"2027-03-22 08:30"`.

        Args:
            time: Of which time. By default, now.
        """
        return self.setup.timeline("work out a date").date(self.time_at(time))

    def hour(self, time: Point | None = None) -> int:
        """Returns the local hour of the day, from 0 to 23.

        Args:
            time: Of which time or date. By default, now.
        """
        return int(self.setup.timeline("work out the hour").hour(self.time_at(time)))

    def weekday(self, time: Point | None = None) -> int:
        """Returns the day of the week, from 1 for Monday to 7.

        Args:
            time: Of which time or date. By default, now.
        """
        return int(self.setup.timeline("work out the weekday").weekday(self.time_at(time)))

    def seize(
        self,
        *resources: Seizing,
        amount: Time = 1,
        priority: float | None = None,
        patience: Time | None = None,
        deadline: Point | None = None,
        name: str | None = None,
    ) -> Allocation:
        """Takes several resources all together. The process holds none of them while it waits.

        Args:
            *resources: Facilities, storages and pools.
            amount: How much of each.
            priority: The priority of this request, if not the process's. Higher goes first.
            patience: How long to wait at most: a time, or a distribution.
            deadline: The time or date at which to give up, instead of `patience`.
            name: What this wait is called in the results and in `process.at`.

        Returns:
            One allocation for them all, to await or to enter with `async with`.

        Raises:
            GaveUp: The patience ran out, or the deadline came, first.
        """
        return seize_all(self.driver.begin("seize", name, patience, deadline), resources, amount, priority)

    def release_all(self) -> None:
        """Gives back every facility and storage that the process holds, if any."""
        if not self.driver.unwinding():
            release_all(self.sim, self.entity("release_all"))

    @property
    def first(self) -> First:
        """Waits for the first of several things: `await env.first(*waits, patience=None, deadline=None, name=None)`.

        Write the waits within its brackets, as in `number, value = await env.first(desk.seize(), calls.receive())`.
        They are begun together; one wins, and the others are withdrawn. It gives a `Winner`: the place of that wait,
        and its result. A wait may be a seize, use, send, receive, put, get, wait, hold, suspend, wait_until, wait_for,
        join, transport, access, convey, delay or delay_until, or a process. It raises GaveUp if the patience runs out,
        and Dropped if every wait is dropped.
        """
        # Python evaluates this before the arguments, whose verbs would otherwise act as they are called.
        self.driver.is_gathering = self.driver.current is not None
        return First(self)

    def wait_for(
        self,
        *processes: Process[Any],
        patience: Time | None = None,
        deadline: Point | None = None,
        name: str | None = None,
    ) -> Awaitable[None]:
        """Waits until all the processes have ended.

        Args:
            *processes: What `spawn` returned.
            patience: How long to wait at most: a time, or a distribution.
            deadline: The time or date at which to give up, instead of `patience`.
            name: What this wait is called in the results and in `process.at`.

        Raises:
            GaveUp: The patience ran out, or the deadline came, first.
        """
        self.begin("wait_for", name, patience, deadline)
        for process in processes:
            if not isinstance(process, Process):
                raise Fault(f"wait_for takes what env.spawn returns, not {process!r:.60}", "unpack a list with *")
        return self.attempt(Outliving([float(process.id) for process in processes]))

    def wait_until(
        self,
        test: Callable[[], object],
        *,
        patience: Time | None = None,
        deadline: Point | None = None,
        name: str | None = None,
    ) -> Awaitable[None]:
        """Waits until a test is true. It is tried now and after every event; a Condition can be far quicker.

        It is also tried at each time with which it compares `now`.

        When many wait with the same test of the same things, and it is false for the first, it is not tried for the
        rest. Nor is one that compares something shared with a value of the process's own, until that could be true.
        A test that draws random numbers is tried for each.

        Args:
            test: A function of no arguments.
            patience: How long to wait at most: a time, or a distribution.
            deadline: The time or date at which to give up, instead of `patience`.
            name: What this wait is called in the results and in `process.at`.

        Raises:
            GaveUp: The patience ran out, or the deadline came, first.
        """
        require_function(test, "the test")
        entity = self.begin("wait_until", name, patience, deadline)
        self._tests[entity] = test
        return self.attempt(Passing(self._tested))

    @cached_property
    def forms(self) -> Forms:
        """What reads the functions by which long queues are searched."""
        from sojourn.frontends.python.reading.forms import Forms

        return Forms(self)

    @cached_property
    def _tested(self) -> Passage:
        passes, call = ClockWatch(self).passes, self.driver.call
        followed: Followed = Followed(
            Computed(
                lambda entity: float(bool(call(passes, (self._tests[entity], followed)))),
                lambda entity: self.forms.of(self._tests[entity], WAITING, entity),
            )
        )
        followed.personal = followed.opaque = True
        followed.likeness = Computed(lambda entity: self.forms.likeness(self._tests[entity]))
        conditions = hooks.TESTED_PASSAGE.get()("wait_until", self.now, followed)
        conditions.start(self.sim)
        return conditions

    def suspend(
        self, *, patience: Time | None = None, deadline: Point | None = None, name: str | None = None
    ) -> Awaitable[None]:
        """Sleeps until another calls this process's `resume()`.

        Args:
            patience: How long to wait at most: a time, or a distribution.
            deadline: The time or date at which to give up, instead of `patience`.
            name: What this wait is called in the results and in `process.at`.

        Raises:
            GaveUp: The patience ran out, or the deadline came, first.
        """
        self.begin("suspend", name, patience, deadline)
        return self.attempt(Passing(self.suspended))

    @cached_property
    def suspended(self) -> Passage:
        """Where the suspended processes wait."""
        return hooks.SLEEPING_PASSAGE.get()("suspended", self.now)

    def decide(
        self,
        name: str,
        options: Iterable[T],
        *,
        default: T | None = None,
        allow: Iterable[object] | Callable[[T], object] | None = None,
        observe: object = None,
        reward: Savevalue | Callable[[], float] | None = None,
    ) -> Awaitable[T]:
        """Has the run's policy choose one of the options. It takes no time, and no other process moves meanwhile.

        Args:
            name: What the decision is called, for the policy and in the results.
            options: What there is to choose from: any objects.
            default: The option that is taken with no policy. By default, the first that is allowed.
            allow: For each option, whether it may be chosen; or a function that says so of an option.
            observe: What the policy is shown; or a function that gives it, which is called only if there is a policy.
            reward: A running total, whose rise is what a learner earns: a `Savevalue`, or a function.

        Returns:
            An awaitable that gives the chosen option.
        """
        return hooks.DECIDE.get()(self, name, options, default, allow, observe, reward)

    def unbatch(self) -> list[Process[Any]]:
        """Lets go the other members of the latest batch that the process leads, if any. Their `join` ends.

        Returns:
            The processes that were let go.
        """
        if self.driver.unwinding():
            return []
        return [self.process_of(member) for member in hooks.UNBATCH.get()(self.sim, self.entity("unbatch"))]

    def drop_off(self, where: Callable[[Process[Any]], object] | None = None) -> list[Process[Any]]:
        """Lets off those that the process has picked up. Their `hold` ends.

        Args:
            where: Lets off only the riders for which this function is true.

        Returns:
            The processes that got off.
        """
        if self.driver.unwinding():
            return []
        test = None if where is None else predicate(self, where, "where")
        return [self.process_of(rider) for rider in hooks.DROP_OFF.get()(self.sim, self.entity("drop_off"), test)]

    def stop(self) -> None:
        """Ends the run as soon as the running process or callback stops."""
        self.sim.finish("stop")

    def log(self, *values: object) -> None:
        """Adds a line, with the time, to the run's log.

        Args:
            *values: What to write, with spaces between.
        """
        self.sim.write_log(" ".join(map(str, values)))

    def find(self, id: float) -> Process[Any] | None:
        """Finds a process, or an entity of a text model, by its id.

        Args:
            id: Its `id`.

        Returns:
            The process, or None if it has ended.
        """
        entity = self.sim.population.find(real(id, "an id"))
        return None if entity is None else self.process_of(entity)

    # What follows is for those who write verbs. A verb calls `begin`, then one engine operation, then `wait`.

    def begin(self, verb: str, name: str | None = None, patience: object = None, deadline: object = None) -> Entity:
        """Starts a verb of your own. Call one operation of the engine next, and then `wait`.

        Args:
            verb: The name of the method that the user called, for messages.
            name: What this wait is called in the results and in `process.at`.
            patience: How long to wait at most: a time, or a distribution.
            deadline: The time or date at which to give up, instead of `patience`.

        Returns:
            The running process's entity.
        """
        return self.driver.begin(verb, name, patience, deadline).entity

    def wait(self, done: bool) -> Awaitable[None]:
        """Ends a verb that `begin` started.

        Args:
            done: Whether the entity can go on at once. If not, the engine must wake it or schedule it.

        Returns:
            What the verb returns, for the process to await.
        """
        return self.driver.wait(self.driver.running("wait"), done)

    def attempt(self, alternative: Alternative) -> Awaitable[None]:
        """Ends a verb that `begin` started, and that can be one of the waits of `first`, in place of `wait`.

        Args:
            alternative: The operation of the engine, which this or `first` begins.

        Returns:
            What the verb returns, for the process to await.
        """
        return self.driver.attempt(self.driver.running("wait"), alternative)

    def outcome(self, done: bool, result: Callable[[], T]) -> Awaitable[T]:
        """Ends a verb like `wait`, where the verb has a result.

        Args:
            done: Whether the entity can go on at once.
            result: Gives the result, once the wait is over.

        Returns:
            What the verb returns. Awaiting it gives the result.
        """
        return Outcome(self.driver.wait(self.driver.running("wait"), done), result)

    def steps(self, verb: str, steps: Callable[[], Coroutine[Any, Any, T]]) -> Awaitable[T]:
        """Makes one verb of several.

        Args:
            verb: The name of the method that the user called, for messages.
            steps: An `async def` that awaits the other verbs.

        Returns:
            What the verb returns. Awaiting it gives what `steps` returns.
        """
        self.driver.running(verb)
        self.driver.unawaited = verb
        return Steps(self.driver, steps)

    def entity(self, verb: str) -> Entity:
        """Returns the running process's entity, for a verb that does not wait.

        Args:
            verb: The name of the method that the user called, for messages.
        """
        return self.driver.running(verb).entity

    def process_of(self, entity: Entity) -> Process[Any]:
        """Returns the process that an entity of the engine stands for.

        Args:
            entity: The entity.
        """
        process: Process[Any] = self.driver.process_of(entity)
        return process

    def _close(self) -> None:
        """Unwinds the processes that are still under way, oldest first, and any that they start meanwhile."""
        self.sim.watcher = self.sim.recorder = None
        while True:
            found = map(self.driver.routine_of, self.sim.population.alive())
            routines = [routine for routine in found if routine is not None and not routine.cancelled]
            if not routines:
                return
            for routine in routines:
                routine.abandoned(self.sim)
