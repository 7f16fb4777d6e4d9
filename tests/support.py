"""Short ways to run a model in a test."""

import subprocess
import sys
from textwrap import dedent

import pytest

import sojourn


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
