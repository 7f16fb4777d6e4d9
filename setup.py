"""Compiles the engine with mypyc, or leaves it interpreted where there is no working C compiler."""

import compileall
import os
import runpy
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.errors import BaseError, CCompilerError

PACKAGE = Path("src/sojourn")
compiled = runpy.run_path(str(PACKAGE / "compiled.py"))
INLINING = ["--param=max-inline-insns-auto=150", "--param=inline-unit-growth=200", "-fomit-frame-pointer", "-Wno-error"]
PARTS = 4


def has_c_compiler() -> bool:
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "probe.c")
        source.write_text("#include <Python.h>\nPyMODINIT_FUNC PyInit_probe(void) { return NULL; }\n")
        try:
            setup(
                name="probe",
                ext_modules=[Extension("probe", [str(source)])],
                script_args=["--quiet", "build_ext", "--build-lib", folder, "--build-temp", folder],
            )
        except (SystemExit, BaseError, CCompilerError):
            return False
    return True


class BuildEngine(build_ext):
    def finalize_options(self) -> None:
        super().finalize_options()
        self.fingerprint = compiled["fingerprint"](PACKAGE)
        self.parallel = os.cpu_count()

    def build_extension(self, extension: Extension) -> None:
        if self.compiler.compiler_type == "unix":
            # Fused multiply-adds would make results differ between machines, and from the interpreted engine.
            extension.extra_compile_args = [*extension.extra_compile_args, "-ffp-contract=off", "-fno-math-errno"]
            if len(extension.sources) > 1:
                self.compile_in_parts(extension)
        super().build_extension(extension)

    def compile_in_parts(self, extension: Extension) -> None:
        """mypyc writes a C file a module. The hot ones go in one unit, to be inlined into each other, which would
        take minutes for all. The rest are shared among the other cores."""
        files = [Path(source) for source in extension.sources]
        names = [f"___{folder}___{name}" for folder, names in compiled["HOT"].items() for name in names.split()]
        hot = [path for path in files if path.stem.endswith(tuple(names))]
        rest = [path for path in files if "___" in path.stem and path not in hot]
        units = [(hot, INLINING), *((rest[part::PARTS], []) for part in range(PARTS))]

        def compile_unit(number: int) -> list[str]:
            paths, flags = units[number]
            unit = Path(self.build_temp, f"unit{number}.c")
            unit.write_text("".join(f'#include "{path.resolve().as_posix()}"\n' for path in paths))
            return self.compiler.compile(
                [str(unit)],
                output_dir=self.build_temp,
                include_dirs=[*extension.include_dirs, *{str(path.parent) for path in files}],
                extra_postargs=extension.extra_compile_args + flags,
            )

        Path(self.build_temp).mkdir(parents=True, exist_ok=True)
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            extension.extra_objects = [file for files in pool.map(compile_unit, range(len(units))) for file in files]
        extension.sources = [source for source in extension.sources if Path(source) not in hot + rest]

    def run(self) -> None:
        super().run()
        # Records which sources the binaries came from, so that a stale build is never imported.
        package = PACKAGE if self.inplace else Path(self.build_lib, "sojourn")
        (package / compiled["STAMP"]).write_text(self.fingerprint)
        if self.inplace:
            # Installers write byte code for what they copy, and a checkout is not copied.
            compileall.compile_dir(PACKAGE, quiet=1)


def engine_extensions() -> list[Extension]:
    from mypyc.build import mypycify

    sources = [str(path) for path in compiled["sources"](PACKAGE)]
    # The build has none of the libraries that only the interpreted parts import.
    options = ["--config-file=", "--follow-imports=silent", "--ignore-missing-imports"]
    return mypycify(
        [*options, *sources], opt_level="2", debug_level="0", multi_file=True, group_name="sojourn.engine.native"
    )


if {"egg_info", "dist_info", "sdist"} & set(sys.argv):
    # An installer asks for the metadata first, which needs no C to be generated.
    setup()
elif has_c_compiler():
    setup(ext_modules=engine_extensions(), cmdclass={"build_ext": BuildEngine})
else:
    print("warning: no working C compiler, so Sojourn's engine will run interpreted", file=sys.stderr)
    setup()
