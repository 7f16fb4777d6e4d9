"""Fits a family by maximum likelihood, and tests the fit. Rounded values stand for all that round to them."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy import optimize, stats

from sojourn.distributions import DISTRIBUTIONS
from sojourn.distributions.definition import Data, Family
from sojourn.fitting.tails import tails
from sojourn.studies.sample import Floats

# A SciPy distribution and its arguments. Freezing one would cost more than using it.
Law = tuple[Any, ...]

_POINTS = 2000
_LEAST_P = 0.01
# With enough data a test rejects everything. A fit that is never further off than this is good enough.
_HARMLESS_GAP = 0.005


class Fitted(NamedTuple):
    """A distribution that was fitted to some values, and how well it fits them.

    `bic` is lower for a better fit. `gap` is the most by which its cumulative share differs from the data's.
    """

    name: str
    expression: str
    parameters: tuple[float, ...]
    bic: float
    p_value: float
    gap: float
    fits: bool
    whole: bool
    law: Law

    def cdf(self, points: Any) -> Floats:
        """Returns the share of the distribution up to each point."""
        return np.asarray(self.law[0].cdf(points, *self.law[1:]))

    def quantiles(self, shares: Any) -> Floats:
        """Returns the point up to which each share of the distribution lies."""
        return np.asarray(self.law[0].ppf(shares, *self.law[1:]))


def rounding_step(distinct: Floats) -> float:
    """Returns what the values are all multiples of, if that is a decimal or a smaller unit of time; otherwise 0."""
    for scale in (1, 10, 60, 100, 1000, 1440, 3600, 10_000, 60_000, 86_400):
        scaled = distinct * scale
        if np.abs(scaled).max() < 1e9 and np.abs(scaled - np.round(scaled)).max() < 1e-4 and np.ptp(scaled) > 0.5:
            return float(np.gcd.reduce(np.round(scaled).astype(np.int64))) / scale
    return 0.0


class Tallied:
    """The distinct values, and how often each was seen."""

    def __init__(self, values: Floats) -> None:
        self.distinct, self.counts = np.unique(values, return_counts=True)
        self.size, self.spread = len(values), float(values.std())
        self.step = rounding_step(self.distinct)
        self.points, self.weights = self.distinct, self.counts
        if len(self.distinct) > _POINTS:
            # Neighbours are pooled, less so in the tails, and the extremes stay as they are.
            shares = (1 - np.cos(np.linspace(0, np.pi, _POINTS))) / 2
            starts = np.unique(np.append(np.round(shares * (len(self.distinct) - 1)).astype(int), 1))
            self.weights = np.add.reduceat(self.counts, starts)
            self.points = np.add.reduceat(self.distinct * self.counts, starts) / self.weights

    @cached_property
    def _halves(self) -> list[tuple[Floats, Any]]:
        """Below the median, and from it on: the ends of the points' ranges, each once, and which two each point has."""
        ends = np.stack([self.points - self.step / 2, self.points + self.step / 2])
        touches = np.abs(ends[0, 1:] - ends[1, :-1]) < self.step * 1e-6
        ends[1, :-1] = np.where(touches, ends[0, 1:], ends[1, :-1])
        halves = np.hsplit(ends, [int(np.searchsorted(np.cumsum(self.weights), self.size / 2))])
        return [(np.unique(half), np.searchsorted(np.unique(half), half)) for half in halves]

    def log_likelihood(self, law: Law, whole: bool) -> float:
        """Returns the logarithm of the values' likelihood under a law; minus infinity if it cannot give them."""
        distribution, *arguments = law
        if whole:
            logs = distribution.logpmf(np.round(self.points), *arguments)
        elif self.step > self.spread / 1000:
            # Each is the more exact in its own tail.
            (low, in_low), (high, in_high) = self._halves
            below, above = tails(law, low, high)
            below, above = below[in_low], above[in_high]
            logs = np.log(np.concatenate([below[1] - below[0], above[0] - above[1]]))
        else:
            # A density may be 0 or infinite at 0, where a recorded 0 only means very little.
            points = np.where(self.points == 0, max(self.step / 4, 1e-6 * self.spread), self.points)
            logs = distribution.logpdf(points, *arguments) + math.log(self.step or 1)
        total = float(self.weights @ logs)
        return total if math.isfinite(total) else -math.inf

    def upper_ends(self) -> Floats:
        """Returns the upper end of the range that each distinct value but the last stands for."""
        return self.distinct[:-1] + (self.step or np.diff(self.distinct)) / 2


def families(values: Floats, step: float) -> list[Family]:
    """Returns the families that can give all these values, which were rounded to `step`."""
    data = Data(values, step, *(float(one) for one in (values.min(), values.max(), values.mean(), values.std())))
    return [family for one in DISTRIBUTIONS.values() if one.families for family in one.families(data)]


def _law(family: Family, parameters: Floats) -> Law:
    name, *arguments = family.scipy(*parameters)
    return getattr(stats, name), *arguments


def _most_likely(family: Family, data: Tallied) -> Floats:
    guess = np.array(family.guess, float)
    if not family.refined:
        return guess
    # A place on the axis moves by the data's spread, and anything else by its own size.
    scales = np.where(
        (np.abs(guess) > 5 * data.spread) | (np.abs(guess) < data.spread / 1000), data.spread, np.abs(guess)
    )
    scales = np.abs(guess) if family.shaped else scales

    def cost(moves: Floats) -> float:
        return min(-data.log_likelihood(_law(family, guess + moves * scales), False), 1e300)

    simplex = np.vstack([np.zeros(len(guess)), 0.05 * np.eye(len(guess))])
    options = {"initial_simplex": simplex, "xatol": 1e-4, "fatol": 1e-3, "maxfev": 500}
    found: Floats = guess + scales * optimize.minimize(cost, simplex[0], method="Nelder-Mead", options=options).x
    return found


def _tested(law: Law, parameters: int, data: Tallied) -> tuple[float, float]:
    """Returns the p-value of a chi-squared test, less a degree of freedom for each parameter, and the largest gap."""
    reached = np.cumsum(data.counts)[:-1]
    expected = law[0].cdf(data.upper_ends(), *law[1:])
    gap = float(np.abs(reached / data.size - expected).max())
    least = max(5.0, data.size / (2 * data.size**0.4))
    cuts: list[int] = []
    while (at := int(np.searchsorted(reached, least + (reached[cuts[-1]] if cuts else 0)))) < len(reached):
        if data.size - reached[at] < 5:
            break
        cuts.append(at)
    if len(cuts) <= parameters:
        return math.nan, gap
    seen, due = (np.diff([0, *part, data.size]) for part in (reached[cuts], expected[cuts] * data.size))
    # The likelihood-ratio form: cells cut at the data have noisy expectations, which it does not divide by.
    return float(stats.chi2.sf(2 * np.sum(seen * np.log(seen / due)), len(cuts) - parameters)), gap


def _written(parameters: Sequence[float], data: Tallied) -> list[str]:
    """Returns the parameters as text: four digits, and more where the values lie close together far from 0."""
    digits = min(15, 4 + max(0, math.floor(math.log10(np.abs(data.distinct).max() / data.spread) - 0.5)))
    return [f"{number if number % 1 == 0 else float(f'{number:.{digits}g}'):.15g}" for number in parameters]


def fitted(family: Family, data: Tallied) -> Fitted | None:
    """Returns a family's most likely member, tested against the data.

    It is None if the family cannot give some of the values, or is shifted by next to nothing and so repeats
    another.
    """
    with np.errstate(all="ignore"):
        found = _most_likely(family, data)
        law = _law(family, found)
        likelihood = data.log_likelihood(law, family.whole)
        if likelihood == -math.inf or (family.shifted and found[0] < data.spread / 100):
            return None
        p_value, gap = _tested(law, len(found), data)
    # A count is simpler than a rounded measurement that explains as much: at most one of its parameters is not whole.
    bic = (math.log(data.size) - 2 if family.whole else len(found) * math.log(data.size)) - 2 * likelihood
    fits = gap <= _HARMLESS_GAP or (gap < 1 / math.sqrt(data.size) if math.isnan(p_value) else p_value >= _LEAST_P)
    written = _written(found.tolist(), data)
    parameters = tuple(map(float, written))
    return Fitted(family.name, family.form.format(*written), parameters, bic, p_value, gap, fits, family.whole, law)
