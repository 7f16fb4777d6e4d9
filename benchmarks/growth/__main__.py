"""What a unit of work costs as a model grows: python -m benchmarks.growth [WORD]... [--engine native]

Each case does about one unit of work in a unit of time, and counts them in the savevalue `done`. Those that
are known to grow have "(an exception)" in their name, and run only when a word asks for them.
"""

import argparse
import sys
import time
from typing import NamedTuple

import sojourn
from benchmarks.growth import python, texts

# Memory alone makes a unit of work up to six times as dear in the largest model, which no longer fits a cache.
MOST_GROWTH = 6
SECONDS = 0.02
FILLING = 3.0
ROUNDS = 3


class Cost(NamedTuple):
    """CPU seconds: to load the model and fill it, for a unit of work, and to collect the results."""

    set_up: float
    unit: float
    results: float
    # Why machine code did not run it all, if that was asked for.
    fell_back: str


def model_of(name: str, n: int) -> sojourn.Model:
    dialect, case = name.split(": ")
    if dialect == "python":
        return python.model_of(case, n)
    text = texts.written(texts.cases(dialect)[case], dialect, n)
    return sojourn.parse(text, dialect="plus" if dialect == "gpssplus" else "world")


def measure(name: str, n: int, engine: str) -> Cost:
    began = time.process_time()
    run = model_of(name, n).start(until=1e9, engine=engine)
    run.complete(to=(now := 2.0))
    account = run.engine.engines.account
    set_up = time.process_time() - began

    def work(span: float) -> float:
        # Changing engines is left out: a whole run does that once, and this does it for each span.
        nonlocal now
        began = account.ordinary_seconds + account.native_seconds
        run.complete(to=(now := now + span))
        return account.ordinary_seconds + account.native_seconds - began

    span = 1.0
    # Most models take n units of time to fill.
    while (spent := work(span)) < (SECONDS if now > n else FILLING) and now < 1e6:
        span *= 2
    span = max(span * min(1.0, SECONDS / spent), 8.0)
    began = time.process_time()
    done = run.result().savevalues.get("done", 0)
    results = time.process_time() - began
    seconds = min(work(span) for _ in range(ROUNDS))
    done = run.result().savevalues.get("done", 0) - done
    if not done:
        sys.exit(f"{name} did no work at n={n}")
    return Cost(set_up, seconds * ROUNDS / done, results, "; ".join([*account.traps, account.reason]).strip("; "))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="runs the cases whose name has one of these")
    parser.add_argument("--engine", default="ordinary", choices=["ordinary", "native"])
    parser.add_argument("--sizes", type=int, nargs="+", default=[30, 300, 3000], help="multiples of 3")
    given = parser.parse_args()
    if not sojourn.COMPILED:
        sys.exit("sojourn is running interpreted: reinstall it with a C compiler at hand")
    names = [f"{dialect}: {case}" for dialect in texts.SECTIONS for case in texts.cases(dialect)]
    names += [f"python: {case}" for case in python.CASES if given.engine == "ordinary"]
    sizes = given.sizes
    print(
        f"| Case, at n = {sizes} | µs a unit of work | Growth | ms to set up | ms for results |\n|---|--:|--:|--:|--:|"
    )
    for name in names:
        if not (any(word in name for word in given.words) if given.words else "exception" not in name):
            continue
        set_up, unit, results, fell_back = zip(*(measure(name, n, given.engine) for n in sizes), strict=True)
        growth = unit[-1] / unit[0]
        cells = [
            name + "".join(f" FELL BACK: {why}" for why in set(fell_back) if why),
            " / ".join(f"{one * 1e6:.2f}" for one in unit),
            f"{growth:.1f}x" + (" GROWS" if growth > MOST_GROWTH else ""),
            *(" / ".join(f"{one * 1e3:.0f}" for one in column) for column in (set_up, results)),
        ]
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
