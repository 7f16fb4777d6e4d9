"""Shifts, by hand-worked traces."""

import pytest
from jobs import jobs
from support import run

TWO_LONG_JOBS = (0, 0, "USE f,6"), (0, 0, "USE f,8"), (0, 0, "USE f,1")


@pytest.mark.parametrize(("rule", "ends"), [("IGNORE", [6, 8, 10]), ("WAIT", [6, 8, 14]), ("PREEMPT", [11, 13, 12])])
def test_a_cut_below_what_is_busy(rule, ends):
    assert jobs(f"SCHEDULE {{RESOURCE:f, STEPS:[[4,2],[5,0],[1,2]], RULE:{rule}}}", *TWO_LONG_JOBS) == ends


def test_overtime_is_apart_from_utilisation():
    text = "SCHEDULE {RESOURCE:f, STEPS:[[10,1],[10,0]]}\nGENERATE 0,0,5,1\nUSE f,8\nENDGENERATE"
    figures = run(text, until=20).resources["f"]
    assert (figures["utilization"], figures["overtime"], figures["mean_capacity"]) == pytest.approx((0.5, 3, 0.5))
    assert figures["time_in"] == {"working": 8, "blocked": 0, "idle": 5, "failed": 0, "off_shift": 7}


def test_a_run_waits_for_the_next_shift_but_no_longer():
    result = run("SCHEDULE {RESOURCE:f, STEPS:[[8,1],[16,0]], REPEAT:1}\nGENERATE 0,0,9,1\nUSE f,1\nENDGENERATE")
    assert (result.time, result.stop) == (25, "empty")


@pytest.mark.parametrize(
    "command", ["SCHEDULE {RESOURCE:f, STEPS:[[8,1],[16,0]], REPEAT:1}", "FAILURE {RESOURCE:f, AFTER:1, REPAIR:5}"]
)
def test_a_waiter_that_nothing_can_help_keeps_no_run_alive(command):
    result = run(f"{command}\nGENERATE 0,0,2,1\nLOCK f\nUSE f,1\nENDGENERATE")
    assert (result.time, result.entities["inside"]) == (2, 1)


def test_a_storage_follows_a_schedule():
    steps = "STORAGE {NAME:s, CAPACITY:1}\nSCHEDULE {RESOURCE:s, STEPS:[[3,1],[1,2.5]]}"
    assert jobs(steps, (0, 0, "ENTER s,2.5|LEAVE s")) == [3]


@pytest.mark.parametrize(
    ("declared", "schedule", "most"),
    [
        (2, "CALENDAR:day", 2),
        (9, "STEPS:[[5,2],[5,3],[1,0]]", 3),
        (9, 'SHIFTS:[{hours:"15:00-23:00", staff:3}, {hours:"07:00-15:00", staff:2}]', 3),
        ("UNLIMITED", 'SHIFTS:[{hours:"07:00-15:00", staff:2}, {hours:"12:00-20:00", staff:3}]', 5),
    ],
)
def test_the_report_has_the_highest_capacity_of_what_ends_off_shift(declared, schedule, most):
    result = run(f"""RUN {{UNIT:hours, UNTIL:48}}
        CALENDAR {{NAME:day, HOURS:["08:00-16:00"]}}
        FACILITY {{NAME:mill, CAPACITY:{declared}}}
        FACILITY {{NAME:saw, CAPACITY:4}}
        POOL {{NAME:both, MEMBERS:[mill, saw]}}
        FAILURE {{RESOURCE:saw, AFTER:9, REPAIR:1}}
        SCHEDULE {{RESOURCE:mill, {schedule}}}
        GENERATE 5
        USE mill,1
        ENDGENERATE""")
    assert (result.resources["mill"]["capacity"], result.resources["mill"]["max_capacity"]) == (0, most)
    said = " ".join(str(result).split())
    assert all(row in said for row in (f"mill up to {most} ", f"both up to {most + 4} ", "saw 4 "))
