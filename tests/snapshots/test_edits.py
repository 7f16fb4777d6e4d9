"""Resuming in a model that has been edited. Every expected time is worked by hand."""

from textwrap import dedent

import pytest

import sojourn
from sojourn.snapshots.models import Forecast, Resumed
from sojourn.snapshots.saving import snapshot

# Three come at 0. At 5 the first is served until 10, and the others wait.
DESK = """
    INITIAL service,10
    INITIAL left,[]
    FACILITY {NAME:desk, CAPACITY:1}
    GENERATE 0,0,0,3
      ASSIGN n,ID$
      SEIZE desk
      ADVANCE X$service
      RELEASE desk
      SAVEVALUE.push left,[P$n,AC1$]
    TERMINATE
"""


def woken(text, *edits, at=5, moves={}, kind=Resumed, **settings):  # noqa: B006
    run = sojourn.parse(dedent(text).strip()).start(**settings)
    run.complete(to=at)
    for old, new in edits:
        assert old in text
        text = text.replace(old, new)
    return kind(sojourn.parse(dedent(text).strip()), snapshot(run), "saved", moves)


def refusal(model, **settings):
    with pytest.raises(sojourn.ModelError) as caught:
        model.run(**settings)
    return str(caught.value)


def left(model, **settings):
    return model.run(**settings).savevalues["left"]


def test_comments_and_layout_are_no_edit():
    model = woken(DESK, ("SEIZE desk", "; wait here\n\n seize   DESK"))
    assert left(model) == [[1, 10], [2, 20], [3, 30]]
    assert model.changes == []


def test_parameters_are_found_by_name_and_new_ones_are_0():
    model = woken(DESK, ("ASSIGN n,", "ASSIGN first,7\nASSIGN n,"), ("[P$n,", "[P$n + P$first,"))
    assert left(model) == [[1, 10], [2, 20], [3, 30]]


def test_a_delay_that_has_begun_stands_and_later_ones_are_new():
    model = woken(DESK, ("service,10", "service,1"))
    assert left(model) == [[1, 10], [2, 11], [3, 12]]
    assert model.changes == ["service is now 1, not 10"]


def test_a_savevalue_that_the_run_has_changed_keeps_its_value_unless_it_is_set():
    model = woken(DESK, ("left,[]", "left,[0]"), at=15)
    assert left(model) == [[1, 10], [2, 20], [3, 30]]
    assert "left keeps the value" in model.changes[0]
    assert left(model, params={"left": ["x"]}) == ["x", [2, 20], [3, 30]]


def test_settings_are_remembered_and_giving_them_again_does_nothing():
    settings = {"params": {"service": 4, "left": [0]}, "until": 10}
    for again in ({}, settings):
        result = woken(DESK, **settings).run(**again)
        assert (result.savevalues["left"], result.time) == ([0, [1, 4], [2, 8]], 10)


def test_more_capacity_serves_at_once_and_less_lets_holders_finish():
    model = woken(DESK, ("CAPACITY:1", "CAPACITY:3"))
    result = model.run()
    assert result.savevalues["left"] == [[1, 10], [2, 15], [3, 15]]
    assert result.resources["desk"]["utilization"] == pytest.approx(30 / (5 + 3 * 10))
    assert model.changes == ["the capacity of desk is now 3, not 1"]
    text = DESK.replace("CAPACITY:1", "CAPACITY:2").replace("0,3", "0,4")
    assert left(woken(text, ("CAPACITY:2", "CAPACITY:1"))) == [[1, 10], [2, 10], [3, 20], [4, 30]]


def test_a_request_that_could_never_fit_now_is_refused():
    text = "STORAGE {NAME:s, CAPACITY:5}\nGENERATE 0,0,0,2\nENTER s,4\nADVANCE 10\nLEAVE s,4\nTERMINATE"
    assert "waits for 4 of s" in refusal(woken(text, ("CAPACITY:5", "CAPACITY:3")))


def test_a_new_order_sorts_those_who_wait():
    assert left(woken(DESK, ("CAPACITY:1", "CAPACITY:1, ORDER:LIFO"))) == [[1, 10], [3, 20], [2, 30]]


def test_new_parts_start_now_and_measure_from_now():
    more = "TERMINATE\nTABLE {NAME:t, EXPRESSION:R$(desk,QUEUE)}\n"
    more += "GENERATE 2,0,1,1\nSEIZE till\nADVANCE 5\nRELEASE till\nTERMINATE"
    model = woken(DESK, ("TERMINATE", more))
    result = model.run()
    assert result.resources["till"]["utilization"] == pytest.approx(5 / 25)
    assert result.tables["t"]["mean"] == pytest.approx((2 * 5 + 10) / 25)
    assert "facility till is new, and starts fresh" in model.changes


def test_a_new_schedule_counts_from_time_0_and_a_removed_one_gives_the_capacity_back():
    shifts = ("GENERATE", "SCHEDULE {RESOURCE:desk, STEPS:[[4,2],[8,0]], REPEAT:1}\nGENERATE")
    assert left(woken(DESK, shifts)) == [[1, 10], [2, 22], [3, 22]]
    closed = DESK.replace("GENERATE", "SCHEDULE {RESOURCE:desk, STEPS:[[1,1],[99,0]]}\nGENERATE")
    model = woken(closed, ("SCHEDULE {RESOURCE:desk, STEPS:[[1,1],[99,0]]}", ""), at=15, until=99)
    assert left(model) == [[1, 10], [2, 25], [3, 35]]


def test_a_new_failure_stops_the_present_holder():
    model = woken(DESK, ("GENERATE", "FAILURE {RESOURCE:desk, AFTER:2, REPAIR:1}\nGENERATE"))
    assert left(model)[0] == [1, 12]


def test_a_failure_cannot_go_during_its_repair():
    failing = "FAILURE {RESOURCE:desk, AFTER:2, REPAIR:10}\n"
    assert "during a repair" in refusal(woken(DESK.replace("GENERATE", failing + "GENERATE"), (failing, "")))


def test_generators_follow_a_new_limit_and_new_rates():
    text = "GENERATE 2,0,2,2\nTERMINATE"
    assert woken(text, (",2\n", ",4\n"), until=50).run().entities["arrived"] == 4
    assert woken(text.replace(",2\n", ",9\n"), (",9\n", ",2\n"), until=50).run().entities["arrived"] == 2
    rates = "GENERATE {RATES:[[10,0],[10,0]], REPEAT:1}\nTERMINATE"
    model = woken(rates, ("[[10,0],[10,0]]", "[[10,100],[10,0]]"), at=25, until=40)
    assert model.run().entities["arrived"] == pytest.approx(500, abs=90)


WALK = """
    INITIAL left,[]
    GENERATE 0,0,0,1
      ADVANCE 1
      ADVANCE 10
      SAVEVALUE.push left,AC1$
      ADVANCE 100
    TERMINATE
"""


def test_an_insertion_does_not_shift_an_entity_to_another_block():
    assert left(woken(WALK, ("ADVANCE 1\n", "ADVANCE 7\nADVANCE 1\n"))) == [11]
    assert left(woken(WALK, ("ADVANCE 1\n", ""))) == [11]
    assert left(woken(WALK, ("ADVANCE 10\n", "ADVANCE 20 {NAME:walk}\nPRINT 1\n"), ("PRINT 1\n", ""))) == [11]


def test_blocks_that_change_places_take_their_entities_along():
    assert left(woken(WALK, ("ADVANCE 1\n      ADVANCE 10", "ADVANCE 10\nADVANCE 1"))) == [12]


def test_an_uncertain_place_is_refused_with_the_choices_and_each_choice_works():
    split = ("ADVANCE 10\n", "ADVANCE 4\nADVANCE 6\n")
    message = refusal(woken(WALK, split))
    for part in ("1 entity at ADVANCE 10 (line 4)", "--move 4=4", "--move 4=5", "--move 4=drop"):
        assert part in message
    assert left(woken(WALK, split, moves={4: 4})) == [17]
    assert left(woken(WALK, split, moves={4: 5})) == [11]
    assert left(woken(WALK, split, moves={4: 6})) == [5]
    dropped = woken(WALK, split, moves={4: "drop"})
    assert left(dropped) == []
    assert "1 entity at ADVANCE 10 (line 4): dropped" in dropped.changes
    assert "no block 99" in refusal(woken(WALK, split, moves={4: 99}))
    assert "no block on line 1" in refusal(woken(WALK, split, moves={1: 4}))


def test_a_dropped_entity_gives_back_what_it_holds():
    assert left(woken(DESK, moves={7: "drop"})) == [[2, 15], [3, 25]]


def test_waiters_can_be_sent_to_another_resource():
    text = DESK + "FACILITY {NAME:other, CAPACITY:2}"
    edits = [("SEIZE desk", "SEIZE other"), ("RELEASE desk", "RELEASE.all")]
    assert "2 entities at SEIZE desk" in refusal(woken(text, *edits))
    assert left(woken(text, *edits, moves={6: 6})) == [[1, 10], [2, 15], [3, 15]]


def test_a_resource_that_is_in_use_cannot_go():
    message = refusal(woken(DESK.replace("desk", "till"), ("till", "counter")))
    assert "facility till is no longer in the model" in message
    assert "--move till=drop" in message


def test_a_resource_can_be_renamed_or_taken_from_its_holders():
    renamed = woken(DESK, ("desk", "counter"), moves={"desk": "counter", 6: 6})
    assert left(renamed) == [[1, 10], [2, 20], [3, 30]]
    assert renamed.run().resources["counter"]["utilization"] == 1
    removal = [("FACILITY {NAME:desk, CAPACITY:1}", ""), ("SEIZE desk", ""), ("RELEASE desk", "")]
    assert left(woken(DESK, *removal, moves={"desk": "drop", 6: 7})) == [[1, 10], [2, 15], [3, 15]]


def test_a_removed_queuer_lets_its_entities_out():
    text = WALK.replace("ADVANCE 10\n", "QUEUE q\nADVANCE 10\nDEPART q\n") + "QUEUER {NAME:q}"
    model = woken(text, ("QUEUE q", ""), ("DEPART q", ""), ("QUEUER {NAME:q}", ""))
    assert left(model) == [11]
    assert "1 entity in q: let out" in model.changes


def test_an_entity_is_not_let_into_the_middle_of_a_new_seize_or_loop():
    guarded = ("ADVANCE 10\n", "SEIZE lift\nADVANCE 10\nRELEASE lift\n")
    assert "would give back facility lift" in refusal(woken(WALK, guarded))
    assert left(woken(WALK, guarded, moves={4: 4})) == [15]
    assert "cannot be placed" in refusal(woken(WALK, ("ADVANCE 10\n", "FOREACH i,[1]\nADVANCE 10\nENDFOREACH\n")))


def test_a_call_returns_to_its_place_unless_its_arguments_have_changed():
    text = WALK.replace("ADVANCE 10\n", "CALL rest,10\n") + "PROCEDURE rest,t\nADVANCE P$t\nENDPROCEDURE"
    assert left(woken(text, ("CALL rest,10", "CALL rest,3\nCALL rest,10"))) == [11]
    assert "arguments have changed" in refusal(woken(text, ("rest,t", "rest,t,u")))


def test_changed_equations_go_on_from_the_present_values():
    text = "DYNAMIC {NAME:tank, STATES:{h:0}, RATES:{h:1}}\nCROSSING {NAME:full, EXPRESSION:X$h - 11}"
    result = woken(text, ("h:1}", "h:3}"), until=10).run()
    assert result.savevalues["h"] == pytest.approx(20)
    assert result.crossings["full"]["last"] == pytest.approx(7)
    assert result.systems["tank"]["states"]["h"]["mean"] == pytest.approx((12.5 + 62.5) / 10)


def test_a_belt_takes_a_new_velocity_but_not_a_new_layout_under_its_items():
    text = "CONVEYOR {NAME:c, SEGMENTS:[[p,q,20]], VELOCITY:1}\nGENERATE 0,0,0,1\nCONVEY c,p,q\nTERMINATE"
    assert woken(text, ("VELOCITY:1", "VELOCITY:2")).run().time == 5 + 16 / 2
    assert "conveyor c has changed" in refusal(woken(text, ("q,20", "q,30")))


def test_what_was_built_keeps_the_values_that_it_was_built_with():
    text = """
        INITIAL size,2
        GENERATE 0,0,0,1
          NEWSTORAGE {NAME:"bay_X$size", CAPACITY:X$size}
          SAVEVALUE size,9
          SAVEVALUE "made_X$size",1
          SEIZE "door_X$size"
          ADVANCE 10
          RELEASE "door_X$size"
        TERMINATE
    """
    result = woken(text, ("ADVANCE 10", "ADVANCE 11")).run()
    assert (result.resources["bay_2"]["capacity"], result.resources["door_9"]["utilization"]) == (2, 1)
    assert result.savevalues["made_9"] == 1


def test_on_resume_can_cancel_entities_and_spawn_others():
    more = """TERMINATE
        RUN {ON_RESUME:align}
        PROCEDURE align
          CANCEL 2
          SPAWN under_way,P$DOWNTIME + 1
        ENDPROCEDURE
        PROCEDURE under_way,rest
          ADVANCE P$rest
          SAVEVALUE.push left,AC1$
        ENDPROCEDURE
    """
    assert left(woken(DESK, ("TERMINATE", more))) == [6, [1, 10], [3, 20]]


def test_start_counts_on_and_the_warm_up_happens_once():
    text = "GENERATE 1\nTERMINATE 1\nSTART 8\nRUN {WARMUP:3}"
    for at in (2, 3, 5):
        result = woken(text, at=at).run()
        assert (result.time, result.data["warmup"], result.entities["ended"]) == (8, 3, 5)
    assert woken(text, at=99).run().time == 8
    assert woken(text, at=99).run(start=11).time == 11
    assert "before the snapshot" in refusal(woken(text), warmup=4)
    assert "give a later --until" in refusal(woken(text), until=4)


POISSON = "INITIAL rate,1\nINITIAL n,0\nGENERATE {RATES:[[1000,1]]}\nSAVEVALUE.inc n,X$rate\nTERMINATE"


def test_forecasts_share_a_past_and_have_independent_futures():
    model = woken(POISSON, at=100, kind=Forecast)
    past = model.start(until=101).result().savevalues["n"]
    runs = [model.run(until=125, replication=number) for number in range(200)]
    counts = [run.entities["arrived"] for run in runs]
    assert [run.savevalues["n"] - past for run in runs] == counts
    mean = sum(counts) / 200
    assert mean == pytest.approx(25, abs=3)
    assert sum((count - mean) ** 2 for count in counts) / 199 == pytest.approx(25, abs=9)
    assert model.run(until=125, replication=7).data == runs[7].data
    doubled = model.run(until=125, replication=7, params={"rate": 2})
    assert doubled.savevalues["n"] - past == 2 * counts[7]
    assert model.run(until=125, warmup=0).entities["arrived"] == past + counts[0]
    assert "nothing to forecast" in refusal(model, until=100)
