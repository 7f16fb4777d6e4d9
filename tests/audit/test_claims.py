import json

import pytest
from support import call, failure, refusal, run

import sojourn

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


def test_a_resumed_run_remembers_that_a_claim_was_tested(tmp_path):
    model = saved(tmp_path, OVEN + "GENERATE 1,0,1,1\nASSERT (1)\nTERMINATE\nINVARIANT (AC1$ < 60)")
    assert call("run", model, "--until", 50, "--save", tmp_path / "saved").returncode == 0
    resumed = call("run", model, "--until", 55, "--resume", tmp_path / "saved", "--json")
    assert json.loads(resumed.stdout)["claims"]["ASSERT#1"]["held"] == 1
    assert "INVARIANT failed" in call("run", model, "--resume", tmp_path / "saved").stderr
