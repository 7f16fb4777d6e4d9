"""The workloads. Every public module here declares one, as `WORKLOAD`, and imports its tools only inside its forms."""

import importlib
import pkgutil

from benchmarks.workload import Workload


def names() -> list[str]:
    return sorted(module.name for module in pkgutil.iter_modules(__path__) if not module.name.startswith("_"))


def load(name: str) -> Workload:
    return importlib.import_module(f"{__name__}.{name}").WORKLOAD
