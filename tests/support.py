"""Short ways to run a model in a test."""

import io
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from textwrap import dedent
from unittest.mock import patch

import pytest

import sojourn
from sojourn.cli.main import main


def run(text, **settings):
    return sojourn.parse(dedent(text)).run(**settings)


def values(text, **settings):
    return run(text, **settings).savevalues


def refusal(text, **settings):
    """The message with which a model is refused before it runs."""
    with pytest.raises(sojourn.ModelError) as caught:
        run(text, **settings)
    return "\n".join(f"{one.span and one.span.line}: {one.message} ({one.hint})" for one in caught.value.diagnostics)


def failure(text, **settings):
    """The RunError with which a model fails."""
    with pytest.raises(sojourn.RunError) as caught:
        run(text, **settings)
    return caught.value


def command(*arguments, **options):
    """Runs the `sojourn` command in a process of its own."""
    line = [sys.executable, "-m", "sojourn", *map(str, arguments)]
    return subprocess.run(line, capture_output=True, text=True, encoding="utf-8", timeout=300, check=False, **options)


def call(*arguments):
    """Like `command`, but in this process, which is much quicker."""
    line = ["sojourn", *map(str, arguments)]
    with (
        patch.object(sys, "argv", line),
        redirect_stdout(io.StringIO()) as output,
        redirect_stderr(io.StringIO()) as errors,
        pytest.raises(SystemExit) as ending,
    ):
        main()
    status = ending.value.code or 0
    if isinstance(status, str):
        return subprocess.CompletedProcess(line, 1, output.getvalue(), f"{errors.getvalue()}{status}\n")
    return subprocess.CompletedProcess(line, status, output.getvalue(), errors.getvalue())


def script(blocks, commands="", **settings):
    """The savevalues after one entity has gone through the blocks, starting at time 0."""
    return values(f"{dedent(commands)}\nGENERATE 0,0,0,1\n{dedent(blocks)}\nTERMINATE", **settings)


def log(text, **settings):
    """What the model printed, as (time, text)."""
    return [(line["time"], line["text"]) for line in run(text, **settings).log]


def lines_to(run, time):
    """Advances a run to a time, and returns how many lines of Python that takes."""
    count = 0

    def trace(frame, event, argument):
        nonlocal count
        count += 1
        return trace

    before = sys.gettrace()
    sys.settrace(trace)
    try:
        run.complete(to=time)
    finally:
        sys.settrace(before)
    return count
