"""The candidates of an optimisation, how they are judged, and what became of them."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from contextlib import closing
from functools import cached_property
from typing import Any, NamedTuple

from sojourn.runs.engines import Engines
from sojourn.runs.staffing import Roster
from sojourn.studies.analysis.intervals import Estimate, estimate
from sojourn.studies.analysis.summary import Summary
from sojourn.studies.execution.study import CONFIRMATIONS, Runs
from sojourn.studies.findings import Rows, StudyFindings, plain
from sojourn.studies.formula import Constraint, Formula
from sojourn.studies.goal import Goal
from sojourn.studies.measures import Measures
from sojourn.studies.sample import Floats, Samples
from sojourn.studies.scenarios import label
from sojourn.studies.search import Score
from sojourn.studies.wording import target_words

_FINALISTS = 5
TIMES_DOUBLED = 3
WEEKS_DRAWN = 5


class Verdict(NamedTuple):
    """What some replications say of one constraint.

    Attributes:
        constraint: Its text.
        figure: The estimate of what it limits.
        excess: The estimate of how far that is beyond the limit, which is negative within it.
        outcome: "holds" or "fails" where the interval shows it, and otherwise "too close to call".
    """

    constraint: str
    figure: Estimate
    excess: Estimate
    outcome: str


class Candidate:
    """Some values of the parameters, judged on some replications.

    Attributes:
        params: The values.
        objective: The `Estimate` of what is minimised or maximised.
        verdicts: A `Verdict` on each constraint.
        summary: The estimate of every figure of the model, by name.
    """

    def __init__(self, params: dict[str, Any], runs: Runs, problem: Problem) -> None:
        self.params = params
        self.runs = runs
        self.summary = Summary(runs.sample, long_run=problem.measures.long_run)
        self._known = problem.measures.known(runs.plan)
        self.objective = problem.goal.formula.estimate(self.summary, self._known)
        self.verdicts = [self._verdict(constraint) for constraint in problem.constraints]
        cost = math.nan if runs.failures else problem.goal.sign * self.objective.mean
        excesses = [verdict.excess.mean for verdict in self.verdicts]
        scales = [abs(estimate(one.limit.values(runs.sample, self._known)).mean) or 1.0 for one in problem.constraints]
        slacks = [-excess / scale for excess, scale in zip(excesses, scales, strict=True)]
        classes: dict[tuple[int, str], float] = {}
        for at, constraint in enumerate(problem.constraints):
            found = {(at, name): one.mean for name, one in self.by_class(constraint.excess).items() if one.n}
            # A limit the other way round is met by any one class.
            if found and math.isclose(max(found.values()), excesses[at], abs_tol=1e-9 * scales[at]):
                classes |= found
        self.score = Score(cost, excesses, slacks, classes)

    def _verdict(self, constraint: Constraint) -> Verdict:
        excess = estimate(constraint.excess.values(self.runs.sample, self._known))
        if constraint.strict and excess.mean == 0:
            excess = excess._replace(mean=math.ulp(0.0))
        outcome = "holds" if excess.high <= 0 else "fails" if excess.low > 0 or not excess.n else "too close to call"
        if outcome == "holds":
            # A class that did better than the worst on average, but with a wider interval, may truly be worse.
            others = map(estimate, constraint.excess.with_other_classes(self.runs.sample, self._known))
            if any(other.mean <= excess.mean and other.high > 0 for other in others):
                outcome = "too close to call"
        return Verdict(constraint.text, constraint.figure.estimate(self.summary, self._known), excess, outcome)

    def values(self, formula: Formula) -> Floats:
        """Returns a formula's value in each replication."""
        return formula.values(self.runs.sample, self._known)

    def by_class(self, formula: Formula) -> dict[str, Estimate]:
        """Returns the estimate for each class that a formula's `worst` or `lowest` chooses among."""
        return {name: estimate(row) for name, row in formula.by_class(self.runs.sample, self._known).items()}

    @property
    def feasible(self) -> bool:
        """Whether it ran, and meets every constraint on average."""
        return self.score.rank[0] == 0

    @property
    def possible(self) -> bool:
        """Whether it ran, and fails no constraint beyond doubt."""
        return self.score.rank[0] < math.inf and all(verdict.outcome != "fails" for verdict in self.verdicts)

    @property
    def certain(self) -> bool:
        """Whether no constraint is too close to call."""
        return all(verdict.outcome != "too close to call" for verdict in self.verdicts)

    def plain(self) -> dict[str, Any]:
        """Returns the candidate as the JSON has it."""
        verdicts = [
            {"constraint": one.constraint, "outcome": one.outcome, **one.figure.plain()} for one in self.verdicts
        ]
        about = {"params": plain(self.params), "objective": self.objective.plain(), "constraints": verdicts}
        return about | {"feasible": self.feasible, "growing": [growth.place[1] for growth in self.summary.growing]}


def leaders_among(trials: Sequence[Candidate], count: int = _FINALISTS) -> list[Candidate]:
    """Returns the best trials, the best feasible ones and a safe one. One that missed narrowly is among the best."""
    possible = sorted((one for one in trials if one.possible), key=lambda one: one.score.merit)
    feasible = [one for one in possible if one.feasible][:count]
    safe = [one for one in possible if one.certain][:1]
    return list(dict.fromkeys([*possible[:count], *feasible, *safe]))


class Problem:
    """A goal and its constraints, with every candidate that has been judged by them."""

    def __init__(self, measures: Measures, goal: Goal, constraints: Sequence[Constraint]) -> None:
        self.measures = measures
        self.goal = goal
        self.constraints = constraints
        self.judged: list[Candidate] = []
        self.confirmations: list[Candidate] = []

    def judge(self, candidates: Sequence[dict[str, Any]], numbers: range, is_trial: bool = True) -> list[Candidate]:
        """Runs these replications for each set of parameters, and returns the judged candidates."""
        study = self.measures.study
        done = study.run([study.varied(params) for params in candidates], numbers)
        found = [Candidate(params, runs, self) for params, runs in zip(candidates, done, strict=True)]
        self.judged += found * is_trial
        return found

    def run_off(self, leaders: Sequence[Candidate], count: int) -> list[Candidate]:
        """Returns the leaders, best first, on more replications."""
        finalists = self.judge([one.params for one in leaders], range(count))
        return sorted(finalists, key=lambda one: (not one.possible, one.score.merit))

    def confirmed(self, finalist: Candidate, count: int) -> Candidate:
        """Judges a finalist on fresh replications, and on more of them while a constraint is in doubt."""
        for doubled in range(TIMES_DOUBLED + 1):
            (found,) = self.judge([finalist.params], range(CONFIRMATIONS, CONFIRMATIONS + count * 2**doubled))
            if found.certain or not found.possible:
                break
        self.confirmations.append(found)
        return found

    def as_it_is(self, count: int) -> Candidate | None:
        """Judges the model with nothing varied, on the first replications of a confirmation; None if it fails."""
        study = self.measures.study
        (runs,) = study.run([study.varied({})], range(CONFIRMATIONS, CONFIRMATIONS + count))
        return None if runs.failures else Candidate({}, runs, self)

    def weeks(self, confirmed: Candidate) -> list[dict[str, Any]]:
        """Returns the `week` of a candidate's first runs. They are made again, as a study keeps no hourly figures."""
        study, found = self.measures.study, []
        engines = Engines.of(study.settings.get("engine"))
        for number in confirmed.runs.sample.numbers[:WEEKS_DRAWN].tolist():
            with closing(confirmed.runs.plan.begin(study.model, number, engines)) as run:
                run.complete_as_replication(None)
                found.append(run.data().get("week", {}))
        return found


class OptimizationFindings(StudyFindings):
    """The figures of an `Optimization`, from which its page is drawn."""

    def __init__(
        self,
        problem: Problem,
        method: str,
        trials: list[Candidate],
        finalists: list[Candidate],
        winner: Candidate | None,
        rosters: Mapping[str, Roster],
        present: Candidate | None,
    ) -> None:
        failed = {(label(one.params), failure): one.params for one in problem.judged for failure in one.runs.failures}
        super().__init__(problem.measures, [(params, failure) for (_, failure), params in failed.items()])
        self.goal = problem.goal
        self.constraints = problem.constraints
        self.targets = [one.caption or target_words(one.text, problem.measures.unit) for one in self.constraints]
        self.method = method
        self.trials = trials
        self.finalists = finalists
        self.winner = winner
        self.present = present
        compared = {"now": present, "under the roster found": winner} if rosters else {}
        self.weeks = {when: problem.weeks(one) for when, one in compared.items() if one}
        self.confirmations = problem.confirmations
        self.note_absent_classes([one.runs.sample for one in problem.judged])
        self.note_if_identical([one.runs.sample for one in trials])
        self.params = None if winner is None else winner.params
        # By the name of each one's parameter, as the model gives them.
        self.given_rosters = rosters
        staffed = [] if winner is None else [(one, winner.params[name]) for name, one in rosters.items()]
        self.rosters = {one.resource: one.with_staff(staffed) for one, _ in staffed}
        if winner is None:
            self.warnings.append(
                f"none of the {len(trials):,} candidates ran and met the constraints; widen the ranges"
            )
        else:
            self.warnings += winner.summary.warnings()
            doubtful = [text for text, one in zip(self.targets, winner.verdicts, strict=True) if one.outcome != "holds"]
            self.warnings += [f'the target "{text}" is met on average, but by less than the noise' for text in doubtful]

    def __repr__(self) -> str:
        return f"<Optimization of {self.model.name}: {'no winner' if self.params is None else label(self.params)}>"

    def rosters_share_a_table(self) -> bool:
        """Tells whether one table has all the rosters that were varied."""
        given = list(self.given_rosters.values())
        return all(given[0].shares_table_with(one) for one in given)

    @cached_property
    def data(self) -> dict[str, Any]:
        data = self.heading() | self.goal.plain() | {"subject_to": [one.text for one in self.constraints]}
        data["method"] = self.method
        data["winner"] = self.winner and self.winner.plain() | {"summary": self.winner.summary.tree()}
        data |= {"rosters": self.rosters} if self.rosters else {}
        data |= {"present": self.present.plain()} if self.present else {}
        data["finalists"] = [one.plain() for one in self.finalists]
        return data | {"trials": [one.plain() for one in self.trials]}

    def rows(self) -> Rows:
        """Returns a row for each trial, in the order tried, with the figures of the last stage that it reached."""
        stages = {"search": self.trials, "run-off": self.finalists, "confirmation": self.confirmations}
        latest = {id(one.params): (stage, one) for stage, judged in stages.items() for one in judged}
        return [
            {"trial": number, **plain(trial.params)} | self._row(trial, *latest[id(trial.params)])
            for number, trial in enumerate(self.trials, 1)
        ]

    def _row(self, trial: Candidate, stage: str, latest: Candidate) -> dict[str, Any]:
        row: dict[str, Any] = {"objective": latest.objective.mean, "objective half_width": latest.objective.half_width}
        for verdict in latest.verdicts:
            row[verdict.constraint] = verdict.figure.mean
            row[f"{verdict.constraint} half_width"] = verdict.figure.half_width
            row[f"{verdict.constraint} outcome"] = verdict.outcome
        row |= {"feasible": latest.feasible, "failed": len(latest.runs.failures), "winner": latest is self.winner}
        return row | {
            "figures from": stage,
            "replications run": len(latest.runs.sample.numbers),
            "objective in search": trial.objective.mean,
        }

    def samples(self) -> Samples:
        """Returns the runs of the search, and those that confirmed the winner."""
        numbers = {id(one.params): number for number, one in enumerate(self.trials, 1)}
        judged = [("search", one) for one in self.trials] + ([("confirmation", self.winner)] if self.winner else [])
        return [
            ({"trial": numbers[id(one.params)], **plain(one.params), "figures from": stage}, one.runs.sample)
            for stage, one in judged
        ]
