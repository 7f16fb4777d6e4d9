"""When machine code takes a run over, and what stays the same when it does."""

import itertools
import json
import signal
import subprocess
import sys
import time

import psutil
import pytest
from support import call

import sojourn
from sojourn.native.state import NativeState
from sojourn.native.takeover import compiling, driving, supply
from sojourn.runs import engines
from sojourn.runs.engine import Engine
from sojourn.runs.engines import Engines, progress_only

TEXT = """
INITIAL mean,2
INITIAL every,1e9
TABLE {NAME:stay}
GENERATE EXPONENTIAL(1)
ADVANCE EXPONENTIAL(X$mean)
TABULATE stay,M1$
IF (ID$ % X$every == 0)
  PRINT "another"
ENDIF
TERMINATE 1
"""
MODEL = sojourn.parse(TEXT)


@pytest.fixture
def file(tmp_path):
    (tmp_path / "model.gpp").write_text(TEXT)
    return tmp_path / "model.gpp"


def same_as_ordinary(model, engine, **settings):
    return model.run(engine=engine, **settings).to_json() == model.run(engine="ordinary", **settings).to_json()


def test_a_short_run_never_imports_llvm():
    script = "import sojourn, sys; sojourn.parse(sys.argv[1]).run(start=50); sys.exit('llvmlite' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script, TEXT], check=False).returncode == 0


def test_the_engine_is_explained(file):
    said = [call("run", file, "--start", 50, "--explain-engine", "--engine", one).stderr for one in engines.CHOICES]
    assert "engine: ordinary, because the work was too short" in said[0]
    assert "engine: ordinary, because it was asked for" in said[1]
    assert "engine: native, because it was asked for" in said[2]
    assert "auto, ordinary or native, not 'fast'" in call("run", file, "--start", 5, "--engine", "fast").stderr


def test_a_traced_run_stays_ordinary(tmp_path):
    native = Engines("native")
    MODEL.run(start=50, trace=tmp_path / "trace.csv", engine=native)
    assert "ordinary, because the run is traced" in native.explain()


@pytest.mark.slow
def test_a_long_run_goes_native_by_itself():
    auto = Engines("auto")
    run = MODEL.start(until=1e12, engine=auto)
    began = time.monotonic()

    @progress_only
    def watch(run):
        if auto.account.native_steps > 50_000 or time.monotonic() - began > 120:
            run.interrupt()

    MODEL.run(start=50, engine="native")
    run.complete(watch)
    assert auto.account.native_steps > 50_000
    assert auto.account.ordinary_seconds > 0
    assert run.result().tables["stay"]["count"] >= run.sim.ended > 5000


def test_a_function_between_slices_sees_the_whole_state():
    run, seen = MODEL.start(start=20_000, engine="native"), []
    sim = run.sim
    run.complete(lambda _: seen.append(sim.ended + sim.terminations_left))
    assert run.engine.engines.account.native_steps > 100_000
    assert set(seen) == {20_000}


@pytest.mark.parametrize("lines_kept", [10_000, 3])
def test_every_line_is_printed_once(lines_kept, monkeypatch):
    monkeypatch.setattr(driving.limits, "LOG_LINES", lines_kept)
    printed = {}
    for engine in ("native", "ordinary"):
        run = MODEL.start(start=5000, params={"every": 100}, engine=engine)
        run.sim.printer = lambda *line, engine=engine: printed.setdefault(engine, []).append(line)
        run.complete()
    assert printed["native"] == printed["ordinary"]
    assert len(printed["native"]) >= 49


def test_a_warm_up_and_periods():
    def periods(engine):
        return sojourn.replicate(MODEL, 2, until=400, warmup=100, period=100, workers=1, engine=engine).to_json()

    native = Engines("native")
    assert periods(native) == periods("ordinary")
    assert native.account.native_steps > 4000


def test_workers_share_the_code_and_a_store_serves_either_engine(tmp_path):
    native, settings = Engines("native"), {"start": 200, "workers": 2, "store": tmp_path / "runs.sqlite"}
    found = sojourn.replicate(MODEL, 6, engine=native, **settings)
    assert native.account.native_steps > 6000
    assert native.account.compiles <= 1
    assert found.runs().equals(sojourn.replicate(MODEL, 6, start=200, engine="ordinary").runs())
    ordinary = Engines("ordinary")
    sojourn.replicate(MODEL, 6, engine=ordinary, **settings)
    assert ordinary.account.ordinary_seconds == 0


@pytest.mark.slow
def test_seeds_and_parameters_are_data_so_an_experiment_compiles_once():
    model = sojourn.parse(
        "INITIAL servers,3\nINITIAL mean,2\nFACILITY {NAME:desk, CAPACITY:X$servers}\n"
        "GENERATE EXPONENTIAL(1)\nSEIZE desk\nADVANCE EXPONENTIAL(X$mean)\nRELEASE desk\nTERMINATE 1"
    )

    def runs(engine):
        vary = {"servers": [3, 4, 5], "mean": [2, 2.5]}
        return sojourn.experiment(model, vary, replications=3, start=100, workers=1, engine=engine).runs()

    native = Engines("native")
    assert runs(native).equals(runs("ordinary"))
    assert (native.account.compiles, native.account.ordinary_seconds) == (1, 0)


@pytest.mark.slow
def test_a_cluster_runs_machine_code():
    from distributed import LocalCluster

    native = Engines("native")
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        found = sojourn.replicate(sojourn.parse(f"{TEXT}; on a cluster"), 8, start=200, cluster=cluster, engine=native)
    assert native.account.native_steps > 8000
    assert native.account.compiles == 1
    assert found.runs().equals(sojourn.replicate(MODEL, 8, start=200, engine="ordinary").runs())


@pytest.mark.slow
def test_rewound_replications_start_in_machine_code(monkeypatch):
    model, native, starts = sojourn.parse(f"{TEXT}; started natively"), Engines("native"), []
    start = NativeState.start
    monkeypatch.setattr(NativeState, "start", lambda state: starts.append(start(state)))
    native.alike.expect(100)
    for replication in range(5):
        settings = {"until": 100, "warmup": 10 * (replication % 2), "replication": replication}
        assert same_as_ordinary(model, native, **settings)
    assert len(starts) == 5


@pytest.mark.slow
def test_a_long_study_replaces_code_that_cannot_start_its_runs(monkeypatch):
    model, native, starts = sojourn.parse(f"{TEXT}; first under way"), Engines("native"), []
    assert same_as_ordinary(model, native, until=100)
    start = NativeState.start
    monkeypatch.setattr(NativeState, "start", lambda state: starts.append(start(state)))
    native.alike.expect(100)
    native.seconds_left = 1000
    assert all(same_as_ordinary(model, native, until=100, replication=number) for number in range(3))
    assert (len(starts), native.account.compiles) == (3, 2)


def test_a_fault_of_the_compiler_costs_no_run(monkeypatch):
    monkeypatch.setattr(compiling, "CAN_FORK", False)
    monkeypatch.setattr("sojourn.native.compiler.translate", lambda *_, **__: 1 / 0)
    monkeypatch.setattr(supply, "_supplies", {})
    native = Engines("native")
    assert same_as_ordinary(sojourn.parse("GENERATE 7\nTERMINATE 1"), native, start=5)
    assert "ordinary, because it cannot be compiled: ZeroDivisionError" in native.explain()


@pytest.mark.slow
def test_a_model_that_keeps_trapping_stays_ordinary():
    model = sojourn.parse("GENERATE 1\nASSIGN x,twice(ID$)\nTERMINATE 1", functions={"twice": lambda x: 2 * x})
    native = Engines("native")
    assert same_as_ordinary(model, native, start=100_000)
    assert 0 < native.account.traps.total() < 15
    assert "engine: ordinary" in native.explain()
    assert ".py" in native.explain()


@pytest.mark.slow
@pytest.mark.compiled
def test_an_instant_that_never_ends_is_refused():
    model, said = sojourn.parse("GENERATE 1\nWHILE (AC1$ > 5)\nASSIGN x,1\nENDWHILE\nTERMINATE"), set()
    for engine in ("native", "ordinary"):
        with pytest.raises(sojourn.RunError, match="time stands still") as caught:
            model.run(until=10, engine=engine)
        said.add(str(caught.value))
    assert len(said) == 1


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="it cannot send Ctrl-C to one process")
def test_memory_stays_flat_and_ctrl_c_is_answered(file):
    line = [sys.executable, "-m", "sojourn", "run", file, "--engine", "native", "--until", "1e13", "--set", "every=1e7"]
    with subprocess.Popen([line[0], "-u", *line[1:]], stdout=subprocess.PIPE, text=True) as child:
        try:
            process, sizes = psutil.Process(child.pid), []
            for _ in range(5):
                assert "another" in child.stdout.readline()
                sizes.append(process.memory_info().rss)
            before = sum(process.cpu_times()[:2])
            child.send_signal(signal.SIGINT)
            while "interrupted" not in child.stdout.readline():
                assert process.status() != psutil.STATUS_ZOMBIE
            assert sum(process.cpu_times()[:2]) - before < 1
            child.stdout.read()
            assert child.wait() == 130
        finally:
            child.kill()
    assert sizes[-1] < sizes[1] + 10 * 2**20


def test_a_run_from_the_command_line_gives_the_same_json(file):
    said = [call("run", file, "--start", 500, "--json", "--engine", one).stdout for one in ("native", "ordinary")]
    assert said[0] == said[1]
    assert json.loads(said[0])["tables"]["stay"]["count"] == 500


@pytest.mark.slow
def test_an_invariant_is_checked_in_machine_code():
    model, said = sojourn.parse(f'{TEXT}\nINVARIANT (AC1$ < 900),"it is early"'), set()
    for engines_used in (Engines("ordinary"), Engines("native")):
        said.add(model.run(until=800, engine=engines_used).to_json())
        with pytest.raises(sojourn.RunError, match="it is early") as caught:
            model.run(until=1000, engine=engines_used)
        said.add(str(caught.value))
    assert len(said) == 2
    assert engines_used.account.native_steps > 1000


@pytest.mark.skipif(not compiling.CAN_FORK, reason="it compiles in the run's own process")
def test_compiling_gives_way_once_its_allowance_is_spent(monkeypatch):
    monkeypatch.setattr(compiling, "compile_here", lambda *_: sum(itertools.count()))
    job = compiling.Job(MODEL.start(start=5).sim, "never made", None, None, allowance=0.1)
    try:
        child = psutil.Process(job._child)
        while child.nice() != 19:
            assert job.outcome() is None
            time.sleep(0.01)
        assert sum(child.cpu_times()[:2]) >= 0.1 or psutil.Process().nice() == 19
    finally:
        job.cancel()


@pytest.mark.slow
def test_parts_that_keep_coming_cost_one_more_compile(unoptimised):
    model = sojourn.parse("""
        GENERATE EXPONENTIAL(1)
          USE desk,0.5
        TERMINATE
        GENERATE 100
          NEWFACILITY {NAME:"desk_ID$"}
          USE "desk_ID$",1
        TERMINATE
    """)
    native = Engines("native")
    run = model.start(until=900, engine=native)
    for moment in range(150, 900, 100):
        run.engine = Engine(native)
        run.complete(to=moment)
        run.engine, before = Engine(native), native.account.native_steps
        run.complete(to=moment + 40)
        assert native.account.native_steps > before
    run.complete()
    assert native.account.compiles == 2
    assert run.result().to_json() == model.run(until=900, engine="ordinary").to_json()
