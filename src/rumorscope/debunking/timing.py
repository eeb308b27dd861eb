"""A claim's life: stance over time, and what came before and after the first debunk."""

from datetime import timedelta

import polars as pl

from rumorscope.debunking.resampling import Z
from rumorscope.schema import REPLY_STANCES

MOST_BINS = 72
BULK = (0.02, 0.95)
STEPS = {"10m": 1 / 6, "1h": 1, "3h": 3, "6h": 6, "1d": 24, "1w": 168, "1mo": 730, "1y": 8766}
# The earliest of many guesses is often a wrong one, so only a sure debunk can be the first.
SURE_DEBUNK = 0.9


def timeline(posts: pl.DataFrame) -> pl.DataFrame:
    """Counts by stance per claim and period, from rows with claim, time and stance. Empty periods have no row."""
    # A few stragglers must not turn a rumour's whole life into one bar.
    bulk = pl.quantile("time", BULK[1], "higher") - pl.quantile("time", BULK[0], "lower")
    hours = bulk.over("claim") / timedelta(hours=1)
    fitting = [pl.when(hours <= MOST_BINS * length).then(pl.lit(step)) for step, length in STEPS.items()]
    return (
        posts.drop_nulls(["time", "stance"])
        .with_columns(step=pl.coalesce(*fitting, pl.lit("1y")))
        .group_by("claim", "step", start=pl.col("time").dt.truncate(pl.col("step")))
        .agg((pl.col("stance") == stance).sum().cast(pl.Int64).alias(stance) for stance in REPLY_STANCES)
        .select("claim", "start", pl.col("start").dt.offset_by(pl.col("step")).alias("end"), *REPLY_STANCES)
        .sort("claim", "start")
    )


def around_first_debunk(posts: pl.DataFrame) -> pl.DataFrame:
    """Per claim: the delay to the first debunk, and the share of posts and reposts that support it before and after."""
    time, supports, standalone = pl.col("time"), pl.col("stance") == "support", pl.col("role") != "reply"
    is_sure = pl.col("is_debunk") & (pl.col("confidence") >= SURE_DEBUNK)
    first = time.filter(is_sure).min()
    sides = {"before": standalone & (time < first), "after": standalone & (time > first)}
    table = (
        posts.drop_nulls("time")
        .sort("time", "post_id")
        .group_by("claim")
        .agg(
            first_support=time.filter(supports & standalone).min(),
            first_debunk=first,
            first_debunk_text=pl.col("text").filter(is_sure).first(),
            first_debunk_labelled_by=pl.col("labelled_by").filter(is_sure).first(),
            first_debunk_id=pl.col("post_id").filter(is_sure).first(),
            **{f"posts_{side}": rows.sum().cast(pl.Int64) for side, rows in sides.items()},
            **{f"support_{side}": (rows & supports).sum().cast(pl.Int64) for side, rows in sides.items()},
        )
    )
    delay = (pl.col("first_debunk") - pl.col("first_support")) / timedelta(hours=1)
    shares = [
        column
        for side in sides
        for column in _wilson(pl.col(f"support_{side}"), pl.col(f"posts_{side}"), f"share_{side}")
    ]
    return (
        table.with_columns(pl.when(delay >= 0).then(delay).alias("delay_hours"), *shares).fill_nan(None).sort("claim")
    )


def _wilson(hits: pl.Expr, n: pl.Expr, name: str) -> list[pl.Expr]:
    centre, margin = (hits + Z**2 / 2) / (n + Z**2), Z * (hits * (n - hits) / n + Z**2 / 4).sqrt() / (n + Z**2)
    return [
        (hits / n).alias(name),
        (centre - margin).clip(0).alias(f"{name}_low"),
        (centre + margin).clip(0, 1).alias(f"{name}_high"),
    ]
