"""What is new since the last run into a folder, in sentences."""

from collections.abc import Iterator, Mapping, Sequence

import polars as pl

from rumorscope.analysis.results import Analysis
from rumorscope.excerpts import quoted

NAMED = 5
LEAST_GROWTH, LEAST_SHARE = 3, 0.1
_KEPT = {
    "posts": ["id"],
    "claims": ["id", "claim", "verdict"],
    "narratives": ["id"],
    "narrative_posts": ["post_id"],
    "evidence": ["claim_id", "post_id"],
}

Baseline = Mapping[str, pl.DataFrame]


def baseline(result: Analysis) -> dict[str, pl.DataFrame]:
    """As much of a result as the next run compares itself with."""
    return {name: result.tables[name].select(columns) for name, columns in _KEPT.items() if name in result.tables}


def changes(before: Baseline, result: Analysis) -> Iterator[str]:
    new_posts = result.posts.join(before["posts"], "id", how="anti")["id"]
    if len(new_posts):
        yield f"New posts: {len(new_posts):,}, beside the {len(result.posts) - len(new_posts):,} from earlier runs."
    else:
        yield f"No new posts. Those from earlier runs: {len(result.posts):,}."
    yield from _claims(before["claims"], result.claims)
    yield from _at_most(_narratives(before, result), "new narratives")
    yield from _at_most(_growing(result, new_posts), "growing claims")
    yield from _at_most(_statements(before, result), "new statements by authorities")


def _claims(before: pl.DataFrame, claims: pl.DataFrame) -> Iterator[str]:
    both = claims.join(before, "id", suffix="_before", maintain_order="left")
    kinds = {
        "New claims": claims.join(before, "id", how="anti", maintain_order="left"),
        "Claims that are gone": before.join(claims, "id", how="anti", maintain_order="left"),
        "Reworded claims": both.filter(pl.col("claim") != pl.col("claim_before")),
        "Claims with a new verdict": both.filter(pl.col("verdict") != pl.col("verdict_before")),
    }
    for kind, rows in kinds.items():
        if len(rows):
            yield f"{kind}: {len(rows):,}, {'such as ' * (len(rows) > 1)}{quoted(rows['claim'][0])}"


def _narratives(before: Baseline, result: Analysis) -> list[str]:
    """A story is not new because an earlier post has turned up and given it another id."""
    if result.narratives is None or result.narrative_posts is None or "narratives" not in before:
        return []
    was_listed = pl.col("post_id").is_in(before["narrative_posts"]["post_id"].implode())
    known = result.narrative_posts.group_by(id="narrative_id").agg(was_listed.mean()).filter(pl.col("post_id") > 0.5)
    new = result.narratives.filter(~pl.col("id").is_in(pl.concat([before["narratives"]["id"], known["id"]]).implode()))
    return [
        f"New narrative among the leading ones: {quoted(text)} Posts: {posts:,}."
        for text, posts in new.select("text", "posts").iter_rows()
    ]


def _growing(result: Analysis, new_posts: pl.Series) -> list[str]:
    is_new, new = pl.col("post_id").is_in(new_posts.implode()), pl.col("new")
    spreading = result.stances.filter("in_export", pl.col("role") != "reply", stance="support")
    counts = spreading.group_by("claim").agg(new=is_new.sum(), old=(~is_new).sum())
    growing = counts.filter(new >= LEAST_GROWTH, new >= LEAST_SHARE * pl.col("old"))
    return [
        f"Growing: {quoted(claim)} New posts and reposts for it: {new:,}, after {old:,} before."
        for claim, new, old in growing.sort("new", "claim", descending=[True, False]).iter_rows()
    ]


def _statements(before: Baseline, result: Analysis) -> list[str]:
    if result.evidence is None:
        return []
    new = result.evidence.filter("decides")
    if "evidence" in before:
        new = new.join(before["evidence"], ["claim_id", "post_id"], how="anti", maintain_order="left")
    said = new.join(result.claims.select("claim", claim_id="id"), "claim_id", maintain_order="left")
    return [
        f"New from an authority: {author} seems to {'deny' if stance == 'deny' else 'confirm'} {quoted(claim)} "
        f"It wrote: {quoted(text)}"
        for author, stance, claim, text in said.select("author", "stance", "claim", "text").iter_rows()
    ]


def _at_most(sentences: Sequence[str], kind: str) -> list[str]:
    return [*sentences[:NAMED], *[f"More {kind}: {len(sentences) - NAMED:,}."] * (len(sentences) > NAMED)]
