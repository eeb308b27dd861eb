"""How high a ranking puts the right answers."""

import numpy as np
import polars as pl

from rumorscope.errors import RumorscopeError

DRAWS = 2000


def ranking_measures(ranked: pl.DataFrame, gold: pl.DataFrame) -> pl.DataFrame:
    """H@k, MRR, MAP and R@5, each with a 95% bootstrap interval over the queries in `gold`.

    `ranked` has query, answer and rank; `gold` has query and answer. An answer that is not ranked counts as missed.
    """
    gold = gold.drop_nulls().unique()
    if gold.join(ranked, "query", how="semi").is_empty():
        raise RumorscopeError(
            "No post with a known answer is among the matches. Check that both files use the same ids."
        )
    best = ranked.group_by("query", "answer").agg(pl.min("rank"))
    rank = pl.col("rank").fill_null(float("inf"))
    precision = pl.int_range(1, pl.len() + 1) / rank
    by_query = (
        gold.join(best, ["query", "answer"], how="left")
        .sort("query", "rank", nulls_last=True)
        .group_by("query", maintain_order=True)
        .agg(
            *((rank.min() <= k).alias(f"H@{k}") for k in (1, 5, 10)),
            (1 / rank.min()).alias("MRR"),
            precision.mean().alias("MAP"),
            (precision * (rank <= 5)).mean().alias("MAP@5"),
            (rank <= 5).mean().alias("R@5"),
        )
        .drop("query")
    )
    values, random = by_query.to_numpy().astype(float), np.random.default_rng(0)
    draws = [values[random.integers(len(values), size=len(values))].mean(axis=0) for _ in range(DRAWS)]
    low, high = np.quantile(draws, [0.025, 0.975], axis=0)
    return pl.DataFrame(
        {"measure": by_query.columns, "value": values.mean(axis=0), "low": low, "high": high, "n": len(values)}
    )
