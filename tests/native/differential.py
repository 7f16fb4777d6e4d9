"""Runs models on both engines, and compares all that they give.

`PYTHONPATH=tests python -m native.differential KIND [FIRST [COUNT [STRIDE]]]` tries more of them than the tests have
time for, and with optimised code. `KINDS` lists the kinds.
"""

import math
import random
import runpy
import sys
import time
from contextlib import closing, suppress

from all_models import FILES, ROOT, loaded, name_of, settings_of
from busy_models import busy_model
from native.families import FAMILIES
from random_models import random_model
from reference.generator import generate
from reference.text import write

import sojourn
from sojourn.runs.engine import Engine
from sojourn.runs.engines import Engines
from sojourn.snapshots.models import Resumed
from sojourn.snapshots.saving import snapshot

# A longer run is compared after about this many steps.
STEPS = 200_000 if sojourn.COMPILED else 20_000
KINDS = ("files", "random", "reference", "mixed", "busy", "set-ups", "conveyors", "records", *FAMILIES)


def case(kind, number):
    """A model of this kind, and the settings to run it with."""
    if kind == "files":
        return loaded(FILES[number]), settings_of(FILES[number])
    settings = {"conveyors": {"until": 300}, "records": {"records": True}}.get(kind, {})
    return sojourn.parse(text_of(kind, number)), {"seed": number, **settings}


def text_of(kind, number):
    def of_test(path, generator):
        return runpy.run_path(ROOT / "tests" / path)[generator]

    match kind:
        case "random":
            return random_model(number)
        case "reference":
            return write(generate(number))
        case "busy" | "records":
            return busy_model(number)[1]
        case "mixed":
            return of_test("kernel/lending/test_mixed.py", "random_model")(number)
        case "set-ups":
            return of_test("components/setup/test_mixed_set_ups.py", "mixed")(number)
        case "conveyors":
            return of_test("components/conveyor/test_belt_against_ticks.py", "random_model")(random.Random(number))[0]
    return FAMILIES[kind](random.Random(number))


def _started(model, engine, records=False, **settings):
    run = model.start(engine=engine, **settings)
    if records:
        run.keep_records()
    return run


def _horizon(model, settings):
    """The time to stop at, and how far the clock gets."""
    with closing(_started(model, "ordinary", **settings)) as run:
        with suppress(sojourn.RunError):
            if not any(run.advance(STEPS // 20) for _ in range(20)):
                return math.nextafter(run.sim.now, 0), run.sim.now
        return math.inf, run.sim.now


def _outcome(run, to, meddle=lambda run: run):
    printed = []
    run.sim.printer = lambda *line: printed.append(line)
    try:
        run = meddle(run)
        run.complete(to=to)
        result = run.result()
        tables = [result.records.to_csv(), result.states.to_csv()] if run.sim.recorder else []
        return "", result.to_json(), printed, tables
    except sojourn.RunError as error:
        # An instant that never ends is noticed between slices, so its counts go by their size.
        is_exact = error.result is not None and "time stands still" not in str(error)
        return str(error), is_exact and error.result.to_json(), printed
    finally:
        run.close()


def _switching(native, draw, last, model=None):
    """Changes engine at random, between instants and between blocks. With the `model`, also through a snapshot."""

    def meddle(run):
        for moment in sorted(draw.uniform(0, last) for _ in range(4)):
            for steps in (None, draw.choice([1, 2, 7]), draw.choice([1, 3, 50])):
                run.engine = Engine(draw.choice([native, native, Engines("ordinary")]))
                run.complete(to=max(moment, run.sim.now)) if steps is None else run.advance(steps, last)
            if model is not None and run.stop is None:
                printer = run.sim.printer
                run.close()
                run = _started(Resumed(model, snapshot(run), "memory"), native, records=bool(run.sim.recorder))
                run.sim.printer = printer
        return run

    return meddle


def compare(model, settings, through_snapshots=True):
    """Asserts that the engines agree, and returns the account of what machine code did."""
    to, last = _horizon(model, settings)
    last, native, draw = math.nextafter(last, 0), Engines("native"), random.Random(1)
    expected = _outcome(_started(model, "ordinary", **settings), to)
    assert _outcome(_started(model, native, **settings), to) == expected, "in one go"
    assert "cannot be compiled" not in native.account.reason, native.account.reason
    assert _outcome(_started(model, "ordinary", **settings), to, _switching(native, draw, last)) == expected, (
        "switching"
    )
    if through_snapshots and to == math.inf and expected[0]:
        through_snapshots = False
    if through_snapshots:
        # A sum that is resumed may round differently, so the ordinary engine takes the same breaks.
        ours, theirs = (
            _outcome(_started(model, "ordinary", **settings), to, _switching(engines, random.Random(2), last, model))
            for engines in (native, Engines("ordinary"))
        )
        assert ours == theirs, "snapshots"
    return native.account


def main(kind="files", first=0, count=None, stride=1):
    numbers = range(int(first), len(FILES) if kind == "files" else 10**9, int(stride))
    failures = 0
    for number in numbers[: int(count or (len(FILES) if kind == "files" else 20))]:
        began = time.perf_counter()
        try:
            account = compare(*case(kind, number))
            traps = "; ".join(trap for trap, _ in account.traps.most_common(2))
            verdict = f"agrees, {account.native_steps} native steps, {account.compiles} compiles. {traps}"
        except sojourn.ModelError:
            continue
        except Exception as error:
            failures += 1
            verdict = f"DIFFERS: {error!r:.300}"
        name = name_of(FILES[number]) if kind == "files" else kind
        print(f"{number} {name} ({time.perf_counter() - began:.0f} s) {verdict}", flush=True)
    return failures


if __name__ == "__main__":
    sys.exit(bool(main(*sys.argv[1:])))
