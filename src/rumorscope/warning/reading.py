"""The stance of a story's responses toward its source. The network is slow, so it reads a few of each story's."""

import polars as pl

from rumorscope.models.stance import StanceModel
from rumorscope.schema import STANCES
from rumorscope.sources.ids import digest
from rumorscope.warning.cues import has
from rumorscope.warning.stories import responses

FIRST = 4
# In UTF-8, equal bytes are about equal numbers of tokens in every script.
CLAIM_BYTES, TEXT_BYTES = 96, 420


def opening(text: str, size: int) -> str:
    return text.encode()[:size].decode(errors="ignore")


def read_responses(posts: pl.DataFrame, model: StanceModel, most: pl.Expr | int = FIRST) -> pl.DataFrame:
    """story, id, kind and the probability of each stance, for the `most` responses of each story that are read.

    The first few always are. The rest are drawn by their ids, so that later posts change few of the choices.
    """
    distinct = responses(posts).unique(["story", "words"], keep="first", maintain_order=True)
    place = pl.int_range(pl.len()).over("story")
    lots = distinct.with_columns(lot=pl.when(place >= FIRST).then(digest(distinct.select("id"))))
    chosen = lots.sort("story", "lot", maintain_order=True).filter(place < most)
    debunks = posts.filter(~pl.col("is_source"), pl.col("kind") != "reply").filter(has("debunking"))["id"].implode()
    context = (
        pl.when(pl.col("kind") != "reply")
        .then(pl.lit("post"))
        .when(pl.col("parent_id").is_in(debunks))
        .then(pl.lit("reply_to_debunk"))
        .otherwise(pl.lit("reply_to_rumor"))
    )
    pairs = [
        (opening(claim, CLAIM_BYTES), opening(words, TEXT_BYTES), setting)
        for claim, words, setting in chosen.select("claim", "words", context).iter_rows()
    ]
    stances = pl.from_numpy(model.read(pairs, "Reading responses").stances, list(STANCES), orient="row")
    return chosen.select("story", "id", "kind").hstack(stances)
