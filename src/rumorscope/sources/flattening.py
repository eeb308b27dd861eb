"""JSON records as a table, with nested objects as dotted columns."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence, Set
from contextlib import suppress
from itertools import chain, islice
from typing import Any

import polars as pl
import polars.selectors as cs

from rumorscope.sources import documents
from rumorscope.sources.cells import as_text, column_name, column_of
from rumorscope.sources.documents import Record
from rumorscope.sources.grids import ROW
from rumorscope.sources.inputs import File
from rumorscope.sources.notes import Notes
from rumorscope.sources.vocabulary import key

_BATCH = 5_000
_FLAT_TYPES = (pl.String, pl.Int64, pl.Float64, pl.Boolean, pl.Null, pl.List(pl.String), pl.List(pl.Null))


def flattened(
    file: File, numbered: Iterable[tuple[int, Any]], known: Set[str], notes: Notes, *, only_known: bool = False
) -> pl.DataFrame:
    """A row for each object, with its number in `ROW`.

    With `only_known`, other columns are filled for the first rows only, which is enough to name them in a message.
    """
    objects = _unwrapped(file.name, numbered, known, notes)
    batch = list(islice(objects, _BATCH))
    if len(batch) == _BATCH and (frame := _flat_lines(file, batch)) is not None:
        return frame
    stems = {name[:length] for name in known for length in range(1, len(name))}
    frames: list[pl.DataFrame] = []
    while batch:
        numbers, items = zip(*batch, strict=True)
        columns = _columns(items, "", stems, known if only_known and frames else None)
        frames.append(pl.DataFrame({ROW: pl.Series(numbers, dtype=pl.UInt32), **{c.name: c for c in columns}}))
        batch = list(islice(objects, _BATCH))
    return _stacked(frames) if frames else pl.DataFrame(schema={ROW: pl.UInt32})


def _flat_lines(file: File, first: list[tuple[int, Record]]) -> pl.DataFrame | None:
    """The quick way, for a long file in which every line is one flat object."""
    if documents.unit(file) != "line" or any(dict in map(type, record.values()) for _, record in first):
        return None
    with suppress(pl.exceptions.PolarsError):
        frame = pl.read_ndjson(file.data, infer_schema_length=None).rename(column_name)
        is_flat = all(dtype in _FLAT_TYPES for dtype in frame.dtypes)
        # One float in a column makes floats of all its long ids.
        if is_flat and not any((column.abs() >= 2**53).any() for column in frame.select(cs.float())):
            return frame.with_row_index(ROW, 1)
    return None


def _stacked(frames: list[pl.DataFrame]) -> pl.DataFrame:
    """A column whose type differs between batches becomes text."""
    types = {(column.name, column.dtype) for frame in frames for column in frame if column.count()}
    mixed = {name for name, count in Counter(name for name, _ in types).items() if count > 1}
    settled = {name: pl.String() if name in mixed else dtype for name, dtype in types}
    frames = [frame.with_columns(as_text(frame[name]) for name in mixed if name in frame) for frame in frames]
    return pl.concat(
        [frame.cast({name: settled[name] for name in frame.columns if name in settled}) for frame in frames],
        how="diagonal",
    )


def _unwrapped(
    name: str, numbered: Iterable[tuple[int, Any]], known: Set[str], notes: Notes
) -> Iterator[tuple[int, Record]]:
    """Objects, taken out of an envelope such as `{"posts": [...], "comments": [...]}` where there is one."""
    enveloped, count = None, 0
    for number, record in numbered:
        if not isinstance(record, dict):
            notes.add("{n} JSON [value is not an object|values are not objects] and [was|were] skipped.", [name])
            continue
        if enveloped is None:
            inner = max((_known_fields(items[0], known) for items in _lists(record)), default=-1)
            enveloped = inner > _known_fields(record, known) or (inner >= 0 and len(record) == 1)
        if not enveloped:
            yield number, record
            continue
        for item in chain.from_iterable(_lists(record)):
            count += 1
            yield count, item


def _lists(record: Record) -> list[list[Record]]:
    return [v for v in record.values() if isinstance(v, list) and v and all(isinstance(item, dict) for item in v)]


def _known_fields(record: Record, known: Set[str]) -> int:
    return sum(key(field) in known for field, value in record.items() if not isinstance(value, list | dict))


def _columns(items: Sequence[Record], prefix: str, stems: Set[str], wanted: Set[str] | None) -> Iterator[pl.Series]:
    """Only objects that lead to a known column are opened: others may have new keys in every record."""
    for field in dict.fromkeys(chain.from_iterable(items)):
        name = prefix + field
        opens = bool(key(field)) and key(name) in stems
        if not (opens or wanted is None or key(name) in wanted):
            continue
        values = [item.get(field) for item in items]
        if opens and dict in set(map(type, values)):
            yield from _columns([v if isinstance(v, dict) else {} for v in values], f"{name}.", stems, wanted)
            values = [None if isinstance(value, dict) else value for value in values]
            if not any(values):
                continue
        yield column_of(name, values)
