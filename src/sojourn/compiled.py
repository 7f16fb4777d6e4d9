"""Which modules mypyc compiles, and whether their binaries may be used. The build reads this file too."""

import os
import sys
import zlib
from functools import cache
from importlib.machinery import SOURCE_SUFFIXES, FileFinder, SourceFileLoader
from pathlib import Path

STAMP = "compiled.stamp"
FOLDERS = ("kernel", "distributions", "components", "frontends/python/driver", "frontends/classic/runtime")
# A study of short runs spends much of its time in these too.
FILES: tuple[str, ...] = ("results/collect.py", "results/flattening.py", "results/replication.py")
# And a fork in these, which go over every entity.
FILES += ("declare/state/unpacking.py", "declare/forecast/redrawing.py", "snapshots/forecast/entities.py")
# A component's modules that only declare it. The others are what a run executes.
DECLARING = ("__init__", "declaring", "statement", "api", "snapshot", "forecast", "view", "audit")


def sources(package: Path) -> list[Path]:
    """Returns the files that are compiled."""
    found = [path for folder in FOLDERS for path in (package / folder).rglob("*.py")]
    found += [package / file for file in FILES]
    return sorted(path for path in found if not path.name.startswith(DECLARING))


def fingerprint(package: Path) -> str:
    """Returns a checksum of the compiled sources, which is the same on every system and with any line endings."""
    checksum = 0
    for path in sources(package):
        checksum = zlib.crc32(path.read_bytes().replace(b"\r\n", b"\n"), checksum)
    return f"{sys.implementation.cache_tag} {checksum:08x}"


@cache
def own_fingerprint() -> str:
    """Returns the fingerprint of this package, as it was when first asked for."""
    return fingerprint(Path(__file__).parent)


def choose_engine() -> bool:
    """Returns whether the engine is compiled. If it is not to be, hides any binaries from the import system."""
    package = Path(__file__).parent
    stamp = package / STAMP
    wanted = os.environ.get("SOJOURN_INTERPRETED", "0") in ("", "0")
    if wanted and stamp.exists() and stamp.read_text() == own_fingerprint():
        return True
    for folder in {str(path.parent) for path in sources(package)}:
        sys.path_importer_cache[folder] = FileFinder(folder, (SourceFileLoader, SOURCE_SUFFIXES))
    return False
