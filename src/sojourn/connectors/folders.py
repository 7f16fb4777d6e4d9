"""A folder of CSV and JSON Lines files. A write adds a line; a subscription follows a file as it grows."""

from __future__ import annotations

import csv
import io
import json
import os
from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from sojourn.blocks.bridge import Operation
from sojourn.connectors.connector import Connector, Inbox, Refused, as_row, follow_each, row_filter
from sojourn.connectors.payloads import MESSAGE_BYTES, decoded, encoded
from sojourn.connectors.schemes import local_path
from sojourn.files import limits
from sojourn.files.access import Access
from sojourn.files.column import Column
from sojourn.files.data import read_data
from sojourn.files.errors import FileError
from sojourn.files.grid import CellError
from sojourn.files.text import read_text
from sojourn.results.spreadsheet import inert

_LINES = (".jsonl", ".ndjson")
_LINES_AT_ONCE = 2000


class FolderConnector(Connector):
    batch = 5000

    def __init__(self, url: str, settings: Mapping[str, Any], folder: Path, inbox: Inbox) -> None:
        super().__init__(url, settings, folder, inbox)
        self.root = folder / local_path(url)
        # The offset of the next line, by target.
        self.followed: dict[str, int] = {}

    def _path(self, target: str, lines_only: bool = True) -> Path:
        try:
            path = Access([self.root]).resolve(target, self.root)
        except FileError:
            raise Refused("it is not a file under the bridge's folder") from None
        if lines_only and path.suffix.lower() not in (".csv", *_LINES):
            raise Refused("the file's name must end in .csv or .jsonl")
        if path.exists() and not path.is_file():
            raise Refused("it is not an ordinary file")
        return path

    def write(self, operations: Sequence[Operation]) -> None:
        by_target: dict[str, list[object]] = {}
        for operation in operations:
            by_target.setdefault(operation.target, []).append(operation.value)
        paths = {target: self._path(target) for target in by_target}
        if len(set(paths.values())) < len(paths):
            raise Refused("one file is named in two ways, so the writes are made apart")
        additions = {paths[target]: _lines(paths[target], values) for target, values in by_target.items()}
        for path, lines in additions.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("a+b") as file:
                if file.seek(0, os.SEEK_END):
                    file.seek(-1, os.SEEK_END)
                    lines = lines if file.read(1) == b"\n" else b"\n" + lines
                file.write(lines)

    def read(self, target: str, options: Mapping[str, Any]) -> object:
        where, last = row_filter(options)
        path = self._path(target, lines_only=False)
        try:
            rows = _read_lines(path) if path.suffix.lower() in _LINES else read_data(path)
        except FileError as error:
            raise Refused(error.plain.replace(str(path), target)) from None
        if not isinstance(rows, list):
            return rows
        wanted = {(key.casefold(), value) for key, value in where.items()}
        if wanted:
            rows = [row for row in rows if all(one in _folded(as_row(row)).items() for one in wanted)]
        return rows[-last:] if last else rows

    def subscribe(self, target: str, position: Any) -> None:
        path = self._path(target)
        if position is None:
            position = _end_of_last_line(path)
            self.inbox.reached(target, position)
        self.followed[target] = position

    def check(self) -> bool:
        return follow_each(self._follow, self.followed)

    def _follow(self, target: str) -> bool:
        """Delivers the whole lines that are new. Returns whether there may be more."""
        path = self._path(target)
        if not path.exists():
            self.followed[target] = 0
            return False
        with path.open("rb") as file:
            first = file.readline(MESSAGE_BYTES)
            if b"\r" in first.rstrip():
                raise Refused("its lines end in a carriage return alone; have them end in a line feed")
            header = first if path.suffix.lower() == ".csv" else None
            if header is not None and not header.endswith(b"\n"):
                return False
            # A file that has become shorter has been started again.
            shrunk = os.fstat(file.fileno()).st_size < self.followed[target]
            file.seek(max(len(header or b""), 0 if shrunk else self.followed[target]))
            self.followed[target] = file.tell()
            for _ in range(_LINES_AT_ONCE):
                line = file.readline(MESSAGE_BYTES + 1)
                if not line.endswith(b"\n") and len(line) <= MESSAGE_BYTES:
                    return False
                self.followed[target] = file.tell()
                if line.strip(b" \t\r\n,;"):
                    self._deliver(target, header, line)
        return True

    def _deliver(self, target: str, header: bytes | None, line: bytes) -> None:
        try:
            value = decoded(line, "JSON") if header is None else _csv_row(header, line)
        except Refused as refusal:
            self.inbox.malformed(target, str(refusal))
            self.inbox.reached(target, self.followed[target])
        else:
            self.inbox.message(target, value, position=self.followed[target])


def _folded(row: Mapping[str, Any]) -> dict[str, Any]:
    return {key.casefold(): value for key, value in row.items()}


def _end_of_last_line(path: Path) -> int:
    if not path.exists():
        return 0
    with path.open("rb") as file:
        start = file.seek(max(0, path.stat().st_size - MESSAGE_BYTES))
        return start + file.read().rfind(b"\n") + 1


def _read_lines(path: Path) -> list[object]:
    rows = []
    for number, line in enumerate(read_text(path, limits.FILE_BYTES).split("\n"), 1):
        try:
            if line.strip():
                rows.append(json.loads(line))
        except (ValueError, RecursionError):
            raise FileError(f"{path}, line {number}: not valid JSON; write one value on each line") from None
    return rows


def _split(header: bytes, line: bytes) -> tuple[list[str], str]:
    """The cells of a line, and the delimiter, which the header shows."""
    delimiter = max(",;\t|", key=lambda mark: header.count(mark.encode()))
    try:
        cells = next(csv.reader([str(decoded(line, "TEXT")).rstrip()], delimiter=delimiter, skipinitialspace=True), [])
    except csv.Error as error:
        raise Refused(f"it cannot be split into cells ({error})") from None
    return [cell.strip() for cell in cells], delimiter


def _csv_row(header: bytes, line: bytes) -> dict[str, object]:
    names, delimiter = _split(header, header)
    cells, _ = _split(header, line)
    if delimiter == "\t":
        cells += [""] * (len(names) - len(cells))
    if len(cells) != len(names) or line.count(b'"') % 2:
        raise Refused(f"it is not one line of {len(names)} cells; the first line of the file must name the columns")
    # A data frame's index has no name either.
    if any(cell and not name for name, cell in zip(names[1:], cells[1:], strict=True)):
        raise Refused("it has a cell with no name above it; the first line of the file must name the columns")
    return {name: _value(cell, delimiter) for name, cell in zip(names, cells, strict=True) if name}


@lru_cache(maxsize=10_000)
def _value(cell: str, delimiter: str) -> object:
    """As LOAD reads it, but with only the delimiter to settle whether 1,234 has a decimal comma."""
    try:
        return Column([cell]).values(None, {"," if delimiter == ";" else "."}, delimiter)[0]
    except CellError:
        return cell


def _lines(path: Path, values: list[object]) -> bytes:
    if path.suffix.lower() in _LINES:
        return b"".join(encoded(value, "JSON") + b"\n" for value in values)
    text = io.StringIO()
    names: list[str] = []
    delimiter = ","
    if path.exists():
        with path.open("rb") as file:
            header = file.readline(MESSAGE_BYTES)
        names, delimiter = _split(header, header)
    writer = csv.writer(text, delimiter=delimiter, lineterminator="\n")
    if not names:
        names = [inert(name) for name in as_row(values[0])]
        writer.writerow(names)
    columns = {name.removeprefix("'").casefold(): None for name in names}
    if len(columns) < len(names):
        raise Refused("the first line of the file must name each column once")
    for value in values:
        row = columns | _folded(as_row(value))
        if len(row) > len(columns):
            raise Refused(f"the file has no column {list(row)[len(columns)]}; its first line has {', '.join(names)}")
        writer.writerow([_cell(item, delimiter) for item in row.values()])
    return encoded(text.getvalue(), "TEXT")


def _cell(value: object, delimiter: str) -> object:
    if isinstance(value, float) and delimiter == ";":
        return repr(value).replace(".", ",")
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False)
    return inert(value) if isinstance(value, str) else value
