"""What an item costs on conveyors of any length, and in jams of any size: python -m benchmarks.conveyors"""

import sys
import time

import sojourn

ITEMS = 100_000
ROUNDS = 2
# The costliest case of a series may cost this many times the cheapest, and still count as flat.
FLAT = 1.5

# The belt and its traffic stay the same while its cells get finer, and each item takes a tenth of them.
FLOWING = """
INITIAL size,10
INITIAL accumulating,1
CONVEYOR {NAME:belt, SEGMENTS:[[A,B,5],[B,C,5]], CELL:10/X$size, ACCUMULATING:X$accumulating}
GENERATE EXPONENTIAL(3),0,0,X$items
  CONVEY belt,A,C,X$size/10 {UNLOAD:0.5}
TERMINATE
"""
# The belt gets longer under the same traffic, so it has more on it: an item for every three cells.
LONG = """
INITIAL size,10
CONVEYOR {NAME:belt, SEGMENTS:[[A,B,X$size/2],[B,C,X$size/2]]}
GENERATE EXPONENTIAL(3),0,0,X$items
  CONVEY belt,A,C {UNLOAD:0.5}
TERMINATE
"""
# The exit is the bottleneck, and each item that leaves is replaced: the belt stays full, and every item on it
# stops and starts again whenever one is unloaded.
JAMMED = """
INITIAL size,10
CONVEYOR {NAME:belt, SEGMENTS:[[A,B,X$size/2],[B,C,X$size/2]]}
GENERATE 0,0,0,X$size + 5
  WHILE (X$sent < X$items)
    SAVEVALUE.inc sent
    CONVEY belt,A,C {UNLOAD:EXPONENTIAL(2)}
  ENDWHILE
TERMINATE
"""
SERIES = (
    ("Finer cells", FLOWING, "cells", (10, 1_000, 100_000), {}),
    ("Finer cells, not accumulating", FLOWING, "cells", (10, 1_000, 100_000), {"accumulating": 0}),
    ("Longer, with more on it", LONG, "cells", (10, 1_000, 100_000), {}),
    ("Jam", JAMMED, "items", (10, 100, 1_000, 10_000), {}),
)


def cost(text: str, params: dict[str, int]) -> float:
    """The best CPU time per item, in nanoseconds."""
    model = sojourn.parse(f"INITIAL items,{ITEMS}\n{text}")
    times = []
    for seed in range(ROUNDS):
        started = time.process_time()
        carried = model.run(seed=seed, params=params).resources["belt"]["entries"]
        times.append(time.process_time() - started)
        if carried != ITEMS:
            sys.exit(f"the belt carried {carried:,} items, not {ITEMS:,}")
    return min(times) / ITEMS * 1e9


def main() -> None:
    if not sojourn.COMPILED:
        sys.exit("sojourn is running interpreted: reinstall it with a C compiler at hand")
    print("| Conveyor | ns of CPU per item | Costliest over cheapest |\n|---|---|---|")
    for title, text, unit, sizes, params in SERIES:
        costs = [cost(text, {"size": size, **params}) for size in sizes]
        listed = "; ".join(f"{size:,} {unit}: {one:,.0f}" for size, one in zip(sizes, costs, strict=True))
        spread = max(costs) / min(costs)
        print(f"| {title} | {listed} | {spread:.2f}, {'flat' if spread <= FLAT else 'NOT flat'} |")


if __name__ == "__main__":
    main()
