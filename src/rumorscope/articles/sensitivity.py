"""The paper's sensitivity analysis: how its error moves with the number of neighbours and the step of the search."""

from dataclasses import replace

import numpy as np
import polars as pl

from rumorscope.articles.calibration import folds, whole
from rumorscope.articles.neighbours import VARIANTS, NeighbourModel, Variant
from rumorscope.articles.profile import indicators
from rumorscope.articles.rated import Rated, rated_from
from rumorscope.articles.scorer import load
from rumorscope.errors import RumorscopeError
from rumorscope.progress import track

# The paper moves the number of neighbours by 28%.
SHARES = (0.05, 0.2 * 0.72, 0.2 * 1.28, 0.5)
STEPS = (1, 1 / 2, 1 / 4)


def sensitivity(*, method: str = "static", rated: pl.DataFrame | None = None) -> pl.DataFrame:
    """Cross-validated error as one parameter moves. `sensitivity` is its relative change over the parameter's."""
    if method not in VARIANTS:
        raise RumorscopeError(f"The sensitivity analysis is for the paper's methods: {', '.join(VARIANTS)}.")
    known, usual = load(method).rated if rated is None else rated_from(rated)[0], VARIANTS[method]
    changes = [("neighbour_share", share, usual.share, replace(usual, share=share)) for share in (usual.share, *SHARES)]
    if not usual.published:
        changes += [("weight_step", step, usual.step, replace(usual, step=step)) for step in (usual.step, *STEPS)]
    variants = dict.fromkeys(variant for *_, variant in changes)
    errors = {variant: _error(known, variant) for variant in track(variants, "Varying parameters", len(variants))}
    table = pl.DataFrame(
        [(name, float(value), value / start - 1, errors[variant]) for name, value, start, variant in changes],
        ["parameter", "value", "change", "error"],
        orient="row",
    )
    numbers = pl.col(pl.Float64)
    return (
        table.with_columns(error_change=(pl.col("error") - errors[usual]) / errors[usual])
        .with_columns(sensitivity=pl.col("error_change") / pl.col("change"), articles=len(known.ratings))
        .with_columns(pl.when(numbers.is_finite()).then(numbers.round(4)))
        .sort("parameter", "value")
    )


def _error(rated: Rated, variant: Variant) -> float:
    rates, ratings, scores = indicators(rated.counts), rated.ratings, np.empty(len(rated.ratings))
    for train, test in folds(len(ratings)):
        model = NeighbourModel.fit(rates[train], ratings[train], variant)
        scores[test] = whole(model.estimate(rates[test], rates[train], ratings[train]))
    return float(np.abs(scores - ratings).mean())
