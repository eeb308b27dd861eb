"""Ids as text: what spreadsheets do to them, what can be mended, and a stand-in where there is none."""

import string
from decimal import Decimal
from hashlib import blake2b

import polars as pl

from rumorscope.sources import cells

_EXPONENT = r"^[0-9](?:[.,][0-9]+[eE]\+?|[eE]\+)[0-9]{1,2}$"
_IN_ADDRESS = r"/(?:status|statuses|detail|video|posts)/([0-9]{12,})"
_BASE62 = string.digits + string.ascii_lowercase + string.ascii_uppercase
# Excel keeps 15 digits and a float 15 to 17. The last of them may have been rounded up.
SURE_DIGITS = 14


def digest(frame: pl.DataFrame) -> pl.Series:
    """A hash of each row that stays the same on every machine and in every version."""
    rows = frame.select(pl.concat_str(pl.all().cast(pl.String).fill_null(""), separator="\x1f").cast(pl.Binary))
    return pl.Series([blake2b(row, digest_size=8).hexdigest() for row in rows.to_series()], dtype=pl.String)


def tidied(column: pl.Series) -> pl.Series:
    """Without the quotes that guard an id from spreadsheets, and without the `.0` or exponent that they add."""
    if not column.str.contains(r"""["'.+]""").any():
        return column
    column = column.str.replace(r"""^(?:=?"(.*)"|'([0-9]+)|([0-9]+)\.0+)$""", "$1$2$3").replace("", None)
    exponents = column.set(~is_coarse(column), None)
    return cells.translated(exponents, _expanded).fill_null(column)


def _expanded(text: str) -> str:
    number = Decimal(text.replace(",", "."))
    digits, kept = str(int(number)), len(number.as_tuple().digits)
    # Excel turns to exponents at 12 digits; a shorter number is whole.
    return digits if kept >= min(len(digits), SURE_DIGITS) or len(digits) < 12 else text


def is_coarse(column: pl.Series) -> pl.Series:
    """Ids such as 1.23457E+18, which stand for any of a vast number of posts."""
    return column.str.contains(_EXPONENT).fill_null(False)


def is_rounded(written: pl.Series, tidy: pl.Series) -> pl.Series:
    """Which ids lost digits: those written as floats, and all long ones if they all end in zeros."""
    long = tidy.str.contains(r"^[0-9]{16,}$").fill_null(False)
    rounded = is_coarse(tidy)
    if not long.any():
        return rounded
    for kept in (15, 17):
        tails = tidy.filter(long).str.slice(kept)
        if not tails.str.contains("[1-9]").any() and tails.str.len_bytes().sum() >= 4:
            return rounded | (long & (tidy.str.len_bytes() > kept))
    was_float = written.str.contains(r"[.,eE]") & (tidy.cast(pl.Float64, strict=False) > 2**53)
    return rounded | (long & was_float).fill_null(False)


def rebuilt(rounded: pl.Series, url: pl.Series, bid: pl.Series) -> pl.Series:
    """The whole id from the post's address or Weibo's short id, where that agrees with what is left of it."""
    whole = url.str.extract(_IN_ADDRESS).fill_null(cells.translated(bid, _from_bid))
    ratio = whole.cast(pl.Float64, strict=False) / rounded.str.replace(",", ".").cast(pl.Float64, strict=False)
    return whole.set(((ratio - 1).abs() > 0.005).fill_null(True), None)


def _from_bid(bid: str) -> str | None:
    """From the right, each four digits in base 62 are seven decimal ones."""
    if not set(bid) <= set(_BASE62):
        return None
    return str(sum(_BASE62.index(c) * 62 ** (i % 4) * 10 ** (7 * (i // 4)) for i, c in enumerate(reversed(bid))))
