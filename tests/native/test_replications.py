"""A study's replications stay in machine code from start to figures, and give what the ordinary engine gives.

`PYTHONPATH=tests python -m native.test_replications KIND FIRST COUNT` tries the models of `differential.py`.
"""

import sys

import numpy as np
import pytest
from native.differential import case

import sojourn
from sojourn.native.state import NativeState
from sojourn.runs.engines import Engines, progress_only
from sojourn.studies.execution import replication
from sojourn.studies.execution.replication import Plan, work

RUNS = 12
DESK = """
INITIAL most,1000
FACILITY {NAME:desk, BY:(P$kind)}
TABLE {NAME:stay}
OUTPUT twice,2 * X$waited
OUTPUT waited,R$(desk,MEAN_WAIT)
EXPECT (R$(desk,MEAN_WAIT) < 3)
GENERATE EXPONENTIAL(1),,,X$most
  ASSIGN kind,CHOICE(["ward 10", "ward 9"], [1, 1])
  USE desk,EXPONENTIAL(0.9)
  TABULATE stay,M1$
  TERMINATE 1
"""
# In some replications the two cross, in some the last waits for ever, and in the others nothing is amiss.
TROUBLE = """
CHANNEL {NAME:post}
GENERATE UNIFORM(0,3),,,1
  SEIZE a
  ADVANCE 1
  USE b,1
  RELEASE a
ENDGENERATE
GENERATE UNIFORM(0,3),,,1
  SEIZE b
  ADVANCE 1
  USE a,1
  RELEASE b
  IF (AC1$ > 4)
    RECEIVE post,letter
  ENDIF
ENDGENERATE
"""


@pytest.fixture
def comings_back(monkeypatch):
    counted, sync = [], NativeState.sync
    monkeypatch.setattr(NativeState, "sync", lambda state: counted.append(sync(state)))
    monkeypatch.setattr(replication, "_TASK_SECONDS", np.inf)
    return counted


def replications(model, plan, engines, between_slices=None):
    (done,) = work(model, [(plan, range(RUNS))], between_slices, engines).parts
    return done


def agreed(model, plan):
    native = Engines("native")
    ours, theirs = replications(model, plan, native), replications(model, plan, Engines("ordinary"))
    assert ours.failures == theirs.failures
    assert ours.sample.columns is theirs.sample.columns
    assert np.array_equal(ours.sample.values, theirs.sample.values, equal_nan=True)
    return ours, native.account


@pytest.mark.slow
@pytest.mark.parametrize(
    ("until", "warmup", "start", "most"), [(100, 20, None, 1000), (None, None, 50, 1000), (None, 5, None, 40)]
)
def test_a_replication_never_comes_back(until, warmup, start, most, unoptimised, comings_back):
    done, account = agreed(sojourn.parse(DESK), Plan(1, until, warmup, start, {"most": most}))
    assert (account.ordinary_steps, comings_back, done.failures) == (0, [], [])
    at = done.sample.at
    assert np.array_equal(at("savevalues", "twice"), 2 * at("resources", "desk", "mean_wait"))
    assert np.isnan(at("resources", "desk", "queue_after_warmup")).all() == (warmup is None)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("warmup", "start", "complaint"), [(500, None, "before its warm-up"), (None, 41, "the events ran out")]
)
def test_a_replication_that_ends_too_soon_fails_alike(warmup, start, complaint, unoptimised, comings_back):
    done, _ = agreed(sojourn.parse(DESK), Plan(1, None, warmup, start, {"most": 40}))
    assert sum(complaint in failure.message for failure in done.failures) == RUNS


@pytest.mark.slow
def test_only_those_with_something_to_report_come_back(unoptimised, comings_back):
    done, account = agreed(sojourn.parse(TROUBLE), Plan(1, None, None, None, {}))
    stranded = int(done.sample.at("entities", "inside").sum())
    assert {failure.message.partition(":")[0] for failure in done.failures} == {"deadlock"}
    assert min(stranded, len(done.failures), account.native_steps) > 0
    assert len(comings_back) == stranded + len(done.failures) < RUNS


@pytest.mark.slow
def test_an_interrupted_replication_has_the_figures_that_it_reached(unoptimised, comings_back):
    plan = Plan(1, 1e6, None, None, {"most": 1e9})
    at = replications(
        sojourn.parse(DESK), plan, Engines("native"), progress_only(lambda run: run.interrupt())
    ).sample.at
    assert np.allclose(at("entities", "arrived"), at("time"), rtol=0.1)
    assert (at("time") > 1000).all()


def test_a_study_whose_runs_build_parts_orders_no_code_to_start_them():
    model, engines = sojourn.parse('GENERATE 1,,,3\nUSE "desk_ID$",1\nTERMINATE'), Engines("auto")
    sojourn.replicate(model, RUNS, workers=1, engine=engines)
    assert engines.for_a_task().builds
    sojourn.replicate(sojourn.parse(DESK), RUNS, until=5, workers=1, engine=(engines := Engines("auto")))
    assert not engines.for_a_task().builds


if __name__ == "__main__":
    from native.differential import _horizon

    replication._TASK_SECONDS = np.inf
    for number in range(int(sys.argv[2]), int(sys.argv[2]) + int(sys.argv[3])):
        try:
            model, settings = case(sys.argv[1], number)
            last = _horizon(model, settings)[1]
        except sojourn.ModelError:
            continue
        until = last / 2 if number % 3 else settings.get("until")
        plan = Plan(number, until, last / 4 * (number % 2), settings.get("start"), settings.get("params", {}))
        done, account = agreed(model, plan)
        print(number, model.name, len(done.failures), account.native_steps, dict(account.traps), flush=True)
