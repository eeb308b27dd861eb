"""JSON and JSON Lines as numbered records, and records as flat tables."""

import io
import json
import re
from collections.abc import Iterable, Iterator, Set
from itertools import chain, islice
from typing import Any

import polars as pl

from rumorscope.errors import RumorscopeError
from rumorscope.sources.cells import as_text, column_of
from rumorscope.sources.grids import ROW
from rumorscope.sources.inputs import JSON_SUFFIXES, File
from rumorscope.sources.notes import Notes
from rumorscope.sources.vocabulary import key

Record = dict[str, Any]

_OPENING = re.compile(rb'\s*(?:\{\s*["}]|\[\s*[{\]]|window\.YTD\.)')
_LINES = re.compile(rb"\s*(?:\{[^\n]*\}[ \t\r]*\n|\{[^\n]+\n\{|\[[^\n]*\][ \t\r]*\n\[)")
_ARCHIVE_PREFIX = re.compile(r"\s*(?:window\.YTD\.[\w.]+ *= *)?")
_ESCAPE = re.compile(r"\\(?:\\|x([0-9a-fA-F]{2}))")
_DECODER = json.JSONDecoder(strict=False)
_BATCH = 20_000
_FLATTENED_LEVELS = 4


def is_json(file: File) -> bool:
    return file.suffix in JSON_SUFFIXES or bool(_OPENING.match(file.data))


def unit(file: File) -> str:
    """What the numbers of this file's records count."""
    return "line" if _LINES.match(file.data) else "record"


def records(file: File, notes: Notes) -> Iterator[tuple[int, Any]]:
    if unit(file) == "line":
        return _lines(file, notes)
    return enumerate(chain.from_iterable(v if isinstance(v, list) else [v] for v in _documents(file)), 1)


def dig(value: Any, *path: str) -> Any:
    for step in path:
        value = value.get(step) if isinstance(value, dict) else None
    return value


def _lines(file: File, notes: Notes) -> Iterator[tuple[int, Any]]:
    for number, line in enumerate(io.BytesIO(file.data), 1):
        try:
            value = _DECODER.decode(line.decode())
        except (ValueError, RecursionError):
            if line.strip():
                notes.add(
                    "{n} [line is|lines are] not valid JSON and [was|were] skipped.", [f"{file.name}, line {number}"]
                )
            continue
        if isinstance(value, list):
            yield from ((number, item) for item in value)
        else:
            yield number, value


def _documents(file: File) -> Iterator[Any]:
    text = file.data.decode().rstrip()
    if "\\x" in text:
        # One version of Telegram Desktop writes control characters as \xNN.
        text = _ESCAPE.sub(lambda escape: f"\\u00{escape[1]}" if escape[1] else escape[0], text)
    position = 0
    while (gap := _ARCHIVE_PREFIX.match(text, position)) and gap.end() < len(text):
        try:
            value, position = _DECODER.raw_decode(text, gap.end())
        except ValueError as error:
            raise RumorscopeError(f"{file.name} is not valid JSON ({error}). Mend it or export it again.") from None
        except RecursionError:
            raise RumorscopeError(f"{file.name} is nested too deeply. Export it with one post a line.") from None
        yield value


def flattened(name: str, numbered: Iterable[tuple[int, Any]], known: Set[str], notes: Notes) -> pl.DataFrame:
    """A row for each object, with nested objects as dotted columns and the record's number in `ROW`."""
    objects = _unwrapped(name, numbered, known, notes)
    frames = []
    while batch := list(islice(objects, _BATCH)):
        numbers, items = zip(*batch, strict=True)
        columns = {column.name: column for column in _columns(items)}
        frames.append(pl.DataFrame({ROW: pl.Series(numbers, dtype=pl.UInt32), **columns}))
    types = {(column.name, column.dtype) for frame in frames for column in frame if column.count()}
    mixed = {name for name, dtype in types if any(name == other and dtype != its for other, its in types)}
    settled = {name: pl.String() if name in mixed else dtype for name, dtype in types}
    frames = [frame.with_columns(as_text(frame[name]) for name in mixed if name in frame) for frame in frames]
    frames = [frame.cast({name: settled[name] for name in frame.columns if name in settled}) for frame in frames]
    return pl.concat(frames, how="diagonal") if frames else pl.DataFrame(schema={ROW: pl.UInt32})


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


def _columns(items: Iterable[Record], prefix: str = "", level: int = 1) -> Iterator[pl.Series]:
    for field in dict.fromkeys(chain.from_iterable(items)):
        values = [item.get(field) for item in items]
        if level < _FLATTENED_LEVELS and dict in set(map(type, values)):
            yield from _columns([v if isinstance(v, dict) else {} for v in values], f"{prefix}{field}.", level + 1)
            values = [None if isinstance(value, dict) else value for value in values]
            if not any(values):
                continue
        yield column_of(prefix + field, values)
