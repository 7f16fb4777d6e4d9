"""Cells as they stand in a file, before the header and the types of the columns are known."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sojourn.files.errors import FileError, quoted

Cell = float | str

# A remark, or the fence round a table that was pasted from Markdown.
COMMENT = re.compile(r"#(?:$|[ #])|```")


class Row(NamedTuple):
    """A row that is not empty. Its text is trimmed."""

    line: int
    cells: Sequence[Cell]
    after_gap: bool


@dataclass(frozen=True)
class Grid:
    """The rows of a text file or of a sheet, with what messages need to point at them."""

    source: str
    rows: list[Row]
    delimiter: str = ""
    row_word: str = "line"

    def error(self, row: Row, message: str, options: str = "") -> FileError:
        return FileError(f"{self.source}, {self.row_word} {row.line}: {message}", options)


class CellError(Exception):
    """A value cannot be read. The table adds where it stands."""

    def __init__(self, cell: str, problem: str, options: str = "") -> None:
        self.options = options
        super().__init__(f"{quoted(cell)} {problem}")
        self.cell = cell
