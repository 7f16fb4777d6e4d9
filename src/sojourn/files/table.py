"""From the cells of a file to records."""

from collections.abc import Sequence
from itertools import zip_longest

from sojourn.files import limits
from sojourn.files.column import Column, as_text
from sojourn.files.errors import FileError, quoted
from sojourn.files.grid import Cell, CellError, Grid, Row
from sojourn.files.layout import find_table
from sojourn.files.totals import totals_among


def records(grid: Grid, decimal: str | None, header_line: int | None) -> list[dict[str, Cell]]:
    """Return a dict for each row of data, keyed by the header."""
    header, body = find_table(grid, header_line)
    if not body:
        return []
    _check_widths(grid, header or body[0], body)
    columns = _named_columns(grid, header, body)
    marks = {mark for column in columns.values() for mark in column.numerals.shown_marks()}
    values: list[Sequence[Cell]] = []
    for name, column in columns.items():
        try:
            values.append(column.values(decimal, marks, grid.delimiter))
        except CellError as error:
            raise grid.error(
                body[column.cells.index(error.cell)], f"in column {quoted(name)}, {error}", error.options
            ) from None
    totals = totals_among(grid, body, values)
    result = [
        dict(zip(columns, row, strict=True)) for at, row in enumerate(zip(*values, strict=True)) if at not in totals
    ]
    # In a single column, N/A is an empty row.
    return [record for record in result if any(record.values()) or 0 in record.values()]


def _check_widths(grid: Grid, first: Row, body: list[Row]) -> None:
    width = len(first.cells)
    if width * len(body) > limits.CELLS:
        raise FileError(f"{grid.source}: more than {limits.CELLS:,} cells; split it, or remove the columns not needed")
    for row in body:
        if len(row.cells) > width and any(row.cells[width:]):
            raise grid.error(
                row,
                f"{len(row.cells)} cells, but {grid.row_word} {first.line} has {width}; "
                f"name every column, and put quotes round a value that holds {grid.delimiter!r}",
            )


def _named_columns(grid: Grid, header: Row | None, body: list[Row]) -> dict[str, Column]:
    headings = header.cells if header else [""] * len(body[0].cells)
    columns: dict[str, Column] = {}
    taken: set[str] = set()
    for heading, *cells in zip_longest(headings, *(row.cells[: len(headings)] for row in body), fillvalue=""):
        if heading == "" and cells.count("") == len(cells):
            continue
        name = " ".join(as_text(heading).split()) or f"column{len(columns) + 1}"
        if name.casefold() in taken:
            raise grid.error(header or body[0], f"two columns are named {quoted(name)} (names ignore case); rename one")
        taken.add(name.casefold())
        columns[name] = Column(cells)
    return columns
