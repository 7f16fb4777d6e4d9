"""Forecasts from a log's open cases, against traces worked by hand and against theory."""

import json
import math

import pandas as pd
import pytest
from event_logs import MONDAY, World, team
from support import call

import sojourn
from sojourn import ModelError
from sojourn.logs.discovery.edges import find_edges
from sojourn.logs.reading.read import read_log

pytestmark = pytest.mark.filterwarnings("ignore::sojourn.DataWarning")

DESK = """
INITIAL clerks,1
RUN {UNIT:minutes}
QUEUER {NAME:line}
FACILITY {NAME:desk, CAPACITY:X$clerks}
GENERATE 100000
  ADVANCE 0 {NAME:"Arrive"}
%s
ENDGENERATE
"""
WORK = 'USE desk,60 {NAME:"Work"}\nADVANCE 30\nADVANCE 0 {NAME:"Leave"}'


def at(time):
    return time and f"2027-01-04 {time}"


def log_of(*rows, **columns):
    """Each row is "case activity start end", with - for an end that has not come. Ann does what takes time."""
    cells = [[*row.split(), row.split()[-1]][:4] for row in rows]
    frame = pd.DataFrame(cells, columns=["case", "activity", "start", "end"]).replace("-", "")
    frame["resource"] = (frame.start != frame.end).map({True: "Ann", False: ""})
    frame = frame.assign(start=frame.start.map(at), end=frame.end.map(at))
    return frame.assign(**{name: frame.case.map(values) for name, values in columns.items()})


def forecast(body, log, **settings):
    settings = {"as_of": at("10:00"), "until": at("20:00"), "replications": 2} | settings
    return sojourn.forecast_cases(sojourn.parse(DESK % body), log, **settings)


def ends(found):
    return {row["case"]: row["end_median"][11:] for row in found.rows()}


QUEUE = log_of(
    *("gone Arrive 07:40", "gone Work 07:40 08:40", "gone Leave 09:10", "out Arrive 08:00", "out Work 08:40 09:40"),
    *("served Arrive 08:30", "served Work 09:40 -", "second Arrive 09:50", "first Arrive 09:00"),
)


def test_each_case_goes_on_from_its_place_with_the_time_it_has_had():
    found = forecast(WORK, QUEUE)
    assert ends(found) == {"out": "10:10", "served": "11:10", "first": "12:10", "second": "13:10"}
    assert [row["place"] for row in found.rows()] == ["in a delay", "in Work", "waits for Work", "waits for Work"]
    assert [one["open"]["mean"] for one in found.periods[:5]] == [4, 3, 2, 1, 0]
    assert (found.activities["Work"]["mean"], found.warnings) == (3, [])


def test_more_staff_serve_the_queue_at_once():
    assert ends(forecast(WORK, QUEUE, params={"clerks": 3}))["second"] == "11:30"


def test_work_that_is_seized_queued_and_released_by_hand():
    body = 'QUEUE line\nSEIZE desk {NAME:"Work"}\nDEPART line\nADVANCE 60\nRELEASE desk\n'
    body += WORK.partition("\n")[2]
    assert ends(forecast(body, QUEUE)) == ends(forecast(WORK, QUEUE))


@pytest.mark.slow
def test_what_is_left_of_work_is_drawn_given_how_long_it_has_lasted():
    log = log_of("a Arrive 06:00", "a Work 06:00 08:40", "b Arrive 08:40", "b Work 08:40 -")
    (row,) = forecast('USE desk,UNIFORM(0,100) {NAME:"Work"}', log, until=at("10:05"), replications=40).rows()
    # After 80 minutes, a quarter end in the next 5.
    assert row["chance_ended_in_time"] == pytest.approx(0.25, abs=0.15)


def test_a_silent_case_has_ended_as_often_as_bayes_says():
    body = 'IF (RANDOM < 0.5)\nADVANCE EXPONENTIAL(60)\nADVANCE 0 {NAME:"Leave"}\nENDIF'
    log = log_of(*(f"c{number} Arrive 09:00" for number in range(300)), "old Arrive 01:00", "old Leave 03:00")
    share = math.exp(-1) / (1 + math.exp(-1))
    assert forecast(body, log).periods[0]["open"]["mean"] == pytest.approx(300 * share, rel=0.2)
    assert forecast(body, log[:300], all_open=True).periods[0]["open"]["mean"] == 300


def test_a_case_keeps_its_columns_and_its_count_of_repeats():
    body = """ASSIGN kind,CHOICE(["car", "house"])
        WHILE (P$rounds < 2 + 2 * (P$kind == "house"))
          ADVANCE 60 {NAME:"Check"}
          ASSIGN.inc rounds
        ENDWHILE"""
    rows = [f"{case} {rest}" for case in "ab" for rest in ("Arrive 08:30", "Check 08:30 09:30", "Check 09:30 -")]
    assert ends(forecast(body, log_of(*rows, kind={"a": "car", "b": "house"}))) == {"a": "10:30", "b": "12:30"}


def test_branches_side_by_side_and_a_bed_that_is_kept():
    body = """SEIZE bed {NAME:"Bed"}
        SPAWN test,"short" {VISIBLE:0}
        ASSIGN one,P$SPAWN
        SPAWN test,"long" {VISIBLE:0}
        WAITFOR [P$one, P$SPAWN]
        RELEASE bed
        ENDGENERATE
        PROCEDURE test,which
          IF (P$which == "short")
            ADVANCE 10 {NAME:"Blood"}
          ELSE
            ADVANCE 90 {NAME:"Scan"}
          ENDIF
        ENDPROCEDURE
        GENERATE 0,0,100000,1"""
    log = log_of(
        *("a Arrive 09:00", "a Bed 09:00 -", "a Blood 09:00 09:10", "a Scan 09:00 -", "b Arrive 09:30"),
        *("z Arrive 07:30", "z Bed 07:30 09:00", "z Blood 07:30 07:40", "z Scan 07:30 09:00"),
    )
    log.loc[log.activity != "Bed", "resource"] = ""
    assert ends(forecast(body, log)) == {"a": "10:30", "b": "12:00"}


def test_what_does_not_fit_the_model_is_said():
    log = log_of("a Arrive 06:00", "a Work 06:00 09:00", "a Phone 09:01", "b Arrive 08:00", "b Work 08:00 -")
    found = forecast(WORK, log)
    assert ends(found) == {"a": "10:00", "b": "11:30"}
    assert 'passed over: "Phone"' in found.warnings[0]
    assert "2 cases waited or worked longer" in found.warnings[1]


@pytest.mark.parametrize(
    ("log", "settings", "message"),
    [
        (QUEUE, {"as_of": "2026-01-01"}, "so it had nothing at 2026-01-01"),
        (QUEUE, {"as_of": "soon"}, "as of: "),
        (QUEUE, {"until": at("09:00")}, "cannot end at"),
        (QUEUE.assign(activity=QUEUE.activity + "s"), {}, "has no GENERATE whose cases do any of"),
        (QUEUE.assign(start=range(9), end=range(9)), {}, "needs one log with dates"),
    ],
)
def test_refusals(log, settings, message):
    with pytest.raises(ModelError, match=message):
        forecast(WORK, log, **settings)


def test_a_log_as_it_stood_has_nothing_later():
    log = read_log(QUEUE, as_of=at("09:00"))
    assert (log.case_names, log.activities) == (["gone", "out", "served", "first"], ["Arrive", "Work"])
    assert [log.moment(end) for end in log.events.end[log.events.is_open]] == [at("09:00")]


@pytest.mark.slow
def test_a_backlog_is_forecast_from_a_draft_and_set_beside_what_happened(tmp_path):
    world, hours = World(), (8, 16, 5)
    came = world.arrive(60, lambda minute: 10 if minute // 1440 == 42 else 2, hours, peak=10)
    world.serve(
        "Pay",
        world.serve("Assess", came, world.uniform(30, 50), team("A", 2, hours)),
        lambda _: 0,
        delay=world.uniform(0, 600),
    )
    world.log().to_csv(log := tmp_path / "claims.csv", index=False)
    now, until = (str(MONDAY + pd.Timedelta(days=days, hours=12)) for days in (43, 50))
    assert call("draft", log, "--as-of", "2027-02-14", "-o", tmp_path / "claims.gpp").returncode == 0
    done = call(
        "forecast",
        tmp_path / "claims.gpp",
        log,
        "--as-of",
        now,
        "--until",
        until,
        "--json",
        "--replications",
        "19",
        "--report",
        tmp_path / "page.html",
    )
    periods = json.loads(done.stdout)["periods"]
    assert periods[0]["open"]["mean"] == periods[0]["open"]["actual"] > 50
    for period in periods[1:]:
        assert period["ended"]["mean"] == pytest.approx(period["ended"]["actual"], rel=0.15)
    assert "Open cases" in (tmp_path / "page.html").read_text()


def test_a_case_that_later_ones_have_passed_has_ended_although_the_desk_was_never_free():
    """One comes each minute from 8:00, and every other one leaves at once. The last, of 9:20, is being served."""
    clock = [f"{8 + minute // 60:02}:{minute % 60:02}" for minute in range(130)]
    rows = [f"c{at} Arrive {clock[at]}" for at in range(81)]
    rows += [f"c{2 * at} Work {clock[3 * at]} {clock[3 * at + 3]}" for at in range(41)]
    found = forecast('IF (RANDOM < 0.5)\nUSE desk,3 {NAME:"Work"}\nENDIF', log_of(*rows), as_of=at("10:01"))
    assert "c80" in ends(found)
    assert set(ends(found)) <= {"c79", "c80"}


def callbacks(late):
    """Half the calls end a case, and the rest are followed up within two days. Those of days 55 to 57 are `late`."""
    world = World()
    called = world.serve("Call", world.arrive(60, 3), lambda _: 5)
    waits = {case: world.random.uniform(600, 2880) + late * (55 < time / 1440 < 57) for case, time in called.items()}
    world.serve("Follow up", world.split(called, 0.5)[0], lambda _: 5, delay=waits.get)
    return world.log()


@pytest.mark.slow
@pytest.mark.parametrize("late", [0, 10_000])
def test_more_silent_cases_than_usually_end_are_late(late):
    log, then = callbacks(late), str(MONDAY + pd.Timedelta(days=58.5))
    model = sojourn.draft(log, as_of=then).model()
    found = sojourn.forecast_cases(model, log, as_of=then, until=MONDAY + pd.Timedelta(days=59), replications=5)
    now = found.periods[0]["open"]
    assert now["mean"] == pytest.approx(now["actual"], abs=16)
    assert any("taken to be late" in note for note in found.warnings) == bool(late)


def test_where_a_row_marks_the_end_a_case_without_it_is_open_however_long_it_is_silent():
    world = World()
    opened = world.serve("Open", world.arrive(30, 0.5), lambda _: 5)
    going, stuck = world.split(opened, lambda case: case % 40 > 0)
    for name, cases in zip(("Pay", "Refuse"), world.split(going, 0.5), strict=True):
        world.serve("End", world.serve(name, cases, lambda _: 5, delay=world.uniform(60, 600)), lambda _: 0)
    log = read_log(world.log(), as_of=MONDAY + pd.Timedelta(days=29))
    lacking = {log.case_names[case] for case in find_edges(log).lacks_end.nonzero()[0]}
    assert {str(case) for case, time in stuck.items() if time < 29 * 1440} <= lacking
    assert len(lacking) < len(stuck) + 10
