"""The CPU time of the audit's static part on models of 5,000 lines: python -m benchmarks.audit"""

import time

import sojourn
from sojourn.audit.static.survey import static_diagnostics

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


def models() -> dict[str, str]:
    stations = [STATION.format(n=n) for n in range(556)]
    procedures = [f"PROCEDURE step_{n}\n{station}ENDPROCEDURE\n" for n, station in enumerate(stations[:417])]
    calls = "".join(f"CALL step_{n}\n" for n in range(len(procedures)))
    return {
        "one long section": f"{ROOM}{ARRIVE}{''.join(stations)}TERMINATE",
        "many sections": ROOM + "".join(f"{ARRIVE}{station}TERMINATE\n" for station in stations[:455]),
        "many procedures": f"{ROOM}{''.join(procedures)}{ARRIVE}{calls}TERMINATE",
    }


def main() -> None:
    for name, text in models().items():
        began = time.process_time()
        model = sojourn.parse(text)
        read = time.process_time()
        findings = static_diagnostics(model)
        done = time.process_time()
        lines = text.count("\n") + 1
        print(f"{name}: {lines:,} lines, read in {read - began:.2f} s, {len(findings)} findings in {done - read:.2f} s")


if __name__ == "__main__":
    main()
