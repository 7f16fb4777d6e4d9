"""Rules that random models seldom bring together. Engine and reference must both give a trace worked by hand."""

from dataclasses import replace

import pytest
from reference.comparison import compare, run_engine
from reference.description import (
    Advance,
    Batch,
    Batcher,
    Cancel,
    Channel,
    Facility,
    Failure,
    Fleet,
    Hold,
    Job,
    Lock,
    Model,
    Pool,
    Receive,
    Roster,
    Schedule,
    Select,
    SetCapacity,
    SetPriority,
    SetUp,
    Shift,
    Transport,
    Unlock,
)


def hold(names, *body, **options):
    return Hold(tuple(names.split()), body, **options)


def jobs(*rows):
    """Jobs from their arrival, their priority and their one step."""
    return tuple(Job(f"job{number}", (step,), at, priority) for number, (at, priority, step) in enumerate(rows))


CREW, MACHINE = Facility("crew"), Facility("machine")
AWAITED = jobs((0, 0, hold("crew", Advance(2), hold("machine", Advance(1)))), (1, 0, hold("machine crew", Advance(0))))

# Each with the jobs in the order in which they note their last step, and the times.
CASES = {
    "a holder passes the first once its person is back on duty": (
        Model(AWAITED, (CREW, MACHINE), rosters=(Roster("crew", (Shift(0, 1, 1),)),)),
        [("job0", 13), ("job1", 24)],
    ),
    "a holder gives way once the person that it waits for is due on duty": (
        Model(
            jobs(
                (0, 0, hold("crew", hold("machine", Advance(5)))),
                (2, 1, hold("machine", hold("crew", Advance(1)), preempt=True)),
            ),
            (CREW, MACHINE),
            rosters=(Roster("crew", (Shift(0, 1, 1),)),),
        ),
        [("job0", 15), ("job1", 25)],
    ),
    "the next shift is free for a waiter once a blocked holder is parked": (
        Model(
            jobs(
                (0, 0, hold("crew", Advance(1), hold("machine"))),
                (0, 0, hold("machine", Advance(1), hold("crew"))),
            ),
            (CREW, MACHINE),
            rosters=(Roster("crew", (Shift(0, 3, 1), Shift(3, 3, 1)), "PREEMPT"),),
        ),
        [("job1", 3), ("job0", 12)],
    ),
    "a victim keeps a person in overtime until the shift of the other that it needs is back": (
        Model(
            jobs((0, 0, hold("crew", hold("machine", Advance(3))))),
            (CREW, MACHINE),
            rosters=(Roster("crew", (Shift(0, 2, 1),), "HAND_OVER"), Roster("machine", (Shift(2, 1, 1),))),
            failures=(Failure("machine", 1, 1, "BUSY", hand_over=True),),
        ),
        [("job0", 37)],
    ),
    "a vehicle turns for the head of a queue that has OVERTAKE": (
        Model(
            jobs((1, 0, Transport("v", "c", "a")), (2, 1, Transport("v", "b", "a"))),
            fleets=(Fleet("v", ("a",), divert=True, overtake=True),),
        ),
        [("job1", 5), ("job0", 15)],
    ),
    "a failure delays a vehicle that drives on alone, and whoever waits for it to stop": (
        Model(
            jobs((0, 0, Transport("v", "a", "b")), (0, 0, Transport("v", "a", "b")), (1, 0, Cancel("job0"))),
            fleets=(Fleet("v", ("c",), divert=True),),
            failures=(Failure("v", 2, 1),),
        ),
        [("job1", 10)],
    ),
    "a case is granted a member at which only another case of its own was first": (
        Model(
            jobs(
                (0, 0, hold("machine", Advance(3))),
                (1, 0, hold("machine", Advance(1))),
                (2, 0, Select((hold("any", Advance(2)), hold("machine", Advance(2))))),
            ),
            (Facility("machine", order="LIFO"),),
            (Pool("any", ("machine",)),),
        ),
        [("job0", 3), ("job2", 5), ("job1", 6)],
    ),
    "the priority of a transport orders the ends of drives": (
        Model(
            jobs((0, 0, Transport("v", "a", "b")), (0, 0, Transport("v", "a", "b", priority=1))),
            fleets=(Fleet("v", ("a", "a")),),
        ),
        [("job1", 2), ("job0", 2)],
    ),
    "a late step starts when its holder waits for the next": (
        Model(
            jobs(
                (0, 0, hold("crew", Advance(2), hold("machine"))),
                (0, 0, hold("machine", Advance(3), hold("crew", patience=9))),
            ),
            (Facility("crew", 2), MACHINE),
            schedules=(Schedule("crew", ((1, 1), (4, 0), (1, 2)), "WAIT"),),
        ),
        [("job1", 7), ("job0", 7)],
    ),
    "of the cases that stand behind one that does not fit, the most urgent wins": (
        Model(
            jobs(
                (0, 0, hold("crew", Advance(9))),
                (0, 0, hold("crew", Advance(2))),
                (1, 1, Select((hold("crew", Advance(5), priority=0), hold("crew", units=2), hold("crew", Advance(1))))),
            ),
            (Facility("crew", 2),),
        ),
        [("job1", 2), ("job2", 3), ("job0", 9)],
    ),
    # The machine is never mended, since its crew is locked. The person of the second shift is sound.
    "a person who has failed for good takes nothing from the next shift": (
        Model(
            jobs((0, 0, Lock("crew")), (0, 0, hold("machine", Advance(1))), (2, 0, hold("machine", Advance(1)))),
            (CREW, MACHINE),
            failures=(Failure("machine", 1, 1, "COUNT", crew="crew"),),
            rosters=(Roster("machine", (Shift(0, 4, 1), Shift(6, 4, 1))),),
        ),
        [("job1", 1), ("job2", 7)],
    ),
    # From 7 there is one unit. The urgent job has it from 6, and its victim the two that go off.
    "work that must finish in the shift evicts those who would not all fit beside it": (
        Model(
            jobs((5, 0, hold("crew", Advance(2), units=2)), (6, 1, hold("crew", work=2, preempt=True))),
            (Facility("crew", 3),),
            schedules=(Schedule("crew", ((7, 3), (4, 1))),),
        ),
        [("job0", 7), ("job1", 8)],
    ),
    "through a pool, both holders are evicted where a cut has left room for one": (
        Model(
            jobs(
                (0, 0, hold("crew", Advance(9))),
                (0, 0, hold("crew", Advance(9))),
                (0, 1, hold("machine", Advance(9))),
                (2, 1, hold("any", Advance(1), preempt=True)),
            ),
            (Facility("crew", 2), MACHINE),
            (Pool("any", ("crew", "machine")),),
            schedules=(Schedule("crew", ((1, 2), (1, 1))),),
        ),
        [("job3", 3), ("job2", 9), ("job0", 10), ("job1", 17)],
    ),
    # The first at the crew never fits before 6. Once job0 is a victim that would take the crew, job2 may pass it.
    "a request that may preempt passes a first as soon as a victim from another member holds that up": (
        Model(
            jobs(
                (0, 0, hold("any", Advance(4))),
                (1, 2, hold("crew", work=5)),
                (1, 1, hold("crew", Advance(1), preempt=True)),
                (2, 3, hold("machine", Advance(20), preempt=True)),
            ),
            (Facility("crew", 2), MACHINE),
            (Pool("any", ("machine", "crew")),),
            schedules=(Schedule("crew", ((5, 2), (1, 0), (1, 2))),),
        ),
        [("job2", 3), ("job0", 4), ("job1", 11), ("job3", 22)],
    ),
    # job2 is first at the machine and waits for job0's crew. It does not depend on job1, which only shares the bus.
    "a first is not passed by one who only shares what it waits for": (
        Model(
            jobs(
                (0, 0, hold("crew", Advance(3), hold("bus machine", Advance(1)))),
                (2, 0, hold("bus", hold("machine", Advance(1)))),
                (1, 0, hold("crew machine", Advance(1))),
            ),
            (CREW, MACHINE, Facility("bus")),
            shared="bus",
        ),
        [("job0", 4), ("job2", 5), ("job1", 6)],
    ),
}


@pytest.mark.parametrize(("model", "expected"), CASES.values(), ids=CASES)
def test_both_give_the_trace(model, expected):
    assert not compare(model).difference
    last = {job: (at, time) for at, (job, time, *_) in enumerate(run_engine(model).log)}
    assert [(job, last[job][1]) for job in sorted(last, key=last.get)] == expected


def test_a_place_that_several_keys_could_change_is_no_deadlock():
    """job0 is held up at the crew by job1, and so by job2, who wants its machine. But the pool has an ORDER."""
    model = Model(
        jobs(
            (0, 0, hold("machine", Advance(2), hold("any"))),
            (1, 0, hold("crew", units=2)),
            (0, 0, hold("crew", Advance(1), hold("machine"))),
        ),
        (Facility("crew", 2), MACHINE),
        (Pool("any", ("crew",), order="KEYS"),),
        until=4,
    )
    assert not compare(model).difference
    assert (run_engine(model).stop, run_engine(model).time) == ("until", 4)


def test_a_vehicle_in_overtime_is_not_diverted():
    """Its driver would go off as it was given back, and then nobody would have it until 12."""
    model = Model(
        jobs((0, 0, Transport("v", "c", "b")), (1, 1, Transport("v", "b", "a"))),
        fleets=(Fleet("v", ("a",), divert=True),),
        rosters=(Roster("v", (Shift(0, 1, 1),)),),
    )
    assert not compare(model).difference
    assert [line[:2] for line in run_engine(model).log] == [["job0", 8], ["job1", 14]]


def test_a_request_evicts_past_an_earlier_one_that_fits_and_is_held_up():
    """The joint job1 holds up job2, which fits, and job3, which does not. job0 passes it at 2, and is evicted."""
    model = Model(
        jobs(
            (0, 0, hold("machine", Advance(2), hold("crew", Advance(4), units=2))),
            (1, 1, hold("machine crew")),
            (1, 1, hold("crew", preempt=True)),
            (1, 1, hold("crew", Advance(3), units=2, preempt=True)),
        ),
        (Facility("crew", 3), MACHINE),
    )
    assert not compare(model).difference
    log = run_engine(model).log
    assert [line[:2] for line in log if line[2] == "advanced"] == [["job0", 2], ["job3", 5], ["job0", 9]]


def test_a_victim_that_an_unlock_would_free_is_in_no_deadlock():
    """Each repair wants the other's unit from 3 on. After the unlock at 8, one has 2 left and the other takes 1."""
    model = Model(
        (Job("job0", (Lock("spare"), Advance(8), Unlock("spare"))), Job("job1", (hold("machine"),), 4)),
        (CREW, MACHINE, Facility("spare")),
        (Pool("any", ("crew", "spare")),),
        failures=(Failure("machine", 2, 3, crew="any"), Failure("crew", 3, 1, crew="machine", hand_over=True)),
    )
    assert not compare(model).difference
    assert run_engine(model).log[-1][:2] == ["job1", 11]


def test_a_victim_chooses_by_its_set_up_though_it_waits_for_something_that_must_last():
    """At 2 one of its two goes off. It takes the other again, which is set up, and one more, which is so at 3."""
    model = Model(
        jobs((0, 0, hold("crew", hold("machine", work=1), units=2))),
        (CREW, MACHINE),
        rosters=(
            Roster("crew", (Shift(0, 2, 1), Shift(0, 8, 1), Shift(1, 7, 2)), "PREEMPT"),
            Roster("machine", (Shift(4, 2, 1),)),
        ),
        setups=(SetUp("crew", 1, initial=1),),
    )
    assert not compare(model).difference
    crew = run_engine(model).resources["crew"]
    assert (crew["setups"], crew["time_in"]["setup"]) == (3, 3)


def test_work_that_must_last_may_use_a_capacity_that_the_model_has_set():
    """The machine is off from 2 to 8, but is switched on at 3."""
    model = Model(
        jobs((3, 0, SetCapacity("machine", 1)), (2, 0, hold("machine", work=2))),
        (MACHINE,),
        schedules=(Schedule("machine", ((2, 1), (6, 0)), repeat=True),),
    )
    assert not compare(model).difference
    assert run_engine(model).log == [["job1", 5, "used", 0]]


def test_a_run_goes_on_for_a_victim_whose_other_unit_will_be_handed_over():
    """It does 1 of its 2 at once. Then it has the spare, but never with the machine, until the crew is back at 12."""
    model = Model(
        jobs((0, 0, hold("any", hold("machine", Advance(2))))),
        (CREW, MACHINE, Facility("spare")),
        (Pool("any", ("crew", "spare")),),
        rosters=(
            Roster("crew", (Shift(0, 1, 1),), "HAND_OVER"),
            Roster("spare", (Shift(1, 1, 1),), "HAND_OVER"),
            Roster("machine", (Shift(0, 1, 1),), "PREEMPT"),
        ),
    )
    assert not compare(model).difference
    assert run_engine(model).log[-1] == ["job0", 13, "advanced", 0]


@pytest.mark.parametrize(("steps", "done"), [(((3, 2), (4, 0)), [9]), (((3, 2), (2, 0), (2, 1)), [])])
def test_a_victim_goes_before_a_blocked_holder_after_a_cut(steps, done):
    """The holder waits for ever. The victim has 2 left at 7, unless one unit came back first and went to the holder."""
    model = Model(
        jobs((0, 0, hold("crew", Advance(3), units=2)), (1, 1, hold("crew", Receive("chute"), preempt=True))),
        (Facility("crew", 2),),
        schedules=(Schedule("crew", steps, "PREEMPT", True),),
        channels=(Channel("chute"),),
    )
    assert not compare(model).difference
    outcome = run_engine(model)
    assert (outcome.stop, [line[1] for line in outcome.log if line[2] == "advanced"]) == ("empty", done)


def test_a_holder_that_gave_way_to_the_repair_of_its_shared_facility_waits_for_it():
    """It evicts the repair at 6, and gives way at once. The repair does its other 2, and the job its 1."""
    model = Model(
        jobs((6, 1, hold("machine", hold("crew", Advance(1), preempt=True)))),
        (CREW, MACHINE),
        failures=(Failure("machine", 5, 3, crew="crew"),),
        shared="machine",
    )
    assert not compare(model).difference
    assert run_engine(model).log[-1] == ["job0", 9, "advanced", 0]


def test_a_victim_that_is_granted_its_request_goes_first_in_that_instant():
    """Both lose the crew at 2. At 4 one unit is back, and the urgent job has its machine, and so that unit too."""
    model = Model(
        jobs((0, 0, hold("any", Advance(3))), (0, 1, hold("crew", hold("machine", Advance(1))))),
        (Facility("crew", 2), MACHINE),
        (Pool("any", ("crew",)),),
        schedules=(Schedule("crew", ((2, 2), (2, 0), (1, 1)), "HAND_OVER"), Schedule("machine", ((4, 0), (1, 1)))),
    )
    assert not compare(model).difference
    assert [line[:2] for line in run_engine(model).log if line[2] == "advanced"] == [["job1", 5], ["job0", 6]]


def test_a_leader_with_patience_passes_a_first_that_waits_for_its_rider():
    """From 2 the joint job2 is first at the machine, and wants the crew that the rider holds."""
    model = Model(
        jobs(
            (0, 0, Batch("tray", (Advance(3), hold("machine", patience=5)))),
            (1, 0, hold("crew", Batch("tray"))),
            (2, 0, hold("machine crew")),
        ),
        (CREW, MACHINE),
        batchers=(Batcher("tray", 2),),
    )
    assert not compare(model).difference
    assert [line[:2] for line in run_engine(model).log if line[2] == "took"] == [["job1", 1], ["job0", 4], ["job2", 4]]


def test_a_vehicle_is_diverted_by_the_priority_that_its_entity_has_now():
    """job0 sinks below job1 at 1, so the vehicle turns at b, at 3, and has job1 at c by 6."""
    model = Model(
        jobs((0, 1, Transport("v", "a", "b")), (0, 1, Transport("v", "b", "c")), (1, 0, SetPriority(0, "job0"))),
        fleets=(Fleet("v", ("c",), divert=True),),
    )
    assert not compare(model).difference
    assert [line[:2] for line in run_engine(model).log] == [["job1", 6], ["job0", 13]]


DEADLOCKS = {
    "a leader wants what its rider holds": Model(
        jobs((0, 0, Batch("tray", (hold("crew"),))), (1, 0, hold("crew", Batch("tray")))),
        (CREW,),
        batchers=(Batcher("tray", 2),),
    ),
    "a rider has back what its leader wants": Model(
        jobs(
            (0, 0, Batch("tray", (Advance(0), hold("crew")))),
            (0, 0, hold("crew", Batch("tray"))),
            (0, 0, hold("crew", Advance(1), priority=1, preempt=True)),
        ),
        (CREW,),
        batchers=(Batcher("tray", 2),),
    ),
    "a user of a shared facility that has failed holds its crew": Model(
        jobs((0, 0, hold("crew", hold("machine", Advance(5))))),
        (CREW, MACHINE),
        failures=(Failure("machine", 1, 1, crew="crew"),),
        shared="machine",
    ),
    "a vehicle stands in the way of one whose load has what its own load waits for": Model(
        jobs(
            (0, 0, hold("crew", Advance(1), Transport("v_1", "a", "c"))),
            (0, 0, Transport("v_2", "b", "b", (hold("crew"),))),
        ),
        (CREW, Facility("b", is_node=True)),
        fleets=(Fleet("v", ("a", "b")),),
    ),
}


@pytest.mark.parametrize("model", DEADLOCKS.values(), ids=DEADLOCKS)
def test_a_deadlock_is_reported_as_it_forms(model):
    model = replace(model, until=20)
    assert not compare(model).difference
    assert (run_engine(model).stop, run_engine(model).time) == ("deadlock", 1)


def test_a_rider_gives_way_to_its_leader():
    """The urgent job takes the crew from the first, and then boards its batch, which could never be undone."""
    model = Model(
        jobs((0, 0, hold("crew", Batch("tray", (Advance(2),)))), (1, 1, hold("crew", Batch("tray"), preempt=True))),
        (CREW,),
        batchers=(Batcher("tray", 2),),
    )
    assert not compare(model).difference
    assert [line[:2] for line in run_engine(model).log if line[2] == "unbatched"] == [["job0", 3], ["job1", 3]]


def test_a_part_batch_may_free_what_the_last_who_waits_for_it_wants_instead():
    """The first job's batch closes at 4, which ends its case for the crew. The second then has that, and leaves."""
    first = Select((Batch("tray"), hold("crew machine")))
    second = Select((hold("crew"), Batch("tray")))
    model = Model(
        jobs((1, 0, first), (0, 0, hold("machine", Advance(2), second))),
        (CREW, MACHINE),
        batchers=(Batcher("tray", 2, quiet=2, is_kit=True),),
    )
    assert not compare(model).difference
    assert run_engine(model).time == 4
