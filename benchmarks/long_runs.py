"""Whole commands by the clock, beside another Sojourn: `python -m benchmarks.long_runs --other PYTHON`.

Both sides run the same files. Without `--other`, the rival is our own ordinary engine.
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.report import judged

HERE = Path(__file__).parent
# Each model that can go on for long, with the option that lengthens it, and about a second's worth of that.
EXAMPLES = {
    "bank.gpp": ("--until", 8e6),
    "bus_line.gpp": ("--until", 6.5e5),
    "call_centre.gpp": ("--until", 8e5),
    "emergency.gpp": ("--until", 7e6),
    "packing_line.gpp": ("--until", 1.1e6),
    "parcel_sorter.gpp": ("--until", 5e5),
    "pipes.gpp": ("--until", 1.7e6),
    "plant.gpp": ("--until", 2.7e6),
    "rectifier.gpp": ("--until", 18),
    "refinery.gpp": ("--until", 9e5),
    "repair_shop.gpp": ("--until", 3.2e6),
    "thermostat.gpp": ("--until", 1e5),
    "traffic_lights.gpp": ("--until", 5.5e6),
    "warehouse.gpp": ("--until", 6e5),
    "post_office.gps": ("--start", 1.7e4),
    "print_shop.gps": ("--start", 1.8e4),
}
# These were written after the compiler, and nothing is tuned to them.
UNTUNED = {
    "airport.gpp": ("--until", 3.2e5),
    "foundry.gpp": ("--until", 2.8e5),
    "kitchen.gpp": ("--until", 1.3e6),
    "harbour.gps": ("--start", 1e4),
    "surgery.gpp": ("--until", 5e4),
    "depots.gpp": ("--until", 1.2e5),
    "exchange.gps": ("--start", 3e2),
}
MODELS = EXAMPLES | UNTUNED
# Each with its length in seconds: too short for its compiling, about long enough, and well beyond that.
FIRST_RUNS = (("packing_line.gpp", 1.5), ("airport.gpp", 4), ("bank.gpp", 8))
# Each of 10,000 replications: the examples as they are, and others cut short.
STUDIES = {
    "mm1.gpp": ["--start", 500],
    "airport.gpp": ["--until", 60],
    "kitchen.gpp": ["--until", 480],
    **dict.fromkeys(["bank.gpp", "call_centre.gpp", "warehouse.gpp", "emergency.gpp", "post_office.gps"], ()),
}
PARTS = ("long", "first", "studies")


class Bench:
    """Times commands, ours and the rival's."""

    def __init__(self, other: str | None, examples: Path) -> None:
        self.other = other
        self.examples = examples

    def arguments(self, name: str, seconds: float) -> list[object]:
        option, length = MODELS[name]
        return [self.path_of(name), option, round(length * seconds)]

    def path_of(self, name: str) -> Path:
        return (self.examples if name in EXAMPLES else HERE / ("untuned" if name in UNTUNED else "workloads")) / name

    def timed(self, arguments: list[object], cache: str, engine: str = "auto") -> tuple[float, dict, str]:
        """Returns the seconds, the result and what was said of the engine. An `engine` of "other" is the rival."""
        is_other = engine == "other" and self.other is not None
        settings = os.environ | {"XDG_CACHE_HOME": cache} | ({"PYTHONPATH": ""} if is_other else {})
        line = [self.other if is_other else sys.executable, "-m", "sojourn", "run", *arguments, "--json"]
        line += [] if is_other else ["--explain-engine", "--engine", engine.replace("other", "ordinary")]
        began = time.perf_counter()
        done = subprocess.run(list(map(str, line)), capture_output=True, text=True, env=settings, check=False)
        if not done.stdout:
            sys.exit(done.stderr)
        return time.perf_counter() - began, json.loads(done.stdout), done.stderr

    def warm_up(self, cache: str) -> None:
        """Fills the cache with all but machine code."""
        for engine in ("other", "ordinary"):
            self.timed(["bank"], cache, engine)

    def long(self, names: list[str], seconds: float) -> None:
        print("| Model | The other, s | Ours, s | Ratio | Compiling beforehand, s |\n|---|--:|--:|--:|--:|")
        ratios = {}
        with tempfile.TemporaryDirectory() as cache:
            self.warm_up(cache)
            for name in names:
                said = self.timed(self.arguments(name, seconds / 8), cache, "native")[2]
                compiling = re.search(r"compiled in ([\d.]+)", said)
                theirs, their_result, _ = self.timed(self.arguments(name, seconds), cache, "other")
                ours, result, said = self.timed(self.arguments(name, seconds), cache)
                note = "" if "engine: native" in said else " (stays ordinary)"
                note += "" if result["entities"] == their_result["entities"] else " (the runs differ)"
                ratios[name] = theirs / ours
                figures = f"{theirs:.2f} | {ours:.2f} | {ratios[name]:.2f} | {compiling[1] if compiling else ''}"
                print(f"| {name}{note} | {figures} |", flush=True)
        print()
        for title, group in (("The examples", EXAMPLES), ("The untuned models", UNTUNED)):
            if found := [ratio for name, ratio in ratios.items() if name in group]:
                mean, least = judged(statistics.geometric_mean(found), 1.5), judged(min(found), 1)
                print(f"- {title}. Target, 1.5x as a geometric mean: {mean}. None slower: {least}.")

    def first(self) -> None:
        print("| With no code in the cache | The other, s | Held to the ordinary engine, s | Left to choose, s |")
        print("|---|--:|--:|--:|")
        ratios = []
        for name, seconds in FIRST_RUNS:
            with tempfile.TemporaryDirectory() as cache:
                self.warm_up(cache)
                line = self.arguments(name, seconds)
                theirs, ordinary, auto = (self.timed(line, cache, one)[0] for one in ("other", "ordinary", "auto"))
            ratios.append(ordinary / auto)
            print(f"| {name} | {theirs:.2f} | {ordinary:.2f} | {auto:.2f} |", flush=True)
        with tempfile.TemporaryDirectory() as cache:
            small = min(self.timed(["bank"], cache)[0] for _ in range(6))
        print(f"\n- Target, none more than 10% slower for being compiled: {judged(min(ratios), 1 / 1.1)}.")
        print(f"- Target, a small model in 0.3 s: **{'met' if small <= 0.3 else 'missed'}**, {small:.2f} s.")

    def studies(self) -> None:
        print("| 10,000 replications | The other, s | Ours, s | Ratio | Again, with any code in the cache, s |")
        print("|---|--:|--:|--:|--:|")
        ratios = []
        for name, shortened in STUDIES.items():
            with tempfile.TemporaryDirectory() as cache:
                self.warm_up(cache)
                line = [self.path_of(name), *shortened, "--replications", 10_000]
                theirs, ours, again = (self.timed(line, cache, one)[0] for one in ("other", "auto", "auto"))
            ratios.append(theirs / ours)
            print(f"| {name} | {theirs:.2f} | {ours:.2f} | {ratios[-1]:.2f} | {again:.2f} |", flush=True)
        mean = statistics.geometric_mean(ratios)
        print(f"\n- Target, 2x. As a geometric mean: {judged(mean, 2)}. The least: {judged(min(ratios), 2)}.")


def main() -> None:
    stems = {Path(name).stem: name for name in MODELS}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"parts, of {', '.join(PARTS)}; or models, of {', '.join(stems)}")
    parser.add_argument("--other", metavar="PYTHON", help="the Python of another installation of Sojourn")
    parser.add_argument(
        "--examples", type=Path, default=HERE.parent / "src/sojourn/examples", help="examples that both can run"
    )
    parser.add_argument("--seconds", type=float, default=4, help="about how long the rival takes for each long run")
    parser.add_argument("--peers", action="store_true", help="first time the four workloads beside cimba and SimPy")
    options = parser.parse_args()
    if unknown := set(options.names) - {*PARTS, *stems}:
        parser.error(f"there is no part or model called {min(unknown)}")
    if options.peers:
        forms = "sojourn,cimba events,simpy"
        line = [sys.executable, "-m", "benchmarks", "mm1", "line", "hold", "jobshop", "--only", forms, "--rounds", "3"]
        subprocess.run(line, check=True)
    names, bench = options.names or PARTS, Bench(options.other, options.examples)
    if models := list(MODELS) if "long" in names else [stems[name] for name in names if name in stems]:
        print("\n## Long runs\n")
        bench.long(models, options.seconds)
    if "first" in names:
        print("\n## First runs\n")
        bench.first()
    if "studies" in names:
        print("\n## Studies\n")
        bench.studies()


if __name__ == "__main__":
    main()
