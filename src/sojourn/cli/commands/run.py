"""`sojourn run`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from sojourn.cli import options, progress
from sojourn.errors import printable

INTERRUPTED = 130


def run(
    model: options.ModelPath,
    until: options.Until = None,
    warmup: options.Warmup = None,
    start: options.Start = None,
    seed: options.Seed = 1,
    settings: options.Settings = None,
    as_json: options.AsJson = False,
    trace: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write everything that happens to this CSV file.")
    ] = None,
    report: options.Report = None,
    allow: options.Allow = None,
) -> None:
    """Run a model and print its report."""
    from sojourn.results.trace import tracing

    options.refuse_to_overwrite_a_model(trace)
    options.check_report(report, model)
    params = options.parse_settings(settings)
    running = options.open_model(model, allow).start(seed=seed, until=until, warmup=warmup, start=start, params=params)
    running.require_an_end()
    if not as_json:
        running.sim.printer = lambda time, text: print(f"[{time:.10g}] {printable(text)}")
    with tracing(running.sim, trace):
        progress.complete(running)
    result = running.result()
    if as_json:
        print(result.to_json())
    else:
        from rich.console import Console

        from sojourn.results.terminal import print_report

        print_report(Console(), result.data)
    if report is not None:
        report.write_text(result.to_html(), "utf-8")
    if result.stop == "interrupted":
        raise typer.Exit(INTERRUPTED)
