import json
import math
import re

import pytest
from support import call, failure, refusal, run

import sojourn
from sojourn.audit import audit

OVEN = """
RUN {UNTIL:100}
GENERATE 4
  SEIZE oven
  SAVEVALUE.inc baking
  ADVANCE 5
  SAVEVALUE.dec baking
  RELEASE oven
ENDGENERATE
"""


def saved(tmp_path, text):
    path = tmp_path / "model.gpp"
    path.write_text(text, "utf-8")
    return path


def test_an_assert_fails_with_its_entity_time_and_values():
    # The k-th part arrives at 4k and is done at 4 + 5k.
    error = failure(OVEN.replace("ENDGENERATE", 'ASSERT (M1$ < 7),"part ID$ is late"\nENDGENERATE'))
    assert (error.time, error.entities, error.diagnostic.span.line) == (19, (3,), 9)
    assert error.diagnostic.message == "ASSERT failed: part 3 is late"
    assert "M1$ is 7" in error.diagnostic.notes


def test_an_invariant_fails_at_the_event_that_breaks_it():
    # The 6th part arrives at 24 as the 5th starts, and the 7th at 28 finds the 6th still waiting.
    error = failure(OVEN + "INVARIANT (R$(oven,QUEUE) < 2)")
    assert (error.time, error.entities) == (28, (7,))
    assert "R$(oven,QUEUE) is 2" in error.diagnostic.notes


def test_an_invariant_waits_for_the_entities_that_an_event_wakes():
    assert run(OVEN + "INVARIANT (X$baking == R$(oven,OCCUPIED))").claims["INVARIANT#1"]["held"] == 1


def test_an_expect_reads_outputs_and_is_reported():
    result = run(OVEN + 'OUTPUT baked,R$(oven,ENTRIES)\nEXPECT (X$baked > 25),"enough"\nEXPECT (1 / 0 > 0)')
    assert [(one["held"], one["margins"]) for one in result.claims.values()] == [(0, [-5]), (0, [None])]
    assert "FAILED" in str(result)


def test_an_expect_about_nothing_is_not_held():
    model = sojourn.parse(OVEN + "TABLE {NAME:t}\nEXPECT (R$(t,MEAN) < 5)\nEXPECT (R$(t,COUNT) == 0 OR R$(t,MEAN) > 5)")
    assert [one.status for one in audit(model, seeds=2).verdicts] == ["never exercised", "held"]


def test_claims_change_no_result_and_a_model_without_any_is_not_watched():
    plain = OVEN.replace("ADVANCE 5", "ADVANCE EXPONENTIAL(3)")
    claimed = plain.replace("  ADVANCE", '  STORY "bakes"\n  ASSERT (RANDOM < 2)\n  ADVANCE') + "INVARIANT (RANDOM < 2)"
    assert run(claimed).resources == run(plain).resources
    assert sojourn.parse(plain).start().sim.watcher is None


def test_only_an_assert_has_an_entity():
    assert "no entity here" in refusal(OVEN + "EXPECT (M1$ > 0)")


def test_measured_and_sigmas():
    found = run(OVEN + "OUTPUT time,MEASURED\nOUTPUT far,SIGMAS(8.625,0.625)", warmup=30).savevalues
    assert (found["time"], found["far"]) == (70, 4)


@pytest.mark.parametrize("claim", ["EXPECT (X$baking > 1)", "INVARIANT (X$baking < 1)"])
@pytest.mark.parametrize("more", [[], ["--replications", 2, "--workers", 1]])
def test_a_failed_claim_makes_the_exit_status_1(tmp_path, claim, more):
    done = call("run", saved(tmp_path, OVEN + claim), *more)
    assert done.returncode == 1
    assert f"{claim.split()[0]} failed" in done.stderr


def test_the_results_are_printed_though_an_expect_fails(tmp_path):
    done = call("run", saved(tmp_path, OVEN + "EXPECT (X$baking > 1)"), "--json")
    assert (done.returncode, json.loads(done.stdout)["claims"]["EXPECT#1"]["held"]) == (1, 0)


@pytest.mark.parametrize(("limit", "status", "said"), [(0.8, 0, ""), (0.2, 1, "failed"), (0.5, 0, "cannot tell")])
def test_replications_judge_an_expect_by_its_interval(tmp_path, limit, status, said):
    text = f"EXPECT (X$drawn < {limit})\nGENERATE 0,0,0,1\nSAVEVALUE drawn,RANDOM\nTERMINATE"
    done = call("run", saved(tmp_path, text), "--replications", 60, "--workers", 1)
    assert done.returncode == status
    assert said in done.stderr if said else "claim-" not in done.stderr


def test_replications_list_every_claim(tmp_path):
    text = """EXPECT (X$drawn < 2),"small"
        EXPECT (X$drawn > 2),"large"
        INVARIANT (X$drawn >= 0),"positive"
        GENERATE 0,0,0,1
          SAVEVALUE drawn,RANDOM
          ASSERT (X$drawn < X$most),"within"
          IF (X$drawn > 2)
            ASSERT (0),"beyond"
          ENDIF
        TERMINATE
        INITIAL most,1
    """
    line = ["run", saved(tmp_path, text), "--replications", 20, "--workers", 1]
    done = call(*line)
    assert done.returncode == 1
    for row in ("1 +held +small", "2 +FAILED +large", "3 +held +positive", "6 +held +within", "8 +never exercised +b"):
        assert re.search(row, done.stdout)
    done = call(*line, "--json", "--set", "most=0.5")
    found = json.loads(done.stdout)
    claims = {one["text"]: one for one in found["claims"]}
    assert (done.returncode, claims["within"]["status"], claims["beyond"]["status"]) == (1, "failed", "never exercised")
    assert claims["within"]["grounds"] == f"true in {20 - len(found['failures'])} of 20 runs"


def test_a_resumed_run_remembers_that_a_claim_was_tested(tmp_path):
    model = saved(tmp_path, OVEN + "GENERATE 1,0,1,1\nASSERT (1)\nTERMINATE\nINVARIANT (AC1$ < 60)")
    assert call("run", model, "--until", 50, "--save", tmp_path / "saved").returncode == 0
    resumed = call("run", model, "--until", 55, "--resume", tmp_path / "saved", "--json")
    assert json.loads(resumed.stdout)["claims"]["ASSERT#1"]["held"] == 1
    assert "INVARIANT failed" in call("run", model, "--resume", tmp_path / "saved").stderr


@pytest.mark.parametrize(
    ("claim", "status"),
    [
        ("MEASURED < 0 OR X$drawn < 0.8", "held"),
        ("MEASURED == 1 OR X$drawn < 0.2", "failed"),
        ("0.2 < X$drawn AND X$drawn < 0.5", "undecided"),
        ("X$drawn < 0.5 OR X$drawn >= 0.5", "held"),
        ("round(X$drawn - 0.4) == 0", "failed"),
    ],
)
def test_each_alternative_of_an_expect_has_its_interval_and_an_equality_must_always_hold(claim, status):
    model = sojourn.parse(f"EXPECT ({claim})\nGENERATE 0,0,0,1\nSAVEVALUE drawn,RANDOM\nTERMINATE")
    assert audit(model, seeds=60).verdicts[0].status == status


# It fills at 7 from 0, and at 400 it stops, or turns round and stops at 0.
TANK = """
RUN {UNTIL:1000}
INITIAL flow,7
DYNAMIC {NAME:tank, STATES:{level:0}, RATES:{level:X$flow}}
"""
TURNING = """
CROSSING {NAME:full, EXPRESSION:(X$level - 400), DIRECTION:UP, TRIGGER:turn}
CROSSING {NAME:dry, EXPRESSION:X$level, DIRECTION:DOWN, TRIGGER:halt}
PROCEDURE turn
  SAVEVALUE flow,-3.3
ENDPROCEDURE
PROCEDURE halt
  SAVEVALUE flow,0
ENDPROCEDURE
"""
# x is sin(t), and v is cos(t).
SPRING = "RUN {UNTIL:30}\nDYNAMIC {NAME:spring, STATES:{x:0, v:1}, RATES:{x:X$v, v:-X$x}}\n"


@pytest.mark.parametrize(
    ("model", "claim", "time"),
    [
        (TANK, "X$level <= 400", 400 / 7),
        (TANK, "X$level < 6999", 6999 / 7),
        (TANK, "NOT (X$level > 70 AND X$flow > 0)", 10),
        (TANK, "X$level < 100 OR X$level > 101", 100 / 7),
        (TANK + TURNING, "X$level < 400", 400 / 7),
        (TANK + TURNING, "X$level > 0 OR AC1$ < 1", 400 / 7 + 400 / 3.3),
        (SPRING, "X$x < 0.9999", math.asin(0.9999)),
    ],
)
def test_an_invariant_over_a_state_fails_at_the_instant_when_it_turns_false(model, claim, time):
    error = failure(f"{model}INVARIANT ({claim})")
    assert error.time == pytest.approx(time, rel=1e-5)
    assert error.diagnostic.message == f"INVARIANT failed: {claim}"


@pytest.mark.parametrize(
    ("model", "claim"),
    [
        (TANK + TURNING, "0 <= X$level <= 400"),
        (TANK + TURNING, "NOT (X$level > 400 OR X$level < 0)"),
        (TANK + TURNING, "X$level < 400 OR X$flow < 0"),
        (TANK, "X$level == 7 * AC1$"),
        (TANK, "X$flow == 7 OR X$level / (X$flow - 7) < 1"),
        (SPRING, "X$x^2 + X$v^2 == 1"),
    ],
)
def test_a_state_may_reach_a_limit_that_its_invariant_allows(model, claim):
    result = run(f"{model}INVARIANT ({claim})")
    assert result.claims["INVARIANT#1"]["held"] == 1
    assert result.savevalues == run(model).savevalues


def test_an_expect_allows_a_state_its_rounding_error():
    claims = "EXPECT (R$(tank,MAX,level) <= 400 AND X$level == 0)\nEXPECT (R$(tank,MAX,level) <= 399.99)"
    assert [one["held"] for one in run(TANK + TURNING + claims).claims.values()] == [1, 0]


def test_an_invariant_over_a_state_is_watched_after_resuming(tmp_path):
    model = saved(tmp_path, TANK + "INVARIANT (X$level < 700)")
    assert call("run", model, "--until", 99, "--save", tmp_path / "saved").returncode == 0
    assert "at time 100" in call("run", model, "--resume", tmp_path / "saved").stderr
    saved(tmp_path, TANK + "INVARIANT (X$level < 1400)")
    assert "at time 200" in call("run", model, "--resume", tmp_path / "saved").stderr
