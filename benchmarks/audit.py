"""The CPU time of the audit's static part on large models of many shapes: python -m benchmarks.audit [LINES]"""

import sys
import time
from collections.abc import Callable

import sojourn
from sojourn.audit.static.survey import Survey

STATION = """\
ADVANCE 1 {{TO:place_{n}}}
IF (RANDOM < 0.9)
  ENTER room
  SEIZE desk_{n}
  ASSIGN time_{n},EXPONENTIAL(2)
  ADVANCE P$time_{n}
  RELEASE desk_{n}
  LEAVE room
ENDIF
"""
ROOM = "STORAGE {NAME:room, CAPACITY:1e6}\n"
ARRIVE = "GENERATE EXPONENTIAL(9)\n"
END = "TERMINATE\n"
MACHINE = "FSM {{NAME:lamp_{n}, INITIAL:off, TRANSITIONS:[{{FROM:off, INPUT:go, TO:on}}]}}\n"


def each(template: str, count: int) -> str:
    return "".join(template.format(n=n, next=n + 1) for n in range(count))


# Each makes about as many lines as it is given.
SHAPES: dict[str, Callable[[int], str]] = {
    "one long section": lambda lines: ROOM + ARRIVE + each(STATION, lines // 9) + END,
    "many sections": lambda lines: ROOM + each(ARRIVE + STATION + END, lines // 11),
    "many procedures": lambda lines: (
        ROOM
        + each(f"PROCEDURE step_{{n}}\n{STATION}ENDPROCEDURE\n", lines // 12)
        + f"{ARRIVE}{each('CALL step_{n}' + chr(10), lines // 12)}{END}"
    ),
    "all held at once": lambda lines: (
        ARRIVE + each("SEIZE a_{n}\n", lines // 2) + each("RELEASE a_{n}\n", lines // 2) + END
    ),
    "a leak in each section": lambda lines: each(
        f"{ARRIVE}SEIZE a_{{n}}\nIF (RANDOM < 0.5)\nRELEASE a_{{n}}\nENDIF\n{END}", lines // 6
    ),
    "many ways out": lambda lines: (
        ARRIVE + each("SEIZE a_{n}\nIF (M1$ > {n})\nRELEASE a_{n}\nTERMINATE\nENDIF\nRELEASE a_{n}\n", lines // 6) + END
    ),
    "a ring of orders": lambda lines: each(
        f"{ARRIVE}SEIZE a_{{n}}\nUSE a_{{next}},1\nUSE a_0,1\nRELEASE a_{{n}}\n{END}", lines // 6
    ),
    "names that are worked out": lambda lines: (
        f"{ARRIVE}ASSIGN i,1\n"
        + each('SEIZE "a{n}_P$i"\nLOCK "b{n}_P$i"\nUNLOCK "b{n}_P$i"\nRELEASE "a{n}_P$i"\n', lines // 4)
        + END
    ),
    "pools": lambda lines: each(
        f"POOL {{{{NAME:p_{{n}}, MEMBERS:[m_{{n}},m_{{next}}]}}}}\n{ARRIVE}SEIZE p_{{n}}\nRELEASE p_{{n}}\n{END}",
        lines // 5,
    ),
    "a chain of restrooms": lambda lines: (
        each(f"RESTROOM {{{{NAME:r_{{next}}}}}}\n{ARRIVE}WAKE r_{{n}}\nREST r_{{next}}\n{END}", lines // 5)
        + "RESTROOM {NAME:r_0}"
    ),
    "state machines": lambda lines: each(MACHINE, lines // 2) + ARRIVE + each("STATE lamp_{n},go\n", lines // 2) + END,
    "one long ELSEIF": lambda lines: (
        f"{ARRIVE}ASSIGN u,RANDOM\nIF (P$u < 0)\n"
        + each("ELSEIF (P$u < {next} / 9999)\nUSE a_{n},1\n", lines // 2)
        + f"ENDIF\n{END}"
    ),
}


def seconds(text: str) -> tuple[float, float]:
    """To read the model, and to survey it."""
    began = time.process_time()
    model = sojourn.parse(text)
    read = time.process_time()
    Survey(model).findings()
    return read - began, time.process_time() - read


def main() -> None:
    lines = int(sys.argv[1]) if sys.argv[1:] else 5000
    print(f"| Shape | Reading {lines:,} lines | Auditing them | Auditing twice as many |\n|---|--:|--:|--:|")
    for name, shape in SHAPES.items():
        times = *seconds(shape(lines)), seconds(shape(2 * lines))[1]
        print(f"| {name} | {' | '.join(f'{one:.2f} s' for one in times)} |", flush=True)


if __name__ == "__main__":
    main()
