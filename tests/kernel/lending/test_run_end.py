"""A run with no time limit goes on while a shift or a repair will let a holder pass a first, or a vehicle make way."""

import pytest
from support import failure, run

EARLY = '{hours:["00:00-01:00","12:00-13:00"], staff:1}'
# The first job has the crew, and at 2 finds the second ahead of it at the machine.
JOBS = """
    RUN {{UNIT:hours}}
    INITIAL done,[]
    {commands}
    GENERATE 0,0,0,1
      SEIZE crew
      {work}
      SEIZE machine
      SAVEVALUE.push done,["holder",AC1$]
      RELEASE.all
    ENDGENERATE
    GENERATE 0,0,1,1
      SEIZE [machine,{wanted}]
      SAVEVALUE.push done,["first",AC1$]
      RELEASE.all
    ENDGENERATE
"""


def ending(commands, wanted="crew", work="ADVANCE 2"):
    result = run(JOBS.format(commands=commands, wanted=wanted, work=work))
    return result.time, result.savevalues["done"]


@pytest.mark.parametrize("rule", ["IGNORE", "WAIT"])
def test_the_first_depends_on_the_holder_once_its_person_is_back_on_duty(rule):
    roster = f"SCHEDULE {{RESOURCE:crew, RULE:{rule}, SHIFTS:[{EARLY}]}}"
    assert ending(roster) == (12, [["holder", 12], ["first", 12]])


def test_or_once_a_cut_leaves_only_the_holders_unit():
    commands = """
        FACILITY {NAME:crew, CAPACITY:2}
        SCHEDULE {RESOURCE:crew, STEPS:[[9,2],[1,1]]}
        SCHEDULE {RESOURCE:crane, STEPS:[[1,1],[1,0]]}
    """
    assert ending(commands, "crew,crane") == (9, [["holder", 9]])


def test_the_run_ends_if_the_machine_is_never_on_at_such_a_time():
    commands = f"""
        SCHEDULE {{RESOURCE:crew, SHIFTS:[{EARLY}]}}
        SCHEDULE {{RESOURCE:machine, SHIFTS:[{{hours:"01:00-08:00", staff:1}}]}}
    """
    assert ending(commands) == (2, [])


# The truck needs the node, which the cart has until it sets off from there for home.
YARD = """
    DISTANCES {{PAIRS:[[a,b,1],[c,b,1],[b,d,1]], SYMMETRIC:1}}
    NODE {{NAME:b, CAPACITY:1}}
    VEHICLE {{NAME:cart, AT:a, VELOCITY:1, HOME:1}}
    VEHICLE {{NAME:truck, AT:c, VELOCITY:1}}
    {stop}
    GENERATE 0,0,0,1
      TRANSPORT cart,{to} {{FROM:a, UNLOAD:1}}
    ENDGENERATE
    GENERATE 0,0,{asks},1
      TRANSPORT truck,b {{FROM:c}}
      SAVEVALUE done,AC1$
    ENDGENERATE
"""


@pytest.mark.parametrize(
    ("to", "asks", "stop", "done"),
    [
        # It is left in the node, and sets off for home at 10.
        ("b", 1, "SCHEDULE {RESOURCE:cart, STEPS:[[2,1],[8,0],[1,1]]}", 11),
        ("b", 1, "FAILURE {RESOURCE:cart, AFTER:1, CLOCK:COUNT, REPAIR:8}", 11),
        # On its way home from d it stands before the node from 3.5 to 10, and has passed it at 10.5.
        ("d", 3.25, "SCHEDULE {RESOURCE:cart, STEPS:[[3.5,1],[6.5,0],[1,1]], RULE:PREEMPT}", 11.5),
        ("d", 3.25, "FAILURE {RESOURCE:cart, AFTER:3.5, REPAIR:6.5}", 11.5),
        # It never comes back.
        ("b", 1, "SCHEDULE {RESOURCE:cart, STEPS:[[2,1],[8,0],[1,0]]}", 0),
    ],
)
def test_a_vehicle_that_stands_in_a_node_will_make_way(to, asks, stop, done):
    result = run(YARD.format(to=to, asks=asks, stop=stop))
    assert result.savevalues["done"] == done


def test_a_step_that_the_model_has_cut_comes_back_whole():
    """The machine is on from 0 to 8 and the crew from 3 to 5, every 10. So the two next meet at 13."""
    result = run("""
        SCHEDULE {RESOURCE:machine, STEPS:[[8,1],[2,0]], REPEAT:1}
        SCHEDULE {RESOURCE:crew, STEPS:[[3,0],[2,1],[5,0]], REPEAT:1}
        GENERATE 0,0,1,1
          CAPACITY machine,0
          SEIZE [machine,crew]
          RELEASE.all
        ENDGENERATE
    """)
    assert (result.time, result.entities["ended"]) == (13, 1)


@pytest.mark.parametrize(
    ("plan", "spare", "ends"),
    [
        ('SHIFTS:[{hours:["00:00-02:00","12:00-14:00"], staff:1}]', "", (12, 1)),
        ("STEPS:[[2,1],[10,0]], REPEAT:1", "", (12, 1)),
        # The holder has nowhere to go, or is never cut.
        ("STEPS:[[2,1],[10,0]], REPEAT:1", "LOCK spare", (1, 0)),
        ("STEPS:[[2,1],[10,1]], REPEAT:1", "", (1, 0)),
    ],
)
def test_a_hand_over_frees_the_unit_of_a_holder_that_waits_for_ever(plan, spare, ends):
    """The holder is moved to the spare at 2, so the nurse is free when next on duty."""
    result = run(f"""
        RUN {{UNIT:hours}}
        FACILITY {{NAME:nurse}}
        FACILITY {{NAME:spare}}
        POOL {{NAME:staff, MEMBERS:[nurse,spare]}}
        CHANNEL {{NAME:post}}
        SCHEDULE {{RESOURCE:nurse, RULE:HAND_OVER, {plan}}}
        GENERATE 0,0,0,1
          SEIZE staff
          {spare}
          RECEIVE post,letter
        ENDGENERATE
        GENERATE 0,0,1,1
          USE nurse,0
        ENDGENERATE
    """)
    assert (result.time, result.entities["ended"]) == ends


def test_two_whose_shared_work_stands_still_do_not_give_way_to_each_other():
    """Whichever has the crew waits for the repair, which needs the crew."""
    error = failure("""
        FACILITY {NAME:cpu, SHARING:1}
        FAILURE {RESOURCE:cpu, AFTER:1, REPAIR:4, CREW:crew, PRIORITY:-1}
        GENERATE 0.5,0,0,2
          SEIZE cpu
          SEIZE crew {PRIORITY:ID$, PREEMPT:1}
          ADVANCE 2
          RELEASE.all
        ENDGENERATE
    """)
    assert "deadlock" in str(error)
    assert "entity 2 holds cpu, crew and waits" in str(error)
