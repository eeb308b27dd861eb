"""Kruskal-Wallis and Dunn's tests of the indices, with the debunking post as the unit."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
import polars as pl
from scipy.special import chdtrc, ndtr

from rumorscope.debunking.indices import INDICES
from rumorscope.debunking.tally import ORDER
from rumorscope.schema import NO_METHOD, REPLY_STANCES

KRUSKAL_WALLIS = {
    **dict.fromkeys(("claim", "across", "index"), pl.String),
    **dict.fromkeys(("posts", "left_out", "df"), pl.Int64),
    **dict.fromkeys(("h", "p", "epsilon_squared"), pl.Float64),
    "note": pl.String,
}
DUNN = {
    **dict.fromkeys(("claim", "across", "index", "method", "other"), pl.String),
    **dict.fromkeys(("z", "p", "p_bonferroni"), pl.Float64),
}
SMALL_GROUP = 5


def rank_tests(posts: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The Kruskal-Wallis table and Dunn's, across methods and across kinds of combination."""
    overall, pairwise = [], []
    for about, groups, counts in _samples(posts.filter(pl.col("method") != NO_METHOD)):
        for name, index in INDICES.items():
            # Equal fractions must tie, whichever way their last bit was rounded.
            values = index(counts).round(12)
            defined = ~np.isnan(values)
            test, pairs = _tests(values[defined], groups[defined])
            overall.append(
                about | {"index": name, "posts": int(defined.sum()), "left_out": int((~defined).sum())} | test
            )
            pairwise += [about | {"index": name} | pair for pair in pairs]
    return pl.DataFrame(overall, KRUSKAL_WALLIS), pl.DataFrame(pairwise, DUNN)


def _samples(debunks: pl.DataFrame) -> Iterator[tuple[dict, np.ndarray, np.ndarray]]:
    for across, column in (("methods", "method"), ("combinations", "parts")):
        posts = debunks.drop_nulls(column).with_columns(group=pl.col(column).cast(pl.Enum(ORDER)).to_physical())
        for table in (posts.with_columns(claim=None), posts):
            for (claim,), part in table.group_by("claim", maintain_order=True):
                yield {"claim": claim, "across": across}, part["group"].to_numpy(), part[list(REPLY_STANCES)].to_numpy()


def _tests(values: np.ndarray, groups: np.ndarray) -> tuple[dict, list[dict]]:
    present, groups, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    _, level, ties = np.unique(values, return_inverse=True, return_counts=True)
    if len(present) < 2 or len(ties) < 2:
        return {"note": "There is nothing to compare: fewer than two groups, or every post has the same value."}, []
    ranks = (np.cumsum(ties) - (ties - 1) / 2)[level]
    means = np.bincount(groups, ranks) / sizes
    variance = ranks.var(ddof=1)  # The variance of the mid-ranks holds the correction for ties.
    h, df = (sizes * (means - ranks.mean()) ** 2).sum() / variance, len(present) - 1
    note = f"A group has under {SMALL_GROUP} posts, so p is rough." if sizes.min() < SMALL_GROUP else None
    pairs = list(combinations(range(len(present)), 2))
    dunn = []
    for one, other in pairs:
        z = (means[one] - means[other]) / np.sqrt(variance * (1 / sizes[one] + 1 / sizes[other]))
        p = 2 * ndtr(-abs(z))
        names = {"method": ORDER[present[one]], "other": ORDER[present[other]]}
        dunn.append(names | {"z": z, "p": p, "p_bonferroni": min(p * len(pairs), 1.0)})
    return {"h": h, "df": df, "p": chdtrc(df, h), "epsilon_squared": h / (len(values) - 1), "note": note}, dunn
