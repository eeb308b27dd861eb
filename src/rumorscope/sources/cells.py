"""Cells of any type as text, and text as the counts and flags that people write."""

import json
import re
import unicodedata
from collections.abc import Callable, Sequence
from typing import Any

import polars as pl

from rumorscope.sources import vocabulary

PADDING = " \t\r\n\x00\xa0\u200b\u3000\ufeff"
# What a spreadsheet would run. Apostrophes count too, so that escaping with one more can always be undone.
FORMULA = r"'*[=+\-@\t\r]"
_GROUPED = re.compile(r"-?\d{1,3}([,. '’٬])\d{3}(?:\1\d{3})*(?:[.,]0+)?")
_SCALED = re.compile(r"(-?\d+(?:[.,]\d+)?(?:e\+?\d{1,2})?) ?(\w?)\+?")
_SLICE = 50_000
_NATIVE = {str: pl.String, int: pl.Int64, float: pl.Float64, bool: pl.Boolean}


def column_name(name: object) -> str:
    """Polars would take `*` and `^...$` for patterns."""
    return re.sub(r"(?s)^(\*|\^.*\$)$", r"(\1)", _spelled(name))


def column_of(name: str, values: Sequence[Any]) -> pl.Series:
    """A typed column where the values share a type, else text, so that no long id passes through a float."""
    name = column_name(name)
    types = set(map(type, values)) - {type(None)} or {str}
    if len(types) == 1 and (dtype := _NATIVE.get(types.pop())):
        try:
            return pl.Series(name, values, dtype)
        except (TypeError, OverflowError, UnicodeError):
            pass
    return pl.Series(name, [None if value is None else _spelled(value) for value in values], pl.String)


def _spelled(value: object) -> str:
    nested = isinstance(value, list | dict | bool)
    text = json.dumps(value, ensure_ascii=False, default=str) if nested else str(value)
    # Exports that cut a text in the middle of an emoji leave half of a surrogate pair.
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def as_text(column: pl.Series) -> pl.Series:
    """Lists and structs become JSON."""
    if column.dtype.is_nested() or column.dtype in (pl.Object, pl.Binary, pl.Duration):
        return column_of(column.name, column.to_list()).cast(pl.String)
    return (column.fill_nan(None) if column.dtype.is_float() else column).cast(pl.String)


def trimmed(column: pl.Series) -> pl.Series:
    """Text without padding, and null where the cell is blank."""
    return as_text(column).str.strip_chars(PADDING).replace("", None)


def composed(text: pl.Expr) -> pl.Expr:
    """One spelling for texts that look the same."""
    return text.str.normalize("NFC").str.replace_many({"\xa0": " ", "\r\n": "\n"})


def translated(column: pl.Series, translate: Callable[[str], Any], dtype: type[pl.DataType] = pl.String) -> pl.Series:
    """Apply a Python function once to each distinct value. A long column goes in slices, which bounds the memory."""
    if len(column) > _SLICE:
        slices = (column.slice(start, _SLICE) for start in range(0, len(column), _SLICE))
        return pl.concat([translated(part, translate, dtype) for part in slices], rechunk=True)
    values = column.drop_nulls().unique()
    if values.is_empty():
        return pl.Series(column.name, dtype=dtype).extend_constant(None, len(column))
    results = pl.Series([translate(value) for value in values], dtype=dtype)
    return column.replace_strict(values, results, default=None, return_dtype=dtype)


def is_missing(column: pl.Series) -> pl.Series:
    return column.str.to_lowercase().is_in(vocabulary.load("words")["missing"]).fill_null(True)


def counts(column: pl.Series) -> pl.Series:
    plain = column.cast(pl.Int64, strict=False)
    return plain.fill_null(translated(column.set(plain.is_not_null(), None), _count, pl.Int64))


def _count(text: str) -> int | None:
    text = unicodedata.normalize("NFKC", text).lower()
    scales = {"": 1, **vocabulary.load("words")["scales"]}
    # A count is whole, so 1.234 can only mean a thousand and more.
    if grouped := _GROUPED.fullmatch(text):
        text = text.replace(grouped[1], "")
    if not (scaled := _SCALED.fullmatch(text)) or scaled[2] not in scales:
        return None
    number = round(float(scaled[1].replace(",", ".")) * scales[scaled[2]], 3)
    return int(number) if number.is_integer() and abs(number) < 2**53 else None


def flags(column: pl.Series) -> pl.Series:
    words = vocabulary.meanings("words", "flags")
    return translated(column, lambda word: words.get(vocabulary.key(word.removesuffix(".0")))) == "yes"
