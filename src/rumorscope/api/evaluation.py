"""Results against known answers."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rumorscope.errors import RumorscopeError

if TYPE_CHECKING:
    import polars as pl

    from rumorscope.sources import Source


def evaluate(matches: Source, *, gold: Source) -> pl.DataFrame:
    """H@k, MRR and MAP of `match`'s output, given a table of each post's right claims (post_id, claim_id)."""
    import polars as pl

    from rumorscope.evaluation.ranking import ranking_measures
    from rumorscope.sources.table import read_columns

    names = {"post_id": "query", "claim_id": "answer"}
    ranked = read_columns(matches, *names, "rank").rename(names).with_columns(pl.col("rank").cast(float, strict=False))
    if ranked["rank"].has_nulls() or (ranked["rank"] < 1).any():
        raise RumorscopeError("Every match needs a rank of 1 or more. Give the output of `rumorscope match --top 10`.")
    return ranking_measures(ranked, read_columns(gold, *names).rename(names))


def kappa(table: Source, first: str, second: str) -> pl.DataFrame:
    """Cohen's kappa between two columns of labels, with its 95% interval. Case is ignored."""
    from rumorscope.debunking.agreement import cohens_kappa
    from rumorscope.sources.table import read_columns

    columns = read_columns(table, first, second)
    return cohens_kappa(columns[first].str.to_lowercase(), columns[second].str.to_lowercase())
