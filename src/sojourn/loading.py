"""From a file or a text to a model."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from sojourn.errors import ModelError, Source
from sojourn.files.access import Access
from sojourn.files.errors import FileError
from sojourn.files.text import read_text
from sojourn.language import limits
from sojourn.language.program import Program
from sojourn.running.model import Model

AnyPath = str | PathLike[str]
Functions = Mapping[str, Callable[..., Any]]


def load(
    path: AnyPath,
    *,
    functions: Functions | None = None,
    data: Mapping[str, object] | None = None,
    allow: Sequence[AnyPath] = (),
) -> Model:
    """Reads and checks a model file, or raises ModelError with everything that is wrong with it.

    The model can call `functions` and read `data` as savevalues. It can read files under its own folder, and under
    the folders in `allow`.
    """
    try:
        text = read_text(Path(path), limits.FILE_BYTES)
    except FileError as error:
        raise ModelError.saying(str(error)) from None
    return _accepted(read_program(text, str(path), Path(path), None, functions, data, allow))


def parse(
    text: str,
    *,
    name: str = "model.gpp",
    folder: AnyPath | None = None,
    functions: Functions | None = None,
    data: Mapping[str, object] | None = None,
    allow: Sequence[AnyPath] = (),
) -> Model:
    """Like `load`, for a model's text. It can read files only if it is given a `folder`, or some to `allow`."""
    return _accepted(read_program(text, name, None, folder, functions, data, allow))


def read_program(
    text: str,
    name: str,
    path: Path | None = None,
    folder: AnyPath | None = None,
    functions: Functions | None = None,
    data: Mapping[str, object] | None = None,
    allow: Sequence[AnyPath] = (),
    unsaved: Mapping[Path, str] = {},
) -> Program:
    """The program, whether or not it has errors. `path` is the file that the text is, or will be saved as.

    `unsaved` are the texts that an editor holds, by real path. An INCLUDE takes these instead of the files.
    """
    if len(text) > limits.FILE_BYTES:
        raise ModelError.saying(f"{name} is too long: a model may have {limits.FILE_BYTES:,} characters")
    if folder is None and path is not None:
        folder = path.parent
    folders = [Path(one).resolve() for one in ([] if folder is None else [folder]) + list(allow)]
    source = Source(name, text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n"))
    home = folders[0] if folders else Path.cwd()
    access = Access(folders)
    for edited in unsaved:
        access.read(edited, unsaved.__getitem__)
    return Program(source, path and path.resolve(), home, access, functions or {}, data or {})


def _accepted(program: Program) -> Program:
    if program.errors:
        raise ModelError(program.check())
    return program
