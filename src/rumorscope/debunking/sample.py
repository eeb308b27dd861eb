"""A random sample of replies for people to check."""

import hashlib

import polars as pl

from rumorscope.schema import method_of

IN_ORDER = 0.0
"""Stands for the probability of a reply that was checked in `ordered`'s order, until `with_chances` works it out."""
LEAST_CHECKED = 0.9


def sample(replies: pl.DataFrame, size: int) -> pl.DataFrame:
    """About `size` replies in random order, with an equal number from each method as far as it has them.

    A reply's lot is a hash of its id, so a larger sample holds a smaller one.
    """
    replies = _with_lots(replies)
    sizes = sorted(replies.group_by("group").len()["len"])
    left, each = size, 0.0
    for done, available in enumerate(sizes):
        each = left / (len(sizes) - done)
        if each < available:
            break
        left -= available
    chance = (each / pl.col("among")).clip(upper_bound=1).round_sig_figs(4)
    drawn = replies.with_columns(chance=chance, lot=pl.col("lot") / chance)
    return drawn.filter(pl.col("lot") < 1).sort("lot").drop("group", "among", "lot")


def ordered(replies: pl.DataFrame) -> pl.DataFrame:
    """Every reply, in the order in which a growing sample takes them in. Any leading part is a sample."""
    return _with_lots(replies).with_columns(turn=pl.col("lot") * pl.col("among")).sort("turn", "id")


def reached(order: pl.DataFrame) -> pl.DataFrame:
    """The longest leading part of `order` that is nine tenths `checked`, and each reply's `chance` to be checked in it.

    This is priority sampling (Duffield, Lund and Thorup 2007). It keeps no state, so the chances hold wherever people
    stop. New replies take their turns among the old ones, and too many unchecked ones cut the sample short.
    """
    is_end = pl.col("checked") & (pl.col("checked").cum_sum() >= LEAST_CHECKED * pl.int_range(1, pl.len() + 1))
    size = order.select((is_end.arg_true().max() + 1).fill_null(0)).item()
    threshold = order["turn"][size] if size < len(order) else float("inf")
    chance = (threshold / pl.col("among")).clip(upper_bound=1) * pl.col("checked").mean()
    return order.head(size).with_columns(chance=chance.round_sig_figs(4))


def with_chances(replies: pl.DataFrame) -> pl.DataFrame:
    """Work out the probabilities marked `IN_ORDER`. Two samples' do not mix: beside given ones, the larger holds."""
    probability = pl.col("sampling_probability")
    if "sampling_probability" not in replies or not (replies["sampling_probability"] == IN_ORDER).any():
        return replies
    rumours = replies.filter(~pl.col("claim_is_true")) if "claim_is_true" in replies else replies
    drawn = reached(ordered(rumours).with_columns(checked=probability.is_not_null())).filter("checked")
    if len(drawn) <= (rumours["sampling_probability"] > IN_ORDER).sum():
        return replies.with_columns(probability.replace(IN_ORDER, None))
    chances = pl.col("id").replace_strict(drawn["id"], drawn["chance"], default=None)
    return replies.with_columns(sampling_probability=chances)


def _with_lots(replies: pl.DataFrame) -> pl.DataFrame:
    replies = replies.drop_nulls("stance").with_columns(group=method_of(pl.col("method")))
    lots = [int.from_bytes(hashlib.sha256(reply.encode()).digest()[:6]) / 2**48 for reply in replies["id"]]
    return replies.with_columns(among=pl.len().over("group"), lot=pl.Series(lots, dtype=pl.Float64))
