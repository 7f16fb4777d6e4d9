import csv
import html
import io
import math

import numpy as np
import pytest
from queues import erlang_c_wait, formula_model, mmc

import sojourn
from sojourn import Between, processes
from sojourn.studies.analysis.comparison import differences, may_be_least


def test_common_random_numbers_cancel_in_the_differences():
    found = sojourn.experiment(formula_model("X$a + 100*X$z", "a"), {"A": range(1, 4)}, replications=5, maximize="y")
    assert found["a=3"].figures["y"].half_width > 10
    assert found["a=3"].differences["y"][:2] == pytest.approx((2, 0), abs=1e-9)
    assert [one.name for one in found.best] == ["a=3"]
    assert found.frame()["may_be_best"].tolist() == [False, False, True]
    assert len(found.runs()) == 15


def test_the_comparisons_hold_together():
    random = np.random.default_rng(1)
    trials = [random.normal(size=(10, 8)) + random.normal(size=(10, 1)) for _ in range(1000)]
    assert sum(0 in may_be_least(values) for values in trials) >= 950
    assert sum(all(one.low <= 0 <= one.high for one in differences(values, 0)) for values in trials) >= 945


def test_the_best_of_many_are_found():
    values = np.random.default_rng(1).normal(size=(30, 1500)) + 5
    values[:, [700, 1400]] -= 5
    assert sorted(may_be_least(values)) == [700, 1400]


def test_sensitivity_of_a_grid():
    model = formula_model("3*X$a + X$b^2 + X$z", "a", "b", "c")
    found = sojourn.experiment(model, {"a": [0, 1, 2], "b": [0, 1, 2], "c": [0, 1]}, replications=3)
    a, b, c = found.sensitivity["y"]
    assert (a.parameter, b.parameter, c.parameter) == ("a", "b", "c")
    assert [one.change.mean for one in (a, b, c)] == pytest.approx([6, 4, 0])
    # The variances of 0, 3, 6 and of 0, 1, 4 are 54/9 and 26/9.
    assert [one.share for one in (a, b, c)] == pytest.approx([54 / 80, 26 / 80, 0], abs=1e-9)


def test_parameters_that_move_together_get_no_effect():
    table = [{"a": at, "b": 2 * at} for at in range(4)]
    found = sojourn.experiment(formula_model("X$a + X$b", "a", "b"), scenarios=table, replications=2)
    assert all(math.isnan(one.share) and not one.change.n for one in found.sensitivity["y"])


def test_a_latin_hypercube_uses_each_part_of_each_range_once():
    vary = {"a": Between(0.0, 20.0), "b": Between(1, 4)}
    frame = sojourn.experiment(formula_model("X$a", "a", "b"), vary, latin=20, replications=2).frame()
    assert sorted(frame["a"].astype(int)) == list(range(20))
    assert frame["b"].value_counts().to_dict() == {1: 5, 2: 5, 3: 5, 4: 5}


def test_decimal_steps_are_exact():
    found = sojourn.experiment(formula_model("X$a", "a"), {"a": Between(0.1, 0.3, 0.1)}, replications=1)
    assert [one.name for one in found.scenarios] == ["a=0.1", "a=0.2", "a=0.3"]


def test_a_users_table_and_its_text(tmp_path):
    table = tmp_path / "plans.csv"
    table.write_text("Plans for March\n\nScenario;A;b\n=SUM(A1);-2,5;\n<b>x</b>;4;3\n", "utf-16")
    found = sojourn.experiment(formula_model("X$a * X$b", "a", "b"), scenarios=table, replications=2)
    rows = list(csv.DictReader(io.StringIO(found.to_csv())))
    assert [(row["scenario"], row["b"], row["y"]) for row in rows] == [
        ("'=SUM(A1)", "1", "-2.5"),
        ("<b>x</b>", "3", "12"),
    ]
    assert "<b>x" not in found.to_html()
    assert "<svg" in found.to_html()


def test_a_scenario_that_cannot_run_fails_alone():
    found = sojourn.experiment(mmc(), {"servers": [-1, 1, 2]}, until=50, replications=4, minimize="desk.mean_wait")
    assert [one["params"] for one in found.data["failures"]] == [{"servers": -1}] * 4
    assert found.baseline.name == "servers=1"
    assert found.best[0].name == "servers=2"
    assert "4 runs failed" in found.to_html()


@pytest.mark.parametrize(
    ("how", "words"),
    [
        ({}, "nothing is varied"),
        ({"vary": {"sevrers": [1]}}, "did you mean servers"),
        ({"vary": {"rate": Between(0.1, 0.9)}}, "add a step"),
        ({"vary": {"rate": range(10**12)}}, "100,000 scenarios"),
        ({"vary": {"rate": range(1, 5000)}, "replications": 5000}, "2,000,000 runs"),
        ({"vary": {"rate": [1]}, "params": {"RATE": 2}}, "two places"),
        ({"vary": {"rate": [1]}, "baseline": "rate=2"}, "no scenario called"),
        ({"scenarios": [{"rtae": 1}]}, "did you mean rate"),
        ({"scenarios": [{"name": "a", "rate": 1}, {"name": "a", "rate": 2}]}, "two scenarios"),
    ],
)
def test_refusals(how, words):
    with pytest.raises(sojourn.ModelError, match=words):
        sojourn.experiment(mmc(), until=10, **how)


@pytest.mark.compiled
def test_the_optimiser_finds_the_best_staffing_of_erlang_c():
    costs = {servers: servers + 5 * 8 * erlang_c_wait(8, servers) for servers in range(9, 41)}
    found = sojourn.optimize(
        mmc(), {"servers": range(5, 41)}, minimize="servers + 5 * desk.mean_queue", trials=20,
        params={"rate": 8}, until=520, warmup=20, workers=1,
    )  # fmt: skip
    best = min(costs, key=costs.get)
    assert found.params == {"servers": best}
    assert found.winner.objective.mean == pytest.approx(costs[best], abs=2 * found.winner.objective.half_width)


@pytest.mark.compiled
def test_the_fewest_servers_that_meet_a_service_level():
    assert erlang_c_wait(8, 11) < 0.12 < erlang_c_wait(8, 10)
    found = sojourn.optimize(
        mmc(), {"servers": range(7, 16)}, minimize="servers", subject_to="desk.mean_wait <= 0.12",
        params={"rate": 8}, until=320, warmup=20, workers=1,
    )  # fmt: skip
    assert found.params == {"servers": 11}
    assert found.winner.verdicts[0].outcome == "holds"


def test_a_constrained_search_is_confirmed_on_other_random_numbers():
    model = formula_model("X$z / 100 - (X$a - 30)^2 - (X$b - 12)^2", "a", "b")
    found = sojourn.optimize(
        model, {"a": range(50), "b": range(50)}, maximize="y", subject_to="0 <= a + b < 39", replications=2, workers=1
    )
    assert found.params == {"a": 28, "b": 10}
    used = {number for one in found.trials + found.finalists for number in one.runs.sample.numbers}
    assert used.isdisjoint(found.winner.runs.sample.numbers)
    assert "<svg" in found.to_html()


def test_says_when_nothing_is_feasible():
    found = sojourn.optimize(formula_model("X$a + X$z", "a"), {"a": [8, 9]}, minimize="a", subject_to="y <= 50%")
    assert found.winner is None
    assert "met the constraints" in str(found)


def test_the_model_as_written_is_the_baseline_and_an_effect_says_its_range():
    model = sojourn.parse(
        "INITIAL work,2\nTABLE {NAME:stay}\nGENERATE 3\nUSE desk,X$work\nTABULATE stay,M1$\nENDGENERATE"
    )
    found = sojourn.experiment(model, {"work": [1, 2, 9]}, replications=2, until=600, workers=1)
    assert found.baseline.name == "work=2"
    # With work=9, customer k of the 66 who finish stays for 9 + 6 (k - 1), which is 204 on average.
    (effect,) = found.sensitivity["stay.mean"]
    assert (effect.low, effect.high, effect.change.mean) == pytest.approx((1, 9, 203))
    assert "1 to 9" in str(found)


@pytest.mark.parametrize(
    ("goal", "trials"),
    [
        ({"minimize": "a + b", "subject_to": "y <= 7.9"}, 100),
        ({"minimize": "0.1*a + 0.1*b + 0.3", "subject_to": ["a + b <= 4", "y <= 7.9"]}, 100),
        ({"maximize": "-a - b", "subject_to": "1 / y >= 1 / 7.9"}, 100),
        ({"minimize": "a + b", "subject_to": "y <= 7.9"}, 24),
    ],
)
def test_a_tie_goes_to_the_most_slack(goal, trials):
    # No three people meet 7.9. Of four, 2 + 2 give 7.5 and 3 + 1 give 7.
    model = formula_model("12 / X$a + 3 / X$b + X$z / 1000", "a", "b")
    found = sojourn.optimize(model, {"a": range(1, 6), "b": range(1, 6)}, trials=trials, replications=2, **goal)
    assert found.params == {"a": 3, "b": 1}


def test_the_winners_row_and_runs_are_those_of_the_confirmation():
    model = formula_model("20 * (X$a - 2)^2 + X$z", "a")
    found = sojourn.optimize(model, {"a": [1, 2, 3]}, minimize="y", subject_to="2 * y <= 30", replications=4)
    confirmed, frame, runs = found.winner.objective, found.frame(), found.runs()
    (row,) = frame[frame["winner"]].to_dict("records")
    assert (row["a"], row["objective"], row["objective half_width"], row["replications run"]) == (2, *confirmed)
    assert (row["2 * y <= 30"], row["2 * y <= 30 outcome"]) == (pytest.approx(2 * confirmed.mean), "holds")
    assert row["objective in search"] == found.trials[1].objective.mean != confirmed.mean
    assert frame["figures from"].tolist() == ["search", "confirmation", "search"]
    assert runs[runs["figures from"] == "confirmation"]["y"].mean() == pytest.approx(confirmed.mean)


def test_the_report_on_rules_of_which_one_fails():
    @processes.model
    def shop(env, rule="slow"):
        env.spawn(job(env, {"slow": 2, "quick": 1}[rule]))

    async def job(env, time):
        await env.delay(time)

    found = sojourn.experiment(shop, {"rule": ["slow", "quick", "odd"]}, replications=2, minimize="time", workers=1)
    assert "rule=quick has the lowest time of the 2 that could be ranked." in str(found)
    assert "sensitivity" not in str(found).lower()
    assert "run(seed=1, replication=0, params={'rule': 'odd'})" in html.unescape(found.to_html())


def test_a_study_in_which_every_run_fails_shows_only_why():
    failing = sojourn.parse("INITIAL n,1\nGENERATE 5\nADVANCE X$n / (10 - AC1$)\nENDGENERATE")
    page = sojourn.experiment(failing, {"n": [1, 2]}, until=60, replications=2, minimize="time", workers=1).to_html()
    assert "4 runs failed" in page
    assert not any(part in page for part in ("<table", "<svg", "the others"))


def test_a_scenario_shows_its_figures():
    found = sojourn.experiment(formula_model("2 * X$a", "a"), {"a": [1, 3]}, replications=2, figures="y", workers=1)
    assert repr(found["a=3"]) == "<Scenario a=3; y 6>"
