"""Delimited text and worksheets: find the header, and put each row under the header that governs it."""

import csv
import io
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from contextlib import suppress
from itertools import islice

import fastexcel
import polars as pl

from rumorscope.errors import RumorscopeError
from rumorscope.excerpts import excerpt
from rumorscope.sources.cells import FORMULA, PADDING, column_name
from rumorscope.sources.inputs import File
from rumorscope.sources.notes import Notes
from rumorscope.sources.vocabulary import key

ROW = "\0row"
SURPLUS = "\0surplus "
_HEADER_SEARCH = 50
_SEPARATORS = ",\t;|"
_NO_SEPARATOR = "\x1f"
_BATCH = 50_000

Row = Sequence[str | None]

csv.field_size_limit(2**31 - 1)


def read_delimited(file: File, known: Set[str], notes: Notes) -> pl.DataFrame:
    """The cells as text, with each row's number in `ROW` and cells beyond the header in `SURPLUS` columns."""
    # Crawlers that append to a file write a byte order mark each time.
    data = file.data.replace("\n\ufeff".encode(), b"\n")
    head = data[: 2**18].decode(errors="ignore")
    tops = {
        mark: list(islice(csv.reader(io.StringIO(head, newline=""), delimiter=mark), _HEADER_SEARCH))
        for mark in _SEPARATORS
    }
    separator = max(tops, key=lambda mark: _find_header(tops[mark], known)[0])
    start = _find_header(tops[separator], known)[1]
    header = tops[separator][start] or [""]
    _note_titles(file.name, tops[separator][:start], notes)
    spaced = len(header) > 1 and all(cell.startswith(" ") for cell in header[1:])
    separator = separator if len(header) > 1 else _NO_SEPARATOR
    frame = None
    if start == 0 and not spaced and "\r" not in head.replace("\r\n", "").rstrip("\r"):
        frame = _regular(data, separator, header)
    if frame is None:
        frame = _irregular(file.name, data, separator, start, spaced)
    return _without_blanks(frame).with_columns(pl.exclude(ROW).str.replace(f"^'({FORMULA})", "$1"))


def read_workbook(file: File, known: Set[str], notes: Notes) -> Iterator[tuple[str, pl.DataFrame]]:
    try:
        book = fastexcel.read_excel(file.data)
        sheets = [book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string") for name in book.sheet_names]
        grids = {sheet.name: sheet.to_polars() for sheet in sheets if sheet.height}
    except fastexcel.FastExcelError:
        raise RumorscopeError(f"{file.name} is not a workbook that can be opened. Save it again as .xlsx.") from None
    for sheet, grid in grids.items():
        name = f"{file.name}, sheet {sheet}" if len(grids) > 1 else file.name
        top = grid.head(_HEADER_SEARCH).rows()
        start = _find_header(top, known)[1]
        _note_titles(name, top[:start], notes)
        yield name, _without_blanks(_under_headers(grid.iter_rows(), start))


def _filled(row: Row) -> list[str]:
    return [cell for cell in row if cell and cell.strip(PADDING)]


def _find_header(rows: Sequence[Row], known: Set[str]) -> tuple[tuple[int, int], int]:
    """The score and index of the row that names the most known columns; failing that, of the first full row."""
    best, widest = ((0, 0), 0), 0
    for index, row in enumerate(rows):
        cells = _filled(row)
        named = len({key(cell) for cell in cells if len(cell) < 100} & known)
        # One known word in a row no wider than an earlier one is a value, such as "comment".
        plausible = named > 1 or (len(cells) > widest and (named == 1 or widest < 2))
        if plausible and (named > best[0][0] or (named == best[0][0] < 2 and len(cells) > best[0][1])):
            best = (named, len(cells)), index
        widest = max(widest, len(cells))
    # Of several headers, a later one may be the richest.
    score, index = best
    return score, next((n for n, row in enumerate(rows[:index]) if _is_header(row, set(_filled(rows[index])))), index)


def _is_header(row: Row, names: set[str]) -> bool:
    """Whether a row repeats a header with these names, perhaps with columns added or dropped."""
    if names.isdisjoint(row):
        return False
    shared = len(names.intersection(row))
    return shared >= min(2, len(names)) and 2 * shared > min(len(names), len(_filled(row)))


def _note_titles(name: str, rows: Sequence[Row], notes: Notes) -> None:
    titles = [f'{name}, "{excerpt(" ".join(cells))}"' for row in rows if (cells := _filled(row))]
    notes.add("{n} [line|lines] above the header [was|were] skipped.", titles)


def _names(header: Row) -> list[str]:
    names: dict[str, None] = {}
    for number, cell in enumerate(header, 1):
        name = column_name((cell or "").strip(PADDING)) or f"(column {number})"
        names[f"{name} (column {number})" if name in names else name] = None
    return list(names)


def _regular(data: bytes, separator: str, header: Row) -> pl.DataFrame | None:
    """The quick way, for a file with one header and rows that fit it."""
    with suppress(pl.exceptions.PolarsError):
        schema = dict.fromkeys(_names(header), pl.String)
        frame = pl.read_csv(data, separator=separator, has_header=False, schema=schema).slice(1)
        if not any(column.is_in(_filled(header)).any() for column in frame[:, :3]):
            return frame.with_row_index(ROW, 2)
    return None


def _irregular(name: str, data: bytes, separator: str, start: int, spaced: bool) -> pl.DataFrame:
    # Writers of tab-separated files and plain lists often leave quotation marks as they are.
    for quoted in (True, False) if separator in ("\t", _NO_SEPARATOR) else (True,):
        rows = csv.reader(
            io.TextIOWrapper(io.BytesIO(data), encoding="utf-8", newline=""),
            delimiter=separator,
            skipinitialspace=spaced,
            quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
            strict=True,
        )
        with suppress(csv.Error):
            return _under_headers(rows, start)
    raise RumorscopeError(
        f"{name}, line {rows.line_num} or above: a cell opens with a quotation mark and does not end with one. "
        'Put the whole cell in quotes and double those inside it (""), or export the file again.'
    )


def _under_headers(rows: Iterable[Row], start: int) -> pl.DataFrame:
    """A row follows the header above it, unless it is as wide as another: crawlers mix layouts in one file."""
    numbered = islice(enumerate(rows, 1), start, None)
    header = tuple(next(numbered)[1]) or ("",)
    names, by_width = set(_filled(header)), {len(header): header}
    groups: dict[tuple[Row, int], list[tuple[int, Row]]] = defaultdict(list)
    blocks: list[tuple[Row, int, pl.DataFrame]] = [(header, len(header), _block([], len(header)))]
    for number, row in numbered:
        if _is_header(row, names):
            header = by_width[len(row)] = tuple(row)
            continue
        group = groups[header, len(row)]
        group.append((number, row))
        if len(group) == _BATCH:
            blocks.append((header, len(row), _block(groups.pop((header, len(row))), len(row))))
    blocks += [(header, width, _block(group, width)) for (header, width), group in groups.items()]
    named = [_named(block, own if len(own) == width else by_width.get(width, own)) for own, width, block in blocks]
    return pl.concat(named, how="diagonal").sort(ROW)


def _block(group: list[tuple[int, Row]], width: int) -> pl.DataFrame:
    cells = [pl.Series(str(index), [row[index] for _, row in group], pl.String) for index in range(width)]
    return pl.DataFrame([pl.Series(ROW, [number for number, _ in group], pl.UInt32), *cells])


def _named(block: pl.DataFrame, header: Row) -> pl.DataFrame:
    names = [ROW, *_names(header), *(f"{SURPLUS}{number}" for number in range(1, block.width))]
    return block.rename(dict(zip(block.columns, names, strict=False)))


def _without_blanks(frame: pl.DataFrame) -> pl.DataFrame:
    filled = frame.select((pl.exclude(ROW).str.strip_chars(PADDING) != "").fill_null(False))
    unused = [column.name for column in filled if column.name.startswith(("(column ", SURPLUS)) and not column.any()]
    return frame.filter(filled.select(pl.any_horizontal(pl.all())).to_series()).drop(unused)
