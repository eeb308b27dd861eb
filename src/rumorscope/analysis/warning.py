"""The stories of an export that match no known claim."""

from collections.abc import Collection
from dataclasses import replace
from datetime import datetime

import polars as pl

from rumorscope.debunking.forest import Forest, forest
from rumorscope.errors import RumorscopeError, log
from rumorscope.matching.matcher import LISTED, SURE, Matcher
from rumorscope.schema import CLAIMS, REPLY_STANCES
from rumorscope.sources.grids import ROW
from rumorscope.sources.notes import Notes
from rumorscope.sources.posts import Posts
from rumorscope.sources.table import Table
from rumorscope.sources.times import Clock, DateOrder, read_times
from rumorscope.warning.ranking import Warnings, Watch

REPORTED = 20
AS_CLAIMS = 10


def moment(at: datetime | str, timezone: str | None, date_order: DateOrder | None) -> datetime:
    """Read as a post's time would be."""
    written = pl.Series("at", [str(at).strip()])
    table = Table("--at", written.to_frame().with_row_index(ROW, 1))
    if not (time := read_times(table, [written], Clock(timezone, date_order), Notes())[0].item()):
        raise RumorscopeError(f'--at "{at}" is not a time. Write it as 2024-01-31T09:00Z.')
    return time


def known_at(posts: Posts, now: datetime) -> Posts:
    table, time = posts.table, pl.col("time")
    if table["time"].is_null().all():
        raise RumorscopeError(
            "The posts have no times, so --at cannot tell what was known then. "
            "Leave it out, or name the column of times with --column time=NAME."
        )
    if undated := table["time"].null_count():
        log.warning("Posts without a time, left out because they may be later than --at: %d.", undated)
    if (known := table.filter(time <= now)).is_empty():
        log.warning("No post is as early as --at. The first is from %s.", table["time"].min())
    return replace(posts, table=known, embedded=posts.embedded.filter((time <= now).fill_null(True)))


def with_context(posts: Posts) -> pl.DataFrame:
    return pl.concat([posts.table.with_columns(in_export=True), posts.embedded.with_columns(in_export=False)])


def warnings_of(posts: Posts, claims: pl.DataFrame | None, watch: Watch, *, by_thread: bool) -> Warnings:
    everything = with_context(posts)
    trees, taken = forest(everything), set()
    if claims is not None:
        roots = pl.DataFrame({"id": trees.roots, "text": trees.texts.of(trees.roots)}).cast(pl.String)
        taken = set(Matcher(claims, watch.stance).match(roots)["post_id"])
        log.info("Conversations about a known claim, left out: %d.", len(taken))
    rest = conversations(everything, trees, taken)
    if by_thread:
        return watch.threads(everything.join(rest, "id", how="semi"))
    return watch.narratives(rest)


def conversations(everything: pl.DataFrame, trees: Forest, taken: Collection[str] = ()) -> pl.DataFrame:
    """Each post with the `head` of its tree, but for those that are `taken` and all below them."""
    ids = [root for root in trees.roots if root not in taken]
    heads = list(ids)
    for post, head in zip(ids, heads, strict=True):
        below = [child for child in trees.children.get(post, ()) if child not in taken]
        ids += below
        heads += [head] * len(below)
    table = pl.DataFrame({"id": ids, "head": heads}, dict.fromkeys(("id", "head"), pl.String))
    table = table.with_columns(text=trees.texts.of(ids), kind=trees.kinds.of(ids))
    table = table.join(everything.drop("text", "kind"), "id", how="left").with_columns(
        pl.col("in_export").fill_null(False)
    )
    first_seen = pl.when(~pl.col("in_export")).then(pl.min("time").over("head"))
    return table.filter(pl.col("in_export").any().over("head")).with_columns(pl.col("time").fill_null(first_seen))


def as_claims(narratives: pl.DataFrame) -> pl.DataFrame:
    """The largest narratives that some post asserts, as a catalogue."""
    worded = narratives.drop_nulls("claim").sort("posts", "id", descending=[True, False]).head(AS_CLAIMS)
    return pl.concat(
        [pl.DataFrame(schema=CLAIMS), worded.select("id", "claim", verdict=pl.lit("unverified"))], how="diagonal"
    )


def with_members(matches: pl.DataFrame, members: pl.DataFrame, trees: Forest, matcher: Matcher) -> pl.DataFrame:
    """A claim in one post's words is hard to retrieve, so its narrative's other posts go to the stance model too."""
    pairs = (
        members.select("post_id", claim_id="narrative_id")
        .filter(pl.col("post_id").is_in(trees.roots))
        .join(matcher.catalogue.table, "claim_id", maintain_order="left")
        .join(matches.filter(~pl.col("review")), "post_id", how="anti", maintain_order="left")
        .with_columns(text=pl.col("post_id").map_elements(trees.texts.get, pl.String))
    )
    stances = matcher.stances(pairs)[:, : len(REPLY_STANCES)]
    score = pl.Series(stances.sum(axis=1)).round(6)
    read = pairs.with_columns(
        score=score,
        stance=pl.Series(REPLY_STANCES).gather(stances.argmax(axis=1)),
        review=score < SURE,
        why=pl.lit("in the narrative that the claim was worded from"),
    )
    both = pl.concat([matches, read.filter(score >= LISTED).drop("claim", "text")], how="diagonal")
    both = both.sort("score", descending=True, maintain_order=True).unique(
        ["post_id", "claim_id"], keep="first", maintain_order=True
    )
    return both.with_columns(rank=pl.int_range(1, pl.len() + 1).over("post_id"))
