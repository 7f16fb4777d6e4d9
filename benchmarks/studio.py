"""Measures the studio in Chromium: the wait for its page, its frame rate, its memory, and the cost of watching.

python -m benchmarks.studio [SECONDS]    plays for this long to measure memory; 3600 is the full hour. Linux only.
"""

from __future__ import annotations

import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

import sojourn
from sojourn.examples import FOLDER
from sojourn.studio.playback import Playback

CROWD = """
GENERATE 1,0,0,1
  MOD {VISIBLE:0}
  FOREACH i,RANGE(0,23)
    NEWPOSITION {NAME:"p_P$i", X:(600 * cos(P$i * PI / 12)), Y:(350 * sin(P$i * PI / 12))}
  ENDFOREACH
ENDGENERATE
GENERATE 1,0,0,5000 {BATCH:5000, X:0, Y:0, ECOLOR:CHOICE([#2764D8, #D9730D, #12936A, #C2418F])}
  WHILE (1)
    ASSIGN next,RANDINT(0,23)
    ADVANCE 5,10 {TO:"p_P$next"}
  ENDWHILE
ENDGENERATE
"""
ENDLESS = re.sub(r"(?m)^RUN .*", "", (FOLDER / "emergency.gpp").read_text("utf-8"))
FRAME_RATE = """async () => {
  const { painter } = studio.view, before = painter.pictures, began = performance.now();
  await new Promise((resolve) => setTimeout(resolve, 3000));
  return [(1000 * (painter.pictures - before)) / (performance.now() - began), painter.drawn.size];
}"""


@contextmanager
def studio(page: Page, text: str) -> Iterator[tuple[int, float]]:
    """The server's process id, and the seconds from the command to a model that is ready to play."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "model.gpp").write_text(text, "utf-8")
        line = [sys.executable, "-m", "sojourn", "studio", "model.gpp", "--port", "0", "--no-browser"]
        began = time.perf_counter()
        with subprocess.Popen(line, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
            try:
                page.goto(server.stdout.readline().split()[-1])
                page.wait_for_function("() => window.studio?.player.status")
                yield server.pid, time.perf_counter() - began
            finally:
                server.terminate()


def megabytes(page: Page, server: int) -> str:
    tools = page.context.new_cdp_session(page)
    tools.send("HeapProfiler.collectGarbage")
    heap = tools.send("Runtime.getHeapUsage")["usedSize"] / 1e6
    resident = int(re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{server}/status").read_text())[1]) / 1e3
    return f"server {resident:.1f} MB, page {heap:.1f} MB, at time {page.inner_text('#clock')}"


def cost_of_watching() -> None:
    model = sojourn.parse(ENDLESS)
    began = time.process_time()
    model.run(until=500_000)
    plain = time.process_time() - began
    playback = Playback(lambda: model.start(until=500_000), model.source)
    began = time.process_time()
    playback.advance(500_000, 600)
    print(f"A run to the end takes {(time.process_time() - began) / plain:.1f} times the CPU of an unwatched one")


def main(seconds: float) -> None:
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_viewport_size({"width": 1440, "height": 860})
        with studio(page, ENDLESS) as (server, ready):
            print(f"Ready to play {ready:.2f} s after the command, with the browser already open")
            page.locator("#speed").press("End")
            page.click("#play")
            for quarter in range(1, 5):
                page.wait_for_timeout(250 * seconds)
                print(f"After {quarter * seconds / 4:g} s at top speed: {megabytes(page, server)}")
        with studio(page, CROWD):
            page.click("#play")
            page.wait_for_function("() => studio.stage.time > 10")
            print("{:.0f} frames a second with {:,} moving entities".format(*page.evaluate(FRAME_RATE)))
    cost_of_watching()


if __name__ == "__main__":
    main(float(sys.argv[1]) if len(sys.argv) > 1 else 4)
