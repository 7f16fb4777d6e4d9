"""A model set beside an event log."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from os import PathLike
from typing import Any, Unpack

from sojourn.errors import ModelError, counted
from sojourn.loading import load
from sojourn.logs.log import Frame
from sojourn.logs.reading.read import Reading, read_log
from sojourn.logs.reading.roles import listed
from sojourn.logs.simulation import Simulator, clock_of
from sojourn.logs.validation import report
from sojourn.logs.validation.causes import differences_in
from sojourn.logs.validation.comparison import AT_WORK, COUNTS, SHARES, Comparison, compare
from sojourn.logs.validation.figures import figures_of
from sojourn.logs.validation.window import Window, plain_name
from sojourn.results.html import Page
from sojourn.runs.model import DEFAULT_SEED, Model
from sojourn.studies.findings import Findings, Rows

REPLICATIONS = 19
_FEWEST_REPLICATIONS = 5
_BY_THE_HOUR = 30
# A run's own records must not come round again as one of the replications that they are compared with.
_FIRST_REPLICATION = 1_000_000


class Validation(Findings):
    """A model's figures beside those of a log.

    Attributes:
        passed: Whether the log could be one of the model's replications. A right model passes 19 times in 20.
        p_value: The share of the replications, with the log as one of them, that stand out as much as the log does.
        differences: Where they differ, with likely causes before their effects.
        notes: What was left out of the comparison.
    """

    def __init__(
        self, simulator: Simulator, window: Window, found: Comparison, replications: int, notes: list[str]
    ) -> None:
        self.simulator, self.window, self.figures = simulator, window, found.figures
        self.replications, self.p_value, self.notes = replications, found.p_value, notes
        spellings = {plain_name(name): name for name in [*window.log.activities, *window.log.resources]}
        lines = {(by, spellings.get(plain_name(name), name)): line for (by, name), line in simulator.lines.items()}
        self.differences = differences_in(found.figures, lines)
        self.passed = not self.differences
        self.warnings: list[str] = []

    def __repr__(self) -> str:
        verdict = "passed" if self.passed else counted(len(self.differences), "difference")
        return f"<Validation of {self.simulator.model.name}: {verdict}>"

    @property
    def data(self) -> dict[str, Any]:
        """Everything that was found, as plain values for JSON. Times are in the model's unit."""
        log, model = self.window.log, self.simulator.model
        about: dict[str, Any] = {
            "model": model.name,
            "log": log.source,
            "unit": self.simulator.unit,
            "seed": self.simulator.seed,
        }
        about |= {"from": log.moment(log.spells[0, 0]), "until": log.moment(self.window.end)}
        about |= {
            "replications": self.replications,
            "passed": self.passed,
            "p_value": self.p_value,
            "notes": self.notes,
        }
        return about | {"differences": [one._asdict() for one in self.differences], "figures": self.rows()}

    def rows(self) -> Rows:
        """Returns a row for each figure: its value in the log, and the mean and range of the replications."""
        figures = self.figures.drop(columns="score")
        is_time = ~figures.kind.isin([*COUNTS, *SHARES, AT_WORK])
        figures.loc[is_time, ["log", "model", "low", "high"]] /= self.simulator.seconds
        return list(figures.to_dict("records"))

    def page(self, *, for_terminal: bool = False) -> Page:
        """Returns the report."""
        log = self.window.log
        span = f"from {log.moment(log.spells[0, 0])} to {log.moment(self.window.end)}"
        lead = [
            f"{counted(len(self.window.arrivals), 'case')} {span}, beside {self.replications} replications.",
            *self.notes,
        ]
        sections = report.sections(self.figures, self.differences, self.p_value, for_terminal)
        # In a terminal, what is printed last is seen first.
        sections = [*sections[1:], sections[0]] if for_terminal else sections
        return Page(f"{self.simulator.model.name} beside {log.source}", lead, sections, "Validation")


def validate(
    model: Model | str | PathLike[str],
    log: Any,
    *,
    replications: int = REPLICATIONS,
    replay_arrivals: bool = False,
    seed: int = DEFAULT_SEED,
    params: Mapping[str, object] | None = None,
    unit: str | None = None,
    progress: Callable[[int], None] | None = None,
    **reading: Unpack[Reading],
) -> Validation:
    """Runs a model over the dates of an event log, and sets the two side by side.

    Args:
        model: A model, or its file.
        log: A table, an XES or Parquet file, or a data frame.
        replications: How often to run the model. More of them find smaller differences.
        replay_arrivals: Whether cases arrive when the log's did, rather than as the model has it.
        seed: Decides the random numbers.
        params: Values that replace those of the model's parameters, by name.
        unit: The unit of the log's times if they are numbers. By default, the model's.
        progress: Is called with the number of replications that are done.
        **reading: The roles of the columns, and LOAD's options, where the log does not show them.

    Raises:
        ModelError: If the log cannot be read, or the model cannot be run over its dates.
        RunError: If the model fails on the way.
    """
    if replications < _FEWEST_REPLICATIONS:
        raise ModelError.saying(f"a validation needs at least {_FEWEST_REPLICATIONS} replications, not {replications}")
    model = model if isinstance(model, Model) else load(model)
    params = params or {}
    window = Window(read_log(log, unit, clock_of(model, params)[0] or "minutes", **reading))
    simulator = Simulator(model, window.log, seed, params)
    tables = []
    for done in range(replications):
        run = simulator.run(_FIRST_REPLICATION + done, window.until, window.arrivals if replay_arrivals else None)
        events = window.events[:0] if run is None else window.of(run)
        if not done:
            activities, resources = _shared_names(model, window, events)
            tables.append(figures_of(window.events, activities, resources))
        tables.append(figures_of(events, activities, resources))
        if progress:
            progress(done + 1)
    if window.log.only_stamp:
        tables = [table[~table.index.get_level_values("kind").str.contains("duration")] for table in tables]
    found = compare(tables, window.log.tolerance)
    return Validation(simulator, window, found, replications, _notes(window, resources, replay_arrivals))


def _shared_names(model: Model, window: Window, events: Frame) -> tuple[list[str], list[str]]:
    """Returns the busiest activities and resources that both have."""
    log = window.events

    def shared(column: str) -> list[str]:
        known = set(events[column].unique()) - {""}
        return [name for name, count in log[column].value_counts().items() if count and name in known][:_BY_THE_HOUR]

    activities, resources = shared("activity"), shared("resource")
    if not activities:
        has = listed(list(events.activity.unique())) or "none in that time"
        raise ModelError.saying(
            f"{model.name} and {window.log.source} have no activity in common: the log has "
            f"{listed(window.log.activities)}, and the model has {has}",
            'give each USE, SEIZE or ADVANCE the name of its activity, as in {NAME:"Check in"}',
        )
    return activities, resources


def _notes(window: Window, resources: list[str], replay_arrivals: bool) -> list[str]:
    log = window.log
    notes = ["Cases arrive when the log's did."] * replay_arrivals
    notes += [f"Only the first of the log's {log.replications} replications is compared."] * (log.replications > 1)
    if window.left_out:
        notes.append(
            f"{counted(window.left_out, 'case')} began before the log did, and are left out. The model starts empty."
        )
    if window.ending == "finished":
        notes.append("The log seems to hold only cases that ended within it, so only such of the model's are counted.")
    if log.only_stamp:
        notes.append(
            f"The log has only the {log.only_stamp} of each activity, so a wait is the time between two of those."
        )
    elif not window.has_requests:
        notes.append("A wait is the time since the case's last activity ended, whatever it was for.")
    if others := [name for name in log.resources if name not in resources]:
        notes.append(f"Compared by their activities only, and not by name: {listed(others)}.")
    return notes
