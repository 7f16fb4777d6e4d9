import random
from itertools import pairwise

import pytest
from all_models import MODELS, loaded, name_of, settings_of
from support import command, run

import sojourn
from sojourn.errors import ModelError
from sojourn.files.weekdays import DAYS
from sojourn.kernel.watchers.history.active_periods import ActivePeriods
from sojourn.processes import Facility, model
from sojourn.results.history import window

# Arrivals at 2, 4 and 6 are cut 2-5, 5-8 and 8-11, and packed 5-9, 9-13 and 13-17.
LINE = """
    RUN {UNTIL:20, UNIT:minutes}
    GENERATE 2,0,2,3
    SEIZE cut
    ADVANCE 3
    RELEASE cut
    SEIZE pack
    ADVANCE 4
    RELEASE pack
    TERMINATE
"""
# "a" has the press 2-8. "b" asks at 4, is set up 8-9, works 9-10 and 12-15 around a failure, and is reworked 15-16.
# "c" asks at 22, in the break of 20-30, and is being set up at the end.
PRESS = """
    RUN {UNTIL:31, UNIT:hours}
    FACILITY {NAME:press}
    SCHEDULE {RESOURCE:press, STEPS:[[20,1],[10,0],[100,1]]}
    FAILURE {RESOURCE:press, AFTER:8, REPAIR:2, CLOCK:BUSY}
    GENERATE 2,0,2,2
    ASSIGN case,["a","b"][AC1$/2-1]
    CALL job
    ENDGENERATE
    GENERATE 22,0,22,1
    ASSIGN case,"c"
    CALL job
    ENDGENERATE
    PROCEDURE job
    SEIZE press
    ADVANCE 1 {AS:setup}
    ADVANCE 4
    ADVANCE 1 {AS:rework}
    RELEASE press
    ENDPROCEDURE
"""


def history(text, **settings):
    return run(text, charts=True, **settings).history


def shares(found):
    return {name: pytest.approx(tuple(share)) for name, share in found.bottleneck.items()}


def measured(by_hour):
    return {(day, hour): one for day in range(7) for hour, one in enumerate(by_hour[day]) if one is not None}


def bars(found):
    return [tuple(row) for row in found.schedule.bars[["lane", "state", "start", "end"]].itertuples(index=False)]


def test_the_bottleneck_shifts_where_active_periods_overlap():
    # Cutting is active 2-11, and packing 5-17.
    assert shares(history(LINE)) == {"pack": (6 / 20, 6 / 20), "cut": (3 / 20, 6 / 20)}


def test_a_blocked_machine_is_not_active():
    # Cutting is active 2-8 and 9-12, and the second lies within packing's 5-17.
    blocking = LINE.replace("RELEASE cut\n    SEIZE pack", "SEIZE pack\n    RELEASE cut")
    assert shares(history(blocking)) == {"pack": (9 / 20, 3 / 20), "cut": (3 / 20, 3 / 20)}


def test_a_failure_is_active_and_closed_time_does_not_count():
    # Of the 21 hours on shift, 2-16 and 30-31.
    assert shares(history(PRESS)) == {"press": (15 / 21, 0)}


def test_a_pool_is_active_while_all_its_members_are():
    # They work 2-7, 4-9 and 7-12, so both are busy 4-9.
    found = history("""RUN {UNTIL:20, UNIT:minutes}
        FACILITY {NAME:ann}
        FACILITY {NAME:bob}
        POOL {NAME:desk, MEMBERS:["ann","bob"]}
        GENERATE 2,0,2,3
        SEIZE desk
        ADVANCE 5
        RELEASE desk
        TERMINATE""")
    assert shares(found) == {"desk": (5 / 20, 0)}
    assert found.story(3).steps[0].meanwhile == [("ann", "held", "1", 1), ("bob", "held", "2", 1)]
    assert measured(found.utilization_by_hour["desk"]) == {(0, 0): 15 / 40}


@pytest.mark.parametrize("seed", range(4))
def test_active_periods_as_they_come_agree_with_the_definition(seed):
    draw, length = random.Random(seed), 6000
    active = {
        name: [draw.random() < busy for _ in range(length)] for name, busy in zip("abc", (0.5, 0.7, 0.8), strict=True)
    }
    periods, covering = ActivePeriods(), [[] for _ in range(length)]
    for time in range(length):
        for name, states in active.items():
            periods.set(name, False)
            periods.set(name, states[time])
        periods.pass_time(1.0)
    for name, states in active.items():
        changes = [time for time, pair in enumerate(pairwise([False, *states, False])) if pair[0] != pair[1]]
        for start, end in zip(changes[::2], changes[1::2], strict=True):
            for time in range(start, end):
                covering[time].append((end - start, start, name))
    leading = {one for here in covering for one in here if one[0] == max(here)[0]}
    sole, shifting = dict.fromkeys(active, 0), dict.fromkeys(active, 0)
    for here in covering:
        leaders = leading.intersection(here)
        for *_, name in leaders:
            (sole if len(leaders) == 1 else shifting)[name] += 1
    assert (periods.shares().sole, periods.shares().shifting) == (sole, shifting)


def test_figures_count_from_the_end_of_the_warm_up():
    # From 7, cutting is active to 11 and packing to 17. Only the third case is still to be granted the cutter.
    found = history(LINE, warmup=7)
    assert shares(found) == {"pack": (10 / 13, 0)}
    assert set(found.stations) == {("cut", "cut", 0, 2), ("pack", "pack", 2, 1.5)}
    assert measured(found.utilization_by_hour["cut"]) == pytest.approx({(0, 0): 4 / 13})
    assert bars(found)[:2] == [(0, "working", 7, 8), (0, "working", 8, 11)]


def test_the_flow_has_volumes_and_waits():
    found = history(LINE, until=10)
    cut, pack = found.stations
    assert (cut, pack) == (("cut", "cut", 3, 1), ("pack", "pack", 2, 0.5))
    assert found.links == [(None, cut, 3), (cut, pack, 2), (pack, None, 1)]


def test_the_bars_show_set_ups_failures_and_time_off():
    assert bars(history(PRESS)) == [
        (-1, "closed", 20, 30),
        *[(0, "setup", 2, 3), (0, "working", 3, 7), (0, "rework", 7, 8)],
        *[(0, "setup", 8, 9), (0, "working", 9, 10), (0, "failed", 10, 12), (0, "working", 12, 15)],
        *[(0, "rework", 15, 16), (0, "off_shift", 20, 30), (0, "setup", 30, 31)],
    ]


def test_a_story_says_who_held_the_resource_meanwhile():
    found = history(PRESS)
    assert found.story("b").steps == [("press", "press", "press", 4, 8, 16, 4, 2, "done", [("press", "held", "a", 4)])]
    assert str(found.story("c")).splitlines() == [
        "Case c, with lengths of time in hours",
        "press: asked at 22, waited 8, started at 30, not ended",
        "  meanwhile press was off shift for 8",
    ]
    with pytest.raises(KeyError, match="no case d from 0 to 31"):
        found.story("d")


def test_oee_is_the_product_of_its_factors():
    # Of 21 hours on shift: 2 failed, 3 of set-up, 6 idle, 2 of rework and 8 of good work.
    assert tuple(run(PRESS).oee["Press"]) == pytest.approx((8 / 21, 16 / 21, 10 / 16, 8 / 10))
    assert run(LINE).oee == {}


def test_waits_count_in_the_hour_in_which_they_began():
    found = history(PRESS)
    assert measured(found.wait_by_hour["press"]) == {(0, 2): 0, (0, 4): 4, (0, 22): 8}
    busy = {(0, hour): float(2 <= hour < 10 or 12 <= hour < 16) for hour in range(20)}
    assert measured(found.utilization_by_hour["press"]) == busy | {(1, 6): 1}


def test_hours_are_those_on_the_wall_when_the_clocks_change():
    # The second Sunday has no 02:00. The desk is held for the first three days of three weeks.
    found = history("""RUN {UNIT:hours, FROM:"2027-03-20", UNTIL:"2027-04-10", ZONE:"Europe/Berlin"}
        GENERATE 0,0,0,1
        SEIZE desk
        ADVANCE 72
        RELEASE desk
        TERMINATE""")
    monday, tuesday, *_, sunday = found.utilization_by_hour["desk"]
    assert (monday, tuesday, sunday[1:4]) == (
        pytest.approx([1 / 3] * 24),
        [0] * 24,
        pytest.approx([1 / 3, 1 / 2, 1 / 3]),
    )
    assert "asked at 2027-03-20 00:00, ended at 2027-03-23 00:00" in str(found.story(1))


STEADY = "RUN {UNIT:minutes}\nGENERATE 2\nSEIZE desk\nADVANCE 1\nRELEASE desk\nTERMINATE"


def test_the_gantt_chart_keeps_a_part_and_the_figures_cover_the_whole(monkeypatch):
    monkeypatch.setattr(window, "MOST_RECORDS", 100)
    running = sojourn.parse(STEADY).start(until=20_001)
    running.keep_history(1000)
    running.complete()
    result = running.result()
    assert sum(batch.size for batch in running.gathering.window) == 100
    assert result.history.schedule.steps["case"].tolist() == [str(case) for case in range(500, 600)]
    assert result.history.stations == [("desk", "desk", 10_000, 0)]
    assert (
        "only a part of the run: 1,000 to 1,200, with 100 records. The other charts cover 0 to 20,001"
        in result.to_html()
    )


def test_charts_change_no_figure_and_go_with_records(tmp_path):
    plain, both = run(PRESS), run(PRESS, charts=True, records=True)
    assert plain == both
    assert both.records["case"].tolist() == ["a", "b", "c"]
    assert bars(history(PRESS, records=tmp_path / "r.csv")) == bars(both.history)
    assert len((tmp_path / "r.csv").read_text().splitlines()) == 4
    with pytest.raises(ModelError, match="charts=True"):
        _ = plain.history
    with pytest.raises(ModelError, match="records=True"):
        _ = run(PRESS, charts=True).records


def test_a_result_on_the_way_leaves_the_history_as_it_would_be():
    running = sojourn.parse(PRESS).start()
    running.keep_history()
    for time in (0, 5, 11, 25, 31):
        running.complete(to=time)
        found = running.result().history
    whole = history(PRESS)
    assert (bars(found), found.bottleneck, found.links) == (bars(whole), whole.bottleneck, whole.links)


def test_classic_gpss_has_a_history_too():
    lines = ["GENERATE 2,,,3", "SEIZE 1", "ADVANCE 3", "RELEASE 1", "TERMINATE 1", "START 3"]
    found = sojourn.parse("".join(f" {line}\n" for line in lines), dialect="classic").run(charts=True).history
    assert shares(found) == {"1": (9 / 11, 0)}
    assert found.story(3).steps[0].meanwhile == [("1", "held", "2", 2)]


@pytest.mark.parametrize(("again", "span"), [("RESET", (8, 17)), ("CLEAR", (0, 11))])
def test_a_classic_chart_is_of_the_last_start(again, span):
    lines = ["GENERATE 2", "SEIZE 1", "ADVANCE 3", "RELEASE 1", "TERMINATE 1", "START 2", again, "START 3"]
    found = sojourn.parse("".join(f" {line}\n" for line in lines), dialect="classic").run(charts=True).history
    assert (found.schedule.since, found.schedule.until) == span
    assert [bar[2:] for bar in bars(found)] == [(span[1] - 9 + at, span[1] - 6 + at) for at in (0, 3, 6)]


@pytest.mark.slow
@pytest.mark.parametrize("path", [path for path in MODELS if "sojourn" in path.parent.parts[-2:]], ids=name_of)
def test_every_example_has_a_page_whose_hours_add_up_to_its_utilisation(path):
    running = loaded(path).start(**settings_of(path) | {"warmup": 0}, engine="ordinary")
    running.keep_history()
    running.advance(3000)
    result = running.result()
    running.close()
    assert ("<sojourn-gantt" in result.to_html()) == (len(result.history.schedule.steps) > 0)
    for name in result.history.utilization_by_hour:
        sums = running.gathering.historian.load.by_hour(running.sim.components[name.lower()], result.time)
        if sum(sums.below):
            assert sum(sums.above) / sum(sums.below) == pytest.approx(result.resources[name]["utilization"])


@pytest.mark.slow
def test_machine_code_gives_the_same_page():
    native, ordinary = (run(PRESS, charts=True, engine=engine).to_html() for engine in ("native", "ordinary"))
    assert native == ordinary


@pytest.mark.slow
def test_the_report_has_the_charts_unless_they_are_declined(tmp_path):
    (tmp_path / "m.gpp").write_text(LINE)
    command("run", "m.gpp", "--report", "all.html", "--gantt-from", 10, cwd=tmp_path)
    command("run", "m.gpp", "--report", "few.html", "--no-charts", cwd=tmp_path)
    assert "10 to 20, with 3 records" in (tmp_path / "all.html").read_text("utf-8")
    assert "<script" not in (tmp_path / "few.html").read_text("utf-8")
    assert "--gantt-from is for a report" in command("run", "m.gpp", "--gantt-from", 1, cwd=tmp_path).stderr


def test_a_python_model_has_the_same_history():
    @model
    def line(env):
        cut, pack = Facility(env, "cut"), Facility(env, "pack")

        async def job():
            async with cut.seize():
                await env.delay(3)
            async with pack.seize():
                await env.delay(4)

        env.generate(job, 2, limit=3)

    found, written = line.run(until=20, charts=True).history, history(LINE)
    assert (found.bottleneck, found.links, bars(found)) == (written.bottleneck, written.links, bars(written))


def test_a_classic_facility_shows_when_it_was_unavailable():
    # The one job asks at 4, and is served once the outage of 3-6 is over.
    lines = ["GENERATE ,,3,1", "FUNAVAIL 1", "ADVANCE 3", "FAVAIL 1", "TERMINATE"]
    lines += ["GENERATE ,,4,1", "SEIZE 1", "ADVANCE 2", "RELEASE 1", "TERMINATE 1", "START 1"]
    found = sojourn.parse("".join(f" {line}\n" for line in lines), dialect="classic").run(charts=True).history
    assert bars(found) == [(-1, "locked", 3, 6), (0, "working", 6, 8)]
    assert "meanwhile 1 was unavailable for 2" in str(found.story(2))
    assert shares(found) == {"1": (4 / 8, 0)}


def test_the_people_of_a_roster_take_turns_in_the_lanes():
    # Eight people. Monday's works an hour past 16, beside the one who comes then.
    days = ", ".join(f'{{hours:"{day} 08:00-16:00", staff:1}}' for day in DAYS)
    text = f"""RUN {{UNIT:hours}}
        SCHEDULE {{RESOURCE:desk, SHIFTS:[{days}, {{hours:"Mon 16:00-20:00", staff:1}}]}}
        GENERATE {{ROWS:[{{at:15}}, {{at:33}}], TIME:"at"}}
        USE desk,2
        ENDGENERATE"""
    found = bars(history(text, until=48))
    assert [bar for bar in found if bar[1] == "working"] == [(0, "working", 15, 17), (0, "working", 33, 35)]
    off = [(lane, start, end) for lane, state, start, end in found if state == "off_shift"]
    assert off == [(0, 0, 8), (0, 17, 32), (0, 40, 48), (1, 0, 16), (1, 20, 48)]
    assert {state for _, state, _, _ in bars(history(text, until=5))} == {"closed", "off_shift"}


def test_parameters_of_any_name_leave_the_charts_as_they_are():
    names = "step", "left", "lane", "state", "index", "kind"
    named = LINE.replace("SEIZE cut", "".join(f'ASSIGN {name},"x"\n' for name in names) + "SEIZE cut")
    result = run(named, charts=True)
    assert result.history.story(3) == history(LINE).story(3)
    assert "<sojourn-gantt" in result.to_html()


def test_a_notebook_shows_the_bottleneck_of_a_history():
    model = sojourn.parse("FACILITY {NAME:saw}\nGENERATE 4\n  USE saw,3\nENDGENERATE")
    page = model.run(until=40, charts=True).history._repr_html_()
    assert "From 0 to 40" in page
    assert "saw is the bottleneck most often" in page
