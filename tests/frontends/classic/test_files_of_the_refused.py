"""Transactions that are refused alike wait in a file, and move just as if each were tried by itself."""

import random

import pytest

import sojourn

WAITS = [
    "TEST L X$Inside,2",
    "TEST E BV$Room,1",
    "TEST GE (AC1@4),2",
    "TEST L X$Inside,P$Own",
    "TEST L X$Inside,(RN1@3+1)",
    "TEST LE W$Work,1",
    "GATE SNF Hall",
    "GATE LR Light",
    "GATE LR P$Own",
    "TEST LE (X*Own+X$Inside),2",
]
MEDDLING = [
    "",
    "PREEMPT Clerk\nADVANCE 1\nRETURN Clerk",
    "FUNAVAIL Clerk\nADVANCE 1\nFAVAIL Clerk",
    "ALTER Club,2,Own,(RN1@3+1)",
]
TAILS = ["", "PRIORITY (RN1@3)", "BUFFER", "ADVANCE (RN1@2)", "SPLIT 1,Out"]


def drawn(seed):
    draw = random.Random(seed)
    first, second = draw.choices(WAITS, k=2)
    return f"""
Hall    STORAGE 2
Room    BVARIABLE (X$Inside'L'3)'AND'(S$Hall'L'2)
        GENERATE ,,,{draw.randint(5, 25)},{draw.choice([0, 0, 1])}
        TRANSFER ,Again
        GENERATE 3,,,9
Again   ASSIGN Own,(RN1@3+1)
        TEST E (XN1@3),0,Loose
        JOIN Club
Loose   TRANSFER {draw.choice([0.0, 0.0, 0.3])},,Other
        {first}
        TRANSFER ,Within
Other   {second}
Within  SAVEVALUE Inside+,1
        TRANSFER BOTH,,Desk
        ENTER Hall
Work    ADVANCE {draw.choice(["1", "1,1"])}
        LEAVE Hall
        TRANSFER ,Done
Desk    SEIZE Clerk
        ADVANCE 2
        GATE LR 2
        RELEASE Clerk
Done    SAVEVALUE Hash,((X$Hash#31+XN1)@1000003)
        SAVEVALUE Inside-,1
        {draw.choice(TAILS)}
        TRANSFER ,Again
Out     TERMINATE
        GENERATE 2
        LOGIC I Light
        LOGIC I (RN1@3+1)
        SAVEVALUE (RN1@3+1),(RN1@3)
{draw.choice(MEDDLING)}
        TERMINATE 1
        START 20,,,1
"""


def finished(model, files):
    run = model.start()
    run.sim.components["classic world"].allows_files = files
    run.complete()
    return run.result().data


@pytest.mark.parametrize("seed", range(50))
def test_results_and_the_report_are_those_of_trying_each(seed):
    model = sojourn.parse(drawn(seed), dialect="world")
    assert finished(model, True) == finished(model, False)


@pytest.mark.parametrize("edit", ["", "TEST E 1,2,Going\nDISPLACE 3,Again\nGoing"])
def test_a_file_goes_on_after_a_snapshot(tmp_path, edit):
    text = drawn(0)
    run = sojourn.parse(text, dialect="world").start()
    run.complete(to=11.5)
    assert any(one.request.chains and one.request.chains.behind for one in run.sim.population.alive())
    sojourn.save(run, tmp_path / "filed.snapshot")
    run = sojourn.parse(text, dialect="world").start()
    run.sim.components["classic world"].allows_files = False
    run.complete(to=11.5)
    sojourn.save(run, tmp_path / "single.snapshot")
    model = sojourn.parse(text.replace("LOGIC I Light", f"{edit}        LOGIC I Light"), dialect="world")
    filed, single = (sojourn.resume(model, tmp_path / f"{name}.snapshot").run() for name in ("filed", "single"))
    assert filed.savevalues == single.savevalues
