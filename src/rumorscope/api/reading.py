"""Exports and catalogues as the other functions read them."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from rumorscope.api import inputs
from rumorscope.errors import RumorscopeError

if TYPE_CHECKING:
    import polars as pl

    from rumorscope.sources import Source


def read(
    *posts: Source,
    claims: Source | None = None,
    columns: Mapping[str, str] | None = None,
    timezone: str | None = None,
    date_order: inputs.DateOrder | None = None,
) -> pl.DataFrame:
    """Exports as one table of posts or, given `claims`, a catalogue as the table of claims."""
    if claims is None:
        return inputs.posts(posts, columns, timezone, date_order).table
    if posts:
        raise RumorscopeError("Give either posts or claims to read, not both.")
    return inputs.claims(claims, None)
