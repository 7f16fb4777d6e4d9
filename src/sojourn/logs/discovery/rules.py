"""Decision trees: what in a case's past, or among its attributes, decides a choice or a time."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import gammaln

from sojourn.logs.log import Array, Frame

_MOST_ROWS = 6000
_MOST_CLASSES = 8
_REMEMBERED = 30
_REPEATS = (2, 3, 4, 6, 10)
# By how much a test must raise the log-likelihood. The last two steps are expected to matter, and the rest not.
_HURDLES = {"gave_up": 0.0, "last": 1.5, "branch": 1.5, "before": 4.0, "times": 5.5, "is": 7.0, "above": 9.0}
_PRIOR_ROWS = 3.0


class Condition(NamedTuple):
    """A question about a case.

    Its `last` step, or the one `before`, is `subject`; it has taken that step `value` `times` or more; it has just
    `gave_up`; its fork had a `branch` from that step; or the attribute `subject` `is` the value, or is `above` it.
    """

    kind: Literal["gave_up", "last", "branch", "before", "times", "is", "above"]
    subject: Any = None
    value: Any = None


@dataclass
class Rule:
    """A tree of conditions. Each leaf has the `outcomes` that were seen there, and their `weights`."""

    outcomes: Array
    weights: Array
    condition: Condition | None = None
    branches: tuple[Rule, ...] = ()

    def nodes(self) -> Iterator[Rule]:
        """Yields itself and all that is under it."""
        yield self
        for branch in self.branches:
            yield from branch.nodes()


class Past:
    """Answers conditions about the rows of a table of steps."""

    def __init__(self, rows: Frame, attributes: Frame) -> None:
        self.attributes = attributes
        self.strands = rows.strand.to_numpy()
        self.places = rows.groupby("step").indices
        self.common = sorted(self.places, key=lambda step: -len(self.places[step]))[:_REMEMBERED]

    def times(self, step: int, places: Array) -> Array:
        """Returns how often the strand of each row has taken a step, up to and with that row."""
        firsts = np.searchsorted(self.strands, self.strands[places])
        return np.searchsorted(self.places[step], places, "right") - np.searchsorted(self.places[step], firsts)

    def answers(self, rows: Frame, kinds: set[str]) -> tuple[dict[Condition, Array], dict[str, Array]]:
        """Returns the answers to each condition of these kinds, and the attributes that are amounts."""
        found, amounts = {Condition("gave_up"): rows.gave_up.to_numpy()}, {}
        for kind in ("last", "before"):
            steps = rows[kind].to_numpy()
            found |= {Condition(kind, int(step)): steps == step for step in np.unique(steps)}
        for step in sorted({step for firsts in rows.branches.dropna() for step in firsts}) if "branch" in kinds else ():
            found[Condition("branch", step)] = np.array([step in firsts for firsts in rows.branches])
        own = int(rows.step.iloc[0])
        for step in dict.fromkeys([own, *self.common]) if "times" in kinds else ():
            times = self.times(step, rows.index.to_numpy())
            found |= {Condition("times", step, n): times >= n for n in (_REPEATS if step == own else (1, 2))}
        for name, column in self.attributes.items():
            values = column.to_numpy()[rows.case]
            if values.dtype == object or len(np.unique(values)) <= _MOST_CLASSES:
                found |= {Condition("is", name, value): values == value for value in pd.unique(values).tolist()}
            if values.dtype != object:
                amounts[name] = values
        return {one: holds for one, holds in found.items() if one.kind in kinds and 0 < holds.mean() < 1}, amounts

    def rule(self, rows: Frame, outcomes: Array, weights: Array, kinds: set[str], is_time: bool = False) -> Rule:
        """Grows the tree that best tells the outcomes of some rows. Times are told apart by their quartiles."""
        if len(rows) > _MOST_ROWS:
            kept = np.random.default_rng(0).permutation(len(rows))[:_MOST_ROWS]
            rule = self.rule(rows.iloc[kept], outcomes[kept], weights[kept], kinds, is_time)
            return rule if rule.branches else Rule(outcomes, weights)
        answers, amounts = self.answers(rows, kinds)
        grower = _Grower(answers, amounts, outcomes, weights, is_time)
        return grower.grow(8 if is_time else 24)


def classes_of(times: Array) -> Array:
    """Returns the number of each time's class: 0 by itself, the quartiles, and the longest tenth."""
    return np.searchsorted(np.unique([0, *np.quantile(times, [0.25, 0.5, 0.75, 0.9])]), times)


class _Split(NamedTuple):
    gain: float
    condition: Condition
    holds: Array


class _Grower:
    """Splits the leaf that gains most, for as long as one gains."""

    def __init__(
        self, answers: dict[Condition, Array], amounts: dict[str, Array], outcomes: Array, weights: Array, is_time: bool
    ) -> None:
        self.conditions, self.amounts = list(answers), amounts
        self.answers = np.array(list(answers.values()), bool).reshape(len(answers), len(outcomes))
        self.outcomes, self.weights, self.is_time = outcomes, weights, is_time

    def grow(self, leaves: int) -> Rule:
        root, rows = Rule(self.outcomes, self.weights), np.arange(len(self.outcomes))
        growing = [(self._best(rows), root, rows)]
        while len(growing) < leaves:
            at = max(range(len(growing)), key=lambda one: growing[one][0].gain)
            if growing[at][0].gain <= 0:
                break
            split, node, rows = growing.pop(at)
            parts = rows[split.holds], rows[~split.holds]
            node.condition = split.condition
            node.branches = tuple(Rule(self.outcomes[part], self.weights[part]) for part in parts)
            growing += [(self._best(part), leaf, part) for leaf, part in zip(node.branches, parts, strict=True)]
        return root

    def _best(self, rows: Array) -> _Split:
        outcomes = self.outcomes[rows]
        labels = pd.factorize(classes_of(outcomes) if self.is_time else outcomes)[0]
        seen = np.eye(labels.max() + 1, dtype=np.float32)[labels]
        best = _Split(0.0, Condition("gave_up"), rows)
        if self.conditions:
            holds = self.answers[:, rows]
            gains = self._gains(holds @ seen, seen) - [_HURDLES[one.kind] for one in self.conditions]
            # Those who gave up are set apart first, lest a few in one class be sent on with those who were served.
            if self.conditions[0].kind == "gave_up" and gains[0] > 0:
                return _Split(gains[0], self.conditions[0], holds[0])
            best = _Split(gains.max(), self.conditions[gains.argmax()], holds[gains.argmax()])
        for name, column in self.amounts.items():
            values = column[rows]
            order = np.argsort(values)
            cuts = np.flatnonzero(np.diff(values[order]))
            gains = self._gains(np.cumsum(seen[order], axis=0)[cuts], seen) - _HURDLES["above"]
            if len(cuts) and gains.max() > best.gain:
                limit = _round_between(*values[order][cuts[gains.argmax()] :][:2])
                best = _Split(gains.max(), Condition("above", name, limit), values > limit)
        if self.is_time and best.gain > 0:
            means = outcomes[best.holds].mean(), outcomes[~best.holds].mean()
            return best if min(means) < 0.85 * max(means) else best._replace(gain=0.0)
        return best

    def _gains(self, counts: Array, seen: Array) -> Array:
        """Returns how much likelier the outcomes are in two parts than in one, under a Dirichlet prior."""
        total = seen.sum(axis=0, dtype=float)
        prior = _PRIOR_ROWS * total / total.sum()

        def likelihood(counts: Array) -> Array:
            within = (gammaln(counts + prior) - gammaln(prior)).sum(axis=-1)
            return within - gammaln(counts.sum(axis=-1) + _PRIOR_ROWS) + gammaln(_PRIOR_ROWS)

        sizes = counts.sum(axis=1)
        gains = likelihood(counts) + likelihood(total - counts) - likelihood(total) - 3 * self.is_time
        return np.where(np.minimum(sizes, total.sum() - sizes) >= (10 if self.is_time else 2), gains, -np.inf)


def _round_between(low: float, high: float) -> float:
    """Returns the roundest number from `low` up to, but without, `high`."""
    rounded = (float(f"{(low + high) / 2:.{digits}g}") for digits in range(1, 17))
    return next((one for one in rounded if low <= one < high), float(low))
