"""Narratives: conversations that tell one story, and the post that words it."""

from datetime import datetime

import numpy as np
import polars as pl

from rumorscope.models.stance import StanceModel
from rumorscope.models.static import StaticEncoder
from rumorscope.schema import STANCES
from rumorscope.sources.ids import digest
from rumorscope.warning.cues import has, has_words, words_a_claim
from rumorscope.warning.grouping import grouped
from rumorscope.warning.growth import growth
from rumorscope.warning.reading import TEXT_BYTES, opening
from rumorscope.warning.stories import in_order

PREFIX = "narrative-"
# Only a narrative's first posts can word it, so that its wording soon stops changing.
FIRST_HEADS = 24
CANDIDATES = 2
# The stance model has a say in the wording and the joining of so many leading narratives.
CHECKED = 60
# A leading narrative is read against so many like it, and joins one that it takes a side on this surely.
RIVALS, ALIKE, SURE = 2, 0.35, 0.5
SUPPORT, DENY, QUERY = map(STANCES.index, ("support", "deny", "query"))


def is_unconfirmed() -> pl.Expr:
    """Whether a claim is a narrative to which nobody has given a verdict."""
    return pl.col("id").str.starts_with(PREFIX) & (pl.col("verdict") == "unverified")


def alike(texts: list[str]) -> np.ndarray:
    """For each text, the place of the one that its narrative is named after."""
    return grouped(texts, StaticEncoder().encode(texts))


def narratives(posts: pl.DataFrame, model: StanceModel, now: datetime | None, top: int) -> pl.DataFrame:
    """The posts with their `story`. The `top` leading narratives, at least, have a source."""
    posts = _grouped(posts)
    leading = growth(posts, now)["story"]
    is_worded, checked = pl.col("story").is_in(leading.head(top + CHECKED).implode()), leading.head(CHECKED)
    worded = _with_wordings(in_order(posts.filter(is_worded)), model, checked)
    return pl.concat([_with_retellings_joined(worded, model, checked), posts.filter(~is_worded)], how="diagonal")


def _grouped(posts: pl.DataFrame) -> pl.DataFrame:
    """Adds `story` to posts that name the `head` of their conversation. Those whose head has no words are in none."""
    seen = posts.group_by(id="head").agg(seen=pl.col("time").filter("in_export").min())
    heads = posts.join(seen, "id").filter(has_words()).sort("seen", "id", nulls_last=True)
    heads = heads.select("words", head="id", id=pl.first("id").over("words"))
    distinct = heads.filter(pl.col("id") == pl.col("head"))
    names = PREFIX + digest(distinct.select("id")).str.head(12).gather(alike(distinct["words"].to_list()))
    stories = heads.select("id", "head").join(distinct.select("id", story=names), "id").drop("id")
    return posts.join(stories, "head")


def _with_wordings(posts: pl.DataFrame, model: StanceModel, checked: pl.Series) -> pl.DataFrame:
    """Marks each narrative's source, and whether that `asserts` it."""
    heads = posts.filter(pl.col("id") == pl.col("head")).unique(["story", "words"], keep="first", maintain_order=True)
    heads = heads.filter(pl.int_range(pl.len()).over("story") < FIRST_HEADS)
    heads = heads.with_columns(asserts=words_a_claim(), centrality=_centralities(heads))
    # A rumour comes before its denials, so of the typical posts the earliest go first.
    is_odd = pl.col("centrality") < pl.median("centrality").over("story") - 1e-4
    ranked = heads.sort(
        "story", ~pl.col("asserts"), pl.col("kind") == "reply", has("negation"), is_odd, maintain_order=True
    )
    candidates = ranked.filter("asserts", pl.col("story").is_in(checked.implode()))
    candidates = candidates.group_by("story", maintain_order=True).head(CANDIDATES)
    chosen = pl.concat(table.select("story", "id", "asserts") for table in (_best_supported(candidates, model), ranked))
    chosen = chosen.unique("story", keep="first").rename({"id": "source"})
    return posts.join(chosen, "story", maintain_order="left").with_columns(is_source=pl.col("id") == pl.col("source"))


def _with_retellings_joined(posts: pl.DataFrame, model: StanceModel, checked: pl.Series) -> pl.DataFrame:
    """A `checked` narrative that retells or denies an earlier one, in words too unlike for the grouping, joins it."""
    told = posts.with_columns(began=pl.min("time").over("story")).filter(
        "is_source", pl.col("story").is_in(checked.implode())
    )
    told = told.sort(~pl.col("asserts"), "began", "story", nulls_last=True)
    words, stories = [opening(text, TEXT_BYTES) for text in told["words"]], told["story"].to_list()
    vectors = StaticEncoder().encode(words)
    likeness = np.tril(vectors @ vectors.T, -1) * told["asserts"].to_numpy()
    pairs = [
        (later, earlier)
        for later, row in enumerate(likeness)
        for earlier in np.argsort(-row, kind="stable")[:RIVALS]
        if row[earlier] >= ALIKE
    ]
    reading = model.read([(words[earlier], words[later], "post") for later, earlier in pairs], "Joining narratives")
    joined: dict[str, str] = {}
    for (later, earlier), stances in zip(pairs, reading.stances, strict=True):
        if stances[SUPPORT] + stances[DENY] >= SURE:
            joined.setdefault(stories[later], joined.get(stories[earlier], stories[earlier]))
    # One that would be a denial, were it about the same thing, is kept apart but words no claim.
    denying = [
        stories[later] for (later, _), stances in zip(pairs, reading.related, strict=True) if stances[DENY] >= SURE
    ]
    story = pl.col("story")
    return posts.with_columns(
        story.replace(joined),
        is_source=pl.col("is_source") & ~story.is_in(list(joined)),
        asserts=pl.col("asserts") & ~story.is_in(denying),
    )


def _centralities(heads: pl.DataFrame) -> np.ndarray:
    """Each post's likeness to the others of its narrative."""
    among_others = heads["story"].is_duplicated()
    several, centralities = heads.filter(among_others), np.zeros(len(heads))
    vectors, story = StaticEncoder().encode(several["words"].to_list()), several["story"].rle_id().to_numpy()
    sums = np.zeros_like(vectors)
    np.add.at(sums, story, vectors)
    centralities[among_others.to_numpy()] = np.einsum("nw,nw->n", vectors, sums[story])
    return centralities


def _best_supported(candidates: pl.DataFrame, model: StanceModel) -> pl.DataFrame:
    """Each candidate is read against each of its narrative's, itself included. The most supportive comes first."""
    texts = candidates.with_columns(pl.col("words").map_elements(lambda words: opening(words, TEXT_BYTES), pl.String))
    pairs = texts.join(texts.select("story", claim="words"), "story", maintain_order="left_right")
    stances = model.read(pairs.select("claim", "words", pl.lit("post")).rows(), "Wording narratives").related
    read = pairs.with_columns(support=stances[:, SUPPORT], doubt=stances[:, DENY] + stances[:, QUERY])
    means = read.group_by("story", "id", maintain_order=True).agg(pl.mean("support", "doubt"))
    means = means.with_columns(asserts=pl.col("doubt") < 0.5)
    return means.sort("asserts", pl.col("support").round(1), descending=True, maintain_order=True)
