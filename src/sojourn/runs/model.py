"""What every kind of model offers, whichever front end it came from."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from os import PathLike

from sojourn.errors import Diagnostic, ModelError
from sojourn.garbage import collect_crowd
from sojourn.kernel.watchers.base import Watcher
from sojourn.results.result import Result
from sojourn.results.trace import tracing
from sojourn.runs.deciding import Policy, require_policy
from sojourn.runs.engines import Engines
from sojourn.runs.recording import Records, recording, wants_charts
from sojourn.runs.replacing import with_replaced
from sojourn.runs.run import Point, Run
from sojourn.runs.setup import Setup

DEFAULT_SEED = 1


class Model(ABC):
    """A model is read and checked once, and can be run any number of times. Runs share nothing."""

    name: str
    dialect: str
    run_type: Callable[..., Run] = Run
    # Whether `assemble` does nothing but build a simulation, on which the seed tells only through its streams.
    assembles_alike = False

    @abstractmethod
    def assemble(self, seed: int, replication: int, params: Mapping[str, object]) -> Setup:
        """Builds a fresh simulation, or raises ModelError.

        Args:
            seed: With `replication`, decides the random numbers.
            replication: Which of the seed's independent runs this is.
            params: Values that replace those of the model's parameters, by name.
        """

    def check(self) -> list[Diagnostic]:
        """The errors and warnings of the model as it is written."""
        return []

    def parameters(self) -> dict[str, object]:
        """What `params` can replace, with the value that each has otherwise."""
        return {}

    def portable(self) -> Callable[[], Model]:
        """Something that cloudpickle can send to another machine, and that gives this model when called there.

        The copy reads no files: a run that needs one which this model has not read raises NotShipped.
        """
        return lambda: self

    def definition(self) -> object:
        """What decides the results, besides `files`. Stored runs are reused only while its pickle stays the same."""
        return self

    def files(self) -> dict[str, str]:
        """The `file_digest` of each file that the model has included or loaded so far, by its path."""
        return {}

    def in_a_study(self, replication: int) -> int:
        """The number under which a study's replication is run."""
        return replication

    def start(
        self,
        *,
        seed: int = DEFAULT_SEED,
        until: Point | None = None,
        warmup: Point | None = None,
        start: float | None = None,
        from_: Point | None = None,
        cases: int | None = None,
        params: Mapping[str, object] | None = None,
        replication: int = 0,
        watchers: Sequence[Watcher] = (),
        engine: str | Engines | None = None,
        policy: Policy | None = None,
    ) -> Run:
        """Returns a run at time 0, to be advanced in slices. It need not have an end.

        Args:
            seed: As in `run`.
            until: As in `run`.
            warmup: As in `run`.
            start: As in `run`.
            from_: As in `run`.
            cases: As in `run`.
            params: As in `run`.
            replication: As in `run`.
            watchers: Are told of everything that happens in the run.
            engine: As in `run`.
            policy: As in `run`.
        """
        for name, number in (("seed", seed), ("replication", replication)):
            if not hasattr(number, "__index__"):
                raise ModelError.saying(f"the {name} must be a whole number, not {number!r}")
        require_policy(policy)
        engines = Engines.of(engine)
        params = with_replaced(params, from_, cases)
        setup = engines.assemble(self, int(seed), int(replication), params)
        for watcher in watchers:
            setup.sim.watch(watcher)
        run = self.run_type(setup, self.name, self.dialect, until=until, warmup=warmup, start=start)
        run.model, run.params = self, params
        run.engine.engines, run.policy = engines, policy
        return run

    def run(
        self,
        *,
        seed: int = DEFAULT_SEED,
        until: Point | None = None,
        warmup: Point | None = None,
        start: float | None = None,
        from_: Point | None = None,
        cases: int | None = None,
        params: Mapping[str, object] | None = None,
        replication: int = 0,
        trace: str | PathLike[str] | None = None,
        records: Records = False,
        charts: bool | None = None,
        gantt_from: Point | None = None,
        engine: str | Engines | None = None,
        policy: Policy | None = None,
    ) -> Result:
        """Runs the model to its end, and returns its result.

        Args:
            seed: With `replication`, decides the random numbers. Nothing else does.
            until: The time or date at which the run ends, in place of the model's own.
            warmup: The time or date at which the statistics are reset, in place of the model's own.
            start: How many terminations end the run, in place of the model's START.
            from_: The date at time 0, in place of the model's own. Its own dates for the end and warm-up move with it.
            cases: Lets this many entities arrive, and runs until they have ended, in place of the model's own end.
            params: Values that replace those of the model's parameters (its INITIALs), by name.
            replication: Which of the seed's independent runs this is.
            trace: A CSV file to write everything that happens to.
            records: True gives the result `records`, a row for each request. A file's name has them written there.
            charts: Gives the result `history`, and its page a Gantt chart, heat maps, a flow map and the bottleneck.
                In a notebook `records=True` implies it, unless it is False.
            gantt_from: The time or date at which the Gantt chart starts. It implies `charts`.
            engine: "ordinary", or "native" for machine code. By default a long run changes to that by itself.
                The results are the same.
            policy: A function that is given each `Decision`, and returns one of its options.

        Raises:
            ModelError: If it cannot be run as asked.
            RunError: If it fails on the way.
        """
        params = with_replaced(params, from_, cases)
        run = self.start(
            seed=seed, until=until, warmup=warmup, start=start, params=params, replication=replication, engine=engine
        )
        try:
            run.policy = policy
            run.require_an_end()
            run.setup.writes_files = True
            with tracing(run.sim, trace), recording(run, records):
                if wants_charts(charts, records) or gantt_from is not None:
                    run.keep_history(gantt_from)
                run.complete()
            result, entities = run.result(), len(run.sim.population.made())
        finally:
            run.close()
        del run
        collect_crowd(entities)
        return result
