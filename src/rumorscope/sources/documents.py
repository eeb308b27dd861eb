"""JSON and JSON Lines as numbered records."""

import io
import json
import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

from rumorscope.errors import RumorscopeError
from rumorscope.sources.inputs import JSON_SUFFIXES, File
from rumorscope.sources.notes import Notes

Record = dict[str, Any]

_OPENING = re.compile(rb'\s*(?:\{\s*["}]|\[\s*[{\]]|window\.YTD\.)')
_LINES = re.compile(rb"\s*(?:\{[^\n]*\}[ \t\r]*\n|\{[^\n]+\n\{|\[[^\n]*\][ \t\r]*\n\[)")
_ARCHIVE_PREFIX = re.compile(r"\s*(?:window\.YTD\.[\w.]+ *= *)?")
_ESCAPE = re.compile(r"\\(?:\\|x([0-9a-fA-F]{2}))")
_DECODER = json.JSONDecoder(strict=False)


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
