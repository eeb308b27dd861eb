"""The stories of an export that match no known claim."""

from collections.abc import Collection

import polars as pl

from rumorscope.debunking.forest import Forest
from rumorscope.schema import CLAIMS

REPORTED = 20
AS_CLAIMS = 10


def conversations(everything: pl.DataFrame, trees: Forest, taken: Collection[str] = ()) -> pl.DataFrame:
    """Each post with the `head` of its tree, but for those that are `taken` and all below them."""
    members = [(root, root) for root in trees.roots if root not in taken]
    for post, head in members:
        members += [(child, head) for child in trees.children.get(post, ()) if child not in taken]
    rows = [(post, head, trees.texts[post], trees.kinds[post]) for post, head in members]
    table = pl.DataFrame(rows, dict.fromkeys(("id", "head", "text", "kind"), pl.String), orient="row")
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
