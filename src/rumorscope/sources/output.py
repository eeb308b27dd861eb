"""Tables out: whole or absent, safe to open in a spreadsheet, and unchanged when read back."""

import os
from collections.abc import Callable
from pathlib import Path

import polars as pl
import polars.selectors as cs

from rumorscope.errors import RumorscopeError
from rumorscope.files import replacing
from rumorscope.sources.cells import FORMULA, as_text

_SHEET_ROWS, _SHEET_COLUMNS, _CELL_LENGTH = 1_048_576, 16_384, 32_767
_NEGATIVE_NUMBER = r"^-\d+(?:\.\d+)?(?:[eE][+-]?\d+)?$"


def check_output(path: str | Path) -> None:
    """Refuse a path that `write_table` could not write, before the work of filling it."""
    path = Path(path)
    if path.suffix.lower() not in _WRITERS:
        raise RumorscopeError(f"{path} does not say which format to write. End it with one of {', '.join(_WRITERS)}.")
    folder = next(parent for parent in path.absolute().parents if os.path.lexists(parent))
    if not folder.is_dir() or not os.access(folder, os.W_OK | os.X_OK):
        raise RumorscopeError(f"{path} cannot be written: {folder} is not a folder that you can write to.")
    if path.is_dir():
        raise RumorscopeError(f"{path} is a folder. Name a file in it, such as {path / path.name}.")


def write_table(frame: pl.DataFrame, path: str | Path) -> None:
    path = Path(path)
    check_output(path)
    try:
        with replacing(path) as draft:
            _WRITERS[path.suffix.lower()](frame, draft)
    except OSError as error:
        raise RumorscopeError(
            f"{path} cannot be written ({error}). Close it if it is open, or free some space."
        ) from None


def to_csv(frame: pl.DataFrame) -> str:
    return _defused(frame).write_csv()


def _iso_times(frame: pl.DataFrame) -> pl.DataFrame:
    return frame.with_columns(
        cs.datetime(time_zone="*").dt.convert_time_zone("UTC").dt.to_string("%FT%T%.fZ"),
        cs.datetime(time_zone=None).dt.to_string("%FT%T%.f"),
    )


def _flat(frame: pl.DataFrame) -> pl.DataFrame:
    """Only numbers, booleans and text, with lists as JSON."""
    frame = _iso_times(frame).with_columns(cs.float().fill_nan(None))
    return frame.with_columns(as_text(c) for c in frame if not (c.dtype.is_numeric() or c.dtype == pl.Boolean))


def _defused(frame: pl.DataFrame) -> pl.DataFrame:
    """An apostrophe goes before whatever a spreadsheet would run. Reading takes it off again."""

    def defused(text: pl.Expr) -> pl.Expr:
        return (
            pl.when(text.str.contains(_NEGATIVE_NUMBER)).then(text).otherwise(text.str.replace(f"^({FORMULA})", "'$1"))
        )

    header = pl.DataFrame({"name": frame.columns}, {"name": pl.String}).select(defused(pl.col("name")))["name"]
    return _flat(frame).with_columns(defused(cs.string())).rename(dict(zip(frame.columns, header, strict=True)))


def _write_workbook(frame: pl.DataFrame, path: Path) -> None:
    import xlsxwriter

    # Excel keeps 15 digits of a number.
    long = [column for column in frame if column.dtype.is_integer() and (column.abs() >= 10**15).any()]
    frame = _flat(frame.with_columns(column.cast(pl.String) for column in long))
    _check_fits(frame)
    options = {"constant_memory": True, "nan_inf_to_errors": True, "use_zip64": True}
    with path.open("wb") as file, xlsxwriter.Workbook(file, options) as book:
        sheet = book.add_worksheet()
        # Left to itself, xlsxwriter turns some text into formulas and links.
        sheet.add_write_handler(str, lambda sheet, *cell: sheet.write_string(*cell))
        sheet.freeze_panes(1, 0)
        sheet.write_row(0, 0, frame.columns, book.add_format({"bold": True}))
        for number, row in enumerate(frame.iter_rows(), 1):
            sheet.write_row(number, 0, row)


def _check_fits(frame: pl.DataFrame) -> None:
    remedy = "Write .csv or .parquet instead."
    if frame.height >= _SHEET_ROWS or frame.width > _SHEET_COLUMNS:
        raise RumorscopeError(f"{frame.height:,} rows of {frame.width:,} columns do not fit an Excel sheet. {remedy}")
    for column in frame.select(cs.string()):
        # Excel counts an emoji as two characters.
        too_long = column.str.len_chars() + column.str.count_matches(r"[\x{10000}-\x{10FFFF}]") > _CELL_LENGTH
        if too_long.any():
            raise RumorscopeError(
                f"The {column.name} in row {too_long.arg_true()[0] + 2} is longer than the "
                f"{_CELL_LENGTH:,} characters that an Excel cell holds. {remedy}"
            )


_WRITERS: dict[str, Callable[[pl.DataFrame, Path], None]] = {
    # Without the byte order mark, Excel reads UTF-8 in the local code page.
    ".csv": lambda frame, path: _defused(frame).write_csv(path, include_bom=True),
    ".tsv": lambda frame, path: _defused(frame).write_csv(path, include_bom=True, separator="\t"),
    ".jsonl": lambda frame, path: _iso_times(frame).write_ndjson(path),
    ".parquet": lambda frame, path: frame.write_parquet(path),
    ".xlsx": _write_workbook,
}
