"""The whole study of a table of labelled replies."""

from dataclasses import dataclass

import polars as pl

from rumorscope.debunking.advice import advice, is_comparable
from rumorscope.debunking.contingency import chi_square_tests
from rumorscope.debunking.estimates import estimator, table
from rumorscope.debunking.indices import INDICES, why_undefined
from rumorscope.debunking.misreading import ErrorRates
from rumorscope.debunking.ranks import rank_tests
from rumorscope.debunking.sample import with_chances
from rumorscope.debunking.tally import ANY_DEBUNK, ORDER, Cell, tally
from rumorscope.schema import NO_METHOD, REPLY_STANCES


@dataclass(frozen=True)
class Study:
    """The study's tables. Rows for all claims together have no claim, and leave out claims that are true."""

    effectiveness: pl.DataFrame
    """Counts, DI, RI and DEI per claim and method."""
    all_debunks: pl.DataFrame
    """The same for every method together."""
    combinations: pl.DataFrame
    """The same for each kind of combination."""
    per_post: pl.DataFrame
    method_shares: pl.DataFrame
    chi_square: pl.DataFrame
    kruskal_wallis: pl.DataFrame
    dunn: pl.DataFrame
    advice: pl.DataFrame


def study(replies: pl.DataFrame, errors: ErrorRates | None = None) -> Study:
    """`errors` are the error rates of the model that labelled the rows marked `stance_guessed` or `method_guessed`."""
    counted = tally(with_chances(replies))
    rumours, method = counted.posts.filter(~pl.col("claim_is_true")), pl.col("method")
    by_method, together, by_parts = (
        list(counted.cells(group))
        for group in (method, pl.when(method != NO_METHOD).then(pl.lit(ANY_DEBUNK)), pl.col("parts"))
    )
    compared = map(estimator(by_method, errors), filter(is_comparable, by_method))
    return Study(
        _indices(by_method, errors),
        _indices(together, errors),
        _indices(by_parts, errors),
        _per_post(rumours),
        _method_shares(rumours),
        chi_square_tests(rumours),
        *rank_tests(rumours),
        advice(compared, dict(rumours.select("claim", "category").iter_rows())),
    )


def _indices(cells: list[Cell], errors: ErrorRates | None) -> pl.DataFrame:
    return table(map(estimator(cells, errors), cells), errors)


def _per_post(posts: pl.DataFrame) -> pl.DataFrame:
    counts = posts.select(REPLY_STANCES).to_numpy()
    return posts.select("claim", "post_id", "method", "parts", *REPLY_STANCES).with_columns(
        *(pl.Series(name, index(counts), nan_to_null=True) for name, index in INDICES.items()),
        note=pl.Series([why_undefined(row) for row in counts.tolist()], dtype=pl.String),
    )


def _method_shares(posts: pl.DataFrame) -> pl.DataFrame:
    """Each method's share of the debunking posts: overall, per category and per claim."""
    debunks, nothing = posts.filter(pl.col("method") != NO_METHOD), pl.lit(None, pl.String)
    scopes = [
        debunks.with_columns(category=nothing, claim=nothing),
        debunks.drop_nulls("category").with_columns(claim=nothing),
        debunks,
    ]
    counts = pl.concat(scopes).group_by("category", "claim", "method").len("posts")
    return counts.with_columns(share=pl.col("posts") / pl.sum("posts").over("category", "claim")).sort(
        "claim", "category", pl.col("method").cast(pl.Enum(ORDER))
    )
