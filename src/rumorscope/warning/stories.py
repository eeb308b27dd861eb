"""Stories as the models take them: one table of posts, in order of time.

To an export's columns it adds `story`; `words`, what each writer said themselves; `hours` since the story began;
and `is_source`, which marks the one post of each story that the others are read against.
"""

from datetime import timedelta

import polars as pl

from rumorscope.sources.cells import translated
from rumorscope.text import for_model
from rumorscope.warning.cues import may_assert

WINDOW_HOURS = 48
DEADLINES = (0, 1, 6, 12, 24, 48)


def with_words(posts: pl.DataFrame) -> pl.DataFrame:
    return posts.with_columns(words=translated(posts["text"], for_model))


def in_order(posts: pl.DataFrame) -> pl.DataFrame:
    """A story begins with its first post, not with a reply whose clock was wrong."""
    time, answers = pl.col("time"), pl.col("kind") != "post"
    start = pl.coalesce(time.filter(~answers).min(), time.min()).over("story")
    hours = ((time - start) / timedelta(hours=1)).clip(0)
    return posts.with_columns(hours=hours).sort("story", "hours", answers, "id", nulls_last=True)


def with_sources(posts: pl.DataFrame) -> pl.DataFrame:
    """The earliest post that stands by itself and neither denies nor asks, or the nearest thing to one."""
    unfitness = 4 * (pl.col("words") == "") + 2 * (pl.col("kind") != "post") + ~may_assert()
    posts = posts.with_columns(unfitness=unfitness)
    return posts.with_columns(is_source=(pl.int_range(pl.len()) == pl.col("unfitness").arg_min()).over("story")).drop(
        "unfitness"
    )


def around_peak(posts: pl.DataFrame) -> pl.DataFrame:
    """The paper's window for a past event: 48 hours from the first post in the 48 before its busiest hour."""
    time, window = pl.col("time"), timedelta(hours=WINDOW_HOURS)
    peak = time.dt.truncate("1h").mode().min().over("story")
    posts = posts.drop_nulls("time").filter(time >= peak + timedelta(hours=1) - window)
    return posts.filter(time <= time.min().over("story") + window)


def until(posts: pl.DataFrame, hours: float) -> pl.DataFrame:
    """What was known so many hours into each story. At 0, that is its first post alone."""
    is_first = pl.col("story").is_first_distinct()
    return with_sources(posts.filter(is_first | (pl.col("hours") <= hours) if hours else is_first))


def sources(posts: pl.DataFrame) -> pl.DataFrame:
    """A row per story."""
    return posts.filter("is_source")


def responses(posts: pl.DataFrame) -> pl.DataFrame:
    """The posts that add words of their own to their story's source, which is given as `claim`."""
    claims = sources(posts).select("story", claim="words")
    written = posts.filter(pl.col("kind") != "repost", pl.col("words") != "").join(
        claims, "story", maintain_order="left"
    )
    return written.filter(pl.col("words") != pl.col("claim"))
