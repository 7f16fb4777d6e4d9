"""Times the bridges through the `sojourn` command, with a Mosquitto of its own: python -m benchmarks.bridges"""

import json
import queue
import socket
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from services import PATIENCE, Device, Mosquitto, eventually

MESSAGES = 25_000
PINGS = 1000
ROWS = 200_000

COUNTING = """
GENERATE {SOURCE:b, TARGET:in}
  SAVEVALUE.inc sum,P$MESSAGE.n
  IF (P$MESSAGE.n == 1)
    SAVEVALUE first,AC1$
  ENDIF
TERMINATE 1
"""
ECHOING = """
GENERATE {SOURCE:b, TARGET:in}
  BRIDGE_WRITE b,out,P$MESSAGE
TERMINATE 1
"""
WRITING = """
GENERATE 0.000001
  BRIDGE_WRITE b,out,{n:ID$, time:AC1$, station:"saw", kg:RANDOM}
TERMINATE 1
"""


def started(folder: Path, url: str, model: str, count: int, *flags: str) -> subprocess.Popen[str]:
    bridger = f'BRIDGER {{NAME:b, URL:"{url}", BUFFER:{count}}}'
    (folder / "model.gpp").write_text(f"RUN {{UNIT:seconds}}\nSTART {count}\n{bridger}\n{model}")
    line = [sys.executable, "-m", "sojourn", "run", "model.gpp", "--json", *flags]
    return subprocess.Popen(line, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)


def listening(folder: Path, broker: Mosquitto, model: str, count: int) -> subprocess.Popen[str]:
    record = folder / f"{time.monotonic_ns()}.jsonl"
    process = started(folder, broker.url, model, count, "--live", "--record", record.name)
    eventually(lambda: record.exists() and '"up"' in record.read_text())
    return process


def result_of(process: subprocess.Popen[str]) -> dict:
    try:
        return json.loads(process.communicate(timeout=PATIENCE)[0])
    finally:
        process.kill()


def taking(folder: Path, broker: Mosquitto) -> str:
    process = listening(folder, broker, COUNTING, MESSAGES)
    with Device(broker) as device:
        for n in range(1, MESSAGES + 1):
            device.client.publish("in", f'{{"n":{n},"station":"saw","kg":2.5}}', 1)
        result = result_of(process)
    assert result["savevalues"]["sum"] == MESSAGES * (MESSAGES + 1) // 2, "messages were lost or repeated"
    return f"{MESSAGES / (result['time'] - result['savevalues']['first']):,.0f} a second, none lost"


def sending(folder: Path, broker: Mosquitto) -> str:
    with Device(broker, "out") as device:
        process = started(folder, broker.url, WRITING, MESSAGES, "--live", "--no-record")
        eventually(lambda: device.heard)
        began = time.perf_counter()
        eventually(lambda: len(device.heard) >= MESSAGES)
        seconds = time.perf_counter() - began
        result_of(process)
    assert [json.loads(text)["n"] for _, text in device.heard] == list(range(1, MESSAGES + 1))
    return f"{MESSAGES / seconds:,.0f} a second, none lost"


def reacting(folder: Path, broker: Mosquitto) -> str:
    """From publishing a message to receiving the model's answer, so through the broker twice."""
    process = listening(folder, broker, ECHOING, PINGS)
    answers: queue.SimpleQueue[float] = queue.SimpleQueue()
    times = []
    with Device(broker, "out") as device:
        device.client.socket().setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        device.client.on_message = lambda *_: answers.put(time.perf_counter())
        for n in range(PINGS):
            began = time.perf_counter()
            device.client.publish("in", str(n), 1)
            times.append(1000 * (answers.get(timeout=PATIENCE) - began))
            time.sleep(0.001)
    result_of(process)
    return f"median {statistics.median(times):.2f} ms, 99th percentile {statistics.quantiles(times, n=100)[98]:.2f} ms"


def storing(folder: Path, *flags: str) -> str:
    """The whole command is timed, with its start."""
    name = f"rows{len(flags)}.db"
    began = time.perf_counter()
    result_of(started(folder, f"sqlite:///{name}", WRITING, ROWS, *flags))
    seconds = time.perf_counter() - began
    with closing(sqlite3.connect(folder / name)) as connection:
        assert connection.execute("SELECT count(DISTINCT n), count(*) FROM out").fetchone() == (ROWS, ROWS)
    return f"{ROWS / seconds:,.0f} a second"


def main() -> None:
    with tempfile.TemporaryDirectory() as name, Mosquitto() as broker:
        folder = Path(name)
        print("MQTT messages in, QoS 1 (target 5,000):", taking(folder, broker), flush=True)
        print("MQTT messages out, QoS 1 (target 5,000):", sending(folder, broker), flush=True)
        print("Message to reaction (target 10 ms at 99%):", reacting(folder, broker), flush=True)
        print("SQLite rows, sandbox (target 50,000):", storing(folder), flush=True)
        print("SQLite rows, live (target 50,000):", storing(folder, "--live"), flush=True)


if __name__ == "__main__":
    main()
