"""From the authorities' nearest posts to a verdict on each claim."""

from datetime import timedelta

import polars as pl

from rumorscope.models.stance import StanceModel
from rumorscope.schema import REPLY_STANCES

SHOWN = 5
LEAST_SCORE = 0.05
# From here up, the model's stance on development posts is right nine times in ten, and the opposite in under 5%.
DECISIVE = {"deny": 0.8, "support": 0.7}
WELL_BEFORE = timedelta(days=7)
RECENT = timedelta(hours=24)
CONTRARY = {"confirmed": "false", "denied": "true"}


def weighed(
    closest: pl.DataFrame,
    posts: pl.DataFrame,
    seen: pl.DataFrame,
    model: StanceModel,
    labels: pl.DataFrame | None = None,
) -> pl.DataFrame:
    """A row per claim and near post, best first. `seen` has the claim_id and time of other people's posts.

    `confidence` is the probability that the post is about the claim and has the stance.
    """
    stances = model.read(closest.select("claim", "text", pl.lit("post")).rows()).related
    confidence, background = pl.col("confidence"), pl.col("background")
    evidence = closest.select(
        *("claim_id", "post_id", "score"),
        stance=pl.Series(REPLY_STANCES).gather(stances.argmax(axis=1)),
        confidence=(pl.col("score") * stances.max(axis=1)).round(4),
    )
    evidence = (
        (evidence if labels is None else _overruled(evidence, labels))
        .filter(pl.col("score") >= LEAST_SCORE)
        .join(posts.select("author", "time", "url", "text", post_id="id"), "post_id")
        .join(seen.group_by("claim_id").agg(first_seen=pl.min("time")), "claim_id", how="left")
        .with_columns(background=(pl.col("time") < pl.col("first_seen") - WELL_BEFORE).fill_null(False))
        .with_columns(decides=~background & (confidence >= pl.col("stance").replace_strict(DECISIVE, default=2.0)))
        .sort("claim_id", "decides", "score", "time", "post_id", descending=[False, True, True, False, False])
    )
    # Whatever the cut, each side that decides keeps its best post.
    leads = pl.col("decides") & pl.col("stance").is_first_distinct().over("claim_id", "decides")
    evidence = evidence.sort("claim_id", background, ~leads, maintain_order=True)
    evidence = evidence.filter(pl.int_range(pl.len()).over("claim_id", "background") < SHOWN)
    return evidence.drop("first_seen").with_columns(pl.col("score").round(4))


def _overruled(evidence: pl.DataFrame, labels: pl.DataFrame) -> pl.DataFrame:
    """A person's stance is certain. Where it names no claim, it is about the claim that the post is nearest to."""
    nearest = evidence.group_by("post_id").agg(nearest=pl.col("claim_id").sort_by("score").last())
    given = labels.drop_nulls("stance").join(nearest, "post_id", how="left")
    given = given.select(
        claim_id=pl.coalesce("claim_id", "nearest"), post_id="post_id", score=1.0, stance="stance", confidence=1.0
    )
    both = pl.concat([given.drop_nulls("claim_id"), evidence], how="vertical_relaxed")
    return both.unique(["claim_id", "post_id"], keep="first").filter(pl.col("stance") != "unrelated")


def verdicts(evidence: pl.DataFrame, claims: pl.DataFrame, roster: pl.DataFrame | None) -> pl.DataFrame:
    """A row per claim. Without a `roster` of authorities, the evidence is only candidates and there is no verdict."""
    current, verdict = ~pl.col("background"), pl.col("verdict")
    best = {side: pl.col("confidence").filter("decides", stance=side).max() for side in DECISIVE}
    found = evidence.group_by("claim_id").agg(
        evidence=pl.col("post_id").filter(current),
        evidence_times=pl.col("time").filter(current).dt.to_string("%FT%TZ"),
        background=pl.col("post_id").filter(~current),
        **best,
    )
    denied, confirmed = pl.col("deny").is_not_null(), pl.col("support").is_not_null()
    outcomes = {
        "conflicting": denied & confirmed,
        "denied": denied,
        "confirmed": confirmed,
        "no_evidence": pl.lit(True),
    }
    is_listed = pl.lit(roster is not None)
    return (
        claims.select("claim", claim_id="id", catalogue_verdict="verdict")
        .join(found, "claim_id", how="left", maintain_order="left")
        .with_columns(
            pl.col("evidence", "evidence_times", "background").fill_null([]),
            verdict=pl.coalesce(pl.when(is_listed, holds).then(pl.lit(name)) for name, holds in outcomes.items()),
            confidence=pl.when(is_listed).then(pl.min_horizontal("deny", "support")),
        )
        .select(
            *(
                "claim_id",
                "verdict",
                "evidence",
                "confidence",
                "evidence_times",
                "background",
                "claim",
                "catalogue_verdict",
            ),
            conflict=verdict.replace_strict(CONTRARY, default=None).eq_missing(pl.col("catalogue_verdict")),
            note=pl.when(verdict.is_null() | (verdict == "no_evidence")).then(pl.lit(_searched(roster))),
        )
    )


def unanswered(verdicts: pl.DataFrame, supporting: pl.DataFrame) -> pl.DataFrame:
    """The claims that spread with no authority's answer, most urgent first, from rows of supporting posts."""
    spread = (
        supporting.with_columns(recent=pl.col("time") > pl.max("time") - RECENT)
        .group_by("claim_id")
        .agg(last_day=pl.sum("recent"), supporting=pl.len(), last_seen=pl.max("time"))
    )
    open_claims = verdicts.filter(pl.col("catalogue_verdict") != "true", verdict="no_evidence").select(
        "claim_id", "claim"
    )
    return open_claims.join(spread, "claim_id").sort(
        "last_day", "supporting", "claim_id", descending=[True, True, False]
    )


def _searched(roster: pl.DataFrame | None) -> str:
    if roster is None:
        return "No authorities were listed, so these posts are only candidates, whoever wrote them."
    held = [
        f"{name} {posts:,}" + (f" ({first:%Y-%m-%d} to {last:%Y-%m-%d})" if first else "")
        for name, posts, first, last in roster.select("authority", "posts", "first", "last").iter_rows()
    ]
    return f"No listed post clearly answers it. Posts in the export: {', '.join(held[:20])}{', …' * (len(held) > 20)}."
