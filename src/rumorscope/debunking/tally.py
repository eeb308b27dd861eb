"""Replies counted under their posts, and the groups of posts that are compared."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from rumorscope.schema import COMBINATIONS, METHODS, NO_METHOD, REPLY_STANCES, method_of

GUESSED = [f"guessed_{stance}" for stance in REPLY_STANCES]
ANY_DEBUNK = "any"
ORDER = (*METHODS, *COMBINATIONS, ANY_DEBUNK, NO_METHOD)

# What a row of replies means where it does not say: people gave every label.
DEFAULTS = {
    "category": pl.lit(None, pl.String),
    "claim_is_true": pl.lit(False),
    "method_guessed": pl.lit(False),
    "stance_guessed": pl.lit(False),
    "model_stance": pl.lit(None, pl.String),
    "sampling_probability": pl.lit(None, pl.Float64),
    "replies_collected": pl.lit(None, pl.Int64),
    "replies_reported": pl.lit(None, pl.Int64),
}


@dataclass(frozen=True)
class Cell:
    """The posts of one method, for one claim or (claim None) for all. The arrays have a row per post."""

    claim: str | None
    method: str
    counts: np.ndarray
    guessed: np.ndarray
    """The part of `counts` that only the model labelled."""
    checks: np.ndarray
    """A row per randomly checked reply: the model's stance, the person's stance, the sampling probability."""
    mended: np.ndarray
    """The other replies that people labelled, counted by the model's stance (rows) and the person's."""
    guessed_methods: int
    claim_is_true: bool
    collected_share: float | None

    @property
    def answered(self) -> int:
        return int(self.counts.any(axis=1).sum())


@dataclass(frozen=True)
class Tally:
    posts: pl.DataFrame
    labelled: pl.DataFrame
    """A row per reply that both the model and a person read: its post's row, both stances, and any probability."""

    def cells(self, group: pl.Expr) -> Iterator[Cell]:
        """The cells for all claims together, then each claim's. Posts whose `group` is null are in none."""
        posts = self.posts.with_columns(method=group).drop_nulls("method")
        posts = posts.sort("claim", pl.col("method").cast(pl.Enum(ORDER)), maintain_order=True)
        together = posts.filter(~pl.col("claim_is_true")).sort(
            pl.col("method").cast(pl.Enum(ORDER)), maintain_order=True
        )
        counts, guessed = self.posts.select(REPLY_STANCES).to_numpy(), self.posts.select(GUESSED).to_numpy()
        random = self.labelled.drop_nulls("sampling_probability")
        checked_posts, checks = random["row"].to_numpy(), random.drop("row").to_numpy()
        mended = np.zeros((len(counts), len(REPLY_STANCES), len(REPLY_STANCES)))
        chosen = self.labelled.filter(pl.col("sampling_probability").is_null()).drop("sampling_probability")
        np.add.at(mended, tuple(chosen.to_numpy().T), 1)
        reported = pl.col("replies_reported")
        for table in (together.with_columns(claim=pl.lit(None, pl.String)), posts):
            cells = table.group_by("claim", "method", maintain_order=True).agg(
                "row",
                pl.col("method_guessed").sum(),
                pl.col("claim_is_true").any(),
                share=(
                    pl.col("replies_collected").clip(0, reported).filter(reported > 0).sum() / reported.sum()
                ).fill_nan(None),
            )
            for claim, method, rows, *rest in cells.iter_rows():
                own_checks = checks[np.isin(checked_posts, rows)]
                yield Cell(claim, method, counts[rows], guessed[rows], own_checks, mended[rows].sum(axis=0), *rest)


def tally(replies: pl.DataFrame) -> Tally:
    """Count a table with a row per reply. A row with no stance stands for a post without replies."""
    replies = replies.with_columns(**{name: value for name, value in DEFAULTS.items() if name not in replies.columns})
    stance, method = pl.col("stance"), pl.col("method")
    posts = (
        replies.group_by("claim", "post_id")
        .agg(
            pl.first("method", "claim_is_true", "method_guessed", "replies_collected", "replies_reported"),
            pl.max("category"),
            *((stance == name).sum().cast(pl.Int64).alias(name) for name in REPLY_STANCES),
            *(((stance == name) & pl.col("stance_guessed")).sum().alias(f"guessed_{name}") for name in REPLY_STANCES),
        )
        .with_columns(
            category=pl.max("category").over("claim"),
            method=method_of(method),
            parts=pl.when(method.is_in(COMBINATIONS)).then(method),
        )
        .sort("claim", "post_id")
        .with_row_index("row")
    )
    labelled = (
        replies.drop_nulls("model_stance")
        .filter(~pl.col("stance_guessed") | pl.col("sampling_probability").is_not_null())
        .join(posts.select("claim", "post_id", "row"), on=["claim", "post_id"])
        .select(
            "row", pl.col("model_stance", "stance").cast(pl.Enum(REPLY_STANCES)).to_physical(), "sampling_probability"
        )
    )
    return Tally(posts, labelled.sort(labelled.columns))
