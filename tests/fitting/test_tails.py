"""The quick tails against SciPy's own."""

import numpy as np
import pytest
from scipy import stats

from sojourn.fitting.tails import tails

SHAPES = {
    "uniform": [()], "norm": [()], "expon": [()], "triang": [(0.3,), (0.0,), (1.0,), (1.2,)],
    "truncnorm": [(-0.5, 8.0), (-6.0, 2.0)], "lognorm": [(0.7,), (-0.7,)],
    "weibull_min": [(0.6,), (2.5,), (-1.0,)], "gamma": [(0.6,), (9.0,), (-1.0,)],
}  # fmt: skip


@pytest.mark.parametrize("name", SHAPES)
def test_the_tails_are_those_of_scipy(name):
    points, law = np.linspace(-3.05, 30, 200), getattr(stats, name)
    for arguments in ((*shapes, 1.5, scale) for shapes in SHAPES[name] for scale in (4.0, -4.0)):
        with np.errstate(all="ignore"):
            below, above = tails((law, *arguments), points, points)
            assert below == pytest.approx(law.cdf(points, *arguments), rel=1e-9, abs=1e-14, nan_ok=True)
            assert above == pytest.approx(law.sf(points, *arguments), rel=1e-9, abs=1e-14, nan_ok=True)
