"""95% intervals for measures over pairs. Pairs of one claim err alike, so whole claims are resampled."""

import numpy as np
import polars as pl
from scipy.stats import binomtest

DRAWS = 2000
MIN_CLAIMS = 10
Estimate = tuple[float | None, float | None, float | None]


def resampled(rows: np.ndarray, claims: pl.Series) -> np.ndarray:
    """The total of `rows`, followed by its total in each bootstrap draw. With few claims, the rows are drawn."""
    rows = np.asarray(rows, float)
    totals = rows.reshape(len(rows), -1)
    if claims.n_unique() >= MIN_CLAIMS:
        by_claim = np.zeros((claims.n_unique(), totals.shape[1]))
        np.add.at(by_claim, claims.rank("dense").to_numpy() - 1, totals)
        totals = by_claim
    kinds, frequency = np.unique(totals, axis=0, return_counts=True)
    random = np.random.default_rng(0)
    draws = [random.multinomial(len(totals), frequency / len(totals)) @ kinds for _ in range(DRAWS)]
    return np.array([frequency @ kinds, *draws]).reshape(-1, *rows.shape[1:])


def estimate(values: np.ndarray) -> Estimate:
    """The value, low and high of a measure of `resampled` totals. Draws in which it is undefined are left out."""
    if np.isnan(values[0]):
        return None, None, None
    low, high = np.nanquantile(values, [0.025, 0.975])
    return float(values[0]), float(min(low, values[0])), float(max(high, values[0]))


def mean(values: np.ndarray, claims: pl.Series) -> Estimate:
    if not len(values):
        return None, None, None
    total, count = resampled(np.column_stack([values, np.ones(len(values))]), claims).T
    return estimate(total / count)


def rate(passed: pl.Series, claims: pl.Series) -> Estimate:
    """The bootstrap's interval, widened to Wilson's, without which 5 of 5 would seem certain."""
    value, low, high = mean(passed.to_numpy(), claims)
    if low is None or high is None:
        return None, None, None
    wilson = binomtest(int(passed.sum()), len(passed)).proportion_ci(method="wilson")
    return value, min(low, float(wilson.low)), max(high, float(wilson.high))


def ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    return top / np.where(bottom > 0, bottom, np.nan)
