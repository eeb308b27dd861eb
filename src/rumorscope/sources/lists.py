"""Text files with one entry a line, which may stand in for a table with one required column."""

import re
from collections.abc import Mapping, Sequence

import polars as pl

from rumorscope.sources import documents
from rumorscope.sources.grids import ROW
from rumorscope.sources.inputs import File
from rumorscope.sources.notes import Notes
from rumorscope.sources.table import Table, as_table, known_names
from rumorscope.sources.vocabulary import key

_STRINGS = re.compile(rb'\s*\[\s*"')


def as_table_or_list(part: File | Table, field: str, aliases: Mapping[str, Sequence[str]], notes: Notes) -> Table:
    if isinstance(part, File) and documents.is_json(part) and _STRINGS.match(part.data):
        entries = [str(entry) for _, entry in documents.records(part, notes)]
        return Table(part.name, pl.DataFrame({field: entries}).with_row_index(ROW, 1), "record")
    if isinstance(part, File) and part.suffix not in (".csv", ".tsv") and not documents.is_json(part):
        lines = re.split(r"\r\n?|\n", part.data.decode())
        names = known_names({field: aliases[field]})
        if not any(key(cell) in names for line in lines[:5] for cell in re.split(r"[,;\t|]", line)):
            frame = pl.DataFrame({field: lines}).with_row_index(ROW, 1)
            return Table(part.name, frame.filter(pl.col(field).str.strip_chars() != ""), "line")
    table = as_table(part, known_names(aliases), notes)
    table.refuse_overflow()
    return table
