"""Known claims, and what the authorities said of them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from rumorscope.api import inputs
from rumorscope.errors import RumorscopeError

if TYPE_CHECKING:
    import polars as pl

    from rumorscope.sources import Source


def match(
    *posts: Source,
    claims: Source | None = None,
    claim: str | Sequence[str] | None = None,
    top: int | None = None,
    method: str = "hybrid",
    model: str | Path = "fast",
    ray: str | None = None,
    columns: Mapping[str, str] | None = None,
    timezone: str | None = None,
    date_order: inputs.DateOrder | None = None,
) -> pl.DataFrame:
    """The known claims that each post is about. With `top`, that many for every post, however unlikely."""
    from rumorscope.cluster.connection import on_cluster
    from rumorscope.matching.matcher import Matcher
    from rumorscope.models.stance import stance_model

    if top is not None and top < 1:
        raise RumorscopeError(f"top must be 1 or more, not {top}.")
    with on_cluster(ray):
        catalogue, table = inputs.claims(claims, claim), inputs.posts(posts, columns, timezone, date_order).table
        return Matcher(catalogue, stance_model(model), method).match(table, top)


def verify(
    *posts: Source,
    claims: Source | None = None,
    claim: str | Sequence[str] | None = None,
    authorities: Source | None = None,
    model: str | Path = "fast",
    ray: str | None = None,
    columns: Mapping[str, str] | None = None,
    timezone: str | None = None,
    date_order: inputs.DateOrder | None = None,
) -> pl.DataFrame:
    """Whether the listed authorities confirmed or denied each claim, and in which posts. Without a list, candidates."""
    from rumorscope.analysis.verification import verification_of
    from rumorscope.cluster.connection import on_cluster
    from rumorscope.models.stance import stance_model

    with on_cluster(ray):
        catalogue, table = inputs.claims(claims, claim), inputs.posts(posts, columns, timezone, date_order).table
        return verification_of(table, catalogue, inputs.speakers(authorities, table, catalogue), stance_model(model))
