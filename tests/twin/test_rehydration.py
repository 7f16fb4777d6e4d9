"""Live runs that are saved, killed and woken."""

import json
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager

import pytest
from services import Device, eventually
from support import call

import sojourn
from sojourn.snapshots import file

pytestmark = pytest.mark.compiled


def written(folder, text):
    (folder / "twin.gpp").write_text("RUN {UNIT:seconds}\n" + text)
    return folder / "twin.gpp"


def result_of(*arguments):
    done = call("run", *arguments, "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@contextmanager
def killed_afterwards(*arguments):
    line = [sys.executable, "-m", "sojourn", "run", *map(str, arguments), "--live", "--no-record"]
    with subprocess.Popen(line, stdout=subprocess.DEVNULL) as process:
        try:
            yield
        finally:
            process.kill()


def saved_value(model, path, name):
    return path.exists() and sojourn.resume(sojourn.load(model), path).start().result().savevalues[name]


def test_the_clock_makes_up_for_the_time_it_was_down_and_the_recording_replays(tmp_path):
    model = written(
        tmp_path,
        "RUN {ON_RESUME:align}\nTIMER {NAME:t, INTERVAL:60, TRIGGER:tick}\n"
        "PROCEDURE tick\nSAVEVALUE.inc ticks\nENDPROCEDURE\n"
        "PROCEDURE align\nSAVEVALUE down,P$DOWNTIME\nSAVEVALUE woken,AC1$\nSTOP\nENDPROCEDURE",
    )
    path, inputs = tmp_path / "twin.snapshot", tmp_path / "inputs.jsonl"
    result_of(model, "--live", "--until", 0.05, "--save", path)
    content = file.decode(path.read_bytes(), "")
    assert content["wall"] == pytest.approx(time.time(), abs=20)
    path.write_bytes(file.encode(content | {"wall": time.time() - 3600}))
    caught_up = result_of(model, "--live", "--resume", path, "--record", inputs)["savevalues"]
    assert caught_up == pytest.approx({"ticks": 60, "down": 3615, "woken": 3615}, abs=15.1)
    assert caught_up["ticks"] == 60
    assert result_of(model, "--replay", inputs, "--resume", path)["savevalues"] == caught_up
    skipped = result_of(model, "--live", "--resume", path, "--downtime", "skip")["savevalues"]
    assert (skipped["ticks"], skipped["woken"], skipped["down"] >= 3600) == (0, 0.05, True)
    assert result_of(model, "--resume", path)["savevalues"] == {"ticks": 0, "down": 0, "woken": 0.05}


def test_after_a_crash_each_row_is_seen_once_and_only_keyed_writes_are_not_repeated(tmp_path):
    def query(sql):
        with closing(sqlite3.connect(tmp_path / "plant.db", timeout=30)) as database, database:
            return [row[0] for row in database.execute(sql)]

    for table in ("orders (id INTEGER PRIMARY KEY, n)", "plain (n)", "keyed (n INTEGER PRIMARY KEY)"):
        query(f"CREATE TABLE {table}")
    model = written(
        tmp_path,
        'BRIDGER {NAME:db, URL:"sqlite:///plant.db", POLL:0.02}\nINITIAL seen,[]\n'
        "GENERATE {SOURCE:db, TARGET:orders}\nSAVEVALUE.push seen,P$MESSAGE.n\n"
        "BRIDGE_WRITE db,plain,{n:P$MESSAGE.n}\nBRIDGE_WRITE db,keyed,{n:P$MESSAGE.n} {KEY:n}\nTERMINATE 1",
    )
    path = tmp_path / "twin.snapshot"
    with killed_afterwards(model, "--save", path, "--save-every", 0.05):
        eventually(path.exists)
        query("INSERT INTO orders (n) VALUES (1)")
        eventually(lambda: query("SELECT n FROM keyed") == [1])
        # Two more saves, so that the latest knows the writes to have been sent.
        for _ in range(3):
            before = path.read_bytes()
            eventually(lambda before=before: path.read_bytes() != before)
    query("INSERT INTO orders (n) VALUES (2)")
    with killed_afterwards(model, "--resume", path):
        eventually(lambda: query("SELECT n FROM keyed") == [1, 2])
    query("INSERT INTO orders (n) VALUES (3)")
    result = result_of(model, "--live", "--no-record", "--resume", path, "--start", 2, "--until", 60)
    assert result["savevalues"]["seen"] == [1, 2, 3]
    assert result["stop"] == "count"
    assert (query("SELECT n FROM plain"), query("SELECT n FROM keyed")) == ([1, 2, 2, 3], [1, 2, 3])


def test_messages_wait_for_a_twin_that_is_down_but_those_taken_since_its_snapshot_do_not_come_again(broker, tmp_path):
    model = written(
        tmp_path,
        f'BRIDGER {{NAME:b, URL:"{broker.url}", CLIENT:"twin"}}\nINITIAL seen,[]\n'
        "GENERATE {SOURCE:b, TARGET:in}\nSAVEVALUE.push seen,P$MESSAGE\nBRIDGE_WRITE b,out,P$MESSAGE\nTERMINATE 1",
    )
    path = tmp_path / "twin.snapshot"
    with Device(broker, "out") as device:
        with killed_afterwards(model, "--save", path, "--save-every", 0.05):
            eventually(path.exists)
            device.publish("in", 1)
            eventually(lambda: saved_value(model, path, "seen") == [1])
        with killed_afterwards(model, "--resume", path):
            device.publish("in", 2)
            eventually(lambda: any(json.loads(text) == 2 for _, text in device.heard))
        device.publish("in", 3)
        result = result_of(model, "--live", "--no-record", "--resume", path, "--start", 1, "--until", 60)
    assert result["savevalues"]["seen"] == [1, 3]


def test_a_snapshot_is_kept_in_a_bridge_s_database(tmp_path):
    model = written(
        tmp_path, 'BRIDGER {NAME:db, URL:"sqlite:///plant.db"}\nGENERATE 1\nBRIDGE_WRITE db,t,{n:AC1$}\nTERMINATE'
    )
    assert "no snapshot called twin" in call("run", model, "--resume", "bridge:db").stderr
    assert "did you mean db" in call("run", model, "--save", "bridge:dbb").stderr
    result_of(model, "--until", 5, "--save", "bridge:db", "--save-every", 2)
    assert result_of(model, "--until", 8, "--resume", "bridge:db")["entities"]["arrived"] == 8
    with closing(sqlite3.connect(tmp_path / "plant.db")) as database:
        assert [n for (n,) in database.execute("SELECT n FROM t")] == list(range(1, 9))


def test_a_snapshot_in_postgresql_holds_no_secret_and_needs_a_live_run(database, tmp_path):
    model = written(tmp_path, f'BRIDGER {{NAME:db, URL:"{database.url}", TIMEOUT:30}}\nGENERATE 0.01\nTERMINATE')
    live = (model, "--live", "--no-record")
    assert "not live" in call("run", model, "--until", 1, "--save", "bridge:db").stderr
    result_of(*live, "--until", 0.1, "--save", "bridge:db/line 1", "--save-every", 0.03)
    path = tmp_path / "copy"
    result = result_of(*live, "--until", 0.2, "--resume", "bridge:db/line 1", "--downtime", "skip", "--save", path)
    assert result["entities"]["arrived"] == 20
    assert database.password not in json.dumps(file.decode(path.read_bytes(), ""))
