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
    by: Annotated[str | None, typer.Option(metavar="NAME", help="A column of classes: fit each by itself.")] = None,
    gaps: Annotated[bool, typer.Option("--gaps", help="The values are times of arrival: fit their gaps.")] = False,
    period: Annotated[
        float | None, typer.Option(metavar="T", help="They are times of arrival: find the rate in each such period.")
    ] = None,
    cycle: Annotated[
        float | None, typer.Option(metavar="T", help="The rates repeat after this long; for times and dates, a day.")
    ] = None,
    unit: Annotated[str, typer.Option(metavar="NAME", help="The model's unit, which times are read in.")] = "minutes",
    sheet: Annotated[str | None, typer.Option(metavar="NAME", help="The sheet of a workbook.")] = None,
    decimal: Annotated[str | None, typer.Option(metavar="MARK", help="The decimal mark, if it does not show.")] = None,
    header: Annotated[int | None, typer.Option(metavar="LINE", help="Where the header is; 0 for none.")] = None,
    as_json: options.AsJson = False,
    csv: studies.Csv = None,
    report: options.Report = None,
) -> None:
    """Find a distribution or rates of arrival in observed data, and print them for a model."""
    studies.check_outputs([csv, report], data)
    found = sojourn.fit(
        data,
        column,
        by=by,
        gaps=gaps,
        period=period,
        cycle=cycle,
        unit=unit,
        sheet=sheet,
        decimal=decimal,
        header=header,
    )
    studies.present(found, as_json, csv, report)
