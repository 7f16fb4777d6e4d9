"""`sojourn check`."""

from __future__ import annotations

from typing import Annotated

import typer

import sojourn
from sojourn.cli import options
from sojourn.cli.output import print_diagnostics
from sojourn.errors import ModelError, printable


def check(
    models: Annotated[list[str], typer.Argument(metavar="MODEL...", help="Model files, or the names of examples.")],
    allow: options.Allow = None,
    dialect: options.Dialect = None,
) -> None:
    """Check models for errors, without running them."""
    failed = False
    for name in models:
        try:
            diagnostics = sojourn.load(options.model_file(name), allow=allow or (), dialect=dialect).check()
        except ModelError as error:
            diagnostics = error.diagnostics
        print_diagnostics(diagnostics)
        if any(diagnostic.severity == "error" for diagnostic in diagnostics):
            failed = True
        else:
            count = len(diagnostics)
            print(f"{printable(name)}: no errors" + (f", {count} warning{'s' * (count > 1)}" if count else ""))
    if failed:
        raise typer.Exit(2)
