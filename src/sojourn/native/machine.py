"""Has LLVM make object code for this processor, and loads it."""

from __future__ import annotations

import ctypes
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any

import llvmlite.binding as llvm

# It is for calls that no profile shows to be hot. A higher one gains nothing, and can make compiling ten times as long.
_INLINING = 75
# It keeps the interpreter's lock, and raises what a call back has raised.
_ENTRY = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.c_void_p)

# On ARM, code that is not optimised would go through a slower instruction selector.
llvm.set_option("sojourn", "-global-isel=false")


def _target(level: int = 2) -> Any:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    return llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(
        cpu=llvm.get_host_cpu_name(),
        features=llvm.get_host_cpu_features().flatten(),
        opt=level,
        reloc="pic",
        codemodel="small",
    )


def optimise(module: Any, target: Any) -> None:
    """Runs LLVM's passes over a module."""
    options = llvm.create_pipeline_tuning_options(speed_level=2)
    options.loop_vectorization = options.slp_vectorization = options.loop_unrolling = False
    options.loop_interleaving = False
    options.inlining_threshold = _INLINING
    builder = llvm.create_pass_builder(target, options)
    builder.getModulePassManager().run(module, builder)


def object_code(ir: str, quick: bool = False) -> bytes:
    """Returns a module's object code, optimised unless it is to be `quick`. No float is rounded differently."""
    target = _target(0 if quick else 2)
    with llvm.create_context() as context, llvm.parse_assembly(ir, context) as module:
        module.triple, module.data_layout = target.triple, str(target.target_data)
        module.verify()
        if not quick:
            optimise(module, target)
        return bytes(target.emit_object(module))


class Loaded:
    """Object code in this process. Any number of runs can use it."""

    def __init__(self, code: bytes) -> None:
        self._engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _target())
        self._engine.add_object_file(llvm.ObjectFileRef.from_data(code))
        self._engine.finalize_object()
        self.entry = cache(self._entry)
        self.advance, self.start, self.collect = map(self.entry, ("advance", "start", "collect"))

    def _entry(self, name: str) -> Callable[[int], int]:
        return _ENTRY(self._engine.get_function_address(name))

    def numbers(self, name: str, count: int) -> list[int]:
        """Returns a global array of integers."""
        return list((ctypes.c_int64 * count).from_address(self._engine.get_global_value_address(name)))


@lru_cache(maxsize=8)
def load(code: bytes) -> Loaded:
    """Returns the code, ready to be called."""
    return Loaded(code)
