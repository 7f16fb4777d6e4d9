"""Drafts of logs whose causes are known."""

from importlib.resources import files

import numpy as np
import pandas as pd
import pytest
from event_logs import ALWAYS, World, team

import sojourn
from sojourn import ModelError
from sojourn.logs.discovery.patience import find_patience

pytestmark = pytest.mark.filterwarnings("ignore::sojourn.DataWarning")

OFFICE = (8, 17, 5)
OVERLOADED = "GENERATE EXPONENTIAL(1)\nUSE desk,1.5\nENDGENERATE"


def activity(found, name):
    return next(row for row in found.data["activities"] if row["activity"] == name)


def staff(found):
    return {name: count for one in found.data["teams"] for name, count in one["staff"].items()}


def mean_stay(found, cases=3000, **params):
    return found.model().run(cases=cases, params=params).tables["stay"]["mean"]


def desk(seed=1, days=20, clerks=2):
    world = World(seed)
    world.serve("Serve", world.arrive(days, 6), world.exponential(14), team("Clerk", clerks))
    return world


@pytest.mark.slow
def test_a_queue_is_a_queue_and_follows_erlang_c():
    found = sojourn.draft(desk(days=60).log())
    assert staff(found) == {"clerk_staff": 2}
    assert activity(found, "Serve")["outside_wait"] < 0.05
    # M/M/c with a load of 1.4 waits 13.45 minutes with 2 servers, and 1.77 with 3.
    assert mean_stay(found, 6000) == pytest.approx(14 + 13.45, rel=0.2)
    assert mean_stay(found, clerk_staff=3) == pytest.approx(14 + 1.77, rel=0.08)


def test_waits_are_told_apart():
    world = World()
    cases = world.arrive(56, 5, OFFICE)
    world.serve("Assess", cases, world.exponential(18), team("Assessor", 2, OFFICE), delay=world.uniform(30, 90))
    found = sojourn.draft(world.log())
    row = activity(found, "Assess")
    assert row["outside_wait"] == pytest.approx(60, rel=0.08)
    assert row["calendar_wait"] > 100
    assert 5 < row["resource_wait"] < 40
    assert found.data["teams"][0]["hours"] == ["Mon-Fri 08:00-17:00"]
    assert found.data["cases_per_week"] == pytest.approx(5 * 45, rel=0.05)


def test_each_person_has_their_own_hours():
    world = World()
    people = {"Ann": (6, 14, 5), "Bob": (6, 14, 5), "Cleo": (14, 22, 5), "Dan": (9, 13, 7)}
    world.serve("Serve", world.arrive(56, 3, (6, 21, 7)), world.exponential(20), people)
    found = sojourn.draft(world.log())
    for hours in ("Mon-Fri 06:00-14:00", "Mon-Fri 14:00-22:00", '["09:00-13:00"]'):
        assert hours in found.text


def test_hours_that_the_log_does_not_cover_are_not_closed():
    world = World()
    world.serve("Serve", world.arrive(0.25, 120), world.exponential(10), team("Agent", 30))
    found = sojourn.draft(world.log())
    assert "CALENDAR" not in found.text
    assert found.data["cases_per_week"] == pytest.approx(120 * 168, rel=0.1)


def test_arrivals_by_weekday_and_hour():
    world = World()
    world.arrive(
        70, lambda time: (12 if 9 <= time % 1440 / 60 < 12 else 3) * (1 if time % 10080 < 7200 else 0.5), peak=12
    )
    rates = sojourn.draft(world.log()).process.arrivals.rates
    assert [rates[1, 10], rates[1, 20], rates[5, 10]] == pytest.approx([12, 3, 6], rel=0.2)
    assert rates.sum() == pytest.approx(6 * (36 + 63), rel=0.04)


def test_arrivals_that_drift_have_their_latest_level():
    world = World()
    world.arrive(100, lambda time: 1 if time < 60 * 1440 else 2, peak=2)
    found = sojourn.draft(world.log())
    assert found.data["cases_per_week"] == pytest.approx(336, rel=0.08)
    assert "Arrivals drift" in found.text


def test_routes_remember_and_follow_attributes():
    world = World()
    online, post = world.split(world.arrive(10, 6), 0.5)
    cases = world.serve("Online", online, world.uniform(1, 2)) | world.serve("Post", post, world.uniform(1, 2))
    cases = world.serve("Check", cases, world.uniform(1, 2))
    mail, letter = world.split(cases, lambda case: case in online)
    cases = world.serve("Mail", mail, world.uniform(1, 2)) | world.serve("Letter", letter, world.uniform(1, 2))
    cases = world.serve("Decide", cases, world.uniform(1, 2))
    world.serve("Audit", world.split(cases, lambda case: case * 37 % 1000 > 800)[0], world.uniform(1, 2))
    found = sojourn.draft(world.log(amount=lambda case: case * 37 % 1000, colour=lambda case: "rgb"[case % 3]))
    assert found.data["attributes"] == ["amount"]
    records = found.model().run(cases=500, records=True).records
    routes = set(records.groupby("case").activity.agg(lambda names: " ".join(list(names)[1:4])))
    assert routes == {"Online Check Mail", "Post Check Letter"}
    assert set(records.case[records.activity == "Audit"]) == set(records.case[records.amount > 800])


def test_branches_side_by_side():
    world = World()
    cases = world.arrive(10, 4)
    blood, scan = (world.serve(name, cases, world.exponential(30)) for name in ("Blood", "Scan"))
    world.serve("Review", {case: max(blood[case], scan[case]) for case in cases}, lambda _: 5)
    found = sojourn.draft(world.log())
    assert [sorted(block) for block in found.data["side_by_side"]] == [[["Blood"], ["Scan"]]]
    # The longer of two exponential times has 1.5 times their mean.
    assert mean_stay(found, 1500) == pytest.approx(45 + 5, rel=0.08)


@pytest.mark.parametrize("keep", [0, 0.6])
def test_people_keep_their_own_cases(keep):
    world, people = World(), team("Clerk", 4)
    # The two steps draw on the same people, but at a load at which they seldom meet.
    cases = world.serve("Open", world.arrive(40, 1), world.uniform(1, 3), people)
    world.serve("Close", cases, world.uniform(1, 3), people, world.uniform(100, 200), keep)
    assert activity(sojourn.draft(world.log()), "Close")["keeps_own_cases"] == pytest.approx(keep, abs=0.07)


def test_people_do_several_things_at_once():
    world = World()
    world.serve("Chat", world.arrive(10, 12), world.exponential(20), team("Slot", 6))
    log = world.log()
    log["resource"] = log.resource.map(lambda slot: slot and ("Ann" if slot[-1] in "123" else "Bob"))
    found = sojourn.draft(log)
    assert found.process.resources.teams[0].capacity().tolist() == [6] * 672
    assert "several things at once" in found.text


@pytest.mark.parametrize("ending", ["cut", "finished", "whole"])
def test_the_ends_of_a_log_do_not_bias_it(ending):
    world = World()
    cases = world.serve("Order", world.arrive(60, 3), world.uniform(1, 2))
    world.serve("Deliver", cases, world.uniform(1, 2), delay=world.uniform(0, 20 * 1440))
    log = world.log(since=20 * 1440, until=60 * 1440) if ending == "cut" else world.log()
    if ending == "finished":
        log = log[log.groupby("case").end.transform("max") < pd.Timestamp("2027-03-05")]
    found = sojourn.draft(log)
    assert found.process.edges.ending == ending
    assert found.data["cases_per_week"] == pytest.approx(504, rel=0.06)
    assert mean_stay(found, 1500) == pytest.approx(10 * 1440, rel=0.06)


def overlapping(world):
    """Has each case painted for 100 minutes, and a fifth of them dried from the 10th of those on."""
    cases = world.arrive(20, 2)
    for _ in range(2):
        painted = world.serve("Paint", cases, lambda _: 100, team("Painter", 30))
        cases = world.serve(
            "Dry", painted, lambda _: 100, team("Oven", 30), lambda _: world.random.choice([-90, 90, 110, 130, 150])
        )
    return world.log()


@pytest.mark.slow
def test_trial_runs_make_up_for_overlaps():
    found = sojourn.draft(overlapping(World()))
    assert not found.data["side_by_side"]
    # Each round takes 200 minutes of work, and a delay of (4 * 120 - 90) / 5. In a row, it would be 4 * 120 / 5.
    assert mean_stay(found, 1500) == pytest.approx(2 * (200 + 78), rel=0.03)
    assert "trial run" in found.text


@pytest.mark.slow
def test_trial_runs_leave_a_right_delay_alone():
    world = World()
    cases = world.arrive(28, 5, OFFICE)
    world.serve("Assess", cases, world.exponential(18), team("Assessor", 2, OFFICE), delay=world.uniform(30, 90))
    assert {one.delay_factor for one in sojourn.draft(world.log()).process.behaviours.values()} == {1}


@pytest.mark.slow
def test_a_trial_run_may_miss_the_only_wait():
    world = World()
    cases = world.serve("Serve", world.arrive(100, 3), world.exponential(5), team("Clerk", 2))
    world.serve("Appeal", {5: cases[5]}, world.exponential(5), team("Clerk", 2), lambda _: 500)
    assert "ADVANCE 500" in sojourn.draft(world.log().query("activity != 'Arrive'")).text


@pytest.mark.slow
def test_people_on_rotating_shifts_are_not_all_there_at_once():
    world = World()
    world.serve("Serve", world.arrive(42, 3), world.exponential(20), team("Post", 2))
    log = world.log()
    # Three crews of two fill the two posts, and move on by one shift each week.
    crew = (log.start.dt.hour // 8 + log.start.dt.day_of_year // 7) % 3
    found = sojourn.draft(log.assign(resource=log.resource.mask(log.resource != "", log.resource + crew.astype(str))))
    assert list(staff(found).values()) == [2]
    # M/M/2 with a load of 1 waits a third of the time of service.
    assert mean_stay(found) == pytest.approx(20 + 20 / 3, rel=0.12)


@pytest.mark.slow
def test_a_machine_that_always_has_work_sets_the_pace():
    world = World()
    filled = world.serve("Fill", dict.fromkeys(range(600), 0.0), world.uniform(1, 3), team("Filler", 1))
    world.serve("Pack", filled, lambda _: 0.5, team("Packer", 1))
    model = sojourn.draft(world.log()).model()
    for fillers in (1, 2):
        stay = model.run(until=2000, params={"filler_1_staff": fillers}).tables["stay"]
        assert stay["count"] == pytest.approx(fillers * 2000 / 2, rel=0.04)
        assert stay["mean"] < 10


def test_an_overloaded_desk_keeps_its_own_arrivals():
    model = sojourn.parse("RUN {UNIT:minutes, UNTIL:600}\nFACILITY {NAME:desk}\n" + OVERLOADED)
    found = sojourn.draft(model.run(records=True).records, unit="minutes")
    assert found.process.arrivals.backlog is None
    assert found.data["cases_per_week"] == pytest.approx(10080, rel=0.12)


def test_a_few_cases_do_not_arrive_at_night():
    world = World()
    cases = world.serve("Open", world.arrive(14, 0.15, OFFICE), world.uniform(5, 10), team("Clerk", 1, OFFICE))
    for name in ("Check", "Close"):
        cases = world.serve(name, cases, world.uniform(5, 10), team("Clerk", 1, OFFICE))
    rates = sojourn.draft(world.log().query("activity != 'Arrive'")).process.arrivals.rates
    assert rates[:5, 8:17].sum() == pytest.approx(rates.sum())


def test_one_stamp_a_row_still_has_a_queue():
    found = sojourn.draft(desk(clerks=3).log().drop(columns="start"))
    assert activity(found, "Serve")["duration"] == pytest.approx(14, rel=0.15)
    assert mean_stay(found, clerk_staff=2) > mean_stay(found) + 5


def test_dates_without_times_add_no_days():
    world = World()
    cases = world.serve("Open", world.arrive(200, 0.2), world.uniform(5, 10), team("Clerk", 2))
    world.serve("Close", cases, world.uniform(5, 10), team("Manager", 2), world.exponential(720))
    log = world.log()
    found = sojourn.draft(log.assign(start=log.start.dt.floor("D"), end=log.end.dt.floor("D")), unit="minutes")
    assert mean_stay(found, 1000) == pytest.approx(735, rel=0.2)


def test_no_resource_makes_all_waiting_a_delay():
    log = desk().log().drop(columns="resource")
    found = sojourn.draft(log)
    stays = log.groupby("case").end.max() - log.groupby("case").start.min()
    assert mean_stay(found) == pytest.approx(stays.mean().total_seconds() / 60, rel=0.08)
    assert "names no resource" in found.text


@pytest.mark.parametrize("name", ['Say "hi" {now}; X$a \\', "END", "1st", "Überprüfung 检查", "random", "a" * 200, "?"])
def test_any_name_stays_a_name(name, tmp_path):
    log = desk(days=1).log().replace({"Serve": name, "Clerk 1": name})
    sojourn.draft(log, tmp_path / "a b.gpp")
    records = sojourn.load(tmp_path / "a b.gpp").run(cases=5, records=True).records
    assert set(records.activity) == {"Arrive", name}


@pytest.mark.slow
def test_studies_work_at_once():
    model = sojourn.draft(desk(days=5).log()).model()
    best = sojourn.optimize(
        model, {"clerk_staff": [2, 3, 4]}, minimize="clerk_staff", subject_to=["stay.mean <= 19"], workers=1
    )
    assert best.params == {"clerk_staff": 3}


def test_only_an_unchanged_draft_is_written_over(tmp_path):
    log, path = desk(days=1).log(), tmp_path / "desk.gpp"
    sojourn.draft(log, path)
    sojourn.draft(log, path)
    path.write_text(edited := path.read_text().replace("clerk_staff,2", "clerk_staff,5"))
    with pytest.raises(ModelError, match="will not be written over"):
        sojourn.draft(log, path)
    assert path.read_text() == edited


def test_too_few_cases():
    with pytest.raises(ModelError, match="at least 5 cases"):
        sojourn.draft(desk(days=1).log().query("case < 3"))


@pytest.mark.slow
def test_shifts_of_the_same_size_are_told_apart_by_their_overtime():
    model = sojourn.load(files("sojourn") / "examples/urgent_care.gpp")
    found = sojourn.draft(model.run(until=56 * 1440, records=True).records)
    assert staff(found) == {"nurses_staff_0700": 6, "nurses_staff_1500": 6, "nurses_staff_2300": 3}


def test_the_wait_for_a_first_activity_counts_if_the_log_has_it():
    model = sojourn.parse("RUN {UNIT:minutes, UNTIL:600}\nGENERATE EXPONENTIAL(5)\nUSE desk,4\nENDGENERATE")
    result = model.run(records=True)
    (row,) = sojourn.draft(result.records, unit="minutes").rows()
    assert row["resource_wait"] == pytest.approx(result.resources["desk"]["mean_wait"], rel=0.1)


@pytest.mark.slow
def test_trial_runs_leave_a_fixed_delay_as_it_is():
    world = World()
    painted = world.serve("Paint", world.arrive(20, 2), lambda _: 100, team("Painter", 30))
    dried = world.serve(
        "Dry", painted, lambda _: 100, team("Oven", 30), lambda _: world.random.choice([-90, 90, 110, 130, 150])
    )
    world.serve("Pack", dried, world.uniform(1, 3), team("Packer", 30), lambda _: 60)
    text = sojourn.draft(world.log()).text
    assert "PROCEDURE dry\n  ADVANCE 0." in text
    assert "PROCEDURE pack\n  ADVANCE 60\n" in text


def test_a_case_arrives_when_the_log_first_sees_it():
    world = World()
    cases = world.arrive(10, 2)
    called = world.serve("Call", cases, world.uniform(1, 3))
    world.serve("Call", called, world.uniform(1, 3), delay=world.uniform(500, 700))
    log = world.log().query("activity == 'Call'")
    assert mean_stay(sojourn.draft(log), 300) == pytest.approx(2 + 600 + 2, rel=0.03)


def test_rows_that_mark_a_moment_have_no_staff():
    log = desk(days=5).log()
    assert staff(sojourn.draft(log.assign(resource=log.resource.replace("", "Start")))) == {"clerk_staff": 2}


def test_a_helper_gets_as_little_work_as_in_the_log():
    world = World()
    helped, rest = world.split(world.arrive(20, 2), 0.03)
    world.serve("Pack", helped, world.uniform(1, 2), {"Helper": ALWAYS})
    world.serve("Pack", rest, world.uniform(1, 2), team("Packer", 3))
    records = sojourn.draft(world.log()).model().run(cases=1000, records=True).records
    assert (records.unit == "Helper").sum() == pytest.approx(30, abs=18)


def test_who_stands_in_now_and_then_is_not_on_the_staff():
    world = World()
    helped, rest = world.split(world.arrive(20, 3), 0.02)
    world.serve("Pack", rest, world.exponential(10), team("Packer", 1))
    world.serve("Sign", world.serve("Pack", helped, lambda _: 10, {"Boss": ALWAYS}), lambda _: 5, {"Boss": ALWAYS})
    assert activity(sojourn.draft(world.log()), "Pack")["resource"] == "Packer_1"


def test_a_day_on_which_an_activity_is_never_begun_is_off():
    world = World()
    world.serve("Pack", world.arrive(70, 0.2), lambda _: 1, team("Packer", 9, (7, 7.25, 6)))
    assert sojourn.draft(world.log()).data["teams"][0]["hours"] == ["Mon-Sat 07:00-07:15"]


def test_what_follows_a_fork_depends_on_its_branches_and_they_share_their_wait():
    world = World()
    cases = {case: time + world.random.uniform(100, 2000) for case, time in world.arrive(20, 1).items()}
    both, one = world.split(cases, 0.5)
    checked = world.serve("Check", cases, world.uniform(20, 40))
    world.serve("Cancel", both, world.uniform(20, 40))
    world.serve("Refund", {case: cases[case] + 40 for case in both}, lambda _: 1)
    world.serve("Ship", {case: checked[case] for case in one}, lambda _: 1)
    records = sojourn.draft(world.log()).model().run(cases=200, records=True).records
    starts = records.pivot_table("start", "case", "activity", "first")
    assert (starts.Cancel.isna() == starts.Refund.isna()).all()
    assert (starts.Cancel == starts.Check).sum() == starts.Cancel.count() > 50


@pytest.mark.parametrize("shape", [1, 2.5])
def test_patience_keeps_its_shape_though_most_are_served_first(shape):
    draw = np.random.default_rng(1)
    patience, turn = 90 * draw.weibull(shape, 20_000), draw.exponential(25, 20_000)
    found = find_patience(np.minimum(patience, turn), patience < turn, None, 0.001)
    assert (found.shape, found.scale) == pytest.approx((shape, 90), rel=0.05)
