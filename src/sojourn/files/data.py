"""The data in a JSON, CSV or spreadsheet file, as plain Python values."""

from pathlib import Path

from sojourn.files.errors import FileError, quoted

_TEXT_TABLES = (".csv", ".tsv", ".tab", ".txt", ".dat")
_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")


def read_data(path: Path, *, sheet: str | None = None, decimal: str | None = None, header: int | None = None) -> object:
    """Return the value of a JSON file, or a table as a list with a dict for each row.

    `sheet` names a sheet of a workbook. `decimal` is "." or ",", for a table whose numbers do not show which it uses.
    `header` is the line or row of the header, or 0 for none, where that cannot be told from the table.
    """
    suffix = path.suffix.lower()
    if suffix not in (".json", *_TEXT_TABLES, *_WORKBOOKS):
        raise FileError(f"{path}: not a known kind of data file; save it as .csv, .xlsx or .json")
    if decimal not in (None, ".", ","):
        raise FileError(f"{path}: {quoted(str(decimal))} is not a decimal mark", '; use {DECIMAL:"."} or {DECIMAL:","}')
    if header is not None and suffix == ".json":
        raise FileError(f"{path}: only a table has a header", "; leave out HEADER")
    if sheet is not None and suffix not in _WORKBOOKS:
        raise FileError(f"{path}: only a workbook has sheets", "; leave out SHEET")

    # Each reader is imported on demand, so that a model pays only for the formats that it loads.
    if suffix == ".json":
        from sojourn.files.json_value import read_json

        return read_json(path)

    from sojourn.files.table import records

    if suffix in _WORKBOOKS:
        from sojourn.files.workbook import read_workbook

        return records(read_workbook(path, sheet), decimal, header)

    from sojourn.files.delimited import read_delimited

    return records(read_delimited(path, decimal), decimal, header)
