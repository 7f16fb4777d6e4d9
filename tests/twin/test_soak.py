"""Each kind of subscription delivers each row once, with four writers, rotations, and a twin that is killed.

SOAK_ROWS=100000 pytest -s tests/twin/test_soak.py runs it at full size.
"""

import gzip
import os
import random
import shutil
import sqlite3
import subprocess
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from services import eventually

import sojourn

ROWS = int(os.environ.get("SOAK_ROWS", "1200"))
ROUNDS = 2 if ROWS < 10_000 else 10
WRITERS = 4
MODEL = """
RUN {UNIT:seconds}
BRIDGER {NAME:b, URL:"%s", POLL:0.01, TIMEOUT:30}
INITIAL seen,[]
GENERATE {SOURCE:b, TARGET:"%s"}
  SAVEVALUE.push seen,P$MESSAGE.n
ENDGENERATE
"""


class Table:
    """Transactions overlap and some are rolled back. Its rotation empties it, and starts its keys again."""

    target = "t"

    def __init__(self, url, connect, key, emptying, server=None):
        self.url, self.connect, self.emptying, self.server, self.rotations = url, connect, emptying, server, 0
        self.execute("DROP TABLE IF EXISTS t")
        self.execute(f"CREATE TABLE t (id {key} PRIMARY KEY, n int)")

    def execute(self, text):
        with closing(self.connect()) as connection:
            connection.execute(text)
            connection.commit()

    def write(self, batches, chance):
        with closing(self.connect()) as connection:
            for batch in batches:
                if chance.random() < 0.2:
                    connection.execute("INSERT INTO t (n) VALUES (-1), (-1)")
                    connection.rollback()
                connection.execute("INSERT INTO t (n) VALUES " + ",".join(f"({n})" for n in batch))
                time.sleep(chance.choice([0, 0, 0.002, 0.03 if self.server else 0]))
                connection.commit()

    def between_rounds(self):
        self.execute(self.emptying)
        self.rotations += 1
        if self.server:
            self.server.stop()
            self.server.start()


class Log:
    """Is rotated as by logrotate, with `compress` and `delaycompress`, by renaming or by `copytruncate`."""

    url, target = "file:.", "t.jsonl"

    def __init__(self, folder, copies):
        self.path, self.copies, self.rotations = folder / self.target, copies, 0
        self.rotating, self.writing = threading.Lock(), threading.Lock()

    def write(self, batches, chance):
        for batch in batches:
            with self.writing:
                file = self.path.open("a")
                file.write("".join(f'{{"n":{n}}}\n' for n in batch))
                # What comes between a copy and the emptying is lost to every reader. A renamed file is still written.
                if self.copies:
                    file.flush()
            time.sleep(0.002)
            file.close()
            if chance.random() < max(0.02, 100 / ROWS):
                with self.rotating:
                    self.rotate()

    def rotate(self):
        def old(number):
            return self.path.with_name(f"{self.target}.{number}")

        if not self.path.exists():
            return
        for number in range(self.rotations, 0, -1):
            ending = ".gz" * (number > 3)
            old(f"{number}{ending}").rename(old(f"{number + 1}{ending}"))
        if old(4).exists():
            # No writer is so slow as to be in this one still, but a starved test's might be.
            eventually(lambda: time.time() - old(4).stat().st_mtime > 0.1)
            old("4.gz").write_bytes(gzip.compress(old(4).read_bytes()))
            shutil.copystat(old(4), old("4.gz"))
            old(4).unlink()
        with self.writing:
            if self.copies:
                shutil.copyfile(self.path, old(1))
                os.truncate(self.path, 0)
            else:
                self.path.rename(old(1))
        self.rotations += 1

    def between_rounds(self):
        pass


class Export:
    """Is written again from its first row, in place and in pieces, each time that it gains some."""

    url, target = "file:.", "t.csv"

    def __init__(self, folder):
        self.path, self.lines, self.rotations, self.lock = folder / self.target, ["n,part\n"], 0, threading.Lock()

    def write(self, batches, chance):
        for count, batch in enumerate(batches, 1):
            with self.lock:
                self.lines += [f"{n},bolt\n" for n in batch]
                if count == len(batches) or chance.random() < 0.1:
                    text, self.rotations = "".join(self.lines), self.rotations + 1
                    cut = chance.randrange(len(text))
                    with self.path.open("w") as file:
                        print(text[:cut], end="", file=file, flush=True)
                        time.sleep(0.015)
                        file.write(text[cut:])

    def between_rounds(self):
        pass


@pytest.fixture(params=["postgresql", "sqlite", "renamed", "copied", "exported"])
def source(request, tmp_path):
    if request.param == "postgresql":
        server = request.getfixturevalue("database")
        return Table(server.url, server.connect, "bigserial", "TRUNCATE t RESTART IDENTITY", server)
    if request.param == "sqlite":
        return Table(
            "sqlite:///p.db", lambda: sqlite3.connect(tmp_path / "p.db", timeout=60), "INTEGER", "DELETE FROM t"
        )
    return Export(tmp_path) if request.param == "exported" else Log(tmp_path, request.param == "copied")


def test_each_row_is_delivered_once(source, tmp_path):
    model, snapshot = tmp_path / "twin.gpp", tmp_path / "twin.snapshot"
    model.write_text(MODEL % (source.url, source.target))
    chance, twins, began = random.Random(1), [], time.monotonic()

    def saved():
        run = sojourn.resume(sojourn.load(model), snapshot).start()
        return run.result()

    def start():
        before = snapshot.exists() and snapshot.read_bytes()
        flags = ["--live", "--no-record", "--save", snapshot, "--save-every", "0.1"]
        flags += ["--resume", snapshot] if before else []
        twins.append(
            subprocess.Popen([sys.executable, "-m", "sojourn", "run", model, *flags], stdout=subprocess.DEVNULL)
        )
        eventually(lambda: twins[-1].poll() is not None or (snapshot.exists() and snapshot.read_bytes() != before))
        assert twins[-1].poll() is None

    def write(pool, numbers):
        batches = [numbers[at : at + 20] for at in range(0, len(numbers), 20)]
        return [
            pool.submit(source.write, batches[one::WRITERS], random.Random(chance.random())) for one in range(WRITERS)
        ]

    try:
        start()
        with ThreadPoolExecutor(WRITERS) as pool:
            for done in range(ROUNDS):
                numbers = range(done * ROWS // ROUNDS, (done + 1) * ROWS // ROUNDS)
                first = write(pool, numbers[: len(numbers) // 2])
                work = first + write(pool, numbers[len(numbers) // 2 :])
                first[0].result()
                if done % 2 or ROUNDS > 2:
                    twins[-1].kill()
                    twins[-1].wait()
                    start()
                for one in work:
                    one.result()
                eventually(lambda numbers=numbers: len(set(saved().savevalues["seen"])) >= numbers.stop, "all rows")
                source.between_rounds()
    finally:
        for twin in twins:
            twin.terminate()
            twin.wait()
    result = saved()
    assert Counter(result.savevalues["seen"]) == Counter(range(ROWS))
    assert (result.bridges["b"]["skipped"], result.bridges["b"]["failed"]) == (0, 0)
    print(f"{ROWS:,} rows, {source.rotations} rotations, {len(twins) - 1} kills, {time.monotonic() - began:.0f} s")
