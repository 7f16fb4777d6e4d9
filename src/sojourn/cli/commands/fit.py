"""`sojourn fit`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

import sojourn
from sojourn.cli import options, studies


def fit(
    data: Annotated[Path, typer.Argument(metavar="DATA", help="A CSV, Excel or JSON file.", show_default=False)],
    column: Annotated[str | None, typer.Option(metavar="NAME", help="The column to fit, if there are several.")] = None,
    gaps: Annotated[bool, typer.Option("--gaps", help="The values are times of arrival: fit their gaps.")] = False,
    sheet: Annotated[str | None, typer.Option(metavar="NAME", help="The sheet of a workbook.")] = None,
    decimal: Annotated[str | None, typer.Option(metavar="MARK", help="The decimal mark, if it does not show.")] = None,
    as_json: options.AsJson = False,
    csv: studies.Csv = None,
    report: options.Report = None,
) -> None:
    """Find a distribution for observed values, and print the expression for a model."""
    studies.check_outputs([csv, report], data)
    studies.present(sojourn.fit(data, column, gaps=gaps, sheet=sheet, decimal=decimal), as_json, csv, report)
