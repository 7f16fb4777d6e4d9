"""An export with a column for each step, classes and walk-outs, and a roster beside it. It is made without Sojourn."""

import random
import re

import pandas as pd
import pytest
from event_logs import MONDAY, World, team
from support import call

import sojourn
from sojourn import ModelError
from sojourn.logs.reading.read import read_log

pytestmark = pytest.mark.filterwarnings("ignore::sojourn.DataWarning")

ROSTER = "Role,Hours,Rate,Mon-Fri,Weekend,Holiday\nDoctor,00:00-24:00,60,1,1,1\nNurse,00:00-24:00,20,2,2,1\n"
PATIENCE = 90


def visits(count=900):
    """One doctor at a time sees red before green. Only green patients leave, after PATIENCE minutes on average."""
    draw, rows, time = random.Random(1), [], 0.0
    for number in range(count):
        time += draw.expovariate(1 / 20)
        kind = draw.choice(["red", "green"])
        leaves = time + 0.5 + (draw.expovariate(1 / PATIENCE) if kind == "green" else 1e9)
        rows.append({"Visit": number, "Class": kind, "Arrived": time, "Triage Start": time, "Triage End": time + 0.5})
        rows[-1] |= {"Triage Nurse": f"N{number % 5}", "Doctor Start": None, "Doctor End": None, "Doctor Name": None}
        rows[-1] |= {"Departed": leaves, "Disposal": "Did not wait"}
    free, waiting = 0.0, list(rows)
    while waiting := [row for row in waiting if row["Departed"] > free]:
        free = max(free, waiting[0]["Triage End"])
        row = max((row for row in waiting[:40] if row["Triage End"] <= free), key=lambda row: row["Class"] == "red")
        waiting.remove(row)
        row |= {"Doctor Start": free, "Doctor Name": "ABC"[int(free // 480) % 3], "Disposal": "Home"}
        free = row["Doctor End"] = row["Departed"] = free + draw.uniform(10, 24)
    frame = pd.DataFrame(rows)
    for name in ("Arrived", "Triage Start", "Triage End", "Doctor Start", "Doctor End", "Departed"):
        frame[name] = (MONDAY + pd.to_timedelta(frame[name].astype(float), "min")).dt.round("s")
    return frame


@pytest.mark.parametrize("heading", ["Doctor Name", "Doctor", "Doctor ID", "Clinician", "Seen by"])
def test_each_step_finds_who_did_it(heading):
    log = read_log(visits(100).rename(columns={"Doctor Name": heading}))
    assert (log.columns["resource of Doctor"], log.columns["resource of Triage"]) == (heading, "Triage Nurse")


def test_a_column_of_people_belongs_to_the_step_that_it_follows():
    names = {"Triage Start": "Triage Commenced", "Triage End": "Triage Completed", "Triage Nurse": "Triaged By"}
    frame = visits(100).rename(columns=names | {"Doctor Name": "Clinician"})
    assert read_log(frame[frame.columns[::-1]]).columns == (log := read_log(frame)).columns
    assert (log.columns["start of Triage"], log.columns["resource of Triage"]) == ("Triage Commenced", "Triaged By")
    assert log.columns["resource of Doctor"] == "Clinician"


def test_a_visit_that_was_exported_twice_counts_once():
    frame = visits(100)
    times = frame.select_dtypes("datetime")
    frame = frame.assign(**{name: times[name].dt.round("min") for name in times})
    log = read_log(pd.concat([frame, frame[10:13]]))
    assert len(log.events) == len(read_log(frame).events)
    assert "the log: left out rows that repeat another: 3, the first in row 101" in log.notes


def test_those_who_left_gave_up_in_the_queue_that_they_were_in():
    frame = visits(200)
    log, left = read_log(frame), frame[frame.Disposal == "Did not wait"]
    rows = log.events[log.events.gave_up]
    assert {log.activities[one] for one in rows.activity} == {"Doctor"}
    assert list(rows.start - rows.queued) == list((left.Departed - left["Triage End"]).dt.total_seconds())
    assert list(log.attributes) == ["Class"]


def test_an_end_that_was_not_filled_in_is_no_instant_work():
    frame = visits(100)
    row = frame[frame["Doctor Name"].notna()].iloc[20]
    frame.loc[row.name, "Doctor End"] = pd.NaT
    log = read_log(frame)
    (found,) = log.events.query(f"case == {row.name} and activity == {log.activities.index('Doctor')}").itertuples()
    assert found.end - found.start == (row["Doctor End"] - row["Doctor Start"]).total_seconds()


@pytest.mark.slow
def test_a_draft_follows_the_roster_and_knows_its_classes(tmp_path):
    frame = visits()
    frame.loc[::50, "Class"] = ""
    (tmp_path / "rota.csv").write_text(ROSTER)
    found = sojourn.draft(frame, tmp_path / "ed.gpp", roster=tmp_path / "rota.csv", unit="minutes")
    assert (tmp_path / "ed.roster.csv").read_text() == ROSTER
    (doctor,) = [one for one in found.process.behaviours.values() if one.patience]
    scales = doctor.patience.by_class
    assert (scales["red"], scales["green"]) == (float("inf"), pytest.approx(60 * PATIENCE, rel=0.25))
    result = sojourn.load(tmp_path / "ed.gpp").run(until=14 * 1440)
    assert result.data["costs"]["total"] == pytest.approx(14 * 24 * (60 + 2 * 20))
    classes = result.resources["doctors"]["by"]
    assert set(classes) == set(result.tables["stay"]["by"]) == {"red", "green"}
    assert classes["red"]["gave_up"] == 0
    share = classes["green"]["gave_up"] / result.tables["stay"]["count"]
    assert share == pytest.approx((frame.Disposal == "Did not wait").mean(), abs=0.04)


def test_a_title_tells_the_role():
    frame = visits(60).rename(columns=lambda name: name.replace("Doctor Name", "Seen by").replace("Doctor", "Exam"))
    frame["Seen by"] = "Dr " + frame["Seen by"]
    found = sojourn.draft(frame, roster=[{"Role": "Doctors", "Hours": "00:00-24:00", "Staff": 1}])
    assert [row["resource"] for row in found.rows() if row["activity"] == "Exam"] == ["doctors"]


def test_a_roster_that_does_not_fit_the_log():
    frame, shift = visits(150), {"Hours": "00:00-24:00", "Staff": 1}
    with pytest.raises(ModelError, match='nobody in the log is known to be of the roster\'s "Porter"'):
        sojourn.draft(frame, roster=[{"Role": "Porter", **shift}])
    found = sojourn.draft(frame, roster=[{"Role": "Porter", **shift}, {"Role": "Doctor", **shift, "Hours": "8am-8pm"}])
    said = " ".join(found.assumptions)
    assert 'the model lacks them: "Porter"' in said
    assert 'of the work of "Doctor" begins when the roster has nobody free' in said


@pytest.mark.slow
def test_the_commands_that_a_draft_suggests_can_be_run(tmp_path):
    frame = visits(400)
    # Those who give up depart in the same moment, and the others later.
    frame["Departed"] += pd.to_timedelta((frame.Disposal == "Home") * 5, "min")
    frame.to_excel(tmp_path / "visits.xlsx", sheet_name="Visits", index=False)
    (tmp_path / "rota.csv").write_text(ROSTER)
    done = call("draft", tmp_path / "visits.xlsx", "--roster", tmp_path / "rota.csv", "-o", tmp_path / "ed.gpp")
    (words,) = [line.split() for line in done.stdout.splitlines() if line.startswith("sojourn validate")]
    checked = call(*words[1:])
    assert checked.returncode == 0, checked.stdout


@pytest.mark.parametrize("heading", ["Doctor Seen", "Seen by doctor", "Doctor time"])
def test_a_start_need_not_be_called_one(heading):
    log = read_log(visits(60).rename(columns={"Doctor Start": heading, "Doctor End": "Doctor finished"}))
    assert [column for role, column in log.columns.items() if role.casefold() == "start of doctor"] == [heading]


def test_a_spreadsheets_dates_as_numbers_keep_that_start():
    frame = visits(60).rename(columns={"Doctor Start": "Doctor Seen"})
    times = frame.select_dtypes("datetime")
    serials = frame.assign(**((times - pd.Timestamp("1899-12-30")) / pd.Timedelta(days=1)))
    assert read_log(serials).columns == read_log(frame).columns


def one_nurse(order):
    """Returns the log of a nurse who takes the least, by `order`, of the triages and treatments that wait."""
    draw, rows, now = random.Random(1), [], 0.0
    asked = [(draw.uniform(0, 9000), "Triage", case) for case in range(400)]
    rows += [(case, "Arrive", "", time, time) for time, _, case in asked]
    while asked:
        now = max(now, min(asked)[0])
        asked.remove(taken := min((one for one in asked if one[0] <= now), key=order))
        rows.append((taken[2], taken[1], "Nurse", now, now := now + draw.uniform(4, 14)))
        asked += [(now, "Treat", taken[2])] * (taken[1] == "Triage")
    return pd.DataFrame(rows, columns=["case", "activity", "resource", "start", "end"])


@pytest.mark.parametrize("first", ["Triage", "Treat", None])
def test_an_activity_that_goes_first_gets_a_priority(first):
    found = sojourn.draft(one_nurse(lambda one: (one[1] != first, one[0])), unit="minutes")
    assert set(re.findall(r'NAME:"(\w+)", PRIORITY', found.text)) == {first} - {None}


@pytest.mark.slow
@pytest.mark.parametrize("level", [0, 2])
def test_public_holidays_get_their_own_arrivals_and_an_office_closes(level):
    world, easter = World(), (81, 84)
    came = world.arrive(100, lambda minute: 2 * (level if minute // 1440 in easter else 1), (8, 14, 5), peak=4)
    world.serve("Work", came, world.uniform(5, 10), team("Clerk", 2, (8, 16, 5)))
    model = sojourn.draft(world.log(), holidays="GB-ENG", unit="minutes").model()
    # The 3rd of May is a bank holiday, and the 10th is none.
    holiday, monday = (
        sojourn.replicate(model, 30, from_=day, until=1440, workers=1) for day in ("2027-05-03", "2027-05-10")
    )
    assert monday["stay.count"].mean == pytest.approx(12, rel=0.2)
    assert holiday["stay.count"].mean == pytest.approx(12 * level, rel=0.3)
    assert (
        "Nobody works on public holidays" in " ".join(sojourn.draft(world.log(), holidays="GB-ENG").assumptions)
    ) == (not level)
