"""Rosters as people keep them."""

import datetime

import openpyxl
import pandas as pd
import pytest

import sojourn
from sojourn import processes as p
from sojourn.errors import ModelError
from sojourn.files.remarks import noting_remarks

pytestmark = pytest.mark.filterwarnings("ignore::sojourn.files.remarks.DataWarning")

# Two on weekdays from 7 to 15, and three on Saturday night.
WEEK = [2 * (hour < 120 and 7 <= hour % 24 < 15) + 3 * (142 <= hour < 150) for hour in range(168)]
MODEL = """RUN {UNIT:hours, UNTIL:168}
FACILITY {NAME:nurses}
SCHEDULE {RESOURCE:nurses, SHIFTS:LOAD("%s")}
GENERATE 200
ENDGENERATE
"""


def on_duty(path):
    model = path.with_name("model.gpp")
    model.write_text(MODEL % path.name)
    return sojourn.load(model).run().data["week"]["nurses"]["on_duty"]


def saved(tmp_path, text):
    (tmp_path / "roster.csv").write_text(text, "utf-8")
    return tmp_path / "roster.csv"


@pytest.mark.parametrize(
    "text",
    [
        "hours,staff\nMon-Fri 7:00-15:00,2\nSat 22:00–06:00,3\nSun 9:00-17:00,",
        "Shift,Days,Time,No. of nurses,Notes\nEarly,Weekdays,7am-3pm,2,\nNight,Saturday,10pm - 6am,3,new\nTotal,,,5,",
        "Day;Start time;End time;Headcount\nMon to Fri;7:00;15:00;2\nSat;22:00;6:00;3",
        "Day,From,To,Nurses\nMon-Fri,7,15,2\nSat,22,6,3",
        "Day,From,To,Staff\nMon-Fri,0700,1500,2\nSat,2200,0600,3",
        "Day,Start,End,Hours,Porters\nMon-Fri,7:00 AM,3:00 PM,8,2\nSat,10:00 PM,6:00 AM,8,3",
        "Ward 4 roster\n\nShift,Hours,Mon,Tues,Wed,Thurs,Fri,Sat,Sun,Total\nE,7-15,2,2,2,2,2,,,10\nN,22-06,,,,,,3,-,3\n"
        "Total,,2,2,2,2,2,3,0,13",
        ",Monday,Tuesday,Wednesday,Thursday,Friday,Saturday\n07:00-15:00,2,2,2,2,2,off\n22:00-06:00,0,0,0,0,0,3",
        "Shift,Weekday,Sat\nEarly (7am-3pm),2,\nNight (10pm-6am),,3",
        "Day,Early 7:00-15:00,Night 22:00-06:00\nMon,2,\nTue-Fri,2,\nSat,,3",
        "Hours,Mon 22/3,Tue 23 Mar,Wed-Fri,Sat staff\n7-15,2,2,2,\n22-6,,,,3",
        "Name,Mon-Fri,Sat\nA,7am-3pm,off\nB,7:00-15:00,22:00-6:00\nC,,10pm-6am\nD,,10pm-6am",
        "Role,Days,Hours,Staff\nNurse,Mon-Fri,7am-3pm,2\nDoctor,daily,8am-4pm,1\nNurse,Sat,10pm-6am,3",
        "Role,Days,Hours,Staff\nNurse,Mon-Fri,7am-3pm,2\n\uff2eurse,Sat,10pm-6am,3",
        "Employee,Days,Hours\nA,Mon-Fri,7-15\nB,Mon-Fri,7-15\nC,Sat,22-6\nD,Sat,22-6\nE,Sat,22-6",
    ],
)
def test_layouts_give_the_same_week(text, tmp_path):
    assert on_duty(saved(tmp_path, text)) == WEEK


@pytest.mark.parametrize(
    "heading", ["£/hr", "$ per hour", "EUR/h", "Hourly", "Rate £", "Pay £ p/h", "Cost (€/h)", "Shift cost per hour"]
)
def test_headings_of_wages(heading, tmp_path):
    path = saved(tmp_path, f"Hours,{heading},Mon\n7-15,30,2")
    on_duty(path)
    assert sojourn.load(path.with_name("model.gpp")).run().data["costs"]["total"] == 8 * 30 * 2


def workbook(tmp_path, staff):
    book = openpyxl.Workbook()
    book.active.title = "Week"
    book.active.append(["Roster for ward 4"])
    book.active.append([])
    book.active.append([None, "Shift", "Start", "End", "Mon-Fri", "Sat"])
    book.active.append([None, "Early", datetime.time(7), datetime.time(15), 2, None])
    book.active.append([None, "Night", datetime.time(22), datetime.time(6), None, staff])
    book.save(tmp_path / "roster.xlsx")
    return tmp_path / "roster.xlsx"


def test_time_cells_in_a_workbook_and_in_a_frame(tmp_path):
    path = workbook(tmp_path, 3)
    assert on_duty(path) == WEEK

    @p.model(until=168, unit="hours")
    def ward(env, roster=None):
        p.Facility(env, "nurses").schedule(shifts=roster)
        env.schedule(print, after=200)

    for roster in (pd.read_excel(path, header=2), path):
        assert ward.run(params={"roster": roster}).data["week"]["nurses"]["on_duty"] == WEEK


def test_a_workbook_names_the_sheet_and_the_cell(tmp_path):
    with pytest.raises(ModelError, match=r'roster.xlsx, sheet "Week", cell F5: "three" is not a number of staff'):
        on_duty(workbook(tmp_path, "three"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Shift,Hours,Staff\nA,7am-3pm,1\nB,9-5,2", 'cell B3: "9-5" could end in the afternoon'),
        ("Start,End,Staff\n9,5,2", "cell B2: .* could end in the afternoon"),
        ("Start,End,Staff\n7:00,15:00,1\n15:00,,2", "cell B3: the end is missing"),
        ("Start,End,Staff\n7.30,15,1", 'cell A2: "7.3" is not a time of day'),
        ("Day,Hours,Staff\nMon,7-15,1\n,15-23,2", "cell A3: the day is missing"),
        ("Day,Hours,Staff\nMon,7-15,1\nMonth,15-23,2", 'cell A3: "Month" is not a day'),
        ("Hours,Mon 1,Mon 8\n7-15,1,2", "cell C1: .* has a day that another column has"),
        ("Hours,Mon,Teu\n7-15,1,2", 'cell C1: "Teu" is not known'),
        ("Hours,Staff,Cost (per shift)\n7-15,1,300", "cell C1: .* does not seem to be for an hour"),
        ("Hours,Mon,Rate (£/day)\n7-15,1,300", "cell C1: .* does not seem to be for an hour"),
        ("Hours,Mon,Shift cost\n7-15,1,300", "cell C1: .* does not seem to be for an hour"),
        ("Hours,Staff,Break\n7-15,1,30", 'cell C2: "30" is not the hours of a break'),
        ("Hours,Staff\n7-15,-1", "cell B2: .* is not a number of staff"),
        ("Hours,Staff\n7-15,1.5", "cell B2: .* whole number"),
        ("Hours,Porters,Cleaners\n7-15,1,2", "which column has the number of staff"),
        ("Role,Hours,Staff\nRN,7-15,1\nDoctor,7-15,2", 'cell A2: no row is for nurses; there are "Doctor", "RN"'),
        ("Role,Hours,Staff\nNurse,7-15,1\n-,7-15,2", "cell A3: the cell is empty"),
        ("Employee,Role,Hours\nA,Nurse,7-15\nB,,7-15", "cell B3: the cell is empty"),
        ("Role,Hours,Staff\nNurse,7-15,1\nNruse,7-15,2\nNruse,8-15,2", 'cell A3: no resource .* is "Nruse"'),
        ("Hours,Mon\nSat 7-15,1", "names other days than Mon"),
        ("Shift,Mon,Tue\nEarly,1,2", "cell A2: the shift has no hours"),
    ],
)
def test_what_cannot_be_understood_names_the_cell(text, message, tmp_path):
    with pytest.raises(ModelError, match=message):
        on_duty(saved(tmp_path, text))


@pytest.mark.parametrize("column", [("Team", "Red", "Blue"), ("Role", "Charge nurse", "Staff nurse")])
def test_rows_that_only_divide_the_same_people_are_all_taken(column, tmp_path):
    text = "{},Days,Hours,Staff\n{},Mon-Fri,7am-3pm,2\n{},Sat,10pm-6am,3".format(*column)
    assert on_duty(saved(tmp_path, text)) == WEEK


def sharing(tmp_path, resources, roles):
    """Returns the staff on duty of some resources that share a file with one person in each row, and the remarks."""
    path = saved(tmp_path, "Role,Hours,Staff\n" + "".join(f"{role},7-15,1\n" for role in roles))

    @p.model(until=24, unit="hours")
    def site(env):
        for name in resources:
            p.Facility(env, name).schedule(shifts=path)
        env.schedule(lambda: None, after=1)

    with noting_remarks() as noted:
        week = site.run().data["week"]
    return [week[name]["on_duty"][8] for name in resources], noted


@pytest.mark.parametrize(
    "slip", ["Nruse", "Nurce", "Nuse", "Nurrse", "Nurs", "Nu rse", "NRUSES", "Nur\u0455e", "Docter"]
)
def test_a_misspelt_role_is_refused(slip, tmp_path):
    with pytest.raises(ModelError, match=f'cell A4: no resource of the model is "{slip}"'):
        sharing(tmp_path, ["nurses", "doctors"], ["Nurse", "Doctor", slip])


@pytest.mark.parametrize(
    ("own", "others"),
    [
        ("Nurse", ["Porter"]),
        ("Nurse", ["Nurse practitioner"]),
        ("Junior doctor", ["Senior doctor"]),
        ("Ward A", ["Ward B"]),
        ("Band5", ["Band6"]),
        ("HCA", ["HCP"]),
        ("Picker", ["Packer", "Packer"]),
    ],
)
def test_a_model_may_use_part_of_a_file_and_is_told_so(own, others, tmp_path):
    staff, noted = sharing(tmp_path, [own.replace(" ", "_")], [own, *others])
    assert staff == [1]
    assert f'rows for "{others[0]}" were left out' in noted[0]


def test_roles_that_look_alike_may_each_have_a_resource(tmp_path):
    assert sharing(tmp_path, ["pickers", "packers"], ["Picker", "Packer", "Picker"]) == ([2, 1], [])
