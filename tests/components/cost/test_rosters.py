"""The costs of rosters, their record of the week, and the search for the cheapest. All sums are worked by hand."""

import csv
import json

import pytest
from support import call

import sojourn
from sojourn import processes as p
from sojourn.audit import audit
from sojourn.errors import ModelError
from sojourn.examples import find_example

RATES = "{hour:30, busy_hour:5, use:2, overtime_hour:45}"
TWO_SHIFTS = '[{hours:"07:00-15:00", staff:1, breaks:["11:00-12:00"], cost:38}, {hours:"15:00-23:00", staff:1}]'


def ward(rule, at, work, run="UNTIL:24", shifts=TWO_SHIFTS, more=""):
    return sojourn.parse(f"""RUN {{UNIT:hours, {run}}}
    FACILITY {{NAME:nurse, COST:{RATES}}}
    SCHEDULE {{RESOURCE:nurse, RULE:{rule}, SHIFTS:{shifts}}}
    {more}
    GENERATE 0,0,{at},1
      USE nurse,{work}
    ENDGENERATE""")


@pytest.mark.parametrize(
    ("rule", "at", "busy", "overtime"),
    [
        ("IGNORE", 14, 3, 2),
        ("HAND_OVER", 14, 3, 0),
        # The rest waits for the next morning.
        ("PREEMPT", 14, 1, 0),
        # The break is paid already, so work in it costs nothing more.
        ("IGNORE", 10, 2, 0),
        ("PREEMPT", 10, 3, 0),
    ],
)
def test_the_end_of_a_shift_and_a_break(rule, at, busy, overtime):
    bill = ward(rule, at, 3).run().resources["nurse"]["cost_of"]
    assert bill == {"hour": 8 * 38 + 8 * 30, "busy_hour": 5 * busy, "use": 2, "overtime_hour": 45 * overtime}


def test_a_warm_up_that_ends_in_overtime():
    assert ward("IGNORE", 14, 3, "UNTIL:24, WARMUP:16").run().data["costs"]["total"] == 7 * 30 + 5 + 45


def test_the_night_in_which_the_clocks_go_forward_is_paid_for_seven_hours():
    run = 'FROM:"2027-03-27 12:00", ZONE:"Europe/Berlin", UNTIL:24'
    result = ward("IGNORE", 30, 1, run, '[{hours:"22:00-06:00", staff:2, cost:10}]').run()
    assert result.data["costs"]["total"] == 140
    assert result.data["week"]["nurse"]["on_duty"][141:151] == [0, 2, 2, 2, 2, None, 2, 2, 2, 0]


def test_a_snapshot_keeps_the_costs_and_the_week(tmp_path):
    model = tmp_path / "ward.gpp"
    model.write_text(ward("IGNORE", 14, 3, "UNTIL:200, WARMUP:8").source.text)
    assert call("run", model, "--until", "15.5", "--save", tmp_path / "saved").returncode == 0
    whole = json.loads(call("run", model, "--json").stdout)
    resumed = json.loads(call("run", model, "--resume", tmp_path / "saved", "--until", "200", "--json").stdout)
    assert (resumed["costs"], resumed["week"]) == (whole["costs"], whole["week"])


def test_the_week_and_the_audit_show_demand_with_nobody_on_duty():
    model = ward("IGNORE", 5.5, 2, "UNTIL:336")
    result = model.run()
    week = result.data["week"]["nurse"]
    # One patient in two weeks waits from 05:30, and is seen from 7 to 9.
    assert week["waiting"][4:8] == [0, 0.25, 0.5, 0]
    assert week["busy"][6:10] == [0, 0.5, 0.5, 0]
    assert week["on_duty"][6:13] == [0, 1, 1, 1, 1, 0, 1]
    assert "Mon 07:00-11:00" in str(result)
    assert "nurse over the week" in result.to_html()
    (finding,) = [one for one in audit(model, seeds=2).findings if one.code == "nobody-on-duty"]
    assert "Mon 05:00-06:00 (2 requests in 2 runs)" in finding.message


@pytest.mark.parametrize("rule", ["IGNORE", "PREEMPT", "HAND_OVER"])
def test_work_left_at_closing_time_is_no_finding(rule):
    assert "nobody-on-duty" not in [one.code for one in audit(ward(rule, 22, 3), seeds=1).findings]


def test_a_pool_stands_for_its_members():
    model = sojourn.parse("""RUN {UNIT:hours, UNTIL:24}
    POOL {NAME:team, MEMBERS:[ann, bob]}
    SCHEDULE {RESOURCE:ann, SHIFTS:[{hours:"06:00-12:00", staff:1, cost:10}]}
    SCHEDULE {RESOURCE:bob, SHIFTS:[{hours:"11:00-18:00", staff:1, cost:20}]}
    GENERATE 0,0,13,2
      USE team,1
    ENDGENERATE""")
    result = model.run()
    assert result.resources["team"]["cost"] == 200
    assert list(result.data["week"]) == ["team"]
    assert result.data["week"]["team"]["on_duty"][10:13] == [1, 2, 1]
    assert "nobody-on-duty" not in [one.code for one in audit(model, seeds=1).findings]


# So many come together at 8 and at 16 on each weekday, and none may wait.
NEEDS = [[3, 1, 4, 1, 5], [2, 6, 2, 3, 1]]
PEAKS = f"""RUN {{UNIT:hours, UNTIL:120}}
INITIAL needs,{NEEDS}
FACILITY {{NAME:nurses}}
SCHEDULE {{RESOURCE:nurses, SHIFTS:LOAD("roster.csv")}}
GENERATE 24,0,8 {{BATCH:X$needs[0][floor(AC1$ / 24)]}}
  USE nurses,1
ENDGENERATE
GENERATE 24,0,16 {{BATCH:X$needs[1][floor(AC1$ / 24)]}}
  USE nurses,1
ENDGENERATE
"""


def test_the_cheapest_roster_comes_back_as_a_spreadsheet(tmp_path):
    (tmp_path / "peaks.gpp").write_text(PEAKS)
    roster = tmp_path / "roster.csv"
    roster.write_text("Hours,Rate,Mon,Tue,Wed,Thu,Fri,Sat,Total\n7am-3pm,10,4,4,4,4,4,,20\n3pm-11pm,20,4,4,4,4,4,,20")
    target = ("--subject-to", "nurses.mean_queue <= 0", "--replications", "2", "--workers", "1")
    done = call("optimize", tmp_path / "peaks.gpp", "--staff", "nurses", *target, "--roster-csv", tmp_path / "best.csv")
    assert done.returncode == 0, done.stderr
    assert '--set "nurses.staff=[3,1,4,1,5,2,6,2,3,1]"' in done.stdout
    rows = list(csv.reader((tmp_path / "best.csv").read_text().splitlines()))
    assert [row[2:] for row in rows[1:]] == [[*map(str, row), ""] for row in NEEDS]

    pasted = call("run", tmp_path / "peaks.gpp", "--json", "--set", "nurses.staff=[3,1,4,1,5,2,6,2,3,1]")
    (tmp_path / "best.csv").replace(roster)
    loaded = sojourn.load(tmp_path / "peaks.gpp").run()
    assert json.loads(pasted.stdout)["costs"]["total"] == loaded.data["costs"]["total"] == 8 * (14 * 10 + 14 * 20)


@p.model(until=24, unit="hours")
def desk(env):
    clerks = p.Facility(env, "clerks", cost={"hour": 10})
    clerks.schedule(shifts=[{"hours": "08:00-12:00", "staff": 1}, {"hours": "12:00-16:00", "staff": 1}])

    async def customer():
        await clerks.use(1)

    for at in (9, 9, 9, 13, 13):
        env.spawn(customer(), after=at)


def test_optimising_a_python_model():
    found = sojourn.optimize(desk, staff={"clerks": range(9)}, subject_to="clerks.mean_queue <= 0", workers=1)
    assert found.rosters == {"clerks": [{"hours": "08:00-12:00", "staff": 3}, {"hours": "12:00-16:00", "staff": 2}]}
    assert found.winner.objective.mean == 200
    assert 'shifts=[{"hours": "08:00-12:00", "staff": 3}' in str(found)
    page = found.to_html()
    assert all(title in page for title in ("The roster of clerks", "clerks now", "clerks under the roster found"))
    # Three come at 9. One clerk has them wait in turn, and three serve them at once.
    now, then = (runs[0]["clerks"] for runs in found.weeks.values())
    assert (now["on_duty"][9], now["waiting"][9:12]) == (1, [2, 1, 0])
    assert (then["on_duty"][9], then["busy"][9:12]) == (3, [3, 0, 0])


def test_mistakes_in_the_staff():
    with pytest.raises(ModelError, match="did you mean clerks"):
        sojourn.optimize(desk, staff="clerk", workers=1)
    with pytest.raises(ModelError, match="clerk has no roster"):
        desk.run(params={"clerk.staff": [1, 2]})
    with pytest.raises(ModelError, match="a list of 2 whole numbers"):
        desk.run(params={"clerks.staff": [1]})


def test_the_example_has_the_wages_and_the_arrivals_of_its_week():
    summary = sojourn.replicate(sojourn.load(find_example("urgent_care")), 6, workers=1).summary
    assert summary["nurses.cost_of.hour"].mean == 7 * 8 * (6 * 38 + 6 * 41 + 3 * 49)
    patients = (7 * 1.5 + 2 * 4 + 5 * 7 + 8 * 6 + 2 * 3) * 5.5
    assert abs(summary["patients"].mean - patients) < 4 * (patients / 6) ** 0.5


TWO_ROLES = """RUN {{UNIT:hours, UNTIL:24}}
FACILITY {{NAME:doctors}}
FACILITY {{NAME:nurses}}
TABLE {{NAME:stay}}
SCHEDULE {{RESOURCE:doctors, SHIFTS:LOAD("{}")}}
SCHEDULE {{RESOURCE:nurses, SHIFTS:LOAD("{}")}}
GENERATE {{ROWS:[{{at:9, kind:"red"}}, {{at:9, kind:"green"}}], TIME:"at"}}
  USE [doctors,nurses],1
  TABULATE stay,M1$ {{BY:P$kind}}
ENDGENERATE"""


@pytest.mark.parametrize("files", [("both.csv", "both.csv"), ("doctors.csv", "nurses.csv")])
def test_two_rosters_are_set_beside_the_present_ones(tmp_path, files):
    heading, doctors, nurses = "Role,Hours,Rate,Staff", "Doctor,8am-4pm,50,1", "Nurse,8am-4pm,20,5"
    for name, rows in {"both": [doctors, nurses], "doctors": [doctors], "nurses": [nurses]}.items():
        (tmp_path / f"{name}.csv").write_text("\n".join([heading, *rows]))
    (tmp_path / "ward.gpp").write_text(TWO_ROLES.format(*files))
    asked = ("--staff", "doctors", "--staff", "nurses", "--subject-to", "worst(stay.by.*.max) <= 1", "--workers", "1")
    done = call("optimize", tmp_path / "ward.gpp", *asked, "--replications", "2", "--roster-csv", tmp_path / "best.csv")
    assert done.returncode == 0, done.stderr
    said = " ".join(done.stdout.split())
    assert "shifts of doctors: 1 added; shifts of nurses: 3 cut" in said
    # From 8 x (50 + 5 x 20) to 8 x 2 x (50 + 20).
    assert "total cost falls by 80 (6.7%). That roster misses 1 target of 1." in said
    # Each team works for two hours in all.
    assert "doctors 8 → 16 25% → 12% 0 400 → 800 nurses 40 → 16 5% → 12% 0 800 → 320" in said
    assert said.count("8am-4pm 20") == said.count("─ 8am-4pm 20 5 → 2") == 1
    assert "green 2 hours 1 hour red 1 hour 1 hour" in said
    saved = {path.name: path.read_text().split()[1:] for path in tmp_path.glob("best*")}
    rows = ["Doctor,8am-4pm,50,2", "Nurse,8am-4pm,20,2"]
    apart = {"best.doctors.csv": rows[:1], "best.nurses.csv": rows[1:]}
    assert saved == ({"best.csv": rows} if "both.csv" in files else apart)
