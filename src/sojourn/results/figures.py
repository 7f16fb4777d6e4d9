"""The names by which runs and studies call the figures of a result."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence

from sojourn.kernel.values import fold
from sojourn.results.collect import SECTIONS
from sojourn.results.flattening import Labels, Trail, decoded, flattened
from sojourn.results.result import Result

NAMED_SECTIONS = ("savevalues", *SECTIONS)


def dotted(trail: Trail) -> str:
    """Returns a figure's full name, such as `tables.stay.mean`."""
    return ".".join(map(str, trail))


def is_of_a_state(trail: Trail) -> bool:
    """Whether a figure is of a state of a system of equations."""
    return trail[0] == "systems" and trail[2:3] == ("states",)


def figures_of(result: Result) -> dict[str, float]:
    """Returns each figure of a run under its shortest sure name, such as `desk.mean_wait`. A lacking one is NaN."""
    shape, row = flattened(result.data)
    values = [one if math.isfinite(one) else math.nan for one in row]
    return dict(zip(short_names(*decoded(shape)), values, strict=True))


def short_names(trails: Sequence[Trail], beside: Labels) -> list[str]:
    """Returns the shortest sure name of each figure: `stay.mean` for `tables.stay.mean`."""
    labels = dict(beside)

    def short(trail: Trail) -> str:
        if trail[0] == "blocks" and labels.get((*trail[:2], "name")) != labels.get((*trail[:2], "verb")):
            return dotted((labels.get((*trail[:2], "name"), dotted(trail[:2])), *trail[2:]))
        if is_of_a_state(trail):
            return dotted(trail[3:])
        return dotted(trail[1:] if trail[0] in NAMED_SECTIONS else trail)

    names = [short(trail) for trail in trails]
    uses = Counter(map(fold, names))
    return [name if uses[fold(name)] == 1 else dotted(trail) for name, trail in zip(names, trails, strict=True)]
