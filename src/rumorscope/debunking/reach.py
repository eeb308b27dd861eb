"""How far spreading and debunking posts travelled, as far as the export shows."""

from collections import Counter

import polars as pl

TABLE = {
    **dict.fromkeys(("claim", "post_id", "side"), pl.String),
    **dict.fromkeys(("size", "depth", "breadth"), pl.Int64),
    "structural_virality": pl.Float64,
}
SIDES = {"support": "spreading", "deny": "debunking"}


def cascades(posts: pl.DataFrame) -> pl.DataFrame:
    """A row per spreading or debunking post, with its replies and reposts. Parents must come before their children."""
    trees = posts.group_by("claim", "head").agg("post_id", "parent", pl.first("stance")).sort("claim", "head")
    rows = [
        (claim, head, SIDES[stance], len(ids), *_shape(ids, parents))
        for claim, head, ids, parents, stance in trees.iter_rows()
        if stance in SIDES
    ]
    return pl.DataFrame(rows, TABLE, orient="row")


def reach(cascades: pl.DataFrame) -> pl.DataFrame:
    """The cascades of each side, for all claims together and for each."""
    return (
        pl.concat([cascades.with_columns(claim=pl.lit(None, pl.String)), cascades])
        .group_by("claim", "side")
        .agg(
            cascades=pl.len(),
            posts=pl.sum("size"),
            **{f"median_{name}": pl.median(name) for name in ("size", "depth", "breadth", "structural_virality")},
            **{f"max_{name}": pl.max(name) for name in ("size", "depth", "breadth")},
        )
        .sort("claim", "side", descending=[False, True])
    )


def _shape(ids: list[str], parents: list[str | None]) -> tuple[int, int, float | None]:
    """Depth, breadth at the widest level, and the mean distance between two posts (Goel et al. 2016)."""
    links = list(zip(ids[1:], parents[1:], strict=True))
    depths: dict[str | None, int] = {ids[0]: 0}
    for post, parent in links:
        depths[post] = depths[parent] + 1
    sizes: dict[str | None, int] = dict.fromkeys(ids, 1)
    for post, parent in reversed(links):
        sizes[parent] += sizes[post]
    # A link lies on the path of every pair that it separates.
    distances = sum(sizes[post] * (len(ids) - sizes[post]) for post, _ in links)
    virality = 2 * distances / (len(ids) * len(links)) if links else None
    return max(depths.values()), max(Counter(depths.values()).values()), virality
