"""`sojourn lsp`."""

from __future__ import annotations

from typing import Annotated

import typer

from sojourn.cli import options


def lsp(
    allow: options.Allow = None,
    # Some editors add this to the command line of every server.
    stdio: Annotated[bool, typer.Option("--stdio", hidden=True)] = False,
) -> None:
    """Serve an editor with errors, completion, help and formatting, over standard input and output."""
    from sojourn.editing.server import language_server

    language_server(allow or ()).start_io()
