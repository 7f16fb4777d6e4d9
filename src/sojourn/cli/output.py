"""What commands say on standard error."""

from __future__ import annotations

import sys
from collections.abc import Sequence

import typer

from sojourn.errors import Diagnostic


def print_diagnostics(diagnostics: Sequence[Diagnostic]) -> None:
    for at, diagnostic in enumerate(diagnostics):
        label = f"{diagnostic.severity}:"
        coloured = typer.style(label, fg="red" if diagnostic.severity == "error" else "yellow", bold=True)
        typer.echo("\n" * (at > 0) + str(diagnostic).replace(label, coloured, 1), file=sys.stderr)
