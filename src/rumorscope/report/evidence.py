"""The posts behind the figures: the leading ones for print, and all of them packed for the page to list."""

import base64
import gzip
from dataclasses import dataclass

import polars as pl

from rumorscope.analysis.results import Analysis, Effectiveness
from rumorscope.report.scopes import Scope
from rumorscope.schema import REPLY_STANCES

LEADING = 3
SURE_TO_LEAD = 0.85
LONGEST_TEXT = 1000
MOST_BYTES = 10_000_000
FIGURE = ["scope", "role", "stance", "method", "under"]
WEB_ADDRESS = pl.when(pl.col("url").str.contains("^https?://")).then("url")


@dataclass(frozen=True)
class Packed:
    data: str
    """Gzipped JSON in base64, so that no post's text can end its tag."""
    held: int
    total: int


def evidence(result: Effectiveness, scopes: list[Scope]) -> pl.DataFrame:
    """A row per post and claim, the most answered and shared first."""
    posts = _analysed(result) if isinstance(result, Analysis) else _labelled(result)
    numbers = pl.DataFrame(
        [(scope.claim, scope.number) for scope in scopes], {"claim": pl.String, "scope": pl.Int64}, orient="row"
    )
    posts = posts.join(numbers, "claim").drop("claim")
    if "narratives" in result.tables:
        posts = pl.concat([posts, _in_narratives(result.tables)], how="diagonal_relaxed")
    text = pl.col("text").fill_null("")
    text = (
        pl.when(text.str.len_chars() > LONGEST_TEXT).then(text.str.head(LONGEST_TEXT) + "… [cut here]").otherwise(text)
    )
    return _by_reach(posts.with_columns(text=text))


def leading(posts: pl.DataFrame) -> dict[tuple, list[dict]]:
    """By scope and stance. To be named here is a charge, so the surer come first; and of equal texts, one."""
    standalone = posts.filter(pl.col("role") == "post", pl.col("stance").is_in(["support", "deny"]))
    standalone = standalone.sort(pl.col("sure").fill_null(1) < SURE_TO_LEAD, maintain_order=True)
    distinct = standalone.unique(["scope", "text"], keep="first", maintain_order=True)
    top = distinct.filter(pl.int_range(pl.len()).over("scope", "stance") < LEADING)
    return {key: part.to_dicts() for key, part in top.partition_by("scope", "stance", as_dict=True).items()}


def packed(posts: pl.DataFrame) -> Packed:
    """Where all would be too large, the rarest kinds of post stay whole and the commonest are thinned."""
    columns = posts.with_columns(pl.col("time").dt.epoch("s"), place=pl.int_range(pl.len()).over(FIGURE))
    by_place, kept = columns.sort("place", maintain_order=True), len(posts)
    while True:
        held = _by_reach(by_place.head(kept).drop("place"))
        data = base64.b64encode(gzip.compress(held.select(pl.all().implode()).write_ndjson().encode(), 4, mtime=0))
        if len(data) <= MOST_BYTES:
            return Packed(data.decode(), kept, len(posts))
        kept = int(0.95 * kept * MOST_BYTES / len(data))


def _by_reach(posts: pl.DataFrame) -> pl.DataFrame:
    return posts.sort("reach", "time", "id", descending=[True, False, False], nulls_last=True)


def _in_narratives(tables: dict[str, pl.DataFrame]) -> pl.DataFrame:
    """Their scopes count down from -1."""
    scopes = tables["narratives"].select(narrative_id="id", scope=-pl.int_range(1, pl.len() + 1))
    posts = (
        tables["narrative_posts"].join(scopes, "narrative_id").join(tables["posts"], left_on="post_id", right_on="id")
    )
    return posts.select(
        *("scope", "author", "time", "text"), id="post_id", role=pl.lit("member"), url=WEB_ADDRESS, reach=0
    )


def _analysed(result: Analysis) -> pl.DataFrame:
    answers = result.stances.group_by("claim_id", post_id="counted_under").len("replies")
    scores = result.matches.select("post_id", "claim_id", "score", "why")
    counted = (
        result.stances.join(answers, ["claim_id", "post_id"], how="left")
        .join(scores, ["post_id", "claim_id"], how="left")
        .with_columns(
            method=pl.when((pl.col("role") == "post") | pl.col("replies").is_not_null()).then("method"),
            role=pl.when("in_export").then("role").otherwise(pl.lit("context")),
            sure=pl.when(pl.col("labelled_by") == "model").then(pl.col("confidence").round(2)),
        )
    )
    borderline = result.matches.filter("review", ~pl.col("counted")).join(
        result.claims.select("claim", claim_id="id"), "claim_id"
    )
    shown = ["claim", "role", "stance", "method", "sure", "author", "time", "text", "url", "replies", "reposts", "why"]
    return (
        pl.concat([counted, borderline.with_columns(role=pl.lit("borderline"))], how="diagonal_relaxed")
        .join(result.posts.select("reposts", post_id="id", url=WEB_ADDRESS), "post_id", how="left")
        .select(
            *shown,
            score=pl.col("score").round(2),
            id="post_id",
            parent="counted_under",
            under="counted_method",
            reach=pl.sum_horizontal("replies", "reposts"),
        )
    )


def _labelled(result: Effectiveness) -> pl.DataFrame:
    nothing = {name: pl.lit(None, pl.String) for name in ("id", "text") if name not in result.replies}
    replies = result.replies.drop_nulls("stance").with_columns(**nothing)
    posts = result.per_post.select(
        "claim",
        id="post_id",
        role=pl.lit("post"),
        method=pl.coalesce("parts", "method"),
        replies=pl.sum_horizontal(REPLY_STANCES),
    )
    replies = replies.select(
        "claim", "id", "stance", "time", "text", role=pl.lit("reply"), parent="post_id", under="method"
    )
    return pl.concat([posts, replies], how="diagonal").with_columns(reach=pl.col("replies").fill_null(0))
