"""Any source as tables whose columns are found by name and whose rows can be named in a message."""

import difflib
import io
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import polars as pl

from rumorscope.errors import RumorscopeError
from rumorscope.excerpts import excerpt
from rumorscope.sources import Source, cells, documents, grids
from rumorscope.sources.flattening import flattened
from rumorscope.sources.grids import ROW, SURPLUS
from rumorscope.sources.inputs import WORKBOOK_SUFFIXES, File, Unrecognised, files_in
from rumorscope.sources.notes import EXAMPLES, Notes
from rumorscope.sources.vocabulary import key

if TYPE_CHECKING:
    import pandas as pd

MAX_TEXT_LENGTH = 1_000_000
_WEB_PAGE = re.compile(rb"\s*<(?:!doctype|html|\?xml)", re.IGNORECASE)
T = TypeVar("T")


@dataclass(frozen=True)
class Table:
    name: str
    frame: pl.DataFrame
    unit: str = "row"

    @cached_property
    def columns(self) -> list[str]:
        return [name for name in self.frame.columns if not name.startswith((ROW, SURPLUS))]

    @cached_property
    def _by_key(self) -> dict[str, str]:
        return {key(name): name for name in reversed(self.columns)}

    def find(self, *names: str) -> str | None:
        """The column with the first of these names that the table has, whatever its case and spacing."""
        found = (name if name in self.frame else self._by_key.get(key(name)) for name in names)
        return next(filter(None, found), None)

    def require(self, *names: str, remedy: str = "") -> str:
        if found := self.find(*names):
            return found
        listed = ", ".join(excerpt(name, 30) for name in self.columns[:40]) + ", …" * (len(self.columns) > 40)
        close = difflib.get_close_matches(key(names[0]), self._by_key, n=1)
        advice = f'Rename "{self._by_key[close[0]]}" if that is the one.' if close else "Add it to the header row."
        raise Unrecognised(f'{self.name} has no "{names[0]}" column. It has: {listed or "none"}. {remedy or advice}')

    def text(self, column: str | None) -> pl.Series:
        """A column as trimmed text; null where it is blank, or absent."""
        if column is None:
            return pl.repeat(None, self.frame.height, dtype=pl.String, eager=True)
        text = cells.trimmed(self.frame[column])
        if (text.str.len_bytes() > MAX_TEXT_LENGTH).any():
            self.refuse(
                text.str.len_chars() > MAX_TEXT_LENGTH,
                text,
                f"is longer than {MAX_TEXT_LENGTH:,} characters. Shorten it, or look for an unclosed quotation mark.",
            )
        return text

    def select(self, aliases: Mapping[str, Sequence[str]], required: Iterable[str] = ()) -> pl.DataFrame:
        """A text column for each field, from the column with its name or else with one of its aliases."""
        for field in required:
            self.require(field, *aliases[field])
        return pl.DataFrame({field: self.text(self.find(field, *names)) for field, names in aliases.items()})

    def filter(self, where: pl.Series) -> "Table":
        return Table(self.name, self.frame.filter(where), self.unit)

    def places(self, where: pl.Series, values: pl.Series | None = None) -> list[str]:
        indices = where.arg_true().head(EXAMPLES)
        # A table pooled from many files spells out each row's place.
        rows = self.frame[ROW].gather(indices)
        places = [row if isinstance(row, str) else f"{self.name}, {self.unit} {row}" for row in rows]
        if values is None:
            return places
        shown = values.gather(indices).fill_null("")
        return [f'{place}, {values.name} "{excerpt(value)}"' for place, value in zip(places, shown, strict=True)]

    def note(self, notes: Notes, sentence: str, where: pl.Series, values: pl.Series | None = None) -> None:
        notes.add(sentence, self.places(where, values), int(where.sum()))

    def refuse(self, where: pl.Series, values: pl.Series | None, problem: str) -> None:
        if count := int(where.sum()):
            others = f" {count:,} {self.unit}s have this problem." if count > 1 else ""
            raise RumorscopeError(f"{self.places(where, values)[0]} {problem}{others}")

    def overflowing(self) -> pl.Series:
        """Which rows have more cells than their header."""
        surplus = [self.text(name).is_not_null() for name in self.frame.columns if name.startswith(SURPLUS)]
        return self.frame.select(pl.any_horizontal(pl.col(ROW).is_null(), *surplus)).to_series()

    def refuse_overflow(self) -> None:
        self.refuse(self.overflowing(), None, "has more cells than the header. Put text with a comma in quotes.")


def read_columns(source: Source, *names: str) -> pl.DataFrame:
    """The named columns of any table as trimmed text, null where blank."""
    aliases: dict[str, list[str]] = {name: [] for name in names}
    return pl.concat(read_tables(source, aliases, lambda table: table.select(aliases, required=names)))


def read_tables(
    source: Source, aliases: Mapping[str, Sequence[str]], read: Callable[[Table], T], notes: Notes | None = None
) -> list[T]:
    """Apply `read` to each table in a source. What was passed over goes into `notes`, or else to the log."""
    known, found = known_names(aliases), notes or Notes()

    def read_part(part: File | Table) -> T:
        table = as_table(part, known, found)
        table.refuse_overflow()
        return read(table)

    results = read_parts(source, known, found, read_part)
    if notes is None:
        found.log()
    return results


def known_names(*aliases: Mapping[str, Sequence[str]]) -> frozenset[str]:
    return frozenset(key(name) for fields in aliases for field, names in fields.items() for name in (field, *names))


def read_parts(source: Source, known: Set[str], notes: Notes, read: Callable[[File | Table], T]) -> list[T]:
    """Apply `read` to each UTF-8 file or ready table. Parts that hold something else are noted, unless all do."""
    results, refusals = [], []
    for part in _parts(source, known, notes):
        try:
            results.append(read(_decoded(part, notes) if isinstance(part, File) else part))
        except Unrecognised as refusal:
            refusals.append(refusal)
    if not results:
        raise refusals[0] if refusals else RumorscopeError(f"{source} holds no table. Name a CSV, JSON or Excel file.")
    notes.add("{n} [file or sheet was|files or sheets were] skipped.", [str(r).split(". ")[0] for r in refusals])
    return results


def as_table(part: File | Table, known: Set[str], notes: Notes) -> Table:
    if isinstance(part, Table):
        return part
    if documents.is_json(part):
        frame = flattened(part, documents.records(part, notes), known, notes)
        return Table(part.name, frame, documents.unit(part))
    return Table(part.name, grids.read_delimited(part, known, notes))


def _decoded(file: File, notes: Notes) -> File:
    file = file.as_utf8(notes)
    if file.data.startswith(b"```"):
        # Copied from a chat or a README with its code fence.
        file = File(file.name, file.data.partition(b"\n")[2].rstrip().removesuffix(b"```"))
    if not file.data or file.data.isspace():
        raise Unrecognised(f"{file.name} is empty. Export it again.")
    if _WEB_PAGE.match(file.data):
        raise Unrecognised(f"{file.name} is a web page or XML. Export the data as JSON or CSV.")
    return file


def _parts(source: Source, known: Set[str], notes: Notes) -> Iterator[File | Table]:
    if not isinstance(source, str | Path):
        frame = source if isinstance(source, pl.DataFrame) else _from_pandas(source)
        yield Table("the data frame", frame.with_row_index(ROW, 1))
        return
    for file in files_in(source, notes):
        if file.data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")) or file.suffix in WORKBOOK_SUFFIXES:
            yield from (Table(name, frame) for name, frame in grids.read_workbook(file, known, notes))
        elif file.data.startswith(b"PAR1") or file.suffix == ".parquet":
            yield Table(file.name, _from_parquet(file).with_row_index(ROW, 1))
        else:
            yield file


def _from_parquet(file: File) -> pl.DataFrame:
    try:
        return pl.read_parquet(io.BytesIO(file.data))
    except (pl.exceptions.PolarsError, OSError):
        raise RumorscopeError(f"{file.name} is not a whole Parquet file. Export it again.") from None


def _from_pandas(frame: "pd.DataFrame") -> pl.DataFrame:
    """Column by column, since `pl.from_pandas` needs pyarrow and refuses a column of mixed types."""
    if not hasattr(frame, "iloc"):
        raise RumorscopeError(
            f"A {type(frame).__name__} cannot be read. Give a path, or a Polars or pandas data frame."
        )
    if any(frame.index.names) and not set(frame.index.names) & set(frame.columns):
        frame = frame.reset_index()
    columns = {str(name): column.astype(object).where(column.notna(), None) for name, column in frame.items()}
    return pl.DataFrame([cells.column_of(name, column.tolist()) for name, column in columns.items()])
