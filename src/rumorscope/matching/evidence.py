"""Matching the other way round: for each claim, the few posts that are likeliest to be about it."""

import numpy as np
import polars as pl
from scipy.special import logit

from rumorscope.matching.matcher import SCORE, Matcher, distinct_texts
from rumorscope.matching.odds import fitted, odds_of, stance_signs
from rumorscope.models.stance import StanceModel
from rumorscope.progress import in_chunks
from rumorscope.retrieval.lexical import Bm25, CharacterTfidf

FLOOR = 0.0005
WORTH_READING = 0.003
PER_POST = 20
PER_CLAIM = 8


def closest(matcher: Matcher, posts: pl.DataFrame, model: StanceModel) -> pl.DataFrame:
    """claim_id, post_id, claim, text, and the probability that the post is about the claim."""
    pairs = read(nearest(candidates(matcher, distinct_texts(posts))), model)
    pairs = with_odds(pairs, "evidence").join(posts.select("text", post_id="id"), "text")
    return pairs.select("claim_id", "post_id", "claim", "text", score=SCORE)


def candidates(matcher: Matcher, texts: list[str]) -> pl.DataFrame:
    """The matcher's signs, and two that weigh words by their rarity among the posts: an office repeats its own name."""
    pairs = matcher.retrieve(texts, (pl.col("odds") >= logit(FLOOR)) | pl.col("linked"), at_least=PER_POST)
    rows = pairs["text"].cast(pl.Enum(texts)).to_physical().to_numpy()[:, None]
    claims, indexes = pairs["claim"].to_list(), (Bm25(texts or [""]), CharacterTfidf(texts or [""]))
    words, characters = np.zeros((2, len(pairs)))
    for part in in_chunks(range(len(pairs)), "Comparing", 20_000):
        span = slice(part[0], part[-1] + 1)
        words[span], characters[span] = (index.scores_among(claims[span], rows[span])[:, 0] for index in indexes)
    return pairs.with_columns(rare_words=np.log1p(words / np.log(2 + len(texts))), rare_characters=characters)


def nearest(pairs: pl.DataFrame) -> pl.DataFrame:
    pairs = with_odds(pairs, "nearest").filter((pl.col("odds") >= logit(WORTH_READING)) | pl.col("linked"))
    pairs = pairs.sort("linked", "odds", "text", descending=True)
    return pairs.filter(pl.int_range(pl.len()).over("claim_id") < PER_CLAIM)


def read(pairs: pl.DataFrame, model: StanceModel) -> pl.DataFrame:
    reading = model.read(pairs.select("claim", "text", pl.lit("post")).rows(), "Reading the evidence")
    return pairs.with_columns(**stance_signs(reading.stances))


def with_odds(pairs: pl.DataFrame, name: str) -> pl.DataFrame:
    # They were fitted on one claim at a time. What a catalogue adds is known from matching.
    confirmed = fitted()["confirmed"]
    size = confirmed["catalogue_size"] + confirmed["odds"] * fitted()["hybrid"]["catalogue_size"]
    weights = fitted()[name] | {"catalogue_size": size, "behind": confirmed["behind"]}
    return pairs.with_columns(odds=odds_of(pairs, weights))
