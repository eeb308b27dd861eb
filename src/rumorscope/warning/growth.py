"""How large each story is, and how fast it grows."""

from datetime import datetime, timedelta

import polars as pl

from rumorscope.schema import TIME

HOURS_AHEAD = 6
CURVE_STEPS = 24
POSTS_NAMED = 10


def growth(posts: pl.DataFrame, now: datetime | None) -> pl.DataFrame:
    """A row per story, the leading first: by `expected`, its size some hours on if the last hour's pace holds."""
    time = pl.col("time")
    age = (pl.lit(now, TIME) - time) / timedelta(hours=1)
    counts = posts.filter("in_export").group_by("story")
    table = counts.agg(
        posts=pl.len(),
        first_seen=time.min(),
        last_seen=time.max(),
        last_hour=pl.when(time.count() > 0).then((age < 1).sum()),
        hour_before=pl.when(time.count() > 0).then(age.is_between(1, 2, closed="left").sum()),
    ).cast(dict.fromkeys(("posts", "last_hour", "hour_before"), pl.Int64))
    expected = pl.col("posts") + HOURS_AHEAD * pl.col("last_hour").fill_null(0)
    return table.with_columns(expected=expected).sort("expected", "story", descending=[True, False])


def curves(posts: pl.DataFrame) -> pl.DataFrame:
    """Each story's `first_posts`, and its `curve`: the posts so far at equal steps from its first to its last."""
    time = pl.col("time").dt.epoch()
    progress = ((time - time.min()) / (time.max() - time.min())).fill_nan(0).over("story")
    steps = [(pl.col("progress") <= step / CURVE_STEPS).sum().alias(str(step)) for step in range(CURVE_STEPS + 1)]
    counted = posts.filter("in_export").with_columns(progress=progress).group_by("story")
    table = counted.agg(*steps, first_posts=pl.col("id").head(POSTS_NAMED))
    so_far = pl.concat_list(pl.exclude("story", "first_posts").cast(pl.Int64))
    return table.select("story", "first_posts", curve=pl.when(so_far.list.last() > 0).then(so_far))
