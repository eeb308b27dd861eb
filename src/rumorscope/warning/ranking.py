"""From conversations to warnings: find the stories, and spend the networks on the leading ones."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

import polars as pl

from rumorscope.models.stance import StanceModel
from rumorscope.warning.growth import curves, growth
from rumorscope.warning.narratives import with_narratives, with_wordings
from rumorscope.warning.stories import in_order, sources, with_words

CLOSELY_READ = 100
COLUMNS = [
    *("id", "text", "posts", "first_seen", "rumor_probability", "reasons", "last_hour", "hour_before"),
    *("last_seen", "curve", "first_posts", "claim"),
]


@dataclass(frozen=True)
class Warnings:
    table: pl.DataFrame
    """A row per story, the most urgent first."""
    members: pl.DataFrame
    """narrative_id and post_id."""
    notes: tuple[str, ...]


def warnings(posts: pl.DataFrame, model: StanceModel, *, now: datetime | None, top: int) -> Warnings:
    """`posts` have an export's columns, `in_export`, and the `head` of their conversation."""
    posts = with_narratives(with_words(posts))
    found = growth(posts, now)
    leading = found.head(top)
    posts = in_order(posts.join(leading, "story", how="semi"))
    posts = with_wordings(posts, model, leading["story"].head(CLOSELY_READ))
    told = sources(posts).select("story", "text", claim=pl.when("asserts").then(_as_claim()))
    table = leading.join(told, "story", maintain_order="left").join(curves(posts), "story", maintain_order="left")
    table = table.with_columns(
        id="story", rumor_probability=pl.lit(None, pl.Float64), reasons=pl.format("{} posts", "posts")
    )
    members = posts.filter("in_export").select(narrative_id="story", post_id="id")
    return Warnings(table.select(COLUMNS), members, tuple(_notes(found, top)))


def _as_claim() -> pl.Expr:
    return pl.col("words").str.replace_all(r"(?:^| )URL\b|(?: via)?(?: @user| URL)+$", "").str.strip_chars()


def _notes(found: pl.DataFrame, top: int) -> Iterator[str]:
    if len(found) > top:
        yield f"Only the {top:,} largest and fastest of {len(found):,} stories were scored."
