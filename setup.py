"""Compiles the engine with mypyc, or leaves it interpreted where there is no working C compiler."""

import runpy
import sys
import tempfile
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.errors import BaseError, CCompilerError

PACKAGE = Path("src/sojourn")
compiled = runpy.run_path(str(PACKAGE / "compiled.py"))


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
    """Records which sources the binaries came from, so that a stale build is never imported."""

    def run(self) -> None:
        super().run()
        package = PACKAGE if self.inplace else Path(self.build_lib, "sojourn")
        (package / compiled["STAMP"]).write_text(self.fingerprint)

    def finalize_options(self) -> None:
        super().finalize_options()
        self.fingerprint = compiled["fingerprint"](PACKAGE)


def engine_extensions() -> list[Extension]:
    from mypyc.build import mypycify

    sources = [str(path) for path in compiled["sources"](PACKAGE)]
    # The build has none of the libraries that only the interpreted parts import.
    options = ["--config-file=", "--follow-imports=silent", "--ignore-missing-imports"]
    extensions = mypycify([*options, *sources], opt_level="2", debug_level="0", group_name="sojourn.engine.native")
    if sys.platform != "win32":
        for extension in extensions:
            # Fused multiply-adds would make results differ between machines, and from the interpreted engine.
            extension.extra_compile_args = [*extension.extra_compile_args, "-ffp-contract=off", "-fno-math-errno"]
    return extensions


if has_c_compiler():
    setup(ext_modules=engine_extensions(), cmdclass={"build_ext": BuildEngine})
else:
    print("warning: no working C compiler, so Sojourn's engine will run interpreted", file=sys.stderr)
    setup()
