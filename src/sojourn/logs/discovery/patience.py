"""How long cases queue before they give up. One that was served shows only that it would have waited longer."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from sojourn.logs.log import Array

_FEW = 20
_SHAPES = np.arange(0.4, 6.05, 0.1).round(1)
# By how much another shape must raise the log-likelihood over that of an exponential.
_HURDLE = 3.3


class Patience(NamedTuple):
    """A Weibull distribution, with its scale `by_class` if those differ. That is infinite where none gave up."""

    shape: float
    scale: float
    by_class: dict[Any, float]


def find_patience(waits: Array, gave_up: Array, classes: Array | None, tolerance: float) -> Patience:
    """Returns the likeliest patience. It is exponential, and the same for all `classes`, unless enough gave up."""
    left = int(gave_up.sum())
    if left < _FEW:
        return Patience(1.0, float(waits.sum() / left), {})
    waits = np.where(gave_up, np.maximum(waits, tolerance / 2), waits)
    codes, names = pd.factorize(np.zeros(len(waits)) if classes is None else classes)
    counts = np.bincount(codes, gave_up)
    has_left = counts > 0

    def powers(shape: float) -> Array:
        """Returns the likeliest scale of each class of which some left, to the power of the shape."""
        return np.bincount(codes, waits**shape)[has_left] / counts[has_left]

    def likelihood(shape: float) -> float:
        own = left * np.log(shape) + (shape - 1) * np.log(waits[gave_up]).sum()
        return float(own - counts[has_left] @ np.log(powers(shape)))

    shape = float(max(_SHAPES, key=likelihood))
    shape = shape if likelihood(shape) > likelihood(1.0) + _HURDLE else 1.0
    scales = np.full(len(names), np.inf)
    scales[has_left] = powers(shape) ** (1 / shape)
    by_class = {} if classes is None else dict(zip(names.tolist(), scales.tolist(), strict=True))
    return Patience(shape, float(((waits**shape).sum() / left) ** (1 / shape)), by_class)
