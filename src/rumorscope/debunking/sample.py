"""A random sample of replies for people to check."""

import hashlib

import polars as pl

from rumorscope.schema import method_of


def sample(replies: pl.DataFrame, size: int) -> pl.DataFrame:
    """About `size` replies in random order, with an equal number from each method as far as it has them.

    A reply's lot is a hash of its id, so a larger sample holds a smaller one.
    """
    replies = replies.drop_nulls("stance").with_columns(group=method_of(pl.col("method")))
    sizes = sorted(replies.group_by("group").len()["len"])
    left, each = size, 0.0
    for done, available in enumerate(sizes):
        each = left / (len(sizes) - done)
        if each < available:
            break
        left -= available
    lots = [int.from_bytes(hashlib.sha256(reply.encode()).digest()[:6]) / 2**48 for reply in replies["id"]]
    chance = (each / pl.len().over("group")).clip(upper_bound=1).round_sig_figs(4)
    drawn = replies.with_columns(chance=chance, lot=pl.Series(lots, dtype=pl.Float64) / chance)
    return drawn.filter(pl.col("lot") < 1).sort("lot").drop("group", "lot")
