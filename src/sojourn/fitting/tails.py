"""The tails of SciPy's distributions, without the checks that cost it ten times as much as the sums do.

A search asks for them some thousand times in each fit.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import special

from sojourn.studies.sample import Floats


def _triangular(points: Floats, peak: float) -> Floats:
    points = np.clip(points, 0, 1)
    shares = np.where((points < peak) | (peak == 1), points**2 / peak, 1 - (1 - points) ** 2 / (1 - peak))
    return shares * (1 if 0 <= peak <= 1 else np.nan)


def _truncated(points: Floats, low: float, high: float) -> Floats:
    below = special.ndtr(low)
    return np.asarray((special.ndtr(np.clip(points, low, high)) - below) / (special.ndtr(high) - below))


def _in_logs(points: Floats, sigma: float) -> Floats:
    return np.asarray(np.log(np.maximum(points, 0)) / (sigma if sigma > 0 else np.nan))


def _hazard(points: Floats, shape: float = 1.0) -> Floats:
    return np.maximum(points, 0) ** shape if shape > 0 else points * np.nan


# By SciPy's name: the shares below and above some points, at a location of 0 and a scale of 1.
_TAILS: dict[str, tuple[Callable[..., Any], Callable[..., Any]]] = {
    "uniform": (lambda x: np.clip(x, 0, 1), lambda x: np.clip(1 - x, 0, 1)),
    "triang": (_triangular, lambda x, peak: _triangular(1 - x, 1 - peak)),
    "norm": (special.ndtr, lambda x: special.ndtr(-x)),
    "truncnorm": (_truncated, lambda x, low, high: _truncated(-x, -high, -low)),
    "lognorm": (lambda x, s: special.ndtr(_in_logs(x, s)), lambda x, s: special.ndtr(-_in_logs(x, s))),
    "expon": (lambda x: -np.expm1(-_hazard(x)), lambda x: np.exp(-_hazard(x))),
    "weibull_min": (lambda x, k: -np.expm1(-_hazard(x, k)), lambda x, k: np.exp(-_hazard(x, k))),
    "gamma": (lambda x, k: special.gammainc(k, np.maximum(x, 0)), lambda x, k: special.gammaincc(k, np.maximum(x, 0))),
}


def tails(law: tuple[Any, ...], low: Floats, high: Floats) -> tuple[Floats, Floats]:
    """Returns the shares of a SciPy distribution and its arguments below each of `low`, and above each of `high`."""
    distribution, *arguments = law
    if distribution.name not in _TAILS:
        return distribution.cdf(low, *arguments), distribution.sf(high, *arguments)
    (below, above), (*shapes, place, scale) = _TAILS[distribution.name], arguments
    scale = scale if scale > 0 else np.nan
    return below((low - place) / scale, *shapes), above((high - place) / scale, *shapes)
