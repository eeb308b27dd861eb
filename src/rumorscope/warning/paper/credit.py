"""CreditScore: how much a story's posts so far read like those of rumours. High means rumour."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from sklearn.model_selection import StratifiedGroupKFold

from rumorscope.warning.paper import credibility
from rumorscope.warning.paper.credibility import PostModel
from rumorscope.warning.paper.features import means, totals


@dataclass(frozen=True)
class Effort:
    folds: int = 5
    posts_trained: int = 200
    """Of each story, the first so many that have words."""
    posts_scored: int = 1000


def out_of_fold(
    posts: pl.DataFrame, labels: np.ndarray, groups: np.ndarray, effort: Effort, *, votes: bool
) -> tuple[list[PostModel], np.ndarray]:
    """A model per fold, and CreditScore by story and hour from the model that did not see the story."""
    written = _written(posts, effort.posts_scored)
    tokens, story = pl.Series(credibility.tokens(written["words"])), written["row"].to_numpy()
    models, chances = [], np.zeros(len(written))
    for _, held in StratifiedGroupKFold(effort.folds, shuffle=True, random_state=0).split(labels, labels, groups):
        is_held = np.isin(story, held)
        taught = ~is_held & (written["place"] < effort.posts_trained).to_numpy()
        models.append(credibility.train(tokens.filter(taught).to_list(), labels[story[taught]], groups[story[taught]]))
        chances[is_held] = models[-1].probabilities(tokens.filter(is_held).to_list())
    return models, _by_hour(posts, written, chances, votes)


def credit_score(posts: pl.DataFrame, models: list[PostModel], effort: Effort, *, votes: bool) -> np.ndarray:
    """By story and hour, for stories that none of the models has seen."""
    written = _written(posts, effort.posts_scored)
    tokens = credibility.tokens(written["words"])
    return _by_hour(posts, written, np.mean([model.probabilities(tokens) for model in models], axis=0), votes)


def _written(posts: pl.DataFrame, most: int) -> pl.DataFrame:
    numbered = posts.select("words", "kind", row=pl.col("story").rle_id()).with_row_index("post")
    written = numbered.filter(pl.col("words") != "", pl.col("kind") != "repost")
    return written.with_columns(place=pl.int_range(pl.len()).over("row")).filter(pl.col("place") < most)


def _by_hour(posts: pl.DataFrame, written: pl.DataFrame, chances: np.ndarray, votes: bool) -> np.ndarray:
    """The mean probability; or, with `votes`, the share of posts that are likelier rumour than not."""
    values = np.full(len(posts), np.nan)
    values[written["post"]] = chances > 0.5 if votes else chances
    return means(*totals(posts, pl.Series(values, nan_to_null=True).to_frame()))
