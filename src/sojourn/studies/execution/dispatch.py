"""Hands replications out in tasks of a fitting size, and sees that each is done exactly once."""

from __future__ import annotations

import hashlib
import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from importlib import import_module
from typing import Any, NamedTuple

from sojourn.errors import Diagnostic, ModelError, RunError
from sojourn.runs.engines import Alike, Engines, progress_only
from sojourn.runs.model import Model
from sojourn.studies.execution import pools
from sojourn.studies.execution.outside import OutsideState
from sojourn.studies.execution.recorded import Keeping
from sojourn.studies.execution.replication import Done, Failure, Plan, Returned
from sojourn.studies.execution.shipping import files_written, packed
from sojourn.studies.execution.worker import PYTHON, OtherPython, Parcel, perform
from sojourn.studies.sample import joined

_TASK_SECONDS = 0.2
_TICK_SECONDS = 0.2
# Starting workers takes about half a second, so less work than this is done without them.
_WORTH_WORKERS_SECONDS = 1.0
_WORTH_FORKING_SECONDS = 0.3
_TRIAL_SECONDS = 0.05
_SMALL_PARCEL = 100_000
_DEADLY_REPLICATIONS = 3


class Order(NamedTuple):
    """Some replications of a plan, and whom to give them to."""

    plan: Plan
    numbers: Sequence[int]
    deliver: Callable[[Done, Returned], None]


class _Task(NamedTuple):
    orders: list[Order]
    deaths: int = 0
    with_content: bool = False

    @property
    def runs(self) -> int:
        return sum(len(order.numbers) for order in self.orders)

    def content(self) -> list[tuple[Plan, Sequence[int]]]:
        return [(order.plan, order.numbers) for order in self.orders]


class _Leave(BaseException):
    """Carries an exception, or the decision to start workers, out of a replication without being its failure."""


class Dispatcher:
    """Has replications run, in this process or by workers.

    With `workers` None, it uses every core once the work is worth that. `tick` is called several times a second.
    A model that changes something outside its runs is run in this process alone, so that the changes are kept.
    """

    def __init__(
        self,
        model: Model,
        workers: int | None,
        cluster: Any,
        watch_files: bool,
        tick: Callable[[], None],
        engines: Engines | None = None,
    ) -> None:
        self.model = model
        self.workers = workers
        self.watch_files = watch_files
        self.tick = tick
        self.engines = Engines.of(engines)
        self.outside = OutsideState(model)
        self._alike = Alike()
        self._changed = ""
        self.pool: pools.Pool | None = None if cluster is None else pools.Cluster(cluster)
        self.has_no_workers = False
        self.keeping: Keeping | None = None
        self._parcel: Parcel | None = None
        self._waiting: deque[Order] = deque()
        self._runs_waiting = 0
        self._again: deque[_Task] = deque()
        self._seconds_here = 0.0
        self._seconds_per_run = _TASK_SECONDS
        self._deadly = 0

    def close(self) -> None:
        """Closes the pool of workers, if one was started."""
        self._alike.forget()
        if self.pool is not None:
            self.pool.close()

    def changed_outside(self) -> str:
        """Returns the name of a variable outside the runs that they have changed so far, or an empty string."""
        self._changed = self._changed or self.outside.changed()
        return self._changed

    def complete(self, orders: Sequence[Order]) -> None:
        """Has all these replications run and delivered."""
        for order in reversed(orders):
            self.outside.include(order.plan.params)
            self._put_back(order)
        while self._waiting:
            if self.pool is not None:
                self._do_on(self.pool)
            elif self._runs_waiting > 1 and self._wants_workers():
                self._start_workers()
            else:
                task = self._take(_TRIAL_SECONDS / 2 if self.workers is None else _TASK_SECONDS)
                self._do_here(task, may_hand_over=self.workers is None and self._runs_waiting > 0)

    def _wants_workers(self) -> bool:
        if self.workers is not None:
            return self.workers > 1
        expected = self._seconds_here + self._runs_waiting * self._seconds_per_run
        worth = _WORTH_FORKING_SECONDS if self._can_fork() else _WORTH_WORKERS_SECONDS
        return self._seconds_here > _TRIAL_SECONDS * worth / _WORTH_WORKERS_SECONDS and expected > worth

    def _can_fork(self) -> bool:
        """The user's own code may keep files or connections open, which copies of this process would share."""
        return not self.outside.has_code and pools.can_fork()

    def _start_workers(self) -> None:
        if self.changed_outside():
            self.workers = 1
        elif self.workers is None:
            try:
                self._pack()
                self.workers = pools.cores()
            except ModelError:
                self.workers = 1
        if self.workers > 1:
            self.pool = pools.LocalPool(self.workers, self._can_fork())

    def _pack(self) -> Parcel:
        if self._parcel is None:
            content = packed(self.model.portable())
            self._parcel = Parcel(hashlib.sha256(content).hexdigest(), content, self.watch_files, PYTHON)
        return self._parcel

    def _put_back(self, order: Order) -> None:
        if order.numbers:
            self._waiting.appendleft(order)
            self._runs_waiting += len(order.numbers)

    def _take(self, seconds: float, most: float = float("inf")) -> _Task:
        wanted = max(1, int(min(seconds / self._seconds_per_run, most)))
        orders = []
        while wanted and self._waiting:
            order = self._waiting.popleft()
            self._runs_waiting -= len(order.numbers)
            self._put_back(order._replace(numbers=order.numbers[wanted:]))
            orders.append(order._replace(numbers=order.numbers[:wanted]))
            wanted -= len(orders[-1].numbers)
        return _Task(orders)

    def _receive(self, task: _Task, returned: Returned) -> None:
        if returned.unwritten is not None:
            raise returned.unwritten
        for order, done in zip(task.orders, returned.parts, strict=True):
            order.deliver(done, returned)
        for order, done in zip(reversed(task.orders), reversed(returned.parts), strict=True):
            self._put_back(order._replace(numbers=done.left))
        if runs := task.runs - sum(len(done.left) for done in returned.parts):
            self._seconds_per_run = max(returned.seconds / runs, 1e-6)
        self.engines.hear(returned.engine_news, self._runs_waiting)

    def _do_here(self, task: _Task, may_hand_over: bool) -> None:
        """A slow task may be broken off and handed to workers, unless it has written what they would write again."""
        began = time.perf_counter()
        writes = files_written if self.outside.has_code else lambda: 0
        written = writes()

        @progress_only
        def between_slices(_: object) -> None:
            try:
                is_slow = time.perf_counter() - began > 3 * _TRIAL_SECONDS
                if may_hand_over and self.workers is None and is_slow and writes() == written:
                    self._start_workers()
                self.tick()
            except Exception as error:
                raise _Leave from error
            if may_hand_over and self.pool is not None:
                raise _Leave

        try:
            engines = self.engines.for_a_task()
            engines.alike = self._alike
            returned = perform(self.model, task.content(), self.watch_files, between_slices, engines, self.keeping)
            self._receive(task, returned)
        except _Leave as leaving:
            if leaving.__cause__ is not None:
                raise leaving.__cause__ from None
            for order in reversed(task.orders):
                self._put_back(order)
        self._seconds_here += time.perf_counter() - began
        self.tick()

    def _do_on(self, pool: pools.Pool) -> None:
        under_way: dict[Future[Any], _Task] = {}
        while self._waiting or self._again or under_way:
            size = pool.size()
            self.has_no_workers = size == 0
            while len(under_way) < 2 * size and (task := self._next(size, list(under_way.values()))):
                parcel = self._pack()._replace(engines=self.engines.for_a_task(), keeping=self.keeping)
                if len(parcel.content or b"") > _SMALL_PARCEL and not task.with_content:
                    parcel = parcel._replace(content=None)
                under_way[pool.submit(parcel, task.content())] = task
            if not under_way:
                time.sleep(_TICK_SECONDS)
            # The intervals will need it, and now is when this process has nothing else to do.
            import_module("scipy.special")
            wait(under_way, _TICK_SECONDS, FIRST_COMPLETED)
            for future in [future for future in under_way if future.done()]:
                self._collect(pool, future, under_way.pop(future))
                if self._changed:
                    self._withdraw(pool, [*self._again, *under_way.values()])
                    return
            self.tick()

    def _withdraw(self, pool: pools.Pool, unfinished: list[_Task]) -> None:
        """Takes all work back from the workers, whose changes to their copies of the model would be lost."""
        if isinstance(pool, pools.Cluster):
            raise ModelError.saying(
                f"the model changes {self._changed}, which outlives a run; on a cluster that change would be lost",
                "measure with a Table, a Counter or an output, or else run without the cluster",
            )
        pool.close()
        self.pool, self.workers = None, 1
        orders = [order for task in unfinished for order in task.orders]
        self._again.clear()
        for order in sorted(orders, key=lambda order: order.numbers[0], reverse=True):
            self._put_back(order)

    def _next(self, size: int, under_way: list[_Task]) -> _Task | None:
        """A task that has seen two deaths runs alone, to show whether it is their cause."""
        if any(task.deaths > 1 for task in under_way):
            return None
        if self._again:
            return None if under_way and self._again[0].deaths > 1 else self._again.popleft()
        # Tasks shrink towards the end, so that the workers finish together.
        return self._take(_TASK_SECONDS, self._runs_waiting / (2 * size)) if self._waiting else None

    def _collect(self, pool: pools.Pool, future: Future[Any], task: _Task) -> None:
        try:
            returned = future.result()
        except pool.deaths:
            self._after_death(task)
            return
        except OtherPython as error:
            raise pools.unlike("a worker that has just joined", str(error), PYTHON) from None
        except Exception as error:
            hint = "install what the model imports there too"
            raise ModelError.saying(f"a worker cannot load the model: {type(error).__name__}: {error}", hint) from None
        if returned is None:
            self._again.append(task._replace(with_content=True))
            return
        if returned.changed:
            self._changed = returned.changed
            self._again.append(task)
            return
        self._receive(task, returned)
        if returned.needs_files:
            # Running it here reads the file, which the next parcel then carries.
            self._do_here(self._take(0), may_hand_over=False)
            self._parcel = None

    def _after_death(self, task: _Task) -> None:
        first, *others = task.orders
        if task.deaths < 2:
            self._again.append(task._replace(deaths=task.deaths + 1))
        elif others:
            middle = len(task.orders) // 2
            self._again += [task._replace(orders=part) for part in (task.orders[:middle], task.orders[middle:])]
        elif middle := len(first.numbers) // 2:
            halves = (first.numbers[:middle], first.numbers[middle:])
            self._again += [task._replace(orders=[first._replace(numbers=half)]) for half in halves]
        else:
            message = "the worker that ran it died, three times or more; it may need more memory than there is"
            failure = Failure(first.plan.seed, first.numbers[0], message, f"error: {message}")
            self._deadly += 1
            if self._deadly > _DEADLY_REPLICATIONS:
                where = f"replication {failure.replication} of seed {failure.seed}"
                raise RunError(Diagnostic(f"workers keep dying, last in {where}", None, "run that one alone"), 0.0)
            first.deliver(Done(joined([]), [failure], ()), Returned([], 0.0, False))
