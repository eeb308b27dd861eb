"""From conversations to warnings: find the stories, and spend the networks on the leading ones."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

import polars as pl
from scipy.special import expit, logit

from rumorscope.models.encoder import Encoder
from rumorscope.models.languages import OTHER, languages
from rumorscope.models.stance import StanceModel
from rumorscope.schema import TIME
from rumorscope.warning.cues import words_a_claim
from rumorscope.warning.growth import curves, growth
from rumorscope.warning.model import WarningModel
from rumorscope.warning.narratives import narratives
from rumorscope.warning.reading import FIRST, read_responses
from rumorscope.warning.reasons import reasons
from rumorscope.warning.regression import Regression
from rumorscope.warning.signs import facts_of, signs, with_stances
from rumorscope.warning.stories import in_order, with_words

# So many of the leading stories have so many responses read, and the next so many their first few.
CLOSELY_READ, CLOSE_READING, BRIEFLY_READ = 100, 24, 2000
COLUMNS = [
    *("id", "text", "posts", "first_seen", "rumor_probability", "reasons", "alert", "last_hour", "hour_before"),
    *("last_seen", "curve", "first_posts", "claim"),
]


@dataclass(frozen=True)
class Warnings:
    table: pl.DataFrame
    """A row per story, the most urgent first."""
    members: pl.DataFrame
    """narrative_id and post_id."""
    notes: tuple[str, ...]


@dataclass(frozen=True)
class Watch:
    """Ranks the `top` leading stories as they stand `now`. Posts have an export's columns, and `in_export`."""

    model: WarningModel
    stance: StanceModel
    now: datetime | None
    top: int
    base_rate: float | None = None

    def narratives(self, posts: pl.DataFrame) -> Warnings:
        """Each post also names the `head` of its conversation."""
        return self._ranked(*self._leading(narratives(with_words(posts), self.stance, self.now, self.top)))

    def threads(self, posts: pl.DataFrame) -> Warnings:
        found, posts = self._leading(with_words(posts).with_columns(story="thread_id"))
        remoteness = (pl.col("id") != pl.col("story")) + pl.col("kind").replace_strict(
            {"reply": 2, "repost": 1}, default=0
        )
        is_source = (pl.int_range(pl.len()) == remoteness.arg_min()).over("story")
        return self._ranked(found, posts.with_columns(is_source=is_source, asserts=words_a_claim()))

    def _leading(self, posts: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
        found = growth(posts, self.now)
        return found, in_order(posts.join(found.head(self.top), "story", how="semi"))

    def _ranked(self, found: pl.DataFrame, posts: pl.DataFrame) -> Warnings:
        members = posts.filter("in_export").select(narrative_id="story", post_id="id")
        table = self._assessed(posts, found["story"]).join(found, "story").join(curves(posts), "story")
        prior = logit(self.base_rate or self.model.card.base_rate)
        table = table.with_columns(
            id="story",
            rumor_probability=pl.Series(expit(table["log_odds"].to_numpy() + prior)).round(4).clip(0.0001, 0.9999),
            alert=pl.col("log_odds") >= self.model.card.alert,
            reasons=pl.Series(map(reasons, table.iter_rows(named=True)), dtype=pl.String),
            claim=pl.when("asserts").then(_as_claim()),
        )
        urgency = pl.col("rumor_probability") * pl.col("expected").log1p()
        table = table.sort(urgency, "id", descending=[True, False]).select(COLUMNS)
        return Warnings(table, members, tuple(self._notes(found, table, posts)))

    def _assessed(self, posts: pl.DataFrame, leading: pl.Series) -> pl.DataFrame:
        """Each story's facts and log odds."""
        close, brief = (pl.col("story").is_in(leading.head(count).implode()) for count in (CLOSELY_READ, BRIEFLY_READ))
        stances = read_responses(posts, self.stance, pl.when(close).then(CLOSE_READING).otherwise(brief * FIRST))
        if posts.is_empty():
            return with_stances(facts_of(posts), stances).with_columns(log_odds=0.0)
        if self.model.card.method == "crowd":
            seen, fitted = signs(posts, stances, Encoder()), Regression(self.model.arrays)
            parts = {f"{block}_added": part for block, part in fitted.parts(seen).items()}
            return seen.facts.with_columns(log_odds=fitted.log_odds(seen), **parts)
        from rumorscope.warning.paper.method import assess

        facts = with_stances(facts_of(posts), stances)
        ages = facts.select((pl.lit(self.now, TIME) - pl.col("time")) / timedelta(hours=1) + pl.col("hours"))
        return facts.hstack(assess(self.model, posts, ages.to_series().fill_null(0).to_numpy()))

    def _notes(self, found: pl.DataFrame, table: pl.DataFrame, posts: pl.DataFrame) -> Iterator[str]:
        if len(found) > self.top:
            yield f"Only the {self.top:,} largest and fastest of {len(found):,} stories were scored."
        if len(table) > BRIEFLY_READ:
            yield f"The stance of replies was read in the {BRIEFLY_READ:,} leading stories; the rest go by words alone."
        if len(table) and self.now is None:
            yield (
                "The posts have no times, so a story's start, its growth and its curve cannot be given, and warnings "
                "are ranked by probability and size alone. If the export has times, name them with --column time=NAME."
            )
        elif undated := posts.filter("in_export")["time"].null_count():
            yield f"Posts without a time, which count toward their story but not toward its growth: {undated:,}."
        if unmeasured := languages(table["text"]).is_in([OTHER, "ar"]).sum():
            yield f"Stories in neither English nor Chinese, on which alone warnings were measured: {unmeasured:,}."


def _as_claim() -> pl.Expr:
    return pl.col("words").str.replace_all(r"(?:^| )URL\b|(?: via)?(?: @user| URL)+$", "").str.strip_chars()
