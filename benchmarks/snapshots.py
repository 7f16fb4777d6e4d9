"""Times saving and restoring a run that has 100,000 entities: python -m benchmarks.snapshots [--cpu]"""

import sys
import tempfile
import time
from pathlib import Path

import sojourn

ENTITIES = 100_000
TARGET_SECONDS = 2.0
clock = time.process_time if "--cpu" in sys.argv else time.perf_counter
MODELS = {
    "in a queue": """
        GENERATE 0.001,0,0,{n}
          ASSIGN size,RANDOM
          SEIZE desk
          ADVANCE 1000
          RELEASE desk
        TERMINATE
    """,
    "in delays": """
        GENERATE 0.001,0,0,{n}
          ASSIGN size,RANDOM
          ADVANCE 1000 + EXPONENTIAL(1000)
        TERMINATE
    """,
    "in a call and a loop, with an object, holdings and patience": """
        STORAGE {{NAME:hall, CAPACITY:{n}}}
        GENERATE 0.001,0,0,{n}
          ASSIGN order,{{size:RANDOM, name:"order ID$"}}
          ENTER hall
          CALL visit,RANDOM
          LEAVE hall
        TERMINATE
        PROCEDURE visit,x
          FOREACH step,[1,2,3]
            SEIZE desk {{PATIENCE:5000}}
            IF (P$OK)
              ADVANCE 1000
              RELEASE desk
            ENDIF
          ENDFOREACH
        ENDPROCEDURE
    """,
}


def measure(text, path):
    model = sojourn.parse(text.format(n=ENTITIES))
    run = model.start()
    run.complete(to=200)
    began = clock()
    sojourn.save(run, path)
    saved = clock()
    woken = sojourn.resume(model, path).start()
    restored = clock()
    assert woken.result().data == run.result().data
    assert woken.result().entities["inside"] == ENTITIES
    return saved - began, restored - saved


def main():
    print(f"{ENTITIES:,} entities, on the {'compiled' if sojourn.COMPILED else 'interpreted'} engine")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "run.snapshot"
        for name, text in MODELS.items():
            saving, restoring = measure(text, path)
            verdict = "met" if max(saving, restoring) <= TARGET_SECONDS else "MISSED"
            size = path.stat().st_size / 1e6
            print(f"{name}: save {saving:.2f} s, restore {restoring:.2f} s, {size:.1f} MB; 2 s target {verdict}")


if __name__ == "__main__":
    main()
