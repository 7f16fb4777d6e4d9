"""Addition that keeps short decimals exact, for times and amounts."""

import math
from typing import Final

# Adding and subtracting 1.5 * 2^52 rounds a double to a whole number without leaving the floating-point unit.
_ROUNDER: Final = 6755399441055744.0
_TWO_ULPS: Final = 4.5e-16


def _rounded(x: float) -> float:
    return (x + _ROUNDER) - _ROUNDER


def add(base: float, step: float) -> float:
    """base + step, made the short decimal that it is within rounding error of, if step is a short decimal."""
    total = base + step
    scaled_step = step * 1e9
    if math.fabs(scaled_step - _rounded(scaled_step)) > math.fabs(scaled_step) * _TWO_ULPS:
        return total
    size = math.fabs(base) + math.fabs(step)
    # Keep the grid well coarser than the doubles of this size.
    scale = 1e9
    while size * scale > 1e14:
        if scale == 1.0:
            return total
        scale = scale / 10.0
    scaled = total * scale
    whole = _rounded(scaled)
    if math.fabs(scaled - whole) <= size * scale * _TWO_ULPS:
        return whole / scale
    return total


def later(now: float, delay: float) -> float:
    """The time that a positive delay ends, which is never now."""
    time = add(now, delay)
    return time if time > now else math.nextafter(now, math.inf)
