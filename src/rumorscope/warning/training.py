"""Fitting a warning model on labelled stories."""

from collections.abc import Mapping

import numpy as np
import polars as pl
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedGroupKFold

from rumorscope.errors import RumorscopeError, log
from rumorscope.models.encoder import Encoder
from rumorscope.models.stance import StanceModel
from rumorscope.warning import regression
from rumorscope.warning.model import Card, WarningModel, alert_level
from rumorscope.warning.narratives import alike
from rumorscope.warning.reading import read_responses
from rumorscope.warning.regression import SCALES, Regression, balancing
from rumorscope.warning.signs import Signs, joined, signs
from rumorscope.warning.stories import sources, until

FEWEST = 10
# One model serves at any age, so it is shown each story at several.
AGES = (0, 1, 12)


def train(posts: pl.DataFrame, model: StanceModel, method: str, domains: pl.DataFrame, *, votes: bool) -> WarningModel:
    """`posts` are stories with a `rumor` column."""
    first = sources(until(posts, 0))
    labels, groups = first["rumor"].to_numpy(), alike(first["words"].to_list())
    rumours, others = (len(np.unique(groups[side])) for side in (labels, ~labels))
    if min(rumours, others) < FEWEST:
        raise RumorscopeError(
            f"Training needs {FEWEST} rumours and {FEWEST} other events, unlike each other and with timed posts. There "
            f"are {rumours} and {others}. Label more events, or check that their ids are those of the posts."
        )
    if method == "crowd":
        encoder, known = Encoder(), [until(posts, age) for age in AGES]
        by_age = [signs(stories, read_responses(stories, model), encoder) for stories in known]
        fitted, held_out = calibrated(by_age, labels, groups)
        trained = as_model(fitted, float(labels.mean()), alert_level(held_out, labels))
    else:
        from rumorscope.warning.paper import method as paper

        trained, held_out = paper.train(posts, labels, groups, method, domains, votes=votes)
    log.info("On held-out events, one hour in, the AUC is %.2f. Chance is 0.50.", roc_auc_score(labels, held_out))
    return trained


def fit(
    by_age: list[Signs], labels: np.ndarray, weights: np.ndarray, rows: np.ndarray, scales: Mapping[str, float]
) -> Regression:
    """On these `rows` of the stories, at every age."""
    ages = len(by_age)
    stacked = joined([age[rows] for age in by_age])
    return regression.fit(stacked, np.tile(labels[rows], ages), np.tile(weights[rows], ages) / ages, scales)


def calibrated(
    by_age: list[Signs], labels: np.ndarray, groups: np.ndarray, scales: Mapping[str, float] = SCALES
) -> tuple[Regression, np.ndarray]:
    """The regression, made as sure as its held-out scores allow, and those scores one hour in."""
    odds, weights = np.zeros(len(labels)), balancing(labels, len(labels))
    for taught, held in StratifiedGroupKFold(3, shuffle=True, random_state=0).split(labels, labels, groups):
        odds[held] = fit(by_age, labels, weights, taught, scales).log_odds(by_age[AGES.index(1)][held])
    slope, shift = regression.calibration(odds, labels, weights)
    return fit(by_age, labels, weights, np.arange(len(labels)), scales).rescaled(slope, shift), odds * slope + shift


def as_model(fitted: Regression, base_rate: float, alert: float) -> WarningModel:
    arrays = {name: array.astype(np.float16 if array.size > 1000 else float) for name, array in fitted.arrays.items()}
    return WarningModel(Card("crowd", base_rate, alert), arrays)
