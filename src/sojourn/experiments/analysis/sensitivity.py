"""How much each varied parameter moves a figure."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from sojourn.experiments.analysis.intervals import CONFIDENCE, Estimate, estimate
from sojourn.experiments.sample import Floats

_LEVELS = 20
_UNKNOWN = Estimate(math.nan, math.nan, 0)


class Effect(NamedTuple):
    """`change` is from the parameter's `low` value to its `high` one, averaged over the other parameters.

    `share` is the part of the differences between scenarios that this parameter explains and no other does.
    Each is NaN where the scenarios cannot tell this parameter from the others.
    """

    parameter: str
    change: Estimate
    share: float
    low: float | None
    high: float | None


def _is_numeric(settings: Sequence[object]) -> bool:
    return all(isinstance(setting, Real) for setting in settings)


def _levels(settings: Sequence[Any]) -> Floats:
    """A column for each value but the first."""
    labels = [repr(float(setting) if isinstance(setting, Real) else setting) for setting in settings]
    levels, which = np.unique(labels, return_inverse=True)
    return np.array(which[:, None] == np.arange(1, len(levels)), float)


def _line(settings: Sequence[Any]) -> Floats:
    if not _is_numeric(settings):
        return _levels(settings)
    numbers = np.array(settings, float)[:, None]
    scaled: Floats = (numbers - numbers.min()) / np.ptp(numbers) - 0.5
    return scaled


def _curve(settings: Sequence[Any]) -> Floats:
    """Columns that can follow any smooth effect."""
    if _is_numeric(settings) and len(set(settings)) > min(_LEVELS, max(8, len(settings) / 2)):
        return _line(settings) ** np.arange(1, 4)
    return _levels(settings)


def _design(parts: Mapping[str, Floats], rows: int, without: str | None = None) -> Floats:
    return np.hstack([np.ones((rows, 1)), *(part for name, part in parts.items() if name != without)])


def _unexplained(design: Floats, means: Floats) -> float:
    return float(np.sum((means - design @ np.linalg.lstsq(design, means)[0]) ** 2))


def effects(settings: Mapping[str, Sequence[Any]], values: Floats) -> list[Effect]:
    """`settings` has each parameter's value in each scenario, and `values` a column for each scenario.

    Each replication is fitted by itself, since the replications are independent and the scenarios are not.
    """
    settings = {name: own for name, own in settings.items() if any(one != own[0] for one in own)}
    rows, means = values.shape[1], values.mean(axis=0)
    parts = {name: _curve(own) for name, own in settings.items()}
    design = _design(parts, rows)
    if np.linalg.matrix_rank(design) < design.shape[1]:
        parts = {name: _line(own) for name, own in settings.items()}
        design = _design(parts, rows)
    rank, left = np.linalg.matrix_rank(design), _unexplained(design, means)
    coefficients = np.linalg.lstsq(design, values.T)[0]
    found, at = [], 1
    for name, part in parts.items():
        others, change, share = _design(parts, rows, name), _UNKNOWN, math.nan
        if np.linalg.matrix_rank(others) + part.shape[1] == rank:
            if _is_numeric(settings[name]):
                contrast = part[np.argmax(settings[name])] - part[np.argmin(settings[name])]
                changes = contrast @ coefficients[at : at + part.shape[1]]
                # What is left of no effect at all is the solver's rounding.
                changes[np.abs(changes) < 1e-10 * np.abs(values).max()] = 0
                change = estimate(changes, (1 - CONFIDENCE) / len(parts))
            if np.ptp(means) > 0:
                share = max(0.0, _unexplained(others, means) - left) / float(np.sum((means - means.mean()) ** 2))
        ends = (min(settings[name]), max(settings[name])) if _is_numeric(settings[name]) else (None, None)
        found.append(Effect(name, change, share, *ends))
        at += part.shape[1]
    return sorted(found, key=lambda effect: -np.nan_to_num(effect.share))
