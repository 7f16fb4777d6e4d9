"""A forecast does not know the times that were drawn before its snapshot."""

import math
from statistics import fmean, pstdev

import pytest

import sojourn
from sojourn.snapshots.models import Forecast
from sojourn.snapshots.saving import snapshot

FUTURES = 300
STAY = "INITIAL mean,50\nGENERATE 0,0,0,1\nASSIGN low,2\n{}\nSAVEVALUE when,AC1$\nTERMINATE\n"
FAILING = "FACILITY {{NAME:press}}\nFAILURE {{RESOURCE:press, {}}}\n"
WATCH = """CONDITIONS {NAME:seen, EXPRESSION:(R$(press,FAILED) == %d), AUTO:1}
    GENERATE 0,0,5,1
      WAITUNTIL seen
      SAVEVALUE when,AC1$
      STOP
"""
WORK = "GENERATE 0,0,0,1\nSEIZE press\nADVANCE 1e6\nRELEASE press\nTERMINATE\n"


def times(text, at=5):
    model = sojourn.parse(text)
    runs = (model.start(seed=seed, until=5000) for seed in range(1, 50))
    run = next(run for run in runs if run.complete(to=at) or not (run.stop or run.result().savevalues["when"]))
    futures = Forecast(model, snapshot(run), "saved", {})
    return [futures.run(until=5000, replication=number).savevalues["when"] for number in range(FUTURES)]


@pytest.mark.parametrize(
    ("text", "mean", "deviation"),
    [
        (STAY.format("ADVANCE EXPONENTIAL(X$mean)"), 55, 50),
        (STAY.format("ADVANCE P$low,9"), 8, 6 / math.sqrt(12)),
        (STAY.format("ADVANCE CHOICE([4,5,6,10])"), 8, 2),
        ("GENERATE EXPONENTIAL(20)\nSAVEVALUE when,AC1$\nSTOP", 25, 20),
        ("GENERATE {RATES:[[9,0],[900,0.1]]}\nSAVEVALUE when,AC1$\nSTOP", 19, 10),
        (FAILING.format("AFTER:UNIFORM(0,11), REPAIR:1e4") + WATCH % 1, 8, 6 / math.sqrt(12)),
        (FAILING.format("AFTER:EXPONENTIAL(30), REPAIR:1e4, CLOCK:BUSY") + WORK + WATCH % 1, 35, 30),
        (FAILING.format("AFTER:3, REPAIR:UNIFORM(0,8)") + WATCH % 0, 8, 6 / math.sqrt(12)),
        # Held still from 3 to 13, after 3 of its work.
        (
            FAILING.format("AFTER:(3 + 1e6*(AC1$ > 0)), REPAIR:10")
            + STAY.format("SEIZE press\nADVANCE 1,8\nRELEASE press"),
            16,
            6 / math.sqrt(12),
        ),
    ],
)
def test_what_is_left_has_the_distribution_of_theory(text, mean, deviation):
    found = times(text)
    assert fmean(found) == pytest.approx(mean, abs=4 * deviation / math.sqrt(FUTURES))
    assert pstdev(found) == pytest.approx(deviation, rel=0.25)


@pytest.mark.parametrize("delay", ["X$mean", "X$mean + RANDOM", "(AC1$ < 1)*50 + RANDOM"])
def test_a_time_whose_inputs_have_changed_is_kept(delay):
    found = set(times(STAY.format(f"ADVANCE {delay}") + "GENERATE 2,0,,1\nSAVEVALUE mean,900\nTERMINATE"))
    assert len(found) == 1
    assert 50 <= found.pop() < 51
