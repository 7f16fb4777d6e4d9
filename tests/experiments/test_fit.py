import numpy as np
import pytest
from support import command, values

import sojourn

KNOWN = {
    "exponential": (lambda random, n: random.exponential(5, n), [5]),
    "gamma": (lambda random, n: random.gamma(3, 2, n), [3, 2]),
    "Weibull": (lambda random, n: 7 * random.weibull(2, n), [2, 7]),
    "lognormal": (lambda random, n: random.lognormal(1, 0.5, n), [3.080, 1.642]),
    "normal": (lambda random, n: random.normal(-1e6, 2, n), [-1e6, 2]),
    "uniform": (lambda random, n: random.uniform(3, 9, n), [3, 9]),
    "triangular": (lambda random, n: random.triangular(2, 4, 10, n), [2, 4, 10]),
    "beta": (lambda random, n: random.beta(2, 0.7, n), [2, 0.7]),
    "shifted exponential": (lambda random, n: 4 + random.exponential(2, n), [4, 2]),
    "Poisson": (lambda random, n: random.poisson(3.5, n), [3.5]),
    "geometric": (lambda random, n: random.geometric(0.4, n), [0.4]),
    "whole uniform": (lambda random, n: random.integers(1, 7, n), [1, 6]),
    "binomial": (lambda random, n: random.binomial(10, 0.7, n), [10, 0.7]),
}


def drawn_mean(expression):
    text = f"TABLE {{NAME:t}}\nOUTPUT m,(R$(t,MEAN))\nGENERATE 1,0,,3000\nTABULATE t,{expression}\nENDGENERATE"
    return values(text)["m"]


@pytest.mark.parametrize("name", KNOWN)
def test_recovers_a_known_distribution_as_an_expression_that_runs(name):
    draw, parameters = KNOWN[name]
    data = draw(np.random.default_rng(7), 3000)
    found = sojourn.fit(data)
    assert found.best.name == name
    assert found.best.parameters == pytest.approx(parameters, rel=0.08)
    assert not found.warnings
    assert drawn_mean(found.expression) == pytest.approx(data.mean(), abs=0.08 * data.std())
    assert "Q-Q plot" in str(found)


def test_rounding_does_not_reject_the_true_distribution():
    found = sojourn.fit(np.round(np.random.default_rng(1).exponential(3, 2000)))
    assert found.best.name == "exponential"
    assert found.best.parameters == pytest.approx([3], rel=0.05)


def test_says_when_nothing_fits_and_draws_from_the_data():
    random = np.random.default_rng(1)
    data = random.normal(5, 1, 500) + 15 * (random.random(500) < 0.4)
    found = sojourn.fit(data)
    assert found.best is None
    assert "none of the distributions fits" in found.warnings[0]
    assert drawn_mean(found.expression) == pytest.approx(data.mean(), abs=0.5)


@pytest.mark.parametrize(
    ("scale", "words"),
    [(np.linspace(1, 3, 400), "trend upwards"), (np.tile([1] * 10 + [6] * 20 + [1] * 10, 10), "one before")],
)
def test_says_when_the_order_matters(scale, words):
    assert words in sojourn.fit(np.random.default_rng(1).exponential(scale)).warnings[0]


def test_gaps_between_timestamps(tmp_path):
    seconds = np.cumsum(np.random.default_rng(1).exponential(180, 600)).astype("timedelta64[s]")
    rows = [f"{at},{np.datetime64('2024-03-13') + one}".replace("T", " ") for at, one in enumerate(seconds, 1)]
    (tmp_path / "log.csv").write_text("\n".join(["id,arrived", *rows]))
    done = command("fit", "log.csv", "--gaps", "--report", "fit.html", cwd=tmp_path)
    assert float(done.stdout.split()[-1].removeprefix("EXPONENTIAL(")[:-1]) == pytest.approx(3, rel=0.1)
    assert "Q-Q plot" in (tmp_path / "fit.html").read_text("utf-8")


def test_a_constant():
    assert sojourn.fit([2.5] * 60).expression == "2.5"


@pytest.mark.parametrize(
    ("data", "words"),
    [
        ([1.5, 2], "at least 10"),
        ([1.5] * 20 + ["soon"], "soon"),
        ([1.5] * 20 + [float("inf")], "infinite"),
        ({"a": [1.5] * 20, "b": [2.5] * 20}, "--column"),
        ("missing.csv", "no such file"),
    ],
)
def test_refusals(data, words):
    with pytest.raises(sojourn.ModelError, match=words):
        sojourn.fit(data)
