"""Targets as a manager reads them."""

import pytest

import sojourn
from sojourn import processes
from sojourn.studies.execution.study import CONFIRMATIONS
from sojourn.studies.formula import constraints
from sojourn.studies.wording import target_words


@pytest.mark.parametrize(
    ("target", "words"),
    [
        ("worst(doctors.by.*.p90_wait) <= 60", "90% wait at most 60 minutes for doctors, in every class"),
        ("doctors.by.2 - Urgent.median_wait<1", "Half wait under 1 minute for doctors, in class 2 - Urgent"),
        ("resources.triage_nurses.mean_wait <= 2.5", "The mean wait for triage nurses is at most 2.5 minutes"),
        ("doctors.gave_up / stay.count <= 3%", "At most 3% give up waiting for doctors"),
        ("nurses.utilization >= 70%", "Work takes up at least 70% of the time of nurses"),
        ("stay.p95 <= 240", "95% stay at most 240 minutes"),
        ("stay.by.{red}.mean <= 60", "The mean stay is at most 60 minutes, in class {red}"),
    ],
)
def test_common_targets_are_sentences(target, words):
    assert target_words(constraints(target)[0].text, "minutes") == words


@pytest.mark.parametrize(
    "target",
    [
        "weight.mean <= 4",
        "2 * nurses.mean_wait <= 5",
        "nurses.mean_wait <= doctors.mean_wait",
        "stay.by.red.mean - stay.by.green.mean <= 5",
        "stay.by.red.mean - other.mean <= 5",
        "lowest(stay.by.*.mean) >= 3",
        "worst(stay.by.*.by.*.p95) <= 240",
    ],
)
def test_any_other_stays_a_formula(target):
    assert target_words(target, "minutes") == target


def test_a_colon_in_a_class_is_no_caption():
    assert constraints("stay.by.1: Immediate.mean <= 5")[0].caption == ""


def test_the_report_has_the_words_and_a_caption():
    model = sojourn.parse(
        "INITIAL n,1\nRUN {UNIT:minutes, UNTIL:100}\nFACILITY {NAME:desk, CAPACITY:X$n}\n"
        "GENERATE 2\nUSE desk,3\nENDGENERATE"
    )
    targets = ["desk.mean_wait <= 1", "Staff get a rest: desk.utilization * 60 <= 35"]
    found = sojourn.optimize(model, {"n": [1, 2, 3, 4]}, minimize="n", subject_to=targets, replications=2, workers=1)
    assert found.params == {"n": 3}
    assert "The mean wait for desk is at most 1 minute" in str(found)
    assert "Staff get a rest" in found.to_html()


def test_the_report_says_why_a_cheaper_leader_did_not_win():
    @processes.model
    def lucky(env, n=1):
        need = 2 if env.sim.streams.replication >= CONFIRMATIONS else 1
        processes.Savevalue(env, "short", need - n)
        env.schedule(env.stop, at=1)

    found = sojourn.optimize(lucky, {"n": [1, 2]}, minimize="n", subject_to="short <= 0", replications=2, workers=1)
    assert found.params == {"n": 2}
    assert 'On 10 fresh replications, (n=1) missed "short <= 0".' in str(found)
