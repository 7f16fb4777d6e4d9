"""Ctrl-C and the progress bar, in a real process."""

import json
import os
import select
import signal
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from unittest.mock import patch

import pytest
from support import call

import sojourn

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs signals and a pseudo-terminal")


@contextmanager
def running(tmp_path, work, errors=subprocess.PIPE):
    """A process whose model does `work` for ever, from the moment that it is under way."""
    path = tmp_path / "long.gpp"
    path.write_text(f"""
        INITIAL large,RANGE(1,200000)
        INITIAL same,RANGE(1,200000)
        GENERATE 1
          IF (ID$ == 100000)
            PRINT "under way"
          ELSEIF (ID$ >= 100000)
            {work}
          ENDIF
        TERMINATE
    """)
    line = [sys.executable, "-u", "-m", "sojourn", "run", path, "--until", "1e15"]
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "100"}
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=errors, env=environment, text=True) as child:
        try:
            assert "under way" in child.stdout.readline()
            yield child
        finally:
            child.kill()


@pytest.mark.parametrize(
    "work",
    ["ADVANCE 1", "ASSIGN copy,X$large\nASSIGN copy[0],1", "ASSIGN equal,X$large == X$same"],
    ids=["light", "copying", "comparing"],
)
def test_ctrl_c_stops_at_once_and_reports(tmp_path, work):
    with running(tmp_path, work) as child:
        child.send_signal(signal.SIGINT)
        # A second is the promise; the rest is for a busy machine. An uncounted slice would take minutes.
        report, errors = child.communicate(timeout=15)
    assert child.returncode == 130
    assert "interrupted, so these figures are of an unfinished run" in report
    assert "Traceback" not in errors
    assert "\x1b" not in errors


def test_a_terminal_shows_progress_and_gets_its_cursor_back(tmp_path):
    import pty

    screen, terminal = pty.openpty()

    def read_until(wanted):
        shown, deadline = b"", time.monotonic() + 30
        while wanted not in shown and time.monotonic() < deadline:
            if select.select([screen], [], [], 0.1)[0]:
                shown += os.read(screen, 4096)
        return shown

    try:
        with running(tmp_path, "ADVANCE 1", terminal) as child:
            assert b"time " in read_until(b"0%")
            child.send_signal(signal.SIGINT)
            assert b"\x1b[?25h" in read_until(b"\x1b[?25h")
            assert "\x1b" not in child.stdout.read()
    finally:
        os.close(screen)
        os.close(terminal)


@pytest.mark.parametrize("seconds", [0, 1e9], ids=["many short runs", "one long run"])
def test_ctrl_c_in_an_audit_reports_what_there_is(tmp_path, seconds):
    runs = []

    def length():
        runs.append(1)
        if len(runs) == 3:
            threading.Timer(0.01, os.kill, (os.getpid(), signal.SIGINT)).start()
        return 10 + seconds * (len(runs) >= 3)

    text = """
        GENERATE 0,0,0,1
          ASSERT (0),"never so"
          ADVANCE length()
          STOP
        TERMINATE
        GENERATE 1
          SEIZE desk
          RELEASE desk
        TERMINATE
        GENERATE 0,0,1e12,1
          RELEASE desk
        TERMINATE
    """
    model = sojourn.parse(text, functions={"length": length})
    with patch("sojourn.cli.options.load_model", return_value=model):
        done = call("audit", "bank", "--seeds", 1000, "--json", "--report", tmp_path / "dossier.html")
    found = json.loads(done.stdout)
    assert (done.returncode, found["passed"], found["interrupted"]) == (130, False, True)
    assert {"not-held", "claim-failed"} <= {one["code"] for one in found["findings"]}
    assert "Interrupted: " in (tmp_path / "dossier.html").read_text()
